//! What the proxy can do to a call.

use std::time::Duration;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use serde_json::{Value, json};

use crate::io::http::Response;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The site handles the call; the connection closes without a reply.
    DropReply,
    /// The site handles the call; the client gets a 504.
    LoseReply,
    /// The site handles the call; the client gets this reply instead.
    ReplaceReply(Canned),
    /// The site handles the call at once; its reply waits this long.
    DelayReply(Duration),
    /// The site gets the call after this long, even if the client has gone by then.
    DelayHandler(Duration),
    /// The client gets a 504; the site gets the call at [`Proxy::deliver`](super::Proxy::deliver).
    Park,
    /// The client gets a 504; the site never gets the call.
    Swallow,
    /// The client gets this reply; the site never gets the call.
    Reply(Canned),
    /// The site gets the call twice; the client gets the second reply.
    Repeat,
    /// A PHP notice comes before the body of the reply.
    Notice,
    /// A byte order mark comes before the body of the reply.
    Bom,
    /// The site gets the call without its `Authorization` header.
    StripAuthorization,
}

/// A reply that did not come from WordPress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canned {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Canned {
    /// A page such as a gateway or a firewall sends. A number that is no status gives 500.
    pub fn html(status: u16) -> Self {
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        Self { status, headers: HeaderMap::new(), body: format!("<html><h1>{status}</h1></html>").into() }
            .header(CONTENT_TYPE, HeaderValue::from_static("text/html"))
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self { body: body.to_string().into(), ..Self::html(status) }
            .header(CONTENT_TYPE, HeaderValue::from_static("application/json; charset=UTF-8"))
    }

    /// An error in WordPress's own shape.
    pub fn error(status: u16, code: &str) -> Self {
        Self::json(
            status,
            &json!({"code": code, "message": "An injected fault.", "data": {"status": status}}),
        )
    }

    pub fn header(mut self, name: HeaderName, value: HeaderValue) -> Self {
        self.headers.insert(name, value);
        self
    }
}

impl From<Canned> for Response {
    fn from(canned: Canned) -> Self {
        let mut response = Response::new(canned.body);
        *response.status_mut() = canned.status;
        *response.headers_mut() = canned.headers;
        response
    }
}
