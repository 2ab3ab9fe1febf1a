//! `slotpress init`.

use std::io::{self, IsTerminal};
use std::path::Path;

use clap::error::ErrorKind;

use super::{Exit, terminal, workspace};
use crate::io::git::{Change, Repository};
use crate::jobs::setup::{self, Answers, Host, Installed, Setup};
use crate::model::config::{self, Config, Release};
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
    /// How many reviews of its pull request a post needs before it goes live
    #[arg(long, value_name = "N")]
    approvals: Option<usize>,
    /// Who publishes a post at its slot [default: slotpress]
    #[arg(long, value_enum, value_name = "WHO")]
    release: Option<Releaser>,
    /// Whose workflows to write [default: gitlab or gitea if the repository looks like it, else github]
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
    /// Also Forgejo
    Gitea,
    None,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Releaser {
    /// A CI job waits for the slot
    Slotpress,
    /// The site does, which takes far fewer CI minutes; best with the plugin
    Wordpress,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (repository, now) = (workspace::repository()?, SystemClock.now());
    let setup = choose_setup(args, &repository)?;
    let whole = repository.at_top()?;
    let Installed { new, kept } = setup::install(&whole, &setup, now)?;

    let top = whole.work_tree();
    let steps = setup::steps_left(&*top, &setup, now);
    terminal::print(&report::init::text(&new, &kept, &steps));
    let stale = setup::stale_workflows(&*top, &setup.config, &setup.folder, now);
    unused_options(args, &setup, &kept).iter().chain(&stale).for_each(terminal::warning);
    Ok(Exit::Done)
}

/// Works out what to write, from the options, an existing config and the user's answers.
fn choose_setup(args: &Args, repository: &Repository) -> Result<Setup> {
    let top = repository.at_top()?.work_tree();
    let has_config = setup::exists(repository, config::FILE);
    let existing = has_config.then(|| Config::load(&*repository.work_tree())).transpose()?;
    let named_host = existing.as_ref().and_then(|config| config.forge.kind).map(Host::from);
    let host = match args.ci {
        Some(Ci::Github) => Some(Host::Github),
        Some(Ci::Gitlab) => Some(Host::Gitlab),
        Some(Ci::Gitea) => Some(Host::Gitea),
        Some(Ci::None) => None,
        None => Some(named_host.unwrap_or_else(|| Host::guess(&*top, repository.origin_url().as_deref()))),
    };
    let mut source = args.source.as_deref().map(setup::source).transpose()?;
    if let Some(config) = existing {
        let folder = repository.folder().to_owned();
        return Ok(Setup { config, folder, new_config: None, host, source });
    }
    let folder = current_folder(repository)?;
    let branch = args.branch.clone().or_else(|| setup::default_branch(repository));
    let mut answers = Answers { folders: setup::existing_blog(&*top, &folder), ..Answers::default() };
    answers.branch = branch.unwrap_or(answers.branch);
    answers.url = args.url.clone().unwrap_or(answers.url);
    answers.timezone = args.timezone.clone().unwrap_or(answers.timezone);
    answers.slots = args.slots.clone().unwrap_or_default();
    answers.approvals = args.approvals.unwrap_or_default();
    if let Some(Releaser::Wordpress) = args.release {
        answers.release = Release::Wordpress;
    }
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
    Ok(Setup { config: Config::parse(&text)?, folder, new_config: Some(text), host, source })
}

/// The current folder's path from the top of the repository, which is where a new blog goes.
fn current_folder(repository: &Repository) -> Result<String> {
    let resolved = |path: &Path| path.canonicalize().context("the current folder");
    let (here, top) = (resolved(Path::new("."))?, resolved(repository.top())?);
    let parts = here.strip_prefix(top).context("the current folder")?.iter();
    Ok(Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/"))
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
    if args.approvals.is_none() {
        answers = ask("How many reviews must approve a post? (Enter for none)", |count| {
            let approvals = if count.is_empty() { 0 } else { count.parse().context("not a whole number")? };
            checked(Answers { approvals, ..answers.clone() })
        })?;
    }
    if args.release.is_none() {
        let question = "Can you install a plugin, so that the site keeps the time and no CI job waits? (y/N)";
        answers.release = ask(question, |answer| match answer.to_lowercase().as_str() {
            "y" | "yes" => Ok(Release::Wordpress),
            "" | "n" | "no" => Ok(Release::Slotpress),
            _ => Err(Problem::new("answer y or n")),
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
    let describes_config = args.url.is_some()
        || args.timezone.is_some()
        || args.slots.is_some()
        || args.branch.is_some()
        || args.approvals.is_some()
        || args.release.is_some();
    let config = (describes_config && setup.new_config.is_none()).then(|| {
        (
            setup::within(&setup.folder, config::FILE),
            "--url, --timezone, --slots, --branch, --approvals and --release were",
        )
    });
    let source_file =
        setup.host.map(Host::source_file).filter(|path| kept.iter().any(|file| file.path == *path));
    let warning = |(path, options): (String, &str)| {
        Problem::new(format!("the file exists, so {options} not used")).in_file(path).hint("edit it instead")
    };
    config.into_iter().chain(source_file.map(|path| (path, "--source was"))).map(warning).collect()
}
