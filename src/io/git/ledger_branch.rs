//! Records kept on a branch of their own (`ledger_branch`), and the marker refs that keep them from being
//! lost.
//!
//! Each push to a ledger branch also moves `refs/slotpress/ledger/BRANCH`, its marker. The marker outlives
//! the branch and the setting. A run refuses to start while a marker has records that the run would not see,
//! since it would create those posts a second time.

use std::sync::Arc;

use gix::ObjectId;
use rayon::prelude::*;

use super::Repository;
use super::lock_repository::{Depth, LockRepository};
use super::overlay::{LEDGER, Overlay, length};
use super::replies::{RefListing, branch_ref};
use crate::model::config::Config;
use crate::support::files::Files;
use crate::support::problem::{Problem, Result};

pub const MARKERS: &str = "refs/slotpress/ledger/";

const RECORD_LIMIT: u64 = 64 << 20;

/// The full name of a ledger branch's marker ref.
pub fn marker(branch: &str) -> String {
    format!("{MARKERS}{branch}")
}

impl Repository {
    /// The work tree with every record that this clone knows of.
    pub fn offline_files(&self, config: &Config) -> Result<Arc<dyn Files>> {
        self.with_records(self.work_tree(), self.find_ledger_tip(config)?)
    }

    /// The files of `rev` with every record that this clone knows of.
    pub fn offline_tree(&self, rev: &str, config: &Config) -> Result<Arc<dyn Files>> {
        self.with_records(self.tree(rev)?, self.find_ledger_tip(config)?)
    }

    /// `files`, with the ledger of `rev` laid over them.
    pub fn with_records_of(&self, rev: &str, files: Arc<dyn Files>) -> Result<Arc<dyn Files>> {
        self.with_records(files, Some(self.commit_id(rev)?))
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
        self.fetch_tips(config, |name| name.starts_with(MARKERS))
    }

    /// Fetches every tip that runners push to: the markers, and the sites' branches.
    pub fn fetch_runners_tips(&self, config: &Config) -> Result<Vec<String>> {
        let is_a_sites = |name: &str| config.sites.values().any(|site| branch_ref(&site.branch) == name);
        self.fetch_tips(config, |name| name.starts_with(MARKERS) || is_a_sites(name))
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
            let files = self.work_tree();
            return check_markers(&mut lock_repository, &listing, Some(branch), &*files, LEDGER)
                .map(|()| None);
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
            Some(tip) => Ok(Arc::new(Overlay { base, records: self.files_of(tip)? })),
            None => Ok(base),
        }
    }
}

/// Refuses if a marker holds a record below `folder` that `files` lack, or have only an older version of.
pub fn check_markers(
    lock_repository: &mut LockRepository,
    listing: &RefListing,
    ledger_branch: Option<&str>,
    files: &dyn Files,
    folder: &str,
) -> Result<()> {
    let ledger_tip = ledger_branch.and_then(|branch| listing.tip(branch));
    for (name, &commit) in &listing.refs {
        let Some(marked) = name.strip_prefix(MARKERS).filter(|_| Some(commit) != ledger_tip) else {
            continue;
        };
        // The next push moves the current branch's marker, which all sites share, so check all their records.
        let folder = if ledger_branch == Some(marked) { LEDGER } else { folder };
        lock_repository.fetch_commit(commit, Depth::TipOnly)?;
        if let Some(path) =
            first_missing_record(&*lock_repository.repository.files_of(commit)?, files, folder)?
        {
            let cause = missing_record_cause(marked, ledger_branch, ledger_tip);
            return Err(Problem::new(format!("{cause}, so recorded posts would look new"))
                .in_file(path)
                .hint(restore_hint(lock_repository.name(), marked, ledger_branch, ledger_tip, folder)));
        }
    }
    Ok(())
}

/// The first record below `folder` in a marker's files that `files` lack, or have a shorter version of.
fn first_missing_record(marked: &dyn Files, files: &dyn Files, folder: &str) -> Result<Option<String>> {
    let size = |files: &dyn Files, path: &str| files.read(path, RECORD_LIMIT).map(|record| length(&record));
    let unseen = |path: String| match size(marked, &path) {
        Ok(recorded) if size(files, &path).is_ok_and(|seen| seen >= recorded) => None,
        result => Some(result.map(|_| path)),
    };
    marked.list(folder)?.into_par_iter().find_map_first(|entry| unseen(entry.path)).transpose()
}

/// Says why a run no longer sees a record that was pushed to the branch `marked`.
fn missing_record_cause(marked: &str, ledger_branch: Option<&str>, ledger_tip: Option<ObjectId>) -> String {
    let change = match ledger_branch {
        None => "`ledger_branch` is no longer set".to_owned(),
        Some(branch) if branch != marked => format!("`ledger_branch` is now `{branch}`"),
        Some(_) if ledger_tip.is_some() => "that branch no longer has it".to_owned(),
        Some(_) => "that branch was deleted".to_owned(),
    };
    format!("this record was pushed to the branch `{marked}`, but {change}")
}

/// Commands that bring the marker's records to where the config looks for them.
fn restore_hint(
    remote: &str,
    marked: &str,
    ledger_branch: Option<&str>,
    ledger_tip: Option<ObjectId>,
    folder: &str,
) -> String {
    let marker = marker(marked);
    let fetch = format!("git fetch {remote} {marker}");
    let place = match ledger_branch {
        Some(branch) if ledger_tip.is_none() => {
            let retire = if branch == marked { String::new() } else { format!(" :{marker}") };
            let push = format!("git push --atomic {remote} FETCH_HEAD:refs/heads/{branch}{retire}");
            return format!("start the branch from the records: `{fetch} && {push}`");
        }
        Some(branch) => format!("the branch {branch}"),
        None => "the publishing branch".to_owned(),
    };
    format!(
        "bring the records over: on {place}, run `{fetch} && git checkout FETCH_HEAD -- {folder} && \
         git commit -m 'Restore the ledger' -- {folder} && git push {remote} HEAD`"
    )
}
