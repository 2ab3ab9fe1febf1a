//! `slotpress pull`.

use std::collections::BTreeSet;

use super::import::{commit_and_report, only_world, read_site, read_whole_site};
use super::{Exit, SiteOption, decision_message, terminal, workspace};
use crate::jobs::sync::{self, Conflict, Pull, Sources};
use crate::model::plan::World;
use crate::report;
use crate::support::problem::{Context, Result};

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
    site: SiteOption,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    let named = args.posts.iter().map(|name| workspace.post_id(name)).collect::<Result<BTreeSet<_>>>()?;
    let has_named = |world: &World| named.iter().any(|id| world.ledger.binding(id).is_some());
    let bound: Vec<_> = workspace.worlds().filter(has_named).collect();
    let world = only_world(&workspace, if bound.is_empty() { workspace.worlds().collect() } else { bound })?;
    let posts = match args.all {
        true => sync::bound_posts(&world),
        false => named.iter().collect(),
    };
    let request = Pull {
        posts,
        includes_private: args.include_private,
        is_sweep: args.all,
        resolved: args.resolved.as_deref(),
    };
    let read = async |sources: &Sources| sync::pull(sources, &request).await;
    let mut pulled = match args.all {
        true => read_whole_site(&workspace, world, read)?,
        false => read_site(&workspace, world, read)?,
    };
    terminal::print(&report::sync::pulled(&pulled));
    pulled.problems.extend(report::sync::lost(&pulled));
    pulled.problems.extend(pulled.confidential.into_iter().map(|(_, problem)| problem));
    for Conflict { path, text, problem, .. } in pulled.conflicts {
        std::fs::write(workspace.repository.root().join(&path), text)
            .context(format!("cannot write {path}"))?;
        pulled.problems.push(problem);
    }
    let site = world.site.name.as_str();
    let message =
        decision_message("Pull", &Vec::from_iter(pulled.decisions.iter().map(|it| (site, it.clone()))));
    commit_and_report(&workspace, site, (pulled.texts, pulled.decisions), &message, &pulled.problems)
}
