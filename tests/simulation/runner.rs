//! One run of the real engine, which may be killed or interrupted at any step.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use chrono::TimeDelta;
use slotpress::io::git::SEAL;
use slotpress::io::journal;
use slotpress::io::wordpress::{Client, Credentials};
use slotpress::jobs::publish::{self, Connection, Job, Seams, Summary};
use slotpress::model::config::Site;
use slotpress::model::ids::RecordId;
use slotpress::sandbox::User;
use slotpress::support::clock::{Clock, Time};
use slotpress::support::interrupt::Interrupt;
use slotpress::support::problem::Result;
use slotpress::support::progress::Progress;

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
    /// Its latest attempt at each operation, with the true time of its push, whether or not that landed.
    pub attempts: RefCell<BTreeMap<RecordId, (AttemptId, Time)>>,
    /// When it began, and when the site last showed it each row, in the checker's ticks.
    pub began: u64,
    pub reads: RefCell<BTreeMap<u64, u64>>,
    /// The number of the commit that it last fetched or landed.
    pub base: Cell<usize>,
    /// When it announced its latest wave.
    pub wave_began: Cell<Time>,
    clock: Rc<FakeClock>,
    steps: Cell<usize>,
    end: Option<(End, usize)>,
    interrupt: Interrupt,
    kill: Interrupt,
}

impl Runner {
    pub fn new(world: &Rc<World>, agent: Option<&str>) -> Rc<Self> {
        let skew = if world.strikes(50) { world.dice.pick(&world.setup.skews) } else { 0 };
        Self::with_skew(world, agent, skew)
    }

    /// One whose clock is right.
    pub fn exact(world: &Rc<World>) -> Rc<Self> {
        Self::with_skew(world, None, 0)
    }

    fn with_skew(world: &Rc<World>, agent: Option<&str>, skew: i64) -> Rc<Self> {
        let (dice, name) = (&world.dice, format!("run-{}", world.serial()));
        let end = || (dice.pick(&[End::Killed, End::Killed, End::Interrupted]), dice.below(USUAL_STEPS));
        if skew != 0 {
            world.count(format!("clock {skew:+} s"));
            world.note(|| format!("{name} has a clock that is off by {skew} s"));
        }
        Rc::new(Self {
            clock: Rc::new(FakeClock::new(world, TimeDelta::seconds(skew))),
            world: Rc::clone(world),
            agent: agent.unwrap_or(&name).to_owned(),
            name,
            attempts: RefCell::default(),
            began: world.checker.borrow_mut().tick(),
            reads: RefCell::default(),
            base: 0.into(),
            wave_began: world.now().into(),
            steps: 0.into(),
            end: world.strikes(world.setup.deaths).then(end),
            interrupt: Interrupt::default(),
            kill: Interrupt::default(),
        })
    }

    /// `None` if it was killed.
    pub async fn run(self: Rc<Self>, job: Job) -> Option<Result<Summary>> {
        self.note(|| format!("starts: {job:?}"));
        if self.takes_short_cut(job) {
            self.note(|| "ends: the last commit says that nothing is due".to_owned());
            self.world.count("runner took the short cut");
            return Some(Ok(Summary::default()));
        }
        let seams = Seams {
            remote: &mut FakeRemote::new(&self),
            clock: self.clock.clone(),
            connect: &|site| self.connect(site),
            interrupt: self.interrupt.clone(),
            progress: &|progress| self.follow(progress),
            instalment: self.world.setup.instalment,
            forge: None,
        };
        let summary = self
            .unless_killed(Box::pin(publish::run(seams, SITE, &self.agent, job)))
            .await?
            .map(|run| run.summary);
        self.note(|| format!("ends: {summary:?}"));
        Some(summary)
    }

    pub async fn unless_killed<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.kill.raised() => None,
            done = work => Some(done),
        }
    }

    /// For a command that only reads the site.
    pub fn client(self: &Rc<Self>) -> Client {
        let site = &self.world.config.sites[SITE];
        let (credentials, transport) = self.connect(site).expect("the credentials are set");
        Client::new(site.url.clone(), credentials, transport, self.clock.clone(), self.interrupt.clone())
    }

    /// As the command does it. Any later push, to either branch, breaks the seal.
    fn takes_short_cut(&self, job: Job) -> bool {
        let tip = self.world.repository.borrow().tip();
        let sealed = tip.proposal.message.as_ref().filter(|it| it.ends_with(SEAL));
        match (job, sealed) {
            (Job::Publish { wait }, Some(message)) if self.world.setup.takes_short_cut => {
                journal::is_idle_through(message, SITE, self.clock.now() + wait)
            }
            _ => false,
        }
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

    fn follow(&self, progress: Progress) {
        if matches!(progress, Progress::Doing(_)) {
            self.wave_began.set(self.world.now());
        }
    }

    fn connect(self: &Rc<Self>, site: &Site) -> Result<Connection> {
        let user = User::Editor;
        let env =
            |name: &str| Some(if name == site.user_env { user.login() } else { user.password() }.into());
        Ok((Credentials::from_env(site, &env)?, Rc::new(Network::new(self))))
    }
}
