//! Which posts a person may approve, and the decisions that say they did.

use std::collections::BTreeSet;

use super::workspace::Workspace;
use crate::io::git::{FileCommit, Identity};
use crate::model::config::{self, ApprovalSource, Config};
use crate::model::content::{Content, Post};
use crate::model::ids::PostId;
use crate::model::ledger::{Action, Decision};
use crate::model::plan::{self, World};
use crate::support::clock::Clock;
use crate::support::problem::{Problem, Result};

pub struct Approval<'a> {
    pub site: &'a str,
    pub decision: Decision,
    /// How many the post has on that site, with this one.
    pub tally: usize,
}

/// The person at the keyboard, with what is needed to tell which posts they may approve.
pub struct Reviewer<'a> {
    workspace: &'a Workspace,
    email: String,
    name: String,
    committed: Content,
    uncommitted: BTreeSet<String>,
    conflicts: Vec<plan::Conflicts>,
}

impl<'a> Reviewer<'a> {
    /// With `named`, it can judge only those posts.
    pub fn new(workspace: &'a Workspace, named: Option<&BTreeSet<PostId>>) -> Result<Self> {
        if workspace.config.approvals_from == ApprovalSource::Reviews {
            return Err(Problem::new("only reviews count here, since `approvals_from` is \"reviews\"")
                .hint("approve the pull request on the forge"));
        }
        let Identity { name, email } = workspace.repository.identity()?;
        Ok(Self {
            workspace,
            email,
            name,
            committed: content_at(workspace, "HEAD", named)?,
            uncommitted: workspace.repository.changed_since("HEAD", "")?,
            conflicts: workspace.worlds().map(|world| plan::conflicts(&world)).collect(),
        })
    }

    /// The posts that the branch changes or breaks. Those that this person has approved already are left
    /// out, so that `approve --base` can be run again after each push.
    pub fn changed_posts(&self, base: &str) -> Result<BTreeSet<PostId>> {
        let before = content_at(self.workspace, &self.workspace.repository.merge_base(base, "HEAD")?, None)?;
        let is_changed =
            |post: &&Post| before.posts.get(&post.id).is_none_or(|old| !needs_same_approval(old, post));
        let changed: Vec<_> = self.committed.posts.values().filter(is_changed).collect();
        let unapproved = changed.iter().filter(|post| !self.unapproved_worlds(post).is_empty());
        let broken = self.committed.broken.iter().filter(|(id, now)| before.broken.get(*id) != Some(now));
        let ids: BTreeSet<_> =
            unapproved.map(|post| &post.id).chain(broken.map(|(id, _)| id)).cloned().collect();
        match (ids.is_empty(), changed.is_empty()) {
            (false, _) => Ok(ids),
            (_, true) => Err(Problem::new(format!("no commit since `{base}` changes a post"))),
            (_, false) => Err(Problem::new("you have already approved every post that this branch changes")),
        }
    }

    /// An approval for each site that lacks this person's, and why any post is refused.
    pub fn approve(&self, ids: &BTreeSet<PostId>, clock: &dyn Clock) -> (Vec<Approval<'a>>, Vec<Problem>) {
        let (mut approvals, mut refusals) = (Vec::new(), Vec::new());
        for id in ids {
            match self.approvable(id) {
                Ok((post, worlds)) => approvals.extend(worlds.into_iter().map(|world| Approval {
                    site: &world.site.name,
                    decision: self.approval(post, clock),
                    tally: world.approvers(post).len() + 1,
                })),
                Err(problem) => refusals.push(problem),
            }
        }
        (approvals, refusals)
    }

    /// Checks that this person may approve the post. Gives it with the sites on which it lacks their approval.
    fn approvable(&self, id: &PostId) -> Result<(&'a Post, Vec<World<'a>>)> {
        self.workspace.worlds_of(id)?;
        let post = self.post_without_errors(id)?;
        let files: Vec<_> = post.own_files().collect();
        self.check_committed(post, &files)?;
        let refuse = |cause: String| Problem::new(cause).in_file(&post.path);
        if self.changed_last(&files).map_err(|it| it.in_file(&post.path))? {
            let cause =
                format!("you ({}) were the last to change `{id}` or its images or templates", self.email);
            return Err(refuse(cause).hint("ask someone else to approve it"));
        }
        match self.unapproved_worlds(post) {
            worlds if worlds.is_empty() => Err(refuse(format!("you have already approved `{id}` as it is"))),
            worlds => Ok((post, worlds)),
        }
    }

    /// Whether this person made the last change to `files`. A forge's squash may have put a private address in
    /// place of theirs, and then their name, or their own commit of the same file, gives them away.
    fn changed_last(&self, files: &[&str]) -> Result<bool> {
        let repository = &self.workspace.repository;
        let Some(FileCommit { commit, author }) = repository.last_change("HEAD", files)? else {
            return Ok(false);
        };
        let is_same = |one: &str, other: &str| one.to_lowercase() == other.to_lowercase();
        let Some(login) = private_login(&author.email) else {
            return Ok(is_same(&author.email, &self.email));
        };
        let own_login = private_login(&self.email).or(self.email.split('@').next()).unwrap_or_default();
        if is_same(&author.name, &self.name) || is_same(login, &self.name) || is_same(login, own_login) {
            return Ok(true);
        }
        for file in files {
            let is_in_it = repository.last_change("HEAD", &[file])?.is_some_and(|it| it.commit == commit);
            if is_in_it && repository.has_written(&self.email, &commit, file)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn post_without_errors(&self, id: &PostId) -> Result<&'a Post> {
        let content = &self.workspace.content;
        let conflicts = self.conflicts.iter().filter_map(|conflicts| conflicts.get(id));
        match content.broken.get(id).into_iter().flatten().chain(conflicts).next() {
            Some(problem) => {
                let cause = format!("`{id}` cannot be approved with an error: {}", problem.cause);
                Err(Problem { cause, ..problem.clone() })
            }
            None => {
                content.posts.get(id).ok_or_else(|| Problem::new(format!("`{id}` has no file to approve")))
            }
        }
    }

    fn check_committed(&self, post: &Post, files: &[&str]) -> Result<()> {
        let is_as_committed =
            self.committed.posts.get(&post.id).is_some_and(|old| needs_same_approval(old, post));
        let edited = files.iter().copied().find(|file| self.uncommitted.contains(*file));
        // If none of the post's own files is edited, blame the config: its time zone moves the slot.
        let other = if self.uncommitted.contains(config::FILE) { config::FILE } else { &post.path };
        let Some(file) = edited.or((!is_as_committed).then_some(other)) else { return Ok(()) };
        Err(Problem::new(format!("uncommitted changes affect `{}`", post.id))
            .in_file(file)
            .hint("an approval is of committed content: commit or stash them first"))
    }

    fn unapproved_worlds(&self, post: &Post) -> Vec<World<'a>> {
        let worlds = self.workspace.worlds().filter(|world| post.is_for(&world.site.name));
        worlds.filter(|world| !world.approvers(post).contains(&self.email.to_lowercase())).collect()
    }

    fn approval(&self, post: &Post, clock: &dyn Clock) -> Decision {
        let answers = vec![post.content_hash.clone()];
        let approval = Decision::new(Action::Approve, &post.id, answers, &self.email, clock);
        Decision { slot: post.timing.instant(), expires: post.expires, ..approval }
    }
}

/// The account in an address such as `7+ann@users.noreply.github.com` or `7-ann@users.noreply.gitlab.com`.
fn private_login(email: &str) -> Option<&str> {
    let (local, _) = email.split_once('@').filter(|(_, host)| host.split('.').any(|it| it == "noreply"))?;
    let numbered = local.split_once(['+', '-']).filter(|(id, _)| id.parse::<u64>().is_ok());
    Some(numbered.map_or(local, |(_, login)| login))
}

fn content_at(workspace: &Workspace, rev: &str, only: Option<&BTreeSet<PostId>>) -> Result<Content> {
    let files = workspace.repository.tree(rev)?;
    let config = Config::load(&*files);
    let config = config.as_ref().unwrap_or(&workspace.config);
    match only {
        Some(posts) => workspace.content.few_in(&*files, config, posts),
        None => Content::load(&*files, config),
    }
}

/// Whether an approval of one version also covers the other.
fn needs_same_approval(one: &Post, other: &Post) -> bool {
    (&one.content_hash, one.timing) == (&other.content_hash, other.timing)
}
