//! `publish --wait`: sleeping until just ahead of each slot in the window.

use std::time::Duration;

use super::Engine;
use crate::model::plan::{self, Stop, World, wanted};
use crate::support::clock::Time;
use crate::support::problem::Result;

/// How often a waiting run looks for what has been merged since.
const POLL: Duration = Duration::from_secs(60);

impl Engine<'_> {
    /// `opened` is when the first fetch began.
    pub(super) async fn publish_within(&mut self, opened: Time, wait: Duration) -> Result<()> {
        if wait.is_zero() {
            return self.publish(None).await;
        }
        let (last_slot, mut fetch_began, mut announced) = (opened + wait, opened, None);
        loop {
            let fetch_took = (self.clock.now() - fetch_began).to_std().unwrap_or_default();
            let lead = lead(fetch_took, self.journal.site().settle);
            let passed = self.publish(Some((lead, last_slot))).await;
            let next = next_slot(&self.journal.world(), self.pass.started).filter(|&slot| slot <= last_slot);
            let Some(slot) = next else { return passed };
            self.carry_on()?;
            // The site may well be back by the slot.
            if let Err(problem) = passed {
                (self.progress)(&format!("{}: will try again: {}", self.journal.site().name, problem.cause));
                self.journal.rescue().await?;
            }
            if announced.replace(slot) != Some(slot) {
                let local = slot.with_timezone(&self.journal.snapshot().config.timezone);
                (self.progress)(&format!(
                    "{}: waiting for {}",
                    self.journal.site().name,
                    local.format("%F %T %Z")
                ));
            }
            // A little inside the lead, so that the next pass's own lead is sure to reach the slot.
            let ahead = slot - lead.min(self::lead(Duration::ZERO, self.journal.site().settle).max(lead / 2));
            let wake = if self.pass.started + lead < slot { ahead } else { slot };
            self.interrupt.pause(self.clock.sleep_until(wake.min(self.clock.now() + POLL))).await;
            self.carry_on()?;
            fetch_began = self.clock.now();
            self.journal.refresh().await?;
        }
    }
}

/// Time enough to fetch, prepare and push, and well inside the half of `settle` that a record lasts.
fn lead(fetch_took: Duration, settle: Duration) -> Duration {
    (Duration::from_secs(2) + fetch_took * 12).min(settle * 2 / 5)
}

/// The first slot after `after` of a post that is not live and that nobody needs to act on.
fn next_slot(world: &World, after: Time) -> Option<Time> {
    let conflicts = plan::conflicts(world);
    let slots = world.posts().filter(|post| wanted::goes_live(post)).filter_map(|post| {
        let slot = post.timing.instant().filter(|&slot| slot > after)?;
        let is_live = world.ledger.binding(&post.id).is_some_and(|binding| binding.is_live());
        let stop = world.verdict(&post.id, &conflicts).stop;
        (!is_live && matches!(stop, None | Some(Stop::Pending(..) | Stop::Waiting(_)))).then_some(slot)
    });
    slots.min()
}
