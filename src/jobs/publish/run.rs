//! One pass of `publish`, wave by wave, and `reconcile`.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::dispatch::{Halt, Tally};
use super::{Engine, Pass, View};
use crate::io::journal::Intent;
use crate::io::wordpress::Write;
use crate::model::plan::Step;
use crate::support::clock::Time;
use crate::support::problem::Result;

/// A site that asks for a longer pause is left to a later run.
const LONGEST_PAUSE: TimeDelta = TimeDelta::minutes(2);
const MIN_BARREN_WAVES: usize = 3;

enum Turn {
    /// A wave was sent; did it move any post on?
    Sent {
        is_progress: bool,
    },
    /// Nothing was sent, but the plan has changed.
    Replan,
    LostRace,
    Done,
}

impl Engine<'_> {
    pub(super) async fn publish(&mut self, look_ahead: Option<(std::time::Duration, Time)>) -> Result<()> {
        self.pass = Pass { started: self.clock.now(), may_write: true, look_ahead, ..Pass::default() };
        (self.summary.problems, self.summary.left, self.summary.halted) = Default::default();
        self.inspect().await?;
        let mut barren_waves = 0;
        loop {
            self.carry_on()?;
            match self.turn().await? {
                Turn::Sent { is_progress: true } => barren_waves = 0,
                Turn::Sent { is_progress: false } => barren_waves += 1,
                Turn::Replan => {}
                Turn::LostRace => self.inspect().await?,
                Turn::Done => return Ok(()),
            }
            if barren_waves >= self.journal.site().attempts.max(MIN_BARREN_WAVES) {
                self.summary.halted.get_or_insert(format!("{barren_waves} waves in a row changed nothing"));
            }
        }
    }

    pub(super) async fn reconcile(&mut self) -> Result<()> {
        self.pass = Pass { started: self.clock.now(), ..Pass::default() };
        loop {
            self.inspect().await?;
            self.sweep().await?;
            self.find_strays().await?;
            self.carry_on()?;
            if self.journal.save().await? {
                return Ok(());
            }
        }
    }

    /// Reads the site for every post that is in doubt or held, and for no other.
    async fn inspect(&mut self) -> Result<()> {
        self.carry_on()?;
        self.pass.view = View::default();
        if self.summary.halted.is_some() {
            return Ok(());
        }
        let ledger = self.journal.ledger();
        let sound = || ledger.histories().filter(|(post, _)| ledger.damage(post).is_none());
        let open: Vec<_> = sound()
            .filter(|(_, history)| history.has_open_operation())
            .map(|(id, _)| id.to_owned())
            .collect();
        let world = self.journal.world();
        let held = sound().filter(|(post, history)| history.is_held_by_site() && world.post(post).is_some());
        self.pass.view.suspects =
            held.map(|(post, history)| (post.to_owned(), history.drifted_fields())).collect();
        self.verify_adoptions().await?;
        self.settle(&open).await?;
        self.review_suspects().await?;
        self.recheck_taken_slugs().await
    }

    async fn turn(&mut self) -> Result<Turn> {
        let steps = if self.summary.halted.is_some() { Vec::new() } else { self.next_steps() };
        if !self.back_off(&steps).await? {
            return Ok(Turn::Replan);
        }
        let intents = self.prepare(&steps).await?;
        if self.close_unused_replays(&intents).await {
            return Ok(Turn::Replan);
        }
        match (intents.is_empty(), steps.is_empty()) {
            (false, _) => self.send_wave(intents).await,
            (true, false) => Ok(Turn::Replan),
            (true, true) => Ok(if self.journal.save().await? { Turn::Done } else { Turn::LostRace }),
        }
    }

    /// Waits before recording, since a record's time to send is short. `false` if the wait is too long.
    async fn back_off(&mut self, steps: &[Step]) -> Result<bool> {
        let asked_for = |step: &Step| {
            let last = self.journal.ledger().history(&step.post).operations().next_back()?;
            last.attempts.last()?.end()?.retry_at
        };
        let resume = steps.iter().filter_map(asked_for).chain(self.pace.resume_at).max();
        let Some(resume) = resume.filter(|&resume| !steps.is_empty() && resume > self.clock.now()) else {
            return Ok(true);
        };
        if resume - self.clock.now() > LONGEST_PAUSE {
            self.summary.halted =
                Some(format!("the site asked for no writes before {}", resume.format("%F %T UTC")));
            return Ok(false);
        }
        self.interrupt.pause(self.clock.sleep_until(resume)).await;
        self.carry_on().map(|()| true)
    }

    async fn send_wave(&mut self, intents: Vec<Intent<Write>>) -> Result<Turn> {
        (self.progress)(&format!("{}: recording {}", self.journal.site().name, describe(&intents)));
        let retention = self.pass.guard.flatten().map(|guard| guard.retention());
        let Some(wave) = self.journal.record(intents, retention).await? else { return Ok(Turn::LostRace) };
        self.pass.view.replays.clear();
        self.pass.nonces.extend(wave.iter().map(|write| write.nonce().to_owned()));
        let posts: Vec<_> = wave.iter().map(|write| write.operation().post.clone()).collect();
        let tally = self.dispatch(wave).await;
        self.carry_on()?;
        match tally.halt {
            Some(Halt::Error(problem)) => Err(problem),
            // What was never sent goes on record before anything else can fail.
            Some(Halt::Outage) if !self.journal.save().await? => {
                self.follow_up(&posts, &tally).await.map(|_| Turn::LostRace)
            }
            _ => Ok(Turn::Sent { is_progress: self.follow_up(&posts, &tally).await? }),
        }
    }

    /// Reads what a wave has left in doubt, and says whether the wave moved any post on.
    async fn follow_up(&mut self, posts: &[String], tally: &Tally) -> Result<bool> {
        let done_before = self.summary.done.len();
        let settled = async {
            self.close(&tally.outdated).await?;
            self.settle(posts).await
        };
        if let Err(unreadable) = settled.await {
            self.summary.halted = Some(unreadable.cause);
            return Ok(false);
        }
        let has_settled = self.summary.done.len() > done_before;
        if matches!(tally.halt, Some(Halt::Outage)) && !has_settled && self.pass.view.replays.is_empty() {
            self.summary.halted = Some("several writes in a row had no usable reply".to_owned());
        }
        if std::mem::take(&mut self.pass.view.has_freed_slug) {
            self.recheck_taken_slugs().await?;
        }
        Ok(self.review_suspects().await? || has_settled || tally.is_progress)
    }
}

fn describe(intents: &[Intent<Write>]) -> String {
    let mut counts = BTreeMap::new();
    intents.iter().for_each(|intent| *counts.entry(intent.operation.kind).or_insert(0) += 1);
    let parts: Vec<_> = counts.iter().map(|(kind, count)| format!("{} ×{count}", kind.name())).collect();
    parts.join(", ")
}
