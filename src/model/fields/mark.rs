//! The short text that stands for a field's value in the ledger. Equal marks mean equal values.

use std::collections::BTreeSet;
use std::fmt;

use compact_str::CompactString;
use serde_json::Value;

use super::{Compare, Field, Status, body_marks, date, entities};
use crate::model::canonical::canonical;
use crate::model::ids::RowId;
use crate::support::hash::digest;

const UNSENT: &str = "(unsent)";
const INCOMPLETE: &str = " (incomplete)";
const MERGED: &str = "(unsent) over ";
const WITHOUT_NEW_TERMS: &str = " (without new terms)";
const NEW_TERMS: &str = "new";
/// A longer value is hashed, whatever its field.
const MAX_PLAIN_BYTES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    Unset,
    /// Ids, dates and short names as they are, and a hash of anything else.
    Value(CompactString),
    /// Among a file's marks: the site lacks the field's value, so it is sent whatever the file says.
    Unsent,
    /// Among a file's marks: the site shows the body with this mark, but it must be sent again, as when its
    /// paths were not filled in.
    Incomplete(CompactString),
    /// Among a file's marks: a pull merged the body with the site's, and the result is still to send. This
    /// is a hash of what the site then showed.
    Merged(CompactString),
    /// Among a file's marks: the terms with this mark were sent, but for those that did not exist yet.
    WithoutNewTerms(CompactString),
    /// Among a site's marks: these term ids, and terms that the file names and the site lacks.
    /// No row matches it, so that difference shows as drift.
    AndNewTerms(CompactString),
}

impl Mark {
    /// The mark of a value as the REST API spells it.
    pub fn of(field: &Field, value: &Value) -> Self {
        let mark = || match field.spelling(value) {
            text if text.is_empty() => text,
            text if field.is_prose() || text.len() > MAX_PLAIN_BYTES => digest(text),
            text => text,
        };
        match (field, value) {
            (Field::Content, Value::String(html)) => Self::parse(field, &body_marks::recall(html, mark)),
            _ => Self::parse(field, &mark()),
        }
    }

    /// Reads a mark as the ledger spells it.
    pub fn parse(field: &Field, text: &str) -> Self {
        let before = |ending| text.strip_suffix(ending).filter(|_| field.taxonomy().is_some());
        let is_body = *field == Field::Content;
        match (text, before(WITHOUT_NEW_TERMS), before(NEW_TERMS)) {
            ("", ..) => Self::Unset,
            (UNSENT, ..) => Self::Unsent,
            _ if is_body && let Some(body) = text.strip_suffix(INCOMPLETE) => Self::Incomplete(body.into()),
            _ if is_body && let Some(look) = text.strip_prefix(MERGED) => Self::Merged(look.into()),
            (_, Some(names), _) => Self::WithoutNewTerms(names.into()),
            (_, _, Some(ids)) => Self::AndNewTerms(ids.trim_end_matches(',').into()),
            _ => Self::Value(text.into()),
        }
    }

    pub fn is_set(&self) -> bool {
        *self != Self::Unset
    }

    /// The value or hash that it holds, if any.
    pub fn text(&self) -> &str {
        match self {
            Self::Value(text) | Self::WithoutNewTerms(text) | Self::AndNewTerms(text) => text,
            Self::Unset | Self::Unsent | Self::Incomplete(_) | Self::Merged(_) => "",
        }
    }

    /// The ids in a site's mark of terms, a parent or an image.
    pub fn ids(&self) -> impl Iterator<Item = RowId> {
        self.text().split(',').filter_map(|id| id.parse().ok())
    }

    /// Whether the site's mark is the one that we expect, allowing for WordPress's own habits.
    pub fn agrees_with(&self, seen: &Self, field: &Field) -> bool {
        match field.describe().compare {
            _ if self == seen => true,
            Compare::Instant => date::is_moved_out_of_gap(self.text(), seen.text()),
            Compare::Exact | Compare::ExactOrDefault(_) | Compare::Html | Compare::Ids => false,
            Compare::Text | Compare::Members => false,
        }
    }
}

impl From<Status> for Mark {
    fn from(status: Status) -> Self {
        Self::Value(status.name().into())
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unset => Ok(()),
            Self::Value(text) => f.write_str(text),
            Self::Unsent => f.write_str(UNSENT),
            Self::Incomplete(body) => write!(f, "{body}{INCOMPLETE}"),
            Self::Merged(look) => write!(f, "{MERGED}{look}"),
            Self::WithoutNewTerms(names) => write!(f, "{names}{WITHOUT_NEW_TERMS}"),
            Self::AndNewTerms(ids) if ids.is_empty() => f.write_str(NEW_TERMS),
            Self::AndNewTerms(ids) => write!(f, "{ids},{NEW_TERMS}"),
        }
    }
}

impl Field {
    /// A value as text that is equal for equal meanings, and empty for "not set".
    pub fn spelling(&self, value: &Value) -> String {
        match (value, self.describe().compare) {
            (Value::Null | Value::Bool(false), _) => String::new(),
            (Value::String(html), Compare::Html) => canonical(html),
            (Value::String(text), Compare::ExactOrDefault(default)) if text == default => String::new(),
            (Value::String(text), Compare::Text) => {
                Vec::from_iter(entities::decoded(text).split_whitespace()).join(" ")
            }
            (Value::String(text), _) => text.clone(),
            (Value::Number(number), _) if number.as_f64() == Some(0.0) => String::new(),
            (Value::Number(number), _) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
            (Value::Array(items), _) if items.is_empty() => String::new(),
            (Value::Array(ids), Compare::Ids) => {
                let ids: BTreeSet<_> = ids.iter().filter_map(Value::as_u64).collect();
                Vec::from_iter(ids.iter().map(u64::to_string)).join(",")
            }
            (Value::Array(items), Compare::Members) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|item| self.member_spelling(item))).join(","))
            }
            (Value::Object(members), Compare::Members) => {
                let spelled = members.iter().map(|(name, value)| (name, self.member_spelling(value)));
                let set =
                    spelled.filter(|(_, text)| !text.is_empty()).map(|(name, it)| format!("{name}:{it}"));
                let set = Vec::from_iter(BTreeSet::from_iter(set)).join(",");
                if set.is_empty() { set } else { format!("{{{set}}}") }
            }
            (other, _) => other.to_string(),
        }
    }

    /// Inside a list or a map, text is quoted, so that its commas are not taken for separators.
    fn member_spelling(&self, value: &Value) -> String {
        match value {
            Value::String(text) if !text.is_empty() => value.to_string(),
            _ => self.spelling(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::fields::Setting;

    fn agrees(field: Field, expected: &str, seen: &str) -> bool {
        Mark::parse(&field, expected).agrees_with(&Mark::parse(&field, seen), &field)
    }

    #[test]
    fn equal_meanings_have_equal_marks() {
        let price = Field::meta("price");
        assert_eq!(Mark::of(&Field::Tags, &json!([9, 10, 2])).text(), "2,9,10");
        assert_eq!(Mark::of(&Field::Title, &json!("Q & A")), Mark::of(&Field::Title, &json!("Q &amp; A")));
        assert_eq!(Mark::of(&price, &json!(5.0)), Mark::of(&price, &json!(5)));
        for unset in [json!(null), json!(""), json!(0), json!(false), json!([])] {
            assert_eq!(Mark::of(&Field::Parent, &unset), Mark::Unset);
        }
        let group = |value| Mark::of(&Field::acf("offer"), &value);
        assert_eq!(group(json!([{"a": "x", "b": 2}])), group(json!([{"b": 2, "c": null, "a": "x"}])));
        assert_ne!(group(json!(["a,b"])), group(json!(["a", "b"])));
        assert_eq!(Mark::of(&Field::Setting(Setting::Format), &json!("standard")), Mark::Unset);
    }

    #[test]
    fn each_signal_keeps_its_spelling_in_the_ledger() {
        for (text, mark) in [
            ("", Mark::Unset),
            ("3,4", Mark::Value("3,4".into())),
            ("(unsent)", Mark::Unsent),
            ("f00d (without new terms)", Mark::WithoutNewTerms("f00d".into())),
            ("3,4,new", Mark::AndNewTerms("3,4".into())),
            ("new", Mark::AndNewTerms("".into())),
        ] {
            assert_eq!((Mark::parse(&Field::Tags, text), mark.to_string()), (mark, text.to_owned()));
        }
        for mark in [Mark::Incomplete("f00d".into()), Mark::Merged("f00d".into())] {
            assert_eq!(Mark::parse(&Field::Content, &mark.to_string()), mark);
        }
        assert_eq!(Mark::parse(&Field::Slug, "new"), Mark::Value("new".into()));
    }

    #[test]
    fn a_body_has_the_same_mark_whether_or_not_it_is_remembered() {
        for number in (0..3000).flat_map(|number| [number, number / 2]) {
            let html = json!(format!("<P>{number}"));
            assert_eq!(Mark::of(&Field::Content, &html).text(), digest(format!("<p>{number}")));
        }
    }

    #[test]
    fn a_date_may_come_back_moved_only_across_a_clock_change() {
        assert!(agrees(Field::Date, "2015-03-08T02:30:00", "2015-03-08T03:30:00"));
        assert!(!agrees(Field::Date, "2015-03-08T02:30:00", "2015-03-08T04:30:00"));
        assert!(!agrees(Field::Date, "2015-03-10T02:30:00", "2015-03-10T03:30:00"));
    }
}
