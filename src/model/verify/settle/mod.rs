//! Settling: what a read says of a write whose outcome is unknown. Promise 3 is decided here.

mod by_id;
mod drafts;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use drafts::{DraftSearch, likely_slugs};

use super::{media, proof};
use crate::model::ids::RowId;
use crate::model::ledger::{Attempt, Candidate, Evidence, Kind, Operation, Proof, Reason};
use crate::model::site::{MediaItem, Row};
use crate::support::clock::Time;

/// When, and by what kind of run, the site is being read.
#[derive(Clone, Copy, Debug)]
pub struct Standpoint {
    /// Every read of this pass comes after this time.
    pub pass_began: Time,
    pub now: Time,
    /// The site's `settle`.
    pub settle: Duration,
    /// `reconcile` may not, and so cannot close a key with the plugin.
    pub may_write: bool,
}

impl Standpoint {
    /// Whether the plugin took the attempt's key, and will remember it for as long as a replay could take.
    pub fn is_guarded(&self, attempt: &Attempt) -> bool {
        attempt.guarded_until.is_some_and(|until| self.now + self.settle * 2 < until)
    }

    /// Whether the read began after the request's last chance to land. A guarded attempt is left to a run
    /// that can ask the plugin.
    fn has_settled(&self, attempt: &Attempt) -> bool {
        attempt.settles <= self.pass_began && (self.may_write || !self.is_guarded(attempt))
    }

    /// Whether its runner has stopped waiting for it. Until then, a read may catch the write half done.
    fn is_at_rest(&self, attempt: &Attempt) -> bool {
        !attempt.outcomes.is_empty() || self.has_settled(attempt)
    }
}

/// An open operation, and its latest attempt.
#[derive(Clone, Copy)]
pub struct Doubt<'a> {
    pub operation: &'a Operation,
    pub attempt: &'a Attempt,
    pub standpoint: Standpoint,
}

/// What a look-up for a create, an upload or a term turned up.
#[derive(Debug)]
pub enum Search<'a> {
    /// The one draft that is exactly what the create sent.
    Draft(&'a Row),
    /// The upload or the term.
    Found(Proof),
    /// Nothing certain. These rows, if any, might be it.
    Inconclusive(Vec<Candidate>),
}

impl From<Option<Proof>> for Search<'_> {
    fn from(proof: Option<Proof>) -> Self {
        proof.map_or(Self::Inconclusive(Vec::new()), Self::Found)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Applied(Proof),
    /// A write by id has had its time and does not show. It may be sent again.
    Lapsed,
    /// An insert never arrived, and may be sent again.
    Absent,
}

/// What to record about a doubt. The default leaves it open.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settlement {
    /// With the reason, for the record.
    pub ending: Option<(Ending, &'static str)>,
    pub finding: Option<Evidence>,
    /// The row is neither as it was nor as sent, and must be reviewed for drift.
    pub is_changed: bool,
}

impl Settlement {
    fn ended(ending: Ending, why: &'static str) -> Self {
        Self { ending: Some((ending, why)), ..Self::default() }
    }
}

impl<'a> Doubt<'a> {
    pub fn of(operation: &'a Operation, standpoint: Standpoint) -> Option<Self> {
        Some(Self { operation, attempt: operation.open_attempt()?, standpoint })
    }

    /// An empty look-up proves nothing by itself. To end an insert as absent also takes a person's word
    /// (`is_said_absent`), and the passing of `settle`.
    pub fn settle_insert(&self, search: Search, is_said_absent: bool) -> Settlement {
        let candidates = match search {
            Search::Draft(row) => {
                let proof = proof::by_reading(self.operation, row);
                return Settlement::ended(Ending::Applied(proof), "a look-up found exactly this draft");
            }
            Search::Found(proof) => return Settlement::ended(Ending::Applied(proof), "a look-up found it"),
            Search::Inconclusive(candidates) => candidates,
        };
        let has_settled = self.standpoint.has_settled(self.attempt);
        if is_said_absent && has_settled && candidates.iter().all(Candidate::is_trashed) {
            return Settlement::ended(
                Ending::Absent,
                "a person said so, and a look-up after settling found nothing",
            );
        }
        let is_worth_recording = self.operation.kind == Kind::Create
            && (has_settled || (self.standpoint.is_at_rest(self.attempt) && !candidates.is_empty()));
        let finding = is_worth_recording.then(|| Evidence { candidates, ..self.evidence(Reason::Unproved) });
        Settlement { finding, ..Settlement::default() }
    }

    pub fn has_settled(&self) -> bool {
        self.standpoint.has_settled(self.attempt)
    }

    /// Hiding or showing a media item is harmless to repeat, so it needs nobody's word to lapse.
    pub fn settle_attach(&self, item: Option<&MediaItem>) -> Settlement {
        let item = item.filter(|item| media::is_attached_as(item, &self.operation.sent));
        self.settle_media_write(item.map(|item| item.media.id))
    }

    /// `applied_to` is the media item, if a read shows it as the write was to leave it.
    pub fn settle_media_write(&self, applied_to: Option<RowId>) -> Settlement {
        match applied_to {
            Some(item) => {
                Settlement::ended(Ending::Applied(proof::of_id(item)), "a re-read shows it applied")
            }
            None if self.has_settled() => {
                Settlement::ended(Ending::Lapsed, "a re-read after settling does not show it")
            }
            None => Settlement::default(),
        }
    }

    fn evidence(&self, reason: Reason) -> Evidence {
        Evidence { subject: Some(self.attempt.nonce.to_string()), ..Evidence::new(reason) }
    }
}
