//! `publish` and `reconcile`: settle what is open, plan, record, send, and again until nothing is left.
//!
//! `pass` has that loop. Each other file is one part of it, which owns its state and is handed the
//! [`runner::Runner`]. The parts read and record; what a read proves is decided in `model::verify`.

mod adopt;
mod agenda;
mod approvals;
mod autosaves;
mod bodies;
mod describe;
mod dispatch;
mod expiries;
mod hand_over;
mod inquiry;
mod instalments;
mod keys;
mod labels;
mod media;
mod outcome;
mod pace;
mod pass;
mod prepare;
mod races;
mod review;
mod runner;
mod send;
mod settle;
mod shadows;
mod shared;
mod slugs;
mod strays;
mod survey;
mod traffic;
mod unfiled;
mod unsent;
mod wait;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

pub use self::pace::INSTALMENT;
use self::runner::Runner;
pub use self::unfiled::Unfiled;
use crate::io::git::{Remote, Repository};
use crate::io::http::Transport;
use crate::io::journal::Journal;
use crate::io::wordpress::Credentials;
use crate::model::config::Site;
use crate::model::ids::PostId;
use crate::model::ledger::Kind;
use crate::model::plan::seo;
use crate::support::clock::Clock;
use crate::support::interrupt::Interrupt;
use crate::support::problem::{Problem, Result};
use crate::support::progress::Progress;

pub type Connection = (Credentials, Rc<dyn Transport>);

/// Everything outside that a run touches.
pub struct Seams<'a> {
    pub remote: &'a mut dyn Remote,
    pub clock: Rc<dyn Clock>,
    /// Called once, with the site as the remote's tip configures it.
    pub connect: &'a dyn Fn(&Site) -> Result<Connection>,
    pub interrupt: Interrupt,
    pub progress: &'a dyn Fn(Progress),
    /// Without it, no review can be confirmed.
    pub forge: Option<ForgeAccess<'a>>,
    /// [`INSTALMENT`], unless a simulation wants a few posts to fill several.
    pub instalment: usize,
}

/// What it takes to find the forge, and to read the commits that were reviewed there.
#[derive(Clone, Copy)]
pub struct ForgeAccess<'a> {
    pub repository: &'a Repository,
    pub env: &'a dyn Fn(&str) -> Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Stays for the slots that fall within `wait`.
    Publish {
        wait: Duration,
    },
    Reconcile,
}

/// How a run ended.
pub struct Run<'a> {
    /// Has the posts and records as the run left them.
    pub journal: Journal<'a>,
    pub summary: Summary,
}

/// What a run knows that the ledger does not say.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The writes that this run confirmed, in order.
    pub done: Vec<(PostId, Kind)>,
    /// What the site showed to be wrong with a post's file.
    pub problems: BTreeMap<PostId, Problem>,
    /// Why a post's next step was left for a later run.
    pub left: BTreeMap<PostId, String>,
    /// Posts that show an upload which the site has lost or moved, each with a sentence that says so.
    pub to_mend: BTreeMap<PostId, String>,
    /// What `reconcile` saw on the site that git does not have.
    pub unfiled: Vec<Unfiled>,
    /// What the site did not take, though that stopped no post.
    pub warnings: BTreeSet<Problem>,
    /// Why every remaining step was left for a later run.
    pub halted: Option<String>,
    pub error: Option<Problem>,
}

/// Fails only if the run could not start. A later error is in the summary, beside what was done.
pub async fn run<'a>(seams: Seams<'a>, site: &str, agent: &str, job: Job) -> Result<Run<'a>> {
    let began = seams.clock.now();
    let mut runner = Runner::start(seams, site, agent).await?;
    let worked = match job {
        Job::Publish { wait } => wait::publish_within(&mut runner, began, wait).await,
        Job::Reconcile => pass::reconcile(&mut runner).await,
    };
    let world = runner.journal.world();
    let written = runner.summary.done.iter().filter_map(|(post, _)| world.post(post));
    runner.summary.warnings.extend(seo::warning(&world, written));
    runner.summary.warnings.extend(world.content.submodules.iter().cloned());
    Ok(runner.finish(worked).await)
}
