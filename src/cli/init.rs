//! `slotpress init`.

use std::io::{self, IsTerminal};

use clap::error::ErrorKind;

use super::{Exit, terminal, workspace};
use crate::io::git::{Change, Repository};
use crate::jobs::setup::{self, Answers, Host, Installed, Setup};
use crate::model::config::{self, Config};
use crate::report;
use crate::support::clock::{Clock, SystemClock};
use crate::support::problem::{Context, Problem, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The site's home page
    #[arg(long)]
    url: Option<String>,
    /// The zone of the posts' times, such as Europe/Berlin
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// The times of day at which posts usually go live
    #[arg(long, value_name = "TIMES", value_delimiter = ',')]
    slots: Option<Vec<String>>,
    /// The branch to publish [default: the remote's default branch, else the current one]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Whose workflows to write [default: gitlab if the repository looks like it, else github]
    #[arg(long, value_enum)]
    ci: Option<Ci>,
    /// Where jobs get slotpress: GIT_URL#REF to build it, or URL#sha256=HEX for a binary
    #[arg(long)]
    source: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Ci {
    Github,
    Gitlab,
    None,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (repository, now) = (workspace::repository()?, SystemClock.now());
    let setup = choose_setup(args, &repository)?;
    let Installed { new, kept } = setup::install(&repository, &setup, now)?;

    let files = repository.work_tree();
    let steps = setup::steps_left(&*files, &setup.config, setup.host, now);
    terminal::print(&report::init::text(&new, &kept, &steps));
    let stale = setup::stale_workflows(&*files, &setup.config, now);
    unused_options(args, &setup, &kept).iter().chain(&stale).for_each(terminal::warning);
    Ok(Exit::Done)
}

/// Works out what to write, from the options, an existing config and the user's answers.
fn choose_setup(args: &Args, repository: &Repository) -> Result<Setup> {
    let files = repository.work_tree();
    let host = match args.ci {
        Some(Ci::Github) => Some(Host::Github),
        Some(Ci::Gitlab) => Some(Host::Gitlab),
        Some(Ci::None) => None,
        None => Some(Host::guess(&*files, repository.origin_url().as_deref())),
    };
    let mut source = args.source.as_deref().map(setup::source).transpose()?;
    if setup::exists(repository, config::FILE) {
        return Ok(Setup { config: Config::load(&*files)?, new_config: None, host, source });
    }
    let branch = args.branch.clone().or_else(|| setup::default_branch(repository));
    let mut answers = Answers { folders: setup::existing_blog(&*files), ..Answers::default() };
    answers.branch = branch.unwrap_or(answers.branch);
    answers.url = args.url.clone().unwrap_or(answers.url);
    answers.timezone = args.timezone.clone().unwrap_or(answers.timezone);
    answers.slots = args.slots.clone().unwrap_or_default();
    answers.config_text()?;
    if args.url.is_none() || args.timezone.is_none() {
        answers = interview(args, answers)?;
        if host.is_some() && source.is_none() {
            let question =
                "Where do CI jobs get slotpress? (GIT_URL#TAG, URL#sha256=HEX, or Enter for later)";
            source = ask(question, |text| (!text.is_empty()).then(|| setup::source(text)).transpose())?;
        }
    }
    let text = answers.config_text()?;
    Ok(Setup { config: Config::parse(&text)?, new_config: Some(text), host, source })
}

/// Asks for what the options leave open.
fn interview(args: &Args, mut answers: Answers) -> Result<Answers> {
    if !io::stdin().is_terminal() {
        let message = "with no terminal to ask on, `slotpress init` needs --url URL and --timezone ZONE\n";
        clap::Error::raw(ErrorKind::MissingRequiredArgument, message).exit();
    }
    let checked = |answers: Answers| answers.config_text().map(|_| answers);
    if args.url.is_none() {
        let question = "The site's home page? (such as https://blog.example.com)";
        answers = ask(question, |url| checked(Answers { url: url.into(), ..answers.clone() }))?;
    }
    if args.timezone.is_none() {
        let question = "The time zone of its posts? (such as Europe/Berlin)";
        answers = ask(question, |zone| checked(Answers { timezone: zone.into(), ..answers.clone() }))?;
    }
    if args.slots.is_none() {
        answers = ask("Their usual times of day? (such as 07:30,14:30, or Enter for none)", |times| {
            checked(Answers {
                slots: times.split_terminator(',').map(Into::into).collect(),
                ..answers.clone()
            })
        })?;
    }
    Ok(answers)
}

/// Asks until `read` accepts the answer.
fn ask<T>(question: &str, read: impl Fn(&str) -> Result<T>) -> Result<T> {
    loop {
        terminal::prompt(question);
        let line =
            io::stdin().lines().next().ok_or_else(|| Problem::new("no answer, so nothing was written"))?;
        match read(line.context("cannot read the answer")?.trim()) {
            Ok(value) => return Ok(value),
            Err(problem) => terminal::error(&problem),
        }
    }
}

/// Warns of options that had no effect, since the file that they go into exists already.
fn unused_options(args: &Args, setup: &Setup, kept: &[Change]) -> Vec<Problem> {
    let describes_config =
        args.url.is_some() || args.timezone.is_some() || args.slots.is_some() || args.branch.is_some();
    let config = (describes_config && setup.new_config.is_none())
        .then(|| (config::FILE.to_owned(), "--url, --timezone, --slots and --branch were"));
    let source_file =
        setup.host.map(Host::source_file).filter(|path| kept.iter().any(|file| file.path == *path));
    let warning = |(path, options): (String, &str)| {
        Problem::new(format!("the file exists, so {options} not used")).in_file(path).hint("edit it instead")
    };
    config.into_iter().chain(source_file.map(|path| (path, "--source was"))).map(warning).collect()
}
