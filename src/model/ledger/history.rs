//! One post's records, and the questions that can be asked of them.

use std::collections::{BTreeMap, BTreeSet};

use super::decision::{Action, Decision};
use super::operation::{Attempt, Fate, Kind, Operation};
use super::record::{About, Binding, Evidence, Finding, Reason, Record};
use super::review::{Review, ReviewProof};
use super::state::State;
use crate::model::fields::{Field, Fields, Mark, Marks, Status};
use crate::model::ids::{PostId, RecordId, RowId};
use crate::support::clock::Time;

/// The most attempts in one record. Those that were never sent cost no budget, so nothing else bounds its size.
const MAX_ATTEMPTS: usize = 32;
/// The same for an open operation, which must keep its key. Past this, the run has the plugin close the key
/// before it records another.
const MAX_REPLAYS: usize = 256;

/// A record, with its file and its place in its post's history.
#[derive(Clone, Debug, PartialEq)]
pub struct Filed {
    pub path: String,
    pub number: u32,
    pub record: Record,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    /// The runners' records, in order.
    pub(super) records: Vec<Filed>,
    /// Oldest first.
    pub(super) decisions: Vec<Decision>,
    pub(super) state: State,
    pub(super) doubts_reviews: bool,
}

impl History {
    pub(super) fn refold(&mut self) {
        self.state = State::fold(self, |_, _| {});
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty() && self.decisions.is_empty()
    }

    pub fn records(&self) -> &[Filed] {
        &self.records
    }

    pub fn decisions(&self) -> &[Decision] {
        &self.decisions
    }

    pub fn operations(&self) -> impl DoubleEndedIterator<Item = &Operation> {
        self.records.iter().filter_map(|filed| filed.record.operation())
    }

    pub fn operation(&self, id: &RecordId) -> Option<&Operation> {
        self.operations().rfind(|operation| operation.id == *id)
    }

    pub fn open_operations(&self) -> impl Iterator<Item = &Operation> {
        self.operations().filter(|operation| operation.is_open())
    }

    pub fn has_open_operation(&self) -> bool {
        self.open_operations().next().is_some()
    }

    /// An open term or upload does not count, since it leaves the post's own row free.
    pub fn has_open_post_write(&self) -> bool {
        self.open_operations().any(|operation| operation.kind.writes_post())
    }

    pub fn binding(&self) -> Option<&Binding> {
        self.state.binding.as_ref()
    }

    /// The id of the record or decision that last changed the binding.
    pub fn basis(&self) -> &RecordId {
        &self.state.basis
    }

    /// Differences on the site that a person has accepted.
    pub fn accepted(&self) -> &Marks {
        &self.state.accepted
    }

    /// The links that were sent in a body which an editor then changed, and a person accepted. No run rewrites
    /// them. An address is empty where the link was sent as plain text.
    pub fn accepted_links(&self) -> &BTreeMap<PostId, String> {
        &self.state.accepted_links
    }

    /// Whether any record shows the post open to visitors.
    pub fn has_been_public(&self) -> bool {
        let stored = self.records.iter().filter_map(|filed| match &filed.record {
            Record::Operation(write) => Some(&write.stored),
            Record::Observation(observation) => Some(&observation.binding.stored),
            Record::Finding(_) | Record::Review(_) => None,
        });
        let bound = self.decisions.iter().flat_map(|decision| &decision.binding).map(|it| &it.stored);
        stored.chain(bound).any(|marks| marks.status() == Status::Publish)
    }

    /// The file as last recorded, unless the post was forgotten since.
    pub fn about(&self) -> Option<&About> {
        self.state.about.as_ref()
    }

    /// The slot that the post is recorded with, and since when.
    pub fn claim(&self) -> Option<(Time, Time)> {
        Some((self.about()?.claim()?, self.state.slot_since))
    }

    /// When the post got its present row.
    pub fn bound_since(&self) -> Time {
        self.state.bound_since
    }

    /// The date that a post with `slot: now` has been live with. It keeps that through a take-down.
    pub fn live_since(&self) -> Option<Time> {
        self.state.live_since
    }

    /// Whether the row was bound with a body that slotpress had not sent, and so has a spelling of its own.
    pub fn has_body_from_site(&self) -> bool {
        let mut bindings = self.decisions.iter().filter_map(|it| Some((it.at, it.binding.as_ref()?)));
        bindings.any(|(at, binding)| {
            let body = binding.stored.get(&Field::Content);
            let had_sent =
                |write: &Operation| write.attempts[0].at <= at && write.sent.get(&Field::Content) == body;
            self.binding().is_some_and(|it| it.remote_id == binding.remote_id)
                && !self.operations().any(had_sent)
        })
    }

    /// Whether the row still has the body of its create, with paths in place of addresses that were not known.
    pub fn has_unfilled_body(&self) -> bool {
        let last = self.operations().rfind(|write| write.is_confirmed() && write.sent.has(&Field::Content));
        self.binding().is_some_and(|binding| !matches!(binding.file.get(&Field::Content), Mark::Value(_)))
            && last.is_some_and(|write| *write.file.get(&Field::Content) == Mark::Unsent)
    }

    /// Whether a write of this post has met a plugin that takes orders. It is then never left to WP-Cron.
    pub fn relies_on_plugin(&self) -> bool {
        self.operations().any(|operation| operation.plugin_keeps_time)
    }

    /// Whether a run has found the post's row gone, or its id taken by a stranger's.
    pub fn has_lost_its_row(&self) -> bool {
        self.finding(Reason::Deleted).or(self.finding(Reason::Foreign)).is_some()
    }

    /// Whether a person has chosen git's version over what a finding with this evidence showed.
    pub fn has_overruled(&self, evidence: &Evidence) -> bool {
        let mut findings = self.records.iter().filter_map(|filed| filed.record.finding());
        findings.any(|it| it.evidence.repeats(evidence) && self.decided(Action::KeepGit, &it.id))
    }

    /// A second id that the records give the post, with no decision to end the first.
    pub fn second_id(&self) -> Option<RowId> {
        self.state.second_id
    }

    /// The finding for this reason that has neither ended nor been decided.
    pub fn finding(&self, reason: Reason) -> Option<&Finding> {
        let standing = self.state.findings.iter().filter_map(|&index| self.records[index].record.finding());
        standing.into_iter().find(|finding| finding.evidence.reason == reason)
    }

    /// The fields of the standing drift.
    pub fn drifted_fields(&self) -> Fields {
        let drift = self.finding(Reason::Drift).into_iter();
        drift.flat_map(|finding| finding.evidence.seen.fields()).cloned().collect()
    }

    /// The row's status as last seen, even if that is drift.
    pub fn status_on_site(&self) -> Option<Status> {
        let drift = self.finding(Reason::Drift).map(|it| &it.evidence.seen);
        Some(drift.filter(|seen| seen.has(&Field::Status)).unwrap_or(&self.binding()?.stored).status())
    }

    /// Whether an editor was seen to have released the draft while its file, too, meant it to go live.
    pub fn was_released_early(&self) -> bool {
        let findings = self.records.iter().filter_map(|filed| filed.record.finding());
        findings.filter(|it| it.after == *self.basis()).any(|Finding { evidence, .. }| {
            evidence.seen.status().is_released() && evidence.file.status().is_live()
        })
    }

    /// The fields in which the row and the file differed when they were bound, and have ever since.
    pub fn unmatched(&self) -> &Fields {
        &self.state.unmatched
    }

    /// Whether what was last seen on the site may stand in the post's way.
    pub fn has_site_finding(&self) -> bool {
        self.finding(Reason::Drift).is_some() || self.has_more_than_drift()
    }

    pub fn has_more_than_drift(&self) -> bool {
        let reasons = [Reason::Deleted, Reason::Foreign, Reason::Undone];
        self.altered().is_some()
            || self.has_unrecorded_drift()
            || reasons.into_iter().any(|reason| self.finding(reason).is_some())
    }

    /// Whether `import --bind` found the row to differ from the file, and no run has recorded that as drift yet.
    pub fn has_unrecorded_drift(&self) -> bool {
        self.decisions.iter().any(|decision| decision.id == *self.basis() && !decision.differs.is_empty())
            && self
                .records
                .iter()
                .all(|filed| filed.record.after() != self.basis() || filed.record.review().is_some())
    }

    /// The write that the site stored differently, while nobody has answered that.
    pub fn altered(&self) -> Option<&Operation> {
        self.records[self.state.altered?].record.operation()
    }

    /// The rows that a person has accepted in a finding for this reason.
    pub fn accepted_rows(&self, reason: Reason) -> impl Iterator<Item = RowId> {
        let findings = self.records.iter().filter_map(|filed| filed.record.finding());
        findings
            .filter(move |found| found.evidence.reason == reason && self.decided(Action::Accept, &found.id))
            .flat_map(|finding| finding.evidence.candidates.iter().map(|candidate| candidate.id))
    }

    pub fn decision(&self, action: Action, question: &str) -> Option<&Decision> {
        self.decisions.iter().rfind(|decision| decision.action == action && decision.is_answer_to(question))
    }

    pub fn decided(&self, action: Action, question: &str) -> bool {
        self.decision(action, question).is_some()
    }

    /// The holds that people have placed and not released.
    pub fn holds(&self) -> impl Iterator<Item = &Decision> {
        let holds = self.decisions.iter().filter(|decision| decision.action == Action::Hold);
        holds.filter(|hold| !self.decided(Action::Release, &hold.id))
    }

    /// The people who approved exactly this content for this slot.
    pub fn approvers(&self, content_hash: &str, slot: Option<Time>) -> BTreeSet<String> {
        self.approvers_where(|approval| approval.is_answer_to(content_hash) && approval.slot == slot)
    }

    /// The people who approved some version of the post that expires at this time.
    pub fn approvers_of_expiry(&self, expires: Time) -> BTreeSet<String> {
        self.approvers_where(|approval| approval.expires == Some(expires))
    }

    fn approvers_where(&self, fits: impl Fn(&Decision) -> bool) -> BTreeSet<String> {
        let approvals = self.decisions.iter().filter(|it| it.action == Action::Approve && fits(it));
        approvals.map(|approval| approval.by.to_lowercase()).collect()
    }

    pub fn reviews(&self) -> impl Iterator<Item = &Review> {
        self.records.iter().filter_map(|filed| filed.record.review())
    }

    /// The people with a review that stands, and `fits`.
    pub fn reviewers(&self, fits: impl Fn(&ReviewProof) -> bool) -> BTreeSet<String> {
        let standing = self.reviews().filter(|it| it.withdrawn.is_none() && !self.doubts_reviews);
        standing.filter(|it| fits(&it.approval)).map(|it| it.approval.by.to_lowercase()).collect()
    }

    /// The same for an expiry. A take-down shows nobody anything, so a forge that is down does not call it off.
    pub fn reviewers_of_expiry(&self, expires: Time) -> BTreeSet<String> {
        let standing =
            self.reviews().filter(|it| it.withdrawn.is_none() && it.approval.expires == Some(expires));
        standing.map(|it| it.approval.by.to_lowercase()).collect()
    }

    /// What a decision to adopt must name: the open create's attempt, else the basis.
    pub fn adoption_question(&self) -> &str {
        let create = self.open_operations().find(|operation| operation.kind == Kind::Create);
        create.and_then(Operation::open_attempt).map_or(self.basis().as_str(), |attempt| &attempt.nonce)
    }

    /// The decision to adopt that waits for a run to verify it.
    pub fn adoption(&self) -> Option<&Decision> {
        let was_declined = |decision: &Decision| {
            let mut findings = self.records.iter().filter_map(|filed| filed.record.finding());
            findings.any(|finding| finding.evidence.subject.as_deref() == Some(&*decision.id))
        };
        let adoptions = self.decisions.iter().filter(|decision| decision.action == Action::Adopt);
        adoptions.rev().find(|adopt| adopt.is_answer_to(self.adoption_question()) && !was_declined(adopt))
    }

    /// The unconfirmed operations for this content since the binding last changed, newest first.
    pub fn unconfirmed_tries<'a>(&'a self, content_hash: &'a str) -> impl Iterator<Item = &'a Operation> {
        let is_current = move |operation: &&Operation| {
            operation.after == *self.basis() && operation.about.content_hash == content_hash
        };
        self.operations().rev().take_while(is_current).filter(|operation| !operation.is_confirmed())
    }

    /// Whether a write since the last confirmed one has had no usable reply.
    pub fn has_lost_a_reply(&self) -> bool {
        let since = self.operations().rev().take_while(|operation| !operation.is_confirmed());
        since.flat_map(|it| &it.attempts).flat_map(|it| &it.outcomes).any(|it| it.result == Fate::Unknown)
    }

    /// The earlier operation with the very same request, if this one can go as another attempt at it.
    pub fn resumable(&self, intended: &Operation) -> Option<&Operation> {
        let is_same_intent =
            |operation: &&Operation| operation.after == *self.basis() && operation.about == intended.about;
        let mut tries = self.operations().rev().take_while(is_same_intent);
        let earlier = tries.find(|operation| !operation.is_confirmed() && operation.has_goal_of(intended))?;
        // A decision on drift takes effect at the finding's place in the history. An operation from before
        // that place would be folded first, and its confirmation undone by the decision.
        let mut since = self.records.iter().rev().take_while(|filed| filed.record.id() != &earlier.id);
        let has_drifted =
            since.any(|filed| filed.record.finding().is_some_and(|it| it.evidence.reason == Reason::Drift));
        // The plugin would answer the same key with the same error.
        let is_key_spent = earlier.is_closed()
            || earlier
                .attempts
                .iter()
                .any(|it| it.guarded_until.is_some() && it.fate() == Some(Fate::RejectedForGood));
        let is_full = earlier.attempts.len() >= if earlier.is_open() { MAX_REPLAYS } else { MAX_ATTEMPTS };
        (earlier.sends_same_as(intended) && !is_full && !is_key_spent && !has_drifted).then_some(earlier)
    }

    /// The attempts at an operation's goal that count against the budget, newest first.
    pub fn attempts_in_budget<'a>(&'a self, goal: &'a Operation) -> impl Iterator<Item = &'a Attempt> {
        let tries =
            self.unconfirmed_tries(&goal.about.content_hash).filter(|operation| operation.has_goal_of(goal));
        tries
            .flat_map(|operation| operation.attempts.iter().rev())
            .take_while(|attempt| !self.decided(Action::Retry, &attempt.nonce))
            .filter(|attempt| attempt.fate() != Some(Fate::NotSent))
    }
}

#[cfg(test)]
mod resuming {
    use super::*;
    use crate::model::ledger::Outcome;

    #[test]
    fn a_full_record_takes_no_more_attempts_and_an_open_one_keeps_its_key_longer() {
        let at = Time::default();
        let attempt = |result| Attempt {
            agent: "ci".into(),
            nonce: "n".into(),
            at,
            settles: at,
            guarded_until: Some(at),
            outcomes: vec![Outcome { result, at, agent: None, detail: None, retry_at: None }],
        };
        for (first, count, resumes) in [
            (Fate::NotSent, MAX_ATTEMPTS - 1, true),
            (Fate::NotSent, MAX_ATTEMPTS, false),
            (Fate::Unknown, MAX_ATTEMPTS, true),
            (Fate::Unknown, MAX_REPLAYS, false),
        ] {
            let mut history = History::default();
            let mut attempts = vec![attempt(Fate::NotSent); count];
            attempts[0] = attempt(first);
            let operation = Operation { after: history.basis().clone(), attempts, ..Operation::default() };
            let record = Record::Operation(Box::new(operation.clone()));
            history.records.push(Filed { path: String::new(), number: 1, record });
            assert_eq!(history.resumable(&operation).is_some(), resumes, "{first:?} {count}");
        }
    }
}
