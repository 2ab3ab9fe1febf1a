//! Requests to a forge's REST API: the token, pages, rate limits and lost replies.

use std::cell::OnceCell;
use std::rc::Rc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, LINK, RETRY_AFTER};
use http::{HeaderMap, HeaderValue, Method};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::location::Lead;
use super::{Account, ForgeKind, Location};
use crate::io::git::Repository;
use crate::io::http::{Failure, Http, Transport};
use crate::model::config::Config;
use crate::support::clock::{Clock, Time};
use crate::support::problem::{Context, Problem, ProblemKind, Result};
use crate::support::text::{fit, visible};

/// The variable that holds the token.
pub const TOKEN: &str = "FORGE_TOKEN";

const TIMEOUT: Duration = Duration::from_secs(30);
/// The pauses before a request's second and third try.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(3)];
/// A rate limit that lasts longer is left to the next run.
const LONGEST_WAIT: Duration = Duration::from_secs(90);
const MAX_PAGES: usize = 200;

/// One repository on a forge. A *route* starts at the repository, as `issues/7` does, or at the API's root if
/// it has a leading slash. No address is ever taken from a reply, so the token reaches this forge alone.
pub struct Forge {
    pub(super) location: Location,
    token: String,
    transport: Rc<dyn Transport>,
    pub(super) clock: Rc<dyn Clock>,
    pub(super) own_account: OnceCell<Account>,
}

pub struct Reply {
    pub status: u16,
    headers: HeaderMap,
    body: Bytes,
    /// The method and route, for messages.
    request: String,
}

impl Forge {
    /// The forge of `repository`. A request is made only if nothing tells which kind of forge it is.
    pub async fn find(
        config: &Config,
        repository: &Repository,
        env: &dyn Fn(&str) -> Option<String>,
        clock: Rc<dyn Clock>,
    ) -> Result<Self> {
        let remote_url = config.remote.as_deref().and_then(|name| repository.remote_url(name));
        let lead = Lead::find(&config.forge, remote_url.as_deref(), env)?;
        let token = env(TOKEN).filter(|token| !token.trim().is_empty()).ok_or_else(|| {
            Problem::new(format!("{TOKEN} is not set"))
                .hint("set it to a token for the repository's issues and pull requests; see docs/forge.md")
        })?;
        let address = Url::parse(lead.address()).context("the forge's address")?;
        let transport = Rc::new(Http::new(&address, TIMEOUT));
        Ok(Self::new(lead.follow(&*transport).await?, &token, transport, clock))
    }

    pub fn new(location: Location, token: &str, transport: Rc<dyn Transport>, clock: Rc<dyn Clock>) -> Self {
        Self { location, token: token.trim().to_owned(), transport, clock, own_account: OnceCell::new() }
    }

    /// A client for another API of the same forge.
    pub(super) fn at_root(&self, api: &str) -> Self {
        let location = Location { api: api.to_owned(), ..self.location.clone() };
        Self::new(location, &self.token, self.transport.clone(), self.clock.clone())
    }

    pub fn kind(&self) -> ForgeKind {
        self.location.kind
    }

    pub async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        self.read(self.ask(Method::GET, route, None).await?)
    }

    /// As [`Forge::get`], but 404 is `None`.
    pub async fn get_if_found<T: DeserializeOwned>(&self, route: &str) -> Result<Option<T>> {
        let reply = self.ask(Method::GET, route, None).await?;
        if reply.status == 404 { Ok(None) } else { self.read(reply).map(Some) }
    }

    /// Every page of a list.
    pub async fn list<T: DeserializeOwned>(&self, route: &str) -> Result<Vec<T>> {
        let joint = if route.contains('?') { '&' } else { '?' };
        let size = if self.kind() == ForgeKind::Gitea { "limit=50" } else { "per_page=100" };
        let mut all = Vec::new();
        for page in 1..=MAX_PAGES {
            let reply = self.ask(Method::GET, &format!("{route}{joint}{size}&page={page}"), None).await?;
            let (has_next, total) = (reply.has_next_page(), reply.number("x-total-count"));
            // Gitea writes an empty list as `null` on some routes.
            let entries = self.read::<Option<Vec<T>>>(reply)?.unwrap_or_default();
            let is_empty = entries.is_empty();
            all.extend(entries);
            if !has_next && (is_empty || total.is_none_or(|total| all.len() as u64 >= total)) {
                return Ok(all);
            }
        }
        Err(Problem::new(format!("the forge's list `{route}` is over the limit of {MAX_PAGES} pages")))
    }

    /// Sends a request, and again while the forge is busy. A POST is repeated only if it provably did nothing.
    /// An error of the kind `Passing` may hide a write that took effect.
    pub async fn ask(&self, method: Method, route: &str, body: Option<&Value>) -> Result<Reply> {
        let may_repeat = method != Method::POST;
        let mut pauses = PAUSES.into_iter();
        loop {
            let (problem, wait) = match self.send(&method, route, body).await? {
                Ok(reply) => match reply.rate_limit(self.clock.now()) {
                    Some(wait) => (self.refusal(&reply).hint("the token has met its rate limit"), Some(wait)),
                    None if reply.status >= 500 => {
                        (self.refusal(&reply), may_repeat.then_some(Duration::ZERO))
                    }
                    None => return Ok(reply),
                },
                Err(Failure::NotSent(why)) => (self.unreachable(&why), Some(Duration::ZERO)),
                Err(Failure::NoReply(why)) => (self.unreachable(&why), may_repeat.then_some(Duration::ZERO)),
            };
            match wait.filter(|wait| *wait <= LONGEST_WAIT).zip(pauses.next()) {
                Some((asked, ours)) => self.clock.sleep(asked.max(ours)).await,
                None => return Err(problem.of_kind(ProblemKind::Passing)),
            }
        }
    }

    /// The value in a reply, or the forge's refusal.
    pub fn read<T: DeserializeOwned>(&self, reply: Reply) -> Result<T> {
        if !(200..300).contains(&reply.status) {
            return Err(self.refusal(&reply));
        }
        serde_json::from_slice(&reply.body).map_err(|error| {
            let (request, why) = (&reply.request, self.quote(&error.to_string()));
            Problem::new(format!("the reply to {request} is not what {} sends: {why}", self.kind()))
                .hint("check `kind` and `url` under `[forge]`")
        })
    }

    async fn send(
        &self,
        method: &Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<Result<Reply, Failure>> {
        let mut secret = HeaderValue::try_from(format!("Bearer {}", self.token))
            .map_err(|_| Problem::new(format!("{TOKEN} holds characters that cannot be sent in a header")))?;
        secret.set_sensitive(true);
        let request = http::Request::builder()
            .method(method)
            .uri(self.location.address_of(route))
            .header(AUTHORIZATION, secret)
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/json")
            .body(body.map_or_else(Bytes::new, |body| body.to_string().into()))
            .context("the forge's address")?;
        Ok(self.transport.send(request).await.map(|response| {
            let (head, body) = response.into_parts();
            let request = format!("{method} {}", route.split('?').next().unwrap_or_default());
            Reply { status: head.status.as_u16(), headers: head.headers, body, request }
        }))
    }

    fn unreachable(&self, why: &str) -> Problem {
        Problem::new(format!("no reply from {}: {}", self.location.api, self.quote(why)))
    }

    fn refusal(&self, reply: &Reply) -> Problem {
        let words = match self.quote(&reply.message()) {
            words if words.is_empty() => words,
            words => format!(": {words}"),
        };
        let Location { project, api, .. } = &self.location;
        let hint = match reply.status {
            300..=399 => {
                "if the repository has moved, give its new address as `url` under `[forge]`".to_owned()
            }
            401 => format!("{TOKEN} is wrong or has expired"),
            403 => format!("{TOKEN} lacks a permission; docs/forge.md lists what each command needs"),
            404 => format!("check the number, and that {TOKEN} may read {project} at {api}"),
            _ => "see the forge's own words".to_owned(),
        };
        Problem::new(format!("the forge answered {} to {}{words}", reply.status, reply.request)).hint(hint)
    }

    /// The server's words, short, on one line and without the token.
    fn quote(&self, words: &str) -> String {
        visible(fit(&words.replace(&self.token, "[secret]"), 300))
    }
}

impl Reply {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn number(&self, name: &str) -> Option<u64> {
        self.header(name)?.trim().parse().ok()
    }

    fn has_next_page(&self) -> bool {
        let mut links = self.headers.get_all(LINK).iter().filter_map(|value| value.to_str().ok());
        self.number("x-next-page").is_some() || links.any(|link| link.contains("rel=\"next\""))
    }

    fn message(&self) -> String {
        let json = serde_json::from_slice::<Value>(&self.body).unwrap_or_default();
        let parts = [&json["message"], &json["error"], &json["errors"][0]["message"]];
        let text = |part: &Value| part.as_str().map_or_else(|| part.to_string(), str::to_owned);
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_null()).map(text)).join(": ")
    }

    /// How long to wait, if the request was turned away for coming too soon. GitHub says that with 403 too.
    fn rate_limit(&self, now: Time) -> Option<Duration> {
        const UNSTATED: u64 = 60;
        let is_spent = self.number("x-ratelimit-remaining").or(self.number("ratelimit-remaining")) == Some(0);
        let reset = self.number("x-ratelimit-reset").or(self.number("ratelimit-reset")).filter(|_| is_spent);
        let until_reset = reset.map(|reset| reset.saturating_sub(now.timestamp().unsigned_abs()));
        let asked = self.number(RETRY_AFTER.as_str()).or(until_reset);
        let is_limited = self.status == 429
            || self.status == 403 && (asked.is_some() || self.message().contains("rate limit"));
        is_limited.then(|| Duration::from_secs(asked.unwrap_or(UNSTATED)))
    }
}

/// Text as one part of a route's path or query.
pub fn segment(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}
