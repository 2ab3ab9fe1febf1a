//! `slotpress demo`.

use std::io::IsTerminal;
use std::time::Duration;

use super::{Exit, environment, terminal};
use crate::sandbox::demo::Demo;
use crate::sandbox::demo::narration::Line;
use crate::support::problem::Result;
use crate::support::text::shell_word;

/// At a terminal the tour pauses before each heading, so that a person can follow it.
const PAUSE: Duration = Duration::from_millis(600);

const NEXT: &str = "\
slotpress init --help    set up your own blog
slotpress plugin         one PHP file, with which a lost request needs no operator
slotpress drill          20 jobs under faults, counted on the site";

#[derive(clap::Args)]
pub struct Args {
    /// Keep the scratch repository, to look around in afterwards
    #[arg(long)]
    keep: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut demo = Demo::set_up(environment::interrupt_on_signal(), &tell)?;
    let toured = environment::block_on(demo.tour());
    if args.keep {
        let folder = shell_word(&demo.scratch.keep().to_string_lossy());
        tell(Line::Prose("The scratch repository is kept. To read its ledger:"));
        tell(Line::Listing(&format!("cd {folder} && git log --patch ledger")));
    }
    toured?;
    tell(Line::Heading("Next"));
    tell(Line::Listing(NEXT));
    Ok(Exit::Done)
}

fn tell(line: Line) {
    if matches!(line, Line::Heading(_)) && std::io::stdout().is_terminal() {
        std::thread::sleep(PAUSE);
    }
    terminal::print(&line.text());
}
