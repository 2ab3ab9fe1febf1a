//! `slotpress new`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Exit, Format, terminal, workspace};
use crate::jobs::new::{self, Request};
use crate::model::content::MAX_POST_BYTES;
use crate::report;
use crate::support::files::{decode_text, too_large};
use crate::support::problem::{Context, Result};

#[derive(clap::Args)]
pub struct Args {
    title: String,
    /// When it goes live, or `now`; without this, the next free slot of `slots` in slotpress.toml
    #[arg(long, value_name = "TIME")]
    slot: Option<String>,
    /// The post's id; if a post has it already, that one is the answer, and nothing is written
    #[arg(long)]
    id: Option<String>,
    /// The Markdown below the front matter; `-` reads it from stdin
    #[arg(long, value_name = "FILE")]
    body: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> Result<Exit> {
    let body = args.body.as_deref().map(read_body).transpose()?.unwrap_or_default();
    let _turn = new::take_turn(&workspace::repository()?)?;
    let workspace = workspace::open(None)?.or_placeholder_site();
    let request =
        Request { title: &args.title, slot: args.slot.as_deref(), id: args.id.as_deref(), body: &body };
    let (outcome, zone) = (new::create(&workspace, &request)?, workspace.config.timezone);
    if args.format == Format::Json {
        terminal::print_json(&report::new::json(&outcome, zone))?;
        return Ok(Exit::Done);
    }
    let file = workspace.repository.root().join(&outcome.post.path);
    let here = std::env::current_dir().context("the current folder")?;
    terminal::print(&format!("{}\n", file.strip_prefix(here).unwrap_or(&file).display()));
    terminal::progress(&report::new::remark(&outcome, workspace.now, zone));
    Ok(Exit::Done)
}

fn read_body(path: &Path) -> Result<String> {
    const NAME: &str = "the body";
    let source: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).context(format_args!("cannot open {}", path.display()))?),
    };
    let mut bytes = Vec::new();
    source.take(MAX_POST_BYTES + 1).read_to_end(&mut bytes).context("cannot read the body")?;
    if bytes.len() as u64 > MAX_POST_BYTES {
        return Err(too_large(NAME, MAX_POST_BYTES));
    }
    decode_text(&bytes).map_err(|problem| problem.in_file(NAME))
}
