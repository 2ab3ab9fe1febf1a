//! The real transport.

use std::cell::OnceCell;
use std::error::Error;
use std::time::Duration;

use async_trait::async_trait;
use bytes::BytesMut;
use url::Url;

use super::{Failure, Request, Response, Transport, is_read};

/// Counted after decoding, since a little gzip can stand for a great deal. A longer list is read in parts.
const MAX_REPLY_BYTES: usize = 32 << 20;

pub struct Http {
    timeout: Duration,
    is_https: bool,
    /// Built on first use: a run with nothing to do should not load certificates.
    reader: OnceCell<reqwest::Result<reqwest::Client>>,
    writer: OnceCell<reqwest::Result<reqwest::Client>>,
}

impl Http {
    /// For requests to the server at `url`.
    pub fn new(url: &Url, timeout: Duration) -> Self {
        let (reader, writer) = Default::default();
        Self { timeout, is_https: url.scheme() == "https", reader, writer }
    }

    fn builder(&self) -> reqwest::ClientBuilder {
        let builder = reqwest::Client::builder()
            .user_agent(concat!("slotpress/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            // Shorter than the whole, so that an unreachable host is proved to have seen nothing.
            .connect_timeout(self.timeout / 2)
            .timeout(self.timeout);
        // Plain HTTP means loopback, and a proxy would read the password.
        if self.is_https { builder } else { builder.no_proxy().tls_certs_only([]) }
    }
}

#[async_trait(?Send)]
impl Transport for Http {
    async fn send(&self, request: Request) -> Result<Response, Failure> {
        let client = if is_read(&request) {
            self.reader.get_or_init(|| self.builder().build())
        } else {
            // A kept connection can die just after a write, which would make its outcome unknown.
            self.writer.get_or_init(|| self.builder().pool_max_idle_per_host(0).build())
        };
        let client = client.as_ref().map_err(|error| Failure::NotSent(root_cause(error)))?;
        let request = request.try_into().map_err(|error| Failure::NotSent(root_cause(&error)))?;
        let mut reply = client.execute(request).await.map_err(failure)?;
        let mut body = BytesMut::new();
        while let Some(chunk) = reply.chunk().await.map_err(|error| Failure::NoReply(root_cause(&error)))? {
            if body.len() + chunk.len() > MAX_REPLY_BYTES {
                return Err(Failure::NoReply(format!(
                    "the reply is over the limit of {} MiB",
                    MAX_REPLY_BYTES >> 20
                )));
            }
            body.extend_from_slice(&chunk);
        }
        let mut response = Response::new(body.freeze());
        *response.status_mut() = reply.status();
        *response.headers_mut() = std::mem::take(reply.headers_mut());
        Ok(response)
    }
}

fn failure(error: reqwest::Error) -> Failure {
    let cause = root_cause(&error);
    if error.is_connect() { Failure::NotSent(cause) } else { Failure::NoReply(cause) }
}

fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
