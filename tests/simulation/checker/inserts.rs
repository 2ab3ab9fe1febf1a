//! What must hold of every new post, upload and term.

use slotpress::model::ledger::Action;
use slotpress::sandbox::{Applied, StandIn, Status, WriteKind};
use slotpress::support::clock::Time;

use super::{Checker, Limit, Sent, Verdict, ensure};

pub(super) struct Insert {
    /// The post's id, or the hash of the uploaded file.
    pub subject: String,
    pub row: u64,
    pub sent: Sent,
    pub tick: u64,
    /// A restore has undone it.
    pub is_lost: bool,
    pub was_late: bool,
}

impl Checker {
    pub(super) fn see_insert(
        &mut self,
        sent: &Sent,
        applied: &Applied,
        site: &StandIn,
        now: Time,
    ) -> Verdict {
        if applied.kind == WriteKind::Term {
            return self.check_term(sent, now);
        }
        let (post, operation) = (&sent.post, self.operation(sent));
        let subject = operation.upload.as_ref().map_or(post.as_str(), |file| &file.hash).to_owned();
        let row = site.post(applied.id).expect("the row was just made");
        if applied.kind == WriteKind::Upload {
            self.check_upload(sent, row, site)?;
        } else {
            ensure!(row.status == Status::Draft, DraftFirst, "`{post}` was created as {:?}", row.status);
            let meant = operation.sent.clone();
            self.note_written(sent, None, row, true);
            self.note_meant(row, &meant);
        }
        let was_late = self.is_late(sent, now);
        let insert =
            Insert { subject, row: row.id, sent: sent.clone(), tick: self.ticks, is_lost: false, was_late };
        for earlier in self.inserts.iter().filter(|it| it.subject == insert.subject && !it.is_lost) {
            let is_excused = self.is_excused(earlier, &insert);
            ensure!(is_excused, NoSecondCreate, "`{post}` made row {} after row {}", row.id, earlier.row);
        }
        self.inserts.push(insert);
        Ok(())
    }

    /// A second row takes a person's word on the first. If that was `absent`, the first must have been out
    /// of sight.
    fn is_excused(&self, one: &Insert, other: &Insert) -> bool {
        let mut both = [one, other];
        both.sort_by_key(|insert| insert.sent.commit.number);
        let [first, second] = both;
        let (post, commit) = (&first.sent.post, &second.sent.commit);
        let is_answered = |action| self.records.is_answered(post, action, &first.sent.attempt.nonce, commit);
        // Its create may have been ended with another row, by `--adopt` or by a look-up that found an
        // earlier create's late draft.
        let bound = self.records.bound.get(&first.sent.attempt.key).copied().unwrap_or(first.row);
        let is_abandoned = self.records.is_abandoned(post, bound, commit) || is_answered(Action::Adopt);
        let is_hidden =
            first.was_late || self.rows.get(&first.row).is_none_or(|row| row.saved > 0 || row.is_unlisted);
        let is_hidden = is_hidden && (first.was_late || first.subject == **post);
        self.allows(Limit::AbandonedRow, is_abandoned)
            || self.allows(Limit::HiddenCreate, !self.has_plugin && is_hidden && is_answered(Action::Absent))
    }
}
