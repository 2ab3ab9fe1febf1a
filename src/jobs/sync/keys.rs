//! Pure: a post's fields on the site, as the keys and values of front matter.

use chrono_tz::Tz;
use serde_json::Value;

use super::lookup::{Names, term_ids};
use crate::io::wordpress::{Client, SitePost};
use crate::model::content::one_line;
use crate::model::fields::{self, Fields};
use crate::model::render;
use crate::support::clock::Time;
use crate::support::problem::Result;
use crate::support::typed_time::parse_time;

/// A file must have a title, though a post need not.
const UNTITLED: &str = "Untitled";

/// The fields that are one key each, with every spelling that a file may use. The first is ours.
pub const SIMPLE: [(&str, &[&str]); 10] = [
    (fields::TITLE, &["title"]),
    (fields::SLUG, &["slug"]),
    (fields::DATE, &["date"]),
    (fields::AUTHOR, &["author", "authors"]),
    (fields::EXCERPT, &["excerpt", "description", "summary"]),
    (fields::IMAGE, &["image", "featured_image"]),
    (fields::STICKY, &["sticky"]),
    (fields::TEMPLATE, &["template"]),
    (fields::COMMENTS, &["comments", "comment_status"]),
    (fields::PINGS, &["pings", "ping_status"]),
];

/// Every field that a file can set on this type of post, but for meta.
pub async fn all_fields(client: &Client, post_type: &str) -> Result<Fields> {
    let named = SIMPLE.iter().map(|(field, _)| *field).chain(fields::ALWAYS_WATCHED).chain([fields::PARENT]);
    let taxonomies = client.taxonomies_of(post_type).await?;
    Ok(named.map(str::to_owned).chain(taxonomies.iter().map(|name| fields::of_taxonomy(name))).collect())
}

/// The value for a key of [`SIMPLE`] other than the slug. Null if a file has nothing to say, or no way to.
pub fn value(field: &str, row: &SitePost, names: &Names, zone: Tz) -> Value {
    let mark = row.marks.get(field);
    match field {
        fields::TITLE | fields::EXCERPT => prose(field, row).into(),
        _ if mark.is_empty() => Value::Null,
        fields::DATE => row.date().map(|time| time_text(time, zone)).into(),
        fields::AUTHOR => mark.parse().ok().and_then(|id| names.author(id)).into(),
        fields::COMMENTS | fields::PINGS => (mark == "open").into(),
        _ => row.values[field].clone(),
    }
}

/// A title or an excerpt as plain text on one line.
pub fn prose(field: &str, row: &SitePost) -> Option<String> {
    let html = row.values.get(field).and_then(Value::as_str).unwrap_or_default();
    let text = Some(one_line(&render::plain(html))).filter(|text| !text.is_empty());
    text.or((field == fields::TITLE).then(|| UNTITLED.to_owned()))
}

/// The names of a post's terms by taxonomy, sorted.
pub fn terms<'a>(row: &'a SitePost, names: &Names) -> Vec<(&'a str, Vec<String>)> {
    let named = row.values.iter().filter_map(|(field, value)| {
        let taxonomy = fields::taxonomy(field)?;
        let mut terms: Vec<_> = term_ids(value).filter_map(|id| names.term(taxonomy, id)).collect();
        terms.sort();
        (!terms.is_empty()).then_some((taxonomy, terms))
    });
    named.collect()
}

/// Local time, with an offset only where a clock change makes it ambiguous.
fn time_text(time: Time, zone: Tz) -> String {
    let clock = if time.timestamp() % 60 == 0 { "%F %R" } else { "%F %T" };
    let local = |format: &str| time.with_timezone(&zone).format(format).to_string();
    let mut spellings = [local(clock), local("%FT%T%:z")].into_iter();
    spellings.find(|text| parse_time(text, zone) == Ok(time)).unwrap_or_else(|| fields::date(time) + "Z")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_in_the_repeated_hour_gets_its_offset() {
        let text = |utc| time_text(fields::parse_date(utc).unwrap(), chrono_tz::America::New_York);
        assert_eq!(text("2024-07-01T11:30:00"), "2024-07-01 07:30");
        assert_eq!(text("2024-07-01T11:30:05"), "2024-07-01 07:30:05");
        assert_eq!(text("2024-11-03T06:30:00"), "2024-11-03T01:30:00-05:00");
    }
}
