//! The fields of a post that slotpress manages, and the marks by which the ledger remembers their values.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::clock::Time;
use crate::hash::digest;
use crate::render;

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
    time.format("%Y-%m-%dT%H:%M:%S").to_string()
}

/// A value as text that is equal for equal meanings, and empty for "not set".
pub fn spelling(field: &str, value: &Value) -> String {
    match value {
        Value::Null | Value::Bool(false) => String::new(),
        Value::String(html) if is_html(field) => render::canonical(html),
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
    let text = spelling(field, value);
    let is_prose = is_html(field) || is_meta(field) || text.len() > 200;
    if is_prose && !text.is_empty() { digest(text) } else { text }
}

/// Whether the site's mark is what we expect, given that WordPress files a post without
/// categories under its default one.
pub fn agrees(field: &str, expected: &str, seen: &str) -> bool {
    expected == seen || (field == CATEGORIES && expected.is_empty() && !seen.contains(','))
}

/// A mark for each field. A field that is not listed has the empty mark.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Marks(BTreeMap<String, String>);

impl Marks {
    pub fn of(values: &Values) -> Self {
        values.iter().map(|(field, value)| (field.as_str(), mark(field, value))).collect()
    }

    pub fn get(&self, field: &str) -> &str {
        self.0.get(field).map_or("", String::as_str)
    }

    pub fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn set(&mut self, field: &str, mark: impl Into<String>) {
        self.0.insert(field.to_owned(), mark.into());
    }

    pub fn remove(&mut self, field: &str) {
        self.0.remove(field);
    }

    /// Takes over the other's marks, and drops the fields that it has as empty.
    pub fn update(&mut self, other: &Self) {
        for (field, mark) in other.iter() {
            if mark.is_empty() { self.remove(field) } else { self.set(field, mark) }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(field, mark)| (field.as_str(), mark.as_str()))
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(field, _)| field)
    }

    pub fn without_empty(mut self) -> Self {
        self.0.retain(|_, mark| !mark.is_empty());
        self
    }

    /// The marks of exactly these fields, empty ones too.
    pub fn only<'a>(&self, fields: impl IntoIterator<Item = &'a str>) -> Self {
        fields.into_iter().map(|field| (field, self.get(field))).collect()
    }
}

impl<'a, M: Into<String>> FromIterator<(&'a str, M)> for Marks {
    fn from_iter<I: IntoIterator<Item = (&'a str, M)>>(marks: I) -> Self {
        Self(marks.into_iter().map(|(field, mark)| (field.to_owned(), mark.into())).collect())
    }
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
    fn only_a_lone_default_category_is_forgiven() {
        assert!(agrees(CATEGORIES, "", "1"));
        assert!(!agrees(CATEGORIES, "", "1,4"));
        assert!(!agrees(CATEGORIES, "1", "4"));
        assert!(!agrees(TAGS, "", "1"));
    }
}
