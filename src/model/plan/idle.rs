//! Whether a run would have nothing to do and nothing to say, and for how long.

use rayon::prelude::*;

use super::{World, conflicts};
use crate::model::ids::PostId;
use crate::model::ledger::Reason;
use crate::support::clock::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Idle {
    /// The next time in any post's file. Nothing else changes a plan while the files stand still.
    pub until: Option<Time>,
}

impl World<'_> {
    pub fn idle(&self) -> Option<Idle> {
        let conflicts = conflicts(self);
        let is_quiet = |id: &&PostId| {
            let (verdict, history) = (self.verdict(id, &conflicts), self.ledger.history(id));
            verdict.step.is_none()
                && verdict.stop.is_none()
                && !self.is_removed(id)
                && !self.needs_second_look(id)
                && !self.post(id).is_some_and(|post| self.needs_review(post))
                && history.finding(Reason::Stray).is_none()
        };
        let is_idle = self.ledger.unreadable().is_empty() && self.ids().par_iter().all(is_quiet);
        let times = self.posts().flat_map(|post| post.timing.instant().into_iter().chain(post.expires));
        is_idle.then(|| Idle { until: times.filter(|&time| time > self.now).min() })
    }
}
