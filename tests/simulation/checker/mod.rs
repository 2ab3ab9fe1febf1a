//! The promises, checked against what is really on the site and on the remote.
//!
//! It reads records as facts, and never asks the engine's `plan` or its folded state what they mean.

mod commits;
mod inserts;
mod records;
mod results;
mod rows;
mod updates;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use slotpress::model::ids::{Nonce, PostId, RecordId};
use slotpress::model::ledger::Operation;
use slotpress::sandbox::{Applied, Post, StandIn, WriteKind};
use slotpress::support::clock::Time;

use self::records::Records;
use self::rows::Row;
use crate::repository::Commit;
use crate::setup::Setup;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    RecordFirst,
    RecordsOnlyGain,
    RecordsAreTrue,
    DraftFirst,
    NoSecondCreate,
    OnlyAsReviewed,
    OneOwner,
    OneRunner,
    OneWriteAtATime,
    EditsSurvive,
    Budget,
    NoLeaks,
    NoNeedlessHold,
    AsFiledOrHeld,
    Remedies,
    RunsEnd,
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub promise: Promise,
    detail: String,
}

pub type Verdict<T = ()> = Result<T, Violation>;

macro_rules! ensure {
    ($condition:expr, $promise:ident, $($detail:tt)+) => {
        if !$condition {
            return Err($crate::checker::Violation::new($crate::checker::Promise::$promise, format!($($detail)+)));
        }
    };
}
pub(crate) use ensure;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AttemptId {
    /// The operation's id.
    pub key: RecordId,
    index: usize,
    nonce: Nonce,
}

/// A write that has left its runner.
#[derive(Clone)]
pub struct Sent {
    pub attempt: AttemptId,
    post: PostId,
    /// The commit that recorded it. What was merged later could not have stopped it.
    commit: Rc<Commit>,
    left: Time,
    settles: Time,
    /// The ticks at which its runner began, and last read the row.
    run_began: u64,
    reread: u64,
}

#[derive(Default)]
pub struct Checker {
    pub records: Records,
    has_plugin: bool,
    hands_over: bool,
    settle: Duration,
    budget: usize,
    tip: Rc<Commit>,
    /// Orders events, since several can fall in one millisecond.
    ticks: u64,
    departed: BTreeSet<AttemptId>,
    applied: BTreeSet<AttemptId>,
    /// The slot that each post was last recorded with, and the tick since when.
    claims: BTreeMap<PostId, (Time, u64)>,
    rows: BTreeMap<u64, Row>,
    /// The post that slotpress made each row public as.
    released: BTreeMap<u64, PostId>,
    inserts: Vec<inserts::Insert>,
    /// The stated limits that came into play.
    limits: Vec<&'static str>,
}

impl Checker {
    pub fn new(setup: &Setup) -> Self {
        let Setup { has_plugin, hands_over, settle, attempts, .. } = *setup;
        Self { has_plugin, hands_over, settle, budget: attempts * 3, ..Self::default() }
    }

    pub fn tick(&mut self) -> u64 {
        self.ticks += 1;
        self.ticks
    }

    /// A write leaves a runner, which has tried to record this attempt and has read these rows.
    pub fn see_departure(
        &mut self,
        attempt: Option<AttemptId>,
        run_began: u64,
        reads: &BTreeMap<u64, u64>,
        now: Time,
    ) -> Verdict<Sent> {
        let recorded = attempt.and_then(|attempt| self.records.commits.get_key_value(&attempt));
        let Some((id, commit)) = recorded else {
            return Err(Violation::new(
                Promise::RecordFirst,
                "a write left before its record was on the remote",
            ));
        };
        let operation = &self.records.operations[&id.key];
        let (attempt, post) = (&operation.attempts[id.index], operation.post.clone());
        ensure!(self.departed.insert(id.clone()), OneRunner, "an attempt for `{post}` was sent twice");
        ensure!(now + self.settle / 2 <= attempt.settles, RecordFirst, "`{post}` was sent on a stale record");
        let reread = operation.remote_id.and_then(|row| reads.get(&row.0)).copied().unwrap_or(0);
        Ok(Sent {
            attempt: id.clone(),
            post,
            commit: Rc::clone(commit),
            left: now,
            settles: attempt.settles,
            run_began,
            reread,
        })
    }

    /// The site has applied a write to a row that was as `before`.
    pub fn see_write(
        &mut self,
        sent: Option<&Sent>,
        applied: &Applied,
        before: Option<&Post>,
        site: &StandIn,
        now: Time,
    ) -> Verdict {
        let Some(sent) = sent else {
            return Err(Violation::new(Promise::RecordFirst, "the site applied a write that has no record"));
        };
        ensure!(applied.kind != WriteKind::Other, NoLeaks, "row {} was deleted or misused", applied.id);
        self.tick();
        self.applied.insert(sent.attempt.clone());
        self.check_outcomes(&self.records.operations[&sent.attempt.key])?;
        match (applied.kind, before.zip(site.post(applied.id))) {
            (WriteKind::Update, Some((before, after))) => self.see_update(sent, before, after, site, now),
            _ => self.see_insert(sent, applied, site, now),
        }
    }

    /// What the records came to say, and which limits were met.
    pub fn milestones(&self) -> impl Iterator<Item = String> {
        let site = if self.has_plugin { "plugin" } else { "stock" };
        let replays = self
            .records
            .operations
            .values()
            .filter(|it| it.is_confirmed() && it.attempts.iter().any(|attempt| attempt.end().is_none()));
        let limits = self.limits.iter().map(|limit| format!("limit: {limit}"));
        let replays = replays.map(|operation| format!("replayed {}", operation.kind.name()));
        self.records.milestones().chain(limits).chain(replays).chain([format!("site {site}")])
    }

    /// Stock WordPress applies a write however late it comes.
    fn is_late(&self, sent: &Sent, now: Time) -> bool {
        !self.has_plugin && now >= sent.settles
    }
}

impl AttemptId {
    pub fn of(operation: &Operation, index: usize) -> Self {
        Self { key: operation.id.clone(), index, nonce: operation.attempts[index].nonce.clone() }
    }
}

impl Violation {
    pub fn new(promise: Promise, detail: impl Into<String>) -> Self {
        Self { promise, detail: detail.into() }
    }

    pub fn of_panic(panic: tokio::task::JoinError) -> Self {
        Self::new(Promise::RunsEnd, panic.to_string())
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?} is broken: {}", self.promise, self.detail)
    }
}
