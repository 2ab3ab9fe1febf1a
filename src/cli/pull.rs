//! `slotpress pull`.

use std::collections::BTreeSet;

use super::import::{commit_draft, only_world, read_site, read_whole_site};
use super::{Exit, SiteOption, decision_message, terminal, workspace};
use crate::jobs::draft::Draft;
use crate::jobs::sync::{self, Conflict, Pull, Sources};
use crate::jobs::workspace::Workspace;
use crate::model::fields;
use crate::model::ids::PostId;
use crate::model::plan::World;
use crate::report;
use crate::support::problem::{Context, Problem, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Posts' ids, or the paths of their files
    #[arg(value_name = "POST", required_unless_present = "all")]
    posts: Vec<String>,
    /// Every post that differs on the site
    #[arg(long, conflicts_with_all = ["posts", "resolved"])]
    all: bool,
    /// Commit the file as you have merged it, with the token that the conflict printed
    #[arg(long, value_name = "TOKEN")]
    resolved: Option<String>,
    /// Also copy the text of a private or password-protected post into git
    #[arg(long)]
    include_private: bool,
    #[command(flatten)]
    pub site: SiteOption,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    let named = args.named(&workspace)?;
    let has_named = |world: &World| named.iter().any(|id| world.ledger.binding(id).is_some());
    let bound: Vec<_> = workspace.worlds().filter(has_named).collect();
    let world = only_world(&workspace, if bound.is_empty() { workspace.worlds().collect() } else { bound })?;
    let read = async |sources: &Sources| draft(args, &named, sources).await;
    let (mut draft, conflicts) = match args.all {
        true => read_whole_site(&workspace, world, read)?,
        false => read_site(&workspace, world, read)?,
    };
    terminal::print(&draft.report);
    for Conflict { path, text, problem, .. } in conflicts {
        std::fs::write(workspace.repository.root().join(&path), text)
            .context(format!("cannot write {path}"))?;
        draft.problems.push(problem);
    }
    commit_draft(&workspace, &world.site.name, draft, false)
}

/// A comment has no work tree in which to merge by hand, and lends the job's access to private text to nobody.
pub async fn draft_for_comment(args: &Args, workspace: &Workspace, sources: &Sources<'_>) -> Result<Draft> {
    if args.resolved.is_some() || args.include_private {
        return Err(Problem::new("--resolved and --include-private work only in a clone"));
    }
    let (mut draft, conflicts) = draft(args, &args.named(workspace)?, sources).await?;
    draft.problems.extend(conflicts.into_iter().map(|Conflict { path, fields, command, .. }| {
        Problem::new(format!("both git and WordPress changed its {}", fields::listed(&fields)))
            .in_file(path)
            .hint(format!("choose `resolve --keep-git`, or merge them in a clone with `{command}`"))
    }));
    Ok(draft)
}

impl Args {
    fn named(&self, workspace: &Workspace) -> Result<BTreeSet<PostId>> {
        self.posts.iter().map(|name| workspace.post_id(name)).collect()
    }
}

async fn draft(
    args: &Args,
    named: &BTreeSet<PostId>,
    sources: &Sources<'_>,
) -> Result<(Draft, Vec<Conflict>)> {
    let request = Pull {
        posts: if args.all { sync::bound_posts(&sources.world) } else { named.iter().collect() },
        includes_private: args.include_private,
        is_sweep: args.all,
        resolved: args.resolved.as_deref(),
    };
    let mut pulled = sync::pull(sources, &request).await?;
    let report = report::sync::pulled(&pulled);
    pulled.problems.extend(report::sync::lost(&pulled));
    pulled.problems.extend(pulled.confidential.into_iter().map(|(_, problem)| problem));
    let site = sources.world.site.name.as_str();
    let decisions = Vec::from_iter(pulled.decisions.into_iter().map(|it| (site, it)));
    let message = decision_message("Pull", &decisions);
    let draft =
        Draft { texts: pulled.texts, report, problems: pulled.problems, ..Draft::new(decisions, message) };
    Ok((draft, pulled.conflicts))
}
