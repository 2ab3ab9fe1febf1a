//! Whether a comment was written after the hold that it would answer.
//!
//! Records are on the site's clock and comments on the forge's, and the two may differ by minutes. So the order
//! comes from the issue, which notes how far the ledger had got when every comment had its answer.

use std::fmt;

use chrono::{SecondsFormat, TimeDelta};

use crate::model::ledger::{Action, Decision, History, Record};
use crate::model::plan::{self, World};
use crate::support::clock::Time;

/// Twice what a site's clock may differ from a runner's.
const CLOCKS_APART: TimeDelta = TimeDelta::minutes(10);
const HIDDEN: [&str; 2] = ["<!-- slotpress ledger ", " -->"];

/// A state of the ledger. As the last line of an issue, it is older than each comment that has no reply yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Watermark {
    newest: Time,
    /// Shows an event that came later, and yet bears an earlier time.
    events: usize,
}

impl Watermark {
    pub fn of(world: &World) -> Option<Self> {
        Some(Self { newest: all_events(world).max()?, events: all_events(world).count() })
    }

    /// An issue's text, and the watermark below it.
    pub(super) fn split(text: &str) -> (&str, Option<Self>) {
        let parts = || {
            let (above, line) = text.trim_end().rsplit_once('\n')?;
            let (newest, events) = line.strip_prefix(HIDDEN[0])?.strip_suffix(HIDDEN[1])?.split_once(' ')?;
            Some((
                above.trim_end(),
                Some(Self { newest: newest.parse().ok()?, events: events.parse().ok()? }),
            ))
        };
        parts().unwrap_or((text, None))
    }

    /// The time up to which the ledger is still as it was.
    fn reach(self, world: &World) -> Option<Time> {
        (all_events(world).filter(|at| *at <= self.newest).count() == self.events).then_some(self.newest)
    }
}

impl fmt::Display for Watermark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let newest = self.newest.to_rfc3339_opts(SecondsFormat::AutoSi, true);
        f.write_str(&HIDDEN.join(&format!("{newest} {}", self.events)))
    }
}

/// The first of the decisions that may answer something newer than the comment that was `written` then.
pub(super) fn first_untimely<'a>(
    world: &World,
    mut decisions: impl Iterator<Item = &'a Decision>,
    written: Time,
    watermark: Option<Watermark>,
) -> Option<&'a Decision> {
    let (reach, conflicts) = (watermark.and_then(|it| it.reach(world)), plan::conflicts(world));
    decisions.find(|decision| {
        let history = world.ledger.history(&decision.post);
        match decision.action {
            Action::Hold | Action::Approve => false,
            Action::Release => history.holds().any(|hold| hold.at > written),
            Action::Adopt
            | Action::Absent
            | Action::KeepGit
            | Action::Retry
            | Action::Accept
            | Action::Forget
            | Action::Bind => {
                let is_stopped = world.verdict(&decision.post, &conflicts).stop.is_some();
                let certain = if is_stopped { written - CLOCKS_APART } else { written };
                events(history).any(|at| at > certain && Some(at) > reach)
                    || missed_at(world, decision) > Some(written)
            }
        }
    })
}

/// When the slot was missed, if that is what `decision` answers.
fn missed_at(world: &World, decision: &Decision) -> Option<Time> {
    let slot = world.post(&decision.post)?.timing.instant()?;
    decision.is_answer_to(&plan::missed_slot(slot)).then_some(slot + world.config.max_late?)
}

/// When a run tried a write to the post, or learnt something about it.
fn events(history: &History) -> impl Iterator<Item = Time> {
    history.records().iter().flat_map(|filed| match &filed.record {
        Record::Operation(operation) => Vec::from_iter(
            operation.attempts.iter().flat_map(|it| it.outcomes.iter().map(|end| end.at).chain([it.at])),
        ),
        Record::Finding(finding) => vec![finding.at],
        Record::Observation(_) | Record::Review(_) => Vec::new(),
    })
}

fn all_events<'a>(world: &World<'a>) -> impl Iterator<Item = Time> + use<'a> {
    world.ledger.histories().flat_map(|(_, history)| events(history))
}
