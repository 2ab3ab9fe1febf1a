//! The first part of a simulation: runs and people in any order, while anything can fail.

use std::rc::Rc;
use std::time::Duration;

use slotpress::jobs::publish::Job;
use tokio::time::sleep;

use crate::people::{admins, approvers, authors, editors, maintainers, operators, pullers};
use crate::runner::Runner;
use crate::world::World;

pub const PUBLISH: Job = Job::Publish { wait: Duration::ZERO };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Revision,
    Edit,
    Decision,
    Cron,
    Pull,
    /// A fault that lasts, and concerns some posts only.
    Trouble,
    Unlisting,
    Restore,
    /// A force-push or a revert.
    Rewind,
}

impl Event {
    pub const USUAL: [Self; 7] = {
        use Event::*;
        [Revision, Revision, Edit, Edit, Decision, Decision, Cron]
    };
    /// Each with the percentage of seeds that have it.
    pub const RARE: [(Self, usize); 5] = [
        (Self::Pull, 25),
        (Self::Trouble, 20),
        (Self::Unlisting, 10),
        (Self::Restore, 12),
        (Self::Rewind, 15),
    ];
}

pub async fn rage(world: &Rc<World>) {
    let (dice, settle) = (&world.dice, world.setup.settle);
    let mut backups = admins::Backups::default();
    authors::begin(world);
    for _ in 0..dice.pick(&[2, 3, 4, 8]) {
        backups.take(world);
        start_runners(world);
        for _ in 0..=dice.below(3) {
            let longest =
                dice.pick(&[Duration::from_secs(2), Duration::from_secs(20), settle / 2, settle * 2]);
            sleep(dice.up_to(longest)).await;
            match dice.pick(&world.setup.events) {
                Event::Revision => authors::revise(world),
                Event::Edit => editors::edit(world),
                Event::Decision => operators::act(world),
                Event::Cron => editors::run_cron(world),
                Event::Pull => pullers::pull_any(world).await,
                Event::Trouble => admins::cause_trouble(world),
                Event::Unlisting => admins::unlist(world),
                Event::Restore => backups.restore(world).await,
                Event::Rewind => maintainers::rewind(world),
            }
            approvers::review(world);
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
