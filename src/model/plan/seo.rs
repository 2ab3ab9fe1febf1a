//! SEO fields that a site gives no access to. They stop no post, and are sent once the site does.

use std::collections::BTreeSet;

use super::World;
use crate::model::content::Post;
use crate::model::fields::{self, Field, Fields, Mark};
use crate::model::ledger::{Binding, History};
use crate::model::site::Row;
use crate::support::problem::Problem;
use crate::support::text::some_of;

const SHOWN: usize = 5;

/// The fields that count as sent, and that the site did not show.
fn unreached(history: &History) -> impl Iterator<Item = &Field> {
    let is_unreached = move |&(field, mark): &(&Field, &Mark)| {
        let last_write = || history.operations().rfind(|write| write.sent.has(field));
        field.is_seo()
            && matches!(mark, Mark::Value(_))
            && history.binding().is_some_and(|binding| !binding.stored.get(field).is_set())
            && !history.accepted().has(field)
            && last_write().is_none_or(|write| !write.altered.contains(field))
    };
    history.binding().into_iter().flat_map(|it| it.file.iter()).filter(is_unreached).map(|(field, _)| field)
}

/// One warning for all these posts.
pub fn warning<'a>(world: &World, posts: impl Iterator<Item = &'a Post>) -> Option<Problem> {
    let (mut lost, mut ids) = (Fields::new(), BTreeSet::new());
    for post in posts.filter(|post| !post.plugin_fields.is_empty()) {
        for field in unreached(world.ledger.history(&post.id)) {
            lost.insert(field.clone());
            ids.insert(post.id.as_str());
        }
    }
    let (site, fields, posts) = (&world.site.name, fields::listed(&lost), some_of(ids, SHOWN));
    (!lost.is_empty()).then(|| {
        Problem::new(format!("{site} gives no access to {fields}, so these go without: {posts}")).hint(
            "with Yoast SEO, Rank Math or SEOPress, install `slotpress plugin`; \
             then run `slotpress reconcile` and `slotpress publish`",
        )
    })
}

/// The binding with each field marked as unsent that the row now has room for, if there is any.
pub fn within_reach(history: &History, row: &Row) -> Option<Binding> {
    let is_open = |field: &&Field| !row.marks.hides(field) && !row.marks.get(field).is_set();
    let mut open = unreached(history).filter(is_open).peekable();
    let mut binding = open.peek().and(history.binding())?.clone();
    open.for_each(|field| binding.file.set(field, Mark::Unsent));
    Some(binding)
}
