//! What a visitor can learn of a site: whether its API is at the configured address, or else where.

use bytes::Bytes;
use chrono::TimeDelta;
use http::header::CACHE_CONTROL;
use url::Url;

use super::client::Client;
use super::credentials::with_headers;
use super::reply::Reply;
use crate::io::http::{Failure, Transport};
use crate::support::clock::{Clock, Time};

const INDEX: &str = "?rest_route=/&_fields=home,namespaces,authentication";
const INDEX_BY_PATH: &str = "wp-json/?_fields=home,namespaces,authentication";

#[derive(Clone, Debug)]
pub struct Discovery {
    pub api: Api,
    /// How far the site's clock is ahead of ours, at the least.
    pub skew: Option<TimeDelta>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Api {
    Open {
        /// What the site calls its own address, if not the configured one.
        other_home: Option<Url>,
        has_application_passwords: bool,
    },
    /// WordPress answers, and wants credentials even for its index.
    Private,
    /// A redirect, or the home page's `Link` header, names this address.
    Elsewhere(Url),
    /// The home page says that the API is here, yet the index gave this.
    Blocked(String),
    /// Nothing says that this is WordPress; the index gave this.
    Absent(String),
    Unreachable(String),
}

/// Sends no login, only the headers that `client` has for a gate before the site.
pub async fn discover(
    home: &Url,
    client: Option<&Client>,
    transport: &dyn Transport,
    clock: &dyn Clock,
) -> Discovery {
    let get = async |path: &str| visit(&format!("{home}{path}"), client, transport).await;
    let asked = clock.stamp();
    let index = match get(INDEX).await {
        Ok(index) => index,
        Err(why) => return Discovery { api: Api::Unreachable(why), skew: None },
    };
    let first_skew = skew(&index, asked, clock.now());
    if let Some(api) = by_index(home, &index) {
        return Discovery { api, skew: first_skew };
    }
    let by_path = get(INDEX_BY_PATH).await.unwrap_or_default();
    match by_index(home, &by_path).filter(|_| by_path.is_from_wordpress()) {
        Some(api) => Discovery { api, skew: skew(&by_path, asked, clock.now()) },
        None => Discovery {
            api: by_home_page(home, &get("").await.unwrap_or_default(), &index),
            skew: first_skew,
        },
    }
}

async fn visit(url: &str, client: Option<&Client>, transport: &dyn Transport) -> Result<Reply, String> {
    let gate = client.map(|client| client.credentials.gate.clone()).unwrap_or_default();
    let hide = |text: &str| client.map_or_else(|| text.to_owned(), |client| client.credentials.hide_in(text));
    let request =
        with_headers(http::Request::get(url), &gate).header(CACHE_CONTROL, "no-cache").body(Bytes::new());
    match transport.send(request.map_err(|error| error.to_string())?).await {
        Ok(response) => Ok(Reply::read(response, hide)),
        Err(Failure::NotSent(why) | Failure::NoReply(why)) => Err(why),
    }
}

fn by_index(home: &Url, index: &Reply) -> Option<Api> {
    match &index.json {
        Some(json) if index.is_success() && json["namespaces"].is_array() => Some(Api::Open {
            other_home: json["home"].as_str().and_then(|own| other_home(home, own)),
            has_application_passwords: json["authentication"].get("application-passwords").is_some(),
        }),
        _ if matches!(index.status, 401 | 403) && index.error_code().is_some() => Some(Api::Private),
        _ => other_home(home, index.redirect()?).map(Api::Elsewhere),
    }
}

fn by_home_page(home: &Url, page: &Reply, index: &Reply) -> Api {
    let root = page.api_root();
    match root.or(page.redirect()).and_then(|target| other_home(home, target)) {
        Some(other) => Api::Elsewhere(other),
        None if root.is_some() => Api::Blocked(index.describe()),
        None => Api::Absent(index.describe()),
    }
}

/// The home page that an address of the site or of its API implies, unless that is `home`.
pub(super) fn other_home(home: &Url, address: &str) -> Option<Url> {
    let mut other = home.join(address).ok().filter(|other| matches!(other.scheme(), "http" | "https"))?;
    let is_folder = |name: &&str| !name.is_empty() && !name.ends_with(".php") && *name != "wp-json";
    let folders: String =
        other.path_segments()?.take_while(is_folder).map(|name| format!("{name}/")).collect();
    other.set_path(&format!("/{folders}"));
    other.set_query(None);
    other.set_fragment(None);
    (other != *home).then_some(other)
}

/// The reply was dated between `asked` and `answered`, unless it comes from a cache.
fn skew(reply: &Reply, asked: Time, answered: Time) -> Option<TimeDelta> {
    let date = reply.date()?;
    Some(date - date.min(answered).max(asked))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_the_api_root_gives_the_home_page() {
        let home = Url::parse("https://example.com/").unwrap();
        for root in ["/blog", "/blog/wp-json/", "/blog/index.php/wp-json/", "/blog/index.php?rest_route=/"] {
            assert_eq!(other_home(&home, root).unwrap().as_str(), "https://example.com/blog/");
        }
        assert_eq!(other_home(&home, "https://example.com/wp-json/"), None);
    }
}
