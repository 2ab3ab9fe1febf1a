//! Folders whose `_index.md` makes drafts of all their posts, by Zola's `draft` or Hugo's `cascade`.

use std::collections::BTreeSet;

use super::source::Source;
use super::{FiledStatus, MAX_POST_BYTES, split};
use crate::model::document::Member;
use crate::support::files::{FileEntry, Files, read_text};
use crate::support::path::{folder_of, name_of};

/// The folders whose `_index.md`, among `entries`, says that they hold drafts.
pub fn draft_folders<'a>(files: &dyn Files, entries: &'a [FileEntry]) -> BTreeSet<&'a str> {
    let is_drafted = |path: &&str| {
        let fields = read_text(files, path, MAX_POST_BYTES).and_then(|text| split(&text)?.fields(&text));
        fields.is_ok_and(|fields| says_draft(&fields))
    };
    let indexes = entries.iter().map(|entry| entry.path.as_str()).filter(|path| name_of(path) == "_index.md");
    indexes.filter(is_drafted).map(folder_of).collect()
}

fn says_draft(fields: &[Member]) -> bool {
    fields.iter().any(|member| match member.key.to_lowercase().as_str() {
        "draft" => member.flag() == Some(true),
        "cascade" => member.items().filter_map(Member::map).any(says_draft),
        _ => false,
    })
}

/// Makes a draft of every post in or below one of those folders.
pub fn make_drafts(sources: &mut [Source], draft_folders: &BTreeSet<&str>) {
    for post in sources.iter_mut().filter_map(|source| source.post.as_mut()) {
        let folders = post.path.match_indices('/').map(|(slash, _)| &post.path[..slash]);
        if folders.chain([""]).any(|folder| draft_folders.contains(folder)) {
            post.status = FiledStatus::Draft;
        }
    }
}
