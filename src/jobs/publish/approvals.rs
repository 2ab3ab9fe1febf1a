//! With `approvals_from = "reviews"`: no write that needs approval is planned until the forge has been asked.
//!
//! Anyone who can push could have written a review's record. So a record only says when a run need not ask yet.

use std::collections::BTreeSet;
use std::rc::Rc;

use rayon::prelude::*;

use super::ForgeAccess;
use super::agenda::LookAhead;
use super::inquiry::{Answer, Inquiry};
use super::runner::Runner;
use crate::io::forge::Forge;
use crate::io::git::Mainline;
use crate::model::config::ApprovalSource;
use crate::model::content::Post;
use crate::model::ids::PostId;
use crate::model::plan::{self, Hold, Step, Stop, Wait, World};
use crate::support::problem::{Problem, Result};
use crate::support::text::visible;

/// Its state holds for one fetched tip.
#[derive(Default)]
pub struct Approvals {
    asked: BTreeSet<PostId>,
    has_looked_for_stops: bool,
    /// After an error the forge is left alone, so that one outage is waited for once.
    inquiry: Option<Result<Inquiry>>,
}

impl Approvals {
    /// Asks about the posts that `steps` would show or that wait for approval, and brings the ledger into line.
    /// Says whether it asked, for then the steps must be planned again.
    pub async fn confirm(
        &mut self,
        runner: &mut Runner<'_>,
        steps: &[Step],
        ahead: Option<LookAhead>,
    ) -> bool {
        let world = runner.journal.world();
        let needed = world.config.approvals;
        if world.config.approvals_from != ApprovalSource::Reviews
            || needed == 0
            || runner.summary.halted.is_some()
        {
            return false;
        }
        let mut ids =
            BTreeSet::from_iter(steps.iter().filter(|it| concerns(&world, it)).map(|it| it.post.clone()));
        if !std::mem::replace(&mut self.has_looked_for_stops, true) || steps.is_empty() {
            let horizon = ahead.map_or(world.horizon, |ahead| ahead.horizon(world.now));
            ids.extend(stopped(&World { horizon, ..world }));
        }
        ids.retain(|id| self.asked.insert(id.clone()));
        let content = runner.journal.content();
        for post in ids.iter().filter_map(|id| content.posts.get(id)) {
            let answer = self.ask(runner, post, needed).await;
            take_in(runner, post, needed, answer);
        }
        !ids.is_empty()
    }

    async fn ask(&mut self, runner: &Runner<'_>, post: &Post, needed: usize) -> Result<Answer> {
        let inquiry = match self.inquiry.take() {
            Some(inquiry) => inquiry,
            None => open(runner).await,
        };
        let inquiry = self.inquiry.insert(inquiry).as_mut().map_err(|problem| problem.clone())?;
        if runner.interrupt.is_raised() {
            return Err(Problem::new("interrupted"));
        }
        inquiry.about(post, needed).await.inspect_err(|problem| self.inquiry = Some(Err(problem.clone())))
    }
}

async fn open(runner: &Runner<'_>) -> Result<Inquiry> {
    let ForgeAccess { repository, env } =
        runner.forge.ok_or_else(|| Problem::new("this run has no forge"))?;
    let snapshot = runner.journal.snapshot();
    let forge = Forge::find(&snapshot.config, repository, env, Rc::clone(&runner.clock)).await?;
    Ok(Inquiry::new(forge, Mainline::new(repository, snapshot.config.remote.as_deref(), &snapshot.commit)))
}

/// Whether the step rests on approvals, or is the occasion to put its post's on record.
fn concerns(world: &World, step: &Step) -> bool {
    step.makes_terms
        || step.is_public(world.ledger.binding(&step.post))
        || world.post(&step.post).is_some_and(|post| post.goes_live() && world.lacks_approvals(post))
}

/// The posts that only a lack of approvals keeps from their next write.
fn stopped(world: &World) -> Vec<PostId> {
    let conflicts = plan::conflicts(world);
    let is_stopped = |id: &&PostId| {
        let stop = world.verdict(id, &conflicts).stop;
        matches!(stop, Some(Stop::Held(Hold::Approvals { .. }) | Stop::Waiting(Wait::Approvals { .. })))
    };
    world.ids().into_par_iter().filter(is_stopped).cloned().collect()
}

fn take_in(runner: &mut Runner<'_>, post: &Post, needed: usize, answer: Result<Answer>) {
    let answer = answer.unwrap_or_else(|problem| Answer { gap: Some(problem), ..Answer::default() });
    answer.proofs.iter().for_each(|proof| runner.journal.note_review(&post.id, proof.clone()));
    if answer.tally(post) >= needed {
        return;
    }
    answer.refusals.iter().for_each(|why| runner.say(&visible(&format!("{}: {why}", post.id))));
    match answer.gap {
        None => runner.journal.withdraw_other_reviews(post, &answer.proofs),
        Some(problem) => {
            runner.journal.doubt_reviews(&post.id);
            let cause = format!("cannot check reviews, so what needs them waits: {}", problem.cause);
            runner.summary.warnings.insert(Problem { cause, ..problem });
        }
    }
}
