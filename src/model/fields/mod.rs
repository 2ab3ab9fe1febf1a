//! The fields of a post that slotpress manages, and the marks by which the ledger remembers their values.

mod body_marks;
mod marks;

use std::collections::{BTreeMap, BTreeSet};

use chrono::{NaiveDateTime, Offset, SecondsFormat, TimeZone};
use chrono_tz::{GapInfo, TZ_VARIANTS};
use serde_json::Value;

pub use marks::Marks;

use crate::model::canonical::canonical;
use crate::support::clock::Time;
use crate::support::hash::digest;

pub const TITLE: &str = "title";
pub const CONTENT: &str = "content";
pub const EXCERPT: &str = "excerpt";
pub const SLUG: &str = "slug";
pub const STATUS: &str = "status";
pub const DATE: &str = "date_gmt";
pub const AUTHOR: &str = "author";
pub const PARENT: &str = "parent";
pub const STICKY: &str = "sticky";
pub const TEMPLATE: &str = "template";
pub const COMMENTS: &str = "comment_status";
pub const PINGS: &str = "ping_status";
pub const IMAGE: &str = "featured_media";
pub const TAGS: &str = "tags";
pub const CATEGORIES: &str = "categories";
pub const META_PREFIX: &str = "meta.";
const TERMS_PREFIX: &str = "terms.";
const DATE_FORMAT: &str = "%Y-%m-%dT%H:%M:%S";

/// Watched for drift on every post. Any other field is watched while the file sets it.
pub const ALWAYS_WATCHED: [&str; 6] = [TITLE, CONTENT, SLUG, STATUS, TAGS, CATEGORIES];

pub mod status {
    pub const DRAFT: &str = "draft";
    pub const PENDING: &str = "pending";
    pub const FUTURE: &str = "future";
    pub const PUBLISH: &str = "publish";
    pub const PRIVATE: &str = "private";
    pub const TRASH: &str = "trash";

    pub fn is_live(status: &str) -> bool {
        matches!(status, PUBLISH | PRIVATE)
    }
}

pub type Fields = BTreeSet<String>;

/// Fields' values as the REST API spells them.
pub type Values = BTreeMap<String, Value>;

pub fn of_taxonomy(taxonomy: &str) -> String {
    match taxonomy {
        TAGS | CATEGORIES => taxonomy.to_owned(),
        _ => format!("{TERMS_PREFIX}{taxonomy}"),
    }
}

pub fn taxonomy(field: &str) -> Option<&str> {
    match field {
        TAGS | CATEGORIES => Some(field),
        _ => field.strip_prefix(TERMS_PREFIX),
    }
}

pub fn is_html(field: &str) -> bool {
    matches!(field, TITLE | CONTENT | EXCERPT)
}

pub fn is_meta(field: &str) -> bool {
    field.starts_with(META_PREFIX)
}

pub fn date(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true).replace('Z', "")
}

pub fn parse_date(text: &str) -> Option<Time> {
    Some(chrono::NaiveDateTime::parse_from_str(text, DATE_FORMAT).ok()?.and_utc())
}

/// A value as text that is equal for equal meanings, and empty for "not set".
pub fn spelling(field: &str, value: &Value) -> String {
    match value {
        Value::Null | Value::Bool(false) => String::new(),
        Value::String(html) if is_html(field) => canonical(html),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.as_f64() == Some(0.0) => String::new(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(items) if items.is_empty() => String::new(),
        Value::Array(ids) if taxonomy(field).is_some() => {
            let ids: BTreeSet<_> = ids.iter().filter_map(Value::as_u64).collect();
            ids.iter().map(u64::to_string).collect::<Vec<_>>().join(",")
        }
        other => other.to_string(),
    }
}

/// Ids, dates and short names stand for themselves; prose is hashed.
pub fn mark(field: &str, value: &Value) -> String {
    let mark = || {
        let text = spelling(field, value);
        let is_prose = is_html(field) || is_meta(field) || text.len() > 200;
        if is_prose && !text.is_empty() { digest(text) } else { text }
    };
    match (field, value) {
        (CONTENT, Value::String(html)) => body_marks::recall(html, mark),
        _ => mark(),
    }
}

/// Whether the site's mark is what we expect, allowing for WordPress's own habits.
pub fn agrees(field: &str, expected: &str, seen: &str) -> bool {
    match field {
        _ if expected == seen => true,
        // A post without categories is filed under the default one.
        CATEGORIES => expected.is_empty() && !seen.contains(','),
        DATE => is_moved_out_of_gap(expected, seen),
        _ => false,
    }
}

/// WordPress stores `date_gmt` rightly, but prints it through the site's zone. Digits that a clock
/// change skips there come back later by the length of the gap.
fn is_moved_out_of_gap(sent: &str, printed: &str) -> bool {
    let (Ok(sent), Ok(printed)) = (sent.parse::<NaiveDateTime>(), printed.parse::<NaiveDateTime>()) else {
        return false;
    };
    TZ_VARIANTS.iter().any(|zone| {
        let before = GapInfo::new(&sent, zone).and_then(|gap| gap.begin);
        let instant = before.and_then(|(_, offset)| offset.fix().from_local_datetime(&sent).single());
        instant.is_some_and(|instant| instant.with_timezone(zone).naive_local() == printed)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn equal_meanings_have_equal_marks() {
        assert_eq!(mark(TAGS, &json!([9, 10, 2])), "2,9,10");
        assert_eq!(mark(TITLE, &json!("Q & A")), mark(TITLE, &json!("Q &amp; A")));
        assert_eq!(mark("meta.price", &json!(5.0)), mark("meta.price", &json!(5)));
        for unset in [json!(null), json!(""), json!(0), json!(false), json!([])] {
            assert_eq!(mark(PARENT, &unset), "");
        }
    }

    #[test]
    fn a_body_has_the_same_mark_whether_or_not_it_is_remembered() {
        for number in (0..3000).flat_map(|number| [number, number / 2]) {
            let html = json!(format!("<P>{number}"));
            assert_eq!(mark(CONTENT, &html), digest(format!("<p>{number}")));
        }
    }

    #[test]
    fn only_a_lone_default_category_is_forgiven() {
        assert!(agrees(CATEGORIES, "", "1"));
        assert!(!agrees(CATEGORIES, "", "1,4"));
        assert!(!agrees(CATEGORIES, "1", "4"));
        assert!(!agrees(TAGS, "", "1"));
    }

    #[test]
    fn a_date_may_come_back_moved_only_across_a_clock_change() {
        assert!(agrees(DATE, "2015-03-08T02:30:00", "2015-03-08T03:30:00"));
        assert!(!agrees(DATE, "2015-03-08T02:30:00", "2015-03-08T04:30:00"));
        assert!(!agrees(DATE, "2015-03-10T02:30:00", "2015-03-10T03:30:00"));
    }
}
