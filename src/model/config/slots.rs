//! The grid in `slots`: times of day, each for every day or for the weekdays before it.

use std::collections::BTreeMap;

use chrono::{NaiveTime, Weekday, WeekdaySet};

use crate::model::document::Member;
use crate::support::problem::Result;
use crate::support::typed_time::parse_clock;

pub type Grid = BTreeMap<NaiveTime, WeekdaySet>;

pub fn read(member: &Member) -> Result<Grid> {
    let mut grid = Grid::new();
    for item in member.items() {
        let (time, days) = item.scalar().and_then(slot).ok_or_else(|| {
            let hint = "write `slots = [\"07:30\", \"Mon-Fri 14:30\", \"Sat, Sun 10:00\"]`";
            member.must_be("times of day").at_line(item.line).hint(hint)
        })?;
        grid.entry(time).and_modify(|known| *known = known.union(days)).or_insert(days);
    }
    Ok(grid)
}

fn slot(text: &str) -> Option<(NaiveTime, WeekdaySet)> {
    let (names, clock) = text.split_at(text.find(char::is_numeric).unwrap_or(0));
    let names = names.replace(['-', '–'], " - ").replace(',', " ");
    let (mut words, mut days) = (names.split_whitespace().peekable(), WeekdaySet::EMPTY);
    while let Some(word) = words.next() {
        let mut day: Weekday = word.parse().ok()?;
        let last = if words.next_if_eq(&"-").is_some() { words.next()?.parse().ok()? } else { day };
        days.insert(day);
        while day != last {
            day = day.succ();
            days.insert(day);
        }
    }
    Some((parse_clock(clock)?, if days.is_empty() { WeekdaySet::ALL } else { days }))
}

/// A time of the grid as the config could write it.
pub fn spell(time: NaiveTime, days: WeekdaySet) -> String {
    let names = days.iter(Weekday::Mon).filter(|_| days != WeekdaySet::ALL).map(|day| format!("{day} "));
    format!("{}{}", String::from_iter(names), time.format("%R"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weekdays_come_singly_or_as_ranges_that_may_span_the_weekend() {
        let read = |text| slot(text).map(|(time, days)| spell(time, days));
        assert_eq!(read("7:30").unwrap(), "07:30");
        assert_eq!(read("mon-wed, Friday 07:30").unwrap(), "Mon Tue Wed Fri 07:30");
        assert_eq!(read("Sat – Mon 07:30").unwrap(), "Mon Sat Sun 07:30");
        for bad in ["Mon", "Mon- 07:30", "-Mon 07:30", "Someday 07:30", "Mon 25:00", ""] {
            assert_eq!(read(bad), None, "{bad}");
        }
    }
}
