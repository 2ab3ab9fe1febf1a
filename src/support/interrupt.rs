//! Lets a signal handler or a test ask a run to stop early.

use std::time::Duration;

use tokio::sync::watch;

use crate::support::clock::Clock;

/// A flag that stays raised. All clones share it.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(watch::Sender<bool>);

impl Interrupt {
    pub fn raise(&self) {
        self.0.send_replace(true);
    }

    pub fn is_raised(&self) -> bool {
        *self.0.borrow()
    }

    /// Waits until the interrupt is raised.
    pub async fn raised(&self) {
        // This holds the sender, so the channel cannot close.
        let _ = self.0.subscribe().wait_for(|&is_raised| is_raised).await;
    }

    /// Awaits `work`, but gives it up, with `None`, once `grace` has passed since an interrupt.
    pub async fn allow<T>(
        &self,
        work: impl Future<Output = T>,
        grace: Duration,
        clock: &dyn Clock,
    ) -> Option<T> {
        let patience = async {
            self.raised().await;
            clock.sleep(grace).await;
        };
        tokio::select! {
            biased;
            done = work => Some(done),
            () = patience => None,
        }
    }

    /// Awaits `wait`, but returns at once on an interrupt.
    pub async fn pause(&self, wait: impl Future<Output = ()>) {
        tokio::select! {
            biased;
            () = self.raised() => {}
            () = wait => {}
        }
    }
}
