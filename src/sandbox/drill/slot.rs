//! The drill of a slot: the plugin must release one post and keep back another, with no run under way.

use std::rc::Rc;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::json;

use super::Target;
use super::evidence::FoundPost;
use super::jobs::Job;
use crate::io::git::Change;
use crate::io::http::{Http, Transport};
use crate::model::config;
use crate::sandbox::scratch::{Scratch, WoundClock};
use crate::sandbox::{Canned, Fault, Proxy, WriteKind};
use crate::support::clock::{Clock, SystemClock, Time};
use crate::support::interrupt::Interrupt;
use crate::support::problem::{Context, Problem, Result};
use crate::support::text::{BAD, GOOD, STRONG, paint};

/// The slot is this many times the first run's duration away, and a margin for the site's clock.
const RUNS_AHEAD: u32 = 4;
const MARGIN: Duration = Duration::from_secs(3);

#[derive(Serialize)]
pub struct SlotSheet {
    pub passed: bool,
    checks: Vec<Check>,
    rollback: Option<String>,
}

#[derive(Serialize)]
struct Check {
    when: &'static str,
    /// Of the untouched post, and of the edited one.
    expected: [&'static str; 2],
    found: Vec<String>,
}

struct SlotDrill<'a> {
    target: &'a Target,
    proxy: Proxy,
    scratch: Scratch,
    http: Rc<Http>,
    jobs: Vec<Job>,
}

pub async fn run(target: &Target, interrupt: Interrupt, progress: &dyn Fn(&str)) -> Result<SlotSheet> {
    target.client.account().await?;
    if target.client.prove_guard().await?.is_none() || !target.client.plugin_keeps_time() {
        return Err(Problem::new("the site has no plugin that keeps the time")
            .hint("install this version's (`slotpress plugin`), and let it enforce"));
    }
    let proxy = Proxy::start(target.site.url.as_str())?;
    let scratch = Scratch::create(proxy.url(), WoundClock::steady(), interrupt.clone())?;
    let mut jobs = Job::all(&super::fresh_prefix(), 0);
    jobs.truncate(2);
    let http = Rc::new(Http::new(&scratch.site.url, target.site.timeout));
    let drill = SlotDrill { target, proxy, scratch, http, jobs };
    let checks = drill.work(&interrupt, progress).await;
    let rollback = target.removal(&drill.posts().await?.iter().map(|post| post.id).collect());
    let checks = checks.map_err(|problem| super::with_removal(problem, rollback.as_deref()))?;
    Ok(SlotSheet { passed: checks.iter().all(|it| it.found == it.expected), checks, rollback })
}

impl SlotDrill<'_> {
    async fn work(&self, interrupt: &Interrupt, progress: &dyn Fn(&str)) -> Result<Vec<Check>> {
        progress("handing over two private posts");
        let began = Instant::now();
        self.merge(SystemClock.stamp() + Duration::from_hours(24))?;
        self.publish().await?;
        progress("moving their slot, with a reply that gets lost");
        let slot =
            SystemClock.stamp() + MARGIN + Duration::from_secs(began.elapsed().as_secs() + 1) * RUNS_AHEAD;
        self.proxy.once(WriteKind::Update, Fault::ReplaceReply(Canned::error(500, "internal_server_error")));
        self.merge(slot)?;
        let handed_over = self.publish().await?;
        self.edit_second().await?;
        let early = self.statuses().await?;
        if SystemClock.now() >= slot {
            return Err(Problem::new("the slot came before the drill was ready").hint("run it again"));
        }
        progress("waiting for the slot");
        interrupt.pause(SystemClock.sleep_until(slot + MARGIN / 3)).await;
        let check = |when, expected, found| Check { when, expected, found };
        Ok(vec![
            check("after the hand-over, git has", ["scheduled", "scheduled"], handed_over),
            check("before the slot, the site has", ["future", "future"], early),
            check("the first request after it finds", ["private", "future"], self.statuses().await?),
            check("the next run records", ["published", "held"], self.publish().await?),
        ])
    }

    /// Private posts with no terms, so that nothing of them ever shows to a visitor.
    fn merge(&self, slot: Time) -> Result<()> {
        let file = |job: &Job| {
            let Change { path, text } = job.file();
            Change { path, text: text.replace("draft: true", &format!("status: private\ndate: {slot:?}")) }
        };
        let text = format!("{}release = \"wordpress\"\n", self.scratch.config);
        let files = self.jobs.iter().map(file).chain([Change { path: config::FILE.to_owned(), text }]);
        self.scratch.git.merge(&Vec::from_iter(files), "Time the drill's posts")
    }

    /// Gives the state of each post.
    async fn publish(&self) -> Result<Vec<String>> {
        let mut posts =
            self.scratch.publish(&(self.target.credentials.clone(), self.http.clone())).await?.status.posts;
        posts.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(posts.iter().map(|post| post.state.name().to_owned()).collect())
    }

    async fn posts(&self) -> Result<Vec<FoundPost>> {
        let mut posts = self.target.posts(&self.jobs).await?;
        posts.sort_by(|a, b| a.slug.cmp(&b.slug));
        Ok(posts)
    }

    async fn statuses(&self) -> Result<Vec<String>> {
        Ok(self.posts().await?.into_iter().map(|post| post.status).collect())
    }

    /// As an editor would, with no key.
    async fn edit_second(&self) -> Result<()> {
        const FAILED: &str = "cannot edit a post as an editor would";
        let id = self.posts().await?.pop().ok_or_else(|| Problem::new(FAILED))?.id;
        let request = http::Request::post(format!("{}?rest_route=/wp/v2/posts/{id}", self.scratch.site.url));
        let request = self.target.credentials.sign(request).header("content-type", "application/json");
        let body = json!({"content": "Nobody has reviewed this."}).to_string();
        match self.http.send(request.body(body.into()).context(FAILED)?).await {
            Ok(reply) if reply.status().is_success() => Ok(()),
            _ => Err(Problem::new(FAILED)),
        }
    }
}

impl SlotSheet {
    pub fn text(&self) -> String {
        let line = |Check { when, expected, found }: &Check| {
            let note = if *found == *expected {
                String::new()
            } else {
                format!(" (expected {})", expected.join(", "))
            };
            format!("{when:34}{}{note}\n", found.join(", "))
        };
        let verdict = if self.passed { paint(GOOD.bold(), "PASS") } else { paint(BAD.bold(), "FAIL") };
        let removal =
            self.rollback.iter().map(|it| format!("\nTo delete the posts that the drill made:\n\n{it}\n"));
        format!(
            "{}\n\n{}\n{verdict}\n{}",
            paint(STRONG, "Drill of a slot, with one untouched post and one that an editor changes"),
            String::from_iter(self.checks.iter().map(line)),
            String::from_iter(removal)
        )
    }
}
