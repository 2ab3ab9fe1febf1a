//! The ledger on the remote, as a plain list of facts.

use std::collections::BTreeMap;
use std::rc::Rc;

use slotpress::model::ids::{PostId, RecordId};
use slotpress::model::ledger::{Action, Decision, Finding, Operation};

use super::AttemptId;
use crate::repository::Commit;

#[derive(Default)]
pub struct Records {
    /// By id.
    pub operations: BTreeMap<RecordId, Operation>,
    /// By id, each with the tick at which it was first committed.
    pub(super) findings: BTreeMap<RecordId, (u64, Finding)>,
    /// Each with the number of the commit that merged it.
    pub(super) decisions: Vec<(usize, Decision)>,
    /// The commit that added each attempt.
    pub(super) commits: BTreeMap<AttemptId, Rc<Commit>>,
}

impl Records {
    pub(super) fn decisions<'a>(
        &'a self,
        post: &'a PostId,
        action: Action,
        commit: &'a Commit,
    ) -> impl Iterator<Item = &'a Decision> {
        let merged = self.decisions.iter().filter(|(number, _)| *number <= commit.number).map(|(_, it)| it);
        merged.filter(move |decision| decision.post == *post && decision.action == action)
    }

    pub(super) fn has(&self, post: &PostId, action: Action, commit: &Commit) -> bool {
        self.decisions(post, action, commit).next().is_some()
    }

    pub(super) fn is_answered(&self, post: &PostId, action: Action, question: &str, commit: &Commit) -> bool {
        self.decisions(post, action, commit).any(|decision| decision.is_answer_to(question))
    }

    pub(super) fn is_held(&self, post: &PostId, commit: &Commit) -> bool {
        self.decisions(post, Action::Hold, commit)
            .any(|hold| !self.is_answered(post, Action::Release, &hold.id, commit))
    }

    /// The findings that a person has answered with this action.
    pub(super) fn answered<'a>(
        &'a self,
        post: &'a PostId,
        action: Action,
        commit: &'a Commit,
    ) -> impl Iterator<Item = &'a (u64, Finding)> {
        let answers = self.decisions(post, action, commit).flat_map(|decision| &decision.answers);
        answers.filter_map(|id| self.findings.get(id.as_str()))
    }

    pub(super) fn milestones(&self) -> impl Iterator<Item = String> {
        let operations = self.operations.values();
        let outcomes = operations.clone().flat_map(|it| &it.attempts).flat_map(|attempt| &attempt.outcomes);
        let fates = outcomes.map(|outcome| format!("fate {}", outcome.result.name()));
        let writes = operations.filter(|it| it.is_confirmed()).map(|it| format!("write {}", it.kind.name()));
        let findings = self.findings.values().map(|(_, it)| format!("finding {}", it.evidence.reason.name()));
        fates.chain(writes).chain(findings)
    }
}
