//! How changes reached a branch. A shallow clone fetches as much history as each answer takes.

use gix::ObjectId;

use super::Repository;
use super::lock_repository::LockRepository;
use crate::support::problem::{Context, Problem, Result};

/// The last is git's own number for all of it.
const DEPTHS: [u32; 3] = [64, 2048, i32::MAX as u32];

/// A branch's commits by their first parents: one for each merge, squash or direct commit.
pub struct Mainline {
    remote: LockRepository,
    tip: String,
}

impl Mainline {
    pub fn new(repository: &Repository, remote: Option<&str>, tip: &str) -> Self {
        Self { remote: LockRepository::new(repository, remote), tip: tip.to_owned() }
    }

    pub fn repository(&self) -> &Repository {
        &self.remote.repository
    }

    /// The last commit that changed any of `paths`, before the commit `before` if one is given.
    pub fn last_change(&self, paths: &[&str], before: Option<&str>) -> Result<Option<String>> {
        let repository = self.repository();
        self.deepening(&[&self.tip], || {
            let start = before.unwrap_or(&self.tip);
            let listed = self.list(&["--max-count=2", start], paths)?;
            let found = listed.into_iter().find(|commit| Some(commit.as_str()) != before);
            // The oldest commit of a shallow clone seems to add every file.
            let is_cut_off = |commit: &String| {
                repository.is_shallow() && repository.resolve(&format!("{commit}^")).is_err()
            };
            Ok((!found.as_ref().is_some_and(is_cut_off)).then_some(found))
        })
    }

    /// The commits after `commit`, oldest first; with `paths`, only those that changed one.
    pub fn after(&self, commit: &str, paths: &[&str]) -> Result<Vec<String>> {
        self.list(&["--reverse", &format!("{commit}..{}", self.tip)], paths)
    }

    /// Fetches a commit of a pull request, which a squash has left on no branch but `pull_ref`, and gives the
    /// commit at which it had parted from `base`.
    pub fn fetch_proposal(&self, commit: &str, pull_ref: &str, base: &str) -> Result<String> {
        let repository = self.repository();
        ObjectId::from_hex(commit.as_bytes()).context("the forge names no commit")?;
        let mut source = commit;
        if repository.resolve(commit).is_err() && self.remote.fetch_history(&[commit], DEPTHS[0]).is_err() {
            // Some hosts give out only what a ref names.
            source = pull_ref;
            self.remote.fetch_history(&[source], DEPTHS[0])?;
        }
        self.deepening(&[&self.tip, source], || Ok(repository.merge_base(commit, base).ok()))
    }

    fn list(&self, options: &[&str], paths: &[&str]) -> Result<Vec<String>> {
        let repository = self.repository();
        let paths = paths.iter().map(|path| repository.pathspec(path));
        let list =
            repository.git().args(["rev-list", "--first-parent"]).args(options).args(["--"]).args(paths);
        Ok(list.run("cannot read git's history")?.lines().map(str::to_owned).collect())
    }

    /// Fetches more of the history of `tips` until `answer` has one.
    fn deepening<T>(&self, tips: &[&str], answer: impl Fn() -> Result<Option<T>>) -> Result<T> {
        let mut depths = DEPTHS.into_iter();
        loop {
            if let Some(answer) = answer()? {
                return Ok(answer);
            }
            let depth = depths.next().filter(|_| self.repository().is_shallow());
            self.remote
                .fetch_history(tips, depth.ok_or_else(|| Problem::new("git's history lacks a commit"))?)?;
        }
    }
}
