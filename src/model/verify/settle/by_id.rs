//! Settles a write to a known row, by reading that row.

use chrono::TimeDelta;

use super::{Doubt, Ending, Settlement};
use crate::model::fields::{Marks, rest_date};
use crate::model::ledger::{Binding, Kind, Reason};
use crate::model::site::Row;
use crate::model::verify::{compare, proof};

/// Attempts are dated by the site's clock as its replies show it. PHP's may be this far behind that.
const SKEW: TimeDelta = TimeDelta::minutes(1);

impl Doubt<'_> {
    /// `before` is the binding from before the write, and `row` is `None` if the row is gone.
    pub fn settle_by_id(&self, before: &Binding, row: Option<&Row>) -> Settlement {
        let Self { operation, attempt, standpoint } = *self;
        let modified = row.and_then(|row| row.modified.as_deref());
        let is_older = modified.is_some_and(|at| at < rest_date(attempt.at - SKEW).as_str());
        let was_saved_since = modified.is_some() && modified != before.modified.as_deref() && !is_older;
        let is_untouched = row.is_some_and(|row| !self.shows_in(before, &row.marks));
        // An editor's take-down looks just like an unschedule, but must stay down.
        let may_be_editors =
            operation.kind == Kind::Unschedule && (is_older || standpoint.is_guarded(attempt));
        // An editor's Schedule looks like a hand-over too, while the real one may still be on its way.
        let has_order = |row: &Row| row.keeping.as_ref().is_some_and(|it| it.id == operation.id);
        let is_as_sent = |row: &&Row| {
            compare::not_as_sent(&operation.sent, &row.marks).is_empty()
                && (operation.order.is_none() || has_order(row))
        };
        if let Some(row) = row.filter(is_as_sent).filter(|_| !is_untouched && !may_be_editors) {
            let proof = proof::by_reading(operation, row);
            return Settlement::ended(Ending::Applied(proof), "a re-read shows it applied");
        }
        // The write may have landed, and a person taken it back. A changed row shows as drift anyway, but
        // after a publish that drift can vanish, as when a trashed post is restored as a draft.
        let may_be_undone = was_saved_since && (is_untouched || operation.kind == Kind::Publish);
        let has_settled = standpoint.has_settled(attempt);
        Settlement {
            ending: has_settled.then_some((Ending::Lapsed, "a re-read after settling does not show it")),
            finding: (has_settled && may_be_undone).then(|| self.evidence(Reason::Undone)),
            is_changed: !is_untouched && standpoint.is_at_rest(attempt),
        }
    }

    /// Whether any sent field has moved. One that was never recorded has no known earlier value, so there
    /// only the sent value counts.
    fn shows_in(&self, before: &Binding, seen: &Marks) -> bool {
        let (watched, mut was) = (before.watched(), before.stored.clone());
        was.update(&self.operation.theirs);
        self.operation.sent.iter().any(|(field, mark)| match watched.contains(field) {
            true => seen.get(field) != was.get(field),
            false => mark.is_set() && seen.get(field) == mark,
        })
    }
}
