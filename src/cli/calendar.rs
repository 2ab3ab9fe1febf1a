//! `slotpress calendar`.

use chrono::{Datelike, NaiveDate};

use super::{Exit, SiteOption, terminal, workspace};
use crate::jobs::proposed;
use crate::report::calendar::{Calendar, Period};
use crate::support::problem::Result;
use crate::support::text::count;

const MAX_DAYS: i64 = 3660;

#[derive(clap::Args)]
pub struct Args {
    /// Show this month, not the next two weeks and every later post
    #[arg(long, value_name = "YYYY-MM", value_parser = month, conflicts_with = "days")]
    month: Option<NaiveDate>,
    /// Show this many days, from today on
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_DAYS))]
    days: Option<u16>,
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// A page of months
    Html,
    /// For a calendar program
    Ics,
}

fn month(text: &str) -> Result<NaiveDate, &'static str> {
    let first = NaiveDate::parse_from_str(&format!("{text}-01"), "%F").ok();
    first.filter(|first| (1000..=9999).contains(&first.year())).ok_or("write it as `2027-03`")
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut workspace = workspace::open(args.site.name())?.or_placeholder_site();
    if args.format != Format::Json {
        workspace::keep_branch_at_hand(&mut workspace, None);
    }
    let period = match (args.month, args.days, args.format) {
        (Some(first), ..) => Period::Month(first),
        (_, Some(days), _) => Period::Days(days.into()),
        (.., Format::Html) => Period::UpcomingMonths,
        _ => Period::Upcoming,
    };
    let (worlds, proposed) = (Vec::from_iter(workspace.worlds()), proposed::posts(&workspace)?);
    let calendar = Calendar::of(&worlds, &workspace.broken_posts(), &proposed, period);
    match args.format {
        Format::Text => terminal::print(&calendar.merged().text()),
        Format::Json => terminal::print_json(&calendar.json())?,
        Format::Html => terminal::print_verbatim(&calendar.merged().html()),
        Format::Ics => terminal::print_verbatim(&calendar.merged().ics()),
    }
    if let broken @ 1.. = workspace.content.broken.len() {
        terminal::progress(&format!("{} with errors: see `slotpress check`", count(broken, "post")));
    }
    Ok(Exit::Done)
}
