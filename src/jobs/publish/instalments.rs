//! Records a large wave a part at a time, so that each push is under way while the part before it is sent.

use std::collections::VecDeque;
use std::time::Duration;

use super::pace::{self, WAVE_TIME};
use super::runner::Runner;
use crate::io::journal::{Intent, Recorded};
use crate::io::wordpress::Write;
use crate::model::ledger::Kind;
use crate::support::clock::Time;
use crate::support::problem::Result;

/// With the plugin, a push records this much work. GitHub asks for no more than six pushes a minute.
const GUARDED_TIME: Duration = Duration::from_secs(15);

pub struct Instalments {
    waiting: VecDeque<Intent<Write>>,
    /// How long the plugin keeps a key, if it is enforcing.
    guarded_for: Option<Duration>,
    /// [`Journal::refreshes`](crate::io::journal::Journal::refreshes) when the wave was planned.
    planned_at: usize,
    /// When the first push had landed.
    began: Option<Time>,
    push_took: Duration,
    recorded: usize,
    last_size: usize,
    /// A push lost its race, so the journal has moved to a newer tip.
    pub is_overtaken: bool,
}

impl Instalments {
    pub fn new(runner: &Runner, intents: Vec<Intent<Write>>, guarded_for: Option<Duration>) -> Self {
        Self {
            waiting: intents.into(),
            guarded_for,
            planned_at: runner.journal.refreshes(),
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

    /// Whether the journal has read the remote again since the plan, as after a push without a reply.
    pub fn is_outdated(&self, runner: &Runner) -> bool {
        runner.journal.refreshes() != self.planned_at
    }

    /// Whether to record more now, while `unfinished` writes are queued or under way. It is done as late as
    /// keeps the site busy, since a runner that is killed leaves a hold for each create that it never sent.
    pub fn is_next_due(&self, runner: &Runner, unfinished: usize) -> bool {
        let (done, took) = self.so_far(runner, unfinished);
        let during_a_push = pace::writes_within(self.push_took * 3 / 2, done, took);
        !self.waiting.is_empty()
            && !self.is_outdated(runner)
            && !runner.interrupt.is_raised()
            && took < WAVE_TIME * 2
            && unfinished <= during_a_push.min(self.last_size)
    }

    /// Gives no writes if the push was overtaken.
    pub async fn record_next(
        &mut self,
        runner: &mut Runner<'_>,
        unfinished: usize,
    ) -> Result<Vec<Recorded<Write>>> {
        let (done, took) = self.so_far(runner, unfinished);
        let guarded = self.guarded_for.map_or(0, |_| pace::writes_within(GUARDED_TIME, done, took));
        // An upload takes many times as long as another write.
        let mut uploads = 0;
        let size = self.waiting.iter().take(guarded.max(runner.instalment)).take_while(|intent| {
            uploads += usize::from(intent.operation.kind == Kind::Upload);
            uploads <= runner.instalment
        });
        let size = size.count();
        let (intents, asked) = (self.waiting.drain(..size).collect(), runner.clocks.own());
        let writes = runner.journal.record(intents, self.guarded_for).await?;
        self.push_took = runner.clocks.since(asked);
        self.began.get_or_insert(runner.clocks.own());
        self.is_overtaken = writes.is_none();
        let writes = writes.unwrap_or_default();
        (self.recorded, self.last_size) = (self.recorded + writes.len(), writes.len());
        runner.attempts.extend(writes.iter().map(|write| write.nonce().clone()));
        Ok(writes)
    }

    /// How many writes have ended, and in what time.
    fn so_far(&self, runner: &Runner, unfinished: usize) -> (usize, Duration) {
        let took = self.began.map(|began| runner.clocks.since(began));
        (self.recorded - unfinished, took.unwrap_or_default())
    }
}
