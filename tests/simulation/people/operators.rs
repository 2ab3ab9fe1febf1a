//! Decisions, made on what `status` shows and merged some time later.

use std::rc::Rc;
use std::time::Duration;

use slotpress::model::content::Content;
use slotpress::model::ids::{PostId, RowId};
use slotpress::model::ledger::{Action, Decision, Ledger};
use slotpress::model::{load, plan};

use crate::repository::{Commit, Proposal};
use crate::seams::clock::FakeClock;
use crate::setup::SITE;
use crate::world::World;

const RESOLVES: [Action; 6] =
    [Action::Adopt, Action::Absent, Action::KeepGit, Action::Retry, Action::Accept, Action::Forget];

/// A fresh clone of the remote.
pub struct Checkout {
    pub commit: Rc<Commit>,
    pub content: Content,
    pub ledger: Ledger,
}

impl Checkout {
    pub fn of(world: &World) -> Self {
        let commit = world.repository.borrow().tip();
        let loaded = load::for_site(&*commit.files, &world.config, &world.config.sites[SITE]);
        let (content, ledger) = loaded.expect("files in memory can be listed");
        Self { commit, content, ledger }
    }

    pub fn view<'a>(&'a self, world: &'a World) -> plan::World<'a> {
        plan::World::new(&world.config, &world.config.sites[SITE], &self.content, &self.ledger, world.now())
    }

    /// The decision, if the command would take it. `row` is the one to adopt.
    pub fn decide(
        &self,
        world: &Rc<World>,
        post: &PostId,
        action: Action,
        row: Option<RowId>,
    ) -> Option<Decision> {
        let (view, history) = (self.view(world), self.ledger.history(post));
        let answers = match action {
            Action::Hold => Vec::new(),
            Action::Release => Some(Vec::from_iter(history.holds().map(|hold| hold.id.to_string())))
                .filter(|it| !it.is_empty())?,
            _ => plan::answers(action, view.verdict(post, &plan::conflicts(&view)).stop.as_ref(), history)?,
        };
        let remote_id = if action == Action::Adopt { Some(row?) } else { None };
        let decision = Decision::new(action, post, answers, "operator@example.com", &FakeClock::exact(world));
        Some(Decision { remote_id, ..decision })
    }
}

/// Any decision that the commands would take, wise or not.
pub fn act(world: &Rc<World>) {
    let (dice, checkout) = (&world.dice, Checkout::of(world));
    let row = dice.any(world.site.borrow().posts().map(|row| row.id)).or(Some(999)).map(RowId);
    let mut actions = Vec::from_iter(RESOLVES.into_iter().chain([Action::Hold, Action::Release]));
    // These fit nearly every post, and would crowd out the rest.
    actions
        .retain(|action| !matches!(action, Action::Adopt | Action::Forget | Action::Hold) || dice.chance(30));
    let choices =
        checkout.view(world).ids().into_iter().flat_map(|post| actions.iter().map(move |it| (post, *it)));
    let choices = choices.filter_map(|(post, action)| checkout.decide(world, post, action, row));
    let Some(decision) = dice.any(choices) else { return };
    let review = dice.up_to(dice.pick(&[Duration::ZERO, Duration::from_secs(5), world.setup.settle * 2]));
    let later = Rc::clone(world);
    world.spawn(async move {
        tokio::time::sleep(review).await;
        merge(&later, decision);
    });
}

pub fn merge(world: &World, decision: Decision) {
    world.count(format!("decision {}", decision.action.name()));
    world.commit(Proposal::of_decision(decision));
}
