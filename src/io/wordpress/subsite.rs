//! A multisite's main site answers for any path that names no subsite, so a typing error would publish there.

use url::Url;

use super::client::Client;
use super::discovery::other_home;
use super::reply::Reply;
use crate::support::problem::{Problem, ProblemKind, Result};

impl Client {
    /// Fails if `reply` came from a site that lives above the configured address.
    pub(super) async fn check_address(&self, reply: &Reply) -> Result<()> {
        let is_clear = reply.api_root().is_some_and(|root| site_above(&self.home, root).is_none());
        if is_clear || self.home.path() == "/" {
            return Ok(());
        }
        // WordPress may be in a folder below its home page, as with Bedrock. Only the index tells.
        let index = match self.get("/", &[("_fields", "url,home")]).await {
            Err(problem) if problem.kind == ProblemKind::Passing => return Err(problem),
            index => index.unwrap_or_default(),
        };
        let home = reply.api_root().or(index["home"].as_str());
        let is_its_folder = index["url"]
            .as_str()
            .and_then(|url| Url::parse(url).ok())
            .is_some_and(|url| url.path().trim_end_matches('/') == self.home.path().trim_end_matches('/'));
        match home.and_then(|home| site_above(&self.home, home)).filter(|_| !is_its_folder) {
            Some(other) => Err(Problem::new(format!(
                "there is no site at {}: the one at {other} answers in its place",
                self.home
            ))
            .hint(format!("check the path in `url`; if you mean that site, set url = \"{other}\""))),
            None => Ok(()),
        }
    }
}

/// The home page that `address` implies, if `configured` is a path below it. Another host is a proxy's
/// or a front end's, whose paths say nothing of ours.
fn site_above(configured: &Url, address: &str) -> Option<Url> {
    let other = other_home(configured, address)?;
    let host =
        |url: &Url| (url.host_str().map(|host| host.trim_start_matches("www.").to_owned()), url.port());
    let is_above = configured.path().strip_prefix(other.path()).is_some_and(|rest| !rest.is_empty());
    (host(&other) == host(configured) && is_above).then_some(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_site_higher_up_on_the_same_host_is_suspect() {
        for (configured, root, expected) in [
            ("https://a.example/nwes/", "https://a.example/wp-json/", true),
            ("https://a.example/nwes/", "http://www.a.example/index.php?rest_route=/", true),
            ("https://a.example/news/", "https://a.example/news/wp-json/", false),
            ("https://a.example/news/", "http://a.example/news/wp-json/", false),
            ("https://a.example/", "https://a.example/en/wp-json/", false),
            ("https://a.example/blog/", "https://origin.example/wp-json/", false),
        ] {
            assert_eq!(
                site_above(&Url::parse(configured).unwrap(), root).is_some(),
                expected,
                "{configured} {root}"
            );
        }
    }
}
