//! What must hold of every commit on the remote.

use std::rc::Rc;

use chrono::TimeDelta;
use slotpress::model::fields::Field;
use slotpress::model::ids::PostId;
use slotpress::model::ledger::file::Parsed;
use slotpress::model::ledger::{About, Action, Decision, Fate, Kind, Observation, Operation, Record};
use slotpress::sandbox::{Post, StandIn};
use slotpress::support::clock::Time;

use super::{AttemptId, Checker, Limit, Verdict, ensure};
use crate::repository::Commit;

impl Checker {
    pub fn see_commit(&mut self, commit: &Rc<Commit>, site: &StandIn, now: Time) -> Verdict {
        let (parent, tick) = (std::mem::replace(&mut self.tip, Rc::clone(commit)), self.tick());
        for (id, article) in commit.proposal.articles.iter().flat_map(|articles| articles.iter()) {
            let versions = self.versions.entry(id.clone()).or_default();
            versions.extend((!versions.contains(article)).then(|| article.clone()));
        }
        let news = self.check_nothing_is_lost(commit)?;
        for (path, parsed) in news {
            match parsed {
                Parsed::Decision(decision) => self.see_decision(path, decision, site),
                Parsed::Record(_, Record::Operation(operation)) => self.see_operation(operation, site)?,
                Parsed::Record(_, Record::Observation(observation)) => {
                    self.see_observation(observation, site)?
                }
                Parsed::Record(_, Record::Review(_)) => unreachable!("the simulated world has no forge"),
                Parsed::Record(_, Record::Finding(finding)) => {
                    let since = self.records.findings.get(&finding.id).map_or(tick, |(since, _)| *since);
                    self.records.found_in.entry(finding.id.clone()).or_insert_with(|| Rc::clone(commit));
                    self.records.findings.insert(finding.id.clone(), (since, *finding.clone()));
                }
            }
        }
        self.note_agreements(site, now);
        self.check_holds_stay(&parent)
    }

    /// No force-push ends a hold that a runner has seen.
    fn check_holds_stay(&self, parent: &Commit) -> Verdict {
        let decisions = &self.records.decisions;
        for (path, hold) in decisions.iter().filter(|(_, it)| it.action == Action::Hold) {
            let is_lost = parent.marked.0.contains_key(path) && !self.tip.files.0.contains_key(path);
            let is_released = || decisions.values().any(|it| it.is_answer_to(&hold.id));
            ensure!(!is_lost || is_released(), RecordsOnlyGain, "the hold {path} is lost");
        }
        Ok(())
    }

    /// After a runner's commit, the branch has every fact that a runner ever pushed. Gives the changes that
    /// do more than restore one.
    fn check_nothing_is_lost<'a>(&mut self, commit: &'a Commit) -> Verdict<Vec<(&'a str, &'a Parsed)>> {
        let mut news = Vec::new();
        for (change, parsed) in &commit.proposal.changes {
            let path = &change.path;
            if let Parsed::Decision(decision) = parsed {
                let known = self.records.decisions.get(path);
                let is_a_persons = commit.proposal.message.is_none() || known == Some(decision);
                ensure!(is_a_persons, OnlyAsReviewed, "a runner made the decision {path}");
                news.extend(known.is_none().then_some((path.as_str(), parsed)));
                continue;
            }
            let old = self.records.texts.insert(path.clone(), change.text.clone()).unwrap_or_default();
            ensure!(keeps_every_line(&old, &change.text), RecordsOnlyGain, "{path} lost a fact");
            news.extend((old != change.text).then_some((path.as_str(), parsed)));
        }
        for (path, text) in self.records.texts.iter().filter(|_| commit.proposal.message.is_some()) {
            let is_whole = commit.branches.0.get(path).is_some_and(|file| file == text.as_bytes());
            ensure!(is_whole, RecordsOnlyGain, "a run went on without {path}");
        }
        Ok(news)
    }

    fn see_decision(&mut self, path: &str, decision: &Decision, site: &StandIn) {
        let Decision { id, post, .. } = decision;
        self.records.decisions.insert(path.to_owned(), decision.clone());
        if let (Action::Approve, Some(article)) = (decision.action, self.tip.articles.get(post)) {
            let file = article.file(post, &self.tip.articles);
            self.records.approved.insert(id.clone(), (article.as_reviewed(), file));
        }
        if let Some(binding) = &decision.binding {
            self.records.bound.insert(id.clone(), binding.remote_id.0);
            self.note_claim(post, &binding.about);
            site.post(binding.remote_id.0).inspect(|row| self.note_meant(row, &binding.stored));
        }
    }

    fn see_observation(&mut self, observation: &Observation, site: &StandIn) -> Verdict {
        let Observation { id, post, binding, .. } = observation;
        self.records.bound.insert(id.clone(), binding.remote_id.0);
        if let Some(row) = self.rows.get_mut(&binding.remote_id.0) {
            row.expected.update(&binding.stored.only(&[Field::Status]));
        }
        if observation.adopts.is_some() {
            self.see_claim(post, &binding.about)?;
            let row = self.rows.entry(binding.remote_id.0).or_default();
            row.expected = binding.stored.clone();
            // A draft that lacks only terms which the site does not have yet agrees with its file.
            row.edits.retain(|field, _| field.taxonomy().is_none() || binding.found_as.has(field));
            site.post(binding.remote_id.0).inspect(|row| self.note_meant(row, &binding.stored));
        }
        Ok(())
    }

    fn see_operation(&mut self, operation: &Operation, site: &StandIn) -> Verdict {
        let known = self.records.operations.insert(operation.id.clone(), operation.clone());
        if operation.is_confirmed()
            && operation.kind.writes_post()
            && known.as_ref().is_some_and(|known| !known.is_confirmed())
            && let Some(id) = operation.remote_id
        {
            self.records.bound.insert(operation.id.clone(), id.0);
            self.check_binding(operation, id.0)?;
            site.post(id.0).inspect(|row| self.see_proof(operation, row));
        }
        for index in known.map_or(0, |known| known.attempts.len())..operation.attempts.len() {
            let is_intent = operation.attempts[index].outcomes.is_empty();
            ensure!(is_intent, RecordFirst, "`{}` has an outcome with no earlier intent", operation.post);
            self.records.commits.insert(AttemptId::of(operation, index), (self.ticks, Rc::clone(&self.tip)));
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
        if operation.kind == Kind::Unschedule && !self.applied.keys().any(|it| it.key == operation.id) {
            let mut details = attempt.outcomes.iter().filter_map(|it| it.detail.as_ref());
            let is_twin = !self.has_plugin
                && details.any(|why| why.contains("re-read"))
                && row.modified + TimeDelta::minutes(1) >= attempt.at;
            if !self.allows(Limit::TwinUnschedule, is_twin) {
                return;
            }
        }
        let unmerged = operation.sent.fields().filter(|field| !operation.ours.has(field));
        self.note_meant(row, &operation.sent.only(unmerged));
        self.note_meant(row, &operation.stored.only(&operation.altered));
    }

    /// A post is recorded with a slot. That must be free, or already its own.
    fn see_claim(&mut self, post: &PostId, about: &About) -> Verdict {
        if let Some(slot) = about.claim() {
            let since =
                |id| self.claims.get(id).filter(|(claimed, _)| *claimed == slot).map(|(_, since)| *since);
            let is_owner = |id| since(id) > since(post) && !self.is_forgotten(id);
            // A file with an error makes no new claim.
            let is_claimant = |id| since(post).is_none() && self.file_error(id).is_none();
            let mut rivals =
                self.tip.articles.iter().filter(|&(id, it)| id != post && it.timing.claim() == Some(slot));
            ensure!(
                !rivals.any(|(id, _)| is_owner(id) || is_claimant(id)),
                OneOwner,
                "`{post}` took the slot {slot}"
            );
        }
        self.note_claim(post, about);
        Ok(())
    }

    fn note_claim(&mut self, post: &PostId, about: &About) {
        let old = self.claims.remove(post).filter(|(slot, _)| Some(*slot) == about.claim());
        let new = about.claim().map(|slot| (slot, self.ticks));
        self.claims.extend(old.or(new).map(|claim| (post.clone(), claim)));
    }

    /// Whether a person has forgotten the post's binding, and nothing has been recorded on either since.
    fn is_forgotten(&self, post: &PostId) -> bool {
        self.records.decisions(post, Action::Forget, &self.tip).any(|forget| {
            let mut confirmed =
                self.records.operations_of(post).filter(|it| it.is_confirmed() && it.kind.writes_post());
            !self.records.operations_of(post).any(|it| it.after == forget.id)
                && !confirmed.any(|it| forget.is_answer_to(&it.after))
        })
    }

    /// Only a `retry` that names one of an operation's attempts gives it a new budget.
    fn check_budget(&self, operation: &Operation) -> Verdict {
        let post = &operation.post;
        let is_retried = |nonce| self.records.is_answered(post, Action::Retry, nonce, &self.tip);
        let since_retry = operation.attempts.iter().rev().take_while(|attempt| !is_retried(&attempt.nonce));
        let spent = since_retry.filter(|attempt| attempt.fate() != Some(Fate::NotSent)).count();
        ensure!(spent <= self.budget, Budget, "`{post}` has had {spent} attempts");
        Ok(())
    }

    /// No record may deny a write that the site applied.
    pub(super) fn check_outcomes(&self, operation: &Operation) -> Verdict {
        for (id, attempt) in AttemptId::all(operation).zip(&operation.attempts) {
            let (post, fate) = (&operation.post, attempt.fate());
            let is_denied = matches!(
                fate,
                Some(Fate::NotSent | Fate::RefusedForNow | Fate::RejectedForGood | Fate::Closed)
            );
            ensure!(
                !is_denied || !self.applied.contains_key(&id),
                RecordsAreTrue,
                "`{post}` was written, yet {fate:?}"
            );
        }
        Ok(())
    }

    /// No create may be bound to a row on a guess.
    fn check_binding(&self, operation: &Operation, row: u64) -> Verdict {
        let post = &operation.post;
        if operation.kind != Kind::Create || self.records.is_adopted(post, row) {
            return Ok(());
        }
        let mut makers = self.inserts.iter().filter(|insert| insert.row == row);
        let is_own = makers.clone().any(|insert| insert.subject == **post);
        // Across a rename, nothing tells the old id's late draft from the new id's.
        let is_twin =
            !self.has_plugin && makers.any(|insert| self.operation(&insert.sent).sent == operation.sent);
        ensure!(
            is_own || self.allows(Limit::TwinDraft, is_twin),
            RecordsAreTrue,
            "`{post}` is bound to row {row}, which is not its own"
        );
        Ok(())
    }
}

fn keeps_every_line(old: &str, new: &str) -> bool {
    let mut lines = new.lines();
    old.lines().all(|kept| lines.any(|line| line == kept))
}
