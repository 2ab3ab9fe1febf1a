//! One post's story: its records and decisions in time order, and then its state.

use std::fmt::Write;

use anstyle::Style;
use chrono_tz::Tz;
use serde::Serialize;

use super::edits::LiveEdit;
use super::explain::{Explainer, what_was_sent};
use super::status::PostStatus;
use crate::jobs::audit::short;
use crate::model::fields;
use crate::model::ids::{PostId, RecordId};
use crate::model::ledger::{
    Action, Attempt, Decision, Fate, Finding, Kind, Operation, Outcome, Past, Reason, Record, Review,
};
use crate::model::plan::{self, World};
use crate::support::clock::Time;
use crate::support::text::{self, BAD, FAINT, GOOD, NOTICE, STRONG, local_time, paint};

#[derive(Serialize)]
pub struct Story {
    #[serde(flatten)]
    pub status: PostStatus,
    pub events: Vec<Event>,
    /// The edits from wp-admin that were live.
    pub edits: Vec<LiveEdit>,
}

#[derive(Serialize)]
pub struct Event {
    pub at: Time,
    /// A fixed word: `intent`, an outcome, a finding's reason, `ended`, `verified`, `review`, `withdrawn` or a
    /// decision's action.
    pub event: &'static str,
    /// A run, or a person.
    pub by: String,
    pub summary: String,
    pub details: Vec<String>,
    /// The id of the record or the decision.
    pub record: RecordId,
    #[serde(skip)]
    style: Style,
}

impl Story {
    pub fn of(world: &World, post: &PostId) -> Self {
        let (history, teller) = (world.ledger.history(post), Teller(Explainer { world, post }));
        let records = || history.records().iter().map(|filed| &filed.record).zip(1..);
        // Times are whole seconds. Within one, a decision follows what it answers.
        let mut events = Vec::new();
        for (record, place) in records() {
            events.extend(teller.record(record).into_iter().map(|event| ((place, false), event)));
        }
        for decision in history.decisions() {
            let answered = records().filter(|(record, _)| answers(decision, record)).last();
            let place = (answered.map_or(0, |(_, place)| place), decision.action == Action::Release);
            events.push((place, teller.decision(decision)));
        }
        events.sort_by_key(|(place, event)| (event.at, *place));
        let mut events = Vec::from_iter(events.into_iter().map(|(_, event)| event));
        let past = Past::of(history);
        let live = past.edits.iter().filter(|edit| past.live_from(edit, world.now).is_some());
        let edits = LiveEdit::all(live, &past, Time::MAX_UTC, world.now);
        for edit in &edits {
            let shown_by = events.iter_mut().find(|event| event.record == edit.facts.record);
            shown_by.into_iter().for_each(|event| event.details.extend(edit.lines(world.config.timezone)));
        }
        Self { status: PostStatus::of(world, post, &plan::conflicts(world)), events, edits }
    }

    pub fn text(&self, zone: Tz) -> String {
        let PostStatus { id, site, title, .. } = &self.status;
        let title = title.as_ref().map(|title| format!(": {title}")).unwrap_or_default();
        let mut lines = format!("{} on {site}{title}\n", paint(STRONG, id));
        let day = |event: &Event| event.at.with_timezone(&zone).format("%A %F (%Z)").to_string();
        for events in self.events.chunk_by(|one, other| day(one) == day(other)) {
            let _ = writeln!(lines, "\n{}", day(&events[0]));
            lines.extend(events.iter().map(|event| event.text(zone)));
        }
        if self.events.is_empty() {
            lines.push_str("\nNothing is recorded in this clone; `git pull` brings what runs have pushed.\n");
        }
        format!("{lines}\n{}\n{}", self.present(zone), self.status.details())
    }

    fn present(&self, zone: Tz) -> String {
        let PostStatus { remote_id, slot, link, next, .. } = &self.status;
        let facts = [
            Some(format!("Now {}", paint(STRONG, self.status.label().name()))),
            remote_id.map(|id| format!("post {id} on the site")),
            slot.map(|slot| format!("dated {}", local_time(slot, zone))),
            next.map(|kind| format!("next: {}", kind.name())),
            link.clone(),
        ];
        Vec::from_iter(facts.into_iter().flatten()).join(", ")
    }
}

impl Event {
    fn new(at: Time, event: &'static str, by: &str, record: &RecordId, summary: String) -> Self {
        let (by, record) = (by.to_owned(), record.to_owned());
        Self { at, event, by, summary, details: Vec::new(), record, style: Style::new() }
    }

    fn with<'a>(mut self, details: impl IntoIterator<Item = &'a String>) -> Self {
        self.details.extend(details.into_iter().flat_map(|text| text.lines()).map(str::to_owned));
        self
    }

    fn text(&self, zone: Tz) -> String {
        let time = paint(FAINT, self.at.with_timezone(&zone).format("%T"));
        let (event, by) =
            (paint(self.style, text::pad(self.event, 10)), paint(FAINT, format!("[{}]", self.by)));
        let details = self.details.iter().map(|line| format!("{:24}{}\n", "", text::evidence(line)));
        format!("  {time}  {event}  {} {by}\n{}", self.summary, String::from_iter(details))
    }
}

fn answers(decision: &Decision, record: &Record) -> bool {
    let mut attempts = record.operation().into_iter().flat_map(|operation| &operation.attempts);
    decision.is_answer_to(record.id()) || attempts.any(|attempt| decision.is_answer_to(&attempt.nonce))
}

struct Teller<'a>(Explainer<'a>);

impl Teller<'_> {
    fn record(&self, record: &Record) -> Vec<Event> {
        match record {
            Record::Operation(operation) => {
                let attempts = operation.attempts.iter().zip(1..);
                attempts.flat_map(|(attempt, number)| self.attempt(operation, attempt, number)).collect()
            }
            Record::Finding(finding) => self.finding(finding),
            Record::Review(record) => review(record),
            Record::Observation(seen) => {
                let summary = format!("post {} on the site: {}", seen.binding.remote_id, seen.detail);
                vec![Event { style: GOOD, ..Event::new(seen.at, "verified", &seen.agent, &seen.id, summary) }]
            }
        }
    }

    fn attempt(&self, operation: &Operation, attempt: &Attempt, number: usize) -> Vec<Event> {
        let origin = match number {
            1 => format!("operation {}, from commit {}", operation.id, short(&operation.source)),
            _ => format!("operation {}, attempt {number}", operation.id),
        };
        let intent =
            Event::new(attempt.at, "intent", &attempt.agent, &operation.id, what_was_sent(operation));
        let outcomes = attempt.outcomes.iter().map(|outcome| self.outcome(operation, attempt, outcome));
        std::iter::once(intent.with([&origin])).chain(outcomes).collect()
    }

    fn outcome(&self, operation: &Operation, attempt: &Attempt, outcome: &Outcome) -> Event {
        let (style, meaning) = match outcome.result {
            Fate::Confirmed => (GOOD, applied(operation)),
            Fate::Unknown => (NOTICE, "may or may not have been applied".to_owned()),
            Fate::NotSent => (NOTICE, "was never sent".to_owned()),
            Fate::RefusedForNow => (NOTICE, "was not accepted, and may be tried again".to_owned()),
            Fate::RejectedForGood => (BAD, "will not be accepted as it is".to_owned()),
            Fate::Lapsed => (NOTICE, "had not been applied when it settled".to_owned()),
            Fate::Absent => (NOTICE, "never arrived, by a person's word and a look-up".to_owned()),
            Fate::Closed => (NOTICE, "has not run and never will, by the plugin's word".to_owned()),
            Fate::Late => (NOTICE, "was answered after it had been given up".to_owned()),
        };
        let (by, write) = (outcome.agent.as_ref().unwrap_or(&attempt.agent), operation.kind.name());
        let retry = outcome.retry_at.map(|time| format!("no further attempt before {}", self.0.time(time)));
        let is_altered = outcome.result == Fate::Confirmed && !operation.altered.is_empty();
        let altered = is_altered.then(|| {
            format!("the site changed its {} (- sent, + stored)", fields::listed(&operation.altered))
        });
        let event = Event::new(
            outcome.at,
            outcome.result.name(),
            by,
            &operation.id,
            format!("the {write} {meaning}"),
        );
        let difference = operation.difference.as_ref().filter(|_| is_altered);
        Event { style, ..event }.with(&outcome.detail).with(&retry).with(&altered).with(difference)
    }

    fn finding(&self, Finding { id, agent, at, ended, evidence, .. }: &Finding) -> Vec<Event> {
        let summary = match evidence.reason {
            Reason::SlugTaken => {
                format!("its slug `{}` was taken", evidence.subject.as_deref().unwrap_or_default())
            }
            Reason::Drift => {
                let fields = fields::listed(evidence.seen.fields());
                format!("its {fields} had been changed (- git, + WordPress)")
            }
            Reason::Deleted => "it was gone from the site".to_owned(),
            Reason::Foreign => "its id on the site named another post".to_owned(),
            Reason::Unprotected => "it had no password, though its file says `protected`".to_owned(),
            Reason::Autosave => {
                "an editor had text that was only autosaved (- saved, + autosaved)".to_owned()
            }
            Reason::Undone => "a write did not show, yet the post had been saved since".to_owned(),
            Reason::Unproved if evidence.candidates.is_empty() => "a look-up found no candidate".to_owned(),
            Reason::Unproved => "a look-up found no single exact match".to_owned(),
            Reason::Stray => "the site had another copy".to_owned(),
            Reason::Declined => "the site contradicted a decision".to_owned(),
        };
        let reason = evidence.reason.name();
        let candidates =
            Vec::from_iter(evidence.candidates.iter().map(|candidate| self.0.candidate(candidate)));
        let found = Event::new(*at, reason, agent, id, summary).with(&evidence.detail).with(&candidates);
        let end = ended
            .map(|at| Event::new(at, "ended", "a run", id, format!("the {reason} finding no longer held")));
        std::iter::once(Event { style: NOTICE, ..found }).chain(end).collect()
    }

    fn decision(&self, decision: &Decision) -> Event {
        let row = decision.remote_id.or(decision.binding.as_ref().map(|it| it.remote_id)).unwrap_or_default();
        let summary = match decision.action {
            Action::Hold => "no more writes".to_owned(),
            Action::Release => "it may go on".to_owned(),
            Action::Approve => {
                let slot =
                    decision.slot.map(|slot| format!(", for {}", self.0.time(slot))).unwrap_or_default();
                format!("content {}{slot}", short(&decision.answers.concat()))
            }
            Action::Adopt | Action::Bind => format!("post {row} on the site is this one"),
            Action::Absent => "the lost write never arrived".to_owned(),
            Action::KeepGit => "git's version is to replace WordPress's".to_owned(),
            Action::Retry => "it is to be sent again".to_owned(),
            Action::Accept => "it is fine as it is".to_owned(),
            Action::Forget => "it no longer has a post on the site".to_owned(),
        };
        let reason = decision.reason.as_ref().map(|reason| format!("\"{reason}\""));
        let event = Event::new(decision.at, decision.action.name(), &decision.by, &decision.id, summary);
        Event { style: STRONG, ..event }.with(&reason)
    }
}

fn review(Review { id, agent, at, withdrawn, approval, .. }: &Review) -> Vec<Event> {
    let (number, by) = (approval.pull_request, text::visible(&approval.by));
    let [hash, commit] = [&approval.content_hash, &approval.commit].map(|it| text::visible(short(it)));
    let summary = format!("approved content {hash} in pull request {number}, at commit {commit}");
    let found =
        Event::new(approval.at.min(*at), "review", &by, id, summary).with([&format!("recorded by {agent}")]);
    let end = withdrawn.map(|at| {
        Event::new(at, "withdrawn", "a run", id, format!("the forge did not bear out the review by {by}"))
    });
    std::iter::once(Event { style: STRONG, ..found }).chain(end).collect()
}

fn applied(operation: &Operation) -> String {
    let id = operation.remote_id.unwrap_or_default();
    match operation.kind {
        Kind::Create => format!("made {} {id}", operation.about.post_type),
        Kind::Upload => format!("made media item {id}"),
        Kind::Term => format!("has the id {id}"),
        _ => "was applied".to_owned(),
    }
}
