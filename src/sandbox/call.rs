//! The proxy's record of one call.

use bytes::Bytes;
use http::{HeaderMap, Method};
use serde::Serialize;
use serde_json::Value;

use super::Fault;
use super::stand_in::request::{ApiRequest, Route, WriteKind};
use crate::io::http::{Request, Response};

#[derive(Clone, Debug)]
pub struct Call {
    pub method: Method,
    /// The path and query, as sent.
    pub target: String,
    /// Such as `/wp/v2/posts/7`; empty outside the API.
    pub route: String,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// None in a read, and one per item in a batch.
    pub writes: Vec<Write>,
    pub fault: Option<Fault>,
    /// How many times it was passed to the site.
    pub forwarded: usize,
    /// The status of each reply that the site gave.
    pub statuses: Vec<u16>,
    is_batch: bool,
    is_read: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Write {
    pub kind: WriteKind,
    /// The `Idempotency-Key`.
    pub key: Option<String>,
    pub route: String,
    /// The JSON body; for an upload, the query.
    pub body: Value,
    /// How many times it was passed to the site.
    pub forwarded: usize,
    /// What the site said each time, whatever the client was told.
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    pub status: u16,
    /// Null unless the site sent JSON.
    pub body: Value,
}

impl Call {
    pub fn new(request: &Request) -> Self {
        let api = ApiRequest::parse(request);
        let is_batch = api.as_ref().is_some_and(|api| api.route() == Route::Batch);
        let is_read = api.as_ref().map_or(request.method(), |api| &api.method).is_safe();
        let writes = match &api {
            _ if is_read => Vec::new(),
            Some(batch) if is_batch => batch.items().iter().map(Write::new).collect(),
            Some(api) if api.write_kind().is_some() => vec![Write::new(api)],
            _ => Vec::new(),
        };
        Self {
            method: request.method().clone(),
            target: request.uri().path_and_query().map_or("/", |target| target.as_str()).to_owned(),
            route: api.map(|api| api.path).unwrap_or_default(),
            headers: request.headers().clone(),
            body: request.body().clone(),
            writes,
            fault: None,
            forwarded: 0,
            statuses: Vec::new(),
            is_batch,
            is_read,
        }
    }

    pub fn has(&self, kind: WriteKind) -> bool {
        self.writes.iter().any(|write| write.kind == kind)
    }

    /// As WordPress sees it: a POST can ask to be answered as a GET.
    pub fn is_read(&self) -> bool {
        self.is_read
    }

    pub fn is_batch(&self) -> bool {
        self.is_batch
    }

    /// The slug asked for, if the call is a single create and not a batch.
    pub fn created_slug(&self) -> Option<&str> {
        let create = self.writes.first().filter(|write| !self.is_batch && write.kind == WriteKind::Create)?;
        create.body["slug"].as_str()
    }

    /// The very request, for sending it again to the server at `origin`.
    pub fn request(&self, origin: &str) -> http::Result<Request> {
        let head = http::Request::builder().method(&self.method).uri(format!("{origin}{}", self.target));
        let mut request = head.body(self.body.clone())?;
        *request.headers_mut() = self.headers.clone();
        Ok(request)
    }

    pub(super) fn note_forwarded(&mut self) {
        self.forwarded += 1;
        self.writes.iter_mut().for_each(|write| write.forwarded += 1);
    }

    pub(super) fn note_answered(&mut self, response: &Response) {
        let status = response.status().as_u16();
        self.statuses.push(status);
        if self.writes.is_empty() {
            return;
        }
        let whole = Answer { status, body: json_after_noise(response.body()).unwrap_or_default() };
        for (index, write) in self.writes.iter_mut().enumerate() {
            write.answers.push(whole.item(index).unwrap_or_else(|| whole.clone()));
        }
    }
}

impl Write {
    fn new(api: &ApiRequest) -> Self {
        let kind = api.write_kind().unwrap_or(WriteKind::Other);
        Self {
            kind,
            key: api.key().map(str::to_owned),
            route: api.path.clone(),
            body: if kind == WriteKind::Upload { &api.query } else { &api.json }.clone().into(),
            forwarded: 0,
            answers: Vec::new(),
        }
    }
}

impl Answer {
    fn item(&self, index: usize) -> Option<Self> {
        let item = self.body.get("responses")?.get(index)?;
        Some(Self { status: item["status"].as_u64()?.try_into().ok()?, body: item["body"].clone() })
    }
}

/// Skips any PHP notice or byte order mark that a real site prints before the JSON.
fn json_after_noise(body: &[u8]) -> Option<Value> {
    let start = body.windows(2).position(|pair| pair == b"{\"")?;
    serde_json::from_slice(&body[start..]).ok()
}
