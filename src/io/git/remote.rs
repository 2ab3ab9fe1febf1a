//! What a run needs from git: to fetch the publishing branch, and to push records. Tests put a simulated
//! remote behind the same trait.

use std::sync::Arc;

use async_trait::async_trait;

use super::overlay::{Overlay, is_decision};
use crate::model::config::Config;
use crate::model::ledger::restore;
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
    /// The files that the branch for records has lost. `files` shows them already, and the journal commits them
    /// before it plans anything.
    pub lost: Vec<Change>,
    /// The decisions that the publishing branch has lost, where a run may not push to it. `files` shows them,
    /// and the marker must go on holding them.
    pub carried: Vec<Change>,
}

impl Snapshot {
    /// Of a branch that has lost nothing.
    pub fn new(commit: String, config: Config, files: Arc<dyn Files>) -> Self {
        Self { commit, config, files, lost: Vec::new(), carried: Vec::new() }
    }

    /// Takes in what the marker's files have below `folder`, and the branch lacks.
    pub fn with_marker(self, marked: &dyn Files, folder: &str, has_ledger_branch: bool) -> Result<Self> {
        let lost = restore::lost(marked, &*self.files, folder)?.into_iter();
        let lost: Vec<_> = lost.map(|(path, text)| Change { path, text }).collect();
        let files = Overlay::restoring(self.files, &lost);
        let (carried, lost) = lost.into_iter().partition(|file| has_ledger_branch && is_decision(&file.path));
        Ok(Self { files, lost, carried, ..self })
    }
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
    /// The commit may be on the ledger branch, but the publishing branch may have changed first. Its writes
    /// must not be sent.
    Outdated,
    /// No answer came, for this reason. The commit may be on the branch, or may still land as long as no
    /// other commit does.
    Unknown(String),
}

/// The remote as one site's runner sees it.
#[async_trait(?Send)]
pub trait Remote {
    async fn fetch(&mut self) -> Result<Snapshot>;

    /// Commits `changes` on the tip last fetched or landed, and pushes only if nothing that the run
    /// has read has changed. The marker moves with it.
    /// An error means that the remote refused the commit.
    async fn push(&mut self, changes: &[Change], message: &str) -> Result<Pushed>;
}
