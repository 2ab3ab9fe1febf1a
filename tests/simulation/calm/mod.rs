//! The second part of a simulation: faults stop, and people end every hold by the book.

mod remedies;
mod survey;
mod troubles;

use std::rc::Rc;

use slotpress::jobs::publish::{Job, Summary};
use tokio::time::sleep;

use self::remedies::Remedies;
use crate::checker::{Promise, Verdict, Violation};
use crate::people::operators::Checkout;
use crate::people::{authors, editors};
use crate::runner::Runner;
use crate::storm::PUBLISH;
use crate::world::World;

/// One remedy can uncover the next hold, but not for ever.
const MAX_ROUNDS: usize = 12;

pub async fn settle(world: &Rc<World>) -> Verdict {
    world.is_calm.set(true);
    world.come_to_rest().await;
    world.checker.borrow_mut().see_calm();
    world.note(|| "all is calm".to_owned());
    sleep(world.setup.settle * 3).await;
    if world.now() < authors::LAST_SLOT {
        run(world, PUBLISH).await?;
        survey::check_schedule(world, &Checkout::of(world))?;
        sleep((authors::LAST_SLOT - world.now()).to_std().unwrap_or_default()).await;
    }
    if world.dice.chance(50) {
        editors::run_cron(world);
    }
    troubles::outlast(world).await?;
    let mut remedies = Remedies::default();
    for _ in 0..MAX_ROUNDS {
        catch_up(world).await?;
        let checkout = Checkout::of(world);
        let stopped = survey::check_all(world, &checkout)?;
        if world.has_failed() || stopped.is_empty() {
            return Ok(());
        }
        for (post, stop) in stopped {
            remedies.apply(world, &checkout, post, &stop).await?;
        }
    }
    Err(Violation::new(Promise::Remedies, format!("posts are still stopped after {MAX_ROUNDS} remedies")))
}

/// Runs until neither `publish` nor `reconcile` makes a commit. Gives the summary of the last `publish`.
async fn catch_up(world: &Rc<World>) -> Verdict<Summary> {
    const MAX_RUNS: usize = 10;
    let (mut idle_runs, mut published) = (0, Summary::default());
    for job in [PUBLISH, Job::Reconcile].into_iter().cycle().take(MAX_RUNS) {
        let tip = world.repository.borrow().tip().number;
        let summary = run(world, job).await?;
        if job == PUBLISH {
            published = summary;
        }
        idle_runs = if world.repository.borrow().tip().number == tip { idle_runs + 1 } else { 0 };
        if idle_runs == 2 {
            return Ok(published);
        }
    }
    Err(Violation::new(Promise::RunsEnd, "every further run makes a commit"))
}

async fn run(world: &Rc<World>, job: Job) -> Verdict<Summary> {
    let ended = Runner::new(world, None).run(job).await.expect("nothing kills a runner now");
    let promise =
        if world.host.borrow().troubles.is_empty() { Promise::RunsEnd } else { Promise::OnlyItself };
    let summary = ended.and_then(|summary| summary.error.clone().map_or(Ok(summary), Err));
    summary.map_err(|error| Violation::new(promise, format!("a whole run failed: {error:?}")))
}
