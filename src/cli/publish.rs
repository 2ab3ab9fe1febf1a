//! `slotpress publish` and `slotpress reconcile`.

use std::io::IsTerminal;
use std::rc::Rc;
use std::time::Duration;

use super::{Exit, Format, SiteOption, environment, terminal, workspace};
use crate::io::git::GitRemote;
use crate::io::journal;
use crate::jobs::publish::{self, ForgeAccess, Job, Seams};
use crate::report::run::{RunJson, RunReport};
use crate::support::clock::{Clock, SystemClock};
use crate::support::interrupt::Interrupt;
use crate::support::problem::{Problem, Result};

const LONGEST_WAIT: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(clap::Args)]
pub struct Args {
    /// Stay for the slots within this time, such as 30m, and publish each on the second
    #[arg(long, value_name = "DURATION", value_parser = wait)]
    wait: Option<Duration>,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    site: SiteOption,
    /// The name of this run in the ledger [default: the CI run's id]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn wait(text: &str) -> Result<Duration, String> {
    let wait = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    if wait > LONGEST_WAIT { Err("the longest wait is 7 days".to_owned()) } else { Ok(wait) }
}

pub fn publish(args: Args) -> Result<Exit> {
    run(args.run, Job::Publish { wait: args.wait.unwrap_or_default() })
}

pub fn reconcile(args: RunArgs) -> Result<Exit> {
    run(args, Job::Reconcile)
}

/// Runs the job on each site. An error on one does not stop the others.
fn run(args: RunArgs, job: Job) -> Result<Exit> {
    let (interrupt, agent) = (environment::interrupt_on_signal(), environment::agent(args.agent));
    let mut remotes = GitRemote::open_all(&workspace::repository()?, args.site.name())?;
    let runs = remotes.iter_mut().map(|remote| run_site(remote, &agent, job, args.format, &interrupt));
    let results = environment::block_on(async {
        // With `--wait` the sites run at once, or one would sleep through another's slot.
        // Otherwise they take turns, so that their pushes never race for the branch.
        if matches!(job, Job::Publish { wait } if !wait.is_zero()) {
            return futures_util::future::join_all(runs).await;
        }
        let mut results = Vec::new();
        for run in runs {
            results.push(run.await);
        }
        results
    });
    remotes.iter_mut().for_each(GitRemote::catch_up_markers);
    remotes.iter().for_each(GitRemote::fast_forward);
    remotes.iter().flat_map(GitRemote::warnings).for_each(|warning| terminal::warning(&warning));
    let (mut reports, mut failures) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(report) => reports.extend(report),
            Err(problem) => failures.push(problem),
        }
    }
    match args.format {
        Format::Text => reports.iter().for_each(|report| terminal::print(&report.text())),
        Format::Json => terminal::print_json(&RunJson::of(&reports, &failures))?,
    }
    reports.iter().filter_map(RunReport::error).chain(&failures).for_each(terminal::error);
    // This warning is only for a person at a terminal. In CI, the comparison would be most of an idle run's time.
    if let ([remote], true) = (remotes.as_slice(), std::io::stderr().is_terminal())
        && let Some(branch) = remote.branch_unlike_work_tree()
    {
        let cause = format!("this clone's posts or decisions differ from those on the remote's `{branch}`");
        terminal::warning(&Problem::new(cause).hint("a run reads only what is committed and pushed there"));
    }
    let concern = reports.iter().map(RunReport::concern).max().unwrap_or_default();
    Ok(if failures.is_empty() { concern.into() } else { Exit::Error })
}

/// Gives `None`, without loading any post, if the last commit's message says that nothing is due yet.
async fn run_site(
    remote: &mut GitRemote,
    agent: &str,
    job: Job,
    format: Format,
    interrupt: &Interrupt,
) -> Result<Option<RunReport>> {
    let site = remote.site().to_owned();
    // The JSON report lists every post, so it cannot take this short cut.
    if let (Job::Publish { wait }, Format::Text) = (job, format)
        && let (config, Some(message)) = remote.peek()?
        && journal::is_idle_through(&message, &site, SystemClock.now() + wait)
    {
        // A missing secret should show now, not at the next slot.
        environment::connect(config.site(&site)?)?;
        terminal::print(&format!("{site}: nothing to do\n"));
        return Ok(None);
    }
    let repository = remote.repository().clone();
    let forge = Some(ForgeAccess { repository: &repository, env: &environment::variable });
    let (connect, progress) = (&environment::connect, &terminal::follow);
    let seams = Seams {
        remote,
        clock: Rc::new(SystemClock),
        connect,
        interrupt: interrupt.clone(),
        progress,
        forge,
        instalment: publish::INSTALMENT,
    };
    let run = publish::run(seams, &site, agent, job).await?;
    run.summary.warnings.iter().for_each(terminal::warning);
    let report = RunReport::of(&run.journal.world(), run.summary, job);
    run.journal.close();
    Ok(Some(report))
}
