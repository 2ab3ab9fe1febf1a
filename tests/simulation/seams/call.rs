//! Reading and changing a request, as something between a runner and WordPress would.

use serde_json::Value;
use slotpress::io::http::Request;
use slotpress::model::ids::PostId;
use slotpress::support::clock::Time;

const KEY: &str = "Idempotency-Key";

pub trait Call {
    /// The last value of a parameter of the query.
    fn param(&self, name: &str) -> Option<String>;
    /// Overrides a parameter of the query.
    fn set_param(&mut self, name: &str, value: &str);
    /// Such as `/wp/v2/posts/7`.
    fn route(&self) -> String;
    fn is_read(&self) -> bool;
    /// Null if the body is not JSON.
    fn json(&self) -> Value;
    /// The key of each write; empty text for a write without one.
    fn keys(&self) -> Vec<String>;

    fn is_batch(&self) -> bool {
        self.route().starts_with("/batch/")
    }

    /// Whether it is a part of the test that the plugin is there.
    fn is_proof_of_plugin(&self) -> bool {
        matches!(self.route().as_str(), "/slotpress/v1/status" | "/slotpress/v1/probe")
    }

    /// The row, post and time of each expiry that it gives the plugin.
    fn expiries(&self) -> Vec<(u64, PostId, Time)> {
        let expiry = |label: &Value| {
            let time = Time::from_timestamp(label["takes_down"].as_i64().filter(|&it| it > 0)?, 0)?;
            Some((label["row"].as_u64()?, label["post"].as_str()?.into(), time))
        };
        let body = if self.route() == "/slotpress/v1/labels" { self.json() } else { Value::Null };
        body["labels"].as_array().into_iter().flatten().filter_map(expiry).collect()
    }

    /// Whether it is about posts or pages.
    fn is_of_posts(&self) -> bool {
        matches!(self.route().split('/').nth(3), Some("posts" | "pages"))
    }

    /// The row that the route names.
    fn row(&self) -> Option<u64> {
        self.route().split('/').nth(4)?.parse().ok()
    }
}

impl Call for Request {
    fn param(&self, name: &str) -> Option<String> {
        let pairs = url::form_urlencoded::parse(self.uri().query()?.as_bytes());
        pairs.filter(|(key, _)| key == name).last().map(|(_, value)| value.into())
    }

    fn set_param(&mut self, name: &str, value: &str) {
        let joint = if self.uri().query().is_some() { '&' } else { '?' };
        *self.uri_mut() = format!("{}{joint}{name}={value}", self.uri()).parse().expect("the value is plain");
    }

    fn route(&self) -> String {
        self.param("rest_route")
            .unwrap_or_else(|| self.uri().path().trim_start_matches("/wp-json").to_owned())
    }

    fn is_read(&self) -> bool {
        // The client's only calls of XML-RPC ask who the user is.
        self.method().is_safe()
            || self.uri().path().ends_with("/xmlrpc.php")
            || self.param("_method").is_some_and(|method| method == "GET")
    }

    fn json(&self) -> Value {
        serde_json::from_slice(self.body()).unwrap_or_default()
    }

    fn keys(&self) -> Vec<String> {
        if self.is_read() || self.route().starts_with("/slotpress/") {
            return Vec::new();
        }
        if !self.is_batch() {
            return vec![
                self.headers().get(KEY).and_then(|key| key.to_str().ok()).unwrap_or_default().to_owned(),
            ];
        }
        let key = |item: &Value| item["headers"][KEY].as_str().unwrap_or_default().to_owned();
        self.json()["requests"].as_array().into_iter().flatten().map(key).collect()
    }
}
