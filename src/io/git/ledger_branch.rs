//! Records kept on a branch of their own (`ledger_branch`), as offline commands see them.

use std::sync::Arc;

use gix::ObjectId;

use super::lock_repository::{Depth, LockRepository};
use super::marker::BRANCH_MARKERS;
use super::overlay::Overlay;
use super::replies::branch_ref;
use super::{Change, Repository};
use crate::model::config::Config;
use crate::support::files::Files;
use crate::support::problem::Result;

impl Repository {
    /// The work tree with every record that this clone knows of.
    pub fn offline_files(&self, config: &Config) -> Result<Arc<dyn Files>> {
        Ok(self.offline_files_and_losses(config)?.0)
    }

    /// The same, and those of its ledger's files that only a marker still has.
    pub fn offline_files_and_losses(&self, config: &Config) -> Result<(Arc<dyn Files>, Vec<Change>)> {
        let files = self.with_records(self.work_tree(), self.find_ledger_tip(config)?)?;
        let lost = self.known_lost_files(config)?;
        Ok((Overlay::restoring(files, &lost), lost))
    }

    /// The files of `rev` with every record that this clone knows of.
    pub fn offline_tree(&self, rev: &str, config: &Config) -> Result<Arc<dyn Files>> {
        self.with_records(self.tree(rev)?, self.find_ledger_tip(config)?)
    }

    /// `files`, with the records and decisions of `rev`, a commit of a publishing branch, laid over them.
    pub fn with_records_of(&self, rev: &str, files: Arc<dyn Files>) -> Result<Arc<dyn Files>> {
        Ok(Arc::new(Overlay::of_ledger(files, self.tree(rev)?)))
    }

    /// The last known commit of `ledger_branch`, if that is set and exists.
    pub fn ledger_tip(&self, config: &Config) -> Result<Option<String>> {
        Ok(self.find_ledger_tip(config)?.map(|tip| tip.to_string()))
    }

    /// The tip of a branch when this clone last heard of it.
    pub fn last_seen(&self, config: &Config, branch: &str) -> Option<String> {
        Some(LockRepository::new(self, config.remote.as_deref()).last_seen(branch)?.to_string())
    }

    /// Fetches the last commit of every ledger branch that the remote has ever had.
    pub fn fetch_markers(&self, config: &Config) -> Result<Vec<String>> {
        self.fetch_tips(config, |name| name.starts_with(BRANCH_MARKERS))
    }

    /// Fetches every tip that runners push to: the markers, and the sites' branches.
    pub fn fetch_runners_tips(&self, config: &Config) -> Result<Vec<String>> {
        let is_a_sites = |name: &str| config.sites.values().any(|site| branch_ref(&site.branch) == name);
        self.fetch_tips(config, |name| name.starts_with(BRANCH_MARKERS) || is_a_sites(name))
    }

    fn fetch_tips(&self, config: &Config, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
        let mut lock_repository = LockRepository::new(self, config.remote.as_deref());
        lock_repository.check_exists()?;
        let refs = lock_repository.list()?.refs.into_iter().filter(|(name, _)| is_wanted(name));
        refs.map(|(_, tip)| lock_repository.fetch_commit(tip, Depth::TipOnly).map(|()| tip.to_string()))
            .collect()
    }

    /// The last known tip of the ledger branch. The remote is asked only if this clone has never seen it.
    fn find_ledger_tip(&self, config: &Config) -> Result<Option<ObjectId>> {
        let Some(branch) = &config.ledger_branch else { return Ok(None) };
        let mut lock_repository = LockRepository::new(self, config.remote.as_deref());
        if let Some(tip) = lock_repository.last_seen(branch) {
            return Ok(Some(tip));
        }
        lock_repository.check_exists()?;
        let listing = lock_repository.list()?;
        let Some(tip) = listing.tip(branch) else {
            // The branch may have been deleted or renamed, and then the markers have its records.
            for (name, &commit) in listing.refs.iter().filter(|(name, _)| name.starts_with(BRANCH_MARKERS)) {
                lock_repository.fetch_marker(name, commit)?;
            }
            return Ok(None);
        };
        lock_repository.fetch_branch(branch, tip)?;
        Ok(Some(tip))
    }

    pub(super) fn with_records(
        &self,
        base: Arc<dyn Files>,
        ledger_tip: Option<ObjectId>,
    ) -> Result<Arc<dyn Files>> {
        match ledger_tip {
            Some(tip) => Ok(Arc::new(Overlay::of_records(base, self.files_of(tip)?))),
            None => Ok(base),
        }
    }
}
