//! `slotpress approve`.

use super::{Exit, SiteOption, decision_message, reason, terminal, workspace};
use crate::jobs::approve::{Approval, Reviewer};
use crate::model::ledger::Decision;
use crate::report;
use crate::support::clock::SystemClock;
use crate::support::problem::Result;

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
    let named = args.posts.iter().map(|name| workspace.post_id(name)).collect::<Result<_>>()?;
    let reviewer = Reviewer::new(&workspace, args.base.is_none().then_some(&named))?;
    let ids = match &args.base {
        Some(base) => reviewer.changed_posts(base)?,
        None => named,
    };
    let (given, refusals) = reviewer.approve(&ids, &SystemClock);
    refusals.iter().for_each(terminal::error);
    if !refusals.is_empty() {
        terminal::progress("nothing was approved");
        return Ok(Exit::Error);
    }
    let tallies = report::approve::text(&given, workspace.config.approvals);
    let with_reason =
        |Approval { site, decision, .. }| (site, Decision { reason: args.reason.clone(), ..decision });
    let approvals = Vec::from_iter(given.into_iter().map(with_reason));
    workspace::commit(&workspace, &approvals, Vec::new(), &decision_message("Approve", &approvals))?;
    terminal::print(&tallies);
    Ok(Exit::Done)
}
