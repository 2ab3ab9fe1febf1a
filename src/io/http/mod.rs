//! One HTTP exchange with any server: the seam that tests and the simulator replace.

mod network;

use async_trait::async_trait;
use bytes::Bytes;
pub use network::Http;

pub type Request = http::Request<Bytes>;
pub type Response = http::Response<Bytes>;

/// In the query of a POST, this has WordPress answer as to a GET. Caches store only true GETs.
pub const AS_GET: &str = "_method=GET";

/// Whether a request only reads, by its method or by [`AS_GET`].
pub fn is_read(request: &Request) -> bool {
    request.method().is_safe() || request.uri().query().is_some_and(|it| it.split('&').any(|it| it == AS_GET))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// No connection was made, so the site saw nothing.
    NotSent(String),
    /// The site may have the request.
    NoReply(String),
}

/// Sends a request at most once, and never follows a redirect.
#[async_trait(?Send)]
pub trait Transport {
    async fn send(&self, request: Request) -> Result<Response, Failure>;
}
