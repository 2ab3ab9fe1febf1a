//! Follows each change that was made in WordPress, from its save until git overwrote it or took it in.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::decision::{Action, Decision};
use super::history::History;
use super::operation::Operation;
use super::record::{Binding, Finding, Reason};
use super::save::Save;
use crate::model::fields::{Field, Mark, Marks};
use crate::model::ids::RecordId;
use crate::support::clock::Time;

/// One field's value that did not come from git.
#[derive(Clone, Debug)]
pub struct Edit<'a> {
    pub field: Field,
    pub mark: Mark,
    /// The finding, or the `bind`, that first shows it.
    pub record: &'a RecordId,
    pub found: Time,
    /// The difference, as it was found.
    pub detail: Option<&'a str>,
    /// Oldest first.
    pub saves: Vec<&'a Save>,
    /// It was not made before this. Without a revision, that is when the field was last known.
    pub earliest: Time,
    /// It was surely there from this time on.
    pub since: Time,
    pub until: Option<Time>,
    /// A person's decision to leave it as it is.
    pub accepted: Option<&'a Decision>,
}

/// A post's edits, gathered from its records and decisions in their order.
#[derive(Default)]
pub(super) struct Edits<'a> {
    pub all: Vec<Edit<'a>>,
    /// When each field was last written, where that is later than `bound`.
    written: BTreeMap<Field, Time>,
    bound: Time,
}

impl History {
    /// Whether the standing drift has all these marks.
    pub fn has_found(&self, seen: &Marks) -> bool {
        self.finding(Reason::Drift).is_some_and(|it| it.evidence.seen.only(seen.fields()) == *seen)
    }
}

impl<'a> Edits<'a> {
    pub fn take_write(&mut self, operation: &Operation, after: Option<&Binding>, at: Time) {
        if operation.kind.inserts() {
            self.start_afresh(at);
        }
        // Terms that were merged with an editor's still hold that edit, and so differ from the binding's.
        let is_merged = |field: &Field| {
            let differs = after.is_some_and(|it| it.stored.get(field) != operation.stored.get(field));
            field.taxonomy().is_some() && operation.sent.has(field) && differs
        };
        self.end(at, |edit| operation.sent.has(&edit.field) && !is_merged(&edit.field));
        for edit in self.all.iter_mut().filter(|edit| edit.until.is_none() && is_merged(&edit.field)) {
            edit.mark = operation.stored.get(&edit.field).clone();
        }
        self.written.extend(operation.sent.fields().map(|field| (field.clone(), at)));
    }

    pub fn take_finding(&mut self, finding: &'a Finding, history: &'a History) {
        let Finding { id, at, ended, evidence, .. } = finding;
        self.end(*at, |edit| !evidence.seen.has(&edit.field) && edit.accepted.is_none());
        for (field, mark) in evidence.seen.iter() {
            let edit = self.note(field, mark, (id, *at), &evidence.saves);
            edit.detail = edit.detail.or(evidence.detail.as_deref());
            edit.accepted = edit.accepted.or(history.decision(Action::Accept, id));
            edit.until = *ended;
        }
    }

    /// The file has come to ask for an editor's value, where the binding now has it.
    pub fn take_observation(&mut self, binding: &Binding, at: Time) {
        self.end(at, |edit| *binding.stored.get(&edit.field) == edit.mark && !binding.is_unsent(&edit.field));
    }

    /// `pull` and `sync` need no finding first, so a `bind` may be all that shows an edit.
    pub fn take_bind(&mut self, decision: &'a Decision, before: Option<&Binding>) {
        let both = before.zip(decision.binding.as_ref()).filter(|(was, now)| was.remote_id == now.remote_id);
        let Some((was, now)) = both else { return self.start_afresh(decision.at) };
        for field in was.watched().iter().filter(|field| was.stored.get(field) != now.stored.get(field)) {
            // Neither WordPress's own schedule nor a restored backup, which is to be overwritten, is an editor.
            let is_timed = (was.is_scheduled() && now.is_live()) || now.switched.is_some();
            let is_sites_own = *field == Field::Status && is_timed;
            // A bind may stop watching the author, which changes nothing on the site.
            let is_dropped = *field == Field::Author && !now.stored.has(field);
            if !is_sites_own && !is_dropped && !now.is_unsent(field) {
                self.note(field, now.stored.get(field), (&decision.id, decision.at), &decision.saves);
            }
        }
        self.end(decision.at, |edit| !now.is_unsent(&edit.field) && !decision.differs.contains(&edit.field));
        (self.bound, self.written) = (decision.at, BTreeMap::new());
    }

    pub fn start_afresh(&mut self, at: Time) {
        self.end(at, |_| true);
        (self.bound, self.written) = (at, BTreeMap::new());
    }

    fn end(&mut self, at: Time, is_over: impl Fn(&Edit) -> bool) {
        let lasting = self.all.iter_mut().filter(|edit| edit.until.is_none_or(|until| until > at));
        lasting.filter(|edit| is_over(edit)).for_each(|edit| edit.until = Some(at));
    }

    /// The edit with this value: the field's last, if that has lasted, or else a new one in its place.
    fn note(
        &mut self,
        field: &Field,
        mark: &Mark,
        (record, found): (&'a RecordId, Time),
        saves: &'a [Save],
    ) -> &mut Edit<'a> {
        let last = self.all.iter().rposition(|edit| edit.field == *field);
        // A finding ends just before the one that replaces it is made.
        let has_lasted = |edit: &Edit| edit.until.is_none_or(|until| found - until <= TimeDelta::seconds(1));
        if let Some(index) = last.filter(|&it| self.all[it].mark == *mark && has_lasted(&self.all[it])) {
            return &mut self.all[index];
        }
        let is_told = |save: &Save| {
            let mut told = self.all.iter().filter(|edit| edit.field == *field).flat_map(|edit| &edit.saves);
            told.any(|told| (told.at, told.user) == (save.at, save.user))
        };
        let saves = Vec::from_iter(saves.iter().filter(|save| save.fields.contains(field) && !is_told(save)));
        let known = self.written.get(field).copied().unwrap_or(self.bound);
        let known = last.map_or(known, |index| known.max(self.all[index].found));
        let (earliest, since) = saves.first().map_or((known, found), |save| (save.at, save.at));
        self.end(since, |edit| edit.field == *field);
        let (field, mark, (detail, until, accepted)) = (field.clone(), mark.clone(), Default::default());
        self.all.push_mut(Edit {
            field,
            mark,
            record,
            found,
            detail,
            saves,
            earliest,
            since,
            until,
            accepted,
        })
    }
}

impl Edit<'_> {
    pub fn may_be_there_at(&self, time: Time) -> bool {
        self.earliest <= time && self.until.is_none_or(|until| time < until)
    }

    pub fn is_there_at(&self, time: Time) -> bool {
        self.since <= time && self.may_be_there_at(time)
    }
}
