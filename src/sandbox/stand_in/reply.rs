//! What the API answers, before it becomes HTTP or an item of a batch.

use http::{HeaderName, HeaderValue};
use serde_json::{Map, Value, json};

use super::request::ApiRequest;
use crate::sandbox::Canned;

/// An error is a reply too; the `Err` side lets `?` end a request with one.
pub type ApiResult<T = Reply> = Result<T, Reply>;

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

impl Reply {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    pub fn ok(body: Value) -> Self {
        Self::new(200, body)
    }

    pub fn error(status: u16, code: &str, message: &str) -> Self {
        Self::new(status, json!({"code": code, "message": message, "data": {"status": status}}))
    }

    pub fn invalid_param(name: &str, why: &str) -> Self {
        Self::error(400, "rest_invalid_param", &format!("Invalid parameter(s): {name}"))
            .data("params", json!({name: format!("{name} {why}.")}))
    }

    pub fn missing_param(name: &str) -> Self {
        Self::error(400, "rest_missing_callback_param", &format!("Missing parameter(s): {name}"))
            .data("params", json!([name]))
    }

    pub fn no_route() -> Self {
        Self::error(404, "rest_no_route", "No route was found matching the URL and request method.")
    }

    /// Adds to the `data` of an error.
    pub fn data(mut self, name: &str, value: Value) -> Self {
        self.body["data"][name] = value;
        self
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    /// Keeps only the members that the request's `_fields` names. An error is left whole.
    pub fn narrowed(mut self, request: &ApiRequest) -> Self {
        let fields = request.fields();
        if self.status < 400 && !fields.is_empty() {
            match &mut self.body {
                Value::Array(items) => items.iter_mut().for_each(|item| narrow(item, &fields)),
                item => narrow(item, &fields),
            }
        }
        self
    }

    /// As an item in the reply to a batch.
    pub fn envelope(self) -> Value {
        let headers = self.headers.into_iter().map(|(name, value)| (name.to_owned(), value.into()));
        let mut envelope = json!({"status": self.status, "headers": php_array(headers.collect())});
        envelope["body"] = self.body;
        envelope
    }
}

impl From<Reply> for Canned {
    fn from(reply: Reply) -> Self {
        let mut canned = Self::json(reply.status, &reply.body);
        canned.headers.extend(reply.headers.into_iter().filter_map(|(name, value)| {
            Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?))
        }));
        canned
    }
}

fn narrow(value: &mut Value, fields: &[&str]) {
    let Value::Object(members) = value else { return };
    members.retain(|name, member| {
        if fields.contains(&name.as_str()) {
            return true;
        }
        let inner: Vec<&str> =
            fields.iter().filter_map(|field| field.strip_prefix(name.as_str())?.strip_prefix('.')).collect();
        if !inner.is_empty() {
            narrow(member, &inner);
        }
        !inner.is_empty()
    });
    *value = php_array(std::mem::take(members));
}

/// PHP cannot tell an empty object from an empty list.
fn php_array(members: Map<String, Value>) -> Value {
    if members.is_empty() { json!([]) } else { members.into() }
}
