//! slotpress's own issues and pull requests.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Entry, Forge, ForgeKind, Marker, Thread, segment};
use crate::support::problem::Result;

/// Gitea learns of a pushed branch a moment after the push.
const BRANCH_PAUSES: [Duration; 4] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(2), Duration::from_secs(4)];

pub struct NewPullRequest<'a> {
    pub branch: &'a str,
    pub into: &'a str,
    pub title: &'a str,
    pub text: &'a str,
}

impl Forge {
    /// Open and closed ones, oldest first.
    pub async fn own_issues(&self, marker: &Marker) -> Result<Vec<Entry>> {
        let own_account = self.own_account().await?;
        let login = segment(&own_account.login);
        let filter = match self.kind() {
            ForgeKind::GitHub => format!("creator={login}"),
            ForgeKind::GitLab => "scope=created_by_me".to_owned(),
            // A job's own token has an account that Gitea cannot look up.
            ForgeKind::Gitea if own_account.id < 0 => "type=issues".to_owned(),
            ForgeKind::Gitea => format!("type=issues&created_by={login}"),
        };
        let mut issues = self.own_in(&format!("issues?state=all&{filter}"), marker).await?;
        issues.retain(|issue| !issue.stands_for_pull_request);
        Ok(issues)
    }

    pub async fn open_issue(&self, marker: &Marker, title: &str, text: &str) -> Result<Entry> {
        let fields = json!({ "title": title, self.text_key(): marker.above(text) });
        let open =
            async || Ok(Vec::from_iter(self.own_issues(marker).await?.into_iter().filter(|it| it.is_open)));
        self.open_once("issues", &fields, Thread::Issue, open).await
    }

    /// Oldest first.
    pub async fn own_open_pull_requests(&self, marker: &Marker) -> Result<Vec<Entry>> {
        let open = if self.kind() == ForgeKind::GitLab { "opened" } else { "open" };
        self.own_in(&format!("{}?state={open}", self.pull_requests_route()), marker).await
    }

    /// One that came from `branch`, even if it is merged or closed by now.
    pub async fn own_pull_request_from(&self, branch: &str, marker: &Marker) -> Result<Option<Entry>> {
        let owner = self.location.project.split('/').next().unwrap_or_default();
        let own_account = self.own_account().await?;
        let filter = match self.kind() {
            ForgeKind::GitHub => format!("&head={}", segment(&format!("{owner}:{branch}"))),
            ForgeKind::GitLab => format!("&source_branch={}", segment(branch)),
            ForgeKind::Gitea if own_account.id < 0 => String::new(),
            ForgeKind::Gitea => format!("&poster={}", segment(&own_account.login)),
        };
        Ok(self.own_in(&format!("{}?state=all{filter}", self.pull_requests_route()), marker).await?.pop())
    }

    pub async fn open_pull_request(&self, marker: &Marker, new: &NewPullRequest<'_>) -> Result<Entry> {
        let (NewPullRequest { branch, into, title, .. }, text) = (new, marker.above(new.text));
        let fields = match self.kind() {
            ForgeKind::GitLab => json!({
                "source_branch": branch, "target_branch": into, "title": title, "description": text,
                "remove_source_branch": true,
            }),
            ForgeKind::GitHub | ForgeKind::Gitea => {
                json!({ "head": branch, "base": into, "title": title, "body": text })
            }
        };
        self.wait_for_branch(branch).await?;
        let open = async || {
            let mut open = self.own_open_pull_requests(marker).await?;
            open.retain(|pull| pull.branch.as_deref() == Some(branch));
            Ok(open)
        };
        self.open_once(self.pull_requests_route(), &fields, Thread::PullRequest, open).await
    }

    /// Two jobs at once may each open one. Both keep the oldest of those that are `open`, and close the others.
    async fn open_once(
        &self,
        route: &str,
        fields: &Value,
        thread: fn(u64) -> Thread,
        open: impl AsyncFn() -> Result<Vec<Entry>>,
    ) -> Result<Entry> {
        let made = self.make_once(route, fields, async || Ok(open().await?.pop())).await?;
        // What was asked for exists, so a list that fails now is no error.
        let mut open = open().await.unwrap_or_default().into_iter();
        let oldest = open.next().unwrap_or(made);
        for copy in open {
            self.close(thread(copy.number)).await?;
        }
        Ok(oldest)
    }

    async fn wait_for_branch(&self, branch: &str) -> Result<()> {
        let route = format!("branches/{}", segment(branch));
        for pause in BRANCH_PAUSES.into_iter().filter(|_| self.kind() == ForgeKind::Gitea) {
            match self.get_if_found::<Value>(&route).await? {
                Some(_) => break,
                None => self.clock.sleep(pause).await,
            }
        }
        Ok(())
    }

    /// Gives `entry`, which is the `thread`, this text if it has another.
    pub async fn rewrite(&self, thread: Thread, entry: &Entry, marker: &Marker, text: &str) -> Result<()> {
        let text = marker.above(text);
        if entry.text.trim_end() == text {
            return Ok(());
        }
        self.change(&self.route_of(thread), &json!({ self.text_key(): text })).await
    }

    pub async fn close(&self, thread: Thread) -> Result<()> {
        let fields = match self.kind() {
            ForgeKind::GitLab => json!({ "state_event": "close" }),
            ForgeKind::GitHub | ForgeKind::Gitea => json!({ "state": "closed" }),
        };
        self.change(&self.route_of(thread), &fields).await
    }

    /// How a comment names an issue or a pull request, so that the forge links it.
    pub fn reference(&self, thread: Thread) -> String {
        match thread {
            Thread::PullRequest(number) if self.kind() == ForgeKind::GitLab => format!("!{number}"),
            Thread::PullRequest(number) | Thread::Issue(number) => format!("#{number}"),
        }
    }

    fn text_key(&self) -> &'static str {
        if self.kind() == ForgeKind::GitLab { "description" } else { "body" }
    }
}
