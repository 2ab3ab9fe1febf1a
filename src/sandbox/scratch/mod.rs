//! A throwaway blog for `demo` and `drill`: real git and the real engine, in a temporary folder.

mod clock;

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

pub use clock::WoundClock;
use tempfile::TempDir;

use crate::io::git::{Change, GitRemote, ScratchClone};
use crate::io::journal::Journal;
use crate::io::wordpress::Credentials;
use crate::jobs::publish::{self, Connection, Job, Seams};
use crate::model::config::{self, Config, Site};
use crate::model::ledger::{Action, Decision, file};
use crate::model::plan;
use crate::report::run::RunReport;
use crate::sandbox::User;
use crate::support::clock::Clock;
use crate::support::interrupt::Interrupt;
use crate::support::problem::{Context, Problem, Result};

/// A scratch blog has one site.
const SITE: &str = "blog";

/// Removed on drop, unless it is kept.
pub struct Scratch {
    pub git: ScratchClone,
    /// The text of its `slotpress.toml`.
    pub config: String,
    pub site: Site,
    pub clock: Rc<WoundClock>,
    interrupt: Interrupt,
    runs: Cell<usize>,
    folder: TempDir,
}

impl Scratch {
    /// A blog with no posts, for the site at `url`.
    pub fn create(url: &str, clock: WoundClock, interrupt: Interrupt) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("slotpress-").tempdir();
        let folder = folder.context("cannot make a temporary folder")?;
        let git = ScratchClone::create(folder.path())?;
        git.merge(&[Change { path: config::FILE.to_owned(), text: config_for(url) }], "Set up slotpress")?;
        let (config, site, clock) = (config_for(url), site_at(url)?, Rc::new(clock));
        Ok(Self { git, config, site, clock, interrupt, runs: Cell::new(0), folder })
    }

    /// One run of `slotpress publish`. An error that the run reports is an error here.
    pub async fn publish(&self, connection: &Connection) -> Result<RunReport> {
        self.runs.set(self.runs.get() + 1);
        let (agent, job) = (format!("run-{}", self.runs()), Job::Publish { wait: Duration::ZERO });
        let seams = Seams {
            remote: &mut self.remote()?,
            clock: self.clock.clone(),
            connect: &|_| Ok((connection.0.clone(), Rc::new(clock::Undated(Rc::clone(&connection.1))))),
            interrupt: self.interrupt.clone(),
            progress: &|_| (),
            instalment: publish::INSTALMENT,
            forge: None,
        };
        let run = publish::run(seams, SITE, &agent, job).await;
        self.check_interrupt()?;
        let run = run?;
        let report = RunReport::of(&run.journal.world(), run.summary, job);
        self.git.catch_up()?;
        report.error().cloned().map_or(Ok(report), Err)
    }

    pub fn runs(&self) -> usize {
        self.runs.get()
    }

    /// Winds the clock past the time at which every attempt so far settles.
    pub fn let_settle(&self) {
        self.clock.wind_to(self.clock.now() + self.site.settle + Duration::from_secs(1));
    }

    /// Merges the decisions that `slotpress resolve POSTS --absent` commits.
    pub async fn resolve_absent(&self, posts: &[&str], reason: &str) -> Result<()> {
        let (mut remote, by) = (self.remote()?, self.git.repository.identity()?.email);
        let journal = Journal::open(&mut remote, SITE, &by, self.clock.clone()).await?;
        let world = journal.world();
        let conflicts = plan::conflicts(&world);
        let decide = |&post: &&str| {
            let post = &post.into();
            let stop = world.verdict(post, &conflicts).stop;
            let answers = plan::answers(Action::Absent, stop.as_ref(), world.ledger.history(post))
                .ok_or_else(|| Problem::new(format!("--absent has nothing to answer for `{post}`")))?;
            let decision = Decision::new(Action::Absent, post, answers, &by, &*self.clock);
            let decision = Decision { reason: Some(reason.to_owned()), ..decision };
            Ok(Change { path: file::decision_path(SITE, &decision), text: file::text(&decision) })
        };
        let files = posts.iter().map(decide).collect::<Result<Vec<_>>>()?;
        self.git.merge(&files, &format!("Resolve with --absent: {}", posts.join(", ")))
    }

    /// Fails once the user has interrupted. A run's own message would speak of a next run, and here
    /// there is none.
    pub fn check_interrupt(&self) -> Result<()> {
        if self.interrupt.is_raised() { Err(Problem::new("interrupted")) } else { Ok(()) }
    }

    /// Leaves the folder in place, and gives the clone's path.
    pub fn keep(&mut self) -> PathBuf {
        self.folder.disable_cleanup(true);
        self.git.repository.root().to_owned()
    }

    fn remote(&self) -> Result<GitRemote> {
        GitRemote::open(&self.git.repository, SITE)
    }
}

fn config_for(url: &str) -> String {
    format!("timezone = \"Asia/Kuala_Lumpur\"\n\n[sites.{SITE}]\nurl = \"{url}\"\n")
}

/// A site with the default settings.
pub fn site_at(url: &str) -> Result<Site> {
    Config::parse(&config_for(url))?.site(SITE).cloned()
}

/// The login of the stand-in's editor. The user's real credentials are never read for the stand-in.
pub fn stand_in_credentials(site: &Site) -> Result<Credentials> {
    let editor = User::Editor;
    let value = |name: &str| if name == site.user_env { editor.login() } else { editor.password() };
    Credentials::from_env(site, &|name| Some(value(name).to_owned()))
}
