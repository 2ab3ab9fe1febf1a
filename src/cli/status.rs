//! `slotpress status`.

use serde::Serialize;

use super::{Exit, SiteOption, terminal, workspace};
use crate::report::holds;
use crate::report::status::{Concern, PostStatus, SiteStatus};
use crate::support::problem::{Problem, Result};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// Only the posts that need a person, for an issue; empty if none does
    Markdown,
}

#[derive(Serialize)]
struct Json<'a> {
    posts: Vec<&'a PostStatus>,
    errors: Vec<&'a Problem>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    workspace.config.select(None)?;
    workspace::warn_of_other_branches(&workspace);
    let sites: Vec<_> = workspace.worlds().map(|world| SiteStatus::of(&world)).collect();
    match args.format {
        Format::Json => terminal::print_json(&Json {
            posts: sites.iter().flat_map(|site| &site.posts).collect(),
            errors: sites.iter().flat_map(|site| &site.problems).collect(),
        })?,
        Format::Markdown => terminal::print_markdown(&holds::markdown(&sites)),
        Format::Text => {
            let section = |site: &SiteStatus| {
                format!("{}{}\n{}: {}\n", site.table(), site.details(), site.site, site.totals())
            };
            terminal::print(Vec::from_iter(sites.iter().map(section)).join("\n").trim_start_matches('\n'));
        }
    }
    // A post's error gives exit code 3 here. Code 1 is kept for `status` itself failing.
    Ok(sites.iter().map(SiteStatus::concern).max().unwrap_or_default().min(Concern::Attention).into())
}
