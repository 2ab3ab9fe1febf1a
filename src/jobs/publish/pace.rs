//! How hard a run may press the site.

use std::collections::BTreeSet;
use std::time::Duration;

use super::races::Month;
use crate::io::wordpress::BATCH_LIMIT;
use crate::model::ledger::Kind;
use crate::support::clock::Time;

/// The most inserts that one push records on a site without the plugin: a killed runner leaves each a hold.
pub const INSTALMENT: usize = 300;
const MAX_WAVE: usize = 2500;
/// How long a wave should take. What was read for it ages meanwhile, and a post's next step waits.
pub const WAVE_TIME: Duration = Duration::from_secs(30);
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
    /// Of the last wave's writes, without the reads and the push before them. Nil after trouble.
    pub speed: Speed,
    troubled_waves: u32,
    /// How many writes the site takes in [`WAVE_TIME`], once a large wave or a troubled one has shown that.
    wave_writes: Option<usize>,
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
            speed: Speed::default(),
            troubled_waves: 0,
            wave_writes: None,
        }
    }
}

/// So many writes ended in so much time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Speed {
    pub writes: usize,
    pub took: Duration,
}

impl Speed {
    pub fn writes_within(self, span: Duration) -> usize {
        let writes = self.writes as u128 * span.as_millis() / self.took.as_millis().max(1);
        writes.min(MAX_WAVE as u128) as usize
    }
}

impl Pace {
    /// The most writes in a wave that has a step of this kind. Any but a create can cost a read of its own
    /// before the wave starts, so they begin small.
    pub fn room_for(&self, kind: Kind) -> usize {
        self.wave_writes.unwrap_or(if kind == Kind::Create { MAX_WAVE } else { INSTALMENT })
    }

    /// After a wave. A small one is mostly waiting for git, and says little of the site.
    pub fn measure(&mut self, writes: usize, took: Duration) {
        if writes >= INSTALMENT && self.troubled_waves == 0 {
            self.wave_writes = Some(Speed { writes, took }.writes_within(WAVE_TIME).max(INSTALMENT));
        }
    }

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
        (self.requests, self.wave_writes, self.speed) = (1, Some(INSTALMENT), Speed::default());
        self.resume_at = self.resume_at.max(Some(now + pause + pause * (chance % 100) as u32 / 200));
    }

    /// After a wave that went well.
    pub fn recover(&mut self) {
        self.troubled_waves = 0;
        self.requests = (self.requests + 1).min(MAX_REQUESTS);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wave_holds_what_the_site_takes_in_half_a_minute() {
        let mut pace = Pace::default();
        assert_eq!([Kind::Create, Kind::Update].map(|kind| pace.room_for(kind)), [2500, 300]);
        for (writes, seconds, room) in [(600, 20, 900), (5, 1, 900), (300, 200, 300), (300, 0, 2500)] {
            pace.measure(writes, Duration::from_secs(seconds));
            assert_eq!(pace.room_for(Kind::Update), room);
        }
        pace.back_off(Time::default(), 0);
        pace.measure(300, Duration::from_secs(1));
        assert_eq!(pace.room_for(Kind::Create), 300);
    }
}
