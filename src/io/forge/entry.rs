//! Comments, issues and pull requests in one shape, and how slotpress knows and makes its own.

use std::time::Duration;

use http::Method;
use serde::Deserialize;
use serde_json::Value;

use super::{Account, Forge, ForgeKind};
use crate::support::clock::Time;
use crate::support::problem::{ProblemKind, Result};

/// How long a write with no reply is given to show in a list.
const LANDING: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Value")]
pub struct Entry {
    /// What its route takes: a comment's id, or else its number in the repository.
    pub number: u64,
    pub author: Account,
    pub text: String,
    pub is_open: bool,
    /// Its page. GitLab gives a comment none.
    pub url: String,
    pub created: Option<Time>,
    pub updated: Option<Time>,
    /// The branch that a pull request comes from.
    pub branch: Option<String>,
    /// GitHub lists pull requests among the issues.
    pub(super) stands_for_pull_request: bool,
}

/// What can be commented on, edited and closed.
#[derive(Clone, Copy, Debug)]
pub enum Thread {
    Issue(u64),
    PullRequest(u64),
}

/// The hidden first line by which slotpress knows one of its own entries.
#[derive(Clone, Debug)]
pub struct Marker(String);

impl Marker {
    pub fn new(name: &str) -> Self {
        Self(format!("<!-- slotpress {name} -->"))
    }

    pub(super) fn above(&self, text: &str) -> String {
        format!("{}\n\n{}", self.0, text.trim())
    }

    pub fn text_below<'a>(&self, entry: &'a Entry) -> &'a str {
        entry.text.strip_prefix(&self.0).unwrap_or(&entry.text).trim()
    }

    /// Anyone can write a marker, so the author counts too.
    pub fn is_on(&self, entry: &Entry, own_account: &Account) -> bool {
        entry.text.starts_with(&self.0) && entry.author.is(own_account)
    }
}

impl From<Value> for Entry {
    fn from(json: Value) -> Self {
        let first = |paths: &[&str]| {
            paths
                .iter()
                .filter_map(|path| json.pointer(path))
                .find(|it| !it.is_null())
                .unwrap_or(&Value::Null)
        };
        let text = |paths: &[&str]| first(paths).as_str().map(str::to_owned);
        let time = |path| text(&[path])?.parse().ok();
        Self {
            number: first(&["/iid", "/number", "/id"]).as_u64().unwrap_or_default(),
            // On a merge request, `user` is what the reader may do with it.
            author: first(&["/author", "/user"]).clone().into(),
            text: text(&["/body", "/description"]).unwrap_or_default().replace("\r\n", "\n"),
            is_open: matches!(json["state"].as_str(), Some("open" | "opened" | "locked")),
            url: text(&["/html_url", "/web_url"]).unwrap_or_default(),
            created: time("/created_at"),
            updated: time("/updated_at"),
            branch: text(&["/head/ref", "/source_branch"]),
            stands_for_pull_request: !json["pull_request"].is_null(),
        }
    }
}

impl Forge {
    /// The entries of a list that are slotpress's and have this marker, oldest first.
    pub(super) async fn own_in(&self, route: &str, marker: &Marker) -> Result<Vec<Entry>> {
        let own_account = self.own_account().await?;
        let mut entries = self.list::<Entry>(route).await?;
        entries.retain(|entry| marker.is_on(entry, own_account));
        entries.sort_by_key(|entry| entry.number);
        // An entry that is added while a list is read moves another onto the next page too.
        entries.dedup_by_key(|entry| entry.number);
        Ok(entries)
    }

    /// Makes an entry with one request at most. If that fails, its reply may have been lost or another job may
    /// have come first, so `find` looks for the entry.
    pub(super) async fn make_once(
        &self,
        route: &str,
        fields: &Value,
        find: impl AsyncFnOnce() -> Result<Option<Entry>>,
    ) -> Result<Entry> {
        let reply = self.ask(Method::POST, route, Some(fields)).await;
        let problem = match reply.and_then(|reply| self.read(reply)) {
            Ok(entry) => return Ok(entry),
            Err(problem) => problem,
        };
        if problem.kind == ProblemKind::Passing {
            self.clock.sleep(LANDING).await;
        }
        find().await.ok().flatten().ok_or(problem)
    }

    pub(super) async fn change(&self, route: &str, fields: &Value) -> Result<()> {
        let method = if self.kind() == ForgeKind::GitLab { Method::PUT } else { Method::PATCH };
        self.read::<Value>(self.ask(method, route, Some(fields)).await?).map(drop)
    }

    pub(super) fn route_of(&self, thread: Thread) -> String {
        match thread {
            Thread::Issue(number) => format!("issues/{number}"),
            Thread::PullRequest(number) => format!("{}/{number}", self.pull_requests_route()),
        }
    }

    pub(super) fn pull_requests_route(&self) -> &'static str {
        if self.kind() == ForgeKind::GitLab { "merge_requests" } else { "pulls" }
    }
}
