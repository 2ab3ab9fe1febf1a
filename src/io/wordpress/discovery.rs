//! What a visitor can learn of a site: whether its API is at the configured address, or else where.

use bytes::Bytes;
use chrono::{DateTime, TimeDelta};
use http::header::{AGE, CACHE_CONTROL, DATE, LINK};
use url::Url;

use super::reply::Reply;
use crate::io::http::{Failure, Transport};
use crate::support::clock::{Clock, Time};

const INDEX: &str = "?rest_route=/&_fields=home,namespaces,authentication";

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

/// Sends no credentials.
pub async fn discover(home: &Url, transport: &dyn Transport, clock: &dyn Clock) -> Discovery {
    let asked = clock.stamp();
    let index = match visit(&format!("{home}{INDEX}"), transport).await {
        Ok(index) => index,
        Err(why) => return Discovery { api: Api::Unreachable(why), skew: None },
    };
    let skew = skew(&index, asked, clock.now());
    let api = match by_index(home, &index) {
        Some(api) => api,
        None => by_home_page(home, &visit(home.as_str(), transport).await.unwrap_or_default(), &index),
    };
    Discovery { api, skew }
}

async fn visit(url: &str, transport: &dyn Transport) -> Result<Reply, String> {
    let request = http::Request::get(url).header(CACHE_CONTROL, "no-cache").body(Bytes::new());
    match transport.send(request.map_err(|error| error.to_string())?).await {
        Ok(response) => Ok(Reply::read(response, str::to_owned)),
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
    let links = page.headers.get_all(LINK).into_iter().filter_map(|value| value.to_str().ok());
    let root = links.flat_map(|links| links.split(',')).find_map(|link| {
        let (target, relation) = link.trim().strip_prefix('<')?.split_once('>')?;
        relation.contains("https://api.w.org/").then_some(target)
    });
    match root.or(page.redirect()).and_then(|target| other_home(home, target)) {
        Some(other) => Api::Elsewhere(other),
        None if root.is_some() => Api::Blocked(index.describe()),
        None => Api::Absent(index.describe()),
    }
}

/// The home page that an address of the site or of its API implies, unless that is `home`.
fn other_home(home: &Url, address: &str) -> Option<Url> {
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
    let date = reply.header(DATE).filter(|_| reply.header(AGE).is_none_or(|age| age == "0"))?;
    let date = DateTime::parse_from_rfc2822(date).ok()?.to_utc();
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
