//! What must hold of every new post, upload and term.

use slotpress::model::ledger::Action;
use slotpress::sandbox::{Applied, StandIn, Status, WriteKind};
use slotpress::support::clock::Time;

use super::{Checker, Sent, Verdict, ensure};

pub(super) struct Insert {
    /// The post's id, or the hash of the uploaded file.
    pub subject: String,
    pub row: u64,
    pub sent: Sent,
    was_late: bool,
}

impl Checker {
    pub(super) fn see_insert(
        &mut self,
        sent: &Sent,
        applied: &Applied,
        site: &StandIn,
        now: Time,
    ) -> Verdict {
        let (post, operation) = (&sent.post, &self.records.operations[&sent.attempt.key]);
        if applied.kind == WriteKind::Term {
            let is_due = sent.commit.articles.get(post).is_some_and(|article| article.is_due(now));
            let is_public = operation.about.slot.is_none() || self.hands_over;
            ensure!(is_due || is_public, NoLeaks, "a term of `{post}` was made before its slot");
            return Ok(());
        }
        let subject = operation.upload.as_ref().map_or(post.as_str(), |file| &file.hash).to_owned();
        let row = site.post(applied.id).expect("the row was just made");
        if applied.kind == WriteKind::Upload {
            ensure!(
                row.parent != 0,
                NoLeaks,
                "an upload of `{post}` is attached to nothing, and so is listed"
            );
        } else {
            ensure!(row.status == Status::Draft, DraftFirst, "`{post}` was created as {:?}", row.status);
            let meant = operation.sent.clone();
            self.note_written(post, None, row);
            self.note_meant(row, &meant);
        }
        let insert = Insert { subject, row: row.id, sent: sent.clone(), was_late: self.is_late(sent, now) };
        for earlier in self.inserts.iter().filter(|earlier| earlier.subject == insert.subject) {
            let limit = self.excuse(earlier, &insert);
            ensure!(
                limit.is_some(),
                NoSecondCreate,
                "`{post}` made row {} after row {}",
                row.id,
                earlier.row
            );
            self.limits.extend(limit);
        }
        self.inserts.push(insert);
        Ok(())
    }

    /// A second row takes a person's word. If that was `absent`, the first must have been out of sight.
    fn excuse(&self, one: &Insert, other: &Insert) -> Option<&'static str> {
        let mut both = [one, other];
        both.sort_by_key(|insert| insert.sent.commit.number);
        let [first, second] = both;
        let (post, commit) = (&first.sent.post, &second.sent.commit);
        let is_post = first.subject == **post;
        if is_post && self.records.has(post, Action::Forget, commit) {
            return Some("a second row after forget");
        }
        let is_hidden = first.was_late || self.rows.get(&first.row).is_some_and(|row| row.edited > 0);
        let is_said_absent =
            self.records.is_answered(post, Action::Absent, &first.sent.attempt.nonce, commit);
        // A look-up for a lost create can find an earlier one's stray copy, and take that.
        let took_stray = first.was_late && self.records.has(post, Action::Absent, commit);
        (!self.has_plugin && is_hidden && (is_said_absent || took_stray))
            .then_some("a second row after absent")
    }
}
