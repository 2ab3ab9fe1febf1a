//! A git remote in memory: a compare-and-swap, at the far end of a bad line.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use slotpress::io::git::{Change, Pushed, Remote, Snapshot};
use slotpress::model::ledger::Record;
use slotpress::model::ledger::file::{self, Parsed};
use slotpress::support::problem::{Problem, Result};
use tokio::time::sleep;

use crate::checker::AttemptId;
use crate::people::authors;
use crate::repository::Proposal;
use crate::runner::Runner;
use crate::sabotage::{Sabotage, forgery};
use crate::world::World;

const LATENCY: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Fault {
    Refused,
    Lost,
    ReplyLost,
    /// The reply may come when the records' time to be sent has run out.
    ReplySlow,
    /// No reply, and the push arrives after the runner has moved on.
    Late,
    /// It lands on the ledger branch, and the runner then finds that the publishing branch has moved.
    Outdated,
}

pub struct FakeRemote {
    runner: Rc<Runner>,
}

impl FakeRemote {
    pub fn new(runner: &Rc<Runner>) -> Self {
        Self { runner: Rc::clone(runner) }
    }

    fn note_attempts(&self, proposal: &Proposal) {
        for (_, parsed) in &proposal.changes {
            if let Parsed::Record(_, Record::Operation(operation)) = parsed
                && let Some(last) = operation.attempts.last()
                && last.outcomes.is_empty()
                && last.agent == self.runner.agent
            {
                let attempt = AttemptId::of(operation, operation.attempts.len() - 1);
                self.runner
                    .attempts
                    .borrow_mut()
                    .insert(operation.id.clone(), (attempt, self.runner.world.now()));
            }
        }
    }

    fn land_after(&self, delay: Duration, proposal: Proposal) {
        let (world, base) = (Rc::clone(&self.runner.world), self.runner.base.get());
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
        let pushed = swap(world, self.runner.base.get(), proposal);
        if pushed == Pushed::Landed && fault == Some(Fault::Outdated) && world.setup.has_ledger_branch {
            authors::revise(world);
            world.count("push was outdated");
            return Ok(Pushed::Outdated);
        }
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
        self.runner.base.set(tip.number);
        let snapshot = Snapshot::new(tip.name(), world.config.clone(), forgery::files_shown(world, &tip));
        // With nothing lost, to compare the marker would only cost time.
        if Arc::ptr_eq(&tip.files, &tip.branches) || world.sabotage == Some(Sabotage::HiddenMarker) {
            return Ok(snapshot);
        }
        let snapshot = snapshot.with_marker(&*tip.marked, file::ROOT, world.setup.has_ledger_branch)?;
        for (files, what) in
            [(&snapshot.lost, "git gave back lost files"), (&snapshot.carried, "git carried a decision")]
        {
            if !files.is_empty() {
                world.count(what);
            }
        }
        Ok(snapshot)
    }

    async fn push(&mut self, changes: &[Change], message: &str) -> Result<Pushed> {
        let (world, proposal) = (&self.runner.world, Proposal::of_runner(changes, message));
        self.runner.step().await;
        self.note_attempts(&proposal);
        sleep(world.dice.up_to(LATENCY)).await;
        let fault = world.strikes(world.setup.git_faults).then(|| world.dice.pick(&world.setup.remote));
        let pushed = self.carry(proposal, fault).await;
        self.runner
            .note(|| format!("pushed on commit {}: {pushed:?}, fault {fault:?}", self.runner.base.get()));
        self.runner.step().await;
        match pushed {
            Ok(Pushed::Landed) => self.runner.base.update(|base| base + 1),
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
