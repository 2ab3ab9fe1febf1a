//! Records a large wave a part at a time, so that each push is under way while the part before it is sent.

use std::collections::VecDeque;
use std::time::Duration;

use super::pace::{Pace, Speed, WAVE_TIME};
use super::runner::Runner;
use crate::io::journal::{Intent, Recorded};
use crate::io::wordpress::Write;
use crate::model::ledger::Kind;
use crate::support::clock::Time;
use crate::support::problem::Result;

/// A push records this much work where it may. GitHub asks for no more than six pushes a minute.
const INSTALMENT_TIME: Duration = Duration::from_secs(15);

pub struct Instalments {
    waiting: VecDeque<Intent<Write>>,
    /// How long the plugin keeps a key, if it is enforcing.
    guarded_for: Option<Duration>,
    /// [`Journal::refreshes`](crate::io::journal::Journal::refreshes) when the wave was planned.
    planned_at: usize,
    /// The last wave's, which stands in until one of this wave's writes has ended.
    earlier: Speed,
    /// When the first push had landed, and how many of the last wave's writes were unfinished then.
    began: Option<(Time, usize)>,
    /// It has a take-down, or a write that must leave on the second.
    is_urgent: bool,
    push_took: Duration,
    recorded: usize,
    last_size: usize,
    /// A push lost its race, so the journal has moved to a newer tip.
    pub is_overtaken: bool,
}

impl Instalments {
    pub fn new(
        runner: &Runner,
        intents: Vec<Intent<Write>>,
        guarded_for: Option<Duration>,
        pace: &Pace,
    ) -> Self {
        Self {
            is_urgent: intents.iter().any(|it| it.not_before.is_some() || it.operation.kind.takes_down()),
            waiting: intents.into(),
            guarded_for,
            planned_at: runner.journal.refreshes(),
            earlier: pace.speed,
            began: None,
            push_took: Duration::ZERO,
            recorded: 0,
            last_size: 0,
            is_overtaken: false,
        }
    }

    pub fn recorded(&self) -> usize {
        self.recorded
    }

    pub fn has_more(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Whether the journal has read the remote again since the plan, as after a push without a reply.
    pub fn is_outdated(&self, runner: &Runner) -> bool {
        runner.journal.refreshes() != self.planned_at
    }

    /// Whether to record more now, while `unfinished` writes are queued or under way. It is done as late as
    /// keeps the site busy, since a runner that is killed leaves a hold for each create that it never sent.
    pub fn is_next_due(&self, runner: &Runner, unfinished: usize) -> bool {
        let during_a_push = self.speed(runner, unfinished).writes_within(self.push_took * 3 / 2);
        self.has_more()
            && self.may_go_on(runner)
            && self.began.is_some_and(|(began, _)| runner.clocks.since(began) < WAVE_TIME * 2)
            && unfinished <= during_a_push.min(self.last_size)
    }

    /// How many of the wave's last writes to keep for the time of the next wave's first push.
    pub fn reserve(&self, runner: &Runner, unfinished: usize) -> usize {
        if self.has_more() || self.is_urgent || !self.may_go_on(runner) {
            return 0;
        }
        let during_a_push = self.speed(runner, unfinished).writes_within(self.push_took);
        worthwhile_reserve(during_a_push, self.recorded, runner.instalment)
    }

    /// Gives no writes if the push was overtaken.
    pub async fn record_next(
        &mut self,
        runner: &mut Runner<'_>,
        unfinished: usize,
    ) -> Result<Vec<Recorded<Write>>> {
        let kinds = self.waiting.iter().map(|intent| intent.operation.kind);
        let size = size(kinds, self.speed(runner, unfinished), self.guarded_for.is_some(), runner.instalment);
        let (intents, asked) = (self.waiting.drain(..size).collect(), runner.clocks.own());
        let writes = runner.journal.record(intents, self.guarded_for).await?;
        self.push_took = runner.clocks.since(asked);
        self.is_overtaken = writes.is_none();
        let writes = writes.unwrap_or_default();
        (self.recorded, self.last_size) = (self.recorded + writes.len(), writes.len());
        runner.attempts.extend(writes.iter().map(|write| write.nonce().clone()));
        Ok(writes)
    }

    /// Starts to measure, once the first push has landed. `left_over` writes are the last wave's.
    pub fn begin(&mut self, runner: &Runner, left_over: usize) {
        self.began.get_or_insert((runner.clocks.own(), left_over));
    }

    pub fn speed(&self, runner: &Runner, unfinished: usize) -> Speed {
        let so_far = self.began.map(|(began, left_over)| Speed {
            writes: left_over + self.recorded - unfinished,
            took: runner.clocks.since(began),
        });
        so_far.filter(|speed| speed.writes > 0).unwrap_or(self.earlier)
    }

    fn may_go_on(&self, runner: &Runner) -> bool {
        !self.is_outdated(runner) && !runner.interrupt.is_raised()
    }
}

/// How many of these writes the next push records.
fn size(kinds: impl Iterator<Item = Kind>, speed: Speed, is_guarded: bool, instalment: usize) -> usize {
    // With the plugin, even a first part lasts until the site's speed is known and another push is made.
    let least = if is_guarded { instalment * 2 } else { instalment };
    // An upload takes many times as long as another write, and an unguarded insert can cost a hold.
    let is_rationed = |kind: Kind| kind == Kind::Upload || (kind.inserts() && !is_guarded);
    let mut rationed = 0;
    let fitting = kinds.take(speed.writes_within(INSTALMENT_TIME).max(least)).take_while(|&kind| {
        rationed += usize::from(is_rationed(kind));
        rationed <= instalment
    });
    fitting.count()
}

/// The posts of a reserve miss the next wave, which can cost a push. So none is kept for a short wait, or if
/// the next wave would be too small to keep the site busy during that push in turn.
fn worthwhile_reserve(during_a_push: usize, wave: usize, instalment: usize) -> usize {
    let reserve = during_a_push.min(instalment * 3 / 2);
    if wave > instalment && reserve >= instalment / 6 && wave >= reserve * 3 { reserve } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::super::pace::INSTALMENT;
    use super::*;

    #[test]
    fn a_push_records_a_quarter_minute_of_work_but_few_uploads_or_unguarded_inserts() {
        for (kind, each_second, is_guarded, expected) in [
            (Kind::Create, 0, false, 300),
            (Kind::Create, 100, false, 300),
            (Kind::Term, 100, false, 300),
            (Kind::Publish, 0, false, 300),
            (Kind::Publish, 100, false, 1500),
            (Kind::Create, 0, true, 600),
            (Kind::Create, 100, true, 1500),
            (Kind::Upload, 100, true, 300),
        ] {
            let speed = Speed { writes: each_second, took: Duration::from_secs(1) };
            let found = size(std::iter::repeat_n(kind, 2000), speed, is_guarded, INSTALMENT);
            assert_eq!(found, expected, "{kind:?} at {each_second} a second");
        }
    }

    #[test]
    fn only_a_large_wave_before_a_slow_push_keeps_a_reserve() {
        for (during_a_push, wave, expected) in
            [(60, 300, 0), (60, 301, 60), (49, 2000, 0), (400, 1199, 0), (400, 1200, 400), (2500, 2000, 450)]
        {
            assert_eq!(worthwhile_reserve(during_a_push, wave, INSTALMENT), expected);
        }
    }
}
