//! Picks each wave's steps, earliest slot first, without planning every post for every wave.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use chrono::TimeDelta;
use rayon::prelude::*;

use super::pace::Pace;
use super::runner::Runner;
use crate::model::ids::{PostId, RecordId};
use crate::model::ledger::Kind;
use crate::model::plan::{self, Conflicts, Step, World};
use crate::support::clock::Time;

/// Under `--wait`, a publish is recorded shortly before its slot, so that it can leave on the second.
#[derive(Clone, Copy)]
pub struct LookAhead {
    pub lead: Duration,
    /// The end of the wait.
    pub last_slot: Time,
}

impl LookAhead {
    pub fn horizon(self, now: Time) -> Time {
        (now + self.lead).min(self.last_slot).max(now)
    }
}

#[derive(Default)]
pub struct Agenda {
    /// The posts that had a step when all were last planned, each with about how many writes it still needs.
    posts: VecDeque<(PostId, usize)>,
    conflicts: Conflicts,
    /// The posts that were given their take-down although they were set aside, which happens once.
    excepted: BTreeSet<PostId>,
}

impl Agenda {
    /// Not even a take-down is tried for these posts, which are set aside.
    pub fn pass_over(&mut self, posts: BTreeSet<PostId>) {
        self.excepted.extend(posts);
    }

    /// These posts' steps were not tried, so a take-down among them may be given again.
    pub fn take_back<'p>(&mut self, posts: impl IntoIterator<Item = &'p PostId>) {
        posts.into_iter().for_each(|post| _ = self.excepted.remove(post));
    }

    /// `replays` are the open operations that may be sent again. A post that `must_wait` keeps its place.
    pub fn next_steps(
        &mut self,
        runner: &Runner,
        pace: &Pace,
        look_ahead: Option<LookAhead>,
        replays: &BTreeSet<RecordId>,
        must_wait: impl Fn(&World, &PostId) -> bool,
    ) -> Vec<Step> {
        let (mut world, summary) = (runner.journal.world(), &runner.summary);
        if let Some(ahead) = look_ahead {
            world.horizon = ahead.horizon(world.now);
        }
        let set_aside = summary.problems.keys().chain(summary.left.keys()).cloned().collect();
        let world = World { set_aside: &set_aside, ..world };
        let (clocks, mut excepted) = (&runner.clocks, std::mem::take(&mut self.excepted));
        let (is_far_off, own_time) =
            (clocks.is_far_off(), (clocks.skew() > TimeDelta::zero()).then(|| clocks.own()));
        let is_set_aside = |post: &PostId| set_aside.contains(post);
        // The world has the site's time. If the runner's is earlier, a slot must wait for that too.
        let is_early = |step: &Step| {
            world.post(&step.post).zip(own_time).is_some_and(|(post, own)| {
                let shows = step.kind == Kind::Publish || !post.terms.is_empty();
                shows && post.timing.instant().is_some_and(|slot| own < slot && slot <= world.horizon)
            })
        };
        let expires_later =
            |step: &Step| own_time.zip(step.not_before).is_some_and(|(own, expires)| own < expires);
        let step_of = |post: &PostId, conflicts: &Conflicts| {
            world.verdict_replaying(post, conflicts, replays).step.filter(|step| {
                match step.kind.takes_down() {
                    true => (!is_set_aside(post) || !excepted.contains(post)) && !expires_later(step),
                    false => !is_set_aside(post) && !is_far_off && !is_early(step),
                }
            })
        };
        let mut steps = self.fill_wave(&world, pace, step_of, &must_wait);
        if self.posts.len() == steps.len() {
            // There is room, and the last wave may have unblocked posts that were passed over.
            *self = Self::of(&world, step_of);
            steps = self.fill_wave(&world, pace, step_of, &must_wait);
        }
        excepted.extend(steps.iter().map(|step| &step.post).filter(|post| is_set_aside(post)).cloned());
        self.excepted = excepted;
        // A wave can be cut short, so what is most urgent comes first.
        steps.sort_by_key(|step| (step.not_before.filter(|&it| it > world.now), !step.kind.takes_down()));
        steps
    }

    /// An estimate, for showing progress.
    pub fn writes_left(&self) -> usize {
        self.posts.iter().map(|(_, writes)| writes).sum()
    }

    fn of(world: &World, step_of: impl Fn(&PostId, &Conflicts) -> Option<Step> + Sync) -> Self {
        let conflicts = plan::conflicts(world);
        let with_step = |id: &PostId| Some((id.clone(), writes_until_done(world, &step_of(id, &conflicts)?)));
        let mut posts: Vec<_> = world.ids().into_par_iter().filter_map(with_step).collect();
        posts.sort_by_cached_key(|(id, _)| {
            world.post(id).and_then(|post| post.timing.instant()).unwrap_or(world.now)
        });
        Self { posts: posts.into(), conflicts, excepted: BTreeSet::new() }
    }

    /// The posts that have a step stay at the front, since they may have another afterwards.
    fn fill_wave(
        &mut self,
        world: &World,
        pace: &Pace,
        step_of: impl Fn(&PostId, &Conflicts) -> Option<Step>,
        must_wait: impl Fn(&World, &PostId) -> bool,
    ) -> Vec<Step> {
        let (mut steps, mut staying, mut writes, mut room) = (Vec::new(), Vec::new(), 0, usize::MAX);
        while writes < room
            && let Some((post, left)) = self.posts.pop_front()
        {
            if must_wait(world, &post) {
                staying.push((post, left));
            } else if let Some(step) = step_of(&post, &self.conflicts) {
                writes += step.uploads.len().max(1);
                room = room.min(pace.room_for(step.kind));
                staying.push((post, writes_until_done(world, &step)));
                steps.push(step);
            }
        }
        staying.into_iter().rev().for_each(|post| self.posts.push_front(post));
        steps
    }
}

/// The step, its uploads, and the writes that usually follow it in the same run.
fn writes_until_done(world: &World, step: &Step) -> usize {
    let is_draft = !step.is_public(world.ledger.binding(&step.post)) && !step.kind.takes_down();
    let Some(post) = world.post(&step.post).filter(|_| is_draft) else { return 1 + step.uploads.len() };
    let uploads = world.missing_uploads(post).count();
    let needs_update = step.kind == Kind::Create && (uploads > 0 || post.links().next().is_some());
    let is_due = plan::wanted::is_due(post, step.slot, world.now);
    1 + uploads + usize::from(needs_update) + usize::from(is_due)
}
