//! Reads the time zone of a date, and turns a local time in it into an instant.

use chrono::{DateTime, LocalResult, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeDelta, TimeZone};
use chrono_tz::{Africa, America, Asia, Australia, Europe, OffsetName, Pacific, Tz};

use super::set_once;
use crate::support::clock::Time;
use crate::support::problem::{Problem, Result};

const GIVE_OFFSET: &str = "give an offset, such as `+08:00`, or a place, such as `Asia/Tokyo`";

/// What a text says about its zone.
#[derive(Default, PartialEq)]
pub struct Zone<'a> {
    /// Seconds east of UTC.
    offset: Option<i32>,
    name: Option<&'a str>,
}

impl<'a> Zone<'a> {
    /// Takes in one word, an offset or a name; `None` if it cannot be read, or repeats either.
    pub fn add(&mut self, word: &'a str) -> Option<()> {
        let signed = word.strip_prefix("utc").or(word.strip_prefix("gmt")).unwrap_or(word);
        if signed.starts_with(['+', '-']) {
            return set_once(&mut self.offset, offset(signed)?);
        }
        // Programs print a name after the offset, of any length: `+0800 (China Standard Time)`.
        set_once(&mut self.name, word).or(self.offset.map(drop))
    }

    /// The first instant of `day`. Where a clock change skips midnight, that is an hour later.
    pub fn start_of(&self, day: NaiveDate, default: Tz) -> Result<Time> {
        let midnight = day.and_time(NaiveTime::MIN);
        self.instant(midnight, default).or_else(|_| self.instant(midnight + TimeDelta::hours(1), default))
    }

    pub fn instant(&self, local: NaiveDateTime, default: Tz) -> Result<Time> {
        let at_offset = |seconds: i32| local.and_utc() - TimeDelta::seconds(seconds.into());
        match (self.offset, self.name) {
            (Some(offset), name) => match name.and_then(place) {
                Some(zone) if !readings(zone, local).any(|time| time == at_offset(offset)) => {
                    Err(Problem::new(format!("is ambiguous: {zone} has another offset then"))
                        .hint("give only one of the two"))
                }
                _ => Ok(at_offset(offset)),
            },
            (None, None) => in_zone(default, local),
            (None, Some("z" | "ut" | "utc" | "gmt")) => Ok(local.and_utc()),
            (None, Some(name)) => {
                place(name).map_or_else(|| abbreviated(name, local, default), |zone| in_zone(zone, local))
            }
        }
    }
}

/// Reads `+8`, `+08`, `+0800` and `+08:00`.
fn offset(signed: &str) -> Option<i32> {
    let (sign, digits) = signed.split_at(1);
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2)?,
        None => (digits, "0"),
    };
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let seconds = i32::from(hours) * 3600 + i32::from(minutes) * 60;
    (hours <= 14 && minutes < 60).then_some(if sign == "-" { -seconds } else { seconds })
}

/// The zone that an IANA name stands for, or an abbreviation that holds all year, such as `ET`.
fn place(name: &str) -> Option<Tz> {
    match name {
        "et" => Some(America::New_York),
        "ct" => Some(America::Chicago),
        "mt" => Some(America::Denver),
        "pt" => Some(America::Los_Angeles),
        "myt" => Some(Asia::Kuala_Lumpur),
        "sgt" => Some(Asia::Singapore),
        "pht" => Some(Asia::Manila),
        "ict" => Some(Asia::Bangkok),
        "npt" => Some(Asia::Kathmandu),
        "brt" => Some(America::Bahia),
        _ => name.contains('/').then(|| Tz::from_str_insensitive(name).ok())?,
    }
}

/// A zone that uses the abbreviation. Those with several common meanings, such as `CST`, have none.
fn home_of(abbreviation: &str) -> Option<Tz> {
    Some(match abbreviation {
        "est" | "edt" => America::New_York,
        "cdt" => America::Chicago,
        "mdt" => America::Denver,
        "pst" | "pdt" => America::Los_Angeles,
        "akst" | "akdt" => America::Anchorage,
        "hst" => Pacific::Honolulu,
        "wet" | "west" => Europe::Lisbon,
        "cet" | "cest" => Europe::Berlin,
        "eet" | "eest" => Europe::Athens,
        "msk" => Europe::Moscow,
        "wat" => Africa::Lagos,
        "cat" => Africa::Maputo,
        "eat" => Africa::Nairobi,
        "sast" => Africa::Johannesburg,
        "pkt" => Asia::Karachi,
        "wib" => Asia::Jakarta,
        "wita" => Asia::Makassar,
        "wit" => Asia::Jayapura,
        "hkt" => Asia::Hong_Kong,
        "jst" => Asia::Tokyo,
        "kst" => Asia::Seoul,
        "awst" => Australia::Perth,
        "acst" | "acdt" => Australia::Adelaide,
        "aest" | "aedt" => Australia::Sydney,
        "nzst" | "nzdt" => Pacific::Auckland,
        _ => return None,
    })
}

/// Reads a local time with an abbreviation such as `CEST`. The config's zone is tried first, so `IST` is
/// clear in India. `EST` in July is refused, since the writer may mean `EDT`.
fn abbreviated(name: &str, local: NaiveDateTime, default: Tz) -> Result<Time> {
    let is_named =
        |time: &DateTime<Tz>| time.offset().abbreviation().is_some_and(|own| own.eq_ignore_ascii_case(name));
    let home = home_of(name);
    let found = [default].into_iter().chain(home).flat_map(|zone| readings(zone, local)).find(is_named);
    found.map(|time| time.to_utc()).ok_or_else(|| {
        let name = name.to_uppercase();
        let cause = match home {
            Some(zone) => format!("is ambiguous: {zone} is not on {name} at that time"),
            None => format!("has an unknown or ambiguous time zone, {name}"),
        };
        Problem::new(cause).hint(GIVE_OFFSET)
    })
}

/// The instants at which clocks in `zone` show `local`: none in a skipped hour, two in a repeated one.
fn readings(zone: Tz, local: NaiveDateTime) -> impl Iterator<Item = DateTime<Tz>> {
    let result = zone.from_local_datetime(&local);
    result.earliest().into_iter().chain(result.latest())
}

fn in_zone(zone: Tz, local: NaiveDateTime) -> Result<Time> {
    match zone.from_local_datetime(&local) {
        LocalResult::Single(time) => Ok(time.to_utc()),
        LocalResult::None => Err(Problem::new(format!("does not exist in {zone}: a clock change skips it"))
            .hint("choose another time, or give an offset")),
        LocalResult::Ambiguous(first, second) => {
            let (first, second) = (first.offset().fix(), second.offset().fix());
            Err(Problem::new(format!("is ambiguous: it happens twice in {zone}, as the clocks go back"))
                .hint(format!("add `{first}` for the first or `{second}` for the second")))
        }
    }
}
