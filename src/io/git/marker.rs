//! The refs that remember the ledger, so that no force-push, revert or deletion can lose a record.
//!
//! | Ref | Holds |
//! |---|---|
//! | `refs/slotpress/sites/SITE` | The site's folder of the ledger, as its publishing branch had it |
//! | `refs/slotpress/ledger/BRANCH` | A ledger branch's last commit. Only its records count |
//!
//! A site's marker is a commit without a parent, a date or a signature, so its id follows from its files. A
//! shallow clone works that id out from the branch, and fetches the marker only if the remote lists another.
//! It also keeps no history alive that a force-push was meant to remove.

use std::sync::Arc;

use gix::ObjectId;
use gix::objs::tree::EntryKind;

use super::lock_repository::{Depth, LockRepository, RefUpdate};
use super::overlay::{LEDGER, Overlay};
use super::remote_state::Branches;
use super::replies::RefListing;
use super::{Change, Repository};
use crate::model::ledger::file;
use crate::support::files::{Files, MemoryFiles};
use crate::support::problem::{Context, Result};

pub const MARKERS: &str = "refs/slotpress/";
pub const BRANCH_MARKERS: &str = "refs/slotpress/ledger/";
pub const SITE_MARKERS: &str = "refs/slotpress/sites/";
/// A clone's copies of the remote's markers, for offline commands.
pub const SEEN: &str = "refs/slotpress/seen/";

/// The full name of a site's marker. Blogs in different folders may have sites of the same name.
pub fn of_site(repository: &Repository, site: &str) -> String {
    format!("{SITE_MARKERS}{}", file::stem(&repository.full_path(site)))
}

/// One site's markers, as the remote listed them.
pub struct Markers<'a> {
    pub repository: Repository,
    pub listing: &'a RefListing,
    pub site: &'a str,
    pub branches: &'a Branches,
}

/// What markers hold that the branches may lack.
pub struct Marked {
    pub files: Arc<dyn Files>,
    /// The part of the ledger that the next push answers for.
    pub folder: String,
}

impl Markers<'_> {
    fn of_site(&self) -> String {
        of_site(&self.repository, self.site)
    }

    fn of_ledger_branch(&self) -> Option<String> {
        self.branches.ledger.as_ref().map(|branch| format!("{BRANCH_MARKERS}{branch}"))
    }

    /// The markers of ledger branches that the config no longer names.
    fn retired(&self) -> impl Iterator<Item = (&String, &ObjectId)> {
        let current = self.of_ledger_branch();
        let refs = self.listing.refs.iter();
        refs.filter(move |(name, _)| name.starts_with(BRANCH_MARKERS) && Some(*name) != current.as_ref())
    }

    /// Where each marker that bears on the site stands.
    pub fn positions(&self) -> Vec<(String, ObjectId)> {
        let own = self.of_site();
        let refs = self.listing.refs.iter();
        let refs = refs.filter(|(name, _)| **name == own || name.starts_with(BRANCH_MARKERS));
        refs.map(|(name, &id)| (name.clone(), id)).collect()
    }

    /// Fetches the markers that differ from the branches, whose tips must be here. Mostly there are none.
    pub fn recall(&self, lock_repository: &mut LockRepository) -> Result<Option<Marked>> {
        let listed = |name: String| Some((*self.listing.refs.get(&name)?, name));
        let repository = &self.repository;
        let mut fetch = |(commit, name): (ObjectId, String)| {
            lock_repository.fetch_marker(&name, commit).and_then(|()| repository.files_of(commit))
        };
        let (mut layers, mut folder) = (Vec::new(), format!("{LEDGER}/{}", self.site));
        let (own, mut base) = (listed(self.of_site()), None);
        let in_memory = repository.new_handle().with_object_memory();
        let expected = self.build(&in_memory, self.listing.tip(&self.branches.publishing), &[])?;
        if own.as_ref().map(|(commit, _)| *commit) != expected {
            layers.extend(self.retired().map(|(name, &commit)| (commit, name.clone())));
            base = own.map(&mut fetch).transpose()?;
        }
        let ledger_tip = self.listing.tip(self.branches.for_records());
        let current =
            self.of_ledger_branch().and_then(listed).filter(|(commit, _)| Some(*commit) != ledger_tip);
        if current.is_some() {
            // The next push moves this marker, which all sites share.
            folder = LEDGER.to_owned();
        }
        layers.extend(current);
        for layer in layers {
            let below = base.unwrap_or_else(|| Arc::new(MemoryFiles::default()));
            base = Some(Arc::new(Overlay::of_records(below, fetch(layer)?)));
        }
        Ok(base.map(|files| Marked { files, folder }))
    }

    /// The updates that make the markers remember `commit`, as the tip of the branch for records. `carried`
    /// are the decisions that the publishing branch has lost and cannot be given back.
    pub fn updates(&self, commit: Option<ObjectId>, carried: &[Change]) -> Result<Vec<RefUpdate>> {
        let published = match self.branches.ledger {
            Some(_) => self.listing.tip(&self.branches.publishing),
            None => commit,
        };
        let own = self.build(&self.repository.new_handle(), published, carried)?;
        let targets = [Some(self.of_site()).zip(own), self.of_ledger_branch().zip(commit)];
        let update = |(name, to)| RefUpdate { from: self.listing.refs.get(&name).copied(), name, to };
        Ok(targets.into_iter().flatten().map(update).collect())
    }

    /// The site's marker for a commit of the publishing branch; `None` while there is nothing to remember.
    fn build(
        &self,
        handle: &gix::Repository,
        published: Option<ObjectId>,
        carried: &[Change],
    ) -> Result<Option<ObjectId>> {
        let folder = self.repository.full_path(&format!("{LEDGER}/{}", self.site));
        // Naming the retired markers says that their records are taken over, so no later run fetches them.
        let retired: String = self.retired().map(|(_, commit)| format!("\nIncludes: {commit}")).collect();
        let build = || -> gix::Result<Option<ObjectId>> {
            let root = published.map(|commit| handle.find_commit(commit)?.tree()).transpose()?;
            let entry = root.map(|root| root.lookup_entry(folder.split('/'))).transpose()?.flatten();
            let ledger = entry.filter(|entry| entry.mode().is_tree()).map(|entry| entry.object_id());
            if ledger.is_none() && retired.is_empty() && !self.listing.refs.contains_key(&self.of_site()) {
                return Ok(None);
            }
            let mut tree = handle.empty_tree().edit()?;
            if let Some(ledger) = ledger {
                tree.upsert(folder.as_str(), EntryKind::Tree, ledger)?;
            }
            for Change { path, text } in carried {
                tree.upsert(
                    self.repository.full_path(path).as_str(),
                    EntryKind::Blob,
                    handle.write_blob(text)?,
                )?;
            }
            let nobody = gix::actor::SignatureRef {
                name: "slotpress".into(),
                email: "slotpress@invalid".into(),
                time: "1000000000 +0000",
            };
            let (message, tree) =
                (format!("The ledger of {}\n{retired}\n", self.site), tree.write()?.detach());
            Ok(Some(handle.new_commit_as(nobody, nobody, message, tree, None::<ObjectId>)?.id))
        };
        build().map_err(|error| error.probable_cause().to_string()).context("cannot make the ledger's marker")
    }
}

impl LockRepository {
    /// The name under which this clone keeps its copy of a marker.
    pub fn seen_name(&self, marker: &str) -> String {
        if self.remote.is_some() { marker.replacen(MARKERS, SEEN, 1) } else { marker.to_owned() }
    }

    pub fn fetch_marker(&mut self, name: &str, commit: ObjectId) -> Result<()> {
        if self.repository.target(&self.seen_name(name)) != Some(commit) {
            self.fetch_commit(commit, Depth::TipOnly)?;
            self.note_marker(name, Some(commit));
        }
        Ok(())
    }

    /// Keeps this clone's copy of a marker current, or removes it. No run depends on it.
    pub fn note_marker(&self, name: &str, commit: Option<ObjectId>) {
        let seen = self.seen_name(name);
        if self.repository.target(&seen) != commit {
            let args =
                commit.map_or_else(|| ["-d".to_owned(), seen.clone()], |id| [seen.clone(), id.to_string()]);
            self.repository.git().args(["update-ref"]).args(args).output().ok();
        }
    }

    /// The markers as this clone last saw them, under the remote's names.
    pub fn seen_markers(&self) -> Vec<(String, ObjectId)> {
        let prefix = self.seen_name(MARKERS);
        let found = self.repository.with_handle(|handle| {
            let references = handle.references().ok()?;
            let markers = references.prefixed(prefix.as_str()).ok()?.flatten().filter_map(|it| {
                Some((it.name().to_string().replacen(&prefix, MARKERS, 1), it.try_id()?.detach()))
            });
            Some(markers.collect())
        });
        found.unwrap_or_default()
    }
}
