use chrono::TimeZone;
use chrono_tz::{America, Asia, Europe, TZ_VARIANTS};
use proptest::prelude::*;

use super::*;
use crate::support::typed_time::parse_time;

#[test]
fn spellings_of_one_instant() {
    for text in [
        "2024-03-15 07:30",
        "2024-03-15T07:30:00.250",
        "2024/3/15 7:30",
        "2024.03.15 07.30",
        "15/03/2024 07:30",
        "03/15/2024, 7:30\u{202f}AM",
        "15 March 2024 7:30 AM",
        "15-Mar-2024 7:30am",
        "March 15th, 2024 at 7:30 a.m.",
        "7:30 AM, 15 Mar. 2024",
        "2024年3月15日 7：30",
        "20240315T073000",
        "2024-03-15 07:30:00 +0800",
        "2024-03-15 07:30:00 +/-TTTT",
        "2024-03-15 07:30 UTC+8",
        "2024-03-15 07:30 MYT",
        "2024-03-15 08:30 Asia/Tokyo",
        "2024-03-15 08:30 JST",
        "2024-03-15 07:30 Asia/Kuala_Lumpur",
        "2024-03-15T08:30+09:00[Asia/Tokyo]",
        "2024-03-14T23:30:00Z",
        "2024-03-14T19:30-04:00",
        "2024-03-14 7:30 PM EDT",
        "2024-03-14 7:30 PM ET",
        "2024-03-15 5 am +05:30",
        "2024-03-15 12:30 AM CET",
        "Thu, 14 Mar 2024 23:30:00 GMT",
        "Thu Mar 14 23:30:00 UTC 2024",
        "Fri Mar 15 2024 07:30:00 GMT+0800 (China Standard Time)",
    ] {
        assert_eq!(parse_time(text, Asia::Kuala_Lumpur), Ok(utc("2024-03-14T23:30")), "{text}");
    }
}

#[test]
fn what_is_unclear_says_why() {
    for (text, words) in [
        ("03/04/2024", "ambiguous: the day or the month"),
        ("15/03/24", "four-digit year"),
        ("2027-03-28 02:30 Europe/Berlin", "skips"),
        ("2027-10-31 02:30 Europe/Berlin", "`+02:00` for the first or `+01:00`"),
        ("2024-03-15 07:30 CST", "ambiguous time zone, CST"),
        ("2024-07-15 07:30 EST", "not on EST"),
        ("2024-03-15 07:30 +01:00 Asia/Tokyo", "another offset"),
        ("Monday 15 March 2024", "is a Friday"),
        ("2023-02-29", "does not exist"),
        ("2024-03-15 24:00", "does not exist"),
        ("2024-03-15 13:00 am", "does not exist"),
        ("0001-01-01T00:00:00Z", "outside the years"),
        ("2024-03-15 07:30 +08:00 tomorrow 5", "can read"),
        ("2024-03-15 07:30 - 08:30", "can read"),
        ("2024-03", "can read"),
        ("tomorrow", "can read"),
    ] {
        let message = parse_time(text, Asia::Kuala_Lumpur).unwrap_err().to_string();
        assert!(message.contains(words) && message.contains(text), "{message}");
    }
}

#[test]
fn the_configured_zone_decides() {
    for (text, zone, instant) in [
        ("2027-07-01 09:00", Europe::Berlin, "2027-07-01T07:00"),
        ("2027-10-31 02:30 CET", Europe::Berlin, "2027-10-31T01:30"),
        ("2024-03-15 08:00 CST", Asia::Shanghai, "2024-03-15T00:00"),
        ("2024-01-15 08:00 CST", America::Chicago, "2024-01-15T14:00"),
        ("2018-11-04", America::Sao_Paulo, "2018-11-04T03:00"),
    ] {
        assert_eq!(parse_time(text, zone), Ok(utc(instant)), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_written_time_is_read_back_or_happens_twice(
        seconds in 200_000_000..4_000_000_000_i64,
        zone in prop::sample::select(&TZ_VARIANTS[..]),
        format in prop::sample::select(&["%F %T", "%Y/%-m/%-d %-H:%M:%S", "%A, %B %-d, %Y %-I:%M:%S %p"][..]),
    ) {
        let time = zone.timestamp_opt(seconds, 0).unwrap();
        let is_unique = zone.from_local_datetime(&time.naive_local()).single().is_some();
        prop_assert_eq!(parse_time(&time.format(format).to_string(), zone).ok(), is_unique.then(|| time.to_utc()));
        prop_assert_eq!(parse_time(&time.to_rfc3339(), Asia::Tokyo), Ok(time.to_utc()));
    }

    #[test]
    fn anything_else_is_a_time_or_a_problem_with_a_hint(text in "(2024-03-15)?([0-9]{1,6}|[ :./+tT-]|pm|utc|\\PC){0,9}") {
        prop_assert!(parse_time(&text, Asia::Tokyo).map_or_else(|problem| problem.hint.is_some(), |_| true));
    }
}
