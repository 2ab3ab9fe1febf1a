//! How hard a run may press the site.

use std::collections::BTreeSet;
use std::time::Duration;

use super::races::Month;
use crate::io::wordpress::BATCH_LIMIT;
use crate::support::clock::Time;

const MAX_REQUESTS: usize = 4;
/// Under nginx's default limit of 1 MB.
const MAX_BATCH_BYTES: usize = 900_000;
const FIRST_PAUSE: Duration = Duration::from_millis(400);
const MAX_DOUBLINGS: u32 = 6;

#[derive(Clone, Debug)]
pub struct Pace {
    /// How many may be under way at once.
    pub requests: usize,
    pub batch_items: usize,
    pub batch_bytes: usize,
    /// No wave is recorded before this time.
    pub resume_at: Option<Time>,
    /// The months for which an upload has been stored, so that their folders exist.
    pub folders: BTreeSet<Month>,
    troubled_waves: u32,
}

impl Default for Pace {
    fn default() -> Self {
        let (batch_items, batch_bytes) = (BATCH_LIMIT, MAX_BATCH_BYTES);
        Self {
            requests: MAX_REQUESTS,
            batch_items,
            batch_bytes,
            resume_at: None,
            folders: BTreeSet::new(),
            troubled_waves: 0,
        }
    }
}

impl Pace {
    /// Halves later batches, after a request of this size was turned away.
    pub fn split(&mut self, items: usize, bytes: usize) {
        self.batch_items = self.batch_items.min(items / 2).max(1);
        self.batch_bytes = self.batch_bytes.min(bytes / 2);
    }

    /// Lightens the load, after a reply so slow that the next might time out.
    pub fn ease(&mut self, items: usize) {
        self.requests = (self.requests / 2).max(1);
        if items > 1 {
            self.batch_items = self.batch_items.min(items / 2);
        }
    }

    /// After a wave with a refusal or an unknown outcome. `chance` spreads out rival runners.
    pub fn back_off(&mut self, now: Time, chance: u64) {
        let pause = FIRST_PAUSE * (1 << self.troubled_waves.min(MAX_DOUBLINGS));
        self.troubled_waves += 1;
        self.requests = 1;
        self.resume_at = self.resume_at.max(Some(now + pause + pause * (chance % 100) as u32 / 200));
    }

    /// After a wave that went well.
    pub fn recover(&mut self) {
        self.troubled_waves = 0;
        self.requests = (self.requests + 1).min(MAX_REQUESTS);
    }
}
