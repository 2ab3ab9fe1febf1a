//! `slotpress log`.

use serde::Serialize;

use super::{Exit, Format, SiteOption, terminal, workspace};
use crate::report::log::Story;
use crate::support::problem::Result;

#[derive(clap::Args)]
pub struct Args {
    /// A post's id, or the path of its file
    post: String,
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Json {
    /// One for each site.
    posts: Vec<Story>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    let post = workspace.post_id(&args.post)?;
    workspace::warn_of_other_branches(&workspace);
    let posts: Vec<_> = workspace.worlds_of(&post)?.iter().map(|world| Story::of(world, &post)).collect();
    match args.format {
        Format::Json => terminal::print_json(&Json { posts })?,
        Format::Text => {
            let stories = posts.iter().map(|story| story.text(workspace.config.timezone));
            terminal::print(&Vec::from_iter(stories).join("\n"));
        }
    }
    Ok(Exit::Done)
}
