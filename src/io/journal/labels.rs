//! The record of the plugin's labels: a line for each set that a run meant the site to have.
//!
//! It puts labels on record before they leave, and lets a run know without a request that none has changed.

use chrono::SecondsFormat;

use super::{Journal, Saved};
use crate::io::git::{Change, Snapshot};
use crate::model::ledger::file::ROOT;
use crate::model::plan::Idle;
use crate::model::plan::labels::Label;
use crate::support::files::read_text;
use crate::support::problem::Result;

const MAX_BYTES: u64 = 16 << 20;
/// In place of a mark: the site keeps labels no more.
const NONE: &str = "none";

/// In place of a mark: a change to an expiry may not have reached the site.
pub const UNSENT_LABELS: &str = "unsent";

pub(super) struct LabelLog {
    path: String,
    text: String,
    pub is_unsaved: bool,
}

/// Only the journal can make these, after a push that landed.
pub struct RecordedLabels(Vec<Label>);

impl RecordedLabels {
    pub fn changes(&self) -> &[Label] {
        &self.0
    }
}

impl LabelLog {
    /// One that cannot be read is started again, which costs a read of the site's labels.
    pub fn read(snapshot: &Snapshot, site: &str) -> Self {
        let path = format!("{ROOT}/{site}/labels.log");
        Self {
            text: read_text(&*snapshot.files, &path, MAX_BYTES).unwrap_or_default(),
            path,
            is_unsaved: false,
        }
    }

    pub fn change(&self) -> Option<Change> {
        self.is_unsaved.then(|| Change { path: self.path.clone(), text: self.text.clone() })
    }
}

impl Journal<'_> {
    /// The mark of the labels last recorded. `None` unless the site is known to keep labels.
    pub fn labels_on_record(&self) -> Option<&str> {
        self.labels.text.split_whitespace().next_back().filter(|mark| *mark != NONE)
    }

    /// How long a run has nothing to do, labels included.
    pub(super) fn idle(&self) -> Option<Idle> {
        self.world().idle().filter(|_| self.labels_on_record() != Some(UNSENT_LABELS))
    }

    /// As [`Journal::save`], with the `mark` of all labels. Gives the `changes` back unless it was overtaken.
    pub async fn save_with_labels(
        &mut self,
        mark: Option<&str>,
        changes: Vec<Label>,
    ) -> Result<Option<RecordedLabels>> {
        if self.labels_on_record() != mark {
            let now = self.clock.now().to_rfc3339_opts(SecondsFormat::Secs, true);
            self.labels.text += &format!("{now} {}\n", mark.unwrap_or(NONE));
            self.labels.is_unsaved = true;
        }
        Ok((self.save().await? == Saved::Landed).then_some(RecordedLabels(changes)))
    }
}
