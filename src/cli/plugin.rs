//! `slotpress plugin`.

use std::io::{self, IsTerminal, Write};

use super::{Exit, terminal};
use crate::jobs::plugin;
use crate::support::problem::{Problem, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Print a zip archive, to upload in wp-admin as an ordinary plugin
    #[arg(long)]
    zip: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    if !args.zip {
        terminal::print_verbatim(&plugin::single_file());
    } else if io::stdout().is_terminal() {
        return Err(Problem::new("a zip archive cannot be shown on a terminal")
            .hint("send it to a file: `slotpress plugin --zip > slotpress.zip`"));
    } else {
        terminal::note_write(io::stdout().write_all(&plugin::zip()?));
    }
    Ok(Exit::Done)
}
