//! What a walk through history learns: who committed what, and in which order.
//!
//! An attempt's *intent* is its record without an outcome, which a runner must push before it sends the
//! write.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use rayon::prelude::*;

use super::damage::{Condition, Damages};
use super::version::FileVersion;
use crate::io::git::{FileChange, Identity, Revision};
use crate::model::ids::Nonce;
use crate::model::ledger::file::Name;
use crate::model::ledger::{Attempt, Operation};

/// A parsed file takes many times the memory of its text.
const FILES_AT_ONCE: usize = 128;

/// The facts gathered from the commits so far. A commit is named by its place, its index in `commits`.
#[derive(Default)]
pub struct Trail {
    pub commits: Vec<Commit>,
    /// How many of the commits changed the ledger.
    pub ledger_commits: usize,
    pub sites: BTreeSet<String>,
    pub damages: Damages,
    /// The last commit in which a run put each file back, by path.
    pub restored: HashMap<String, usize>,
    /// The attempts whose intent has not been seen, by the record's path and the attempt's nonce.
    pub missing_intents: BTreeMap<(String, Nonce), MissingIntent>,
    /// The path and nonce of each attempt whose intent has been seen.
    intents: HashSet<(String, Nonce)>,
    /// The commits that added an intent, and so were made by a runner.
    runners_commits: Vec<usize>,
    /// When each record and decision came, by site, post and its own id.
    arrivals: HashMap<[String; 3], Arrival>,
    /// The place of each commit, by its id.
    places: HashMap<String, usize>,
}

pub struct Commit {
    pub id: String,
    pub author: Identity,
    pub first_parent: Option<String>,
}

/// An attempt that has an outcome, although no commit has its intent.
pub struct MissingIntent {
    pub commit: usize,
    /// Shared, since one record may have many such attempts.
    pub version: Rc<FileVersion>,
}

/// The commits in which a record or a decision came.
#[derive(Clone, Copy, Default)]
pub struct Arrival {
    pub first: usize,
    /// For an operation, the commit that confirmed it.
    pub confirmed: Option<usize>,
}

impl Trail {
    /// Takes in the next commit. Its parents must have been taken in already.
    pub fn follow(&mut self, revision: Revision) {
        let Revision { commit: id, parents, author, restores, files } = revision;
        let commit = self.commits.len();
        for (file, [old, new]) in files.chunks(FILES_AT_ONCE).flat_map(parsed) {
            if let Some(new) = new.as_ref().filter(|_| restores) {
                self.note_restored(commit, &file.path, new);
                continue;
            }
            let condition = self.damages.follow(commit, &parents, file, [old.as_ref(), new.as_ref()]);
            if let Some(new) = new {
                self.note_arrival(commit, &file.path, &new);
                self.note_attempts(commit, &file.path, &Rc::new(new), condition);
            }
        }
        self.ledger_commits += usize::from(!files.is_empty());
        self.places.insert(id.clone(), commit);
        self.commits.push(Commit { id, author, first_parent: parents.into_iter().next() });
    }

    /// Takes in a commit of another branch, only to clear the missing intents that it has.
    pub fn note_intents(&mut self, revision: &Revision) {
        for file in &revision.files {
            let new = file.new.as_ref().and_then(|bytes| FileVersion::parse(&file.path, bytes));
            for intent in new.iter().flat_map(attempts).filter(|attempt| attempt.outcomes.is_empty()) {
                self.missing_intents.remove(&(file.path.clone(), intent.nonce.clone()));
            }
        }
    }

    /// A restored record's intents were pushed in commits that may be gone.
    fn note_restored(&mut self, commit: usize, path: &str, version: &FileVersion) {
        self.note_arrival(commit, path, version);
        self.restored.insert(path.to_owned(), commit);
        for attempt in attempts(version) {
            let key = (path.to_owned(), attempt.nonce.clone());
            self.missing_intents.remove(&key);
            self.intents.insert(key);
        }
    }

    fn note_arrival(&mut self, commit: usize, path: &str, version: &FileVersion) {
        let site = Name::of(path).map_or("", |name| name.site);
        self.sites.insert(site.to_owned());
        let key = [site, version.post(), version.id()].map(str::to_owned);
        let arrival = self.arrivals.entry(key).or_insert(Arrival { first: commit, confirmed: None });
        if version.operation().is_some_and(Operation::is_confirmed) {
            arrival.confirmed.get_or_insert(commit);
        }
    }

    /// Notes each new attempt as an intent, or as lacking one. A damaged file gives no intents, or stripping
    /// a record of its outcomes would forge them.
    fn note_attempts(&mut self, commit: usize, path: &str, version: &Rc<FileVersion>, condition: Condition) {
        for attempt in attempts(version) {
            let key = (path.to_owned(), attempt.nonce.clone());
            if self.intents.contains(&key) {
                continue;
            }
            if !attempt.outcomes.is_empty() {
                self.missing_intents
                    .entry(key)
                    .or_insert_with(|| MissingIntent { commit, version: Rc::clone(version) });
            } else if condition == Condition::Sound {
                // Only clocks order the commits of two branches, so the outcome may have been taken first.
                self.missing_intents.remove(&key);
                self.intents.insert(key);
                self.runners_commits.push(commit);
            }
        }
    }

    pub fn arrival(&self, site: &str, post: &str, id: &str) -> Arrival {
        self.arrivals.get(&[site, post, id].map(str::to_owned)).copied().unwrap_or_default()
    }

    pub fn place(&self, commit: &str) -> Option<usize> {
        self.places.get(commit).copied()
    }

    /// The commits that were once the tip of a branch, so that a run can have read them, unlike a pull
    /// request's own commits.
    ///
    /// They are the first-parent ancestors of `tips` and of the runners' commits. The latter are needed
    /// because pushing the merge that `git pull` makes turns the branch's past into a second parent.
    pub fn published(&self, tips: &[String]) -> HashSet<usize> {
        let mut published = HashSet::new();
        for start in tips.iter().filter_map(|tip| self.place(tip)).chain(self.runners_commits.iter().copied())
        {
            let mut next = Some(start);
            while let Some(commit) = next.filter(|&commit| published.insert(commit)) {
                next = self.commits[commit].first_parent.as_ref().and_then(|parent| self.place(parent));
            }
        }
        published
    }
}

/// Each change with its old and its new side.
fn parsed(files: &[FileChange]) -> Vec<(&FileChange, [Option<FileVersion>; 2])> {
    let sides =
        |file: &FileChange| [&file.old, &file.new].map(|side| FileVersion::parse(&file.path, side.as_ref()?));
    files.par_iter().map(|file| (file, sides(file))).collect()
}

fn attempts(version: &FileVersion) -> &[Attempt] {
    version.operation().map_or(&[], |operation| &operation.attempts)
}
