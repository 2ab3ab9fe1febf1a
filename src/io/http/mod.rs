//! One HTTP exchange with any server: the seam that tests and the simulator replace.

mod network;

use async_trait::async_trait;
use bytes::Bytes;
pub use network::Http;

pub type Request = http::Request<Bytes>;
pub type Response = http::Response<Bytes>;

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
