//! The first half of a round: from the agenda, through the reads that its steps need, to a wave's exact writes.

use chrono::TimeDelta;

use super::{Pass, TipParts};
use crate::io::journal::Intent;
use crate::io::wordpress::Write;
use crate::jobs::publish::agenda::LookAhead;
use crate::jobs::publish::pace::Pace;
use crate::jobs::publish::prepare;
use crate::jobs::publish::survey::Surveyed;
use crate::model::ids::PostId;
use crate::model::plan::{Step, World};
use crate::support::clock::Time;
use crate::support::problem::Result;

/// A site that asks for a longer pause is left to a later run.
const LONGEST_PAUSE: TimeDelta = TimeDelta::minutes(2);
/// Servers whose clocks differ could have a run plan again for ever.
const MAX_CORRECTIONS: usize = 10;

pub enum Planned {
    Wave(Vec<Step>, Vec<Intent<Write>>),
    /// What was learned on the way calls for another plan.
    Outdated,
    Nothing,
}

impl Pass<'_, '_> {
    pub(super) async fn plan(&mut self, pace: &Pace, look_ahead: Option<LookAhead>) -> Result<Planned> {
        let (skew, has_reserve) = (self.runner.clocks.skew(), !self.reserve.is_empty());
        let TipParts { agenda, survey, .. } = &mut self.parts;
        // Planned now, such a post could lose a link, or miss a page that takes its address.
        let awaits_reserve = |world: &World, post: &PostId| {
            has_reserve && (world.rests_on_open_write(post) || survey.may_be_shadowed(post))
        };
        let steps = match self.runner.summary.halted {
            Some(_) => Vec::new(),
            None => agenda.next_steps(self.runner, pace, look_ahead, &self.keys.replays(), awaits_reserve),
        };
        if self.parts.approvals.confirm(self.runner, &steps, look_ahead).await {
            self.parts.agenda.take_back(steps.iter().map(|step| &step.post));
            return Ok(Planned::Outdated);
        }
        // Any pause comes before the record, since a record's time to be sent is short.
        if let Some(resume) = self.resume_time(&steps, pace) {
            if resume - self.runner.clock.now() > LONGEST_PAUSE {
                let why = format!("the site asked for no writes before {}", resume.format("%F %T UTC"));
                self.runner.summary.halted = Some(why);
                return Ok(Planned::Outdated);
            }
            if has_reserve {
                self.parts.agenda.take_back(steps.iter().map(|step| &step.post));
                return Ok(Planned::Outdated);
            }
            self.runner.interrupt.pause(self.runner.clock.sleep_until(resume)).await;
            self.runner.check_may_go_on()?;
        }
        let TipParts { survey, directory, .. } = &mut self.parts;
        let Surveyed { outdated, leads } =
            survey.read(self.runner, directory, &mut self.keys, &steps).await?;
        if !leads.suspects.is_empty() {
            return self.review(leads).await.map(|()| Planned::Outdated);
        }
        // The steps were planned by a clock that the site's replies have since corrected.
        if (self.runner.clocks.skew() - skew).abs() > TimeDelta::seconds(1) {
            self.corrections += 1;
            if self.corrections > MAX_CORRECTIONS {
                self.runner.summary.halted =
                    Some("the site's replies disagree on what time its clock shows".to_owned());
            }
            return Ok(Planned::Outdated);
        }
        let standing = Vec::from_iter(steps.iter().filter(|step| !outdated.contains(&step.post)));
        let intents = prepare::intents(self.runner, &self.parts.directory, &standing, &self.reserve).await?;
        // An open operation that this wave does not repeat could still arrive, so its key is closed.
        let unused = self.keys.take_replays_not_in(&intents);
        if !unused.is_empty() {
            if let Err(unreadable) = self.close(&unused).await {
                self.runner.summary.halted = Some(unreadable.cause);
            }
            return Ok(Planned::Outdated);
        }
        Ok(match (steps.is_empty(), intents.is_empty()) {
            (_, false) => Planned::Wave(steps, intents),
            (false, true) => Planned::Outdated,
            (true, true) => Planned::Nothing,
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
}
