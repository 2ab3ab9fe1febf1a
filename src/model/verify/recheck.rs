//! The last look at a row before a write by id leaves. It keeps promises 4 and 6.

use super::identity::Identity;
use super::{compare, keeping};
use crate::model::fields::{Field, Fields, Marks, Status};
use crate::model::ids::PostId;
use crate::model::ledger::{Binding, Kind, Operation, Reason};
use crate::model::plan::sharing::Impact;
use crate::model::plan::{World, wanted};
use crate::model::site::Row;

/// A row as the records have it.
#[derive(Clone, Debug, Default)]
pub struct Expectation {
    pub binding: Binding,
    /// The differences that a person has accepted.
    pub accepted: Marks,
    /// The drift that is on record.
    pub seen: Marks,
    pub identity: Identity,
    /// The file says `protected`.
    pub needs_password: bool,
    /// The file itself keeps the post down, whatever status the row has.
    pub is_filed_down: bool,
    /// The config asks for approvals.
    pub reviews_terms: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recheck {
    Send,
    /// The row has the values already, so the write counts as confirmed without being sent.
    AlreadySo,
    /// The row is not as recorded, so it is left alone.
    Changed,
}

impl Expectation {
    pub fn of(world: &World, post: &PostId) -> Option<Self> {
        let history = world.ledger.history(post);
        Some(Self {
            binding: history.binding()?.clone(),
            accepted: history.accepted().clone(),
            seen: history.finding(Reason::Drift).map(|it| it.evidence.seen.clone()).unwrap_or_default(),
            identity: Identity::of(world.ledger, post),
            needs_password: world.post(post).is_some_and(wanted::needs_password),
            is_filed_down: world.is_filed_down(post),
            reviews_terms: world.config.approvals > 0,
        })
    }

    pub fn recheck(&self, operation: &Operation, row: &Row) -> Recheck {
        let (writing, seen) = (operation.sent_fields(), &row.marks);
        let mut drifted = compare::drifted(&self.binding, &self.accepted, &writing, seen);
        // Terms that were merged with an editor's must still be just those.
        for (field, theirs) in operation.theirs.iter() {
            _ = if theirs == seen.get(field) { drifted.remove(field) } else { drifted.insert(field.clone()) };
        }
        let status = operation.sent.has(&Field::Status).then(|| operation.sent.status());
        let impact = Impact::of(&self.binding, status, writing.clone(), self.reviews_terms);
        // Its slug was proved free under another parent, and WordPress may now give it a suffix.
        let has_moved = drifted.contains(&Field::Parent)
            && !(self.seen.has(&Field::Parent) && self.seen.parent() == seen.parent());
        drifted.retain(|field| impact.is_blocked_by(field));
        match operation.kind {
            _ if self.identity.is_foreign(row) => Recheck::Changed,
            // It touches only the status, and is most needed when the rest has drifted.
            Kind::Unschedule if seen.status() == Status::Future => Recheck::Send,
            Kind::Unschedule if keeping::is_stranded(&self.binding, row) => Recheck::Send,
            // Whoever took the post off the schedule may mean it to stay off.
            Kind::Unschedule => Recheck::Changed,
            Kind::Unpublish
                if seen.status().is_released()
                    && (self.is_filed_down || !drifted.contains(&Field::Status)) =>
            {
                Recheck::Send
            }
            Kind::Unpublish if compare::is_already_so(&operation.sent, seen) => Recheck::AlreadySo,
            // A write would bring it out of the trash.
            Kind::Unpublish => Recheck::Changed,
            _ if self.needs_password && !row.has_password => Recheck::Changed,
            // A row that is scheduled already does not have this order.
            _ if operation.order.is_some() && !drifted.is_empty() => Recheck::Changed,
            _ if operation.order.is_some() => Recheck::Send,
            _ if compare::is_already_so(&operation.sent, seen) && drifted.is_subset(&writing) => {
                Recheck::AlreadySo
            }
            _ if drifted.is_empty() && !has_moved => Recheck::Send,
            _ => Recheck::Changed,
        }
    }

    /// Whether the reply shows work that is not ours: a filter's, or an editor's that the write has spared.
    pub fn has_side_effects(&self, operation: &Operation, replied: &Marks) -> bool {
        let drifted = compare::drifted(&self.binding, &self.accepted, &Fields::new(), replied);
        !operation.ours.is_empty() || drifted.iter().any(|field| !operation.sent.has(field))
    }
}

#[cfg(test)]
mod tests {
    use super::Recheck::*;
    use super::*;
    use crate::model::testing::{binding, operation, row};

    #[test]
    fn a_write_leaves_only_if_no_change_to_the_row_blocks_it() {
        let (draft, scheduled, live) =
            ("title=a status=draft", "title=a status=future", "title=a status=publish");
        for (kind, recorded, sent, seen, expected) in [
            (Kind::Publish, draft, "status=publish", draft, Send),
            (Kind::Publish, draft, "status=publish", "title=b status=draft", Changed),
            (Kind::Publish, draft, "status=publish", "title=a status=trash", Changed),
            (Kind::Publish, draft, "status=publish", "title=a status=publish", AlreadySo),
            (Kind::Publish, draft, "status=publish", "title=b status=publish", Changed),
            (Kind::Update, draft, "title=b", "title=b status=draft", AlreadySo),
            (Kind::Update, draft, "title=b", "title=c status=draft", Changed),
            (Kind::Update, draft, "excerpt=x", "title=a status=draft excerpt=y", Changed),
            (Kind::Update, draft, "title=b", "title=a status=draft excerpt=y", Send),
            (Kind::Unschedule, scheduled, "status=draft", "title=b status=future", Send),
            (Kind::Unschedule, scheduled, "status=draft", draft, Changed),
            (Kind::Publish, draft, "status=publish", "title=a status=draft tags=3", Send),
            (Kind::Publish, draft, "status=publish", "title=a status=draft excerpt=y", Changed),
            (Kind::Update, live, "content=x", "title=b status=publish", Send),
            (Kind::Update, live, "tags=2", "title=a status=publish tags=3", Changed),
            (Kind::Update, live, "content=x", draft, Changed),
            (Kind::Unpublish, live, "status=draft", "title=b status=private", Send),
            (Kind::Unpublish, live, "status=draft", "title=b status=draft", AlreadySo),
            (Kind::Unpublish, live, "status=draft", "title=a status=trash", Changed),
        ] {
            let expectation =
                Expectation { binding: binding(recorded), is_filed_down: true, ..Expectation::default() };
            let found = expectation.recheck(&operation(kind, sent), &row(7, seen));
            assert_eq!(found, expected, "{kind:?} of {sent} on {seen}");
        }
    }
}
