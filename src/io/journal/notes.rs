//! Adding outcomes and findings to the ledger, for the next push to carry.

use super::Journal;
use crate::model::ids::{Nonce, PostId, RecordId};
use crate::model::ledger::{
    Binding, Evidence, FORMAT, Fate, Finding, Ledger, Media, Observation, Operation, Outcome, Proof, Reason,
    Record,
};
use crate::support::clock::Time;

/// What became of one attempt.
#[derive(Clone, Debug)]
pub struct Conclusion {
    pub post: PostId,
    pub operation: RecordId,
    pub nonce: Nonce,
    pub fate: Fate,
    pub detail: Option<String>,
    pub retry_at: Option<Time>,
    pub proof: Option<Proof>,
}

impl Conclusion {
    pub fn new(operation: &Operation, nonce: &Nonce, fate: Fate) -> Self {
        let (post, operation, nonce) = (operation.post.clone(), operation.id.clone(), nonce.to_owned());
        Self { post, operation, nonce, fate, detail: None, retry_at: None, proof: None }
    }

    pub fn confirmed(operation: &Operation, nonce: &Nonce, proof: Proof) -> Self {
        Self { proof: Some(proof), ..Self::new(operation, nonce, Fate::Confirmed) }
    }

    pub fn because(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    pub(super) fn apply(&self, ledger: &mut Ledger, agent: &str, at: Time) {
        ledger.amend(&self.post, &self.operation, |record| {
            let Record::Operation(operation) = record else { return };
            let is_anothers = operation.attempt(&self.nonce).is_some_and(|attempt| attempt.agent != agent);
            let (agent, detail) = (is_anothers.then(|| agent.to_owned()), self.detail.clone());
            let outcome = Outcome { result: self.fate, at, agent, detail, retry_at: self.retry_at };
            operation.conclude(&self.nonce, outcome, self.proof.as_ref());
        });
    }
}

impl Journal<'_> {
    /// The outcome of this runner's own request. Nobody else knows it, so it outlives a lost race.
    pub fn note_own_outcome(&mut self, conclusion: Conclusion) {
        let at = self.clock.stamp();
        conclusion.apply(&mut self.ledger, &self.agent, at);
        self.own_outcomes.push((at, conclusion));
    }

    /// An outcome worked out by reading. Like a finding, it is dropped if the push loses.
    pub fn note_inferred_outcome(&mut self, conclusion: &Conclusion) {
        conclusion.apply(&mut self.ledger, &self.agent, self.clock.stamp());
    }

    /// Records a finding once, in place of any other for the same reason.
    pub fn note_finding(&mut self, post: &PostId, evidence: Evidence) {
        let standing = self.ledger.history(post).finding(evidence.reason);
        if standing.is_some_and(|standing| standing.evidence.repeats(&evidence)) {
            return;
        }
        self.end_finding(post, evidence.reason);
        self.notes_made += 1;
        self.ledger.add(Record::Finding(Box::new(Finding {
            format: FORMAT,
            id: RecordId::fresh(&*self.clock),
            post: post.to_owned(),
            after: self.ledger.history(post).basis().to_owned(),
            agent: self.agent.clone(),
            at: self.clock.stamp(),
            ended: None,
            evidence,
        })));
    }

    pub fn end_finding(&mut self, post: &PostId, reason: Reason) {
        let Some(id) = self.ledger.history(post).finding(reason).map(|finding| finding.id.clone()) else {
            return;
        };
        let now = self.clock.stamp();
        self.ledger.amend(post, &id, |record| {
            if let Record::Finding(finding) = record {
                finding.ended = Some(now);
            }
        });
    }

    /// How many findings and observations this run has added, so that a caller can tell if a read led to any.
    pub fn notes_made(&self) -> usize {
        self.notes_made
    }

    pub fn assume_media(&mut self, hash: &str, media: Option<Media>) {
        self.ledger.assume_media(hash, media);
    }

    /// Records a binding that a read has proved.
    pub fn note_observation(
        &mut self,
        post: &PostId,
        binding: Binding,
        adopts: Option<RecordId>,
        detail: String,
    ) {
        let binding = Binding { site: Some(self.site.url.to_string()), ..binding };
        self.notes_made += 1;
        self.ledger.add(Record::Observation(Box::new(Observation {
            format: FORMAT,
            id: RecordId::fresh(&*self.clock),
            post: post.to_owned(),
            after: self.ledger.history(post).basis().to_owned(),
            agent: self.agent.clone(),
            at: self.clock.stamp(),
            adopts,
            detail,
            binding,
        })));
    }
}
