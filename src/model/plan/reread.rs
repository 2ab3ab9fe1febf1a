//! What a re-read says of a write by id whose outcome is unknown.

use chrono::TimeDelta;

use super::compare::not_as_sent;
use crate::model::fields::{self, Marks};
use crate::model::ledger::{Attempt, Binding, Kind, Operation};

/// The site's clock may be this far behind ours.
const SKEW: TimeDelta = TimeDelta::minutes(1);

pub struct Doubt<'a> {
    pub operation: &'a Operation,
    pub attempt: &'a Attempt,
    /// As it was before the write.
    pub binding: &'a Binding,
    /// The plugin was enforcing, and has not said that the write ran.
    pub is_guarded: bool,
}

/// `may_be_undone`: the write may have landed, and a person taken it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reread {
    Applied,
    Untouched { may_be_undone: bool },
    Other { may_be_undone: bool },
}

impl Doubt<'_> {
    /// From the post's marks and its `modified_gmt`.
    pub fn reread(&self, seen: &Marks, modified: Option<&str>) -> Reread {
        let Self { operation, attempt, binding, is_guarded } = *self;
        let is_older = modified.is_some_and(|at| at < fields::date(attempt.at - SKEW).as_str());
        let was_saved_since = modified.is_some() && modified != binding.modified.as_deref() && !is_older;
        // An editor's take-down looks just like an unschedule, but must stay down.
        let may_be_editors = operation.kind == Kind::Unschedule && (is_older || is_guarded);
        if !self.shows_in(seen) {
            Reread::Untouched { may_be_undone: was_saved_since }
        } else if not_as_sent(&operation.sent, seen).is_empty() && !may_be_editors {
            Reread::Applied
        } else {
            // The drift may go away, as when a trashed post is restored as a draft.
            Reread::Other { may_be_undone: operation.kind == Kind::Publish && was_saved_since }
        }
    }

    /// A field that was never recorded has no known earlier value, so only the sent one shows the write.
    fn shows_in(&self, seen: &Marks) -> bool {
        let watched = self.binding.watched();
        self.operation.sent.iter().any(|(field, mark)| match watched.contains(field) {
            true => seen.get(field) != self.binding.stored.get(field),
            false => !mark.is_empty() && seen.get(field) == mark,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEFORE: &str = "2031-03-05T07:00:00";
    const SINCE: &str = "2031-03-05T07:29:30";

    /// A write at 07:30 was to change the status from `was` to `sent`.
    fn verdict(kind: Kind, [was, sent, seen]: [&str; 3], modified: &str, is_guarded: bool) -> Reread {
        let status = |status| Marks::from_iter([(fields::STATUS, status)]);
        let at = fields::parse_date("2031-03-05T07:30:00").unwrap();
        let (agent, nonce, outcomes) = Default::default();
        let attempt = &Attempt { agent, nonce, at, settles: at, guarded_until: None, outcomes };
        let binding = &Binding { stored: status(was), modified: Some(BEFORE.into()), ..Binding::default() };
        let operation = &Operation { kind, sent: status(sent), ..Operation::default() };
        Doubt { operation, attempt, binding, is_guarded }.reread(&status(seen), Some(modified))
    }

    #[test]
    fn a_publish_that_does_not_show_may_be_undone_only_if_the_post_was_saved_since() {
        let publish = |seen, modified| verdict(Kind::Publish, ["draft", "publish", seen], modified, false);
        assert_eq!(publish("publish", SINCE), Reread::Applied);
        assert_eq!(publish("draft", BEFORE), Reread::Untouched { may_be_undone: false });
        assert_eq!(publish("draft", "2031-03-05T07:28:00"), Reread::Untouched { may_be_undone: false });
        assert_eq!(publish("draft", SINCE), Reread::Untouched { may_be_undone: true });
        assert_eq!(publish("trash", SINCE), Reread::Other { may_be_undone: true });
    }

    #[test]
    fn an_editors_take_down_never_passes_for_an_unschedule() {
        let unschedule = |modified, is_guarded| {
            verdict(Kind::Unschedule, ["future", "draft", "draft"], modified, is_guarded)
        };
        assert_eq!(unschedule(SINCE, false), Reread::Applied);
        assert_eq!(unschedule(BEFORE, false), Reread::Other { may_be_undone: false });
        assert_eq!(unschedule(SINCE, true), Reread::Other { may_be_undone: false });
    }
}
