//! The record format, and records folded into state.

mod decision;
mod edits;
pub mod file;
mod history;
mod operation;
mod order;
mod past;
mod reader;
mod record;
pub mod restore;
mod review;
mod rows;
mod save;
mod state;
mod terms;
mod uploads;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

pub use decision::{Action, Decision};
pub use edits::Edit;
pub use history::{Filed, History};
pub use operation::{Attempt, Fate, Kind, NewTerm, Operation, Outcome, Proof, UploadedFile};
pub use order::{Custody, Order, OrderedTerm};
pub use past::{Past, Presence, Version};
pub use record::{
    About, Binding, Candidate, Evidence, FORMAT, Finding, Observation, Reason, Record, SlotKind, watched,
};
pub use review::{Review, ReviewProof};
pub use save::Save;
pub use state::{Cause, Moment};
pub use terms::{BoundTerm, BoundTerms, fold};
pub use uploads::Media;

use self::file::{Name, Parsed};
use self::rows::Rows;
use self::uploads::Uploads;
use crate::model::ids::{PostId, RecordId, RowId};
use crate::support::files::{FILES_PER_TASK, Files, read_text};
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
    uploads: Uploads,
    terms: BoundTerms,
    rows: Rows,
    /// The folder that takes new records, and how many it has.
    folder: (u32, usize),
    /// The posts and indexes of the records changed since loading or saving.
    unsaved: BTreeSet<(PostId, usize)>,
}

impl Ledger {
    pub fn empty(site: &str) -> Self {
        let (histories, unreadable, uploads, terms, rows, unsaved) = Default::default();
        Self { site: site.to_owned(), histories, unreadable, uploads, terms, rows, folder: (1, 0), unsaved }
    }

    /// A record that cannot be read stops its post, and no other.
    pub fn load(files: &dyn Files, site: &str) -> Result<Self> {
        let entries = files.list(&format!("{}/{site}", file::ROOT))?;
        let read = |path: &str, name: Name| name.parse(&read_text(files, path, file::MAX_BYTES)?);
        let parsed: Vec<_> = entries
            .par_iter()
            .with_max_len(FILES_PER_TASK)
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
        let histories = || ledger.histories.values().map(|history| &**history);
        let note_rows = || histories().flat_map(History::operations).for_each(|it| ledger.rows.take_in(it));
        ((ledger.uploads, ledger.terms), ()) =
            rayon::join(|| (Uploads::of(histories()), BoundTerms::of(histories())), note_rows);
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
            uploads: self.uploads.only(hashes),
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
        self.uploads.get(hash)
    }

    /// The addresses that a file's uploads have had, and have no more.
    pub fn dead_addresses(&self, hash: &str) -> impl Iterator<Item = &str> {
        self.uploads.dead_addresses(hash)
    }

    /// Takes into account what the site has for a file just now; `None` if it has lost the upload. This
    /// needs no record, since every run that uses an upload reads it first.
    pub fn assume_media(&mut self, hash: &str, media: Option<Media>) {
        self.uploads.set(hash, media);
    }

    pub fn terms(&self) -> &BoundTerms {
        &self.terms
    }

    /// Another post whose create was given this post's id since it was bound. WordPress hands an id out
    /// again only after a restore, so this post's own row is gone.
    pub fn successor(&self, post: &PostId) -> Option<&PostId> {
        let history = self.history(post);
        let (made, maker) = self.rows.maker(history.binding()?.remote_id)?;
        (maker != post && *made > history.bound_since()).then_some(maker)
    }

    /// The posts that have ever been stored below this row.
    pub fn children(&self, row: RowId) -> impl Iterator<Item = &PostId> {
        self.rows.children(row)
    }

    /// Whether the post's id on the site names nothing now, or the row of a stranger or of another post.
    pub fn is_row_lost(&self, post: &PostId) -> bool {
        self.history(post).has_lost_its_row() || self.successor(post).is_some()
    }

    /// The post that each bound row belongs to.
    pub fn owners(&self) -> BTreeMap<RowId, &PostId> {
        let bound = self.histories().filter_map(|(post, history)| Some((history.binding()?.remote_id, post)));
        bound.filter(|(_, post)| self.successor(post).is_none()).collect()
    }

    pub fn unreadable(&self) -> &BTreeMap<String, Problem> {
        &self.unreadable
    }

    /// Why this post's records cannot be trusted.
    pub fn damage(&self, post: &PostId) -> Option<&Problem> {
        if self.unreadable.is_empty() { None } else { self.unreadable.get(&file::stem(post)) }
    }

    pub fn add(&mut self, record: Record) {
        self.terms.take_in(&record);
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

    /// Stops the post's reviews from counting in this copy, since the forge could not be asked about them.
    pub fn doubt_reviews(&mut self, post: &PostId) {
        self.history_mut(post).doubts_reviews = true;
    }

    /// Lets `change` add facts to a record. If it adds any, the record is unsaved again.
    pub fn amend(&mut self, post: &PostId, id: &RecordId, change: impl FnOnce(&mut Record)) {
        let Some(history) = self.histories.get_mut(post).map(Arc::make_mut) else { return };
        let Some(index) = history.records.iter().rposition(|filed| filed.record.id() == id) else { return };
        let record = &mut history.records[index].record;
        let before = record.clone();
        change(record);
        if *record != before {
            if let Some(operation) = record.operation() {
                self.uploads.take_in(operation);
                self.rows.take_in(operation);
            }
            self.terms.take_in(record);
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

fn gap(history: &History) -> Option<Problem> {
    let mut last = 0;
    let after_gap =
        history.records.iter().find(|filed| filed.number > std::mem::replace(&mut last, filed.number) + 1)?;
    let cause = format!("the record before this one, number {}, is missing", after_gap.number - 1);
    Some(Problem::new(cause).in_file(&after_gap.path).hint(RESTORE))
}
