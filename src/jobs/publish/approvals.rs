//! With `approvals_from = "reviews"`: no write that needs approval is planned until the forge has been asked.
//!
//! Anyone who can push could have written a review's record. So a record only says when a run need not ask yet.
//! A take-down shows nobody anything, so for one a record also stands in for a forge that does not answer.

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
use crate::model::ledger::Kind;
use crate::model::plan::{self, Hold, Step, Stop, Wait, World};
use crate::support::clock::Time;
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
        let horizon = ahead.map_or(world.horizon, |ahead| ahead.horizon(world.now));
        let mut ids =
            BTreeSet::from_iter(steps.iter().filter(|it| concerns(&world, it)).map(|it| it.post.clone()));
        if !std::mem::replace(&mut self.has_looked_for_stops, true) || steps.is_empty() {
            ids.extend(unapproved(&World { horizon, ..world }));
        }
        ids.retain(|id| self.asked.insert(id.clone()));
        let content = runner.journal.content();
        for post in ids.iter().filter_map(|id| content.posts.get(id)) {
            let answer = self.ask(runner, post, needed).await;
            take_in(runner, post, needed, answer, horizon);
        }
        !ids.is_empty()
    }

    /// The plugin takes a post down with no run to ask, so an expiry's reviews are checked before it is told.
    pub async fn confirm_expiries(runner: &mut Runner<'_>) {
        let (world, content) = (runner.journal.world(), runner.journal.content());
        let needed = world.config.approvals;
        let is_by_review = world.config.approvals_from == ApprovalSource::Reviews && needed > 0;
        let expiring = world.posts().filter(|post| is_by_review && world.coming_expiry(post).is_some());
        let (ids, mut approvals) = (Vec::from_iter(expiring.map(|post| post.id.clone())), Self::default());
        for post in ids.iter().filter_map(|id| content.posts.get(id)) {
            let answer = approvals.ask(runner, post, needed).await;
            take_in(runner, post, needed, answer, post.expires.unwrap_or_default());
        }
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
    let (post, binding) = (world.post(&step.post), world.ledger.binding(&step.post));
    // The forge approved that version's expiry when it approved its going live.
    let is_live_version =
        |post: &Post| binding.is_some_and(|it| it.is_live() && it.about.content_hash == post.content_hash);
    let is_approved_expiry =
        step.kind == Kind::Unpublish && step.not_before.is_some() && post.is_some_and(is_live_version);
    !is_approved_expiry && (step.makes_terms || step.is_public(binding))
        || post.is_some_and(|post| post.goes_live() && world.lacks_approvals(post))
}

/// The posts that only a lack of approvals keeps from their next write, or will keep from expiring.
fn unapproved(world: &World) -> Vec<PostId> {
    let conflicts = plan::conflicts(world);
    let is_stopped = |id: &PostId| {
        let stop = world.verdict(id, &conflicts).stop;
        matches!(stop, Some(Stop::Held(Hold::Approvals { .. }) | Stop::Waiting(Wait::Approvals { .. })))
    };
    // A new `expires` makes no write until its time, and the forge may be down by then.
    let will_expire = |post: &Post| {
        post.expires.is_some()
            && post.goes_live_at(world.now)
            && world.ledger.binding(&post.id).is_some_and(|binding| binding.is_live())
            && world.lacks_approvals(post)
    };
    let is_unapproved = |id: &&PostId| is_stopped(id) || world.post(id).is_some_and(will_expire);
    world.ids().into_par_iter().filter(is_unapproved).cloned().collect()
}

fn take_in(runner: &mut Runner<'_>, post: &Post, needed: usize, answer: Result<Answer>, horizon: Time) {
    let answer = answer.unwrap_or_else(|problem| Answer { gap: Some(problem), ..Answer::default() });
    answer.proofs.iter().for_each(|proof| runner.journal.note_review(&post.id, proof.clone()));
    if answer.tally(post) >= needed {
        return;
    }
    answer.refusals.iter().for_each(|why| runner.say(&visible(&format!("{}: {why}", post.id))));
    match answer.gap {
        None => runner.journal.withdraw_other_reviews(post, &answer.proofs),
        Some(problem) => {
            if post.goes_live_at(horizon) && !runner.journal.world().lacks_approvals(post) {
                runner.journal.doubt_reviews(&post.id);
            }
            let cause = format!("cannot check reviews, so what needs them waits: {}", problem.cause);
            runner.summary.warnings.insert(Problem { cause, ..problem });
        }
    }
}
