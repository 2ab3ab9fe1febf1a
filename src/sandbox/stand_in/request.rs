//! An HTTP request as WordPress's REST server reads it.

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{PostType, Taxonomy};
use crate::io::http::Request;

/// One call of the API: a whole request, or an item of a batch.
#[derive(Clone, Debug)]
pub struct ApiRequest {
    pub method: Method,
    /// Such as `/wp/v2/posts/7`.
    pub path: String,
    pub headers: HeaderMap,
    pub query: Map<String, Value>,
    /// The members of a JSON body.
    pub json: Map<String, Value>,
    /// The body claims to be JSON, and is not.
    pub malformed: bool,
    /// Empty in an item of a batch.
    pub body: Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route<'a> {
    Index,
    Batch,
    Posts(PostType),
    Post(PostType, u64),
    Terms(Taxonomy),
    Term(Taxonomy, u64),
    Users,
    User(u64),
    Me,
    Types(Option<&'a str>),
    Taxonomies(Option<&'a str>),
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WriteKind {
    /// A new post or page.
    Create,
    /// A change to a post or page, by id.
    Update,
    Upload,
    /// A new tag or category.
    Term,
    Other,
}

impl ApiRequest {
    /// `None` when the request is not addressed to the API.
    pub fn parse(request: &Request) -> Option<Self> {
        let query = parse_query(request.uri().query().unwrap_or_default());
        let path = match query.get("rest_route").and_then(Value::as_str) {
            Some(route) => route.to_owned(),
            None => {
                percent_decode_str(request.uri().path().split_once("/wp-json")?.1).decode_utf8_lossy().into()
            }
        };
        let headers = request.headers().clone();
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let method = (query.get("_method").and_then(Value::as_str))
            .or_else(|| header("x-http-method-override"))
            .and_then(|name| name.to_uppercase().parse().ok())
            .unwrap_or_else(|| request.method().clone());
        let body = request.body().clone();
        let is_json = header("content-type").is_some_and(|kind| kind.contains("json")) && !body.is_empty();
        let (json, malformed) = match is_json.then(|| serde_json::from_slice(&body)) {
            Some(Ok(Value::Object(members))) => (members, false),
            parsed => (Map::new(), matches!(parsed, Some(Err(_)))),
        };
        Some(Self { method, path, headers, query, json, malformed, body })
    }

    /// The items of a batch. They inherit none of its headers.
    pub fn items(&self) -> Vec<Self> {
        self.json.get("requests").and_then(Value::as_array).into_iter().flatten().map(Self::item).collect()
    }

    fn item(item: &Value) -> Self {
        let target = item["path"].as_str().unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let headers = item["headers"].as_object().into_iter().flatten().filter_map(|(name, value)| {
            let value = value.get(0).unwrap_or(value).as_str()?;
            Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?))
        });
        Self {
            method: item["method"].as_str().and_then(|name| name.parse().ok()).unwrap_or(Method::POST),
            path: path.to_owned(),
            headers: headers.collect(),
            query: parse_query(query),
            json: item["body"].as_object().cloned().unwrap_or_default(),
            malformed: false,
            body: Bytes::new(),
        }
    }

    pub fn route(&self) -> Route<'_> {
        let segments: Vec<&str> = self.path.trim_end_matches('/').split('/').collect();
        match segments[..] {
            [""] => Route::Index,
            ["", "batch", "v1"] => Route::Batch,
            ["", "wp", "v2", base] => core_route(base, None).unwrap_or(Route::Unknown),
            ["", "wp", "v2", base, item] => core_route(base, Some(item)).unwrap_or(Route::Unknown),
            _ => Route::Unknown,
        }
    }

    /// A parameter: the body wins over the query.
    pub fn param(&self, name: &str) -> Option<&Value> {
        self.json.get(name).or_else(|| self.query.get(name))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        std::str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    /// The `Idempotency-Key`, without the quotes of a structured field.
    pub fn key(&self) -> Option<&str> {
        self.header("idempotency-key").map(|key| key.trim_matches('"'))
    }

    /// `None` for a read.
    pub fn write_kind(&self) -> Option<WriteKind> {
        Some(match self.route() {
            _ if self.method.is_safe() => return None,
            _ if self.method == Method::DELETE => WriteKind::Other,
            Route::Posts(PostType::Attachment) => WriteKind::Upload,
            Route::Post(PostType::Attachment, _) => WriteKind::Other,
            Route::Posts(_) => WriteKind::Create,
            Route::Post(..) => WriteKind::Update,
            Route::Terms(_) => WriteKind::Term,
            _ => WriteKind::Other,
        })
    }
}

fn core_route<'a>(base: &str, item: Option<&'a str>) -> Option<Route<'a>> {
    let post_type = PostType::ALL.into_iter().find(|post_type| post_type.rest_base() == base);
    let taxonomy = Taxonomy::ALL.into_iter().find(|taxonomy| taxonomy.rest_base() == base);
    Some(match (base, item) {
        ("types", name) => Route::Types(name),
        ("taxonomies", name) => Route::Taxonomies(name),
        ("users", None) => Route::Users,
        ("users", Some("me")) => Route::Me,
        ("users", Some(id)) => Route::User(id.parse().ok()?),
        (_, None) => post_type.map(Route::Posts).or(taxonomy.map(Route::Terms))?,
        (_, Some(id)) => match post_type {
            Some(post_type) => Route::Post(post_type, id.parse().ok()?),
            None => Route::Term(taxonomy?, id.parse().ok()?),
        },
    })
}

/// As PHP does it: the last `name=` wins, and `name[]=` builds a list.
fn parse_query(query: &str) -> Map<String, Value> {
    let mut params = Map::new();
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        match name.strip_suffix("[]") {
            Some(name) => match params.entry(name).or_insert(Value::Null) {
                Value::Array(list) => list.push(value.into()),
                other => *other = vec![value].into(),
            },
            None => _ = params.insert(name.into_owned(), value.into()),
        }
    }
    params
}
