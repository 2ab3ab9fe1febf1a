//! The decisions for a post that the site no longer has.

use super::find::Found;
use super::{Fate, Rebound};
use crate::jobs::sync::Sources;
use crate::model::ledger::{Action, Decision};
use crate::model::plan::{self, Hold, Stop};
use crate::model::verify::rollback;

/// `was_deleted` says that no restore can have lost it.
pub fn forget(
    sources: &Sources,
    Found { post, binding, .. }: &Found,
    was_deleted: bool,
    rebound: &mut Rebound,
) {
    let (world, history) = (sources.world, sources.world.ledger.history(post));
    let decide = |action, answers, why: &str| Decision {
        reason: Some(why.to_owned()),
        ..Decision::new(action, post, answers, sources.by, sources.clock)
    };
    rebound.decisions.push(decide(Action::Forget, vec![history.basis().to_string()], "the site has lost it"));
    let may_go_live = world.post(post).is_none_or(|file| file.goes_live_at(world.now));
    let fate = if world.is_removed(post) {
        Fate::Dropped
    } else if was_deleted || (may_go_live && rollback::taken_down_as(history).is_some()) {
        let hold = decide(Action::Hold, Vec::new(), "somebody took it down or deleted it in WordPress");
        rebound.decisions.push(Decision { about: Some(Box::new(binding.about.clone())), ..hold });
        Fate::KeptDown
    } else {
        let met_slot = binding.about.claim().filter(|_| binding.is_live() && world.config.max_late.is_some());
        let late = met_slot.map(|slot| Stop::Held(Hold::Late(slot)));
        let excuse = late.and_then(|stop| plan::answers(Action::Retry, Some(&stop), history));
        rebound.decisions.extend(excuse.map(|answers| decide(Action::Retry, answers, "it had met its slot")));
        Fate::Forgotten
    };
    rebound.fates.push(((*post).clone(), fate));
}
