//! The tour. Each step checks what happened before it says so.

pub mod narration;

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::TimeDelta;

use crate::io::git::Change;
use crate::io::http::Http;
use crate::jobs::publish::Connection;
use crate::model::plan::State;
use crate::report::run::RunReport;
use crate::sandbox::demo::narration::Line::{self, Command, Heading, Listing, Prose};
use crate::sandbox::scratch::{Scratch, WoundClock, stand_in_credentials};
use crate::sandbox::{Fault, Proxy, Served, StandIn, WriteKind, serve};
use crate::support::clock::Clock;
use crate::support::interrupt::Interrupt;
use crate::support::problem::{Problem, Result};
use crate::support::text::{count, pad};

struct Sample {
    id: &'static str,
    title: &'static str,
    /// Days from today, and the time of day.
    slot: (i64, &'static str),
}

const DUE: Sample = Sample { id: "morning-brief", title: "Morning brief", slot: (-2, "07:30") };
const NOT_DUE: Sample = Sample { id: "week-ahead", title: "The week ahead", slot: (2, "07:30") };
const REPLY_LOST: Sample = Sample { id: "market-close", title: "Market close", slot: (-2, "14:30") };
const REQUEST_LOST: Sample = Sample { id: "rate-decision", title: "The rate decision", slot: (-1, "07:30") };
const SAMPLES: [Sample; 4] = [DUE, NOT_DUE, REPLY_LOST, REQUEST_LOST];

pub struct Demo<'a> {
    pub scratch: Scratch,
    proxy: Proxy,
    served: Served,
    connection: Connection,
    /// The writes whose record was on the remote when they reached the proxy.
    recorded_first: Arc<AtomicUsize>,
    tell: &'a dyn Fn(Line),
}

impl<'a> Demo<'a> {
    pub fn set_up(interrupt: Interrupt, tell: &'a dyn Fn(Line)) -> Result<Self> {
        let served = serve(StandIn::new())?;
        let proxy = Proxy::keeping_host(served.url())?;
        let scratch = Scratch::create(proxy.url(), WoundClock::hasty(), interrupt)?;
        let connection: Connection = (
            stand_in_credentials(&scratch.site)?,
            Rc::new(Http::new(&scratch.site.url, scratch.site.timeout)),
        );
        let recorded_first = Arc::new(AtomicUsize::new(0));
        let (git, tally) = (scratch.git.clone(), Arc::clone(&recorded_first));
        proxy.watch(move |call| {
            let keys = call.writes.iter().filter_map(|write| write.key.as_deref());
            tally.fetch_add(keys.filter(|key| git.remote_ledger_has(key)).count(), Ordering::SeqCst);
        });
        Ok(Self { scratch, proxy, served, connection, recorded_first, tell })
    }

    pub async fn tour(&self) -> Result<()> {
        (self.tell)(Heading("slotpress: record first, never twice"));
        self.say(
            "This tour runs the real publisher against a scratch git remote and a stand-in WordPress, \
             with a proxy between them that breaks things on purpose.",
        );
        self.publish_as_usual().await?;
        self.lose_a_reply().await?;
        self.lose_a_request().await?;
        self.end_the_hold().await?;
        self.count_posts()?;
        (self.tell)(Heading("6. The audit trail is git's own"));
        (self.tell)(Command("git log --reverse", &self.scratch.git.log()?));
        Ok(())
    }

    async fn publish_as_usual(&self) -> Result<()> {
        (self.tell)(Heading("1. Merge, and publish"));
        self.say("A post is a Markdown file with a slot. Two are merged: one is due, and one is not.");
        self.merge(&[DUE, NOT_DUE])?;
        let due = self.file(&DUE);
        (self.tell)(Command(&format!("cat {}", due.path), &due.text));
        let run = self.publish().await?;
        expect_state(&run, &DUE, State::Published)?;
        expect_state(&run, &NOT_DUE, State::Draft)?;
        self.say(&format!("`{}` is a plain draft until its slot, so it can still be stopped.", NOT_DUE.id));
        Ok(())
    }

    async fn lose_a_reply(&self) -> Result<()> {
        (self.tell)(Heading("2. A reply is lost"));
        self.say(&format!(
            "`{}` is merged. The proxy will pass its create on, and answer 504 in place of WordPress. \
             A client that retried would make a second post.",
            REPLY_LOST.id
        ));
        self.merge(&[REPLY_LOST])?;
        self.proxy.once(WriteKind::Create, Fault::LoseReply);
        expect_state(&self.publish().await?, &REPLY_LOST, State::Published)?;
        self.expect_creates(&REPLY_LOST, 1, 1)?;
        self.say(
            "slotpress sent the create once. It then read the site, found exactly that draft, and went on.",
        );
        Ok(())
    }

    async fn lose_a_request(&self) -> Result<()> {
        (self.tell)(Heading("3. A request is lost"));
        self.say(&format!(
            "`{}` is merged. Its create gets the same 504, but this time WordPress never sees it.",
            REQUEST_LOST.id
        ));
        self.merge(&[REQUEST_LOST])?;
        self.proxy.once(WriteKind::Create, Fault::Swallow);
        expect_state(&self.scratch.publish(&self.connection).await?, &REQUEST_LOST, State::Pending)?;
        self.say(&format!(
            "The run finds no draft. That proves nothing, as PHP may still be at work, so the post is \
             pending. We wind the clock on by {}, and the next run looks again.",
            humantime::format_duration(self.scratch.site.settle)
        ));
        self.scratch.let_settle();
        let run = self.scratch.publish(&self.connection).await?;
        (self.tell)(Command("slotpress status", &run.status.overview(self.scratch.clock.now())));
        expect_state(&run, &REQUEST_LOST, State::Held)?;
        self.expect_creates(&REQUEST_LOST, 1, 0)
    }

    async fn end_the_hold(&self) -> Result<()> {
        const REASON: &str = "not on the site, and not in the proxy's log";
        (self.tell)(Heading("4. A person decides"));
        expect(self.copies(&REQUEST_LOST) == 0, "the lost create has made a post")?;
        self.say(
            "slotpress never sends a second create on a guess. An operator checks that the first did not \
             arrive, and says so in a commit, which is reviewed and merged like any other.",
        );
        self.scratch.resolve_absent(&[REQUEST_LOST.id], REASON).await?;
        (self.tell)(Command(
            &format!("slotpress resolve {} --absent --reason \"{REASON}\"", REQUEST_LOST.id),
            "",
        ));
        expect_state(&self.publish().await?, &REQUEST_LOST, State::Published)?;
        self.expect_creates(&REQUEST_LOST, 2, 1)
    }

    fn count_posts(&self) -> Result<()> {
        (self.tell)(Heading("5. Count on the site"));
        let posts = Vec::from_iter(self.served.site().posts().cloned());
        let rows =
            posts.iter().map(|post| format!("#{}  {}  {}\n", post.id, pad(post.status.name(), 7), post.slug));
        (self.tell)(Listing(&rows.collect::<String>()));
        let has_one_each = SAMPLES.iter().all(|sample| self.copies(sample) == 1);
        expect(
            has_one_each && posts.len() == SAMPLES.len(),
            "the site does not have one post for each file",
        )?;
        let writes = self.proxy.writes().iter().filter(|write| write.kind != WriteKind::Other).count();
        expect(self.recorded_first.load(Ordering::SeqCst) == writes, "a write left before its record")?;
        let faults = self.proxy.calls().iter().filter(|call| call.fault.is_some()).count();
        self.say(&format!(
            "{}, {}, {}: no duplicate. Each of the {writes} writes had its record on the git remote \
             before it reached the proxy.",
            count(SAMPLES.len(), "file"),
            count(faults, "fault"),
            count(posts.len(), "post"),
        ));
        Ok(())
    }

    fn say(&self, words: &str) {
        (self.tell)(Prose(words));
    }

    fn file(&self, Sample { id, title, slot: (days, time) }: &Sample) -> Change {
        let day = self.scratch.clock.now().date_naive() + TimeDelta::days(*days);
        let text = format!("---\ntitle: {title}\nslot: {day} {time}\n---\nWhat moved, and **why**.\n");
        Change { path: format!("content/{id}.md"), text }
    }

    fn merge(&self, samples: &[Sample]) -> Result<()> {
        let ids = Vec::from_iter(samples.iter().map(|sample| sample.id));
        let files = Vec::from_iter(samples.iter().map(|sample| self.file(sample)));
        self.scratch.git.merge(&files, &format!("Add {}", ids.join(" and ")))
    }

    async fn publish(&self) -> Result<RunReport> {
        let run = self.scratch.publish(&self.connection).await?;
        (self.tell)(Command("slotpress publish", &run.text()));
        Ok(run)
    }

    /// Counts the post's rows, with any duplicate, to whose slug WordPress adds a suffix.
    fn copies(&self, sample: &Sample) -> usize {
        self.served.site().posts().filter(|post| post.slug.starts_with(sample.id)).count()
    }

    /// Checks how many creates the proxy got for a post, that one met a fault, and how many it passed on.
    fn expect_creates(&self, sample: &Sample, sent: usize, passed_on: usize) -> Result<()> {
        let mut calls = self.proxy.calls();
        calls.retain(|call| call.created_slug() == Some(sample.id));
        let faults = calls.iter().filter(|call| call.fault.is_some()).count();
        let seen = (calls.len(), calls.iter().map(|call| call.forwarded).sum(), faults);
        let trouble = format!("`{}` had {}, of which {} arrived", sample.id, count(seen.0, "create"), seen.1);
        expect(seen == (sent, passed_on, 1), &trouble)
    }
}

fn expect_state(run: &RunReport, sample: &Sample, state: State) -> Result<()> {
    let is_met = run.status.posts.iter().any(|post| post.id == sample.id && post.state == state);
    expect(is_met, &format!("`{}` is not {}\n{}", sample.id, state.name(), run.text().trim_end()))
}

fn expect(is_met: bool, trouble: &str) -> Result<()> {
    let hint = "this is a fault in slotpress; `slotpress demo --keep` keeps the ledger for a report";
    is_met.then_some(()).ok_or_else(|| Problem::new(format!("the tour went wrong: {trouble}")).hint(hint))
}
