//! What to record of a write that the site has applied.

use serde_json::Value;

use super::{alterations, compare};
use crate::model::fields::{Field, Fields, Marks, Values};
use crate::model::ids::RowId;
use crate::model::ledger::{Kind, Media, Operation, Proof};
use crate::model::site::{Row, slug};
use crate::support::diff;

pub fn of_id(remote_id: RowId) -> Proof {
    Proof { remote_id, ..Proof::default() }
}

pub fn of_media(media: &Media) -> Proof {
    Proof { link: Some(media.url.clone()), ..of_id(media.id) }
}

fn of_post(operation: &Operation, row: &Row, stored: Marks) -> Proof {
    let stored = if operation.kind == Kind::Create { stored.without_unset() } else { stored };
    let origin = row.stamp().filter(|_| operation.kind == Kind::Create);
    Proof { link: row.link.clone(), modified: row.modified.clone(), stored, origin, ..of_id(row.id) }
}

/// A create vouches for every watched field. A write by id vouches only for what it sent.
fn vouched_for(operation: &Operation) -> Fields {
    match operation.kind {
        Kind::Create => compare::fields_to_read(operation, None),
        _ => operation.sent_fields(),
    }
}

/// From the write's own reply, where any difference is the site's doing.
pub fn by_reply(operation: &Operation, sent: &Values, row: &Row) -> Proof {
    // `false` and `0` have the same mark as a meta field that the site lacks.
    let is_missing = |field: &Field| {
        field.is_meta() && !field.is_seo() && !sent[field].is_null() && row.value(field).is_null()
    };
    let differing = compare::not_as_sent(&operation.sent, &row.marks);
    let altered: Vec<_> =
        sent.keys().filter(|field| differing.contains(field) || is_missing(field)).cloned().collect();
    let lines: Vec<_> = altered.iter().flat_map(|field| difference(field, &sent[field], row)).collect();
    let difference = (!lines.is_empty()).then(|| lines.join("\n"));
    let alterations =
        altered.iter().flat_map(|it| alterations::between(it, &sent[it], row.value(it))).collect();
    Proof {
        altered,
        difference,
        alterations,
        ..of_post(operation, row, row.marks.only(&vouched_for(operation)))
    }
}

/// From a later read, where a difference may be a person's work and so must show as drift. Only a suffix
/// on the slug is taken for WordPress's doing.
pub fn by_reading(operation: &Operation, row: &Row) -> Proof {
    let mut stored = compare::expected_or_seen(&vouched_for(operation), &operation.sent, &row.marks);
    let sent_slug = operation.sent.slug();
    if !slug::is_suffixed(sent_slug, row.slug()) {
        return of_post(operation, row, stored);
    }
    stored.set_text(&Field::Slug, row.slug());
    let difference = difference(&Field::Slug, &sent_slug.into(), row).join("\n");
    Proof { altered: vec![Field::Slug], difference: Some(difference), ..of_post(operation, row, stored) }
}

/// Lines that show a field as git has it (`-`) and as the site does (`+`).
pub(super) fn difference(field: &Field, ours: &Value, row: &Row) -> Vec<String> {
    let theirs = row.value(field);
    if theirs.is_null() {
        return vec![format!("{field}: the site dropped it, or does not have such a field")];
    }
    if row.is_confidential() && field.is_prose() {
        return vec![format!("{field}: differs (not shown, since the post is private or protected)")];
    }
    let lines = diff::excerpt(&field.spelling(ours), &field.spelling(theirs));
    [format!("{field}:")].into_iter().chain(lines).collect()
}
