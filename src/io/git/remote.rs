//! The shared branch that runners race for: the seam between the engine and git.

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
    /// From that tip, with branch names from the default branch's config.
    pub config: Config,
    /// That tip's tree, with the ledger branch's records laid over it.
    pub files: Arc<dyn Files>,
}

/// A file to add or replace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pushed {
    Landed,
    /// The branch had moved; the commit is not on it and never will be.
    Lost,
    /// No answer came. The commit may be on the branch, or land later while the branch stands still.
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
