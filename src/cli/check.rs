//! `slotpress check`.

use std::collections::BTreeSet;

use serde::Serialize;

use super::workspace::Workspace;
use super::{Exit, Format, SiteOption, terminal};
use crate::plan;
use crate::problem::{Problem, Result};
use crate::report::text::{self, count};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Findings {
    posts: usize,
    errors: BTreeSet<Problem>,
    warnings: Vec<Problem>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = Workspace::open(args.site.name())?;
    let content = &workspace.content;
    let mut errors: BTreeSet<_> = content.broken.values().flatten().cloned().collect();
    for world in workspace.worlds() {
        errors
            .extend(plan::conflicts(&world).into_values().chain(world.ledger.unreadable().values().cloned()));
    }
    let findings = Findings {
        posts: content.posts.len() + content.broken.len(),
        errors,
        warnings: content.warnings.clone(),
    };
    match args.format {
        Format::Json => terminal::print_json(&findings),
        Format::Text => {
            let lines =
                findings.warnings.iter().map(text::warning).chain(findings.errors.iter().map(text::error));
            let (posts, errors) = (count(findings.posts, "post"), count(findings.errors.len(), "error"));
            terminal::print(&format!("{}{posts} checked, {errors}\n", lines.collect::<String>()));
        }
    }
    Ok(if findings.errors.is_empty() { Exit::Done } else { Exit::Error })
}
