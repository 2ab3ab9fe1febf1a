//! Pure: what to record of a write that the site has applied.

use serde_json::Value;

use crate::io::wordpress::{SiteMedia, SitePost};
use crate::model::fields::{self, Fields, Marks, Values};
use crate::model::ledger::{Kind, Operation, Proof};
use crate::model::plan::compare;
use crate::support::diff;

pub fn of_row(remote_id: u64) -> Proof {
    Proof { remote_id, ..Proof::default() }
}

pub fn of_media(media: &SiteMedia) -> Proof {
    Proof { link: Some(media.url.clone()), ..of_row(media.id) }
}

fn of_post(operation: &Operation, row: &SitePost, stored: Marks) -> Proof {
    let stored = if operation.kind == Kind::Create { stored.without_empty() } else { stored };
    Proof { link: row.link.clone(), modified: row.modified.clone(), stored, ..of_row(row.id) }
}

/// A create vouches for every watched field. A write by id vouches only for what it sent.
fn vouched_for(operation: &Operation) -> Fields {
    match operation.kind {
        Kind::Create => compare::fields_to_read(operation, None),
        _ => operation.sent.fields().map(str::to_owned).collect(),
    }
}

/// From the write's own reply, where any difference is the site's doing.
pub fn by_reply(operation: &Operation, sent: &Values, row: &SitePost) -> Proof {
    // `false` and `0` have the empty mark, which a missing field has too.
    let is_missing =
        |field: &String| fields::is_meta(field) && !sent[field].is_null() && row.values[field].is_null();
    let differing = compare::not_as_sent(&operation.sent, &row.marks);
    let altered: Vec<_> =
        sent.keys().filter(|field| differing.contains(field) || is_missing(field)).cloned().collect();
    let lines: Vec<_> = altered.iter().flat_map(|field| difference(field, &sent[field], row)).collect();
    let difference = (!lines.is_empty()).then(|| lines.join("\n"));
    let stored = row.marks.only(vouched_for(operation).iter().map(String::as_str));
    Proof { altered, difference, ..of_post(operation, row, stored) }
}

/// From a later read, where a difference may be a person's work and so must show as drift.
pub fn by_reading(operation: &Operation, row: &SitePost) -> Proof {
    let fields = vouched_for(operation);
    let mut stored =
        compare::expected_or_seen(fields.iter().map(String::as_str), &operation.sent, &row.marks);
    let slug = operation.sent.get(fields::SLUG);
    if !compare::is_suffixed(slug, row.slug()) {
        return of_post(operation, row, stored);
    }
    stored.set(fields::SLUG, row.slug());
    let difference = difference(fields::SLUG, &slug.into(), row).join("\n");
    Proof {
        altered: vec![fields::SLUG.to_owned()],
        difference: Some(difference),
        ..of_post(operation, row, stored)
    }
}

/// Lines that show a field as git has it (`-`) and as the site does (`+`).
pub fn difference(field: &str, ours: &Value, row: &SitePost) -> Vec<String> {
    let theirs = row.values.get(field).unwrap_or(&Value::Null);
    let (ours, theirs_spelled) = (fields::spelling(field, ours), fields::spelling(field, theirs));
    match () {
        () if theirs.is_null() => {
            vec![format!("{field}: the site dropped it, or does not have such a field")]
        }
        () if row.is_confidential() && (fields::is_html(field) || fields::is_meta(field)) => {
            vec![format!("{field}: differs (not shown, since the post is private or protected)")]
        }
        () => [format!("{field}:")].into_iter().chain(diff::excerpt(&ours, &theirs_spelled)).collect(),
    }
}
