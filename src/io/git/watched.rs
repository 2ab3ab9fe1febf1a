//! Tells a merge that bears on a run's plan from one that does not, by what the run has read.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::overlay::in_ledger;
use crate::model::config::{self, Config};
use crate::model::content::{is_markdown, is_skipped};
use crate::model::ledger::file::ROOT;
use crate::support::files::{FileEntry, FileKind, Files, Pointer};
use crate::support::problem::Result;

/// A publishing branch's files, which note every path that is asked for, found or not.
pub struct Watched {
    files: Arc<dyn Files>,
    config: Config,
    asked: Mutex<BTreeSet<String>>,
}

fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Watched {
    pub fn new(files: Arc<dyn Files>, config: Config) -> Self {
        Self { files, config, asked: Mutex::default() }
    }

    /// Whether a change at `path` could give `site` another plan.
    pub fn bears_on(&self, site: &str, path: &str) -> bool {
        let may_be_post = is_within(path, &self.config.content)
            && is_markdown(path)
            && (!is_skipped(path, &self.config) || path.ends_with("_index.md"));
        let asked = self.asked.lock().unwrap_or_else(PoisonError::into_inner);
        // A folder that turns into a symlink changes every path below it.
        let overlaps = |read: &str| is_within(path, read) || is_within(read, path);
        may_be_post
            || [config::FILE, &format!("{ROOT}/{site}")].into_iter().any(overlaps)
            || asked.iter().any(|read| overlaps(read))
    }

    fn note(&self, path: &str) {
        if !in_ledger(path) && path != self.config.content {
            self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        }
    }
}

impl Files for Watched {
    fn list(&self, folder: &str) -> Result<Vec<FileEntry>> {
        self.note(folder);
        self.files.list(folder)
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.note(path);
        self.files.kind(path)
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        self.note(path);
        self.files.read(path, limit)
    }

    fn pointer(&self, path: &str) -> Option<Pointer> {
        self.note(path);
        self.files.pointer(path)
    }

    fn object_id(&self, path: &str) -> Option<Vec<u8>> {
        self.note(path);
        self.files.object_id(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::files::MemoryFiles;

    #[test]
    fn only_posts_the_config_the_sites_ledger_and_what_was_asked_for_count() {
        let files =
            Watched::new(Arc::new(MemoryFiles::default()), Config::parse("timezone = 'UTC'").unwrap());
        files.list("content").unwrap();
        files.kind("static/cup.png");
        for (path, bears) in [
            ("content/new.md", true),
            ("content/drinks/_index.md", true),
            ("slotpress.toml", true),
            ("ledger/blog/decisions/00/tea.d.hold.toml", true),
            ("static/cup.png", true),
            ("static", true),
            ("static/other.png", false),
            ("content/ticker.txt", false),
            ("content/README.md", false),
            ("docs/notes.md", false),
            ("ledger/blog2/0001/tea.1.create.toml", false),
        ] {
            assert_eq!(files.bears_on("blog", path), bears, "{path}");
        }
    }
}
