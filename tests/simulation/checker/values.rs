//! The fields of a row, as values that can be held against marks and against an article.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use slotpress::model::fields::{Field, Mark, Marks, rest_date};
use slotpress::sandbox::{Post, StandIn, Status};

const DEFAULT_CATEGORY: u64 = 1;

pub static FIELDS: [&Field; 8] = [
    &Field::Title,
    &Field::Content,
    &Field::Slug,
    &Field::Status,
    &Field::Tags,
    &Field::Categories,
    &Field::Parent,
    &Field::Date,
];

/// Live, or on WordPress's schedule to be.
pub fn is_released(row: &Post) -> bool {
    matches!(row.status, Status::Publish | Status::Private | Status::Future)
}

/// Without the default category, which WordPress gives to a post that has none.
pub fn terms(row: &Post, field: &Field) -> BTreeSet<u64> {
    match field {
        Field::Tags => row.tags.iter().copied().collect(),
        _ => row.categories.iter().copied().filter(|id| *id != DEFAULT_CATEGORY).collect(),
    }
}

pub fn term_names(row: &Post, field: &Field, site: &StandIn) -> BTreeSet<String> {
    let ids = terms(row, field);
    site.terms().filter(|term| ids.contains(&term.id)).map(|term| term.name.clone()).collect()
}

pub fn stored(row: &Post, field: &Field) -> Value {
    match field {
        Field::Title => json!(row.title),
        Field::Content => json!(row.content),
        Field::Slug => json!(row.slug),
        Field::Status => json!(row.status.name()),
        Field::Date => json!(rest_date(row.date)),
        Field::Parent => json!(row.parent),
        _ => json!(terms(row, field)),
    }
}

/// The trash's mark on a slug and cron's step from `future` are WordPress's doing, not a person's.
pub fn chosen(row: &Post, field: &Field) -> Value {
    match field {
        Field::Slug => json!(row.slug.split("__trashed").next()),
        Field::Status if row.status == Status::Future => json!(Status::Publish.name()),
        _ => stored(row, field),
    }
}

/// Whether the marks have the field, and with the value that was chosen for the row.
pub fn shows(row: &Post, field: &Field, marks: &Marks) -> bool {
    let mark = marks.get(field).text();
    let mark = match field {
        Field::Slug => mark.split("__trashed").next().unwrap_or_default(),
        Field::Status if mark == Status::Future.name() => Status::Publish.name(),
        Field::Categories if mark.parse() == Ok(DEFAULT_CATEGORY) => "",
        _ => mark,
    };
    marks.has(field) && mark == Mark::of(field, &chosen(row, field)).text()
}

/// Every field of a new row counts.
pub fn changed(
    before: Option<&Post>,
    after: &Post,
    value: fn(&Post, &Field) -> Value,
) -> impl Iterator<Item = &'static Field> {
    let differs = move |field: &&Field| {
        before.is_none_or(|before| before != after && value(before, field) != value(after, field))
    };
    FIELDS.into_iter().filter(differs)
}

/// The address in a body's one link.
pub fn link(row: &Post) -> Option<&str> {
    row.content.split("href=\"").nth(1)?.split('"').next()
}
