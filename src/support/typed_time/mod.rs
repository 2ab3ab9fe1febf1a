//! Dates and times as people write them. What could mean two instants is refused, never guessed.

mod day;
mod zone;

use chrono::{Datelike, NaiveTime, Weekday};
use chrono_tz::Tz;
use strum::EnumString;
use unicode_normalization::UnicodeNormalization;

use self::zone::Zone;
use crate::support::clock::Time;
use crate::support::problem::{Problem, Result};

/// Far longer than any date, and short enough to quote.
const MAX_BYTES: usize = 120;

/// The instant that `text` names, in whole seconds. Without a zone of its own, it is in `zone`.
pub fn parse_time(text: &str, zone: Tz) -> Result<Time> {
    if text.len() > MAX_BYTES {
        return Err(Problem::new("this is too long for a date").hint(EXAMPLE));
    }
    let spaced = separate_words(text);
    let time = Parts::read(&spaced).ok_or_else(unreadable).and_then(|parts| parts.instant(zone));
    time.map_err(|problem| Problem { cause: format!("`{}` {}", text.trim(), problem.cause), ..problem })
}

/// A time of day, such as `07:30` or `2:30 pm`.
pub fn parse_clock(text: &str) -> Option<NaiveTime> {
    let spaced = separate_words(text);
    let parts = Parts::read(&spaced)?;
    (parts.day.is_empty() && parts.zone == Zone::default()).then(|| parts.clock().ok())??
}

const EXAMPLE: &str = "write it as `2027-03-05 07:30`";

fn unreadable() -> Problem {
    Problem::new("is not a date that slotpress can read").hint(EXAMPLE)
}

/// Lower-case ASCII words with a space between them, however they were typed or joined.
fn separate_words(text: &str) -> String {
    let text = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.nfkc().collect::<String>().to_lowercase()
    };
    let mut spaced = String::with_capacity(text.len() + 4);
    let mut previous = ' ';
    for (index, letter) in text.char_indices() {
        let between_digits =
            || previous.is_ascii_digit() && text[index + 1..].starts_with(|next: char| next.is_ascii_digit());
        spaced.push(match letter {
            ',' | '[' | ']' | '(' | ')' | '日' | '일' => ' ',
            't' | '_' if between_digits() => ' ',
            '年' | '月' | '년' | '월' | '‐'..='—' | '−' => '-',
            _ => letter,
        });
        previous = letter;
    }
    spaced.replace("a.m.", "am").replace("p.m.", "pm")
}

/// The half of the day, on a twelve-hour clock.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "lowercase")]
enum Meridiem {
    Am,
    Pm,
}

/// The words of a date, sorted by what they say but not yet checked.
#[derive(Default)]
struct Parts<'a> {
    /// The year, the month and the day, in any order.
    day: Vec<&'a str>,
    weekday: Option<Weekday>,
    clock: Option<&'a str>,
    meridiem: Option<Meridiem>,
    zone: Zone<'a>,
}

impl<'a> Parts<'a> {
    fn read(spaced: &'a str) -> Option<Self> {
        let mut parts = Self::default();
        let mut words = spaced.split_whitespace().peekable();
        while let Some(word) = words.next() {
            parts.add(word, words.peek().copied())?;
        }
        Some(parts)
    }

    /// Files one word under the part that it gives; `None` if it cannot be read, or repeats a part.
    fn add(&mut self, word: &'a str, next_word: Option<&str>) -> Option<()> {
        let before_meridiem = matches!(next_word, Some("am" | "pm"));
        let digits = word.find(|letter: char| !letter.is_ascii_digit() && !":.".contains(letter));
        let (number, rest) = word.split_at(digits.unwrap_or(word.len()));
        let is_clock = !number.is_empty()
            && (number.contains(':') || before_meridiem || matches!(rest, "am" | "pm") || self.has_day());
        match word {
            "" | "at" | "of" | "on" | "the" | "-" | "@" => {}
            // Chirpy's tutorial has this in place of an offset, and Jekyll passes over it.
            "+/-tttt" => {}
            _ if let Ok(meridiem) = word.parse() => set_once(&mut self.meridiem, meridiem)?,
            _ if is_clock => {
                set_once(&mut self.clock, number)?;
                self.add(rest, None)?;
            }
            _ if let Ok(weekday) = word.trim_end_matches('.').parse() => {
                set_once(&mut self.weekday, weekday)?
            }
            _ if !number.is_empty() || day::month(word.split(day::SEPARATORS).next()?).is_some() => {
                self.day.extend(day::pieces(word));
            }
            _ => self.zone.add(word)?,
        }
        Some(())
    }

    fn has_day(&self) -> bool {
        self.day.len() >= 3
    }

    fn instant(&self, default: Tz) -> Result<Time> {
        let day = day::read(&self.day)?;
        if self.weekday.is_some_and(|weekday| weekday != day.weekday()) {
            let cause = format!("is ambiguous: that date is a {}", day.format("%A"));
            return Err(Problem::new(cause).hint("correct the date or the day of the week"));
        }
        match self.clock()? {
            Some(clock) => self.zone.instant(day.and_time(clock), default),
            None => self.zone.start_of(day, default),
        }
    }

    fn clock(&self) -> Result<Option<NaiveTime>> {
        let impossible = || Problem::new("has a time of day that does not exist").hint("use 00:00 to 23:59");
        match (self.clock, self.meridiem) {
            (Some(clock), meridiem) => time_of_day(clock, meridiem).map(Some).ok_or_else(impossible),
            (None, Some(_)) => Err(unreadable()),
            (None, None) => Ok(None),
        }
    }
}

/// Fills `place`; `None` if it was filled already.
fn set_once<T>(place: &mut Option<T>, value: T) -> Option<()> {
    place.replace(value).is_none().then_some(())
}

/// Reads `7:30`, `07.30`, `07:30:15.250`, `073015`, and the `7` of `7 pm`.
fn time_of_day(clock: &str, meridiem: Option<Meridiem>) -> Option<NaiveTime> {
    let pieces: Vec<_> = clock.split([':', '.']).collect();
    let (hour, minute, second) = match pieces[..] {
        [packed] if packed.len() == 4 => (&packed[..2], &packed[2..], "00"),
        [packed] | [packed, _] if packed.len() == 6 => (&packed[..2], &packed[2..4], &packed[4..]),
        [hour] if meridiem.is_some() => (hour, "00", "00"),
        [hour, minute] if minute.len() == 2 => (hour, minute, "00"),
        [hour, minute, second] | [hour, minute, second, _] => (hour, minute, second),
        _ => return None,
    };
    let hour = match (hour.parse().ok()?, meridiem) {
        (hour, None) | (hour @ 13.., Some(Meridiem::Pm)) | (hour @ 0, Some(Meridiem::Am)) => hour,
        (hour @ 1..=12, Some(Meridiem::Am)) => hour % 12,
        (hour @ 1..=12, Some(Meridiem::Pm)) => hour % 12 + 12,
        _ => return None,
    };
    NaiveTime::from_hms_opt(hour, minute.parse().ok()?, second.parse().ok()?)
}
