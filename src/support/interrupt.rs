//! A request, from a signal or a test, that a run wind down.

use std::time::Duration;

use tokio::sync::watch;

use crate::support::clock::Clock;

#[derive(Clone, Debug, Default)]
pub struct Interrupt(watch::Sender<bool>);

impl Interrupt {
    pub fn raise(&self) {
        self.0.send_replace(true);
    }

    pub fn is_raised(&self) -> bool {
        *self.0.borrow()
    }

    pub async fn raised(&self) {
        // This holds the sender, so the channel cannot close.
        let _ = self.0.subscribe().wait_for(|&is_raised| is_raised).await;
    }

    /// `None` if `work` has not finished within `grace` of the interrupt.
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

    /// Waits, but not through an interrupt.
    pub async fn pause(&self, wait: impl Future<Output = ()>) {
        tokio::select! {
            biased;
            () = self.raised() => {}
            () = wait => {}
        }
    }
}
