//! The commands that writers have left on a site's issue, and the pull request and reply that each gets.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::{SiteIssue, Tip, Watermark, command, timeliness};
use crate::io::forge::{Entry, Forge, Marker, NewPullRequest, Thread};
use crate::io::git::Proposals;
use crate::jobs::draft::Draft;
use crate::model::ledger::Decision;
use crate::model::plan::World;
use crate::support::clock::Time;
use crate::support::problem::{Problem, Result};

/// So that a passer-by's old comment is not obeyed on the day when they become a writer.
const MAX_AGE: TimeDelta = TimeDelta::days(7);
/// A forge may stamp a new comment twice.
const UNEDITED: TimeDelta = TimeDelta::seconds(1);

/// A writer's command that has no reply yet.
pub struct Request<'a> {
    forge: &'a Forge,
    issue: &'a Entry,
    comment: Entry,
    written: Time,
    watermark: Option<Watermark>,
    words: Result<Vec<String>>,
}

impl SiteIssue<'_> {
    /// Oldest first. A closed issue counts too: a `release` is wanted when nothing is wrong.
    pub async fn requests(&self, now: Time) -> Result<Vec<Request<'_>>> {
        let (forge, watermark) = (self.forge, self.watermark());
        // A comment counts as an update of its issue.
        let is_stirring =
            |issue: &&Entry| issue.is_open || issue.updated.is_none_or(|at| now - at <= MAX_AGE);
        let (mut requests, mut may_write) = (Vec::new(), BTreeMap::new());
        for issue in self.issues.iter().filter(is_stirring) {
            let own_account = forge.own_account().await?;
            let comments = forge.comments(Thread::Issue(issue.number)).await?;
            let own = Vec::from_iter(comments.iter().filter(|comment| comment.author.is(own_account)));
            for comment in &comments {
                let written = comment.created.filter(|written| now - *written <= MAX_AGE);
                let Some((written, words)) =
                    written.and_then(|it| Some((it, command::words(&comment.text)?)))
                else {
                    continue;
                };
                let marker = reply_marker(comment);
                if own.iter().any(|reply| marker.is_on(reply, own_account)) {
                    continue;
                }
                let login = &comment.author.login;
                if !may_write.contains_key(login) {
                    may_write.insert(login.clone(), forge.may_write(&comment.author).await?);
                }
                if may_write[login] {
                    requests.push(Request {
                        forge,
                        issue,
                        comment: comment.clone(),
                        written,
                        watermark,
                        words,
                    });
                }
            }
        }
        Ok(requests)
    }
}

fn reply_marker(comment: &Entry) -> Marker {
    Marker::new(&format!("reply {}", comment.number))
}

impl Request<'_> {
    /// Such as `@alice`.
    pub fn by(&self) -> String {
        format!("@{}", self.comment.author.login)
    }

    /// Such as `#7`.
    pub fn issue(&self) -> String {
        self.forge.reference(Thread::Issue(self.issue.number))
    }

    pub fn words(&self) -> Result<&[String]> {
        if self.comment.updated.is_some_and(|updated| updated - self.written > UNEDITED) {
            return Err(Problem::new("the comment was edited, and others can do that too")
                .hint("post the command as a new comment; on GitLab, even a reaction counts as an edit"));
        }
        self.words.as_deref().map_err(Clone::clone)
    }

    /// Refuses a decision on something that its author cannot have seen.
    pub fn check_is_timely(&self, world: &World, draft: &Draft) -> Result<()> {
        let decisions = draft.decisions.iter().map(|(_, decision)| decision);
        match timeliness::first_untimely(world, decisions, self.written, self.watermark) {
            Some(Decision { post, .. }) => {
                Err(Problem::new(format!("something has happened to `{post}` since the comment was written"))
                    .hint("read the issue again, and post a new comment if the command still fits"))
            }
            None => Ok(()),
        }
    }

    fn branch(&self) -> String {
        format!("slotpress/comment-{}", self.comment.number)
    }

    fn marker(&self) -> Marker {
        Marker::new(&format!("comment {}", self.comment.number))
    }

    /// Its pull request, such as `#8`, if a job opened one and did not get to reply.
    pub async fn earlier_pull_request(&self) -> Result<Option<String>> {
        let found = self.forge.own_pull_request_from(&self.branch(), &self.marker()).await?;
        Ok(found.map(|found| self.forge.reference(Thread::PullRequest(found.number))))
    }

    /// Opens its pull request, with this `text`, and gives the reference to it. `None` if another job is at it.
    pub async fn propose(&self, tip: &Tip, draft: &Draft, text: &str) -> Result<Option<String>> {
        let (branch, world) = (&self.branch(), tip.world());
        let open = || Proposals::open(&tip.workspace.repository, world.config);
        let mut proposals = open()?;
        if proposals.tip(branch).is_some() && proposals.untouched(branch)?.is_none() {
            return Err(Problem::new(format!(
                "the branch `{branch}` has a commit that slotpress did not make"
            ))
            .hint("post the command as a new comment"));
        }
        let message = format!("{}\n\nDecided by {}.", draft.message.trim_end(), self.comment.author.login);
        let fingerprint = self.comment.number.to_string();
        let commit = proposals.commit(&tip.commit, &draft.changes(), &message, Some(&fingerprint))?;
        if let Err(problem) = proposals.push(branch, &commit) {
            let theirs = open()?.tip(branch).filter(|now| *now != commit);
            return if theirs.is_some() && theirs != proposals.tip(branch) { Ok(None) } else { Err(problem) };
        }
        let new = NewPullRequest { branch, into: &world.site.branch, title: draft.subject(), text };
        let opened = self.forge.open_pull_request(&self.marker(), &new).await?;
        Ok(Some(self.forge.reference(Thread::PullRequest(opened.number))))
    }

    pub async fn reply(&self, text: &str) -> Result<()> {
        self.forge.keep_comment(Thread::Issue(self.issue.number), &reply_marker(&self.comment), text).await
    }
}
