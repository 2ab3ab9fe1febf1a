//! Promise 1 as a type: a [`Recorded`] write exists only once its record is on the remote.

use crate::model::ids::Nonce;
use crate::model::ledger::Operation;
use crate::support::clock::Time;

/// A write that a run means to make.
pub struct Intent<T> {
    /// Without attempts. If the ledger has its id, this is one more attempt at that operation.
    pub operation: Operation,
    pub payload: T,
    pub not_before: Option<Time>,
    pub not_after: Option<Time>,
}

pub struct Recorded<T> {
    intent: Intent<T>,
    nonce: Nonce,
    deadline: Time,
}

impl<T> Recorded<T> {
    /// Only the journal can call this, and only after a push that landed.
    pub(super) fn new(intent: Intent<T>, nonce: Nonce, deadline: Time) -> Self {
        Self { intent, nonce, deadline }
    }

    pub fn operation(&self) -> &Operation {
        &self.intent.operation
    }

    pub fn payload(&self) -> &T {
        &self.intent.payload
    }

    pub fn nonce(&self) -> &Nonce {
        &self.nonce
    }

    pub fn not_before(&self) -> Option<Time> {
        self.intent.not_before
    }

    /// Whether it is too late to send: other runners could take the attempt for settled while it is under way.
    pub fn is_overdue(&self, now: Time) -> bool {
        now > self.deadline || self.intent.not_after.is_some_and(|limit| now > limit)
    }
}
