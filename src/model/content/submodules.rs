//! Submodules where posts would be. A commit names only their revision, so their files cannot be read.

use super::layout;
use crate::model::config::Config;
use crate::support::files::{FileEntry, FileKind, Files};
use crate::support::problem::Problem;

/// `entries` is the listing of the content folder.
pub fn warnings(files: &dyn Files, config: &Config, entries: &[FileEntry]) -> Vec<Problem> {
    let content = config.content.as_str();
    let around = content.match_indices('/').map(|(end, _)| &content[..end]).chain([content]);
    let around = around.filter(|path| entries.is_empty() && files.kind(path) == Some(FileKind::Other));
    let inside =
        entries.iter().filter(|it| it.kind == FileKind::Other && !layout::is_skipped(&it.path, config));
    let warning = |path: &str| {
        Problem::new("this is a submodule, so no post in it is published")
            .in_file(path)
            .hint("commit its files to this repository, or give that repository its own slotpress.toml")
    };
    around.chain(inside.map(|entry| entry.path.as_str())).map(warning).collect()
}
