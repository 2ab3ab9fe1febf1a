//! Time and chance, behind a seam so that a simulator can replay a run.

use std::time::Duration;

use async_trait::async_trait;
use chrono::{DateTime, SubsecRound, Utc};

pub type Time = DateTime<Utc>;

#[async_trait(?Send)]
pub trait Clock {
    fn now(&self) -> Time;

    async fn sleep(&self, duration: Duration);

    /// Bits that no other runner will draw.
    fn random(&self) -> u64;

    /// Never returns before `time`, even if the wall clock is set back meanwhile.
    async fn sleep_until(&self, time: Time) {
        while self.now() < time {
            self.sleep((time - self.now()).to_std().unwrap_or_default()).await;
        }
    }

    /// Now, in whole seconds, for a record.
    fn stamp(&self) -> Time {
        self.now().trunc_subsecs(0)
    }

    /// Sixteen random hex digits, for an id.
    fn random_hex(&self) -> String {
        format!("{:016x}", self.random())
    }
}

pub struct SystemClock;

#[async_trait(?Send)]
impl Clock for SystemClock {
    fn now(&self) -> Time {
        Utc::now()
    }

    async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
    }

    fn random(&self) -> u64 {
        getrandom::u64().expect("the operating system supplies random numbers")
    }
}
