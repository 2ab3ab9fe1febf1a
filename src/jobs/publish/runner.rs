//! What every part of a run works with: the journal, the site, the clock, and the summary so far.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use super::{ForgeAccess, Run, Seams, Summary};
use crate::io::journal::Journal;
use crate::io::wordpress::{Client, SiteClock};
use crate::model::fields::Fields;
use crate::model::ids::{Nonce, PostId, RowId};
use crate::model::ledger::Operation;
use crate::model::plan::Composer;
use crate::model::site::Directory;
use crate::support::clock::Clock;
use crate::support::interrupt::Interrupt;
use crate::support::problem::{Problem, ProblemKind, Result};
use crate::support::progress::Progress;

pub struct Runner<'a> {
    pub journal: Journal<'a>,
    pub client: Rc<Client>,
    /// The site's, so that no record has a time from a wrong clock.
    pub clock: Rc<dyn Clock>,
    /// The same clock, for comparing it with the runner's.
    pub clocks: Rc<SiteClock>,
    pub interrupt: Interrupt,
    pub summary: Summary,
    /// The attempts that the present pass has recorded.
    pub attempts: BTreeSet<Nonce>,
    pub forge: Option<ForgeAccess<'a>>,
    pub instalment: usize,
    progress: &'a dyn Fn(Progress),
}

/// What one part of a run has learned that the others must act on.
#[derive(Default)]
#[must_use]
pub struct Leads {
    /// Posts whose rows may have drifted, each with the fields that a write was about to touch.
    pub suspects: BTreeMap<PostId, Fields>,
    /// Writes that are now known to be applied, each with its row.
    pub applied: Vec<(Operation, RowId)>,
}

impl Leads {
    pub fn suspect(&mut self, post: &PostId, writing: Fields) {
        self.suspects.entry(post.clone()).or_default().extend(writing);
    }
}

impl<'a> Runner<'a> {
    pub async fn start(seams: Seams<'a>, site: &str, agent: &str) -> Result<Self> {
        let Seams { remote, clock, connect, interrupt, progress, forge, instalment } = seams;
        let clocks = Rc::new(SiteClock::new(clock));
        let clock: Rc<dyn Clock> = clocks.clone();
        let journal = Journal::open(remote, site, agent, Rc::clone(&clock)).await?;
        let (credentials, transport) = connect(journal.site())?;
        let home = journal.site().url.clone();
        let client = Rc::new(
            Client::new(home, credentials, transport, Rc::clone(&clock), interrupt.clone())
                .setting(Rc::clone(&clocks)),
        );
        let (summary, attempts) = Default::default();
        Ok(Self { journal, client, clock, clocks, interrupt, summary, attempts, forge, instalment, progress })
    }

    /// After an error, this still tries to push the outcomes that only this runner knows.
    pub async fn finish(mut self, worked: Result<()>) -> Run<'a> {
        if let Err(error) = worked {
            self.summary.error = Some(match self.journal.rescue().await {
                Ok(()) if self.interrupt.is_raised() => interrupted(),
                Ok(()) => error,
                Err(unsaved) => Problem {
                    cause: format!(
                        "{}\nThe outcomes of this run's last writes are not recorded.",
                        unsaved.cause
                    ),
                    ..unsaved.hint("once pushes work, run again: it settles those writes by reading the site")
                },
            });
        }
        // A failed read does not know whose it was.
        let content = self.journal.content();
        for (id, problem) in self.summary.problems.iter_mut().filter(|(_, problem)| problem.file.is_none()) {
            match content.posts.get(id) {
                Some(post) => problem.file = Some(post.path.clone()),
                None => problem.cause = format!("`{id}`: {}", problem.cause),
            }
        }
        // The report must not call a post due that only the site's clock takes to be.
        self.clocks.keep_to_both();
        Run { journal: self.journal, summary: self.summary }
    }

    /// Fails once the run is interrupted, or a merge has pointed the config at another site.
    pub fn check_may_go_on(&self) -> Result<()> {
        if self.interrupt.is_raised() {
            return Err(interrupted());
        }
        if self.journal.site().url != *self.client.home() {
            return Err(Problem::new("the site's `url` changed during the run").hint("run again"));
        }
        Ok(())
    }

    pub fn say(&self, note: &str) {
        (self.progress)(Progress::Note(&format!("{}: {note}", self.journal.site().name)));
    }

    pub fn doing(&self, what: &str) {
        (self.progress)(Progress::Doing(&format!("{}: {what}", self.journal.site().name)));
    }

    pub fn count(&self, done: usize, total: usize) {
        (self.progress)(Progress::Count { done, total });
    }

    /// Sleeps, but not through an interrupt.
    pub async fn pause(&self, duration: Duration) {
        self.interrupt.pause(self.clock.sleep(duration)).await;
    }

    pub async fn composer<'s>(&'s self, directory: &'s Directory) -> Result<Composer<'s>> {
        let (files, ledger) = (&*self.journal.snapshot().files, self.journal.ledger());
        Ok(Composer::new(files, ledger, directory, self.client.account().await?.id))
    }

    /// The value of some work for these posts. If its failure concerns only them, they are set aside for
    /// the rest of the pass, and this gives `None`. Any other failure ends the run.
    pub fn or_set_aside<'p, T>(
        &mut self,
        worked: Result<T>,
        posts: impl IntoIterator<Item = &'p PostId>,
    ) -> Result<Option<T>> {
        match worked {
            Err(problem) if problem.kind == ProblemKind::OnePost => {
                self.summary.problems.extend(posts.into_iter().map(|post| (post.clone(), problem.clone())));
                Ok(None)
            }
            worked => worked.map(Some),
        }
    }

    /// Counts a write as done, whether its reply or a read has proved that.
    pub fn note_applied(&mut self, operation: &Operation, row: RowId, leads: &mut Leads) {
        self.summary.done.push((operation.post.clone(), operation.kind));
        leads.applied.push((operation.clone(), row));
    }
}

fn interrupted() -> Problem {
    Problem::new("interrupted").hint("nothing is lost: the next run carries on from the ledger")
}
