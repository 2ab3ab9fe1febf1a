//! The slugs of the files that are not bound yet. A post with one of them must not get a second file.

use std::collections::HashMap;

use crate::io::wordpress::SitePost;
use crate::jobs::sync::{Sources, naming};
use crate::model::content::{MAX_POST_BYTES, slugify, undated};
use crate::model::ledger::Kind;
use crate::model::plan::compare::is_suffixed;
use crate::support::files::read_text;

pub struct Claims<'a> {
    /// Ids by type and slug. The type of a file with errors is not known.
    files: HashMap<(Option<&'a str>, String), &'a str>,
    /// The ids and slugs of the creates that may have landed.
    creates: Vec<(&'a str, &'a str)>,
}

impl<'a> Claims<'a> {
    pub fn of(sources: &Sources<'a>) -> Self {
        let world = sources.world;
        let is_unbound = |id: &str| world.ledger.binding(id).is_none();
        let sound = world.posts().filter(|post| is_unbound(&post.id));
        let mut files: HashMap<_, _> = sound
            .map(|post| ((Some(post.post_type.as_str()), post.slug.clone()), post.id.as_str()))
            .collect();
        for (id, problems) in world.content.broken.iter().filter(|(id, _)| is_unbound(id)) {
            let paths = problems.iter().filter_map(|problem| problem.file.as_deref());
            let texts = paths.filter_map(|path| read_text(sources.files, path, MAX_POST_BYTES).ok());
            let slugs = texts.filter_map(|text| stated_slug(&text)).chain([slugify(undated(id))]);
            files.extend(slugs.map(|slug| ((None, slug), id.as_str())));
        }
        let open = world.ledger.histories().flat_map(|(_, history)| history.open_operations());
        let creates = open.filter(|operation| operation.kind == Kind::Create);
        Self { files, creates: creates.map(|it| (it.post.as_str(), it.about.slug.as_str())).collect() }
    }

    /// The id of the file that this post may belong to.
    pub fn claimant(&self, row: &SitePost, post_type: &str) -> Option<&'a str> {
        let is_made_by = |slug: &str| slug == row.slug() || is_suffixed(slug, row.slug());
        let keys = naming::slugs(row, post_type)
            .into_iter()
            .flat_map(|slug| [(Some(post_type), slug.clone()), (None, slug)]);
        let files: &HashMap<(Option<&str>, String), &'a str> = &self.files;
        let filed = keys.into_iter().find_map(|key| files.get(&key).copied());
        filed.or_else(|| self.creates.iter().find(|(_, slug)| is_made_by(slug)).map(|(id, _)| *id))
    }
}

/// The `slug` line of a file that cannot be read as a whole.
fn stated_slug(text: &str) -> Option<String> {
    let mut entries = text.lines().filter_map(|line| line.split_once([':', '=']));
    let (_, value) = entries.find(|(key, _)| key.trim().trim_matches('"').eq_ignore_ascii_case("slug"))?;
    Some(slugify(value.split(" #").next()?))
}
