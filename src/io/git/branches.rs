//! The branches that a clone has besides the one checked out, and what each has changed.

use super::{ChangedPaths, Repository};
use crate::support::problem::Result;

/// Only the branches with the newest commits are read.
const MAX_BRANCHES: usize = 200;

pub struct OtherBranch {
    /// Such as `tea` or `origin/tea`.
    pub name: String,
    pub tip: String,
    /// Where it parted from HEAD; HEAD itself if this clone cannot tell.
    pub fork: String,
    pub changes: ChangedPaths,
}

impl Repository {
    /// The local and fetched branches that HEAD lacks, newest first, with their changes below `folder`.
    pub fn other_branches(&self, folder: &str) -> Result<Vec<OtherBranch>> {
        let Ok(head) = self.resolve("HEAD") else { return Ok(Vec::new()) };
        let listed = self
            .git()
            .args(["for-each-ref", "--no-merged=HEAD", "--sort=-committerdate"])
            .args(["--format=%(objectname) %(refname:lstrip=2) %(symref)", "refs/heads", "refs/remotes"])
            .run("cannot list the branches")?;
        let mut seen = std::collections::HashSet::new();
        let branches = listed.lines().filter_map(|line| line.strip_suffix(' ')?.split_once(' '));
        let read = |(tip, name): (&str, &str)| {
            let fork = self.merge_base(tip, &head).unwrap_or_else(|_| head.clone());
            let changes = self.changes(&fork, tip, folder)?;
            Ok(OtherBranch { name: name.to_owned(), tip: tip.to_owned(), fork, changes })
        };
        branches.filter(|(tip, _)| seen.insert(*tip)).take(MAX_BRANCHES).map(read).collect()
    }
}
