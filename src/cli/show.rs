//! `slotpress show`.

use chrono::SubsecRound;
use serde::Serialize;

use super::{Exit, Format, SiteOption, terminal, workspace};
use crate::jobs::show::old_file;
use crate::jobs::workspace::Workspace;
use crate::model::content::{default_id, is_markdown};
use crate::model::ids::PostId;
use crate::report::show::Shown;
use crate::support::clock::Time;
use crate::support::problem::{Problem, Result};
use crate::support::text::local_time;
use crate::support::typed_time::parse_time;

#[derive(clap::Args)]
pub struct Args {
    /// A post's id, or the path of its file
    post: String,
    /// Such as "2027-03-05 14:00", in the config's zone unless it names one [default: now]
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Json<'a> {
    /// One for each site.
    posts: &'a [Shown],
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    let (post, at) = (post_id(&workspace, &args.post)?, time(&workspace, args.at.as_deref())?);
    workspace::warn_of_other_branches(&workspace);
    let mut posts = Vec::new();
    for world in workspace.worlds_of(&post)? {
        // The records that can be read would give a wrong answer.
        if let Some(damage) = world.ledger.damage(&post) {
            return Err(damage.clone());
        }
        posts.push(Shown::of(&world, &post, at, |it| old_file(&workspace.repository, &world, &post, it)));
    }
    match args.format {
        Format::Json => terminal::print_json(&Json { posts: &posts })?,
        Format::Text => {
            let texts = posts.iter().map(|shown| shown.text(workspace.config.timezone));
            terminal::print(&Vec::from_iter(texts).join("\n"));
        }
    }
    let problems = Vec::from_iter(posts.iter().filter_map(|shown| shown.problem.as_ref()));
    problems.iter().for_each(|problem| terminal::error(problem));
    Ok(if problems.is_empty() { Exit::Done } else { Exit::Error })
}

/// A file that has been removed can still be named by its path.
fn post_id(workspace: &Workspace, name: &str) -> Result<PostId> {
    workspace.post_id(name).or_else(|unknown| match is_markdown(name) {
        true => workspace.post_id(&default_id(name, &workspace.config)).map_err(|_| unknown),
        false => Err(unknown),
    })
}

fn time(workspace: &Workspace, typed: Option<&str>) -> Result<Time> {
    let (now, zone) = (workspace.now.trunc_subsecs(0), workspace.config.timezone);
    let Some(typed) = typed.filter(|typed| !typed.trim().eq_ignore_ascii_case("now")) else { return Ok(now) };
    match parse_time(typed, zone)? {
        time if time > now => Err(Problem::new(format!("{} has not come yet", local_time(time, zone)))
            .hint("`slotpress calendar` shows what is planned")),
        time => Ok(time),
    }
}
