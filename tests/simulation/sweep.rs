//! Running one seed, and running many.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Mutex;

use crate::checker::Violation;
use crate::sabotage::Sabotage;
use crate::world::{Tally, World};
use crate::{calm, storm};

/// As much as a main thread has, which is where the command runs the engine.
const STACK_BYTES: usize = 8 << 20;

pub struct Played {
    seed: u64,
    pub violation: Option<Violation>,
    pub trace: Vec<String>,
    tally: Tally,
}

#[derive(Default)]
pub struct Swept {
    seeds: u64,
    /// Lowest seed first.
    pub failures: Vec<(u64, Violation)>,
    pub tally: Tally,
}

pub fn simulate(seed: u64, sabotage: Option<Sabotage>, is_traced: bool) -> Played {
    on_a_fake_clock(async || play(seed, sabotage, is_traced).await)
}

pub fn on_a_fake_clock<T: Send>(story: impl AsyncFnOnce() -> T + Send) -> T {
    thread_local! {
        // Inside a pool of one, the engine's parallel loops are plain loops.
        static POOL: rayon::ThreadPool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build().expect("a thread");
    }
    POOL.with(|pool| {
        pool.install(|| {
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
            let tasks = tokio::task::LocalSet::new();
            tasks.block_on(&runtime.expect("a runtime"), story())
        })
    })
}

async fn play(seed: u64, sabotage: Option<Sabotage>, is_traced: bool) -> Played {
    let world = World::new(seed, sabotage, is_traced);
    let stage = Rc::clone(&world);
    let story = tokio::task::spawn_local(async move {
        storm::rage(&stage).await;
        stage.enforce(calm::settle(&stage).await);
        stage.come_to_rest().await;
    });
    world.enforce(story.await.map_err(Violation::of_panic));
    world.checker.borrow().milestones().for_each(|milestone| world.count(milestone));
    let trace = world.trace.take().unwrap_or_default();
    Played { seed, violation: world.violation.take(), trace, tally: world.tally.take() }
}

pub fn sweep(seeds: Range<u64>) -> Swept {
    let (seeds, swept) = (Mutex::new(seeds), Mutex::new(Swept::default()));
    let next = || seeds.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    let played = simulate(seed, None, false);
                    swept.lock().unwrap().add(played);
                }
            });
        }
    });
    let mut swept = swept.into_inner().unwrap();
    swept.failures.sort_by_key(|(seed, _)| *seed);
    swept
}

impl Swept {
    fn add(&mut self, played: Played) {
        self.seeds += 1;
        self.failures.extend(played.violation.map(|violation| (played.seed, violation)));
        for (what, count) in played.tally {
            *self.tally.entry(what).or_default() += count;
        }
    }
}

impl fmt::Display for Swept {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.tally.iter().try_for_each(|(what, count)| writeln!(out, "{count:9}  {what}"))?;
        self.failures.iter().try_for_each(|(seed, violation)| writeln!(out, "seed {seed}: {violation}"))?;
        write!(out, "{} seeds, {} failed", self.seeds, self.failures.len())
    }
}

impl fmt::Display for Played {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.trace.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        self.violation.iter().try_for_each(|violation| writeln!(out, "\nseed {}: {violation}", self.seed))?;
        write!(out, "replay: SEED={} cargo test --test simulation promises_hold", self.seed)
    }
}
