//! Approvals, which come late or not at all.

use std::rc::Rc;

use slotpress::model::content::Post;
use slotpress::model::ledger::{Action, Decision};
use slotpress::support::clock::Clock;

use super::operators::{self, Checkout};
use crate::seams::clock::FakeClock;
use crate::world::World;

/// Approves some of the posts that lack an approval.
pub fn review(world: &Rc<World>) {
    if !world.setup.needs_approval || !world.strikes(60) {
        return;
    }
    let checkout = Checkout::of(world);
    for post in checkout.content.posts.values().filter(|_| world.dice.chance(70)) {
        if checkout.ledger.history(&post.id).approvers(&post.content_hash, post.timing.instant()).is_empty() {
            approve(world, post);
        }
    }
}

pub fn approve(world: &Rc<World>, post: &Post) {
    operators::merge(world, approval(post, &FakeClock::exact(world)));
}

pub fn approval(post: &Post, clock: &dyn Clock) -> Decision {
    let answers = vec![post.content_hash.clone()];
    let approval = Decision::new(Action::Approve, &post.id, answers, "approver@example.com", clock);
    Decision { slot: post.timing.instant(), expires: post.expires, ..approval }
}
