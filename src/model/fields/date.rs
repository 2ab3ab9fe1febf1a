//! Dates as the REST API spells them: UTC, with no zone.

use chrono::{NaiveDateTime, Offset, SecondsFormat, TimeZone};
use chrono_tz::{GapInfo, TZ_VARIANTS};

use crate::support::clock::Time;

pub fn rest_date(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true).replace('Z', "")
}

pub fn parse_rest_date(text: &str) -> Option<Time> {
    Some(NaiveDateTime::parse_from_str(text, "%Y-%m-%dT%H:%M:%S").ok()?.and_utc())
}

/// WordPress stores `date_gmt` rightly, but prints it through the site's zone. Digits that a clock
/// change skips there come back later by the length of the gap.
pub(super) fn is_moved_out_of_gap(sent: &str, printed: &str) -> bool {
    let (Ok(sent), Ok(printed)) = (sent.parse::<NaiveDateTime>(), printed.parse::<NaiveDateTime>()) else {
        return false;
    };
    TZ_VARIANTS.iter().any(|zone| {
        let before = GapInfo::new(&sent, zone).and_then(|gap| gap.begin);
        let instant = before.and_then(|(_, offset)| offset.fix().from_local_datetime(&sent).single());
        instant.is_some_and(|instant| instant.with_timezone(zone).naive_local() == printed)
    })
}
