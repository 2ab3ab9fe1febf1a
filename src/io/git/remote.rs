//! What a run needs from git: to fetch the publishing branch, and to push records. Tests put a simulated
//! remote behind the same trait.

use std::sync::Arc;

use async_trait::async_trait;

use crate::model::config::Config;
use crate::support::files::Files;
use crate::support::problem::Result;

/// What one site's publishing branch held at one moment.
#[derive(Clone)]
pub struct Snapshot {
    /// The tip of the publishing branch.
    pub commit: String,
    /// The config at that commit, but with the branch names that the default branch's config gives.
    pub config: Config,
    /// The files at that commit, with the ledger branch's records laid over them.
    pub files: Arc<dyn Files>,
}

/// A file to add or replace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub text: String,
}

/// What became of a push.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pushed {
    /// The commit is on the branch.
    Landed,
    /// The branch had moved; the commit is not on it and never will be.
    Lost,
    /// No answer came, for this reason. The commit may be on the branch, or may still land as long as no
    /// other commit does.
    Unknown(String),
}

/// The remote as one site's runner sees it.
#[async_trait(?Send)]
pub trait Remote {
    async fn fetch(&mut self) -> Result<Snapshot>;

    /// Commits `changes` on the tip last fetched or landed, and pushes only if the branch is still there.
    /// An error means that the remote refused the commit.
    async fn push(&mut self, changes: &[Change], message: &str) -> Result<Pushed>;
}
