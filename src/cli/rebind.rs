//! `slotpress rebind`.

use std::collections::BTreeSet;

use super::import::{commit_draft, only_world, read_whole_site};
use super::{Exit, SiteOption, terminal, workspace};
use crate::jobs::draft::Draft;
use crate::jobs::sync::{self, Sources};
use crate::report;
use crate::support::problem::Result;
use crate::support::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// The site was restored, though it shows no sign of that: make its newest missing posts anew
    #[arg(long)]
    restored: bool,
    #[command(flatten)]
    pub site: SiteOption,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    let world = only_world(&workspace, workspace.worlds().collect())?;
    let (draft, is_in_doubt) =
        read_whole_site(&workspace, world, async |sources| draft(args, sources).await)?;
    terminal::print(&draft.report);
    commit_draft(&workspace, &world.site.name, draft, is_in_doubt)
}

/// Also says whether it leaves something to a person.
pub async fn draft(args: &Args, sources: &Sources<'_>) -> Result<(Draft, bool)> {
    let rebound = sync::rebind(sources, args.restored).await?;
    let (report, is_in_doubt) = (report::rebind::text(&rebound), rebound.is_in_doubt());
    let site = sources.world.site.name.as_str();
    let posts = BTreeSet::from_iter(rebound.decisions.iter().map(|it| &it.post)).len();
    let message = format!("Rebind {} on {site}\n", count(posts, "post"));
    let draft = Draft::new(rebound.decisions.into_iter().map(|it| (site, it)), message);
    Ok((Draft { report, problems: rebound.problems, ..draft }, is_in_doubt))
}
