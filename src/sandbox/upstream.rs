//! The site behind the proxy.

use std::sync::mpsc;
use std::time::Duration;

use http::header::{self, HeaderMap};
use tokio::runtime::Handle;
use url::Url;

use super::Call;
use crate::io::http::Response;
use crate::support::problem::{Context, Result};

const TIME_LIMIT: Duration = Duration::from_secs(120);

/// Which `Host` header the site gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HostHeader {
    OfSite,
    /// As the client sent it, so naming the proxy.
    OfProxy,
}

pub struct Upstream {
    client: reqwest::Client,
    /// Without a trailing slash; it may end in a folder.
    base: String,
    host: HostHeader,
}

impl Upstream {
    pub fn new(url: &str, host: HostHeader) -> Result<Self> {
        let url = Url::parse(url).context("the proxy cannot read the site's address")?;
        let mut client = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .pool_max_idle_per_host(0)
            .timeout(TIME_LIMIT);
        if url.scheme() == "http" {
            // Plain HTTP is for loopback: it needs no certificates, and must not pass through a third party.
            client = client.no_proxy().tls_certs_only([]);
        }
        let client = client.build().context("the proxy cannot make an HTTP client")?;
        Ok(Self { client, base: url.as_str().trim_end_matches('/').to_owned(), host })
    }

    /// Blocks this thread while `runtime` does the exchange. `None` when no reply came.
    pub fn send(&self, call: &Call, runtime: &Handle) -> Option<Response> {
        let mut headers = end_to_end(&call.headers);
        if self.host == HostHeader::OfSite {
            headers.remove(header::HOST);
        }
        let url = format!("{}/{}", self.base, call.target.trim_start_matches('/'));
        let request = self.client.request(call.method.clone(), url).headers(headers).body(call.body.clone());
        let (sender, receiver) = mpsc::channel();
        runtime.spawn(async move { sender.send(exchange(request).await.ok()).is_ok() });
        receiver.recv().ok().flatten()
    }
}

async fn exchange(request: reqwest::RequestBuilder) -> reqwest::Result<Response> {
    let reply = request.send().await?;
    let (status, headers) = (reply.status(), end_to_end(reply.headers()));
    Ok(super::Canned { status, headers, body: reply.bytes().await? }.into())
}

/// Without the headers that describe one connection.
fn end_to_end(headers: &HeaderMap) -> HeaderMap {
    let mut headers = headers.clone();
    for name in
        [header::CONNECTION, header::TRANSFER_ENCODING, header::CONTENT_LENGTH, header::ACCEPT_ENCODING]
    {
        headers.remove(name);
    }
    headers
}
