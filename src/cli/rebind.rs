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
    #[command(flatten)]
    site: SiteOption,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    let world = only_world(&workspace, workspace.worlds().collect())?;
    let rebound = read_whole_site(&workspace, world, async |sources| sync::rebind(sources).await)?;
    terminal::print(&report::rebind::text(&rebound));
    let (site, posts) =
        (&world.site.name, BTreeSet::from_iter(rebound.decisions.iter().map(|it| &it.post)).len());
    let message = format!("Rebind {} on {site}\n", count(posts, "post"));
    commit_and_report(&workspace, site, (Texts::new(), rebound.decisions), &message, &rebound.problems)
}
