//! The record format, and records folded into state.

mod decision;
pub mod file;
mod history;
mod operation;
mod reader;
mod record;
pub mod restore;
mod state;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

pub use decision::{Action, Decision};
pub use history::{Filed, History};
pub use operation::{Attempt, Fate, Kind, NewTerm, Operation, Outcome, Proof, UploadedFile};
pub use record::{
    About, Binding, Candidate, Evidence, FORMAT, Finding, Observation, Reason, Record, SlotKind, watched,
};
pub use state::{Cause, Moment};

use self::file::{Name, Parsed};
use crate::model::ids::{PostId, RecordId, RowId};
use crate::support::files::{Files, read_text};
use crate::support::problem::{Problem, Result};

/// Keeps a folder within what git hosts list, and a commit's new trees small.
const RECORDS_PER_FOLDER: usize = 1000;

/// One site's records. Copies share each post's history until they change it.
#[derive(Clone, Debug)]
pub struct Ledger {
    site: String,
    histories: BTreeMap<PostId, Arc<History>>,
    /// Why records cannot be read, by the stem of the post that they belong to.
    unreadable: BTreeMap<String, Problem>,
    /// The uploads, by the hash of the file.
    media: BTreeMap<String, Media>,
    /// The folder that takes new records, and how many it has.
    folder: (u32, usize),
    /// The posts and indexes of the records changed since loading or saving.
    unsaved: BTreeSet<(PostId, usize)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Media {
    pub id: RowId,
    pub url: String,
}

impl Ledger {
    pub fn empty(site: &str) -> Self {
        let (histories, unreadable, media, unsaved) = Default::default();
        Self { site: site.to_owned(), histories, unreadable, media, folder: (1, 0), unsaved }
    }

    /// A record that cannot be read stops its post, and no other.
    pub fn load(files: &dyn Files, site: &str) -> Result<Self> {
        let entries = files.list(&format!("{}/{site}", file::ROOT))?;
        let read = |path: &str, name: Name| name.parse(&read_text(files, path, file::MAX_BYTES)?);
        let parsed: Vec<_> = entries
            .par_iter()
            .filter_map(|entry| {
                Name::of(&entry.path).map(|name| (&entry.path, name, read(&entry.path, name)))
            })
            .collect();
        let mut ledger = Self::empty(site);
        for (path, name, parsed) in parsed {
            ledger.insert(path, name, parsed);
        }
        ledger.histories.par_iter_mut().for_each(|(_, history)| {
            let history = Arc::make_mut(history);
            history.records.sort_by_key(|filed| filed.number);
            history.decisions.sort_by(|a, b| (a.at, &a.id).cmp(&(b.at, &b.id)));
            history.refold();
        });
        // A file is uploaded again if the site has lost it, so the latest upload counts.
        let mut uploads: Vec<_> = ledger
            .histories
            .values()
            .flat_map(|history| history.operations())
            .filter(|it| it.upload.is_some())
            .collect();
        uploads.sort_by_key(|upload| upload.attempts[0].at);
        ledger.media = uploads.into_iter().filter_map(uploaded).collect();
        for (post, history) in &ledger.histories {
            if let Some(problem) = gap(history) {
                ledger.unreadable.entry(file::stem(post)).or_insert(problem);
            }
        }
        Ok(ledger)
    }

    fn insert(&mut self, path: &str, name: Name, parsed: Result<Parsed>) {
        match name.folder.parse() {
            Ok(folder) if folder > self.folder.0 => self.folder = (folder, 1),
            Ok(folder) if folder == self.folder.0 => self.folder.1 += 1,
            _ => {}
        }
        match parsed {
            Ok(Parsed::Record(number, record)) => {
                let history = self.history_mut(record.post());
                history.records.push(Filed { path: path.to_owned(), number, record });
            }
            Ok(Parsed::Decision(decision)) => {
                self.history_mut(&decision.post).decisions.push(*decision);
            }
            Err(problem) => {
                let hint = problem.hint.clone().unwrap_or_else(|| RESTORE.to_owned());
                self.unreadable.insert(name.stem.to_owned(), problem.in_file(path).hint(hint));
            }
        }
    }

    /// A copy of only these posts' records, and of what is known of the files with these hashes.
    pub fn excerpt<'a>(
        &self,
        posts: impl Iterator<Item = &'a PostId>,
        hashes: impl Iterator<Item = &'a str>,
    ) -> Self {
        Self {
            histories: posts
                .filter_map(|post| Some((post.to_owned(), self.histories.get(post)?.clone())))
                .collect(),
            media: hashes.filter_map(|hash| Some((hash.to_owned(), self.media(hash)?.clone()))).collect(),
            ..Self::empty(&self.site)
        }
    }

    pub fn site(&self) -> &str {
        &self.site
    }

    pub fn histories(&self) -> impl Iterator<Item = (&PostId, &History)> {
        self.histories.iter().map(|(post, history)| (post, &**history))
    }

    /// The histories in which every record could be read.
    pub fn sound_histories(&self) -> impl Iterator<Item = (&PostId, &History)> {
        self.histories().filter(|(post, _)| self.damage(post).is_none())
    }

    /// Empty for a post without records.
    pub fn history(&self, post: &PostId) -> &History {
        static EMPTY: LazyLock<History> = LazyLock::new(History::default);
        self.histories.get(post).map_or(&EMPTY, |history| history)
    }

    fn history_mut(&mut self, post: &PostId) -> &mut History {
        Arc::make_mut(self.histories.entry(post.to_owned()).or_default())
    }

    pub fn binding(&self, post: &PostId) -> Option<&Binding> {
        self.history(post).binding()
    }

    pub fn media(&self, hash: &str) -> Option<&Media> {
        self.media.get(hash)
    }

    /// For an upload that the site has lost. This needs no record, since the next upload supersedes the old one.
    pub fn forget_media(&mut self, hash: &str) {
        self.media.remove(hash);
    }

    /// The post that each bound row belongs to.
    pub fn owners(&self) -> BTreeMap<RowId, &PostId> {
        self.histories().filter_map(|(post, history)| Some((history.binding()?.remote_id, post))).collect()
    }

    pub fn unreadable(&self) -> &BTreeMap<String, Problem> {
        &self.unreadable
    }

    /// Why this post's records cannot be trusted.
    pub fn damage(&self, post: &PostId) -> Option<&Problem> {
        if self.unreadable.is_empty() { None } else { self.unreadable.get(&file::stem(post)) }
    }

    pub fn add(&mut self, record: Record) {
        let (folder, count) = self.folder;
        self.folder = if count < RECORDS_PER_FOLDER { (folder, count + 1) } else { (folder + 1, 1) };
        let history = Arc::make_mut(self.histories.entry(record.post().to_owned()).or_default());
        let number = history.records.last().map_or(1, |last| last.number + 1);
        self.unsaved.insert((record.post().to_owned(), history.records.len()));
        let path = file::record_path(&self.site, self.folder.0, number, &record);
        history.records.push(Filed { path, number, record });
        history.refold();
    }

    /// Takes a decision into account before it is committed.
    pub fn assume(&mut self, decision: Decision) {
        let history = self.history_mut(&decision.post);
        history.decisions.push(decision);
        history.refold();
    }

    /// Takes into account an upload that the site has and no record names.
    pub fn assume_media(&mut self, hash: String, media: Media) {
        self.media.insert(hash, media);
    }

    /// Lets `change` add facts to a record. If it adds any, the record is unsaved again.
    pub fn amend(&mut self, post: &PostId, id: &RecordId, change: impl FnOnce(&mut Record)) {
        let Some(history) = self.histories.get_mut(post).map(Arc::make_mut) else { return };
        let Some(index) = history.records.iter().rposition(|filed| filed.record.id() == id) else { return };
        let record = &mut history.records[index].record;
        let before = record.clone();
        change(record);
        if *record != before {
            self.media.extend(record.operation().and_then(uploaded));
            self.unsaved.insert((post.to_owned(), index));
            history.refold();
        }
    }

    pub fn unsaved(&self) -> impl Iterator<Item = &Filed> {
        self.unsaved.iter().map(|(post, index)| &self.history(post).records[*index])
    }

    pub fn mark_saved(&mut self) {
        self.unsaved.clear();
    }
}

const RESTORE: &str = "restore it from git history; `slotpress audit` names the commit that damaged it";

fn uploaded(operation: &Operation) -> Option<(String, Media)> {
    let hash = operation.upload.as_ref()?.hash.clone();
    Some((hash, Media { id: operation.remote_id?, url: operation.link.clone()? }))
}

fn gap(history: &History) -> Option<Problem> {
    let mut last = 0;
    let after_gap =
        history.records.iter().find(|filed| filed.number > std::mem::replace(&mut last, filed.number) + 1)?;
    let cause = format!("the record before this one, number {}, is missing", after_gap.number - 1);
    Some(Problem::new(cause).in_file(&after_gap.path).hint(RESTORE))
}
