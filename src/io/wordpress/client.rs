//! Authenticated requests to one site, and reads with paging.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::Method;
use http::header::{ACCEPT, AUTHORIZATION, CACHE_CONTROL, CONTENT_LENGTH, CONTENT_TYPE};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

use super::account::Account;
use super::catalog::Catalog;
use super::credentials::Credentials;
use super::reply::Reply;
use crate::io::http::{AS_GET, Failure, Transport, is_read};
use crate::support::clock::Clock;
use crate::support::interrupt::Interrupt;
use crate::support::problem::{Problem, ProblemKind, Result};

pub const PAGE_SIZE: usize = 100;
pub const READS_AT_ONCE: usize = 4;

/// Longer lists in a URL overflow servers' header buffers, since the reply's `Link` repeats them.
const MAX_LIST_BYTES: usize = 2500;
const READ_DELAYS: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
const MAX_READ_DELAY: Duration = Duration::from_secs(60);
/// How long a write under way may take after an interrupt. CI allows a few seconds in all.
const GRACE_FOR_WRITES: Duration = Duration::from_secs(2);
const IN_QUERY: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b',').remove(b'/');

pub type Query<'a> = &'a [(&'a str, &'a str)];

pub struct Client {
    pub(super) transport: Rc<dyn Transport>,
    pub(super) home: Url,
    pub(super) credentials: Credentials,
    pub(super) clock: Rc<dyn Clock>,
    interrupt: Interrupt,
    pub(super) account: OnceCell<Account>,
    pub(super) catalog: OnceCell<Catalog>,
    pub(super) batches: OnceCell<bool>,
    /// What [`Client::denial`] has found, by route.
    denials: RefCell<BTreeMap<String, Option<Problem>>>,
}

/// One page of a collection, or all of it.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub rows: Vec<Value>,
    /// Includes the rows that this user may not see.
    pub total: Option<usize>,
}

impl Client {
    pub fn new(
        home: Url,
        credentials: Credentials,
        transport: Rc<dyn Transport>,
        clock: Rc<dyn Clock>,
        interrupt: Interrupt,
    ) -> Self {
        let (account, catalog, batches, denials) = Default::default();
        Self { transport, home, credentials, clock, interrupt, account, catalog, batches, denials }
    }

    pub fn home(&self) -> &Url {
        &self.home
    }

    /// `?rest_route=` works under every permalink setting, so no request goes to finding the API.
    ///
    /// A GET leaves as a POST, since cache plugins serve the replies to authenticated GETs to anyone.
    pub(super) fn request(&self, method: Method, route: &str, query: Query) -> http::request::Builder {
        let uri = format!("{}?{}", self.home, query_string(&[&[("rest_route", route)], query].concat()));
        let request = match method {
            // Some servers refuse a POST that does not state its length.
            Method::GET => http::Request::post(format!("{uri}&{AS_GET}")).header(CONTENT_LENGTH, 0),
            _ => http::Request::post(uri),
        };
        request
            .header(AUTHORIZATION, self.credentials.header())
            .header(ACCEPT, "application/json")
            .header(CACHE_CONTROL, "no-cache")
    }

    pub(super) fn json_request(&self, route: &str, query: Query) -> http::request::Builder {
        self.request(Method::POST, route, query).header(CONTENT_TYPE, "application/json")
    }

    pub(super) async fn exchange(
        &self,
        request: http::request::Builder,
        body: Bytes,
    ) -> Result<Reply, Failure> {
        let request = request.body(body).map_err(|error| Failure::NotSent(error.to_string()))?;
        if self.interrupt.is_raised() {
            return Err(Failure::NotSent("interrupted".to_owned()));
        }
        let grace = if is_read(&request) { Duration::ZERO } else { GRACE_FOR_WRITES };
        let sent = self.interrupt.allow(self.transport.send(request), grace, &*self.clock).await;
        let response = sent.unwrap_or_else(|| Err(Failure::NoReply("interrupted".to_owned())))?;
        Ok(Reply::read(response, |text| self.credentials.hide_in(text)))
    }

    /// The reply to a read, whatever its status. Reads change nothing, so a passing fault gets another try.
    pub async fn ask(&self, route: &str, query: Query<'_>) -> Result<Reply> {
        self.send_with_retries(|| self.request(Method::GET, route, query)).await
    }

    /// Sends a request again after a passing fault. It must have no body, and be harmless to repeat.
    pub(super) async fn send_with_retries(
        &self,
        request: impl Fn() -> http::request::Builder,
    ) -> Result<Reply> {
        let mut delays = READ_DELAYS.into_iter();
        loop {
            let reply = self.exchange(request(), Bytes::new()).await;
            let asked_delay = match &reply {
                Ok(reply) if !reply.is_busy() => None,
                Ok(reply) => Some(reply.retry_after(self.clock.now()).unwrap_or_default()),
                Err(_) => Some(Duration::ZERO),
            };
            match asked_delay.filter(|&delay| delay <= MAX_READ_DELAY).zip(delays.next()) {
                Some((asked, ours)) => self.interrupt.pause(self.clock.sleep(asked.max(ours))).await,
                None => return reply.map_err(|failure| self.unreachable(&failure)),
            }
        }
    }

    pub async fn get(&self, route: &str, query: Query<'_>) -> Result<Value> {
        let reply = self.ask(route, query).await?;
        match reply {
            Reply { json: Some(json), .. } if reply.is_success() => Ok(json),
            _ => Err(self.unreadable(route, &reply)),
        }
    }

    /// Why the site, though it knows us, will not let us read a collection. It is asked once.
    pub async fn denial(&self, route: &str, query: Query<'_>) -> Result<Option<Problem>> {
        if let Some(known) = self.denials.borrow().get(route) {
            return Ok(known.clone());
        }
        self.account().await?;
        let reply = self.ask(route, &[query, &[("per_page", "1"), ("_fields", "id")]].concat()).await?;
        let denial = matches!(reply.status, 400..=404).then(|| {
            Problem::of_one_post(format!("this user may not read {route}: {}", self.describe(&reply))).hint(
                "give the user a role that may, such as Editor, and see that no plugin blocks the route",
            )
        });
        self.denials.borrow_mut().insert(route.to_owned(), denial.clone());
        Ok(denial)
    }

    /// Ordered by id, since tied dates break paging. Empty past the last page.
    pub async fn page(&self, route: &str, query: Query<'_>, number: usize) -> Result<Listing> {
        let (size, number) = (PAGE_SIZE.to_string(), number.to_string());
        let paging = [("orderby", "id"), ("order", "asc"), ("per_page", &size), ("page", &number)];
        let reply = self.ask(route, &[query, &paging].concat()).await?;
        let total = reply.header("x-wp-total").and_then(|total| total.parse().ok());
        match reply {
            _ if reply.error_code() == Some("rest_post_invalid_page_number") => Ok(Listing::default()),
            Reply { json: Some(Value::Array(rows)), .. }
                if reply.is_success() && rows.iter().all(|row| row["id"].is_u64()) =>
            {
                Ok(Listing { rows, total })
            }
            _ => Err(self.unreadable(route, &reply)),
        }
    }

    pub async fn list(&self, route: &str, query: Query<'_>) -> Result<Listing> {
        let first = self.page(route, query, 1).await?;
        self.list_after(first, route, query).await
    }

    /// Completes a listing from its first page.
    pub(super) async fn list_after(
        &self,
        mut listing: Listing,
        route: &str,
        query: Query<'_>,
    ) -> Result<Listing> {
        if let Some(total) = listing.total {
            let pages =
                stream::iter(2..=total.div_ceil(PAGE_SIZE)).map(|number| self.page(route, query, number));
            listing.rows.extend(pages.buffered(READS_AT_ONCE).map_ok(|page| page.rows).try_concat().await?);
            return Ok(listing);
        }
        // Early output from PHP loses the headers; then only a short page ends the list.
        for number in 2.. {
            if listing.rows.len() != (number - 1) * PAGE_SIZE {
                break;
            }
            let rows = self.page(route, query, number).await?.rows;
            if rows.first() == listing.rows.first() {
                return Err(Problem::new(format!("{} ignores paging on {route}", self.home)));
            }
            listing.rows.extend(rows);
        }
        Ok(listing)
    }

    /// The rows whose `filter` is any of `values`.
    pub async fn list_any(
        &self,
        route: &str,
        query: Query<'_>,
        filter: &str,
        values: &[String],
    ) -> Result<Listing> {
        let lists = stream::iter(url_sized(values))
            .map(|list| async move { self.list(route, &[query, &[(filter, list.as_str())]].concat()).await });
        let merge = |mut all: Listing, part: Listing| async move {
            all.rows.extend(part.rows);
            Ok(Listing { rows: all.rows, total: all.total.zip(part.total).map(|(a, b)| a + b) })
        };
        lists.buffered(READS_AT_ONCE).try_fold(Listing { rows: Vec::new(), total: Some(0) }, merge).await
    }

    pub fn describe(&self, reply: &Reply) -> String {
        self.credentials.hide_in(&reply.describe())
    }

    fn unreachable(&self, failure: &Failure) -> Problem {
        let (Failure::NotSent(cause) | Failure::NoReply(cause)) = failure;
        Problem::new(format!("no answer from {}: {cause}", self.home))
            .hint("check that the site is up, and its `url` in slotpress.toml")
            .of_kind(ProblemKind::Passing)
    }

    pub(super) fn unreadable(&self, route: &str, reply: &Reply) -> Problem {
        let cause = format!("cannot read {route} from {}: {}", self.home, self.describe(reply));
        let problem = Problem::new(cause).of_kind(if reply.is_busy() {
            ProblemKind::Passing
        } else {
            ProblemKind::WholeSite
        });
        match reply.redirect().and_then(|target| self.home.join(target).ok()) {
            Some(mut target) => {
                target.set_query(None);
                let hint = format!(
                    "credentials follow no redirect; if the site lives there, set url = \"{target}\""
                );
                problem.hint(self.credentials.hide_in(&hint))
            }
            None => problem.hint("`slotpress doctor` checks the address, the API and the credentials"),
        }
    }
}

pub(super) fn query_string(query: Query) -> String {
    let pairs = query.iter().map(|(key, value)| format!("{key}={}", utf8_percent_encode(value, IN_QUERY)));
    pairs.collect::<Vec<_>>().join("&")
}

/// Comma-separated lists that each fit a URL and a page. None is empty, which would mean "no filter".
fn url_sized(values: &[String]) -> Vec<String> {
    let mut lists: Vec<Vec<&str>> = Vec::new();
    let mut bytes = 0;
    for value in values.iter().filter(|value| !value.is_empty()) {
        let size = utf8_percent_encode(value, IN_QUERY).map(str::len).sum::<usize>() + 1;
        bytes += size;
        match lists.last_mut() {
            Some(list) if list.len() < PAGE_SIZE && bytes <= MAX_LIST_BYTES => list.push(value),
            _ => {
                lists.push(vec![value]);
                bytes = size;
            }
        }
    }
    lists.iter().map(|list| list.join(",")).collect()
}
