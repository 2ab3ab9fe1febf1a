//! The first part of a simulation: runs and people in any order, while anything can fail.

use std::rc::Rc;
use std::time::Duration;

use slotpress::jobs::publish::Job;
use tokio::time::sleep;

use crate::people::{authors, editors, operators};
use crate::runner::Runner;
use crate::world::World;

pub const PUBLISH: Job = Job::Publish { wait: Duration::ZERO };

pub async fn rage(world: &Rc<World>) {
    let (dice, settle) = (&world.dice, world.setup.settle);
    authors::begin(world);
    for _ in 0..dice.pick(&[2, 3, 4, 8]) {
        start_runners(world);
        for _ in 0..=dice.below(3) {
            let longest =
                dice.pick(&[Duration::from_secs(2), Duration::from_secs(20), settle / 2, settle * 2]);
            sleep(dice.up_to(longest)).await;
            match dice.below(7) {
                0 | 1 => authors::revise(world),
                2 | 3 => editors::edit(world),
                4 | 5 => operators::act(world),
                _ => editors::run_cron(world),
            }
        }
    }
}

fn start_runners(world: &Rc<World>) {
    let first = Runner::new(world, None);
    // Two jobs of one CI run have the same agent.
    let rivals = (0..world.dice.pick(&[0, 0, 0, 1, 1, 2]))
        .map(|_| Runner::new(world, world.dice.chance(50).then_some(&first.agent)));
    for runner in rivals.chain([Rc::clone(&first)]) {
        let job = match world.dice.below(12) {
            0 => Job::Reconcile,
            1 => Job::Publish { wait: Duration::from_secs(270) },
            _ => PUBLISH,
        };
        world.spawn(async move { drop(runner.run(job).await) });
    }
}
