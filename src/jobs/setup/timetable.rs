//! When the workflows in a repository start a job that publishes, going by their cron lines.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use chrono::{Datelike, Timelike};
use regex::Regex;

use super::workflows::existing_workflows;
use crate::support::clock::Time;
use crate::support::files::Files;

pub struct Timetable(Vec<CronLine>);

/// Each field is a set, with a bit for each value.
struct CronLine {
    minutes: u64,
    hours: u64,
    days: u64,
    months: u64,
    weekdays: u64,
    /// A line that names both days and weekdays runs on either.
    takes_either: bool,
}

impl Timetable {
    /// For the blog in `folder`. `None` if its workflows show no schedule, or one that cannot be read.
    pub fn of(top: &dyn Files, folder: &str) -> Option<Self> {
        // GitLab keeps schedules in its settings, so its pipeline only lists them in a comment.
        static LINE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r##"(?m)^(?: *- cron: *["']?|#   slotpress (?:publish|reconcile) +)([^"'#\r\n]+)"##)
                .expect("a valid pattern")
        });
        let texts = existing_workflows(top, folder).map(|(_, text)| text);
        let texts = Vec::from_iter(texts.filter(|text| text.contains(" publish --")));
        let is_in_utc = !texts.iter().any(|text| text.contains("timezone:"));
        let lines = texts.iter().flat_map(|text| LINE.captures_iter(text)).map(|it| it.extract::<1>().1[0]);
        Self::parse(lines).filter(|timetable| is_in_utc && !timetable.0.is_empty())
    }

    pub fn parse<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Self> {
        lines.map(CronLine::parse).collect::<Option<_>>().map(Self)
    }

    /// How many runs start in the minute of `time`.
    pub fn runs_at(&self, time: Time) -> usize {
        self.0.iter().filter(|line| line.matches(time)).count()
    }
}

impl CronLine {
    fn parse(line: &str) -> Option<Self> {
        let [minutes, hours, days, months, weekdays] = Vec::from_iter(line.split_whitespace())[..] else {
            return None;
        };
        let week = field(weekdays, 0..=7)?;
        Some(Self {
            minutes: field(minutes, 0..=59)?,
            hours: field(hours, 0..=23)?,
            days: field(days, 1..=31)?,
            months: field(months, 1..=12)?,
            // Sunday is both 0 and 7.
            weekdays: week | week >> 7,
            takes_either: days != "*" && weekdays != "*",
        })
    }

    fn matches(&self, time: Time) -> bool {
        let has = |field: u64, value: u32| field >> value & 1 == 1;
        has(self.minutes, time.minute())
            && has(self.hours, time.hour())
            && has(self.months, time.month())
            && {
                let day = has(self.days, time.day());
                let weekday = has(self.weekdays, time.weekday().num_days_from_sunday());
                if self.takes_either { day || weekday } else { day && weekday }
            }
    }
}

/// Reads such as `*/6` or `1-3,10`.
fn field(text: &str, allowed: RangeInclusive<u32>) -> Option<u64> {
    let number = |text: &str| text.parse().ok().filter(|number| allowed.contains(number));
    text.split(',').try_fold(0, |set, part| {
        let (range, step) = part.split_once('/').map_or((part, None), |(range, step)| (range, Some(step)));
        let values = match range.split_once('-') {
            Some((first, last)) => number(first)?..=number(last)?,
            None if range == "*" => allowed.clone(),
            None if step.is_some() => number(range)?..=*allowed.end(),
            None => number(range)?..=number(range)?,
        };
        let step = step.unwrap_or("1").parse().ok().filter(|&step| step > 0)?;
        Some(values.step_by(step).fold(set, |set, value| set | 1 << value))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_read_as_cron_reads_it() {
        // A Sunday.
        let time = "2027-03-07T18:20:00Z".parse().unwrap();
        let runs = |line| Timetable::parse([line].into_iter()).map(|timetable| timetable.runs_at(time));
        for line in ["20 18 * * *", "*/10 */6 * 1-3,10 0", "5/15 2,18 * * 5-7", "20 18 7 3 1", "20 18 1 3 0"]
        {
            assert_eq!(runs(line), Some(1), "{line}");
        }
        for line in ["21 18 * * *", "20 */4 * * *", "20 18 * 4-12 *", "20 18 * * 1-6", "20 18 8 * *"] {
            assert_eq!(runs(line), Some(0), "{line}");
        }
        for line in ["", "@daily", "20 18 * * SUN", "60 18 * * *", "*/0 * * * *", "20 18 * * * *"] {
            assert_eq!(runs(line), None, "{line}");
        }
    }
}
