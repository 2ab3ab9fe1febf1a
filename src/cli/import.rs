//! `slotpress import`.

use std::collections::BTreeSet;

use super::{Exit, SiteOption, environment, terminal, workspace};
use crate::io::git::Change;
use crate::jobs::draft::Draft;
use crate::jobs::sync::{self, Filter, Sources, Texts};
use crate::jobs::workspace::Workspace;
use crate::model::ledger::Decision;
use crate::model::plan::World;
use crate::report;
use crate::support::clock::SystemClock;
use crate::support::problem::{Problem, Result};
use crate::support::text::count;
use crate::support::typed_time::parse_time;

#[derive(clap::Args)]
pub struct Args {
    /// Write no files: bind those that are here to the site's posts by slug, and say which differ
    #[arg(long)]
    bind: bool,
    /// Only these post types [default: post and page; with --bind, those of the files]
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,
    /// Only posts with these statuses
    #[arg(long, value_delimiter = ',', value_parser = ["publish", "future", "draft", "pending", "private"])]
    status: Vec<String>,
    /// Only posts dated at or after this, such as 2024-01-01
    #[arg(long, value_name = "DATE")]
    after: Option<String>,
    /// Only posts dated before this
    #[arg(long, value_name = "DATE")]
    before: Option<String>,
    /// Only posts by this user, named by slug or display name; may be repeated
    #[arg(long, value_name = "NAME")]
    author: Vec<String>,
    /// Also copy the text of private and password-protected posts into git
    #[arg(long)]
    include_private: bool,
    #[command(flatten)]
    site: SiteOption,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    let (world, filter) = (only_world(&workspace, workspace.worlds().collect())?, args.filter(&workspace)?);
    let site = &world.site.name;
    if args.bind {
        let bound = read_site(&workspace, world, async |sources| sync::bind(sources, &filter).await)?;
        terminal::print(&report::sync::bound(&bound));
        let subject = format!("Bind {} to {site}\n", count(bound.decisions.len(), "file"));
        return commit_and_report(
            &workspace,
            site,
            (Texts::new(), bound.decisions),
            &subject,
            &bound.problems,
        );
    }
    let imported = read_site(&workspace, world, async |sources| sync::import(sources, &filter).await)?;
    terminal::print(&report::sync::imported(&imported));
    let subject = format!("Import {} from {site}\n", count(imported.decisions.len(), "post"));
    commit_and_report(&workspace, site, (imported.texts, imported.decisions), &subject, &imported.problems)
}

impl Args {
    fn filter(&self, workspace: &Workspace) -> Result<Filter> {
        let time = |text: &Option<String>| {
            text.as_ref().map(|text| parse_time(text, workspace.config.timezone)).transpose()
        };
        Ok(Filter {
            types: post_types(&self.types)?,
            statuses: self.status.clone(),
            authors: self.author.clone(),
            after: time(&self.after)?,
            before: time(&self.before)?,
            includes_private: self.include_private,
            ..Filter::default()
        })
    }
}

pub fn post_types(names: &[String]) -> Result<BTreeSet<String>> {
    match names.iter().find(|name| matches!(name.as_str(), "attachment" | "nav_menu_item")) {
        Some(name) => Err(Problem::new(format!("a Markdown file cannot be of the type `{name}`"))),
        None => Ok(names.iter().cloned().collect()),
    }
}

/// The one site to read. With several, the user must choose.
pub fn only_world<'a>(workspace: &Workspace, worlds: Vec<World<'a>>) -> Result<World<'a>> {
    workspace.config.select(None)?;
    let names = Vec::from_iter(worlds.iter().map(|world| world.site.name.as_str())).join(", ");
    match worlds.as_slice() {
        [world] => Ok(*world),
        _ => {
            Err(Problem::new("this reads one site at a time")
                .hint(format!("add --site with one of: {names}")))
        }
    }
}

/// Runs `read` against the site. It first checks that a commit can be made, since reading may take long,
/// and that every binding in the work tree is committed.
pub fn read_site<T>(
    workspace: &Workspace,
    world: World,
    read: impl AsyncFnOnce(&Sources) -> Result<T>,
) -> Result<T> {
    let Workspace { repository, files, .. } = workspace;
    repository.check_ready_to_commit()?;
    commit_leftovers(workspace, &world)?;
    let (client, by) = (&environment::client(world.site)?, &repository.identity()?.email);
    let (files, clock, progress) = (&**files, &SystemClock, &terminal::follow);
    environment::block_on(read(&Sources { world, repository, files, client, clock, by, progress }))
}

/// As [`read_site`], for a command that judges every post and so needs every record.
pub fn read_whole_site<T>(
    workspace: &Workspace,
    world: World,
    read: impl AsyncFnOnce(&Sources) -> Result<T>,
) -> Result<T> {
    read_site(workspace, world, async |sources| {
        sync::check_up_to_date(workspace, &world.site.name).await?.iter().for_each(terminal::warning);
        read(sources).await
    })
}

fn commit_leftovers(workspace: &Workspace, world: &World) -> Result<()> {
    let (texts, problems) = sync::leftovers(&workspace.repository, world)?;
    if !texts.is_empty() {
        let files = texts.into_iter().map(|(path, text)| Change { path, text }).collect();
        workspace::commit(workspace, &[], files, &format!("Commit the bindings to {}\n", world.site.name))?;
    }
    problems.into_iter().next().map_or(Ok(()), Err)
}

/// As [`commit_and_report`], for a draft of one site's. It is `in_doubt` if it left something to a person.
pub fn commit_draft(workspace: &Workspace, site: &str, draft: Draft, in_doubt: bool) -> Result<Exit> {
    let decisions = draft.decisions.into_iter().map(|(_, decision)| decision).collect();
    let exit = commit_and_report(workspace, site, (draft.texts, decisions), &draft.message, &draft.problems)?;
    Ok(if exit == Exit::Done && in_doubt { Exit::Attention } else { exit })
}

/// Commits what succeeded, and reports what did not.
pub fn commit_and_report(
    workspace: &Workspace,
    site: &str,
    (texts, decisions): (Texts, Vec<Decision>),
    message: &str,
    problems: &[Problem],
) -> Result<Exit> {
    if !decisions.is_empty() {
        let files = texts.into_iter().map(|(path, text)| Change { path, text }).collect();
        workspace::commit(
            workspace,
            &Vec::from_iter(decisions.into_iter().map(|decision| (site, decision))),
            files,
            message,
        )?;
    }
    problems.iter().for_each(terminal::error);
    Ok(if problems.is_empty() { Exit::Done } else { Exit::Error })
}
