//! `/slotpress …` in a comment: the same arguments as on the command line, and a pull request for a result.

use clap::Parser;

use super::{environment, hold, pull, rebind, resolve, terminal};
use crate::jobs::draft::Draft;
use crate::jobs::forge::{Request, SiteIssue, Tip};
use crate::report::forge::{decision_pull_request, proposed_reply, refusing_reply};
use crate::support::clock::{Clock, SystemClock};
use crate::support::problem::{Problem, ProblemKind, Result};

#[derive(Parser)]
#[command(name = "/slotpress", bin_name = "/slotpress", no_binary_name = true, about = None)]
enum Command {
    /// End a hold for safety
    Resolve(resolve::Args),
    /// Stop every write to a post
    Hold(hold::HoldArgs),
    /// End a person's hold
    Release(hold::ReleaseArgs),
    /// Take what an editor changed in WordPress
    Pull(pull::Args),
    /// Make new bindings after a restore
    Rebind(rebind::Args),
}

/// Gives what the job should fail for. A command that does not fit is not among that: its reply says so.
pub async fn answer_all(issue: &SiteIssue<'_>, tip: &Tip) -> Vec<Problem> {
    let requests = match issue.requests(SystemClock.now()).await {
        Ok(requests) => requests,
        Err(problem) => return vec![problem],
    };
    let mut problems = Vec::new();
    for request in &requests {
        problems.extend(answer(request, tip).await.err());
    }
    problems
}

/// After trouble that passes there is no reply, so that the next run tries again.
async fn answer(request: &Request<'_>, tip: &Tip) -> Result<()> {
    let by = &request.by();
    let reply = async |text: String| {
        request.reply(&text).await?;
        terminal::print(&format!("Replied on {}: {text}\n", request.issue()));
        Ok(())
    };
    if let Some(pull_request) = request.earlier_pull_request().await? {
        return reply(proposed_reply(by, &pull_request, &[])).await;
    }
    let is_passing = |problem: &Problem| problem.kind == ProblemKind::Passing;
    let draft = match decide(request, tip).await {
        Ok(draft) if !draft.decisions.is_empty() => draft,
        Ok(draft) => return reply(refusing_reply(by, &draft.report, &draft.problems)).await,
        Err(problem) if is_passing(&problem) => return Err(problem),
        Err(problem) => return reply(refusing_reply(by, "", &[problem])).await,
    };
    match request.propose(tip, &draft, &decision_pull_request(&draft, by, &request.issue())).await {
        Ok(Some(pull_request)) => reply(proposed_reply(by, &pull_request, &draft.problems)).await,
        Ok(None) => Ok(()),
        Err(problem) if is_passing(&problem) => Err(problem),
        Err(problem) => reply(refusing_reply(by, "", std::slice::from_ref(&problem))).await.and(Err(problem)),
    }
}

async fn decide(request: &Request<'_>, tip: &Tip) -> Result<Draft> {
    let command =
        Command::try_parse_from(request.words()?).map_err(|usage| Problem::new(usage.to_string()))?;
    let (world, workspace, by) = (tip.world(), &tip.workspace, &request.by());
    let site = &world.site.name;
    if let Some(other) = command.site().filter(|named| named != site) {
        return Err(Problem::new(format!("this issue is about the site `{site}`, not `{other}`")));
    }
    let (client, progress) = (environment::client(world.site), &terminal::follow);
    let sources =
        || client.as_ref().map(|it| tip.sources(it, &SystemClock, by, progress)).map_err(Clone::clone);
    let draft = match &command {
        Command::Resolve(args) => resolve::draft(args, workspace, by)?,
        Command::Hold(args) => hold::draft_hold(args, workspace, by)?,
        Command::Release(args) => hold::draft_release(args, workspace, by)?,
        Command::Pull(args) => pull::draft_for_comment(args, workspace, &sources()?).await?,
        Command::Rebind(args) => rebind::draft(args, &sources()?).await?.0,
    };
    request.check_is_timely(&world, &draft)?;
    Ok(draft)
}

impl Command {
    fn site(&self) -> Option<&str> {
        match self {
            Self::Resolve(args) => args.site.name(),
            Self::Hold(args) => args.site.name(),
            Self::Release(args) => args.site.name(),
            Self::Pull(args) => args.site.name(),
            Self::Rebind(args) => args.site.name(),
        }
    }
}
