//! Adding outcomes and findings to the ledger, for the next push to carry.

use super::Journal;
use crate::model::ledger::{
    Binding, Evidence, FORMAT, Fate, Finding, Ledger, Observation, Operation, Outcome, Proof, Reason, Record,
};
use crate::support::clock::Time;

/// What became of one attempt.
#[derive(Clone, Debug)]
pub struct Conclusion {
    pub post: String,
    pub operation: String,
    pub nonce: String,
    pub fate: Fate,
    pub detail: Option<String>,
    pub retry_at: Option<Time>,
    pub proof: Option<Proof>,
}

impl Conclusion {
    pub fn new(operation: &Operation, nonce: &str, fate: Fate) -> Self {
        let (post, operation, nonce) = (operation.post.clone(), operation.id.clone(), nonce.to_owned());
        Self { post, operation, nonce, fate, detail: None, retry_at: None, proof: None }
    }

    pub fn confirmed(operation: &Operation, nonce: &str, proof: Proof) -> Self {
        Self { proof: Some(proof), ..Self::new(operation, nonce, Fate::Confirmed) }
    }

    pub fn because(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    pub(super) fn apply(&self, ledger: &mut Ledger, agent: &str, at: Time) {
        ledger.amend(&self.post, &self.operation, |record| {
            let Record::Operation(operation) = record else { return false };
            let is_anothers = operation.attempt(&self.nonce).is_some_and(|attempt| attempt.agent != agent);
            let (agent, detail) = (is_anothers.then(|| agent.to_owned()), self.detail.clone());
            let outcome = Outcome { result: self.fate, at, agent, detail, retry_at: self.retry_at };
            operation.conclude(&self.nonce, outcome, self.proof.as_ref())
        });
    }
}

impl Journal<'_> {
    /// The outcome of this runner's own request. Nobody else knows it, so it outlives a lost race.
    pub fn report(&mut self, conclusion: Conclusion) {
        let at = self.clock.stamp();
        conclusion.apply(&mut self.ledger, &self.agent, at);
        self.own_outcomes.push((at, conclusion));
    }

    /// An outcome worked out by reading. Like a finding, it is dropped if the push loses.
    pub fn infer(&mut self, conclusion: &Conclusion) {
        conclusion.apply(&mut self.ledger, &self.agent, self.clock.stamp());
    }

    /// Records a finding once, in place of any other for the same reason. Says whether it was news.
    pub fn find(&mut self, post: &str, evidence: Evidence) -> bool {
        let standing = self.ledger.history(post).finding(evidence.reason);
        if standing.is_some_and(|standing| standing.evidence.repeats(&evidence)) {
            return false;
        }
        self.end_finding(post, evidence.reason);
        self.ledger.add(Record::Finding(Box::new(Finding {
            format: FORMAT,
            id: self.clock.nonce(),
            post: post.to_owned(),
            after: self.ledger.history(post).basis().to_owned(),
            agent: self.agent.clone(),
            at: self.clock.stamp(),
            ended: None,
            evidence,
        })));
        true
    }

    pub fn end_finding(&mut self, post: &str, reason: Reason) {
        let Some(id) = self.ledger.history(post).finding(reason).map(|finding| finding.id.clone()) else {
            return;
        };
        let now = self.clock.stamp();
        self.ledger.amend(post, &id, |record| match record {
            Record::Finding(finding) => finding.ended.replace(now).is_none(),
            _ => false,
        });
    }

    pub fn forget_media(&mut self, hash: &str) {
        self.ledger.forget_media(hash);
    }

    pub fn observe(&mut self, post: &str, binding: Binding, adopts: Option<String>, detail: String) {
        self.ledger.add(Record::Observation(Box::new(Observation {
            format: FORMAT,
            id: self.clock.nonce(),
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
