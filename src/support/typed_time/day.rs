//! Reads the calendar day of a date: works out which piece is the year, which the month and which the day.

use chrono::{Month, NaiveDate};

use super::{EXAMPLE, unreadable};
use crate::support::problem::{Problem, Result};

pub const SEPARATORS: [char; 3] = ['-', '/', '.'];

pub fn month(word: &str) -> Option<u32> {
    let word = if word == "sept" { "sep" } else { word };
    word.parse::<Month>().ok().map(|month| month.number_from_month())
}

/// Splits `2027-03-05` or `20270305` into its numbers.
pub fn pieces(word: &str) -> Vec<&str> {
    if word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_digit()) {
        return vec![&word[..4], &word[4..6], &word[6..]];
    }
    word.split(SEPARATORS).filter(|piece| !piece.is_empty()).collect()
}

pub fn read(pieces: &[&str]) -> Result<NaiveDate> {
    let &[first, second, third] = pieces else { return Err(unreadable()) };
    let is_year = |piece: &str| piece.len() == 4 && piece.bytes().all(|byte| byte.is_ascii_digit());
    let (year, (month, day)) = if is_year(first) {
        (first, (month(second).map_or_else(|| number(second), Ok)?, number(third)?))
    } else if is_year(third) {
        (third, month_and_day(first, second)?)
    } else if number(third).is_ok() {
        return Err(Problem::new("is ambiguous: no part of it is a four-digit year").hint(EXAMPLE));
    } else {
        return Err(unreadable());
    };
    let year = year.parse().ok().filter(|year| (1900..9999).contains(year));
    let year = year.ok_or_else(|| Problem::new("is outside the years 1900 to 9998").hint(EXAMPLE))?;
    NaiveDate::from_ymd_opt(year, month, day).ok_or_else(|| {
        Problem::new("is a day that does not exist").hint("write the year, the month, then the day")
    })
}

/// Tells the month from the day when the year comes last. `03/04` could be either, and is refused.
fn month_and_day(first: &str, second: &str) -> Result<(u32, u32)> {
    match (month(first), month(second)) {
        (Some(month), _) => Ok((month, number(second)?)),
        (_, Some(month)) => Ok((month, number(first)?)),
        _ => match (number(first)?, number(second)?) {
            (a, b) if a == b || a.max(b) > 12 => Ok((a.min(b), a.max(b))),
            _ => Err(Problem::new("is ambiguous: the day or the month could come first").hint(EXAMPLE)),
        },
    }
}

fn number(piece: &str) -> Result<u32> {
    let digits =
        ["st", "nd", "rd", "th"].iter().find_map(|ending| piece.strip_suffix(ending)).unwrap_or(piece);
    digits.parse().map_err(|_| unreadable())
}
