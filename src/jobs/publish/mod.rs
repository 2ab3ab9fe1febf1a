//! The run: settle what is open, plan, record, send, and again until nothing is left.

mod adopt;
mod agenda;
pub mod directory;
mod dispatch;
mod drift;
mod pace;
mod prepare;
mod proof;
mod read_ahead;
mod replay;
mod review;
mod run;
mod send;
mod settle;
mod slugs;
mod strays;
pub mod values;
mod wait;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use self::agenda::Agenda;
use self::directory::Directory;
use self::pace::Pace;
use self::values::Resolver;
use crate::io::git::Remote;
use crate::io::http::Transport;
use crate::io::journal::Journal;
use crate::io::wordpress::{Client, Credentials, Guard};
use crate::model::config::Site;
use crate::model::fields::Fields;
use crate::model::ledger::Kind;
use crate::support::clock::{Clock, Time};
use crate::support::interrupt::Interrupt;
use crate::support::problem::{Problem, Result};

pub type Connection = (Credentials, Rc<dyn Transport>);

/// Everything outside that a run touches.
pub struct Seams<'a> {
    pub remote: &'a mut dyn Remote,
    pub clock: Rc<dyn Clock>,
    /// Called once, with the site as the remote's tip configures it.
    pub connect: &'a dyn Fn(&Site) -> Result<Connection>,
    pub interrupt: Interrupt,
    pub progress: &'a dyn Fn(&str),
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
    pub done: Vec<(String, Kind)>,
    /// What the site showed to be wrong with a post's file.
    pub problems: BTreeMap<String, Problem>,
    /// Why a post's next step was left for a later run.
    pub left: BTreeMap<String, String>,
    /// Why all remaining steps were.
    pub halted: Option<String>,
    pub error: Option<Problem>,
}

struct Engine<'a> {
    journal: Journal<'a>,
    client: Rc<Client>,
    clock: Rc<dyn Clock>,
    interrupt: Interrupt,
    progress: &'a dyn Fn(&str),
    pace: Pace,
    pass: Pass,
    summary: Summary,
}

/// What is remembered from one waking to the end of its work. A waiting run makes several passes.
#[derive(Default)]
struct Pass {
    started: Time,
    may_write: bool,
    /// How far ahead publishes are recorded, and the latest slot to do that for.
    look_ahead: Option<(Duration, Time)>,
    /// `None` until the plugin has been asked.
    guard: Option<Option<Guard>>,
    /// The attempts made in this pass.
    nonces: BTreeSet<String>,
    view: View,
}

/// What rests on one fetched tip, and is dropped with it.
#[derive(Default)]
struct View {
    agenda: Agenda,
    directory: Directory,
    /// Posts that need a fresh look for drift, with the fields that a write would touch.
    suspects: BTreeMap<String, Fields>,
    /// Open operations that the plugin makes safe to send again, with their posts.
    replays: BTreeMap<String, String>,
    /// The hashes of the uploads that were just made or seen.
    present_media: BTreeSet<String>,
    /// A post has changed its slug, and another may be held for the old one.
    has_freed_slug: bool,
}

/// Fails only if the run could not start. A later error is in the summary, beside what was done.
pub async fn run<'a>(seams: Seams<'a>, site: &str, agent: &str, job: Job) -> Result<Run<'a>> {
    let Seams { remote, clock, connect, interrupt, progress } = seams;
    let opened = clock.now();
    let journal = Journal::open(remote, site, agent, Rc::clone(&clock)).await?;
    let (credentials, transport) = connect(journal.site())?;
    let home = journal.site().url.clone();
    let client = Rc::new(Client::new(home, credentials, transport, Rc::clone(&clock), interrupt.clone()));
    let (pace, pass, summary) = Default::default();
    let mut engine = Engine { journal, client, clock, interrupt, progress, pace, pass, summary };
    let worked = match job {
        Job::Publish { wait } => engine.publish_within(opened, wait).await,
        Job::Reconcile => engine.reconcile().await,
    };
    if let Err(error) = worked {
        engine.summary.error = Some(engine.wind_down(error).await);
    }
    Ok(Run { journal: engine.journal, summary: engine.summary })
}

impl Engine<'_> {
    async fn wind_down(&mut self, error: Problem) -> Problem {
        let rescued = self.journal.rescue().await;
        let error = if self.interrupt.is_raised() { interrupted() } else { error };
        match rescued {
            Ok(()) => error,
            Err(unsaved) => Problem {
                cause: format!("{}\nThe outcomes of this run's last writes are not recorded.", unsaved.cause),
                ..unsaved.hint("once pushes work, run again: it settles those writes by reading the site")
            },
        }
    }

    fn carry_on(&self) -> Result<()> {
        if self.interrupt.is_raised() {
            return Err(interrupted());
        }
        if self.journal.site().url != *self.client.home() {
            return Err(Problem::new("the site's `url` changed during the run").hint("run again"));
        }
        Ok(())
    }

    fn resolver(&self, user: u64) -> Resolver<'_> {
        let (files, ledger) = (&*self.journal.snapshot().files, self.journal.ledger());
        Resolver { files, ledger, directory: &self.pass.view.directory, user }
    }

    async fn pause(&self, duration: Duration) {
        self.interrupt.pause(self.clock.sleep(duration)).await;
    }
}

fn interrupted() -> Problem {
    Problem::new("interrupted").hint("nothing is lost: the next run carries on from the ledger")
}

/// Groups items by post type, since the REST API has a route for each.
pub(crate) fn by_type<'t, T>(
    items: impl IntoIterator<Item = T>,
    post_type: impl Fn(&T) -> &'t str,
) -> BTreeMap<&'t str, Vec<T>> {
    let mut groups: BTreeMap<_, Vec<T>> = BTreeMap::new();
    items.into_iter().for_each(|item| groups.entry(post_type(&item)).or_default().push(item));
    groups
}
