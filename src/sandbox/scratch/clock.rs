//! A clock that can be set forward, so that `demo` and `drill` need not wait for `settle` in real time.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use chrono::TimeDelta;

use crate::io::http::{Failure, Request, Response, Transport};
use crate::support::clock::{Clock, SystemClock, Time};

pub struct WoundClock {
    ahead: Cell<TimeDelta>,
    /// How many times faster than real time a sleep passes.
    haste: u32,
}

impl WoundClock {
    /// Sleeps take their full time, since the pauses between requests protect a real site.
    pub fn steady() -> Self {
        Self { ahead: Cell::default(), haste: 1 }
    }

    /// Sleeps are shortened, since the stand-in needs no pauses.
    pub fn hasty() -> Self {
        Self { haste: 100, ..Self::steady() }
    }

    /// Sets the clock forward to this time. An earlier time changes nothing.
    pub fn wind_to(&self, time: Time) {
        self.ahead.set(self.ahead.get().max(time - SystemClock.now()));
    }
}

#[async_trait(?Send)]
impl Clock for WoundClock {
    fn now(&self) -> Time {
        SystemClock.now() + self.ahead.get()
    }

    async fn sleep(&self, duration: Duration) {
        let end = self.now() + duration;
        SystemClock.sleep(duration / self.haste).await;
        self.wind_to(end);
    }

    fn random(&self) -> u64 {
        SystemClock.random()
    }
}

/// Takes the date off every reply. A run keeps the site's time, which would undo the winding.
pub struct Undated(pub Rc<dyn Transport>);

#[async_trait(?Send)]
impl Transport for Undated {
    async fn send(&self, request: Request) -> Result<Response, Failure> {
        let mut response = self.0.send(request).await?;
        response.headers_mut().remove(http::header::DATE);
        Ok(response)
    }
}
