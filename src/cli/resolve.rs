//! `slotpress resolve`.

use std::collections::BTreeSet;

use super::{Exit, SiteOption, decision_message, reason, workspace};
use crate::jobs::draft::Draft;
use crate::jobs::workspace::Workspace;
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Action, Decision, Reason};
use crate::model::plan::{self, World};
use crate::report::status::PostStatus;
use crate::support::clock::SystemClock;
use crate::support::problem::{Problem, Result};
use crate::support::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// Posts' ids, or the paths of their files
    #[arg(value_name = "POST", required_unless_present = "run")]
    posts: Vec<String>,
    /// Every post that this run left pending or held, as `status` names the run
    #[arg(long, value_name = "AGENT", visible_alias = "agent", conflicts_with_all = ["posts", "adopt"])]
    run: Option<String>,
    #[command(flatten)]
    choice: Choice,
    /// What you checked, for the reviewer and the record
    #[arg(long, value_parser = reason)]
    reason: String,
    #[command(flatten)]
    pub site: SiteOption,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Choice {
    /// The post with this id on the site is this one
    #[arg(long, value_name = "ID", value_parser = clap::value_parser!(u64).range(1..=i64::MAX as u64))]
    adopt: Option<u64>,
    /// The lost create, upload or term never arrived: allow one more attempt
    #[arg(long)]
    absent: bool,
    /// Write git's version over the recorded drift
    #[arg(long)]
    keep_git: bool,
    /// Send a failed, altered or late write again
    #[arg(long)]
    retry: bool,
    /// The recorded difference or stray copy is fine as it is
    #[arg(long)]
    accept: bool,
    /// End the binding to the site's post, as after a permanent delete
    #[arg(long)]
    forget: bool,
}

impl Choice {
    fn action(&self) -> Action {
        let flags = [
            (self.absent, Action::Absent),
            (self.keep_git, Action::KeepGit),
            (self.retry, Action::Retry),
            (self.accept, Action::Accept),
            (self.forget, Action::Forget),
        ];
        flags.into_iter().find(|(is_set, _)| *is_set).map_or(Action::Adopt, |(_, action)| action)
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    workspace.config.select(None)?;
    let draft = draft(args, &workspace, &workspace.repository.identity()?.email)?;
    workspace::commit_decisions(&workspace, &draft).map(|()| Exit::Done)
}

pub fn draft(args: &Args, workspace: &Workspace, by: &str) -> Result<Draft> {
    let named = args.posts.iter().map(|name| workspace.post_id(name)).collect::<Result<BTreeSet<_>>>()?;
    let action = args.choice.action();
    let (mut decisions, mut unfit, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for world in workspace.worlds() {
        let conflicts = plan::conflicts(&world);
        for id in world.ids().into_iter().filter(|id| args.run.is_some() || named.contains(*id)) {
            let status = PostStatus::of(&world, id, &conflicts);
            if args.run.is_some() && !status.stop.iter().chain(&status.stray).any(|it| it.agent == args.run) {
                continue;
            }
            match plan::answers(action, world.verdict(id, &conflicts).stop.as_ref(), world.ledger.history(id))
            {
                Some(answers) => {
                    refuse_owned(args.choice.adopt.map(RowId), &world, id)?;
                    warnings.extend((action == Action::Forget).then(|| still_there(&world, id)).flatten());
                    let decision = Decision::new(action, id, answers, by, &SystemClock);
                    let (reason, remote_id) = (Some(args.reason.clone()), args.choice.adopt.map(RowId));
                    decisions.push((world.site.name.as_str(), Decision { reason, remote_id, ..decision }));
                }
                None => unfit.push(status),
            }
        }
    }
    check_fit(args, &named, &decisions, &unfit)?;
    if args.run.is_some() && !unfit.is_empty() {
        let left =
            format!("--{} does not fit {} of that run", action.name(), count(unfit.len(), "other post"));
        warnings.push(Problem::new(left).hint("`slotpress status` shows their choices"));
    }
    let message = decision_message(&format!("Resolve with --{}:", action.name()), &decisions);
    Ok(Draft { problems: warnings, ..Draft::new(decisions, message) })
}

fn still_there(world: &World, id: &PostId) -> Option<Problem> {
    let history = world.ledger.history(id);
    let row = history.binding().filter(|_| history.finding(Reason::Deleted).is_none())?.remote_id;
    let cause = format!("no run has found post {row} deleted, and `{id}` still has its file");
    let hint = "the next run takes the file for a new post, and holds it if the old one has its slug";
    world.post(id).map(|_| Problem::new(cause).hint(hint))
}

fn refuse_owned(row: Option<RowId>, world: &World, id: &PostId) -> Result<()> {
    match row.and_then(|row| Some((row, *world.ledger.owners().get(&row)?))) {
        Some((row, owner)) if owner != id => {
            Err(Problem::new(format!("post {row} on the site belongs to `{owner}`")))
        }
        _ => Ok(()),
    }
}

/// Nothing is committed unless the choice answers every post that was named, without doubt as to where.
fn check_fit(
    args: &Args,
    named: &BTreeSet<PostId>,
    decisions: &[(&str, Decision)],
    unfit: &[PostStatus],
) -> Result<()> {
    const STALE: &str = "if a run has reported otherwise, `git pull` first";
    let action = args.choice.action();
    let decided: BTreeSet<_> = decisions.iter().map(|(_, decision)| &decision.post).collect();
    if let Some(post) = named.iter().find(|post| !decided.contains(post)) {
        let statuses = || unfit.iter().filter(|status| status.id == *post);
        let state = statuses().next().map_or("not on this site", |status| status.label().name());
        let commands: Vec<_> = statuses()
            .flat_map(|it| &it.stop)
            .flat_map(|it| &it.commands)
            .map(|it| it.run.as_str())
            .collect();
        let hint = if commands.is_empty() {
            STALE.to_owned()
        } else {
            format!("choose from\n    {}", commands.join("\n    "))
        };
        let cause = match statuses().find_map(|status| status.stop.as_ref()) {
            Some(stop) => {
                format!("--{} does not answer what stops `{post}`: {}", action.name(), stop.summary)
            }
            None => format!("--{} has nothing to answer: `{post}` is {state}", action.name()),
        };
        return Err(Problem::new(cause).hint(hint));
    }
    match decisions.len() {
        0 => Err(Problem::new(format!("that run has left no post that --{} would answer", action.name()))
            .hint(STALE)),
        2.. if action == Action::Adopt => {
            Err(Problem::new("--adopt takes one post on one site").hint("name one post, and use --site"))
        }
        more if action == Action::Forget && more > decided.len() => {
            Err(Problem::new("the post is bound on several sites")
                .hint("say which binding to end, with --site"))
        }
        _ => Ok(()),
    }
}
