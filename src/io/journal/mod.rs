//! A runner's copy of the remote tip, and the compare-and-swap by which its records join it.

mod idle;
mod labels;
mod message;
mod notes;
mod recorded;
mod restore;
mod reviews;

use std::rc::Rc;
use std::time::Duration;

use chrono::{SubsecRound, TimeDelta};

pub use idle::is_idle_through;
use labels::LabelLog;
pub use labels::{RecordedLabels, UNSENT_LABELS};
pub use notes::Conclusion;
pub use recorded::{Intent, Recorded};

use crate::io::git::{Change, Pushed, Remote, Snapshot};
use crate::model::config::Site;
use crate::model::content::Content;
use crate::model::ids::Nonce;
use crate::model::ledger::{Attempt, Fate, Ledger, Operation, Record, file};
use crate::model::load;
use crate::model::plan::{Idle, World};
use crate::support::clock::{Clock, Time};
use crate::support::problem::{Problem, Result};

const MAX_LOST_RACES: u32 = 30;
const MAX_UNANSWERED: u32 = 4;

pub struct Journal<'a> {
    remote: &'a mut dyn Remote,
    clock: Rc<dyn Clock>,
    agent: String,
    snapshot: Snapshot,
    site: Site,
    content: Rc<Content>,
    /// The snapshot's records, with everything noted since.
    ledger: Ledger,
    labels: LabelLog,
    /// The outcomes of this runner's own requests that are not yet known to be on the remote.
    own_outcomes: Vec<(Time, Conclusion)>,
    /// Pushes in a row that did not land.
    lost_races: u32,
    unanswered: u32,
    notes_made: usize,
    refreshes: usize,
}

/// What came of a push.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Saved {
    Landed,
    /// It is not known to have landed. The journal has moved to the remote's new tip, so plan again.
    Overtaken,
}

impl<'a> Journal<'a> {
    pub async fn open(
        remote: &'a mut dyn Remote,
        site: &str,
        agent: &str,
        clock: Rc<dyn Clock>,
    ) -> Result<Self> {
        let snapshot = remote.fetch().await?;
        let snapshot = restore::make_whole(remote, snapshot, (site, agent), &*clock).await?;
        let site = snapshot.config.site(site)?.clone();
        let (content, ledger) = read(&snapshot, &site)?;
        let (agent, own_outcomes) = (agent.to_owned(), Vec::new());
        Ok(Self {
            labels: LabelLog::read(&snapshot, &site.name),
            remote,
            clock,
            agent,
            snapshot,
            site,
            content,
            ledger,
            own_outcomes,
            lost_races: 0,
            unanswered: 0,
            notes_made: 0,
            refreshes: 0,
        })
    }

    pub fn world(&self) -> World<'_> {
        World::new(&self.snapshot.config, &self.site, &self.content, &self.ledger, self.clock.now())
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn content(&self) -> Rc<Content> {
        Rc::clone(&self.content)
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Frees the posts and records on another thread, since a large blog has a million pieces.
    pub fn close(self) {
        let held = (Rc::into_inner(self.content), self.ledger);
        rayon::spawn(|| drop(held));
    }

    /// How often it has started again. A plan, and whatever the ledger was told without a record, lasts only
    /// until the next time.
    pub fn refreshes(&self) -> usize {
        self.refreshes
    }

    /// Starts again from the remote's tip, keeping only the outcomes of this runner's own requests.
    pub async fn refresh(&mut self) -> Result<()> {
        self.refreshes += 1;
        let mut failures = 0;
        let snapshot = loop {
            match self.remote.fetch().await {
                Err(_) if failures + 1 < MAX_UNANSWERED => failures += 1,
                fetched => break fetched?,
            }
            back_off(&*self.clock, failures + 2).await;
        };
        let names = (self.site.name.as_str(), self.agent.as_str());
        self.snapshot = restore::make_whole(self.remote, snapshot, names, &*self.clock).await?;
        self.site = self.snapshot.config.site(&self.site.name)?.clone();
        // The old ones go first, or memory would double.
        (self.content, self.ledger) = (Rc::default(), Ledger::empty(&self.site.name));
        (self.content, self.ledger) = read(&self.snapshot, &self.site)?;
        self.labels = LabelLog::read(&self.snapshot, &self.site.name);
        for (at, conclusion) in &self.own_outcomes {
            conclusion.apply(&mut self.ledger, &self.agent, *at);
        }
        Ok(())
    }

    /// Pushes an attempt at each intent, with everything noted so far.
    ///
    /// `None` means that the race was lost, and the journal has moved to the new tip: plan again.
    pub async fn record<T>(
        &mut self,
        intents: Vec<Intent<T>>,
        guarded_for: Option<Duration>,
    ) -> Result<Option<Vec<Recorded<T>>>> {
        let now = self.clock.now();
        let settles = (now + self.site.settle).trunc_subsecs(0) + TimeDelta::seconds(1);
        let guarded_until = guarded_for.map(|retention| now.trunc_subsecs(0) + retention);
        let deadline = now + self.site.settle / 2;
        let attempts: Vec<_> =
            intents.into_iter().map(|intent| (intent, Nonce::fresh(&*self.clock))).collect();
        for (Intent { operation, .. }, nonce) in &attempts {
            let (agent, nonce, at) = (self.agent.clone(), nonce.clone(), now.trunc_subsecs(0));
            self.add_attempt(
                operation,
                Attempt { agent, nonce, at, settles, guarded_until, outcomes: Vec::new() },
            );
        }
        let pushed = self.push(None).await;
        let is_ours = |journal: &Self, (Intent { operation, .. }, nonce): &(Intent<T>, Nonce)| {
            let recorded = journal.ledger.history(&operation.post).operation(&operation.id);
            recorded.and_then(Operation::open_attempt).is_some_and(|attempt| attempt.nonce == *nonce)
        };
        // A push whose reply was lost has landed if the fetched tree has its nonces.
        let has_landed = pushed.as_ref().is_ok_and(|pushed| match pushed {
            Pushed::Landed => true,
            Pushed::Outdated => false,
            Pushed::Lost | Pushed::Unknown(_) => attempts.iter().all(|it| is_ours(self, it)),
        });
        if has_landed {
            let recorded = attempts.into_iter().map(|(intent, nonce)| Recorded::new(intent, nonce, deadline));
            return Ok(Some(recorded.collect()));
        }
        // The push may still land, late. These outcomes then show that its writes were never sent.
        for (Intent { operation, .. }, nonce) in &attempts {
            self.note_own_outcome(
                Conclusion::new(operation, nonce, Fate::NotSent).because("the push was not confirmed"),
            );
        }
        pushed.map(|_| None)
    }

    /// Pushes what has been noted, if anything.
    pub async fn save(&mut self) -> Result<Saved> {
        let is_saved = (self.ledger.unsaved().next().is_none() && !self.labels.is_unsaved)
            || self.push(self.idle()).await? == Pushed::Landed;
        Ok(if is_saved { Saved::Landed } else { Saved::Overtaken })
    }

    /// After an error: pushes the outcomes that only this runner knows, if it can.
    pub async fn rescue(&mut self) -> Result<()> {
        if self.own_outcomes.is_empty() {
            return Ok(());
        }
        (self.lost_races, self.unanswered) = (0, 0);
        self.refresh().await?;
        while self.save().await? == Saved::Overtaken {}
        Ok(())
    }

    fn add_attempt(&mut self, operation: &Operation, attempt: Attempt) {
        if self.ledger.history(&operation.post).operation(&operation.id).is_none() {
            let operation = Operation { attempts: vec![attempt], ..operation.clone() };
            return self.ledger.add(Record::Operation(Box::new(operation)));
        }
        self.ledger.amend(&operation.post, &operation.id, |record| {
            if let Record::Operation(operation) = record {
                operation.attempts.push(attempt);
            }
        });
    }

    /// Unless the push lands, the journal moves to the remote's new tip.
    async fn push(&mut self, idle: Option<Idle>) -> Result<Pushed> {
        let change = |filed: &crate::model::ledger::Filed| Change {
            path: filed.path.clone(),
            text: file::record_text(&filed.record),
        };
        let changes: Vec<_> = self.ledger.unsaved().map(change).chain(self.labels.change()).collect();
        let message = message::describe(&self.ledger, &self.snapshot.config, &self.agent, idle);
        let pushed = self.remote.push(&changes, &message).await?;
        match &pushed {
            Pushed::Landed => {
                self.ledger.mark_saved();
                self.labels.is_unsaved = false;
                self.own_outcomes.clear();
                (self.lost_races, self.unanswered) = (0, 0);
                return Ok(pushed);
            }
            Pushed::Lost | Pushed::Outdated if self.lost_races == MAX_LOST_RACES => {
                let cause = format!("the branch moved under {MAX_LOST_RACES} pushes in a row");
                return Err(Problem::new(cause).hint("run again when it is quieter, or set `ledger_branch`"));
            }
            Pushed::Unknown(why) if self.unanswered == MAX_UNANSWERED => {
                let hint = "check the remote and this job's right to push, then run again";
                return Err(Problem::new(format!("the remote does not answer pushes: {why}")).hint(hint));
            }
            Pushed::Lost | Pushed::Outdated => self.lost_races += 1,
            Pushed::Unknown(_) => self.unanswered += 1,
        }
        back_off(&*self.clock, self.lost_races + 2 * self.unanswered).await;
        self.refresh().await?;
        Ok(pushed)
    }
}

/// A random wait, so that rivals stop colliding.
async fn back_off(clock: &dyn Clock, failures: u32) {
    let longest = 25 << failures.min(7);
    clock.sleep(Duration::from_millis(clock.random() % longest)).await;
}

fn read(snapshot: &Snapshot, site: &Site) -> Result<(Rc<Content>, Ledger)> {
    let (content, ledger) = load::for_site(&*snapshot.files, &snapshot.config, site)?;
    Ok((Rc::new(content), ledger))
}
