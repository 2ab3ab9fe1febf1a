//! `slotpress new`.

use super::{Exit, terminal, workspace};
use crate::jobs::new;
use crate::report;
use crate::support::problem::{Context, Result};

#[derive(clap::Args)]
pub struct Args {
    title: String,
    /// When it goes live, or `now`; without this, the next free slot of `slots` in slotpress.toml
    #[arg(long, value_name = "TIME")]
    slot: Option<String>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(None)?.or_placeholder_site();
    let post = new::create(&workspace, &args.title, args.slot.as_deref())?;
    let file = workspace.repository.root().join(&post.path);
    let here = std::env::current_dir().context("the current folder")?;
    terminal::print(&format!("{}\n", file.strip_prefix(here).unwrap_or(&file).display()));
    terminal::progress(&report::new::next_step(post.timing, workspace.now, workspace.config.timezone));
    Ok(Exit::Done)
}
