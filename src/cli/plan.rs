//! `slotpress plan`.

use super::{Exit, SiteOption, terminal, workspace};
use crate::jobs::plan::sent_versions;
use crate::jobs::workspace::Workspace;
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
        // CI posts this output on the pull request, which would otherwise show no plan or an outdated one.
        if args.format == Format::Markdown {
            terminal::print_markdown(&markdown::failure(problem));
        }
    })
}

impl Args {
    /// JSON has every site, since a program can pick its own.
    fn narrowed(&self, mut workspace: Workspace) -> Workspace {
        if self.format != Format::Json {
            workspace::keep_branch_at_hand(&mut workspace, self.base.as_deref());
        }
        workspace.or_placeholder_site()
    }
}

fn show(args: &Args) -> Result<Exit> {
    let Some(rev) = &args.base else {
        let workspace = args.narrowed(workspace::open(args.site.name())?);
        workspace::warn_of_other_branches(&workspace);
        let worlds = Vec::from_iter(workspace.worlds());
        let sent = sent_versions(&workspace.repository, &worlds);
        return print(&Plan::outstanding(&sent, &worlds, &*workspace.files), args.format);
    };
    let (workspace, base) = workspace::open_with_base(rev, args.site.name())?;
    let workspace = args.narrowed(workspace);
    print(&Plan::since(&base, &Vec::from_iter(workspace.worlds()), &*workspace.files), args.format)
}

fn print(plan: &Plan, format: Format) -> Result<Exit> {
    match format {
        Format::Text => terminal::print(&plan::terminal::render(plan)?),
        Format::Json => terminal::print_json(plan)?,
        Format::Markdown => terminal::print_markdown(&markdown::render(plan)),
    }
    Ok(if plan.has_errors() { Exit::Error } else { Exit::Done })
}
