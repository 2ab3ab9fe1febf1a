//! Authenticated requests to one site.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use bytes::Bytes;
use chrono::TimeDelta;
use http::Method;
use http::header::{ACCEPT, CACHE_CONTROL, CONTENT_LENGTH, CONTENT_TYPE};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tokio::sync::OnceCell;
use url::Url;

use super::account::Account;
use super::catalog::Catalog;
use super::credentials::Credentials;
use super::groups::{NO_ROW, Trouble};
use super::reply::Reply;
use super::site_clock::SiteClock;
use crate::io::http::{AS_GET, Failure, Transport, is_read};
use crate::support::clock::Clock;
use crate::support::interrupt::Interrupt;
use crate::support::problem::{Problem, ProblemKind, Result};

pub const PAGE_SIZE: usize = 100;
pub const READS_AT_ONCE: usize = 4;
/// The ids that a list is to leave out. They overflow a URL, so they go in a JSON body, which WordPress reads
/// on any request.
pub(super) const EXCLUDE: &str = "exclude";

const READ_DELAYS: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
/// While a group is being split, a try that failed this slowly is not repeated.
const SLOW: TimeDelta = TimeDelta::seconds(1);
const MAX_READ_DELAY: Duration = Duration::from_secs(60);
/// How long a write under way may take after an interrupt. CI allows a few seconds in all.
const GRACE_FOR_WRITES: Duration = Duration::from_secs(2);
pub(super) const IN_QUERY: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b',').remove(b'/');

pub type Query<'a> = &'a [(&'a str, &'a str)];

pub struct Client {
    pub(super) transport: Rc<dyn Transport>,
    pub(super) home: Url,
    pub(super) credentials: Credentials,
    pub(super) clock: Rc<SiteClock>,
    interrupt: Interrupt,
    pub(super) account: OnceCell<Account>,
    pub(super) catalog: Catalog,
    pub(super) authors_denial: RefCell<Option<Problem>>,
    pub(super) trouble: Trouble,
    /// The largest page that the site lets us ask for.
    pub(super) page_size: Cell<usize>,
    /// `None` until a read has worked.
    form: Cell<Option<Form>>,
    pub(super) batches: OnceCell<bool>,
    /// What the plugin said when it last proved its guard.
    pub(super) keeps_time: Cell<bool>,
    /// What [`Client::denial`] has found, by route.
    denials: RefCell<BTreeMap<String, Option<Problem>>>,
}

/// The two ways to address the API.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `?rest_route=` works under every permalink setting, so no request goes to finding the API.
    Query,
    /// Some hosts allow only `/wp-json/`.
    Path,
}

/// A request that changes no content.
pub(super) struct Harmless<'a> {
    pub method: Method,
    pub route: &'a str,
    pub query: Query<'a>,
    pub header: Option<(&'a str, &'a str)>,
    pub body: &'a str,
}

impl Client {
    pub fn new(
        home: Url,
        credentials: Credentials,
        transport: Rc<dyn Transport>,
        clock: Rc<dyn Clock>,
        interrupt: Interrupt,
    ) -> Self {
        let (account, catalog, batches, denials, authors_denial, trouble, form) = Default::default();
        let (clock, page_size) = (Rc::new(SiteClock::new(clock)), Cell::new(PAGE_SIZE));
        Self {
            transport,
            home,
            credentials,
            clock,
            interrupt,
            account,
            catalog,
            authors_denial,
            trouble,
            page_size,
            form,
            batches,
            keeps_time: Cell::new(false),
            denials,
        }
    }

    /// Has the site's replies set this clock.
    pub fn setting(self, clock: Rc<SiteClock>) -> Self {
        Self { clock, ..self }
    }

    pub fn home(&self) -> &Url {
        &self.home
    }

    pub(super) fn request(&self, method: Method, route: &str, query: Query) -> http::request::Builder {
        self.request_in(self.form.get().unwrap_or(Form::Query), &method, route, query)
    }

    /// A GET leaves as a POST, since cache plugins serve the replies to authenticated GETs to anyone.
    fn request_in(&self, form: Form, method: &Method, route: &str, query: Query) -> http::request::Builder {
        let (path, named) = match form {
            Form::Query => (String::new(), query_string(&[("rest_route", route)])),
            Form::Path => (format!("wp-json{route}"), String::new()),
        };
        let given = query_string(query);
        let parts = [named.as_str(), &given, if method == Method::GET { AS_GET } else { "" }];
        let query = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("&");
        let request = http::Request::post(format!("{}{path}?{query}", self.home).trim_end_matches('?'));
        self.credentials.sign(request).header(ACCEPT, "application/json").header(CACHE_CONTROL, "no-cache")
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
        let asked = self.clock.own();
        let sent = self.interrupt.allow(self.transport.send(request), grace, &*self.clock).await;
        let response = sent.unwrap_or_else(|| Err(Failure::NoReply("interrupted".to_owned())))?;
        let reply = Reply::read(response, |text| self.credentials.hide_in(text));
        // A gateway's own page has the gateway's date.
        if let Some(date) = reply.date().filter(|_| reply.is_from_wordpress()) {
            self.clock.observe(date, asked);
        }
        self.trouble.is_rate_limited.set(reply.status == 429);
        Ok(reply)
    }

    /// Sends a request that is harmless to repeat. Until one has worked, a refused read is tried at
    /// `/wp-json/`. Anything else only ever uses the form that reads have found.
    pub(super) async fn exchange_harmless(&self, call: &Harmless<'_>) -> Result<Reply, Failure> {
        let send = async |form| {
            // Some servers refuse a POST that does not state its length.
            let mut request = self
                .request_in(form, &call.method, call.route, call.query)
                .header(CONTENT_LENGTH, call.body.len());
            if let Some((name, value)) = call.header {
                request = request.header(name, value);
            }
            self.exchange(request, Bytes::copy_from_slice(call.body.as_bytes())).await
        };
        if let Some(form) = self.form.get() {
            return send(form).await;
        }
        let reply = send(Form::Query).await?;
        if reply.is_success() {
            self.form.set(self.form.get().or(Some(Form::Query)));
        }
        let is_refused =
            reply.status == 403 || (!reply.is_from_wordpress() && reply.status < 500 && !reply.is_busy());
        if is_refused && call.method != Method::GET {
            // Reads find the form, and proving the credentials is one.
            let is_elsewhere = Box::pin(self.account()).await.is_ok() && self.form.get() == Some(Form::Path);
            return if is_elsewhere { send(Form::Path).await } else { Ok(reply) };
        }
        if !is_refused || self.form.get() == Some(Form::Query) {
            return Ok(reply);
        }
        match send(Form::Path).await {
            Ok(other) if other.is_success() => {
                self.form.set(self.form.get().or(Some(Form::Path)));
                Ok(other)
            }
            Ok(other) if other.is_from_wordpress() || other.is_busy() => Ok(other),
            _ => Ok(reply),
        }
    }

    /// The reply to a read, whatever its status. Reads change nothing, so a passing fault gets another try.
    pub async fn ask(&self, route: &str, query: Query<'_>) -> Result<Reply> {
        let (in_body, query): (Vec<_>, Vec<_>) = query.iter().copied().partition(|(key, _)| *key == EXCLUDE);
        let header = in_body.first().map(|_| ("content-type", "application/json"));
        let body = &header.map_or(String::new(), |_| Value::from_iter(in_body).to_string());
        self.send_with_retries(&Harmless { method: Method::GET, route, query: &query, header, body }).await
    }

    /// Sends a request again after a passing fault.
    pub(super) async fn send_with_retries(&self, call: &Harmless<'_>) -> Result<Reply> {
        let mut delays = READ_DELAYS.into_iter();
        loop {
            let began = self.clock.own();
            let reply = self.exchange_harmless(call).await;
            let asked_delay = match &reply {
                _ if self.trouble.is_splitting(call.route) && self.clock.own() - began >= SLOW => None,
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
        // No row is asked for, since one that the site cannot serve says nothing of the route.
        let query = [query, &NO_ROW].concat();
        let reply = self.on_route(route, self.ask(route, &query)).await?;
        let denial = matches!(reply.status, 400..=404).then(|| {
            Problem::of_one_post(format!("this user may not read {route}: {}", self.describe(&reply))).hint(
                "give the user a role that may, such as Editor, and see that no plugin blocks the route",
            )
        });
        self.denials.borrow_mut().insert(route.to_owned(), denial.clone());
        Ok(denial)
    }

    pub fn describe(&self, reply: &Reply) -> String {
        self.credentials.hide_in(&reply.describe())
    }

    pub(super) fn unreachable(&self, failure: &Failure) -> Problem {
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
