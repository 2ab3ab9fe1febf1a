//! `slotpress sync`.

use super::import::{commit_and_report, only_world, post_types, read_whole_site};
use super::{Exit, SiteOption, terminal, workspace};
use crate::jobs::sync::{self, Filter, Synced};
use crate::report;
use crate::support::problem::Result;
use crate::support::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// Take new posts only of these types [default: post, page, and the types of the bound files]
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,
    /// Also take colleagues' drafts, and posts that are pending review
    #[arg(long)]
    include_drafts: bool,
    /// Also copy the text of private and password-protected posts into git
    #[arg(long)]
    include_private: bool,
    #[command(flatten)]
    site: SiteOption,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    let world = only_world(&workspace, workspace.worlds().collect())?;
    let filter = Filter {
        types: post_types(&args.types)?,
        includes_private: args.include_private,
        skips_drafts: !args.include_drafts,
        ..Filter::default()
    };
    let synced = read_whole_site(&workspace, world, async |sources| sync::sync(sources, filter).await)?;
    terminal::print(&report::sync::synced(&synced));
    let Synced { mut pulled, imported, unsettled } = synced;
    report::sync::lost(&pulled).iter().for_each(terminal::warning);
    let needs_person = !(pulled.conflicts.is_empty() && pulled.lost.is_empty() && unsettled.is_empty());
    let (site, changed, new) = (&world.site.name, pulled.decisions.len(), imported.decisions.len());
    let message = format!(
        "Sync {} from {site}\n\n{changed} changed in WordPress, {new} new.\n",
        count(changed + new, "post")
    );
    pulled.texts.extend(imported.texts);
    pulled.decisions.extend(imported.decisions);
    pulled.problems.extend(imported.problems);
    let exit =
        commit_and_report(&workspace, site, (pulled.texts, pulled.decisions), &message, &pulled.problems)?;
    Ok(if exit == Exit::Done && needs_person { Exit::Attention } else { exit })
}
