//! What must hold of every commit on the remote.

use std::rc::Rc;

use chrono::TimeDelta;
use slotpress::model::ids::{PostId, RecordId};
use slotpress::model::ledger::file::Parsed;
use slotpress::model::ledger::{About, Action, Fate, Kind, Operation, Record};
use slotpress::sandbox::{Post, StandIn};
use slotpress::support::clock::Time;

use super::{AttemptId, Checker, Verdict, ensure};
use crate::people::article::Article;
use crate::repository::Commit;

impl Checker {
    pub fn see_commit(&mut self, commit: &Rc<Commit>, site: &StandIn, now: Time) -> Verdict {
        let (parent, tick) = (std::mem::replace(&mut self.tip, Rc::clone(commit)), self.tick());
        for (change, parsed) in &commit.proposal.changes {
            let old = parent.files.0.get(&change.path).map(|old| String::from_utf8_lossy(old));
            let is_kept = old.is_none_or(|old| keeps_every_line(&old, &change.text));
            ensure!(is_kept, RecordsOnlyGain, "{} lost a fact", change.path);
            match parsed {
                Parsed::Decision(decision) => self.records.decisions.push((commit.number, *decision.clone())),
                Parsed::Record(_, Record::Operation(operation)) => self.see_operation(operation, site)?,
                Parsed::Record(_, Record::Observation(it)) if it.adopts.is_none() => {}
                Parsed::Record(_, Record::Observation(it)) => {
                    self.see_claim(&it.post, &it.binding.about)?;
                    if let Some(row) = site.post(it.binding.remote_id.0) {
                        self.note_meant(row, &it.binding.stored);
                    }
                }
                Parsed::Record(_, Record::Finding(finding)) => {
                    let since = self.records.findings.get(&finding.id).map_or(tick, |(since, _)| *since);
                    self.records.findings.insert(finding.id.clone(), (since, *finding.clone()));
                }
            }
        }
        self.note_agreements(site, now);
        Ok(())
    }

    fn see_operation(&mut self, operation: &Operation, site: &StandIn) -> Verdict {
        let known = self.records.operations.insert(operation.id.clone(), operation.clone());
        if operation.is_confirmed()
            && known.as_ref().is_some_and(|known| !known.is_confirmed())
            && let Some(row) = operation.remote_id.and_then(|id| site.post(id.0))
        {
            self.see_proof(operation, row);
        }
        for index in known.map_or(0, |known| known.attempts.len())..operation.attempts.len() {
            let is_intent = operation.attempts[index].outcomes.is_empty();
            ensure!(is_intent, RecordFirst, "`{}` has an outcome with no earlier intent", operation.post);
            self.records.commits.insert(AttemptId::of(operation, index), Rc::clone(&self.tip));
            self.check_budget(operation)?;
            if operation.kind != Kind::Unschedule {
                self.see_claim(&operation.post, &operation.about)?;
            }
        }
        self.check_outcomes(operation)
    }

    /// An editor who did just what a write was to do has lost nothing by it, unless that was to unschedule.
    fn see_proof(&mut self, operation: &Operation, row: &Post) {
        let attempt = &operation.attempts[operation.attempts.len() - 1];
        if operation.kind == Kind::Unschedule && !self.applied.iter().any(|it| it.key == operation.id) {
            let is_found_later = attempt
                .outcomes
                .iter()
                .any(|it| it.detail.as_ref().is_some_and(|why| why.contains("re-read")));
            if self.has_plugin || !is_found_later || row.modified + TimeDelta::minutes(1) < attempt.at {
                return;
            }
            self.limits.push("a take-down beside a lost unschedule");
        }
        self.note_meant(row, &operation.sent);
        self.note_meant(row, &operation.stored.only(&operation.altered));
    }

    /// A post is recorded with a slot. That must be free, or already its own.
    fn see_claim(&mut self, post: &PostId, about: &About) -> Verdict {
        let Some(slot) = about.claim() else {
            self.claims.remove(post);
            return Ok(());
        };
        let since = |id: &PostId| {
            self.claims.get(id).filter(|(claimed, _)| *claimed == slot).map(|(_, since)| *since)
        };
        let is_owner =
            |id: &PostId| since(id) > since(post) && !self.records.has(id, Action::Forget, &self.tip);
        let articles = &self.tip.articles;
        // A file with an error makes no new claim. Only a link or a shared slug can be one here.
        let is_sound = |it: &Article| {
            it.link.is_none() && articles.values().filter(|other| other.slug == it.slug).count() == 1
        };
        let mut rivals = articles.iter().filter(|&(id, it)| id != post && it.timing.claim() == Some(slot));
        let is_taken = rivals.any(|(id, rival)| is_owner(id) || (since(post).is_none() && is_sound(rival)));
        ensure!(!is_taken, OneOwner, "`{post}` took the slot {slot}");
        let claim = (slot, since(post).unwrap_or(self.ticks));
        self.claims.insert(post.to_owned(), claim);
        Ok(())
    }

    fn check_budget(&self, operation: &Operation) -> Verdict {
        let spent = operation.attempts.iter().filter(|attempt| attempt.fate() != Some(Fate::NotSent)).count();
        let retries = self.records.decisions(&operation.post, Action::Retry, &self.tip).count();
        ensure!(
            spent <= self.budget * (retries + 1),
            Budget,
            "`{}` has had {spent} attempts",
            operation.post
        );
        Ok(())
    }

    /// No record may deny a write that the site applied, or bind a row on a guess.
    pub(super) fn check_outcomes(&self, operation: &Operation) -> Verdict {
        let post = &operation.post;
        for (index, attempt) in operation.attempts.iter().enumerate() {
            let is_denied = matches!(
                attempt.fate(),
                Some(Fate::NotSent | Fate::RefusedForNow | Fate::RejectedForGood | Fate::Closed)
            );
            let is_applied = self.applied.contains(&AttemptId::of(operation, index));
            ensure!(
                !(is_denied && is_applied),
                RecordsAreTrue,
                "`{post}` was written, yet {:?}",
                attempt.fate()
            );
        }
        if let (Kind::Create, Some(row)) = (operation.kind, operation.remote_id) {
            let is_adopted =
                self.records.decisions(post, Action::Adopt, &self.tip).any(|it| it.remote_id == Some(row));
            // Across a rename, nothing tells the old id's late draft from the new id's.
            let is_same = |key: &RecordId| self.records.operations[key].sent == operation.sent;
            let mut makers = self.inserts.iter().filter(|insert| insert.row == row.0);
            let is_own = makers.any(|insert| insert.subject == **post || is_same(&insert.sent.attempt.key));
            ensure!(
                is_own || is_adopted,
                RecordsAreTrue,
                "`{post}` is bound to row {row}, which is not its own"
            );
        }
        Ok(())
    }
}

fn keeps_every_line(old: &str, new: &str) -> bool {
    let mut lines = new.lines();
    old.lines().all(|kept| lines.any(|line| line == kept))
}
