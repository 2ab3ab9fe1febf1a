//! `publish --wait`: sleeping until just ahead of each slot in the window.

use std::time::Duration;

use super::agenda::LookAhead;
use super::pace::Pace;
use super::pass;
use super::runner::Runner;
use crate::model::plan::{self, Stop, World};
use crate::support::clock::Time;
use crate::support::problem::Result;

/// How often a waiting run looks for what has been merged since.
const POLL: Duration = Duration::from_secs(60);

/// Makes a pass now, and more until no slot is left within `wait`. `began` is when the first fetch did.
pub async fn publish_within(runner: &mut Runner<'_>, began: Time, wait: Duration) -> Result<()> {
    let mut pace = Pace::default();
    if wait.is_zero() {
        return pass::publish(runner, &mut pace, None).await;
    }
    let (last_slot, mut fetch_began, mut announced) = (began + wait, began, None);
    loop {
        let pass_began = runner.clocks.own();
        let lead =
            lead((pass_began - fetch_began).to_std().unwrap_or_default(), runner.journal.site().settle);
        let passed = pass::publish(runner, &mut pace, Some(LookAhead { lead, last_slot })).await;
        let pass_began = runner.clocks.on_both(pass_began);
        let next = next_slot(&runner.journal.world(), pass_began).filter(|&slot| slot <= last_slot);
        let Some(slot) = next else { return passed };
        runner.check_may_go_on()?;
        // The site may well be back by the slot.
        if let Err(problem) = passed {
            runner.say(&format!("will try again: {}", problem.cause));
            runner.journal.rescue().await?;
        }
        if announced.replace(slot) != Some(slot) {
            let local = slot.with_timezone(&runner.journal.snapshot().config.timezone);
            runner.say(&format!("waiting for {}", local.format("%F %T %Z")));
        }
        // Wakes a little inside the lead, so that the slot is within the next pass's own lead too.
        let shortest_lead = self::lead(Duration::ZERO, runner.journal.site().settle);
        let ahead = slot - lead.min(shortest_lead.max(lead / 2));
        let wake = if pass_began + lead < slot { ahead } else { slot };
        let left = (wake - runner.clocks.on_both(runner.clocks.own())).to_std().unwrap_or_default();
        runner.interrupt.pause(runner.clock.sleep_until(runner.clock.now() + left.min(POLL))).await;
        runner.check_may_go_on()?;
        fetch_began = runner.clocks.own();
        runner.journal.refresh().await?;
    }
}

/// How long before a slot to wake: time enough to fetch, prepare and push, yet well inside
/// the half of `settle` that a record lasts.
fn lead(fetch_took: Duration, settle: Duration) -> Duration {
    (Duration::from_secs(2) + fetch_took * 12).min(settle * 2 / 5)
}

/// The first slot or expiry after `after` that a run can act on, with no help from a person.
fn next_slot(world: &World, after: Time) -> Option<Time> {
    let conflicts = plan::conflicts(world);
    let slots = world.posts().filter(|post| post.goes_live_at(after)).filter_map(|post| {
        if world.ledger.history(&post.id).status_on_site().is_some_and(|status| status.is_live()) {
            return post.expires;
        }
        let slot = post.timing.instant().filter(|&slot| slot > after)?;
        let stop = world.verdict(&post.id, &conflicts).stop;
        matches!(stop, None | Some(Stop::Pending(..) | Stop::Waiting(_))).then_some(slot)
    });
    slots.min()
}
