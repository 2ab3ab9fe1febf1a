//! Folds a post's records and decisions, in order, into what is known now.

use std::collections::BTreeMap;

use super::decision::{Action, Decision};
use super::history::{Filed, History};
use super::operation::{Kind, Operation};
use super::order::Custody;
use super::record::{About, Binding, Finding, Observation, Reason, Record, SlotKind};
use crate::model::fields::{Field, Fields, Mark, Marks};
use crate::model::ids::{PostId, RecordId, RowId};
use crate::support::clock::Time;

/// The basis of a post that has never been bound.
const START: &str = "start";

#[derive(Clone, Debug)]
pub(super) struct State {
    pub basis: RecordId,
    pub binding: Option<Binding>,
    pub accepted: Marks,
    /// What the binding's `links` were when a person accepted an editor's body.
    pub accepted_links: BTreeMap<PostId, String>,
    pub unmatched: Fields,
    pub about: Option<About>,
    /// When the post was first recorded with its present slot.
    pub slot_since: Time,
    /// When the post got its present row.
    pub bound_since: Time,
    /// The instant that `slot: now` stood for when the post was live, while its file still says so.
    pub live_since: Option<Time>,
    /// The kinds of change by the site's save filters that a person has accepted.
    pub accepted_alterations: Vec<String>,
    pub second_id: Option<RowId>,
    /// The findings that still stand, as indexes into the records.
    pub findings: Vec<usize>,
    /// The index of the write that the site stored differently, until a person answers that.
    pub altered: Option<usize>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            basis: START.into(),
            binding: None,
            accepted: Marks::default(),
            accepted_links: BTreeMap::new(),
            unmatched: Fields::new(),
            about: None,
            slot_since: Time::default(),
            bound_since: Time::default(),
            live_since: None,
            accepted_alterations: Vec::new(),
            second_id: None,
            findings: Vec::new(),
            altered: None,
        }
    }
}

/// What a post held once a record or a decision had taken effect.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    pub cause: Cause<'a>,
    pub remote_id: Option<RowId>,
    pub second_id: Option<RowId>,
    pub claim: Option<Time>,
}

#[derive(Clone, Copy, Debug)]
pub enum Cause<'a> {
    Record(&'a Filed),
    Decision(&'a Decision),
}

impl History {
    /// Every step by which the post came to its state.
    pub fn moments(&self) -> Vec<Moment<'_>> {
        let mut moments = Vec::new();
        State::fold(self, |state, cause| {
            let remote_id = state.binding.as_ref().map(|binding| binding.remote_id);
            let claim = state.about.as_ref().and_then(About::claim);
            moments.push(Moment { cause, remote_id, second_id: state.second_id, claim });
        });
        moments
    }
}

impl State {
    pub fn fold<'a>(history: &'a History, mut after_each: impl FnMut(&Self, Cause<'a>)) -> Self {
        let mut state = Self::default();
        let mut rebindings: Vec<_> = history.decisions.iter().filter(|decision| decision.rebinds()).collect();
        for (index, filed) in history.records.iter().enumerate() {
            // Decisions have no number: a record names the one that it rests on, which fixes its place.
            if let Some(found) = rebindings.iter().position(|decision| decision.id == *filed.record.after()) {
                let decision = rebindings.remove(found);
                state.apply_rebinding(decision, history);
                after_each(&state, Cause::Decision(decision));
            }
            match &filed.record {
                Record::Operation(operation) => state.apply_operation(index, operation, history),
                Record::Finding(finding) => state.apply_finding(index, finding, history),
                Record::Observation(observation) => state.apply_observation(observation, history),
                Record::Review(_) => {}
            }
            after_each(&state, Cause::Record(filed));
        }
        while let Some(found) = rebindings.iter().position(|decision| decision.is_answer_to(&state.basis))
            && !history.has_open_operation()
        {
            let decision = rebindings.remove(found);
            state.apply_rebinding(decision, history);
            after_each(&state, Cause::Decision(decision));
        }
        state
    }

    fn note_file(&mut self, about: &About, at: Time) {
        if self.about.as_ref().and_then(About::claim) != about.claim() {
            self.slot_since = at;
        }
        let was_live =
            self.binding.as_ref().filter(|it| it.is_live() && it.about.timing == Some(SlotKind::Now));
        let since = was_live.and_then(|binding| binding.about.slot).or(self.live_since);
        self.live_since = since.filter(|_| about.timing == Some(SlotKind::Now));
        self.about = Some(about.clone());
    }

    /// Takes over a binding, less what only its own record needs to say.
    fn bind(&mut self, binding: Option<&Binding>, at: Time) {
        if self.binding.as_ref().map(|it| it.remote_id) != binding.map(|it| it.remote_id) {
            (self.bound_since, self.live_since) = (at, None);
        }
        self.binding = binding.map(|it| Binding {
            found_as: Marks::default(),
            terms: Vec::new(),
            switched: None,
            ..it.clone()
        });
    }

    /// Findings compare the row with one binding, so they lapse with it. Stray copies do not depend on it.
    fn move_basis(&mut self, basis: &RecordId, history: &History) {
        basis.clone_into(&mut self.basis);
        self.altered = None;
        self.findings.retain(|&index| reason_at(history, index) == Some(Reason::Stray));
    }

    fn apply_rebinding(&mut self, decision: &Decision, history: &History) {
        match &decision.binding {
            Some(binding) => self.note_file(&binding.about, decision.at),
            None => self.about = None,
        }
        self.bind(decision.binding.as_ref(), decision.at);
        (self.accepted, self.accepted_links, self.second_id) = Default::default();
        self.unmatched = decision.differs.iter().cloned().collect();
        self.move_basis(&decision.id, history);
    }

    fn apply_observation(&mut self, observation: &Observation, history: &History) {
        // An `undone` finding may mean that someone took the post down. It stays until the status changes.
        let is_same = |was: &Binding| {
            let now = &observation.binding;
            (was.remote_id, was.stored.get(&Field::Status)) == (now.remote_id, now.stored.get(&Field::Status))
        };
        let undone =
            self.findings.iter().copied().find(|&index| reason_at(history, index) == Some(Reason::Undone));
        let undone = undone.filter(|_| self.binding.as_ref().is_some_and(is_same));
        // Only an adoption records the file afresh; the others copy what an earlier record said of it.
        if observation.adopts.is_some() {
            self.note_file(&observation.binding.about, observation.at);
            self.bound_since = observation.at;
            self.unmatched = observation.binding.found_as.fields().cloned().collect();
        }
        self.bind(Some(&observation.binding), observation.at);
        self.move_basis(&observation.id, history);
        self.findings.extend(undone);
    }

    fn apply_operation(&mut self, index: usize, operation: &Operation, history: &History) {
        self.note_file(&operation.about, operation.attempts[0].at);
        let proved = operation.remote_id.filter(|_| operation.kind.writes_post() && operation.is_confirmed());
        let Some(remote_id) = proved else { return };
        let binding = self.binding.get_or_insert_with(|| {
            self.bound_since = operation.confirmed_at().unwrap_or_default();
            Binding { remote_id, origin: operation.origin.clone(), ..Binding::default() }
        });
        if binding.remote_id != remote_id {
            self.second_id = Some(remote_id);
            return;
        }
        binding.file.update(&operation.sent);
        binding.file.update(&operation.file);
        binding.stored.update(&operation.stored);
        // An editor's share of merged terms stays drift, until git has it.
        binding.stored.update(&operation.ours);
        self.unmatched.retain(|field| !operation.sent.has(field));
        binding.site.clone_from(&operation.site);
        binding.link.clone_from(&operation.link);
        binding.modified.clone_from(&operation.modified);
        if operation.sent.has(&Field::Status) {
            binding.order = operation.order.as_ref().map(|_| Custody::Order(operation.id.clone()));
        }
        if operation.sent.has(&Field::Content) {
            binding.links.clone_from(&operation.links);
            self.accepted_links.clear();
        }
        operation.sent.fields().for_each(|field| self.accepted.remove(field));
        if operation.kind == Kind::Unschedule {
            // An unschedule is the reaction to a hold, so the findings behind that hold must stand.
            operation.id.clone_into(&mut self.basis);
            return;
        }
        binding.about.clone_from(&operation.about);
        let is_accepted = history.decided(Action::Accept, &operation.id);
        if is_accepted {
            self.accepted_alterations.extend_from_slice(&operation.alterations);
        }
        let is_known_filter = !operation.alterations.is_empty()
            && operation.alterations.iter().all(|alteration| self.accepted_alterations.contains(alteration));
        let is_altered = !operation.altered.is_empty() && !is_accepted && !is_known_filter;
        if is_altered {
            operation.altered.iter().for_each(|field| binding.file.set(field, Mark::Unsent));
        }
        self.move_basis(&operation.id, history);
        self.altered = (is_altered && !history.decided(Action::Retry, &operation.id)).then_some(index);
    }

    fn apply_finding(&mut self, index: usize, finding: &Finding, history: &History) {
        let evidence = &finding.evidence;
        if finding.after != self.basis && evidence.reason != Reason::Stray {
            return;
        }
        self.findings.retain(|&earlier| reason_at(history, earlier) != Some(evidence.reason));
        if finding.ended.is_some() {
            return;
        }
        if evidence.reason == Reason::Drift {
            self.unmatched.retain(|field| evidence.seen.has(field));
        }
        let keeps_git = history.decided(Action::KeepGit, &finding.id);
        let is_accepted = history.decided(Action::Accept, &finding.id);
        match &mut self.binding {
            Some(binding) if keeps_git => {
                binding.stored.update(&evidence.seen);
                evidence.seen.fields().for_each(|field| binding.file.set(field, Mark::Unsent));
            }
            Some(binding) if is_accepted => {
                // Git's newer text now counts as sent, so the row's return to the older one must be drift.
                for (field, filed) in evidence.file.iter().filter(|(field, _)| field.is_prose()) {
                    if filed != binding.file.get(field) {
                        binding.stored.set(field, Mark::Unsent);
                    }
                }
                binding.file.update(&evidence.file);
                self.unmatched.clear();
                if evidence.seen.has(&Field::Content) {
                    // The body is the editor's now, and so are its links.
                    self.accepted_links.append(&mut binding.links);
                }
                evidence.seen.iter().for_each(|(field, mark)| self.accepted.set(field, mark.clone()));
            }
            None if is_accepted => {}
            _ => self.findings.push(index),
        }
    }
}

fn reason_at(history: &History, index: usize) -> Option<Reason> {
    Some(history.records[index].record.finding()?.evidence.reason)
}
