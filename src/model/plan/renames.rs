//! New files that look like posts whose files are gone. Taken for new, each would be published twice, or
//! escape its hold.

use std::collections::HashMap;

use super::World;
use super::conflicts::Found;
use crate::model::content::{Post, Timing, body_hash};
use crate::model::ledger::{About, History, SlotKind};
use crate::support::clock::Time;
use crate::support::problem::Problem;

/// Something that a new file can share with a removed post.
#[derive(PartialEq, Eq, Hash)]
enum Likeness<'a> {
    Slug(&'a str),
    Body(&'a str),
    TitleAndSlot(&'a str, Option<Time>),
    TitleAndNow(&'a str),
    /// Enough for a held post, which may have been rewritten since anything was recorded.
    Title(&'a str),
}

pub fn renames<'a>(world: &World<'a>) -> Found<'a> {
    let gone = world.ledger.histories().filter(|(id, _)| world.is_removed(id));
    let mut orphans: HashMap<_, _> =
        gone.flat_map(|(id, history)| of_records(history).map(move |likeness| (likeness, id))).collect();
    let no_body = body_hash("");
    orphans.retain(|likeness, _| *likeness != Likeness::Body(&no_body));
    let is_new = |post: &&Post| !post.id_is_explicit && world.ledger.history(&post.id).about().is_none();
    let renamed = world.posts().take_while(|_| !orphans.is_empty()).filter(is_new).filter_map(|post| {
        let (what, old) = of_file(post).find_map(|it| Some((it.name(), orphans.get(&it)?)))?;
        let cause = format!("this has the same {what} as `{old}`, whose file is gone; it may be a rename");
        let hint = format!("add `id: {old}` if it is the same post, or `id: {}` if it is a new one", post.id);
        Some((&post.id, Problem::new(cause).in_file(&post.path).hint(hint)))
    });
    renamed.collect()
}

/// None for a post that is neither held nor, for all that is known, on the site.
fn of_records(history: &History) -> impl Iterator<Item = Likeness<'_>> {
    let is_held = history.holds().next().is_some();
    let matters = is_held || history.binding().is_some() || history.has_open_operation();
    let held = history.holds().filter_map(|hold| hold.about.as_deref());
    history.about().filter(|_| matters).into_iter().chain(held).flat_map(move |was| {
        let About { slug, title, slot, body_hash, .. } = was;
        let now = (was.timing == Some(SlotKind::Now)).then_some(Likeness::TitleAndNow(title));
        let always = [Likeness::Slug(slug), Likeness::Body(body_hash), Likeness::TitleAndSlot(title, *slot)];
        always.into_iter().chain(now).chain(is_held.then_some(Likeness::Title(title)))
    })
}

fn of_file(post: &Post) -> impl Iterator<Item = Likeness<'_>> {
    let Post { slug, title, timing, body_hash, .. } = post;
    let now = (*timing == Timing::Now).then_some(Likeness::TitleAndNow(title));
    let always =
        [Likeness::Slug(slug), Likeness::Body(body_hash), Likeness::TitleAndSlot(title, timing.instant())];
    always.into_iter().chain(now).chain([Likeness::Title(title)])
}

impl Likeness<'_> {
    fn name(&self) -> &'static str {
        match self {
            Self::Slug(_) => "slug",
            Self::Body(_) => "body",
            Self::TitleAndSlot(..) | Self::TitleAndNow(_) => "title and slot",
            Self::Title(_) => "title",
        }
    }
}
