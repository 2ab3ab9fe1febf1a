//! One run of the real engine, which may be killed or interrupted at any step.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use slotpress::io::wordpress::Credentials;
use slotpress::jobs::publish::{self, Connection, Job, Seams, Summary};
use slotpress::model::config::Site;
use slotpress::model::ids::RecordId;
use slotpress::sandbox::User;
use slotpress::support::interrupt::Interrupt;
use slotpress::support::problem::Result;

use crate::checker::AttemptId;
use crate::seams::clock::FakeClock;
use crate::seams::network::Network;
use crate::seams::remote::FakeRemote;
use crate::setup::SITE;
use crate::world::World;

/// Most runs take fewer steps than this.
const USUAL_STEPS: usize = 60;

#[derive(Clone, Copy, Debug)]
enum End {
    Killed,
    Interrupted,
}

pub struct Runner {
    pub world: Rc<World>,
    pub name: String,
    /// Its name in the ledger, which another runner may share.
    pub agent: String,
    /// Its latest attempt at each operation, whether or not the push landed.
    pub attempts: RefCell<BTreeMap<RecordId, AttemptId>>,
    /// When it began, and when the site last showed it each row, in the checker's ticks.
    pub began: u64,
    pub reads: RefCell<BTreeMap<u64, u64>>,
    steps: Cell<usize>,
    end: Option<(End, usize)>,
    interrupt: Interrupt,
    kill: Interrupt,
}

impl Runner {
    pub fn new(world: &Rc<World>, agent: Option<&str>) -> Rc<Self> {
        let (dice, name) = (&world.dice, format!("run-{}", world.serial()));
        let end = || (dice.pick(&[End::Killed, End::Killed, End::Interrupted]), dice.below(USUAL_STEPS));
        Rc::new(Self {
            world: Rc::clone(world),
            agent: agent.unwrap_or(&name).to_owned(),
            name,
            attempts: RefCell::default(),
            began: world.checker.borrow_mut().tick(),
            reads: RefCell::default(),
            steps: 0.into(),
            end: world.strikes(world.setup.deaths).then(end),
            interrupt: Interrupt::default(),
            kill: Interrupt::default(),
        })
    }

    /// `None` if it was killed.
    pub async fn run(self: Rc<Self>, job: Job) -> Option<Result<Summary>> {
        self.note(|| format!("starts: {job:?}"));
        let seams = Seams {
            remote: &mut FakeRemote::new(&self),
            clock: Rc::new(FakeClock::new(&self.world)),
            connect: &|site| self.connect(site),
            interrupt: self.interrupt.clone(),
            progress: &|_| {},
        };
        let summary = tokio::select! {
            biased;
            () = self.kill.raised() => return None,
            run = publish::run(seams, SITE, &self.agent, job) => run.map(|run| run.summary),
        };
        self.note(|| format!("ends: {summary:?}"));
        Some(summary)
    }

    /// Called before and after each request, fetch and push. A killed runner never gets past it.
    pub async fn step(&self) {
        let step = self.steps.replace(self.steps.get() + 1);
        if let Some((end, _)) = self.end.filter(|&(_, last)| last == step) {
            self.note(|| format!("is {end:?}"));
            self.world.count(format!("runner {end:?}"));
            match end {
                End::Killed => self.kill.raise(),
                End::Interrupted => self.interrupt.raise(),
            }
        }
        if self.kill.is_raised() {
            std::future::pending().await
        }
    }

    pub fn note(&self, line: impl FnOnce() -> String) {
        self.world.note(|| format!("{} {}", self.name, line()));
    }

    fn connect(self: &Rc<Self>, site: &Site) -> Result<Connection> {
        let user = User::Editor;
        let env =
            |name: &str| Some(if name == site.user_env { user.login() } else { user.password() }.into());
        Ok((Credentials::from_env(site, &env)?, Rc::new(Network(Rc::clone(self)))))
    }
}
