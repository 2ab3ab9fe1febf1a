//! Everything that one simulation shares.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use slotpress::model::config::Config;
use slotpress::sandbox::{PluginMode, Post, StandIn};
use slotpress::support::clock::Time;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use crate::checker::{Checker, Verdict, Violation};
use crate::dice::Dice;
use crate::repository::{Proposal, Repository};
use crate::sabotage::Sabotage;
use crate::seams::host::Host;
use crate::setup::Setup;

/// 2027-03-05 07:00 UTC.
pub const START: Time = Time::from_timestamp(1_804_230_000, 0).unwrap();

/// How often each thing of note happened.
pub type Tally = BTreeMap<String, u64>;

pub struct World {
    pub dice: Dice,
    pub setup: Setup,
    pub config: Config,
    pub sabotage: Option<Sabotage>,
    pub site: RefCell<StandIn>,
    pub host: RefCell<Host>,
    pub repository: RefCell<Repository>,
    pub checker: RefCell<Checker>,
    /// Faults that come and go have stopped.
    pub is_calm: Cell<bool>,
    pub tally: RefCell<Tally>,
    /// `None` unless it is wanted, since writing it is slow.
    pub trace: RefCell<Option<Vec<String>>>,
    /// The first one.
    pub violation: RefCell<Option<Violation>>,
    began: Instant,
    serial: Cell<u32>,
    tasks: RefCell<Vec<JoinHandle<()>>>,
}

impl World {
    pub fn new(seed: u64, sabotage: Option<Sabotage>, is_traced: bool) -> Rc<Self> {
        let dice = Dice::new(seed);
        let mut setup = Setup::draw(&dice);
        sabotage.inspect(|sabotage| sabotage.stage(&mut setup));
        Self::with(dice, setup, sabotage, is_traced)
    }

    pub fn with(dice: Dice, setup: Setup, sabotage: Option<Sabotage>, is_traced: bool) -> Rc<Self> {
        let mut site = StandIn::new();
        site.set_plugin(if setup.has_plugin { PluginMode::Enforce } else { PluginMode::Off });
        Rc::new(Self {
            config: setup.config(),
            site: site.into(),
            host: RefCell::default(),
            repository: Repository::new().into(),
            checker: Checker::new(&setup).into(),
            is_calm: false.into(),
            tally: RefCell::default(),
            trace: is_traced.then(|| vec![format!("{setup:?}")]).into(),
            violation: None.into(),
            began: Instant::now(),
            serial: 0.into(),
            tasks: RefCell::default(),
            dice,
            setup,
            sabotage,
        })
    }

    pub fn now(&self) -> Time {
        START + self.began.elapsed()
    }

    /// A number that has not been given before.
    pub fn serial(&self) -> u32 {
        self.serial.replace(self.serial.get() + 1) + 1
    }

    /// Whether something with this chance goes wrong.
    pub fn strikes(&self, percent: usize) -> bool {
        !self.is_calm.get() && self.dice.chance(percent)
    }

    pub fn note(&self, line: impl FnOnce() -> String) {
        if let Some(trace) = self.trace.borrow_mut().as_mut().filter(|_| !self.has_failed()) {
            trace.push(format!("{} {}", self.now().format("%T%.3f"), line()));
        }
    }

    pub fn count(&self, what: impl Into<String>) {
        *self.tally.borrow_mut().entry(what.into()).or_default() += 1;
    }

    pub fn enforce<T>(&self, verdict: Verdict<T>) -> Option<T> {
        verdict.map_err(|violation| _ = self.violation.borrow_mut().get_or_insert(violation)).ok()
    }

    pub fn has_failed(&self) -> bool {
        self.violation.borrow().is_some()
    }

    /// A copy of the site's posts and pages, to tell afterwards what has changed.
    pub fn rows(&self) -> Vec<Post> {
        self.site.borrow().posts().cloned().collect()
    }

    /// Adds a commit to the remote's branch.
    pub fn commit(&self, proposal: Proposal) {
        self.note(|| {
            format!("commit {}: {}", self.repository.borrow().tip().number + 1, proposal.describe())
        });
        let commit = self.repository.borrow_mut().add(proposal);
        self.enforce(self.checker.borrow_mut().see_commit(&commit, &self.site.borrow(), self.now()));
    }

    /// Starts something that goes on by itself, whatever becomes of whoever started it.
    pub fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.tasks.borrow_mut().push(tokio::task::spawn_local(task));
    }

    /// Waits until no runner, request, push or pull request is under way.
    pub async fn come_to_rest(&self) {
        let next = || self.tasks.borrow_mut().pop();
        while let Some(task) = next() {
            self.enforce(task.await.map_err(Violation::of_panic));
        }
    }
}
