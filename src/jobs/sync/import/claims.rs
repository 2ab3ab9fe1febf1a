//! The rows that may be ours though no binding says so. None of them must get a second file.

use std::collections::{HashMap, HashSet};

use crate::jobs::sync::Sources;
use crate::model::content::{MAX_POST_BYTES, slugify, undated};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Kind, Ledger, Reason};
use crate::model::site::Row;
use crate::model::site::slug;
use crate::model::verify::strays;
use crate::support::files::read_text;

pub struct Claims<'a> {
    /// Ids by type and slug. The type of a file with errors is not known.
    files: HashMap<(Option<&'a str>, String), &'a PostId>,
    /// The ids and slugs of the creates that may have landed.
    creates: Vec<(&'a PostId, &'a str)>,
}

impl<'a> Claims<'a> {
    pub fn of(sources: &Sources<'a>) -> Self {
        let world = sources.world;
        let is_unbound = |id: &PostId| world.ledger.binding(id).is_none();
        let sound = world.posts().filter(|post| is_unbound(&post.id));
        let mut files: HashMap<_, _> =
            sound.map(|post| ((Some(post.post_type.as_str()), post.slug.clone()), &post.id)).collect();
        for (id, problems) in world.content.broken.iter().filter(|(id, _)| is_unbound(id)) {
            let paths = problems.iter().filter_map(|problem| problem.file.as_deref());
            let texts = paths.filter_map(|path| read_text(sources.files, path, MAX_POST_BYTES).ok());
            let slugs = texts.filter_map(|text| stated_slug(&text)).chain([slugify(undated(id))]);
            files.extend(slugs.map(|slug| ((None, slug), id)));
        }
        let open = world.ledger.histories().flat_map(|(_, history)| history.open_operations());
        let creates = open.filter(|operation| operation.kind == Kind::Create);
        Self { files, creates: creates.map(|it| (&it.post, it.about.slug.as_str())).collect() }
    }

    /// The id of the file that this post may belong to.
    pub fn claimant(&self, row: &Row, post_type: &str) -> Option<&'a PostId> {
        let is_made_by = |sent: &str| sent == row.slug() || slug::is_suffixed(sent, row.slug());
        let keys = slug::for_file(row, post_type)
            .into_iter()
            .flat_map(|slug| [(Some(post_type), slug.clone()), (None, slug)]);
        let files: &HashMap<(Option<&str>, String), &'a PostId> = &self.files;
        let filed = keys.into_iter().find_map(|key| files.get(&key).copied());
        filed.or_else(|| self.creates.iter().find(|(_, slug)| is_made_by(slug)).map(|(id, _)| *id))
    }
}

/// The second copies of bound posts, whether or not a run has seen them yet.
pub fn stray_copies(ledger: &Ledger, post_type: &str, rows: &[Row]) -> HashSet<RowId> {
    let bound = || ledger.histories().map(|(_, it)| it).filter(|it| it.binding().is_some());
    let creates = bound()
        .flat_map(|it| it.operations())
        .filter(|it| it.kind == Kind::Create && it.about.post_type == post_type);
    let drafts = Vec::from_iter(rows.iter().filter(|row| row.status().is_draft()).cloned());
    let found = strays::among(&drafts, &Vec::from_iter(creates), ledger).into_values();
    let accepted = bound().flat_map(|history| history.accepted_rows(Reason::Stray));
    found.flat_map(|evidence| evidence.candidates).map(|copy| copy.id).chain(accepted).collect()
}

/// The `slug` line of a file that cannot be read as a whole.
fn stated_slug(text: &str) -> Option<String> {
    let mut entries = text.lines().filter_map(|line| line.split_once([':', '=']));
    let (_, value) = entries.find(|(key, _)| key.trim().trim_matches('"').eq_ignore_ascii_case("slug"))?;
    Some(slugify(value.split(" #").next()?))
}
