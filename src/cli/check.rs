//! `slotpress check`.

use super::{Exit, Format, SiteOption, environment, terminal, workspace};
use crate::jobs::check::{self, Diagnostics};
use crate::report;
use crate::support::problem::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Also refuse changes to records and decisions, counted from the merge base with this revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> Result<Exit> {
    let diagnostics = match workspace::open(args.site.name()) {
        Ok(workspace) => check::everything(&workspace, args.base.as_deref()),
        Err(problem) => Diagnostics { errors: [problem].into(), ..Diagnostics::default() },
    };
    match args.format {
        Format::Json => terminal::print_json(&diagnostics)?,
        Format::Text => {
            if environment::variable("GITHUB_ACTIONS").is_some() {
                let repository = workspace::repository().ok();
                let full_path =
                    |path: &str| repository.as_ref().map_or(path.to_owned(), |it| it.full_path(path));
                terminal::print_verbatim(&report::check::annotations(&diagnostics, full_path));
            }
            terminal::print(&report::check::text(&diagnostics));
        }
    }
    Ok(if diagnostics.errors.is_empty() { Exit::Done } else { Exit::Error })
}
