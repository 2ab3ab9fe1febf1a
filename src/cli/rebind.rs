//! `slotpress rebind`.

use std::collections::BTreeSet;

use super::import::{commit_and_report, only_world, read_whole_site};
use super::{Exit, SiteOption, terminal, workspace};
use crate::jobs::sync::{self, Texts};
use crate::report;
use crate::support::problem::Result;
use crate::support::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// The site was restored, though it shows no sign of that: make its newest missing posts anew
    #[arg(long)]
    restored: bool,
    #[command(flatten)]
    site: SiteOption,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    let world = only_world(&workspace, workspace.worlds().collect())?;
    let rebound =
        read_whole_site(&workspace, world, async |sources| sync::rebind(sources, args.restored).await)?;
    terminal::print(&report::rebind::text(&rebound));
    let (site, posts) =
        (&world.site.name, BTreeSet::from_iter(rebound.decisions.iter().map(|it| &it.post)).len());
    let message = format!("Rebind {} on {site}\n", count(posts, "post"));
    let is_in_doubt = rebound.is_in_doubt();
    let exit =
        commit_and_report(&workspace, site, (Texts::new(), rebound.decisions), &message, &rebound.problems)?;
    Ok(if exit == Exit::Done && is_in_doubt { Exit::Attention } else { exit })
}
