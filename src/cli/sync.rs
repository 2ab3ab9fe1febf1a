//! `slotpress sync`.

use super::import::{commit_draft, only_world, post_types, read_whole_site};
use super::{Exit, SiteOption, environment, forge, terminal, workspace};
use crate::jobs::draft::Draft;
use crate::jobs::forge::{EditsProposal, Tip};
use crate::jobs::sync::{self, Filter, Sources, Synced};
use crate::model::config::Config;
use crate::report;
use crate::support::clock::{Clock, SystemClock};
use crate::support::problem::{Problem, Result};
use crate::support::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// Commit nothing here: keep one pull request on the forge up to date with the changes
    #[arg(long)]
    pub propose: bool,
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

struct Found {
    draft: Draft,
    needs_person: bool,
    /// Every post that has a file could be compared with the site.
    is_complete: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.propose {
        return environment::block_on(propose(args));
    }
    let workspace = workspace::open(args.site.name())?;
    let (world, filter) = (only_world(&workspace, workspace.worlds().collect())?, args.filter()?);
    let found = read_whole_site(&workspace, world, async |sources| read(sources, filter).await)?;
    commit_draft(&workspace, &world.site.name, found.draft, found.needs_person)
}

impl Args {
    fn filter(&self) -> Result<Filter> {
        Ok(Filter {
            types: post_types(&self.types)?,
            includes_private: self.include_private,
            skips_drafts: !self.include_drafts,
            ..Filter::default()
        })
    }
}

/// Reads the site, and prints what it found.
async fn read(sources: &Sources<'_>, filter: Filter) -> Result<Found> {
    let synced = sync::sync(sources, filter).await?;
    let report = report::sync::synced(&synced);
    terminal::print(&report);
    let Synced { mut pulled, imported, unsettled } = synced;
    report::sync::lost(&pulled).iter().for_each(terminal::warning);
    let needs_person = !(pulled.conflicts.is_empty() && pulled.lost.is_empty() && unsettled.is_empty());
    let is_complete = pulled.problems.is_empty() && unsettled.is_empty();
    let site = sources.world.site.name.as_str();
    let (changed, new) = (pulled.decisions.len(), imported.decisions.len());
    let message = format!(
        "Sync {} from {site}\n\n{changed} changed in WordPress, {new} new.\n",
        count(changed + new, "post")
    );
    pulled.texts.extend(imported.texts);
    pulled.problems.extend(imported.problems);
    let decisions = pulled.decisions.into_iter().chain(imported.decisions).map(|it| (site, it));
    let draft =
        Draft { texts: pulled.texts, report, problems: pulled.problems, ..Draft::new(decisions, message) };
    Ok(Found { draft, needs_person, is_complete })
}

async fn propose(args: &Args) -> Result<Exit> {
    let (repository, filter) = (workspace::repository()?, args.filter()?);
    let files = repository.work_tree();
    let config = Config::load(&*files)?;
    let [site] = config.select(args.site.name())?[..] else {
        return Err(Problem::new("this reads one site at a time").hint("add --site with its name"));
    };
    let forge = forge::find(&repository, Ok(files)).await?;
    let tip = Tip::fetch(&repository, &site.name, SystemClock.now()).await?;
    let client = environment::client(tip.world().site)?;
    let proposal = match EditsProposal::find(&forge, &tip).await? {
        Ok(proposal) => proposal,
        Err(conflict) => {
            terminal::warning(&conflict);
            return Ok(Exit::Attention);
        }
    };
    let by = format!("@{}", forge.own_account().await?.login);
    let sources = proposal.base().sources(&client, &SystemClock, &by, &terminal::follow);
    let Found { draft, needs_person, is_complete } = read(&sources, filter).await?;
    draft.problems.iter().for_each(terminal::error);
    let text = report::forge::edits_pull_request(&draft, proposal.is_shared());
    terminal::print(&report::forge::proposed(&proposal.keep(&draft, is_complete, &text).await?));
    Ok(match (draft.problems.is_empty(), needs_person) {
        (false, _) => Exit::Error,
        (true, true) => Exit::Attention,
        (true, false) => Exit::Done,
    })
}
