//! `slotpress audit`.

use super::{Exit, Format, terminal, workspace};
use crate::jobs::audit;
use crate::model::config::Config;
use crate::report;
use crate::support::problem::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Leave out the faults up to this commit; give it again for the ledger branch
    #[arg(long, value_name = "REV")]
    since: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> Result<Exit> {
    let repository = workspace::repository()?;
    let config = Config::load(&*repository.work_tree())?;
    let reviewed = args.since.iter().map(|rev| repository.resolve(rev)).collect::<Result<Vec<_>>>()?;
    let audit = audit::audit(&repository, &config, &reviewed)?;
    match args.format {
        Format::Json => terminal::print_json(&audit)?,
        Format::Text => terminal::print(&report::audit::text(&audit)),
    }
    Ok(if audit.faults.is_empty() { Exit::Done } else { Exit::Error })
}
