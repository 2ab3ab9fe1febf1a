//! What a post's records say was on the site at each time.

use super::decision::{Action, Decision};
use super::edits::{Edit, Edits};
use super::history::History;
use super::operation::{Fate, Operation};
use super::order::Custody;
use super::record::{About, Binding, Finding, Reason, Record, SlotKind};
use super::review::ReviewProof;
use super::state::{Cause, State};
use crate::model::fields::{Field, Status, parse_rest_date};
use crate::support::clock::Time;

pub struct Past<'a> {
    stages: Vec<Stage<'a>>,
    /// The findings that the row was gone.
    losses: Vec<&'a Finding>,
    pub edits: Vec<Edit<'a>>,
}

/// The post's row, from one change of its binding to the next.
struct Stage<'a> {
    from: Time,
    /// `None` once the post is forgotten.
    version: Option<Version<'a>>,
}

/// A version of the post's file that the site had.
#[derive(Clone)]
pub struct Version<'a> {
    /// The write that sent it, or what found that the site had it.
    pub cause: Cause<'a>,
    pub at: Time,
    pub binding: Binding,
}

pub enum Presence<'p, 'a> {
    Live(&'p Version<'a>, Status),
    /// The row was there, with this status.
    Hidden(Status),
    /// The site had no such row.
    Absent,
    /// The row is dated earlier, but it was saved again before git first saw it, at this time.
    BeforeRecords(Time),
    /// The post was forgotten at this time, and its row has not been followed since.
    Forgotten(Time),
}

impl<'a> Past<'a> {
    pub fn of(history: &'a History) -> Self {
        let (mut stages, mut losses, mut edits) = (Vec::<Stage>::new(), Vec::new(), Edits::default());
        State::fold(history, |state, cause| {
            let last = stages.last().and_then(|stage| stage.version.as_ref());
            let (from, is_new_version) = match cause {
                Cause::Decision(decision) => {
                    edits.take_bind(decision, last.map(|it| &it.binding));
                    (decision.binding.as_ref().and_then(|it| it.switched).unwrap_or(decision.at), true)
                }
                Cause::Record(filed) => match &filed.record {
                    Record::Operation(operation) => {
                        let Some(at) = applied_at(operation) else { return };
                        edits.take_write(operation, state.binding.as_ref(), at);
                        (at, !operation.kind.takes_down())
                    }
                    Record::Observation(seen) => {
                        match seen.adopts {
                            Some(_) => edits.start_afresh(seen.at),
                            None => edits.take_observation(&seen.binding, seen.at),
                        }
                        let agrees = last.is_none_or(|it| has_other_values(&it.binding, &seen.binding));
                        match seen.binding.switched.filter(|_| seen.adopts.is_none()) {
                            Some(switched) => (switched, false),
                            None => (seen.at, agrees || seen.adopts.is_some()),
                        }
                    }
                    Record::Review(_) => return,
                    Record::Finding(finding) => {
                        return match finding.evidence.reason {
                            Reason::Drift => edits.take_finding(finding, history),
                            Reason::Deleted | Reason::Foreign => losses.push(&**finding),
                            _ => {}
                        };
                    }
                },
            };
            let (cause, at) = last.filter(|_| !is_new_version).map_or((cause, from), |it| (it.cause, it.at));
            let version = state.binding.clone().map(|binding| Version { cause, at, binding });
            stages.push(Stage { from, version });
        });
        Self { stages, losses, edits: edits.all }
    }

    pub fn at(&self, time: Time) -> Presence<'_, 'a> {
        let Some(index) = self.stages.iter().rposition(|stage| stage.from <= time) else {
            return self.before_records(time);
        };
        let stage = &self.stages[index];
        let is_lost =
            |it: &&Finding| (stage.from..=time).contains(&it.at) && it.ended.is_none_or(|ended| time < ended);
        let version = match &stage.version {
            _ if self.losses.iter().any(is_lost) => return Presence::Absent,
            None => return Presence::Forgotten(stage.from),
            Some(version) => version,
        };
        let current = |field: Field| {
            let edit = self.edits.iter().rfind(|edit| edit.field == field && edit.is_there_at(time));
            edit.map_or(version.binding.stored.get(&field), |edit| &edit.mark).text()
        };
        let is_due = parse_rest_date(current(Field::Date)).is_some_and(|date| date <= time);
        // The plugin may decline an order, which the next record then shows.
        let next = self.stages.get(index + 1).and_then(|it| it.version.as_ref());
        let is_declined = version
            .binding
            .custody()
            .is_some_and(|custody| *custody == Custody::Void || next.is_some_and(|it| !it.binding.is_live()));
        match Status::named(current(Field::Status)) {
            Status::Future if is_due && is_declined => Presence::Hidden(Status::Draft),
            Status::Future if is_due => Presence::Live(version, Status::Publish),
            status if status.is_live() => Presence::Live(version, status),
            status => Presence::Hidden(status),
        }
    }

    /// An imported post has a past of its own. Its text is known as far back as its last save.
    fn before_records(&self, time: Time) -> Presence<'_, 'a> {
        let Some(first) = self.stages.first().and_then(|stage| stage.version.as_ref()) else {
            return Presence::Absent;
        };
        let Binding { stored, modified, .. } = &first.binding;
        let is_past = |text: &str| parse_rest_date(text).is_some_and(|then| then <= time);
        let is_dated = is_past(stored.get(&Field::Date).text());
        match (first.write(), modified.as_deref().is_some_and(is_past)) {
            (Some(_), _) => Presence::Absent,
            (None, true) if first.binding.is_live() && is_dated => Presence::Live(first, stored.status()),
            (None, true) if !first.binding.is_live() => Presence::Hidden(stored.status()),
            (None, _) => Presence::BeforeRecords(first.at),
        }
    }

    /// The first time at which the post was live with this edit, if it ever was up to `now`.
    pub fn live_from(&self, edit: &Edit, now: Time) -> Option<Time> {
        // An edit that only a `bind` shows ends in the second in which it is first known.
        let is_there = |time| time == edit.since || (time <= now && edit.is_there_at(time));
        self.turns().filter(|&time| is_there(time) && self.is_live_at(time)).min()
    }

    /// When the edit ended or, if that was sooner, when the post last came down with it.
    pub fn live_until(&self, edit: &Edit, now: Time) -> Option<Time> {
        let during = || self.turns().filter(|&time| time <= now && edit.is_there_at(time));
        let Some(last_live) = during().filter(|&time| self.is_live_at(time)).max() else { return edit.until };
        during().filter(|&time| time > last_live).min().or(edit.until)
    }

    /// Every time at which the post may have gone live or come down.
    fn turns(&self) -> impl Iterator<Item = Time> {
        let slots = self.stages.iter().filter_map(|stage| stage.version.as_ref()?.binding.about.slot);
        let edits = self.edits.iter().flat_map(|edit| [edit.since].into_iter().chain(edit.until));
        self.stages.iter().map(|stage| stage.from).chain(edits).chain(slots)
    }

    fn is_live_at(&self, time: Time) -> bool {
        matches!(self.at(time), Presence::Live(..))
    }
}

impl<'a> Version<'a> {
    pub fn write(&self) -> Option<&'a Operation> {
        let Cause::Record(filed) = self.cause else { return None };
        filed.record.operation()
    }
}

impl History {
    /// The approvals that this version of the file had by `time`, one for each person.
    pub fn approvals(&self, about: &About, time: Time) -> Vec<&Decision> {
        let slot = about.slot.filter(|_| about.timing != Some(SlotKind::Now));
        let first_by = |person: String| {
            self.decisions.iter().find(|it| {
                (it.action, it.slot) == (Action::Approve, slot)
                    && it.is_answer_to(&about.content_hash)
                    && it.by.to_lowercase() == person
            })
        };
        let approvals = self.approvers(&about.content_hash, slot).into_iter().filter_map(first_by);
        approvals.filter(|approval| approval.at <= time).collect()
    }

    /// The same for reviews on a forge.
    pub fn reviews_of(&self, about: &About, time: Time) -> Vec<&ReviewProof> {
        let standing = self.reviews().filter(|it| it.withdrawn.is_none_or(|withdrawn| time < withdrawn));
        let mut proofs = Vec::from_iter(standing.map(|review| &review.approval));
        let mut people = std::collections::BTreeSet::new();
        proofs.retain(|it| it.content_hash == about.content_hash && it.at <= time && people.insert(&it.by));
        proofs
    }
}

/// When a write to the post took effect. The site's own time is better than that of a late confirmation.
fn applied_at(operation: &Operation) -> Option<Time> {
    let mut ends = operation.attempts.iter().filter_map(|attempt| attempt.end());
    let confirmed = ends.find(|end| end.result == Fate::Confirmed && operation.kind.writes_post())?.at;
    let saved = operation.modified.as_deref().and_then(parse_rest_date);
    Some(saved.filter(|saved| (operation.attempts[0].at..=confirmed).contains(saved)).unwrap_or(confirmed))
}

/// Whether the file had come to say something else. A mark of what is still to send says nothing of that.
fn has_other_values(was: &Binding, now: &Binding) -> bool {
    let differs = |field: &Field| !now.is_unsent(field) && was.file.get(field) != now.file.get(field);
    was.file.fields().chain(now.file.fields()).any(|field| *field != Field::Status && differs(field))
}
