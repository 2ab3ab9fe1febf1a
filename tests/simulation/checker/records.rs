//! Everything that was ever pushed to the ledger, as a plain list of facts.

use std::collections::BTreeMap;
use std::rc::Rc;

use slotpress::model::ids::{PostId, RecordId};
use slotpress::model::ledger::{Action, Decision, Finding, Operation};

use super::AttemptId;
use crate::people::article::Article;
use crate::repository::Commit;

#[derive(Default)]
pub struct Records {
    /// By id.
    pub operations: BTreeMap<RecordId, Operation>,
    /// By id, each with the tick at which it was first committed.
    pub findings: BTreeMap<RecordId, (u64, Finding)>,
    /// The commit that added each finding.
    pub(super) found_in: BTreeMap<RecordId, Rc<Commit>>,
    /// By path. One counts in the commits that have it.
    pub(super) decisions: BTreeMap<String, Decision>,
    /// The last text of each runner's record, by path.
    pub(super) texts: BTreeMap<String, String>,
    /// The tick and the commit that added each attempt.
    pub(super) commits: BTreeMap<AttemptId, (u64, Rc<Commit>)>,
    /// The row that each record or decision bound its post to.
    pub(super) bound: BTreeMap<RecordId, u64>,
    /// What each approval was given for: the article, and its file.
    pub(super) approved: BTreeMap<RecordId, (Article, String)>,
}

impl Records {
    pub(super) fn decisions<'a>(
        &'a self,
        post: &'a PostId,
        action: Action,
        commit: &'a Commit,
    ) -> impl Iterator<Item = &'a Decision> {
        let fitting = self.decisions.iter().filter(move |(_, it)| it.post == *post && it.action == action);
        fitting.filter(|(path, _)| commit.files.0.contains_key(*path)).map(|(_, decision)| decision)
    }

    /// Whether a force-push has taken away a `pull`, and so what it had agreed.
    pub(super) fn has_lost_a_pull(&self, post: &PostId, commit: &Commit) -> bool {
        let is_pull = |it: &&Decision| it.post == *post && it.action == Action::Bind;
        self.decisions.values().filter(is_pull).count() > self.decisions(post, Action::Bind, commit).count()
    }

    pub(super) fn operations_of<'a>(
        &'a self,
        post: &'a PostId,
    ) -> impl Iterator<Item = &'a Operation> + Clone {
        self.operations.values().filter(move |operation| operation.post == *post)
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

    /// The versions of a post that have an approval.
    pub(super) fn approvals<'a>(
        &'a self,
        post: &'a PostId,
        commit: &'a Commit,
    ) -> impl Iterator<Item = &'a (Article, String)> {
        self.decisions(post, Action::Approve, commit).filter_map(|it| self.approved.get(&it.id))
    }

    /// Whether a person has ever said that this row is the post's.
    pub(super) fn is_adopted(&self, post: &PostId, row: u64) -> bool {
        self.decisions.values().any(|it| it.post == *post && it.remote_id.is_some_and(|id| id.0 == row))
    }

    /// Whether a person has forgotten the post's binding to this row, or adopted another in its place.
    pub(super) fn is_abandoned(&self, post: &PostId, row: u64, commit: &Commit) -> bool {
        let adoptions = self.decisions(post, Action::Adopt, commit);
        let ends = adoptions.filter(|it| it.remote_id.is_some_and(|id| id.0 != row));
        let mut bases = ends.chain(self.decisions(post, Action::Forget, commit)).flat_map(|it| &it.answers);
        bases.any(|basis| self.bound.get(basis.as_str()) == Some(&row))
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
