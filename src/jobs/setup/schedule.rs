//! When scheduled CI jobs start, and how long each waits for a slot.
//!
//! Cron lines are in UTC, which every host takes. A slot has a start for each offset that its time zone uses
//! in a month. So the lines are right on the night of a clock change too, and few runs start in vain.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Datelike, NaiveTime, Offset, TimeDelta, Timelike, Weekday, WeekdaySet};
use chrono_tz::Tz;

use crate::model::config::{Config, Release};
use crate::support::clock::Time;

const HOUR: i64 = 60;
const DAY: i64 = 24 * HOUR;
/// How many minutes late a scheduled job may start and still be on time for its slot.
const LATENESS: i64 = 23;
/// Runs that only make up for a dropped one are added while a month stays within this. Each costs a minute.
const RUNS_A_MONTH: usize = 200;
/// Without a grid, the minute of the hourly run, and the local time of the daily one.
const HOURLY_AT: i64 = 17;
const DAILY_AT: i64 = 3 * HOUR + 41;
/// Long enough for a clock change to fall on each day that its rule allows.
const YEARS_AHEAD: i64 = 12;

/// The cron lines of the scheduled workflows.
#[derive(Debug, PartialEq)]
pub struct CiSchedule {
    pub publish: Vec<Cron>,
    /// The daily job, which publishes too.
    pub reconcile: String,
}

#[derive(Debug, PartialEq)]
pub struct Cron {
    pub line: String,
    /// What the line is for, as a comment in the workflow says it.
    pub purpose: String,
}

/// Minutes since Sunday began in UTC.
type Start = i64;
/// A month's runs, each with the times of the grid that it is ahead of.
type Runs = BTreeMap<Start, BTreeSet<NaiveTime>>;

/// How many minutes a publishing job waits for a coming slot.
pub fn wait(config: &Config, release: Release) -> i64 {
    match release {
        // WordPress does the publishing, except of a post whose slot is too near to schedule there.
        Release::Wordpress => 5,
        Release::Slotpress if config.slots.is_empty() => HOUR + LATENESS,
        Release::Slotpress => 40,
    }
}

impl CiSchedule {
    pub fn of(config: &Config, now: Time) -> Self {
        let offsets = offsets_by_month(config.timezone, now);
        let least = offsets.values().flatten().copied().min().unwrap_or_default();
        // There it makes up for a dropped run of the day's last slot, at no extra cost.
        let daily = config.slots.last().map_or(quiet(DAILY_AT - least), |&last| ahead_of(last, least) + HOUR);
        let daily = daily.rem_euclid(DAY);
        let publish = if config.sites.values().all(|site| site.release == Release::Wordpress) {
            Vec::new()
        } else if config.slots.is_empty() {
            let purpose = "stays for the coming hour's slots, and catches up".to_owned();
            vec![Cron { line: format!("{HOURLY_AT} * * * *"), purpose }]
        } else {
            lines(offsets.iter().map(|(&month, offsets)| (month, runs(config, offsets, daily))))
        };
        Self { publish, reconcile: format!("{} {} * * *", daily % HOUR, daily / HOUR) }
    }
}

/// For a month with these offsets: a run ahead of each slot, and another an hour later while minutes are left.
fn runs(config: &Config, offsets: &BTreeSet<i64>, daily: Start) -> Runs {
    let weekly = |minute: i64, days: WeekdaySet| {
        let start =
            move |day: Weekday| (i64::from(day.num_days_from_sunday()) * DAY + minute).rem_euclid(7 * DAY);
        days.iter(Weekday::Sun).map(start)
    };
    let slots = || config.grid.iter().flat_map(|slot| offsets.iter().map(move |&offset| (slot, offset)));
    let mut runs = Runs::new();
    for ((&slot, &days), offset) in slots() {
        weekly(ahead_of(slot, offset), days)
            .for_each(|start| _ = runs.entry(start).or_default().insert(slot));
    }
    for ((&slot, &days), offset) in slots() {
        let later = weekly(ahead_of(slot, offset) + HOUR, days);
        let later = Vec::from_iter(later.filter(|start| start % DAY != daily && !runs.contains_key(start)));
        if most_in_a_month(runs.keys().chain(&later)) <= RUNS_A_MONTH {
            runs.extend(later.into_iter().map(|start| (start, BTreeSet::new())));
        }
    }
    runs
}

/// How many runs 31 days can hold, the daily job's among them.
fn most_in_a_month<'a>(starts: impl Iterator<Item = &'a Start>) -> usize {
    let mut by_weekday = [1; 7];
    starts.for_each(|start| by_weekday[(start / DAY) as usize] += 1);
    (0..7).map(|first| (first..first + 31).map(|day| by_weekday[day % 7]).sum()).max().unwrap_or_default()
}

/// Starts that differ only in their hour share a line.
fn lines(months: impl Iterator<Item = (i64, Runs)>) -> Vec<Cron> {
    type Field = BTreeSet<i64>;
    let mut by_start = BTreeMap::<Start, (Field, BTreeSet<NaiveTime>)>::new();
    for (month, runs) in months {
        for (start, slots) in runs {
            let (months, served) = by_start.entry(start).or_default();
            months.insert(month);
            served.extend(slots);
        }
    }
    let mut by_time = BTreeMap::<(i64, Field), (Field, BTreeSet<NaiveTime>)>::new();
    for (start, (months, slots)) in by_start {
        let (weekdays, served) = by_time.entry((start % DAY, months)).or_default();
        weekdays.insert(start / DAY);
        served.extend(slots);
    }
    let mut by_line = BTreeMap::<(i64, Field, Field), (Field, BTreeSet<NaiveTime>)>::new();
    for ((time, months), (weekdays, slots)) in by_time {
        let (hours, served) = by_line.entry((time % HOUR, months, weekdays)).or_default();
        hours.insert(time / HOUR);
        served.extend(slots);
    }
    let lines = by_line.into_iter().map(|((minute, months, weekdays), (hours, served))| Cron {
        line: format!("{minute} {} * {} {}", field(&hours, 24), field(&months, 12), field(&weekdays, 7)),
        purpose: match Vec::from_iter(served.iter().map(|slot| slot.format("%R").to_string())).join(", ") {
            slots if slots.is_empty() => "makes up for a dropped run".to_owned(),
            slots => format!("for {slots} local time"),
        },
    });
    lines.collect()
}

/// Such as `1-3,10,11`, or `*` if it has `all` the values.
fn field(values: &BTreeSet<i64>, all: usize) -> String {
    let sorted = Vec::from_iter(values.iter().copied());
    let ranges = sorted.chunk_by(|one, next| one + 1 == *next).map(|range| match range {
        [first, _, .., last] => format!("{first}-{last}"),
        few => Vec::from_iter(few.iter().map(i64::to_string)).join(","),
    });
    if values.len() == all { "*".to_owned() } else { Vec::from_iter(ranges).join(",") }
}

/// The zone's offsets from UTC, in minutes, that a run in each month may meet.
fn offsets_by_month(zone: Tz, now: Time) -> BTreeMap<i64, BTreeSet<i64>> {
    let mut by_month = BTreeMap::<_, BTreeSet<_>>::new();
    for day in now.date_naive().iter_days().take((YEARS_AHEAD * 366) as usize) {
        // A run of the day before can still be waiting then.
        let early = day.and_time(NaiveTime::MIN).and_utc() + TimeDelta::minutes(HOUR / 2);
        let offset = i64::from(early.with_timezone(&zone).offset().fix().local_minus_utc()) / 60;
        for time in [early, early - TimeDelta::days(1)] {
            by_month.entry(time.month().into()).or_default().insert(offset);
        }
    }
    by_month
}

/// When the run for a slot starts, in minutes from the UTC midnight of the slot's local date.
fn ahead_of(slot: NaiveTime, offset: i64) -> i64 {
    quiet(i64::from(slot.num_seconds_from_midnight()) / 60 - offset - LATENESS)
}

/// The latest minute, up to this one, that is clear of the top of the hour and of the round minutes, when
/// everybody's jobs start.
fn quiet(mut minute: i64) -> i64 {
    while !(6..55).contains(&minute.rem_euclid(HOUR)) || minute % 5 == 0 {
        minute -= 1;
    }
    minute
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jobs::setup::Timetable;
    use crate::model::plan::grid::slots_on;

    fn now() -> Time {
        "2027-01-01T00:00:00Z".parse().unwrap()
    }

    fn config(zone: &str, slots: &str, site: &str) -> Config {
        let text =
            format!("timezone = '{zone}'\nslots = [{slots}]\n[sites.a]\nurl = 'https://example.com'\n{site}");
        Config::parse(&text).unwrap()
    }

    /// The daily job's comes last.
    fn lines(config: &Config) -> Vec<String> {
        let CiSchedule { publish, reconcile } = CiSchedule::of(config, now());
        publish.into_iter().map(|cron| cron.line).chain([reconcile]).collect()
    }

    #[test]
    fn the_lines_follow_the_grid_its_weekdays_and_the_seasons() {
        let of = |zone, slots, site| lines(&config(zone, slots, site));
        assert_eq!(of("Asia/Kuala_Lumpur", "'07:30', '14:30'", ""), ["7 0,6,23 * * *", "7 7 * * *"]);
        assert_eq!(of("Asia/Tokyo", "'Mon-Fri 07:30'", ""), ["7 22 * * 0-4", "7 23 * * *"]);
        assert_eq!(
            of("Europe/Berlin", "'07:30', '14:30'", ""),
            ["7 6,13 * * *", "7 7 * 1-3,10-12 *", "7 5,12 * 3-10 *", "7 14 * * *"]
        );
        assert_eq!(of("UTC", "", ""), ["17 * * * *", "41 3 * * *"]);
        assert_eq!(of("UTC", "'09:00'", "release = 'wordpress'"), ["37 9 * * *"]);
    }

    #[test]
    fn every_slot_of_a_year_has_a_run_that_is_early_enough_and_one_that_makes_up_for_it() {
        let zones =
            ["America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "Asia/Kathmandu", "Africa/Cairo"];
        for (zone, minute) in zones.iter().flat_map(|zone| (0..1440).step_by(97).map(move |at| (zone, at))) {
            let time = |minute: i64| format!("{:02}:{:02}", minute / 60 % 24, minute % 60);
            let config = config(zone, &format!("'{}', 'Sat-Mon {}'", time(minute), time(minute + 420)), "");
            let timetable = Timetable::parse(lines(&config).iter().map(String::as_str)).unwrap();
            let starts_at = |slot: Time, minutes| timetable.runs_at(slot + TimeDelta::minutes(minutes)) > 0;
            for slot in now().date_naive().iter_days().take(366).flat_map(|day| slots_on(day, &config)) {
                let mut leads = LATENESS..wait(&config, Release::Slotpress);
                assert!(leads.any(|lead| starts_at(slot, -lead)), "{zone} {slot}");
                assert!((1..=100).any(|delay| starts_at(slot, delay)), "{zone} {slot}");
            }
        }
    }
}
