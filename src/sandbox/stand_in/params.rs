//! Parameters, coerced and validated as WordPress's schemas do it.

use chrono::{DateTime, NaiveDateTime, SubsecRound, TimeZone};
use serde_json::Value;

use super::reply::{ApiResult, Reply};
use super::request::ApiRequest;
use super::slug;
use crate::support::clock::Time;

impl ApiRequest {
    /// An absent or null parameter is `None`; one that `read` rejects is an error.
    fn typed<'a, T>(
        &'a self,
        name: &str,
        kind: &str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> ApiResult<Option<T>> {
        let given = self.param(name).filter(|value| !value.is_null());
        let invalid = || Reply::invalid_param(name, &format!("is not {kind}"));
        given.map(|value| read(value).ok_or_else(invalid)).transpose()
    }

    pub fn text(&self, name: &str) -> ApiResult<Option<&str>> {
        self.typed(name, "of type string", Value::as_str)
    }

    /// A string, or an object with a `raw` one.
    pub fn raw_text(&self, name: &str) -> ApiResult<Option<&str>> {
        self.typed(name, "of type string", |value| value.get("raw").unwrap_or(value).as_str())
    }

    pub fn one_of(&self, name: &str, allowed: &[&str]) -> ApiResult<Option<&str>> {
        self.typed(name, "one of the allowed values", |value| {
            value.as_str().filter(|text| allowed.contains(text))
        })
    }

    pub fn integer(&self, name: &str) -> ApiResult<Option<i64>> {
        self.typed(name, "of type integer", integer)
    }

    pub fn id(&self, name: &str) -> ApiResult<Option<u64>> {
        self.typed(name, "of type integer", id)
    }

    pub fn flag(&self, name: &str) -> ApiResult<Option<bool>> {
        self.typed(name, "of type boolean", boolean)
    }

    pub fn object(&self, name: &str) -> ApiResult<Option<serde_json::Map<String, Value>>> {
        self.typed(name, "of type object", |value| match value {
            Value::Array(items) if items.is_empty() => Some(serde_json::Map::new()),
            value => value.as_object().cloned(),
        })
    }

    /// A time without an offset is in `zone`.
    pub fn time(&self, name: &str, zone: &impl TimeZone) -> ApiResult<Option<Time>> {
        self.typed(name, "a valid date", |value| {
            let text = value.as_str()?.replacen(' ', "T", 1);
            let local = || {
                let naive = NaiveDateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M:%S%.f").ok()?;
                Some(zone.from_local_datetime(&naive).earliest()?.to_utc())
            };
            let time = DateTime::parse_from_rfc3339(&text).ok().map(|time| time.to_utc()).or_else(local)?;
            Some(time.trunc_subsecs(0))
        })
    }

    /// A JSON list, or text that commas or spaces divide.
    pub fn words(&self, name: &str) -> ApiResult<Option<Vec<&str>>> {
        self.typed(name, "a list of strings", |value| match value {
            Value::Array(items) => items.iter().map(Value::as_str).collect(),
            value => Some(split(value.as_str()?).collect()),
        })
    }

    pub fn ids(&self, name: &str) -> ApiResult<Option<Vec<u64>>> {
        self.typed(name, "a list of integers", |value| match value {
            Value::Array(items) => items.iter().map(id).collect(),
            Value::String(text) => split(text).map(|word| word.parse().ok()).collect(),
            value => Some(vec![id(value)?]),
        })
    }

    pub fn id_filter(&self, name: &str) -> ApiResult<Filter<u64>> {
        Ok(Filter(self.ids(name)?.unwrap_or_default()))
    }

    pub fn slug_filter(&self) -> ApiResult<Filter<String>> {
        Ok(Filter(self.words("slug")?.into_iter().flatten().map(slug::sanitize).collect()))
    }

    /// `search`, in lower case: the empty string matches everything.
    pub fn search(&self) -> ApiResult<String> {
        Ok(self.text("search")?.unwrap_or_default().trim().to_lowercase())
    }

    pub fn wants_edit_context(&self) -> ApiResult<bool> {
        Ok(self.one_of("context", &["view", "embed", "edit"])? == Some("edit"))
    }

    /// `_fields`: empty for all of them.
    pub fn fields(&self) -> Vec<&str> {
        self.words("_fields").ok().flatten().unwrap_or_default()
    }
}

/// The values that a list is limited to. An empty filter is no filter.
pub struct Filter<T>(pub Vec<T>);

impl<T: PartialEq> Filter<T> {
    pub fn admits(&self, value: &T) -> bool {
        self.0.is_empty() || self.0.contains(value)
    }
}

pub fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

pub fn boolean(value: &Value) -> Option<bool> {
    match (value.as_str(), integer(value)) {
        (Some("true"), _) | (_, Some(1)) => Some(true),
        (Some("false"), _) | (_, Some(0)) => Some(false),
        _ => value.as_bool(),
    }
}

fn id(value: &Value) -> Option<u64> {
    integer(value)?.try_into().ok()
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == ',' || c.is_ascii_whitespace()).filter(|word| !word.is_empty())
}
