//! Picks each wave's steps, earliest slot first, without planning every post for every wave.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::Engine;
use crate::model::plan::{self, Conflicts, Step, World};

/// A killed runner leaves its whole wave unknown.
pub(super) const MAX_WAVE: usize = 300;

#[derive(Default)]
pub(super) struct Agenda {
    /// The posts that had a step when all were last planned.
    posts: VecDeque<String>,
    conflicts: Conflicts,
}

impl Agenda {
    fn of(world: &World, step_of: impl Fn(&str, &Conflicts) -> Option<Step> + Sync) -> Self {
        let conflicts = plan::conflicts(world);
        let mut posts: Vec<_> =
            world.ids().into_par_iter().filter(|id| step_of(id, &conflicts).is_some()).collect();
        posts.sort_by_cached_key(|id| {
            world.post(id).and_then(|post| post.timing.instant()).unwrap_or(world.now)
        });
        Self { posts: posts.into_iter().map(str::to_owned).collect(), conflicts }
    }

    /// Also says whether the wave is full. The posts with a step stay at the front.
    fn take(&mut self, step_of: impl Fn(&str, &Conflicts) -> Option<Step>) -> (Vec<Step>, bool) {
        let (mut steps, mut writes) = (Vec::new(), 0);
        while writes < MAX_WAVE
            && let Some(post) = self.posts.pop_front()
        {
            if let Some(step) = step_of(&post, &self.conflicts) {
                writes += step.uploads.len().max(1);
                steps.push(step);
            }
        }
        steps.iter().rev().for_each(|step| self.posts.push_front(step.post.clone()));
        (steps, writes >= MAX_WAVE)
    }
}

impl Engine<'_> {
    pub(super) fn next_steps(&mut self) -> Vec<Step> {
        let mut world = self.journal.world();
        if let Some((lead, last_slot)) = self.pass.look_ahead {
            world.horizon = (world.now + lead).min(last_slot).max(world.now);
        }
        let (view, summary) = (&mut self.pass.view, &self.summary);
        let replays = view.replays.keys().cloned().collect();
        let step_of = |post: &str, conflicts: &Conflicts| {
            let is_set_aside = summary.problems.contains_key(post) || summary.left.contains_key(post);
            world.verdict_replaying(post, conflicts, &replays).step.filter(|_| !is_set_aside)
        };
        if let (steps, true) = view.agenda.take(step_of) {
            return steps;
        }
        // There is room, and the last wave may have unblocked posts that were passed over.
        view.agenda = Agenda::of(&world, step_of);
        view.agenda.take(step_of).0
    }
}
