//! What `import` and `pull` need of a clone besides its files. Tests put a simulated one behind the trait.

use std::sync::Arc;

use crate::io::git::Repository;
use crate::support::files::Files;
use crate::support::problem::Result;

pub trait LocalClone {
    /// The files of a commit, or of `HEAD`.
    fn tree(&self, rev: &str) -> Result<Arc<dyn Files>>;

    /// The commits that changed a file, newest first.
    fn commits_of(&self, path: &str) -> Box<dyn Iterator<Item = Result<String>>>;

    fn is_shallow(&self) -> bool;

    /// Whether anything is at this path on the disk, even something that git ignores.
    fn is_occupied(&self, path: &str) -> bool;
}

impl LocalClone for Repository {
    fn tree(&self, rev: &str) -> Result<Arc<dyn Files>> {
        self.tree(rev)
    }

    fn commits_of(&self, path: &str) -> Box<dyn Iterator<Item = Result<String>>> {
        Box::new(self.versions_of(path).map(|version| Ok(version?.commit)))
    }

    fn is_shallow(&self) -> bool {
        self.is_shallow()
    }

    fn is_occupied(&self, path: &str) -> bool {
        self.root().join(path).symlink_metadata().is_ok()
    }
}
