//! The second half of a round: a wave is recorded and sent, and what it leaves in doubt is read.

use std::collections::BTreeSet;

use super::{Pass, Round};
use crate::io::journal::{Intent, Saved};
use crate::io::wordpress::Write;
use crate::jobs::publish::dispatch::{self, Halt, WaveReport};
use crate::jobs::publish::instalments::Instalments;
use crate::jobs::publish::pace::Pace;
use crate::jobs::publish::runner::Leads;
use crate::jobs::publish::{slugs, words};
use crate::model::ids::PostId;
use crate::model::plan::Step;
use crate::support::clock::Time;
use crate::support::problem::Result;

impl Pass<'_, '_> {
    /// `began` is when the wave was planned, on the runner's clock.
    pub(super) async fn send_wave(
        &mut self,
        steps: &[Step],
        intents: Vec<Intent<Write>>,
        pace: &mut Pace,
        began: Time,
    ) -> Result<Round> {
        let done = self.runner.summary.done.len();
        let terms = intents.iter().filter(|intent| intent.operation.term.is_some()).count();
        let expected = done + terms + self.parts.agenda.writes_left();
        if !intents.is_empty() {
            self.runner.doing(&words::of_wave(intents.iter().map(|intent| &intent.operation)));
        }
        self.runner.count(done, expected);
        let order = Vec::from_iter(intents.iter().map(|intent| intent.operation.post.clone()));
        let reserve = std::mem::take(&mut self.reserve);
        let mut posts = BTreeSet::from_iter(reserve.iter().map(|item| item.operation().post.clone()));
        let mut instalments = Instalments::new(self.runner, intents, self.keys.retention(), pace);
        let (mut report, leads) =
            dispatch::send(self.runner, pace, &mut instalments, reserve, expected).await;
        self.reserve = std::mem::take(&mut report.reserve);
        if instalments.recorded() > 0 {
            self.keys.forget_replays();
            posts.extend(order.iter().cloned());
        } else if instalments.is_overtaken && posts.is_empty() {
            return Ok(Round::Overtaken);
        }
        self.reserve.iter().for_each(|item| _ = posts.remove(&item.operation().post));
        pace.measure(instalments.recorded(), self.runner.clocks.since(began));
        if instalments.is_outdated(self.runner) {
            self.parts.forget_unrecorded();
        }
        let (recorded, postponed) = order.split_at(instalments.recorded());
        let recorded = BTreeSet::from_iter(recorded);
        self.parts.survey.postpone(steps.iter().map(|step| &step.post).filter(|it| !recorded.contains(it)));
        self.parts.agenda.take_back(postponed);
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
}
