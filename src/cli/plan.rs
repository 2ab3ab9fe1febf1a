//! `slotpress plan`.

use super::workspace::Workspace;
use super::{Exit, SiteOption, earlier, terminal};
use crate::report::plan::{self, Plan, markdown};
use crate::support::problem::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Show what changed since the merge base with this revision, not all that is left to do
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// For a comment on a pull request
    Markdown,
}

pub fn run(args: &Args) -> Result<Exit> {
    show(args).inspect_err(|problem| {
        // Otherwise the comment would be empty, or the last plan would stay up.
        if args.format == Format::Markdown {
            terminal::print_verbatim(&markdown::failure(problem));
        }
    })
}

fn show(args: &Args) -> Result<Exit> {
    let Some(rev) = &args.base else {
        let workspace = Workspace::open(args.site.name())?.with_some_site();
        workspace.warn_of_other_branches(workspace.site_names());
        let worlds = Vec::from_iter(workspace.worlds());
        let recorded = earlier::recorded(&workspace.repository, &worlds);
        return print(&Plan::outstanding(&recorded, &worlds, &*workspace.files), args.format);
    };
    let (workspace, base) = earlier::workspace_and_base(rev, args.site.name())?;
    let workspace = workspace.with_some_site();
    print(&Plan::since(&base, &Vec::from_iter(workspace.worlds()), &*workspace.files), args.format)
}

fn print(plan: &Plan, format: Format) -> Result<Exit> {
    match format {
        Format::Text => terminal::print(&plan::terminal::render(plan)?),
        Format::Json => terminal::print_json(plan)?,
        Format::Markdown => terminal::print_verbatim(&markdown::render(plan)),
    }
    Ok(if plan.has_errors() { Exit::Error } else { Exit::Done })
}
