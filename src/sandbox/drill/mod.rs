//! The drill: 20 jobs through the real engine and the fault proxy, counted at the proxy and on the site.

pub mod evidence;
mod faults;
pub mod jobs;
pub mod sheet;
pub mod signature;
pub mod slot;
mod target;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use self::evidence::{Evidence, FoundPost, Hold, Repeat, Reply, Submission, created_ids};
pub use self::faults::Control;
use self::faults::{Script, Wire};
use self::jobs::Job;
pub use self::target::Target;
use crate::io::http::Transport;
use crate::model::config::Site;
use crate::model::plan::State;
use crate::report::status::PostStatus;
use crate::sandbox::scratch::{Scratch, WoundClock};
use crate::sandbox::{Call, Proxy};
use crate::support::clock::{Clock, SystemClock, Time};
use crate::support::interrupt::Interrupt;
use crate::support::problem::{Context, Problem, Result};
use crate::support::text::count;

/// The client gives up on a stalled create after this many of the site's round trips, within these bounds.
const ROUND_TRIPS: u32 = 4;
const SHORTEST_TIMEOUT: Duration = Duration::from_millis(200);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(10);
const TIMEOUTS_PER_STALL: u64 = 3;
/// On a real site the engine looks for a lost create for two seconds. A delayed one should land later.
const LONGER_THAN_LOOK_UPS_MS: u64 = 3000;
/// A run stops after three unknown outcomes in a row, so the jobs may take several.
const MAX_RUNS: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub hides_plugin: bool,
    pub control: Option<Control>,
}

/// Everything that a finished drill knows.
pub struct Results {
    /// `None` is the embedded site.
    pub url: Option<String>,
    pub options: Options,
    pub began: Time,
    /// How long the plugin keeps a key; `None` without a plugin that enforces.
    pub retention: Option<Duration>,
    pub slug_prefix: String,
    pub config: String,
    pub timeout_ms: u64,
    pub stall_ms: u64,
    pub timeouts: usize,
    pub runs: usize,
    pub evidence: Vec<Evidence>,
    /// A shell command that deletes the drafts from a real site.
    pub removal: Option<String>,
}

struct Drill<'a> {
    target: &'a Target,
    proxy: Proxy,
    scratch: Scratch,
    wire: Rc<Wire>,
    jobs: Vec<Job>,
    holds: BTreeMap<String, Hold>,
    repeats: Vec<(String, Repeat)>,
    /// How many creates without a clear answer have been waited for, so that none is waited for twice.
    waited_for: usize,
    interrupt: Interrupt,
    progress: &'a dyn Fn(&str),
}

/// Runs the drill. If it fails midway, the error's hint has the command that removes the drafts made so far.
pub async fn run(
    target: &Target,
    options: Options,
    interrupt: Interrupt,
    progress: &dyn Fn(&str),
) -> Result<Results> {
    let began = SystemClock.stamp();
    let timeout = (target.round_trip().await? * ROUND_TRIPS).clamp(SHORTEST_TIMEOUT, LONGEST_TIMEOUT);
    let guard = if options.hides_plugin { None } else { target.client.prove_guard().await? };
    let timeout_ms = timeout.as_millis() as u64;
    let stall_ms =
        timeout_ms * TIMEOUTS_PER_STALL + if target.is_embedded() { 0 } else { LONGER_THAN_LOOK_UPS_MS };
    let slug_prefix = fresh_prefix();
    let mut drill =
        Drill::set_up(target, Job::all(&slug_prefix, stall_ms), timeout, options, interrupt, progress)?;
    let worked = drill.work(guard.is_some()).await;
    drill.wait_for_stragglers().await;
    let posts = target.posts(&drill.jobs).await;
    let removal = target.removal(&match &posts {
        Ok(posts) => posts.iter().map(|post| post.id).collect(),
        Err(_) => created_ids(&drill.submissions(|_| true)),
    });
    let posts = worked.and(posts).map_err(|problem| with_removal(problem, removal.as_deref()))?;
    Ok(Results {
        url: (!target.is_embedded()).then(|| target.site.url.to_string()),
        options,
        began,
        retention: guard.map(|guard| guard.retention()),
        slug_prefix,
        config: drill.scratch.config.clone(),
        timeout_ms,
        stall_ms,
        timeouts: drill.wire.timeouts.get(),
        runs: drill.scratch.runs(),
        evidence: drill.jobs.iter().map(|job| drill.evidence(job, &posts)).collect(),
        removal,
    })
}

fn fresh_prefix() -> String {
    format!("slotpress-drill-{}-", &SystemClock.random_hex()[..8])
}

fn with_removal(problem: Problem, removal: Option<&str>) -> Problem {
    let Some(command) = removal else { return problem };
    problem.hint(format!("the drill has left drafts on the site; this removes them:\n{command}"))
}

impl<'a> Drill<'a> {
    fn set_up(
        target: &'a Target,
        jobs: Vec<Job>,
        timeout: Duration,
        options: Options,
        interrupt: Interrupt,
        progress: &'a dyn Fn(&str),
    ) -> Result<Self> {
        let (proxy, script) = (Proxy::start(target.site.url.as_str())?, Script::new(&jobs, options.control));
        script.install(&proxy, options.hides_plugin);
        let clock = if target.is_embedded() { WoundClock::hasty() } else { WoundClock::steady() };
        let scratch = Scratch::create(proxy.url(), clock, interrupt.clone())?;
        scratch.git.merge(&Vec::from_iter(jobs.iter().map(Job::file)), "Add the drill's jobs")?;
        let through_proxy = Site { timeout: target.site.timeout, ..scratch.site.clone() };
        let wire = Rc::new(Wire::new(&through_proxy, timeout, script));
        let (holds, repeats, waited_for) = Default::default();
        Ok(Self { target, proxy, scratch, wire, jobs, holds, repeats, waited_for, interrupt, progress })
    }

    async fn work(&mut self, has_plugin: bool) -> Result<()> {
        (self.progress)(&format!("submitting {}", count(self.jobs.len(), "job")));
        let mut posts = self.publish_until_idle().await?;
        if posts.iter().any(|post| post.stop.is_some()) {
            self.scratch.let_settle();
            let settled = self.publish().await?;
            self.end_holds(&settled).await?;
            posts = self.publish_until_idle().await?;
        }
        (self.progress)("repeating every submission");
        if has_plugin { self.replay_requests().await } else { self.run_again(&posts).await }
    }

    async fn publish(&mut self) -> Result<Vec<PostStatus>> {
        let run = self.scratch.publish(&(self.target.credentials.clone(), self.wire.clone())).await?;
        self.wait_for_stragglers().await;
        Ok(run.status.posts)
    }

    /// Runs as a CI schedule would, until every job is done or a run sends nothing.
    async fn publish_until_idle(&mut self) -> Result<Vec<PostStatus>> {
        loop {
            let sent_before = self.creates().len();
            let posts = self.publish().await?;
            let is_done = posts.iter().all(|post| post.state == State::Draft);
            if is_done || self.creates().len() == sent_before || self.scratch.runs() >= MAX_RUNS {
                return Ok(posts);
            }
        }
    }

    /// Waits for the proxy to finish its delayed calls. If the site gave no clear answer to a create, that
    /// may still land, so this also waits for `settle`.
    async fn wait_for_stragglers(&mut self) {
        self.proxy.wait_idle();
        let in_doubt = self.submissions(|_| true).iter().filter(|it| it.is_in_doubt()).count();
        if in_doubt > std::mem::replace(&mut self.waited_for, in_doubt) {
            let settle = self.target.site.settle;
            let wait = humantime::format_duration(settle);
            (self.progress)(&format!("the site failed on a create that may still land: waiting {wait}"));
            self.interrupt.pause(SystemClock.sleep(settle)).await;
        }
    }

    /// As an operator would: looks at the site, and says "absent" only of what is not there.
    async fn end_holds(&mut self, posts: &[PostStatus]) -> Result<()> {
        const REASON: &str = "drill: nothing is in flight, and the site has no such post";
        let on_site = self.target.posts(&self.jobs).await?;
        for job in &self.jobs {
            let held = posts.iter().find(|post| *post.id == job.id && post.state == State::Held);
            if let Some(stop) = held.and_then(|post| post.stop.as_ref()) {
                let is_absent = stop.reason == "unproved" && !on_site.iter().any(|post| job.owns(&post.slug));
                self.holds.insert(job.id.clone(), Hold { reason: stop.reason, is_ended: is_absent });
            }
        }
        let absent =
            Vec::from_iter(self.holds.iter().filter(|(_, hold)| hold.is_ended).map(|(id, _)| id.as_str()));
        if absent.is_empty() {
            return Ok(());
        }
        (self.progress)(&format!("ending {} as an operator would", count(absent.len(), "hold")));
        self.scratch.resolve_absent(&absent, REASON).await
    }

    /// Sends each create again, byte for byte, and notes what the site says this time.
    async fn replay_requests(&mut self) -> Result<()> {
        let earlier = self.submissions(|_| true);
        for (call, submission) in self.creates().into_iter().zip(&earlier) {
            self.scratch.check_interrupt()?;
            let request = call.request(self.proxy.url()).context("cannot repeat a create")?;
            let has_reply = self.wire.patient.send(request).await.is_ok();
            let again =
                self.submissions(|_| true).pop().filter(|_| has_reply).and_then(|mut it| it.replies.pop());
            let same_id = earlier.iter().filter(|other| other.operation_id == submission.operation_id);
            // While the first is still running, the plugin answers a second with no id.
            let first = same_id.flat_map(|it| &it.replies).find(|reply| reply.id.is_some()).copied();
            let repeat = Repeat { first: first.map(Reply::in_words), again: again.map(Reply::in_words) };
            self.repeats.extend(call.created_slug().map(|job| (job.to_owned(), repeat)));
        }
        Ok(())
    }

    /// Stock WordPress would apply a replay, so here the repeat is another run, which must change nothing.
    async fn run_again(&mut self, before: &[PostStatus]) -> Result<()> {
        let sent_before = self.creates().len();
        let after = self.publish().await?;
        let calls = self.creates();
        let resent = BTreeSet::from_iter(calls[sent_before..].iter().filter_map(Call::created_slug));
        let said = |post: &PostStatus| Reply {
            status: post.state.name().to_owned(),
            id: post.remote_id.map(|row| row.0),
        };
        for post in before {
            let again = after.iter().find(|it| it.id == post.id && !resent.contains(it.id.as_str()));
            self.repeats
                .push((post.id.to_string(), Repeat { first: Some(said(post)), again: again.map(said) }));
        }
        Ok(())
    }

    fn creates(&self) -> Vec<Call> {
        self.proxy.calls().into_iter().filter(|call| call.created_slug().is_some()).collect()
    }

    fn submissions(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Submission> {
        let calls = self.proxy.calls();
        calls
            .iter()
            .filter(|call| call.created_slug().is_some_and(&is_wanted))
            .filter_map(Submission::of)
            .collect()
    }

    fn evidence(&self, job: &Job, on_site: &[FoundPost]) -> Evidence {
        let repeats = self.repeats.iter().filter(|(id, _)| *id == job.id);
        Evidence {
            job: job.clone(),
            submissions: self.submissions(|slug| slug == job.id),
            repeats: repeats.map(|(_, repeat)| repeat.clone()).collect(),
            posts: on_site.iter().filter(|post| job.owns(&post.slug)).cloned().collect(),
            hold: self.holds.get(&job.id).cloned(),
        }
    }
}
