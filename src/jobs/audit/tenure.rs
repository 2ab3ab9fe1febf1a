//! Who owned which row and which slot, from which commit to which.
//!
//! Records only gain facts, so today's ledger tells the whole past; the trail gives it its commits.

use std::collections::BTreeMap;

use super::trail::Trail;
use crate::model::ledger::{Action, Cause, History, Kind, Ledger, Moment, Operation, Record, file};
use crate::support::clock::Time;

/// A time during which a post was recorded with a row or a slot.
#[derive(Clone, Copy)]
pub struct Tenure<'a, Owned> {
    pub owned: Owned,
    pub post: &'a str,
    pub cause: Cause<'a>,
    pub from: usize,
    pub until: Option<usize>,
}

/// An earlier tenure, and one of the same thing that began before it had ended.
pub type Overlap<'a, Owned> = (Tenure<'a, Owned>, Tenure<'a, Owned>);

/// A post's id, and another that it was given with no decision between them.
pub struct SecondId<'a> {
    pub first: u64,
    pub second: Tenure<'a, u64>,
}

pub struct Tenures<'a> {
    pub ledger: &'a Ledger,
    pub trail: &'a Trail,
}

impl<'a> Tenures<'a> {
    pub fn second_ids(&self) -> Vec<SecondId<'a>> {
        let mut found = Vec::new();
        for (post, history) in self.ledger.histories() {
            let moments = history.moments();
            let stands = |moment: &Moment| history.second_id() == moment.second_id;
            for [before, now] in moments.array_windows() {
                let (Some(first), Some(owned)) = (before.remote_id, undecided_id(before, now, history))
                else {
                    continue;
                };
                let from = self.proved_in(post, now.cause);
                let until = (!stands(now)).then_some(from);
                found.push(SecondId { first, second: Tenure { owned, post, cause: now.cause, from, until } });
            }
        }
        found
    }

    pub fn shared_rows(&self) -> Vec<Overlap<'a, u64>> {
        overlaps(self.tenures(|moment| moment.remote_id, Self::proved_in))
    }

    /// Only a suspicion: the earlier post's file may have given the slot up, which no record shows.
    pub fn shared_slots(&self) -> Vec<Overlap<'a, Time>> {
        overlaps(self.tenures(|moment| moment.claim, Self::recorded_in))
    }

    fn tenures<Owned: Copy + PartialEq>(
        &self,
        owned_at: impl Fn(&Moment) -> Option<Owned>,
        commit_of: impl Fn(&Self, &str, Cause) -> usize,
    ) -> Vec<Tenure<'a, Owned>> {
        let mut all = Vec::new();
        for (post, history) in self.ledger.histories() {
            let mut moments = history.moments();
            moments.dedup_by_key(|moment| owned_at(moment));
            for (index, moment) in moments.iter().enumerate() {
                let from = commit_of(self, post, moment.cause);
                let until = moments.get(index + 1).map(|next| commit_of(self, post, next.cause));
                all.extend(owned_at(moment).map(|owned| Tenure {
                    owned,
                    post,
                    cause: moment.cause,
                    from,
                    until,
                }));
            }
        }
        all
    }

    fn recorded_in(&self, post: &str, cause: Cause) -> usize {
        self.trail.arrival(self.ledger.site(), post, id(cause)).first
    }

    /// Never before the decision to adopt, which a ledger branch's clock could make it seem.
    fn proved_in(&self, post: &str, cause: Cause) -> usize {
        let arrival = |id| self.trail.arrival(self.ledger.site(), post, id);
        let own = arrival(id(cause));
        let adoption = adoption(cause).map_or(0, |decision| arrival(decision).first);
        own.confirmed.unwrap_or(own.first).max(adoption)
    }
}

impl<'a, Owned> Tenure<'a, Owned> {
    pub fn path(&self, site: &str) -> String {
        match self.cause {
            Cause::Record(filed) => filed.path.clone(),
            Cause::Decision(decision) => file::decision_path(site, decision),
        }
    }

    /// The write by which a runner gave the post what it holds.
    pub fn write(&self) -> Option<&'a Operation> {
        let Cause::Record(filed) = self.cause else { return None };
        filed.record.operation().filter(|operation| operation.kind != Kind::Unschedule)
    }
}

fn undecided_id(before: &Moment, now: &Moment, history: &History) -> Option<u64> {
    let is_adoption = |id: &str| {
        let mut adoptions = history.decisions().iter().filter(|decision| decision.action == Action::Adopt);
        adoptions.any(|decision| decision.id == id && decision.remote_id == now.remote_id)
    };
    match now.cause {
        Cause::Decision(_) => None,
        _ if now.second_id != before.second_id => now.second_id,
        _ if adoption(now.cause).is_some_and(is_adoption) => None,
        _ => now.remote_id.filter(|_| now.remote_id != before.remote_id),
    }
}

fn overlaps<Owned: Copy + Ord>(mut tenures: Vec<Tenure<Owned>>) -> Vec<Overlap<Owned>> {
    // A squash gives many records one commit, by which some tenures are over already.
    tenures.retain(|tenure| tenure.until.is_none_or(|until| until > tenure.from));
    tenures.sort_by_key(|tenure| (tenure.from, tenure.write().map(|write| write.attempts[0].at)));
    let mut latest: BTreeMap<Owned, Tenure<Owned>> = BTreeMap::new();
    let mut found = Vec::new();
    for later in tenures {
        let is_rival = |earlier: &Tenure<Owned>| {
            earlier.post != later.post && earlier.until.is_none_or(|until| until > later.from)
        };
        found.extend(latest.insert(later.owned, later).filter(is_rival).map(|earlier| (earlier, later)));
    }
    found
}

fn id(cause: Cause<'_>) -> &str {
    match cause {
        Cause::Record(filed) => filed.record.id(),
        Cause::Decision(decision) => &decision.id,
    }
}

/// The id of the decision to adopt that a record verifies.
fn adoption(cause: Cause<'_>) -> Option<&str> {
    let Cause::Record(filed) = cause else { return None };
    let Record::Observation(observation) = &filed.record else { return None };
    observation.adopts.as_deref()
}
