//! The site's clock, as its replies show it.
//!
//! A run keeps this time, so that every runner's records are on one clock, the one of `modified_gmt`.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use chrono::TimeDelta;

use crate::support::clock::{Clock, Time};
use crate::support::problem::Problem;

/// Past this difference, nothing but a take-down is written.
pub const MAX_SKEW: TimeDelta = TimeDelta::minutes(5);
/// Servers date a reply by a reading that may be a moment old.
const SLACK: TimeDelta = TimeDelta::milliseconds(250);

/// Until a reply says otherwise, it shows the runner's own time.
pub struct SiteClock {
    own: Rc<dyn Clock>,
    skew: Cell<TimeDelta>,
}

impl SiteClock {
    pub fn new(own: Rc<dyn Clock>) -> Self {
        Self { own, skew: Cell::default() }
    }

    /// The time on the runner's clock.
    pub fn own(&self) -> Time {
        self.own.now()
    }

    /// How long ago the runner's clock showed `then`.
    pub fn since(&self, then: Time) -> Duration {
        (self.own() - then).to_std().unwrap_or_default()
    }

    /// How far the site's clock is ahead of the runner's.
    pub fn skew(&self) -> TimeDelta {
        self.skew.get()
    }

    /// The time that both clocks had reached when the runner's showed `own`.
    pub fn on_both(&self, own: Time) -> Time {
        own + self.skew().min(TimeDelta::zero())
    }

    /// From now on shows the time that both clocks have reached.
    pub fn keep_to_both(&self) {
        self.skew.set(self.skew().min(TimeDelta::zero()));
    }

    /// Takes in the date of a reply that has just come, to a request made at `asked` on the runner's clock.
    pub(super) fn observe(&self, date: Time, asked: Time) {
        self.skew.set(revised(self.skew(), date, asked, self.own()));
    }

    pub fn is_far_off(&self) -> bool {
        self.skew().abs() > MAX_SKEW
    }

    pub fn problem(&self) -> Option<Problem> {
        self.is_far_off().then(|| {
            let [own, site] = [self.own(), self.now()].map(|time| time.format("%F %T UTC"));
            Problem::new(format!(
                "this runner's clock says {own} and the site's clock says {site}, so nothing but take-downs is written"
            ))
            .hint("set the wrong one, and turn on time synchronisation (NTP); they may differ by five minutes")
        })
    }
}

/// The skew stands unless the reply rules it out. Then it is the least that the reply allows, so that the
/// site's clock is never read as later than it is.
fn revised(skew: TimeDelta, date: Time, asked: Time, answered: Time) -> TimeDelta {
    let (least, most) = (date - answered, date + TimeDelta::seconds(1) - asked);
    if (least - SLACK..=most + SLACK).contains(&skew) { skew } else { least }
}

#[async_trait(?Send)]
impl Clock for SiteClock {
    fn now(&self) -> Time {
        self.own() + self.skew()
    }

    async fn sleep(&self, duration: Duration) {
        self.own.sleep(duration).await;
    }

    fn random(&self) -> u64 {
        self.own.random()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_reply_that_rules_the_skew_out_changes_it() {
        let at = |seconds| Time::default() + TimeDelta::seconds(seconds);
        for (skew, date, asked, answered, expected) in [
            (0, 100, 100, 100, 0),
            (0, 130, 100, 160, 0),
            (0, 220, 100, 101, 119),
            (0, 100, 220, 221, -121),
            (-121, 100, 220, 220, -120),
            (-120, 100, 200, 260, -120),
        ] {
            let found = revised(TimeDelta::seconds(skew), at(date), at(asked), at(answered));
            assert_eq!(found.num_seconds(), expected, "{skew} with {date} between {asked} and {answered}");
        }
    }
}
