//! Tokio's paused time, and seeded nonces.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use chrono::TimeDelta;
use slotpress::support::clock::{Clock, Time};

use crate::dice::Dice;
use crate::sabotage::Sabotage;
use crate::world::World;

/// Every loop of the engine reads the clock, so this ends even one that never waits.
const MAX_READINGS: u32 = 20_000;

pub struct FakeClock {
    world: Rc<World>,
    /// How far it is ahead of the site's clock, which is right.
    skew: TimeDelta,
    dice: Dice,
    readings: Cell<u32>,
}

impl FakeClock {
    pub fn exact(world: &Rc<World>) -> Self {
        Self::new(world, TimeDelta::zero())
    }

    pub fn new(world: &Rc<World>, skew: TimeDelta) -> Self {
        let seed = match world.sabotage {
            Some(Sabotage::SharedNonces) => world.now().timestamp() as u64,
            _ => world.dice.bits(),
        };
        Self { world: Rc::clone(world), skew, dice: Dice::new(seed), readings: 0.into() }
    }
}

#[async_trait(?Send)]
impl Clock for FakeClock {
    fn now(&self) -> Time {
        assert!(self.readings.replace(self.readings.get() + 1) < MAX_READINGS, "a run loops for ever");
        self.world.now() + self.skew
    }

    async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
    }

    fn random(&self) -> u64 {
        self.dice.bits()
    }
}
