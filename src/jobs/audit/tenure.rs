//! Works out which post owned which row and which slot, from which commit to which, to find two owners at
//! once.
//!
//! Records only gain facts, so today's ledger tells the whole past. The trail says in which commit each came.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::trail::Trail;
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Action, Cause, History, Kind, Ledger, Moment, Operation, Record, file};
use crate::support::clock::Time;

/// A range of commits during which the ledger gave a post one row or one slot.
#[derive(Clone, Copy)]
pub struct Tenure<'a, Owned> {
    /// The row's id, or the slot.
    pub owned: Owned,
    pub post: &'a PostId,
    /// The record or decision that began the tenure.
    pub cause: Cause<'a>,
    pub from: usize,
    /// The commit that ended it, by its place in the trail, like `from`; `None` if it still lasts.
    pub until: Option<usize>,
}

/// An earlier tenure, and one of the same thing that began before it had ended.
pub type Overlap<'a, Owned> = (Tenure<'a, Owned>, Tenure<'a, Owned>);

/// A post that was bound to one row and then to another, with no decision between them.
pub struct SecondId<'a> {
    pub first: RowId,
    pub second: Tenure<'a, RowId>,
}

/// Derives the tenures of one site's posts.
pub struct Tenures<'a> {
    ledger: &'a Ledger,
    trail: &'a Trail,
    moments: Vec<(&'a PostId, Vec<Moment<'a>>)>,
}

impl<'a> Tenures<'a> {
    pub fn of(ledger: &'a Ledger, trail: &'a Trail) -> Self {
        let histories = Vec::from_iter(ledger.histories()).into_par_iter();
        Self { ledger, trail, moments: histories.map(|(post, history)| (post, history.moments())).collect() }
    }

    pub fn second_ids(&self) -> Vec<SecondId<'a>> {
        let mut found = Vec::new();
        for &(post, ref moments) in &self.moments {
            let history = self.ledger.history(post);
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

    pub fn shared_rows(&self) -> Vec<Overlap<'a, RowId>> {
        let mut shared = overlaps(self.tenures(|moment| moment.remote_id, Self::proved_in));
        // After a restored backup, the site itself gives a lost post's id to the next create.
        shared.retain(|(earlier, later)| {
            let create = later.write().filter(|write| write.kind == Kind::Create && write.format > 1);
            let is_after = |create: &Operation| {
                create.confirmed_at() > Some(self.ledger.history(earlier.post).bound_since())
            };
            !create.is_some_and(|create| is_after(create) || earlier.until.is_some())
        });
        shared
    }

    /// Slots that the records give to two posts at once. Each is only a suspicion: the earlier post's file
    /// may have given the slot up, which no record shows.
    pub fn shared_slots(&self) -> Vec<Overlap<'a, Time>> {
        overlaps(self.tenures(|moment| moment.claim, Self::recorded_in))
    }

    /// Every post's tenures of what `owned_at` picks from its history. `commit_of` dates each change.
    fn tenures<Owned: Copy + PartialEq>(
        &self,
        owned_at: impl Fn(&Moment) -> Option<Owned>,
        commit_of: impl Fn(&Self, &str, Cause) -> usize,
    ) -> Vec<Tenure<'a, Owned>> {
        let mut all = Vec::new();
        for &(post, ref moments) in &self.moments {
            let mut moments = moments.clone();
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

    /// The commit that first had the record or decision.
    fn recorded_in(&self, post: &str, cause: Cause) -> usize {
        self.trail.arrival(self.ledger.site(), post, id(cause)).first
    }

    /// The commit from which a post is known to own a row: for an operation, the one that confirmed it. An
    /// adoption never counts from before its decision, although clocks can order a ledger branch's commit
    /// first.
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

    /// The operation by which a runner gave the post this row or slot.
    pub fn write(&self) -> Option<&'a Operation> {
        let Cause::Record(filed) = self.cause else { return None };
        filed.record.operation().filter(|operation| operation.kind != Kind::Unschedule)
    }
}

/// The id of the row that the post gained between two moments, unless a person's decision gave it.
fn undecided_id(before: &Moment, now: &Moment, history: &History) -> Option<RowId> {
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

/// Each pair of tenures in which two posts own the same thing at once.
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
