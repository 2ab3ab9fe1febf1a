//! A plain, blocking REST client that shares nothing with the one under test.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderMap, HeaderName, Method};
use serde_json::Value;

#[derive(Clone)]
pub struct Client {
    url: String,
    headers: HeaderMap,
    timeout: Duration,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
    /// Null unless the reply is JSON.
    pub body: Value,
}

impl Client {
    /// A visitor to the site at `url`.
    pub fn new(url: &str) -> Self {
        Self { url: url.to_owned(), headers: HeaderMap::new(), timeout: Duration::from_secs(60) }
    }

    /// The same client at another address, such as the proxy's.
    pub fn at(self, url: &str) -> Self {
        Self { url: url.to_owned(), ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.insert(HeaderName::try_from(name).unwrap(), value.parse().unwrap());
        self
    }

    pub fn login(self, user: &str, password: &str) -> Self {
        self.header(
            "authorization",
            &format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))),
        )
    }

    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// A route is written as `/wp/v2/posts?slug=brief`.
    pub fn get(&self, route: &str) -> Reply {
        self.send(Method::GET, route, Vec::new()).unwrap()
    }

    pub fn post(&self, route: &str, body: Value) -> Reply {
        self.try_post(route, body).unwrap()
    }

    pub fn try_post(&self, route: &str, body: Value) -> reqwest::Result<Reply> {
        self.clone().header("content-type", "application/json").send(
            Method::POST,
            route,
            body.to_string().into(),
        )
    }

    pub fn delete(&self, route: &str) -> Reply {
        self.send(Method::DELETE, route, Vec::new()).unwrap()
    }

    pub fn upload(&self, name: &str, query: &str, bytes: Vec<u8>) -> Reply {
        (self.clone().header("content-type", "application/octet-stream"))
            .header("content-disposition", &format!("attachment; filename=\"{name}\""))
            .send(Method::POST, &format!("/wp/v2/media?{query}"), bytes)
            .unwrap()
    }

    /// Creates an item of a collection such as `posts` or `tags`, which must succeed.
    #[track_caller]
    pub fn create(&self, collection: &str, fields: Value) -> Reply {
        self.post(&format!("/wp/v2/{collection}"), fields).is(201)
    }

    /// Updates an item, which must succeed.
    #[track_caller]
    pub fn update(&self, collection: &str, id: u64, fields: Value) -> Reply {
        self.post(&format!("/wp/v2/{collection}/{id}"), fields).is(200)
    }

    /// Names `index.php`, without which nginx refuses every method but GET, HEAD and POST.
    pub fn send(&self, method: Method, route: &str, body: Vec<u8>) -> reqwest::Result<Reply> {
        self.exchange(
            method,
            &format!("{}/index.php?rest_route={}", self.url, route.replacen('?', "&", 1)),
            body,
        )
    }

    /// Any address of the site, inside the API or not.
    pub fn open(&self, url: &str) -> Reply {
        self.exchange(Method::GET, url, Vec::new()).unwrap()
    }

    pub fn exchange(&self, method: Method, url: &str, body: Vec<u8>) -> reqwest::Result<Reply> {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(self.timeout);
            let client = client.redirect(reqwest::redirect::Policy::none()).build()?;
            let response =
                client.request(method, url).headers(self.headers.clone()).body(body).send().await?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            let bytes = response.bytes().await?.to_vec();
            Ok(Reply { status, headers, body: serde_json::from_slice(&bytes).unwrap_or_default(), bytes })
        })
    }
}

impl Reply {
    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn fails(self, status: u16, code: &str) -> Self {
        assert_eq!((self.status, self.body["code"].as_str()), (status, Some(code)), "{}", self.text());
        self
    }

    /// Asserts that the body has at least these members, at any depth.
    #[track_caller]
    pub fn has(self, expected: Value) -> Self {
        assert_eq!(shaped_like(&self.body, &expected), expected, "in {}", self.text());
        self
    }

    #[track_caller]
    pub fn id(&self) -> u64 {
        self.body["id"].as_u64().unwrap_or_else(|| panic!("no id in {}", self.text()))
    }

    /// One member of each item of a list.
    #[track_caller]
    pub fn each(&self, member: &str) -> Vec<Value> {
        let items = self.body.as_array().unwrap_or_else(|| panic!("not a list: {}", self.text()));
        items.iter().map(|item| item[member].clone()).collect()
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

fn shaped_like(actual: &Value, shape: &Value) -> Value {
    match (actual, shape) {
        (Value::Object(_), Value::Object(members)) => {
            members.iter().map(|(name, shape)| (name, shaped_like(&actual[name], shape))).collect()
        }
        (Value::Array(items), Value::Array(shapes)) if items.len() == shapes.len() => {
            items.iter().zip(shapes).map(|(item, shape)| shaped_like(item, shape)).collect()
        }
        _ => actual.clone(),
    }
}
