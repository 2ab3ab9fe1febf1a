//! `slotpress init`.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use clap::error::ErrorKind;

use super::{Exit, terminal, workspace};
use crate::io::git::{Change, Repository};
use crate::jobs::setup::{self, Answers, Host, Setup};
use crate::model::config::{self, Config};
use crate::report;
use crate::support::clock::{Clock, SystemClock};
use crate::support::files::{FileKind, Files};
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
    let wanted = setup.files(&*repository.work_tree(), now)?;
    let (kept, new): (Vec<_>, Vec<_>) = wanted.into_iter().partition(|file| exists(&repository, &file.path));
    new.iter().try_for_each(|file| refuse_link(&*repository.work_tree(), &file.path))?;
    new.iter().try_for_each(|file| create(repository.root(), file))?;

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
    if exists(repository, config::FILE) {
        return Ok(Setup { config: Config::load(&*files)?, new_config: None, host, source });
    }
    let branch = args.branch.clone().or_else(|| default_branch(repository));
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

/// Only a clone knows its remote's default branch. Elsewhere, try the usual names, then the current branch.
fn default_branch(repository: &Repository) -> Option<String> {
    let usual = || ["main", "master"].into_iter().find(|name| repository.origin_has(name)).map(str::to_owned);
    repository.origin_head().or_else(usual).or_else(|| repository.current_branch())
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

/// Also true of an ignored file and of a broken symlink.
fn exists(repository: &Repository, path: &str) -> bool {
    repository.root().join(path).symlink_metadata().is_ok()
}

fn refuse_link(files: &dyn Files, path: &str) -> Result<()> {
    if files.kind(path) != Some(FileKind::Symlink) {
        return Ok(());
    }
    Err(Problem::new("a folder on the way to this file is a symlink, which git does not follow")
        .in_file(path)
        .hint("make it a real folder"))
}

fn create(root: &Path, file: &Change) -> Result<()> {
    let path = root.join(&file.path);
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::File::create_new(&path)?.write_all(file.text.as_bytes())
    };
    write().context("cannot write the file").map_err(|problem| problem.in_file(&file.path))
}
