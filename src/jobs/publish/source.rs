//! What a write tells the plugin of its post, for wp-admin.

use super::runner::Runner;
use crate::io::wordpress::Source;
use crate::model::ledger::Kind;
use crate::model::plan::Step;
use crate::support::clock::Time;

pub fn of(runner: &Runner, step: &Step) -> Option<Source> {
    let world = runner.journal.world();
    let post = world.post(&step.post)?;
    let is_planned = |slot: &Time| match step.kind {
        Kind::Unschedule => false,
        Kind::Unpublish => *slot > world.now,
        _ => true,
    };
    Source::new(&post.path, step.slot.filter(|slot| post.goes_live() && is_planned(slot)))
}
