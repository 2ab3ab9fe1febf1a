//! What the branches have lost, for the commands that do not restore it.

use super::lock_repository::{Depth, LockRepository};
use super::marker::Markers;
use super::remote_state::Branches;
use super::replies::{RefListing, branch_ref};
use super::{Change, Repository};
use crate::model::config::Config;
use crate::model::ledger::restore::{self, Lost};
use crate::support::problem::Result;

impl Repository {
    /// The ledger files that the next runs will restore, by the remote's markers; offline, by those last seen.
    pub fn lost_files(&self, config: &Config) -> Result<Vec<Change>> {
        let mut lock_repository = LockRepository::new(self, config.remote.as_deref());
        match lock_repository.check_exists().and_then(|()| lock_repository.list()) {
            Ok(listing) => {
                lock_repository.forget_markers_not_in(&listing);
                lock_repository.lost(&listing, config)
            }
            Err(_) => lock_repository.lost_as_last_seen(config),
        }
    }

    /// As [`Repository::lost_files`], but the remote is asked only if this clone has seen signs of a loss.
    pub(super) fn known_lost_files(&self, config: &Config) -> Result<Vec<Change>> {
        let lost = LockRepository::new(self, config.remote.as_deref()).lost_as_last_seen(config)?;
        // Since then, a run may have restored them, or a person may have started afresh.
        Ok(if lost.is_empty() { lost } else { self.lost_files(config).unwrap_or(lost) })
    }
}

impl LockRepository {
    pub fn forget_markers_not_in(&self, listing: &RefListing) {
        let gone = self.seen_markers().into_iter().filter(|(name, _)| !listing.refs.contains_key(name));
        gone.for_each(|(name, _)| self.note_marker(&name, None));
    }

    fn lost_as_last_seen(&mut self, config: &Config) -> Result<Vec<Change>> {
        let mut listing = RefListing { head: None, refs: self.seen_markers().into_iter().collect() };
        if listing.refs.is_empty() {
            return Ok(Vec::new());
        }
        let branches = config.sites.values().map(|site| &site.branch).chain(&config.ledger_branch);
        listing
            .refs
            .extend(branches.filter_map(|branch| Some((branch_ref(branch), self.last_seen(branch)?))));
        self.lost(&listing, config)
    }

    fn lost(&mut self, listing: &RefListing, config: &Config) -> Result<Vec<Change>> {
        let mut lost = Lost::new();
        for site in config.sites.values() {
            let branches = Branches::of(site, config);
            let markers = Markers { listing, site: &site.name, branches: &branches };
            let Some(tip) = listing.tip(&site.branch).filter(|_| !markers.positions().is_empty()) else {
                continue;
            };
            for branch in [&branches.publishing].into_iter().chain(&branches.ledger) {
                if let Some(tip) = listing.tip(branch).filter(|&tip| self.last_seen(branch) != Some(tip)) {
                    self.fetch_commit(tip, Depth::TipOnly)?;
                }
            }
            let Some(marked) = markers.recall(self)? else { continue };
            let ledger_tip = branches.ledger.as_ref().and_then(|branch| listing.tip(branch));
            let files = self.repository.with_records(self.repository.files_of(tip)?, ledger_tip)?;
            lost.extend(restore::lost(&*marked.files, &*files, &marked.folder)?);
        }
        Ok(lost.into_iter().map(|(path, text)| Change { path, text }).collect())
    }
}
