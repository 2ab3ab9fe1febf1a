//! `slotpress status`.

use chrono::NaiveDate;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use strum::VariantNames;

use super::{Exit, SiteOption, terminal, workspace};
use crate::report::holds;
use crate::report::status::{Concern, Filter, PostStatus, SiteStatus, Standing};
use crate::support::problem::{Problem, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Only posts with all these words in their id, title or path
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// List every post, not only what needs a person and what is coming
    #[arg(long)]
    all: bool,
    /// Only posts that need a person
    #[arg(long)]
    attention: bool,
    /// Only posts in one of these states
    #[arg(long, value_name = "STATE,…", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Standing::VARIANTS).try_map(|name| name.parse::<Standing>()))]
    state: Vec<Standing>,
    /// Only posts whose `author` contains this
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// Only posts whose time is on this day or later
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = day)]
    from: Option<NaiveDate>,
    /// Only posts whose time is on this day or earlier
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = day)]
    to: Option<NaiveDate>,
    #[command(flatten)]
    site: SiteOption,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// Only what needs a person or a `sync`, for an issue; empty if nothing does
    Markdown,
}

#[derive(Serialize)]
struct Json<'a> {
    posts: Vec<&'a PostStatus>,
    errors: Vec<&'a Problem>,
}

fn day(text: &str) -> Result<NaiveDate, &'static str> {
    NaiveDate::parse_from_str(text, "%F").or(Err("write it as `2027-03-05`"))
}

impl Args {
    fn filter(&self) -> Filter {
        Filter {
            words: self.words.clone(),
            states: self.state.clone(),
            author: self.author.clone(),
            from: self.from,
            to: self.to,
            needs_person: self.attention,
        }
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let workspace = workspace::open(args.site.name())?;
    workspace.config.select(None)?;
    workspace::warn_of_other_branches(&workspace);
    let (filter, broken) = (args.filter(), workspace.broken_posts());
    let of_site = |world| SiteStatus::of(&world).with_broken(&broken).filtered(&filter);
    let sites: Vec<_> = workspace.worlds().map(of_site).collect();
    match args.format {
        Format::Json => terminal::print_json(&Json {
            posts: sites.iter().flat_map(|site| &site.posts).collect(),
            errors: sites.iter().flat_map(|site| &site.problems).collect(),
        })?,
        Format::Markdown => terminal::print_markdown(&holds::markdown(&sites)),
        Format::Text => {
            let lists = args.all || filter != Filter::default();
            let section = |site: &SiteStatus| if lists { site.list() } else { site.overview(workspace.now) };
            terminal::print(&Vec::from_iter(sites.iter().map(section)).join("\n"));
        }
    }
    // A post's error gives exit code 3 here. Code 1 is kept for `status` itself failing.
    Ok(sites.iter().map(SiteStatus::concern).max().unwrap_or_default().min(Concern::Attention).into())
}
