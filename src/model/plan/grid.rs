//! The grid of slots, and which of them are taken.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate, TimeZone};

use super::{World, slot_owners};
use crate::model::config::Config;
use crate::model::content::Post;
use crate::model::ledger::Kind;
use crate::support::clock::Time;

/// A time that a clock change skips is no slot that day, and one that it repeats counts the first time.
pub fn slots_on(day: NaiveDate, config: &Config) -> impl Iterator<Item = Time> + use<'_> {
    let instant = move |clock| config.timezone.from_local_datetime(&day.and_time(clock)).earliest();
    let times = config.grid.iter().filter(move |(_, days)| days.contains(day.weekday()));
    times.map(|(&clock, _)| clock).filter_map(instant).map(|time| time.to_utc())
}

/// The time of a post that was written in WordPress, or is on its schedule. Its `date` claims no slot, so
/// that no editor's choice can stop a post of git's; but the time is not free either.
pub fn occupied_by(world: &World, post: &Post) -> Option<Time> {
    let history = world.ledger.history(&post.id);
    let is_sites_own = || history.operations().all(|operation| operation.kind != Kind::Create);
    post.timing.instant().filter(|_| history.binding().is_some_and(|it| it.is_scheduled() || is_sites_own()))
}

/// The slots that a file or a record claims or occupies. `broken` is what could be read of the files with errors.
pub fn taken(world: &World, broken: &[Post]) -> BTreeSet<Time> {
    let posts = world.posts().chain(broken.iter().filter(|post| post.is_for(&world.site.name)));
    let times = posts.filter_map(|post| post.timing.claim().or_else(|| occupied_by(world, post)));
    times.chain(slot_owners(world).into_keys()).collect()
}

/// `None` without a grid.
pub fn next_free(config: &Config, now: Time, taken: &BTreeSet<Time>) -> Option<Time> {
    config.grid.first_key_value()?;
    let days = now.with_timezone(&config.timezone).date_naive().iter_days();
    days.flat_map(|day| slots_on(day, config)).find(|slot| *slot > now && !taken.contains(slot))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn berlin() -> Config {
        Config::parse("timezone = 'Europe/Berlin'\nslots = ['02:30', '07:30']").unwrap()
    }

    fn utc(text: &str) -> Time {
        format!("{text}:00Z").parse().unwrap()
    }

    #[test]
    fn the_grid_follows_the_wall_clock_across_its_changes() {
        let on = |day: &str| Vec::from_iter(slots_on(day.parse().unwrap(), &berlin()));
        assert_eq!(on("2031-03-29"), ["2031-03-29T01:30", "2031-03-29T06:30"].map(utc));
        assert_eq!(on("2031-03-30"), ["2031-03-30T05:30"].map(utc));
        assert_eq!(on("2031-10-26"), ["2031-10-26T00:30", "2031-10-26T06:30"].map(utc));
    }

    #[test]
    fn the_next_free_slot_is_neither_past_nor_taken_nor_skipped() {
        let taken = BTreeSet::from([utc("2031-03-29T06:30")]);
        assert_eq!(next_free(&berlin(), utc("2031-03-29T01:30"), &taken), Some(utc("2031-03-30T05:30")));
        assert_eq!(
            next_free(&Config { grid: Default::default(), ..berlin() }, Time::default(), &taken),
            None
        );
    }
}
