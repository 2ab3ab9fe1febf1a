//! The command line: one file for each command.

mod approve;
mod audit;
mod bar;
mod calendar;
mod check;
mod comment;
mod demo;
mod doctor;
mod drill;
mod environment;
mod forge;
mod hold;
mod import;
mod init;
mod log;
mod man;
mod new;
mod notify;
mod plan;
mod plugin;
mod preview;
mod publish;
mod pull;
mod rebind;
mod resolve;
mod show;
mod status;
mod sync;
mod terminal;
mod workspace;

use std::collections::BTreeSet;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::model::ledger::{Decision, file};
use crate::report::status::Concern;
use crate::support::problem::{Context, Result};

const AFTER_HELP: &str = "\
Examples:
  slotpress demo                  a tour that needs no set-up
  slotpress init --url https://blog.example.com --timezone Europe/Berlin
  slotpress plan --base main      what merging this branch would do
  slotpress publish --wait 30m    the CI job

Exit codes: 0 done, 1 an error, 2 wrong usage, 3 a post is pending or held for safety.";

/// Publish Markdown from git to WordPress at set times: record first, never twice
#[derive(Parser)]
#[command(name = "slotpress", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write the config, a sample draft and the CI workflows; overwrites nothing
    #[command(
        after_help = "Example:\n  slotpress init --url https://blog.example.com --timezone Europe/Berlin"
    )]
    Init(init::Args),
    /// Take a short tour on a stand-in site; needs no set-up, network or credentials
    #[command(after_help = "Example:\n  slotpress demo --keep")]
    Demo(demo::Args),
    /// Start a post, at the next free slot
    #[command(
        after_help = "Examples:\n  slotpress new \"Morning brief\"\n  slotpress new \"Year in review\" --slot \"2027-12-31 09:00\"\n  slotpress new Rates --id rates-0305 --body - --format json < rates.md"
    )]
    New(new::Args),
    /// Validate the config, the posts and the ledger in the work tree
    #[command(after_help = "Example:\n  slotpress check --base origin/main")]
    Check(check::Args),
    /// Show what merging the work tree would do to each post; needs no network and no secrets
    #[command(
        after_help = "Examples:\n  slotpress plan\n  slotpress plan --base origin/main --format markdown\n  slotpress plan --base origin/main --comment 17"
    )]
    Plan(plan::Args),
    /// Write one self-contained HTML page of posts as they will be sent
    #[command(
        after_help = "Examples:\n  slotpress preview morning-brief\n  slotpress preview --base origin/main --out preview.html"
    )]
    Preview(preview::Args),
    /// Show taken and free slots
    #[command(
        after_help = "Examples:\n  slotpress calendar --days 7\n  slotpress calendar --month 2027-03 --format html > march.html"
    )]
    Calendar(calendar::Args),
    /// Publish what is merged and due, recording each write before it is sent
    #[command(after_help = "Examples:\n  slotpress publish\n  slotpress publish --site blog --wait 30m")]
    Publish(publish::Args),
    /// Compare the site with git, and find out what became of unanswered writes; changes no post
    #[command(after_help = "Example:\n  slotpress reconcile --format json")]
    Reconcile(publish::RunArgs),
    /// Show what needs a person, with the commands to choose from, and what is coming
    #[command(
        after_help = "Examples:\n  git pull && slotpress status\n  slotpress status --state timed --author ann\n  slotpress status --all"
    )]
    Status(status::Args),
    /// Keep a site's issue on the forge, and turn `/slotpress` comments on it into pull requests
    #[command(
        after_help = "Examples:\n  FORGE_TOKEN=... slotpress notify\n  slotpress notify --site blog --after publish --outcome failure"
    )]
    Notify(notify::Args),
    /// Tell one post's story from its records and decisions
    #[command(after_help = "Example:\n  slotpress log morning-brief")]
    Log(log::Args),
    /// Show a post as it was live at a time, with its commit, its approvers and any edit from wp-admin
    #[command(
        after_help = "Examples:\n  slotpress show rates\n  slotpress show rates --at \"2027-03-05 14:00\" --format json"
    )]
    Show(show::Args),
    /// Check git history for removed, rewritten or contradictory records
    #[command(after_help = "Examples:\n  slotpress audit\n  slotpress audit --since 4f2a9c1e")]
    Audit(audit::Args),
    /// Commit your approval of posts as they are now, for their slots
    #[command(
        after_help = "Examples:\n  slotpress approve morning-brief\n  slotpress approve --base origin/main"
    )]
    Approve(approve::Args),
    /// Commit a hold, which stops every write to a post
    #[command(after_help = "Example:\n  slotpress hold morning-brief --reason \"legal check\"")]
    Hold(hold::HoldArgs),
    /// Commit the end of a person's hold
    #[command(after_help = "Example:\n  slotpress release morning-brief")]
    Release(hold::ReleaseArgs),
    /// End a hold that slotpress placed, by a commit with your decision
    #[command(
        after_help = "Examples:\n  slotpress resolve morning-brief --adopt 512 --reason \"same text\"\n  \
                            slotpress resolve --run github:4711.1 --absent --reason \"not in the access log\""
    )]
    Resolve(resolve::Args),
    /// Try the config, git and each site, and say what to mend; changes no content
    #[command(after_help = "Example:\n  WP_USER=bot WP_APP_PASSWORD=... slotpress doctor --site blog")]
    Doctor(doctor::Args),
    /// Put 20 jobs through time-outs, delays and errors, and count what reaches the site
    #[command(after_help = "Examples:\n  slotpress drill\n  slotpress drill --site staging --out sign-off")]
    Drill(drill::Args),
    /// Commit the site's posts as Markdown files, or bind the files that are already here
    #[command(
        after_help = "Examples:\n  slotpress import --type post --after 2024-01-01\n  slotpress import --bind"
    )]
    Import(import::Args),
    /// Commit what an editor changed in WordPress, which ends a drift hold
    #[command(after_help = "Example:\n  git pull && slotpress pull morning-brief")]
    Pull(pull::Args),
    /// Commit every editor's change, and every post that is new on the site
    #[command(
        after_help = "Examples:\n  git pull && slotpress sync\n  FORGE_TOKEN=... slotpress sync --propose"
    )]
    Sync(sync::Args),
    /// Find each post again after a restored backup or a refreshed staging site
    #[command(after_help = "Example:\n  git pull && slotpress rebind --site staging")]
    Rebind(rebind::Args),
    /// Print the companion plugin, which makes every write exactly-once
    #[command(
        after_help = "Examples:\n  slotpress plugin > wp-content/mu-plugins/slotpress.php\n  slotpress plugin --zip > slotpress.zip"
    )]
    Plugin(plugin::Args),
    /// Print a shell's completions
    #[command(after_help = "Example:\n  echo 'source <(slotpress completions bash)' >> ~/.bashrc")]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(after_help = "Example:\n  slotpress man | man -l -")]
    Man,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Error = 1,
    /// A post is pending, or held for safety. The code 2 is clap's, for wrong usage.
    Attention = 3,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(clap::Args)]
struct SiteOption {
    /// Only this site of slotpress.toml
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
}

pub fn main() -> ExitCode {
    let fail = |problem| {
        terminal::error(&problem);
        Exit::Error
    };
    let exit = match Cli::try_parse() {
        Ok(cli) => run(cli.command).unwrap_or_else(fail),
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => {
            terminal::note_write(help.print());
            Exit::Done
        }
    };
    ExitCode::from(terminal::finish().map_or_else(fail, |()| exit) as u8)
}

fn run(command: Command) -> Result<Exit> {
    // A decision is made once. The others go on, since they may have more to take or to report.
    let decides =
        matches!(command, Command::Approve(_) | Command::Hold(_) | Command::Release(_) | Command::Resolve(_));
    let commits = decides
        || matches!(command, Command::Import(_) | Command::Pull(_) | Command::Rebind(_))
        || matches!(&command, Command::Sync(args) if !args.propose);
    if commits && workspace::resume_commit()? && decides {
        return Ok(Exit::Done);
    }
    match command {
        Command::Init(args) => init::run(&args),
        Command::Demo(args) => demo::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Plan(args) => plan::run(&args),
        Command::Preview(args) => preview::run(&args),
        Command::Calendar(args) => calendar::run(&args),
        Command::New(args) => new::run(&args),
        Command::Publish(args) => publish::publish(args),
        Command::Reconcile(args) => publish::reconcile(args),
        Command::Status(args) => status::run(&args),
        Command::Notify(args) => notify::run(&args),
        Command::Log(args) => log::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Approve(args) => approve::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Hold(args) => hold::hold(&args),
        Command::Release(args) => hold::release(&args),
        Command::Resolve(args) => resolve::run(&args),
        Command::Drill(args) => drill::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Pull(args) => pull::run(&args),
        Command::Sync(args) => sync::run(&args),
        Command::Rebind(args) => rebind::run(&args),
        Command::Plugin(args) => plugin::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "slotpress", &mut script);
            Ok(print_document(&script))
        }
        Command::Man => Ok(print_document(&man::page(Cli::command()).context("the man page")?)),
    }
}

fn print_document(document: &[u8]) -> Exit {
    terminal::print_verbatim(&String::from_utf8_lossy(document));
    Exit::Done
}

impl SiteOption {
    fn name(&self) -> Option<&str> {
        self.site.as_deref()
    }
}

impl From<Concern> for Exit {
    fn from(concern: Concern) -> Self {
        match concern {
            Concern::None => Self::Done,
            Concern::Attention => Self::Attention,
            Concern::Error => Self::Error,
        }
    }
}

/// Parses a `--reason` into one line, so that it cannot forge a trailer if it is put in a commit message.
fn reason(text: &str) -> Result<String, String> {
    const MAX_CHARS: usize = 2000;
    let words: Vec<_> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    match text.chars().count() {
        _ if words.is_empty() => Err("say why, in a few words".to_owned()),
        ..=MAX_CHARS => Ok(words.join(" ")),
        _ => Err(format!("a reason has at most {MAX_CHARS} characters")),
    }
}

/// The commit message for decisions. It omits their reason: a forge would obey a `[skip ci]` or `fixes
/// #1` in it.
fn decision_message(verb: &str, decisions: &[(&str, Decision)]) -> String {
    let posts =
        Vec::from_iter(BTreeSet::from_iter(decisions.iter().map(|(_, decision)| file::stem(&decision.post))));
    match posts.as_slice() {
        [post] => format!("{verb} {post}\n"),
        _ => format!("{verb} {} posts\n\n{}\n", posts.len(), posts.join("\n")),
    }
}
