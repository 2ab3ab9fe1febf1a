//! A git remote in memory: a compare-and-swap, at the far end of a bad line.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use slotpress::io::git::{Change, Pushed, Remote, Snapshot};
use slotpress::model::ledger::file::{self, Parsed};
use slotpress::model::ledger::{Action, Decision, Record};
use slotpress::support::files::MemoryFiles;
use slotpress::support::problem::{Problem, Result};
use tokio::time::sleep;

use super::clock::FakeClock;
use crate::checker::AttemptId;
use crate::people::authors;
use crate::repository::Proposal;
use crate::runner::Runner;
use crate::setup::{SITE, Sabotage};
use crate::world::World;

const LATENCY: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Refused,
    Lost,
    ReplyLost,
    /// The reply may come when the records' time to be sent has run out.
    ReplySlow,
    /// No reply, and the push arrives after the runner has moved on.
    Late,
}

impl Fault {
    pub const ALL: [Self; 5] = [Self::Refused, Self::Lost, Self::ReplyLost, Self::ReplySlow, Self::Late];
}

pub struct FakeRemote {
    runner: Rc<Runner>,
    /// The commit last fetched or landed.
    base: usize,
}

impl FakeRemote {
    pub fn new(runner: &Rc<Runner>) -> Self {
        Self { runner: Rc::clone(runner), base: 0 }
    }

    fn note_attempts(&self, proposal: &Proposal) {
        for (_, parsed) in &proposal.changes {
            if let Parsed::Record(_, Record::Operation(operation)) = parsed
                && let Some(last) = operation.attempts.last()
                && last.outcomes.is_empty()
            {
                let attempt = AttemptId::of(operation, operation.attempts.len() - 1);
                self.runner.attempts.borrow_mut().insert(operation.id.clone(), attempt);
            }
        }
    }

    fn land_after(&self, delay: Duration, proposal: Proposal) {
        let (world, base) = (Rc::clone(&self.runner.world), self.base);
        self.runner.world.spawn(async move {
            sleep(delay).await;
            if swap(&world, base, proposal) == Pushed::Landed {
                world.count("push landed late");
            }
        });
    }

    async fn carry(&self, proposal: Proposal, fault: Option<Fault>) -> Result<Pushed> {
        let world = &self.runner.world;
        let silence = Pushed::Unknown("no answer".to_owned());
        match fault {
            _ if world.sabotage == Some(Sabotage::EarlyReceipt) => {
                self.land_after(world.dice.up_to(LATENCY), proposal);
                return Ok(Pushed::Landed);
            }
            Some(Fault::Refused) => return Err(Problem::new("the remote refused the push")),
            Some(Fault::Lost) => return Ok(silence),
            Some(Fault::Late) => {
                self.land_after(
                    world.dice.up_to(world.dice.pick(&[LATENCY * 3, world.setup.settle])),
                    proposal,
                );
                return Ok(silence);
            }
            _ => {}
        }
        if world.strikes(world.setup.meddling) {
            authors::revise(world);
        }
        let pushed = swap(world, self.base, proposal);
        sleep(world.dice.up_to(if fault == Some(Fault::ReplySlow) { world.setup.settle } else { LATENCY }))
            .await;
        Ok(if fault == Some(Fault::ReplyLost) { silence } else { pushed })
    }
}

#[async_trait(?Send)]
impl Remote for FakeRemote {
    async fn fetch(&mut self) -> Result<Snapshot> {
        let world = &self.runner.world;
        self.runner.step().await;
        let tip = world.repository.borrow().tip();
        sleep(world.dice.up_to(LATENCY)).await;
        if world.strikes(world.setup.git_faults / 2) {
            return Err(Problem::new("the fetch failed"));
        }
        self.runner.note(|| format!("fetched commit {}", tip.number));
        self.base = tip.number;
        let files = match world.sabotage {
            Some(Sabotage::ForgedAbsence) => Arc::new(with_forged_absences(world, &tip.files)),
            _ => Arc::clone(&tip.files),
        };
        Ok(Snapshot::new(format!("{:040}", tip.number), world.config.clone(), files))
    }

    async fn push(&mut self, changes: &[Change], _message: &str) -> Result<Pushed> {
        let (world, proposal) = (&self.runner.world, Proposal::of_changes(changes));
        self.runner.step().await;
        self.note_attempts(&proposal);
        sleep(world.dice.up_to(LATENCY)).await;
        let fault = world.strikes(world.setup.git_faults).then(|| world.dice.pick(&world.setup.remote));
        let pushed = self.carry(proposal, fault).await;
        self.runner.note(|| format!("pushed on commit {}: {pushed:?}, fault {fault:?}", self.base));
        self.runner.step().await;
        match pushed {
            Ok(Pushed::Landed) => self.base += 1,
            Ok(Pushed::Lost) => world.count("push lost a race"),
            _ => {}
        }
        pushed
    }
}

fn swap(world: &World, base: usize, proposal: Proposal) -> Pushed {
    let tip = world.repository.borrow().tip();
    if tip.number == base {
        world.commit(proposal);
        return Pushed::Landed;
    }
    // Git finds a commit that is identical to the tip "up to date".
    if tip.number == base + 1 && tip.proposal == proposal { Pushed::Landed } else { Pushed::Lost }
}

fn with_forged_absences(world: &Rc<World>, files: &MemoryFiles) -> MemoryFiles {
    let (mut files, clock) = (files.clone(), FakeClock::new(world));
    for operation in world.checker.borrow().records.operations.values() {
        let nonces = operation.open_attempts().map(|attempt| attempt.nonce.to_string()).collect();
        let decision = Decision::new(Action::Absent, &operation.post, nonces, "nobody@example.com", &clock);
        files.0.insert(file::decision_path(SITE, &decision), file::text(&decision).into());
    }
    files
}
