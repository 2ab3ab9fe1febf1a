//! The promises, checked against what is really on the site and on the remote.
//!
//! It reads records as facts, and never asks the engine's `plan` or its folded state what they mean.

mod commits;
mod edits;
mod expiries;
mod holds;
mod inserts;
mod leaks;
mod limits;
mod orders;
mod promises;
mod pulls;
mod records;
mod results;
mod rows;
mod updates;
mod values;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use slotpress::model::ids::{Nonce, PostId, RecordId};
use slotpress::model::ledger::{Kind, Operation};
use slotpress::sandbox::{Applied, Post, StandIn, WriteKind};
use slotpress::support::clock::Time;

pub use self::limits::Limit;
pub(crate) use self::promises::ensure;
pub use self::promises::{Promise, Verdict, Violation};
use self::records::Records;
pub use self::rows::Cause;
use self::rows::Row;
use crate::people::article::Article;
use crate::repository::Commit;
use crate::setup::Setup;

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
    /// True times, whatever the runner's clock said.
    left: Time,
    settles: Time,
    /// The tick at which its runner began.
    run_began: u64,
    /// The tick at which its runner last read the row, if that was after recording it.
    reread: Option<u64>,
}

/// What befell a request that had this attempt in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mishap {
    Network,
    /// A 413.
    TurnedAway,
}

#[derive(Default)]
pub struct Checker {
    pub records: Records,
    has_plugin: bool,
    hands_over: bool,
    needs_approval: bool,
    max_late: Option<Duration>,
    settle: Duration,
    budget: usize,
    tip: Rc<Commit>,
    /// Every version of each post that was ever merged.
    versions: BTreeMap<PostId, Vec<Article>>,
    /// Orders events, since several can fall in one millisecond.
    ticks: u64,
    /// The tick at which faults stopped.
    calm_since: Option<u64>,
    departed: BTreeSet<AttemptId>,
    mishaps: BTreeSet<(AttemptId, Mishap)>,
    /// Each with its tick. A restore undoes the later ones.
    applied: BTreeMap<AttemptId, u64>,
    /// The posts that a lasting fault has concerned.
    troubled: BTreeSet<PostId>,
    /// The slot that each post was last recorded with, and the tick since when.
    claims: BTreeMap<PostId, (Time, u64)>,
    rows: BTreeMap<u64, Row>,
    /// The ids that a restore has set free.
    lost: BTreeSet<u64>,
    inserts: Vec<inserts::Insert>,
    /// The row that a write last attached each media item to.
    holders: BTreeMap<u64, u64>,
    /// The writes that gave the plugin an order, by key.
    hand_overs: BTreeMap<RecordId, Sent>,
    limits: RefCell<Vec<Limit>>,
}

impl Checker {
    pub fn new(setup: &Setup) -> Self {
        let Setup { has_plugin, hands_over, needs_approval, max_late, settle, attempts, .. } = *setup;
        let budget = attempts * 3;
        Self { has_plugin, hands_over, needs_approval, max_late, settle, budget, ..Self::default() }
    }

    pub fn tick(&mut self) -> u64 {
        self.ticks += 1;
        self.ticks
    }

    /// A write leaves a runner, which tried to record this attempt at that time, and has read these rows.
    pub fn see_departure(
        &mut self,
        attempt: Option<(AttemptId, Time)>,
        run_began: u64,
        reads: &BTreeMap<u64, u64>,
        now: Time,
    ) -> Verdict<Sent> {
        let recorded = attempt.and_then(|(id, at)| Some((self.records.commits.get(&id)?, id, at)));
        let Some(((tick, commit), id, at)) = recorded else {
            return Err(Violation::new(
                Promise::RecordFirst,
                "a write left before its record was on the remote",
            ));
        };
        let operation = &self.records.operations[&id.key];
        let post = operation.post.clone();
        ensure!(self.departed.insert(id.clone()), OneRunner, "an attempt for `{post}` was sent twice");
        ensure!(now <= at + self.settle / 2, RecordFirst, "`{post}` was sent on a stale record");
        let reread =
            operation.remote_id.and_then(|row| reads.get(&row.0)).copied().filter(|read| read > tick);
        let (commit, settles) = (Rc::clone(commit), at + self.settle);
        Ok(Sent { attempt: id, post, commit, left: now, settles, run_began, reread })
    }

    pub fn see_mishap(&mut self, sent: &Sent, mishap: Mishap) {
        self.mishaps.insert((sent.attempt.clone(), mishap));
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
        let media =
            site.media().find(|it| it.id == applied.id).filter(|_| self.operation(sent).kind == Kind::Attach);
        ensure!(
            applied.kind != WriteKind::Other || media.is_some(),
            NoLeaks,
            "row {} was deleted or misused",
            applied.id
        );
        let tick = self.tick();
        self.applied.insert(sent.attempt.clone(), tick);
        if self.operation(sent).order.is_some() {
            self.hand_overs.insert(sent.attempt.key.clone(), sent.clone());
        }
        self.holders.extend(site.media().filter(|it| it.id == applied.id).map(|it| (it.id, it.parent)));
        self.check_outcomes(self.operation(sent))?;
        if let Some(media) = media {
            return self.check_attach(sent, media, site);
        }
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
        let limits = self.limits.take().into_iter().map(move |limit| format!("limit {limit:?} ({site})"));
        let replays = replays.map(|operation| format!("replayed {}", operation.kind.name()));
        self.records.milestones().chain(limits).chain(replays).chain([format!("site {site}")])
    }

    /// Counts a limit if it applies, and says whether it does.
    fn allows(&self, limit: Limit, applies: bool) -> bool {
        self.limits.borrow_mut().extend(applies.then_some(limit));
        applies
    }

    fn operation(&self, sent: &Sent) -> &Operation {
        &self.records.operations[&sent.attempt.key]
    }

    fn versions(&self, post: &PostId) -> impl Iterator<Item = &Article> + Clone {
        self.versions.get(post).into_iter().flatten()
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

    fn all(operation: &Operation) -> impl Iterator<Item = Self> {
        (0..operation.attempts.len()).map(|index| Self::of(operation, index))
    }
}
