//! Proves that a firewall refused a write for its bytes, and so that WordPress never saw it.
//!
//! The refusal alone proves nothing, since there are rules on replies too. So the same bytes go in a request
//! that cannot write, and a harmless body shows that it is the bytes which are refused.

use bytes::Bytes;
use http::Method;
use http::header::CONTENT_TYPE;

use super::client::Client;
use super::reply::Reply;

/// A write that met what looks like a firewall.
pub(super) struct Barred<'a> {
    pub client: &'a Client,
    pub route: &'a str,
    pub content_type: &'a str,
    pub status: u16,
}

impl Barred<'_> {
    /// A GET of a route that does not exist: WordPress neither acts on the body nor echoes it.
    async fn show(&self, body: Bytes) -> Option<Reply> {
        let request = self.client.request(Method::GET, &format!("{}/slotpress-probe", self.route), &[]);
        self.client.exchange(request.header(CONTENT_TYPE, self.content_type), body).await.ok()
    }

    async fn is_refused(&self, body: Bytes) -> bool {
        self.show(body).await.is_some_and(|reply| reply.is_barred() && reply.status == self.status)
    }

    /// The bytes are refused on both sides of the control, so a passing fault cannot pose as a rule.
    pub async fn is_proved_for(&self, body: &Bytes) -> bool {
        self.is_refused(body.clone()).await
            && self.show(Bytes::from_static(b"{}")).await.is_some_and(|reply| reply.is_from_wordpress())
            && self.is_refused(body.clone()).await
    }

    /// The indices of the JSON bodies that would be refused even alone.
    pub async fn culprits(&self, bodies: &[String]) -> Vec<usize> {
        let (mut culprits, mut groups) = (Vec::new(), Vec::from_iter(Some(0..bodies.len())));
        while let Some(group) = groups.pop() {
            if let [body] = &bodies[group.clone()] {
                culprits.extend(self.is_proved_for(&body.clone().into()).await.then_some(group.start));
            } else if self.is_refused(format!("[{}]", bodies[group.clone()].join(",")).into()).await {
                let middle = group.start.midpoint(group.end);
                groups.extend([group.start..middle, middle..group.end]);
            }
        }
        culprits
    }
}
