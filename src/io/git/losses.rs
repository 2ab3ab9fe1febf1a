//! What the branches have lost, for the commands that do not restore it.

use gix::ObjectId;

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
    pub fn lost_files(&self, own_config: &Config) -> Result<Vec<Change>> {
        let mut lock_repository = LockRepository::new(self, own_config.remote.as_deref());
        let Ok(listing) = lock_repository.list_afresh() else {
            return lock_repository.lost_as_last_seen(own_config);
        };
        // Runs take their branches from the default branch's config, whatever the work tree's says.
        let default = listing.head.as_deref().filter(|_| own_config.remote.is_some()).unwrap_or("main");
        let config = listing.tip(default).and_then(|tip| {
            lock_repository.fetch_unless_seen(default, tip).ok()?;
            Config::load(&*self.files_of(tip).ok()?).ok()
        });
        lock_repository.lost(&listing, config.as_ref().unwrap_or(own_config))
    }

    /// The ledger files that runs with `config` would restore. The remote is asked only if this clone has seen
    /// signs of a loss: since then, a run may have restored them, or a person may have started afresh.
    pub(super) fn known_lost_files(&self, config: &Config) -> Result<Vec<Change>> {
        let mut lock_repository = LockRepository::new(self, config.remote.as_deref());
        let lost = lock_repository.lost_as_last_seen(config)?;
        if lost.is_empty() {
            return Ok(lost);
        }
        Ok(lock_repository
            .list_afresh()
            .and_then(|listing| lock_repository.lost(&listing, config))
            .unwrap_or(lost))
    }
}

impl LockRepository {
    /// Lists the remote's refs, and drops this clone's copies of the markers that are gone.
    fn list_afresh(&self) -> Result<RefListing> {
        self.check_exists()?;
        let listing = self.list()?;
        let gone = self.seen_markers().into_iter().filter(|(name, _)| !listing.refs.contains_key(name));
        gone.for_each(|(name, _)| self.note_marker(&name, None));
        Ok(listing)
    }

    /// Leaves the remote-tracking ref alone: a person's `push --force-with-lease` rests on it.
    fn fetch_unless_seen(&mut self, branch: &str, tip: ObjectId) -> Result<()> {
        if self.last_seen(branch) == Some(tip) { Ok(()) } else { self.fetch_commit(tip, Depth::TipOnly) }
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
            let markers = Markers {
                repository: self.repository.clone(),
                listing,
                site: &site.name,
                branches: &branches,
            };
            let Some(tip) = listing.tip(&site.branch).filter(|_| !markers.positions().is_empty()) else {
                continue;
            };
            for branch in [&branches.publishing].into_iter().chain(&branches.ledger) {
                listing.tip(branch).map(|tip| self.fetch_unless_seen(branch, tip)).transpose()?;
            }
            let Some(marked) = markers.recall(self)? else { continue };
            let ledger_tip = branches.ledger.as_ref().and_then(|branch| listing.tip(branch));
            let files = self.repository.with_records(self.repository.files_of(tip)?, ledger_tip)?;
            lost.extend(restore::lost(&*marked.files, &*files, &marked.folder)?);
        }
        Ok(lost.into_iter().map(|(path, text)| Change { path, text }).collect())
    }
}
