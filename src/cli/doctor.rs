//! `slotpress doctor`.

use serde::Serialize;

use super::{Exit, Format, SiteOption, environment, terminal, workspace};
use crate::jobs::doctor::{self, Check, Health};
use crate::report;
use crate::support::clock::SystemClock;
use crate::support::problem::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Json<'a> {
    checks: &'a [Check],
}

pub fn run(args: &Args) -> Result<Exit> {
    let examined = workspace::repository().and_then(|repository| {
        environment::block_on(doctor::examine(
            &repository,
            args.site.name(),
            &environment::client,
            &SystemClock,
        ))
    });
    let checks =
        examined.unwrap_or_else(|problem| vec![Check::from_problem("config", Health::Error, problem)]);
    match args.format {
        Format::Json => terminal::print_json(&Json { checks: &checks })?,
        Format::Text => terminal::print(&report::doctor::text(&checks)),
    }
    Ok(if checks.iter().any(Check::has_failed) { Exit::Error } else { Exit::Done })
}
