//! When scheduled CI jobs start, and how long each waits for a slot.
//!
//! Cron lines are in UTC, with a start for each offset that the time zone uses. So they are right on the
//! night of a clock change too, which lines in local time would not be. A run that starts for the other
//! season's offset finds no slot near, and ends at once.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{NaiveTime, Offset, TimeDelta, Timelike};
use chrono_tz::Tz;

use crate::model::config::{Config, Release};
use crate::support::clock::Time;

/// How late a scheduled job may start and still be on time for its slot.
const LATENESS: TimeDelta = TimeDelta::minutes(23);
/// How long after the first slot's minute the hourly run comes, to make up for a run that CI dropped.
const CATCH_UP: TimeDelta = TimeDelta::minutes(17);
/// When the daily `reconcile` runs, in local time.
const RECONCILE_AT: NaiveTime = NaiveTime::from_hms_opt(3, 41, 0).expect("a valid time");

/// The cron lines of the scheduled workflows.
#[derive(Debug, PartialEq)]
pub struct CiSchedule {
    pub publish: Vec<Cron>,
    pub reconcile: String,
}

#[derive(Debug, PartialEq)]
pub struct Cron {
    pub line: String,
    /// What the line is for, as a comment in the workflow says it.
    pub purpose: String,
}

/// How many minutes a publishing job waits for a coming slot.
pub fn wait(config: &Config, release: Release) -> i64 {
    match release {
        // WordPress does the publishing, except of a post whose slot is too near to schedule there.
        Release::Wordpress => 5,
        Release::Slotpress if config.slots.is_empty() => 60 + LATENESS.num_minutes(),
        Release::Slotpress => 40,
    }
}

impl CiSchedule {
    pub fn of(config: &Config, now: Time) -> Self {
        let offsets = offsets(config.timezone, now);
        let in_utc = |time: NaiveTime| time - offsets.first().copied().unwrap_or_default();
        let minute =
            quiet_minute(in_utc(config.slots.first().copied().unwrap_or_default()) + CATCH_UP).minute();
        let cron =
            |hours, purpose: &str| Cron { line: format!("{minute} {hours} * * *"), purpose: purpose.into() };
        let publish = if config.sites.values().all(|site| site.release == Release::Wordpress) {
            vec![cron("*/6", "confirms what WordPress has published, and repairs a missed schedule")]
        } else if config.slots.is_empty() {
            vec![cron("*", "stays for the coming hour's slots, and catches up")]
        } else {
            let catch_up = cron("*", "catches up, and serves slots off the grid");
            ahead_of(&config.slots, &offsets).into_iter().chain([catch_up]).collect()
        };
        Self { publish, reconcile: quiet_minute(in_utc(RECONCILE_AT)).format("%-M %-H * * *").to_string() }
    }
}

/// Cron lines that start a run shortly before each slot. Starts in the same minute of the hour share a line.
fn ahead_of(slots: &[NaiveTime], offsets: &BTreeSet<TimeDelta>) -> Vec<Cron> {
    let mut lines: BTreeMap<u32, (BTreeSet<u32>, BTreeSet<String>)> = BTreeMap::new();
    for (&slot, &offset) in slots.iter().flat_map(|slot| offsets.iter().map(move |offset| (slot, offset))) {
        let start = quiet_minute(slot - offset - LATENESS);
        let (hours, served) = lines.entry(start.minute()).or_default();
        hours.insert(start.hour());
        served.insert(slot.format("%R").to_string());
    }
    let cron = |(minute, (hours, served)): (u32, (BTreeSet<u32>, BTreeSet<String>))| Cron {
        line: format!("{minute} {} * * *", Vec::from_iter(hours.iter().map(u32::to_string)).join(",")),
        purpose: format!("ahead of {} local time", Vec::from_iter(served).join(", ")),
    };
    lines.into_iter().map(cron).collect()
}

/// The zone's offsets from UTC over the next two years.
fn offsets(zone: Tz, now: Time) -> BTreeSet<TimeDelta> {
    let offset = |day| (now + TimeDelta::days(day)).with_timezone(&zone).offset().fix().local_minus_utc();
    (0..2 * 366).map(|day| TimeDelta::seconds(offset(day).into())).collect()
}

/// The latest minute, up to `time`, that is clear of the top of the hour and of the round minutes, when
/// everybody's jobs start.
fn quiet_minute(mut time: NaiveTime) -> NaiveTime {
    while !(6..55).contains(&time.minute()) || time.minute().is_multiple_of(5) {
        time -= TimeDelta::minutes(1);
    }
    time
}

#[cfg(test)]
mod tests {
    use chrono::TimeZone;

    use super::*;

    fn now() -> Time {
        "2027-01-01T00:00:00Z".parse().unwrap()
    }

    fn config(zone: &str, slots: &str, site: &str) -> Config {
        let text =
            format!("timezone = '{zone}'\nslots = [{slots}]\n[sites.a]\nurl = 'https://example.com'\n{site}");
        Config::parse(&text).unwrap()
    }

    fn lines(config: &Config) -> Vec<String> {
        CiSchedule::of(config, now()).publish.into_iter().map(|cron| cron.line).collect()
    }

    #[test]
    fn a_grid_gives_lines_ahead_of_it_and_a_catch_up() {
        assert_eq!(
            lines(&config("Asia/Kuala_Lumpur", "'07:30', '14:30'", "")),
            ["7 6,23 * * *", "47 * * * *"]
        );
        assert_eq!(lines(&config("Europe/Berlin", "'09:00'", "")), ["37 6,7 * * *", "17 * * * *"]);
        assert_eq!(lines(&config("UTC", "", "")), ["17 * * * *"]);
        assert_eq!(lines(&config("UTC", "'09:00'", "release = 'wordpress'")), ["17 */6 * * *"]);
    }

    #[test]
    fn every_slot_of_a_year_has_a_run_that_is_early_enough_and_stays_long_enough() {
        let zones = ["America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu", "Africa/Casablanca"];
        for (zone, minute) in zones.iter().flat_map(|zone| (0..1440).step_by(29).map(move |at| (zone, at))) {
            let config = config(zone, &format!("'{:02}:{:02}'", minute / 60, minute % 60), "");
            let lines = lines(&config);
            let starts_at = |time: Time| {
                lines.iter().map(|line| Vec::from_iter(line.split(' '))).any(|fields| {
                    fields[0].parse() == Ok(time.minute())
                        && fields[1].split(',').any(|hour| hour.parse() == Ok(time.hour()))
                        && (6..55).contains(&time.minute())
                })
            };
            for day in now().date_naive().iter_days().take(366) {
                let slot = config.timezone.from_local_datetime(&day.and_time(config.slots[0]));
                for slot in [slot.earliest(), slot.latest()].into_iter().flatten() {
                    let mut leads = LATENESS.num_minutes()..wait(&config, Release::Slotpress);
                    assert!(leads.any(|lead| starts_at(slot.to_utc() - TimeDelta::minutes(lead))), "{slot}");
                }
            }
        }
    }
}
