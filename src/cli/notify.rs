//! `slotpress notify`.

use super::{Exit, SiteOption, comment, environment, forge, terminal, workspace};
use crate::io::forge::Forge;
use crate::io::git::Repository;
use crate::jobs::forge::{Finding, SiteIssue, Tip, Watermark};
use crate::model::config::Config;
use crate::report::status::{Concern, SiteStatus};
use crate::report::{self, holds};
use crate::support::clock::{Clock, SystemClock};
use crate::support::problem::{Problem, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The command that the job has just run
    #[arg(long, value_name = "COMMAND", requires = "outcome", value_parser = command_name)]
    after: Option<String>,
    /// How it ended: any word but `success` opens the issue, until that command succeeds
    #[arg(long, value_name = "WORD", requires = "after")]
    outcome: Option<String>,
    #[command(flatten)]
    site: SiteOption,
}

fn command_name(text: &str) -> Result<String, &'static str> {
    let is_name = (1..=20).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_lowercase());
    is_name.then(|| text.to_owned()).ok_or("name a command, such as `publish`")
}

pub fn run(args: &Args) -> Result<Exit> {
    let repository = workspace::repository()?;
    let files = repository.work_tree();
    let sites = match (Config::load(&*files), args.site.name()) {
        (Ok(config), name) => config.select(name)?.iter().map(|site| site.name.clone()).collect(),
        (Err(_), Some(name)) => vec![name.to_owned()],
        (Err(broken), None) => return Err(broken),
    };
    environment::block_on(async {
        let (forge, mut problems) = (forge::find(&repository, Ok(files)).await?, Vec::new());
        for site in &sites {
            let failed = args.notify(&forge, &repository, site, &mut problems).await.err();
            problems.extend(failed);
        }
        problems.iter().for_each(terminal::error);
        Ok(if problems.is_empty() { Exit::Done } else { Exit::Error })
    })
}

impl Args {
    /// What does not stop the issue from being kept goes into `problems`.
    async fn notify(
        &self,
        forge: &Forge,
        repository: &Repository,
        site: &str,
        problems: &mut Vec<Problem>,
    ) -> Result<()> {
        let issue = SiteIssue::find(forge, site).await?;
        let tip = Tip::fetch(repository, site, SystemClock.now()).await;
        let unanswered = match &tip {
            Ok(tip) => comment::answer_all(&issue, tip).await,
            Err(problem) => vec![problem.clone()],
        };
        let answered = tip.iter().filter(|_| unanswered.is_empty()).find_map(|it| Watermark::of(&it.world()));
        problems.extend(unanswered);
        let status = tip.ok().map(|it| SiteStatus::of(&it.world()).with_broken(&it.workspace.broken_posts()));
        let shown = issue.open().map_or("", |open| open.text.as_str());
        let finding = self.finding(status, shown, forge::job_page(forge).as_deref());
        let kept = issue.keep(finding, answered).await?;
        terminal::print(&report::forge::kept(site, &kept));
        Ok(())
    }

    /// `status` is `None` if the branch cannot be read. `shown` is the text of the open issue.
    fn finding(&self, status: Option<SiteStatus>, shown: &str, run: Option<&str>) -> Finding {
        let after = self.after.as_deref();
        let trouble = |matters: &str| Finding::Trouble(report::forge::issue(matters, run));
        let Some(status) = status else {
            return after.map_or(Finding::NoNews, |command| trouble(&report::forge::failure(command)));
        };
        // A write that is still settling fails its job, and needs nobody yet.
        let is_settling = status.concern() > Concern::None;
        let matters = holds::issue(&[status]);
        match after {
            // The issue goes on linking to the run that found these.
            None if !matters.is_empty() && shown.contains(matters.trim()) => Finding::NoNews,
            _ if !matters.is_empty() => trouble(&matters),
            Some(command) if forge::is_failure(self.outcome.as_deref()) && !is_settling => {
                trouble(&report::forge::failure(command))
            }
            // A `publish` with nothing to do proves nothing about a failed `reconcile`.
            _ if report::forge::failed_command(shown).is_some_and(|failed| Some(failed) != after) => {
                Finding::NoNews
            }
            _ => Finding::Nothing,
        }
    }
}
