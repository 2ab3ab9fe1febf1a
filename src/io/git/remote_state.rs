//! Which branches a site uses, and where they stand.

use gix::ObjectId;

use super::lock_repository::LockRepository;
use super::replies::RefListing;
use crate::model::config::{self, Config, Site};
use crate::support::problem::{Problem, Result};

/// The remote's refs at one moment, with the default branch's config, which says which branches each site
/// uses. A push compares two of these to see whether anything that its run read has moved.
#[derive(Clone)]
pub struct RemoteState {
    pub listing: RefListing,
    pub default_branch: String,
    pub config: Config,
}

/// The branches that one site uses.
#[derive(PartialEq)]
pub struct Branches {
    /// The branch whose content goes live.
    pub publishing: String,
    /// The branch for records, if they do not go on the publishing branch.
    pub ledger: Option<String>,
}

impl Branches {
    pub fn of(site: &Site, config: &Config) -> Self {
        let ledger = config.ledger_branch.clone().filter(|ledger| *ledger != site.branch);
        Self { publishing: site.branch.clone(), ledger }
    }

    /// The branch that records are pushed to.
    pub fn for_records(&self) -> &str {
        self.ledger.as_ref().unwrap_or(&self.publishing)
    }
}

impl LockRepository {
    /// Lists the refs, and fetches the default branch to read its config.
    pub fn read_state(&mut self) -> Result<RemoteState> {
        let listing = self.list()?;
        let is_local = self.remote.is_none();
        // Without a remote, HEAD is only what is checked out. Prefer `main`, or any branch could declare
        // itself the publishing branch.
        let has_config =
            |tip| self.repository.files_of(tip).is_ok_and(|files| files.kind(config::FILE).is_some());
        let head =
            listing.head.clone().filter(|_| !(is_local && listing.tip("main").is_some_and(has_config)));
        let default_branch = head.unwrap_or_else(|| "main".to_owned());
        let config = self.config_on(&listing, &default_branch)?;
        if is_local && config.remote.is_some() {
            return Err(Problem::new(format!("`remote = \"none\"` is not committed on `{default_branch}`"))
                .in_file(config::FILE)
                .hint("commit it if no other clone will ever publish; otherwise take it out"));
        }
        Ok(RemoteState { listing, default_branch, config })
    }

    /// The tip of `branch`, or an error that says how to create it.
    pub fn tip(&self, listing: &RefListing, branch: &str) -> Result<ObjectId> {
        listing.tip(branch).ok_or_else(|| {
            let (cause, hint) = match &self.remote {
                Some(name) => {
                    (format!("the git remote `{name}`"), format!("run `git push {name} HEAD:{branch}`"))
                }
                None => ("this repository".to_owned(), "commit your posts on that branch".to_owned()),
            };
            Problem::new(format!("{cause} has no branch `{branch}`"))
                .hint(format!("{hint}, or set `branch` in {} on the default branch", config::FILE))
        })
    }

    /// Fetches `branch`, and reads the config at its tip.
    pub fn config_on(&mut self, listing: &RefListing, branch: &str) -> Result<Config> {
        let tip = self.tip(listing, branch)?;
        self.fetch_branch(branch, tip)?;
        let files = self.repository.files_of(tip)?;
        if files.kind(config::FILE).is_none() {
            return Err(Problem::new(format!("the branch `{branch}` has no {}", config::FILE)).hint(
                "slotpress publishes only what is merged: push the file there once your posts are ready to go out",
            ));
        }
        Config::load(&*files)
    }
}

impl RemoteState {
    pub fn branches(&self, site: &str) -> Result<Branches> {
        Ok(Branches::of(self.config.site(site)?, &self.config))
    }

    /// The publishing branch's tip, if records go elsewhere.
    pub fn separate_publishing_tip(&self, branches: &Branches) -> Option<ObjectId> {
        branches.ledger.as_ref().and_then(|_| self.listing.tip(&branches.publishing))
    }

    /// Whether `site` has the same branches, at the same tips, as `earlier`. If so, a plan made then still
    /// stands.
    pub fn is_same_for(&self, earlier: &Self, site: &str) -> bool {
        let basis = |state: &Self| {
            let branches = state.branches(site).ok()?;
            let tips = [&branches.publishing, branches.for_records()].map(|branch| state.listing.tip(branch));
            Some((branches, tips))
        };
        basis(self) == basis(earlier)
    }

    /// Overwrites the branch names in a publishing branch's `config` with the default branch's, so that no
    /// branch can declare itself the one that publishes.
    pub fn impose_branches(&self, config: &mut Config) {
        config.ledger_branch.clone_from(&self.config.ledger_branch);
        for (name, site) in &mut config.sites {
            if let Some(named) = self.config.sites.get(name) {
                site.branch.clone_from(&named.branch);
            }
        }
    }
}
