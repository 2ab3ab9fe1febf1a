//! `slotpress approve`.

use std::collections::BTreeSet;

use super::{Exit, SiteOption, decision_message, reason, terminal, workspace};
use crate::jobs::workspace::Workspace;
use crate::model::config::{self, Config};
use crate::model::content::{Content, Post};
use crate::model::ids::PostId;
use crate::model::ledger::{Action, Decision};
use crate::model::plan::{self, World};
use crate::support::clock::SystemClock;
use crate::support::problem::{Problem, Result};
use crate::support::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// Posts' ids, or the paths of their files
    #[arg(value_name = "POST", required_unless_present = "base")]
    posts: Vec<String>,
    /// Every post that changed since the merge base with this revision
    #[arg(long, value_name = "REV", conflicts_with = "posts")]
    base: Option<String>,
    /// A remark, for the record
    #[arg(long, value_parser = reason)]
    reason: Option<String>,
    #[command(flatten)]
    site: SiteOption,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    workspace.config.select(None)?;
    let reviewer = Reviewer::new(&workspace)?;
    let ids = match &args.base {
        Some(base) => reviewer.changed_posts(base)?,
        None => args.posts.iter().map(|name| workspace.post_id(name)).collect::<Result<_>>()?,
    };
    let (mut approvals, mut tallies, mut refusals) = (Vec::new(), String::new(), Vec::new());
    for id in &ids {
        match reviewer.approvable(id) {
            Ok((post, worlds)) => {
                for world in worlds {
                    let approval = Decision { reason: args.reason.clone(), ..reviewer.approval(post) };
                    approvals.push((world.site.name.as_str(), approval));
                    tallies += &tally(&world, post);
                }
            }
            Err(problem) => refusals.push(problem),
        }
    }
    refusals.iter().for_each(terminal::error);
    if !refusals.is_empty() {
        terminal::progress("nothing was approved");
        return Ok(Exit::Error);
    }
    workspace::commit(&workspace, &approvals, Vec::new(), &decision_message("Approve", &approvals))?;
    terminal::print(&tallies);
    Ok(Exit::Done)
}

/// The person at the keyboard, with what is needed to tell which posts they may approve.
struct Reviewer<'a> {
    workspace: &'a Workspace,
    email: String,
    committed: Content,
    uncommitted: BTreeSet<String>,
    conflicts: Vec<plan::Conflicts>,
}

impl<'a> Reviewer<'a> {
    fn new(workspace: &'a Workspace) -> Result<Self> {
        Ok(Self {
            workspace,
            email: workspace.repository.identity()?.email,
            committed: content_at(workspace, "HEAD")?,
            uncommitted: workspace.repository.changed_since("HEAD", "")?,
            conflicts: workspace.worlds().map(|world| plan::conflicts(&world)).collect(),
        })
    }

    /// The posts that the branch changes or breaks. Those that this person has approved already are left
    /// out, so that `approve --base` can be run again after each push.
    fn changed_posts(&self, base: &str) -> Result<BTreeSet<PostId>> {
        let before = content_at(self.workspace, &self.workspace.repository.merge_base(base, "HEAD")?)?;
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

    /// Checks that this person may approve the post. Gives it with the sites on which it lacks their approval.
    fn approvable(&self, id: &PostId) -> Result<(&'a Post, Vec<World<'a>>)> {
        self.workspace.worlds_of(id)?;
        let post = self.post_without_errors(id)?;
        let files: Vec<_> = post.own_files().collect();
        self.check_committed(post, &files)?;
        let refuse = |cause: String| Problem::new(cause).in_file(&post.path);
        let author = self.workspace.repository.last_author(&files).map_err(|it| it.in_file(&post.path))?;
        if author.is_some_and(|author| author.email.to_lowercase() == self.email.to_lowercase()) {
            let cause =
                format!("you ({}) were the last to change `{id}` or its images or templates", self.email);
            return Err(refuse(cause).hint("ask someone else to approve it"));
        }
        match self.unapproved_worlds(post) {
            worlds if worlds.is_empty() => Err(refuse(format!("you have already approved `{id}` as it is"))),
            worlds => Ok((post, worlds)),
        }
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
        worlds.filter(|world| !approvers(world, post).contains(&self.email.to_lowercase())).collect()
    }

    fn approval(&self, post: &Post) -> Decision {
        let answers = vec![post.content_hash.clone()];
        let approval = Decision::new(Action::Approve, &post.id, answers, &self.email, &SystemClock);
        Decision { slot: post.timing.instant(), expires: post.expires, ..approval }
    }
}

fn content_at(workspace: &Workspace, rev: &str) -> Result<Content> {
    let files = workspace.repository.tree(rev)?;
    Content::load(&*files, Config::load(&*files).as_ref().unwrap_or(&workspace.config))
}

/// Whether an approval of one version also covers the other.
fn needs_same_approval(one: &Post, other: &Post) -> bool {
    (&one.content_hash, one.timing) == (&other.content_hash, other.timing)
}

fn approvers(world: &World, post: &Post) -> BTreeSet<String> {
    world.ledger.history(&post.id).approvers(&post.content_hash, post.timing.instant())
}

/// A line that says how many approvals the post has, counting the one that is being made.
fn tally(world: &World, post: &Post) -> String {
    let (given, site) = (approvers(world, post).len() + 1, &world.site.name);
    match world.config.approvals {
        0 => format!("{} now has {} on {site}, and needs none\n", post.id, count(given, "approval")),
        needed => format!("{} now has {given} of {} on {site}\n", post.id, count(needed, "approval")),
    }
}
