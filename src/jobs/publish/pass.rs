//! One pass of `publish` or `reconcile`: from a fetched tip until nothing is left to do, wave by wave.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::agenda::{Agenda, LookAhead};
use super::approvals::Approvals;
use super::dispatch::{self, Halt, WaveReport};
use super::instalments::Instalments;
use super::keys::{KeysByPost, PluginKeys};
use super::labels::{self, Ask};
use super::pace::Pace;
use super::review::Reviewer;
use super::runner::{Leads, Runner};
use super::survey::{Survey, Surveyed};
use super::{adopt, autosaves, prepare, settle, shadows, slugs, strays, unfiled, unsent, words};
use crate::io::journal::{Intent, Saved};
use crate::io::wordpress::Write;
use crate::model::fields::Field;
use crate::model::ids::PostId;
use crate::model::plan::Step;
use crate::model::site::{Directory, MediaItem};
use crate::model::verify::settle::Standpoint;
use crate::support::clock::Time;
use crate::support::problem::Result;

/// A site that asks for a longer pause is left to a later run.
const LONGEST_PAUSE: TimeDelta = TimeDelta::minutes(2);
/// The fewest waves in a row that may move no post on before the run gives up.
const MIN_FRUITLESS_WAVES: usize = 3;
/// Servers whose clocks differ could have a run plan again for ever.
const MAX_CORRECTIONS: usize = 10;

struct Pass<'r, 'a> {
    runner: &'r mut Runner<'a>,
    /// On the runner's clock, since the site's is not known yet.
    began: Time,
    may_write: bool,
    /// How often a plan was dropped because the site's clock turned out to differ.
    corrections: usize,
    keys: PluginKeys,
    parts: TipParts,
}

/// The parts whose state rests on one fetched tip. They start afresh whenever a push is overtaken.
#[derive(Default)]
struct TipParts {
    agenda: Agenda,
    approvals: Approvals,
    directory: Directory,
    survey: Survey,
    reviewer: Reviewer,
    /// A post has changed its slug, and another may be held for the old one.
    has_freed_slug: bool,
}

impl TipParts {
    /// A ledger that is read again lacks what the run had told it without a record: which uploads are lost, and
    /// which reviews the forge has not confirmed. So both must be asked about again.
    fn forget_unrecorded(&mut self) {
        self.directory.media.clear();
        self.approvals = Approvals::default();
    }
}

/// How one round of the loop ended.
enum Round {
    /// A wave was sent, and it moved some post on or found out why it cannot.
    Progress,
    /// A wave was sent, and left every post where it was.
    Fruitless,
    /// Nothing was sent, but the plan has changed.
    Replan,
    /// The journal has moved to a newer tip.
    Overtaken,
    Done,
}

pub async fn publish(runner: &mut Runner<'_>, pace: &mut Pace, look_ahead: Option<LookAhead>) -> Result<()> {
    (runner.summary.problems, runner.summary.left, runner.summary.halted) = Default::default();
    let mut pass = Pass { may_write: true, ..Pass::begin(runner) };
    pass.inspect().await?;
    let mut fruitless = 0;
    loop {
        pass.runner.check_may_go_on()?;
        match pass.round(pace, look_ahead).await? {
            Round::Progress => fruitless = 0,
            Round::Fruitless => fruitless += 1,
            Round::Replan => {}
            Round::Overtaken => pass.inspect().await?,
            Round::Done => return pass.runner.clocks.problem().map_or(Ok(()), Err),
        }
        if fruitless >= pass.runner.journal.site().attempts.max(MIN_FRUITLESS_WAVES) {
            pass.runner.summary.halted.get_or_insert(format!("{fruitless} waves in a row changed nothing"));
        }
    }
}

pub async fn reconcile(runner: &mut Runner<'_>) -> Result<()> {
    let mut pass = Pass::begin(runner);
    loop {
        pass.inspect().await?;
        pass.parts.reviewer.suspect_every_post(pass.runner);
        pass.review(Leads::default()).await?;
        shadows::sweep(pass.runner).await?;
        strays::find(pass.runner).await?;
        pass.runner.check_may_go_on()?;
        if labels::save_and_send(pass.runner, Ask::Always).await? == Saved::Landed {
            pass.runner.summary.unfiled = unfiled::find(pass.runner).await;
            return Ok(());
        }
    }
}

impl<'r, 'a> Pass<'r, 'a> {
    fn begin(runner: &'r mut Runner<'a>) -> Self {
        runner.attempts.clear();
        runner.client.forget_failures();
        let (keys, parts) = Default::default();
        Self { began: runner.clocks.own(), runner, may_write: false, corrections: 0, keys, parts }
    }

    /// Reads the site for every post that is in doubt or held, and for no other.
    async fn inspect(&mut self) -> Result<()> {
        self.runner.check_may_go_on()?;
        self.parts = TipParts::default();
        self.keys.forget_replays();
        if self.runner.summary.halted.is_some() {
            return Ok(());
        }
        let histories = self.runner.journal.ledger().sound_histories();
        let open = histories.filter(|(_, history)| history.has_open_operation());
        let open = open.map(|(post, _)| post.clone()).collect();
        self.parts.reviewer.suspect_held_posts(self.runner);
        let adopted = adopt::verify_all(self.runner, &mut self.parts.directory).await?;
        self.follow(adopted);
        let settled = self.settle(&open).await?;
        self.review(settled).await?;
        if self.may_write {
            self.parts.agenda.pass_over(unsent::unreadable(self.runner).await?);
        }
        autosaves::recheck(self.runner).await?;
        slugs::recheck_taken(self.runner).await
    }

    async fn round(&mut self, pace: &mut Pace, look_ahead: Option<LookAhead>) -> Result<Round> {
        let (began, skew) = (self.runner.clocks.own(), self.runner.clocks.skew());
        let steps = match self.runner.summary.halted {
            Some(_) => Vec::new(),
            None => self.parts.agenda.next_steps(self.runner, pace, look_ahead, &self.keys.replays()),
        };
        if self.parts.approvals.confirm(self.runner, &steps, look_ahead).await {
            self.parts.agenda.take_back(steps.iter().map(|step| &step.post));
            return Ok(Round::Replan);
        }
        // Any pause comes before the record, since a record's time to be sent is short.
        if let Some(resume) = self.resume_time(&steps, pace) {
            if resume - self.runner.clock.now() > LONGEST_PAUSE {
                let why = format!("the site asked for no writes before {}", resume.format("%F %T UTC"));
                self.runner.summary.halted = Some(why);
                return Ok(Round::Replan);
            }
            self.runner.interrupt.pause(self.runner.clock.sleep_until(resume)).await;
            self.runner.check_may_go_on()?;
        }
        let TipParts { survey, directory, .. } = &mut self.parts;
        let Surveyed { outdated, leads } =
            survey.read(self.runner, directory, &mut self.keys, &steps).await?;
        if !leads.suspects.is_empty() {
            return self.review(leads).await.map(|()| Round::Replan);
        }
        // The steps were planned by a clock that the site's replies have since corrected.
        if (self.runner.clocks.skew() - skew).abs() > TimeDelta::seconds(1) {
            self.corrections += 1;
            if self.corrections > MAX_CORRECTIONS {
                self.runner.summary.halted =
                    Some("the site's replies disagree on what time its clock shows".to_owned());
            }
            return Ok(Round::Replan);
        }
        let standing = Vec::from_iter(steps.iter().filter(|step| !outdated.contains(&step.post)));
        let intents = prepare::intents(self.runner, &self.parts.directory, &standing).await?;
        // An open operation that this wave does not repeat could still arrive, so its key is closed.
        let unused = self.keys.take_replays_not_in(&intents);
        if !unused.is_empty() {
            if let Err(unreadable) = self.close(&unused).await {
                self.runner.summary.halted = Some(unreadable.cause);
            }
            return Ok(Round::Replan);
        }
        if !intents.is_empty() {
            return self.send_wave(&steps, intents, pace, began).await;
        }
        if !steps.is_empty() {
            return Ok(Round::Replan);
        }
        let ask = if self.keys.retention().is_some() { Ask::IfNoneOnRecord } else { Ask::IfChanged };
        Ok(match labels::save_and_send(self.runner, ask).await? {
            Saved::Landed => Round::Done,
            Saved::Overtaken => Round::Overtaken,
        })
    }

    /// Until when a back-off, or a `Retry-After` that any run has recorded, keeps these steps waiting.
    fn resume_time(&self, steps: &[Step], pace: &Pace) -> Option<Time> {
        let asked_for = |step: &Step| {
            let writes = self.runner.journal.ledger().history(&step.post).operations();
            let ends = writes.filter_map(|write| write.attempts.last()?.end());
            // A record from the future means a wrong clock. If it is ours, the first reply corrects it.
            ends.filter(|end| end.at <= self.runner.clock.now() + LONGEST_PAUSE)
                .filter_map(|end| end.retry_at)
                .max()
        };
        let resume = steps.iter().filter_map(asked_for).chain(pace.resume_at).max();
        resume.filter(|&resume| !steps.is_empty() && resume > self.runner.clock.now())
    }

    /// `began` is when the wave was planned, on the runner's clock.
    async fn send_wave(
        &mut self,
        steps: &[Step],
        intents: Vec<Intent<Write>>,
        pace: &mut Pace,
        began: Time,
    ) -> Result<Round> {
        let done = self.runner.summary.done.len();
        let terms = intents.iter().filter(|intent| intent.operation.term.is_some()).count();
        let expected = done + terms + self.parts.agenda.writes_left();
        self.runner.doing(&words::of_wave(intents.iter().map(|intent| &intent.operation)));
        self.runner.count(done, expected);
        let order = Vec::from_iter(intents.iter().map(|intent| intent.operation.post.clone()));
        let mut instalments = Instalments::new(self.runner, intents, self.keys.retention());
        let first = instalments.record_next(self.runner, 0).await?;
        if instalments.is_overtaken {
            return Ok(Round::Overtaken);
        }
        self.keys.forget_replays();
        let (report, leads) = dispatch::send(self.runner, pace, &mut instalments, first, expected).await;
        pace.measure(instalments.recorded(), self.runner.clocks.since(began));
        if instalments.is_outdated(self.runner) {
            self.parts.forget_unrecorded();
        }
        let (recorded, postponed) = order.split_at(instalments.recorded());
        let recorded = BTreeSet::from_iter(recorded);
        self.parts.survey.postpone(steps.iter().map(|step| &step.post).filter(|it| !recorded.contains(it)));
        self.parts.agenda.take_back(postponed);
        let posts = order.into_iter().collect();
        self.follow(leads);
        self.runner.check_may_go_on()?;
        let lost_its_push = match report.halt {
            Some(Halt::Error(problem)) => return Err(problem),
            // What was never sent goes on record before anything else can fail.
            Some(Halt::Outage) => self.runner.journal.save().await? == Saved::Overtaken,
            Some(Halt::Pause) | None => false,
        };
        let round = self.follow_up(&posts, &report).await?;
        Ok(if lost_its_push || instalments.is_overtaken { Round::Overtaken } else { round })
    }

    /// Reads what a wave to these posts has left in doubt.
    async fn follow_up(&mut self, posts: &BTreeSet<PostId>, report: &WaveReport) -> Result<Round> {
        let done_before = self.runner.summary.done.len();
        let settled = async {
            self.close(&report.outdated).await?;
            self.settle(posts).await
        };
        match settled.await {
            Ok(leads) => self.follow(leads),
            Err(unreadable) => {
                self.runner.summary.halted = Some(unreadable.cause);
                return Ok(Round::Fruitless);
            }
        }
        let has_settled = self.runner.summary.done.len() > done_before;
        if matches!(report.halt, Some(Halt::Outage)) && !has_settled && self.keys.replays().is_empty() {
            self.runner.summary.halted = Some("several writes in a row had no usable reply".to_owned());
        }
        if std::mem::take(&mut self.parts.has_freed_slug) {
            slugs::recheck_taken(self.runner).await?;
        }
        let notes_before = self.runner.journal.notes_made();
        self.review(Leads::default()).await?;
        let has_found = self.runner.journal.notes_made() > notes_before;
        Ok(if report.has_progress || has_settled || has_found { Round::Progress } else { Round::Fruitless })
    }

    /// Asks the plugin about these posts' open writes, and reads the site for those that it cannot answer for.
    async fn settle(&mut self, posts: &BTreeSet<PostId>) -> Result<Leads> {
        let mut leads = Leads::default();
        let open = settle::open_operations(self.runner, posts);
        if open.is_empty() {
            return Ok(leads);
        }
        self.runner.client.account().await?;
        let standpoint = Standpoint {
            pass_began: self.began + self.runner.clocks.skew(),
            now: self.runner.clock.now(),
            settle: self.runner.journal.site().settle,
            may_write: self.may_write,
        };
        let by_plugin = self.keys.settle(self.runner, open, standpoint, &mut leads).await?;
        settle::by_reading(self.runner, posts, &by_plugin, standpoint, &mut leads).await?;
        Ok(leads)
    }

    async fn close(&mut self, keys: &KeysByPost) -> Result<()> {
        match self.keys.close(self.runner, keys).await? {
            Some(leads) => self.review(leads).await,
            None => Ok(()),
        }
    }

    async fn review(&mut self, leads: Leads) -> Result<()> {
        self.follow(leads);
        self.parts.reviewer.review(self.runner, &mut self.parts.directory).await
    }

    /// Tells each part what concerns it.
    fn follow(&mut self, Leads { suspects, applied }: Leads) {
        let TipParts { directory, survey, reviewer, has_freed_slug, .. } = &mut self.parts;
        let ledger = self.runner.journal.ledger();
        suspects.into_iter().for_each(|(post, writing)| reviewer.suspect(post, writing));
        for (operation, row) in applied {
            *has_freed_slug |= operation.kind.updates_post() && operation.sent.has(&Field::Slug);
            reviewer.suspect_descendants(self.runner, &operation);
            survey.note_applied(&operation);
            // The next step that needs a changed item reads it again.
            operation.media.iter().for_each(|file| _ = directory.media.remove(&file.hash));
            if let Some((file, binding)) = operation.upload.as_ref().zip(ledger.binding(&operation.post)) {
                let media = ledger.media(&file.hash).cloned();
                let item =
                    media.map(|media| MediaItem { media, attached_to: binding.remote_id, is_hidden: false });
                directory.media.insert(file.hash.clone(), item);
            }
            operation.term.iter().for_each(|term| directory.add_term(term, row));
        }
    }
}
