//! What people do about a stopped post: one of the things that `status` offers.

use std::collections::BTreeSet;
use std::rc::Rc;

use slotpress::model::content::Timing;
use slotpress::model::fields::Field;
use slotpress::model::ids::PostId;
use slotpress::model::ledger::{Action, Reason};
use slotpress::model::plan::{self, Blocker, Hold, Stop};
use slotpress::sandbox::Status;

use crate::checker::{Verdict, ensure};
use crate::people::editors::{self, Edit};
use crate::people::operators::{self, Checkout};
use crate::people::{approvers, authors, pullers};
use crate::storm::Event;
use crate::world::World;

/// The decisions made so far, with what each answered. None may be needed twice.
#[derive(Default)]
pub struct Remedies(BTreeSet<(String, Vec<String>)>);

impl Remedies {
    pub async fn apply(
        &mut self,
        world: &Rc<World>,
        checkout: &Checkout,
        id: &PostId,
        stop: &Stop<'_>,
    ) -> Verdict {
        let may_pull = world.setup.events.contains(&Event::Pull) && world.dice.chance(70);
        match stop {
            Stop::Held(Hold::Found(Blocker::Drift, _)) if may_pull && pullers::pull(world, id).await => {}
            // An earlier remedy of this round may have changed the file.
            Stop::Held(Hold::Approvals { .. }) => {
                Checkout::of(world).content.posts.get(id).inspect(|post| approvers::approve(world, post));
            }
            Stop::Held(Hold::Found(Blocker::Unprotected, _)) => give_password(world, checkout, id),
            _ if self.decide(world, checkout, id, stop)? => {}
            Stop::Held(Hold::Found(Blocker::SlugTaken, _)) | Stop::Broken(_) => mend_file(world, id),
            // After a restore, another post's binding can name the candidate, which then cannot be adopted.
            Stop::Held(Hold::Unproved(..)) if trash_candidates(world, checkout, id) => {}
            _ => ensure!(false, Remedies, "nothing ends `{id}`'s {stop:?}"),
        }
        Ok(())
    }

    /// Says whether there was a decision to make.
    fn decide(&mut self, world: &Rc<World>, checkout: &Checkout, id: &PostId, stop: &Stop) -> Verdict<bool> {
        let (history, owners) = (checkout.ledger.history(id), checkout.ledger.owners());
        let findings = [Reason::Unproved, Reason::SlugTaken].into_iter().filter_map(|it| history.finding(it));
        let candidates = findings.flat_map(|finding| &finding.evidence.candidates);
        let is_there = history
            .finding(Reason::Unproved)
            .is_some_and(|it| !it.evidence.candidates.iter().all(|it| it.is_trashed()));
        let free = world.dice.any(candidates.map(|it| it.id).filter(|row| !owners.contains_key(row)));
        let actions = match stop {
            Stop::Held(Hold::Person(_)) => vec![Action::Release],
            Stop::Broken(problems)
                if problems[0].hint.as_ref().is_some_and(|hint| hint.contains("--forget")) =>
            {
                vec![Action::Forget]
            }
            _ => plan::remedies(Some(stop), history).into_iter().map(|(action, _)| action).collect(),
        };
        // An operator does not call absent what the evidence shows to be there.
        let sound =
            actions.into_iter().filter(|&action| action != Action::Absent || (free.is_none() && !is_there));
        // Nor do they send again, for a third time, what the site keeps storing otherwise.
        let is_futile = matches!(stop, Stop::Held(Hold::Altered(write)) if !write.altered.contains(&Field::Status)
            && history.operations().filter(|it| it.altered == write.altered).count() > 2);
        let sound = sound.filter(|&action| action != Action::Retry || !is_futile);
        let decisions = sound.filter_map(|action| checkout.decide(world, id, action, free));
        let Some(decision) = world.dice.any(decisions) else { return Ok(false) };
        let is_new =
            self.0.insert((format!("{id} {:?} {free:?}", decision.action), decision.answers.clone()));
        ensure!(is_new, Remedies, "`{id}` is still held after --{}", decision.action.name());
        operators::merge(world, decision);
        Ok(true)
    }
}

/// An editor sets one, unless the row is private and so can have none. Then the file stops asking for it.
fn give_password(world: &Rc<World>, checkout: &Checkout, id: &PostId) {
    let row = checkout.ledger.binding(id).and_then(|it| world.site.borrow().post(it.remote_id.0).cloned());
    match row.filter(|row| row.status != Status::Private) {
        Some(row) => editors::edit_row(world, &row, Edit::Password),
        None => mend_file(world, id),
    }
}

/// Gives up whatever could clash: the slug, the claim on a slot, the link, the parent, the password, and a
/// likeness to a removed post.
fn mend_file(world: &Rc<World>, id: &PostId) {
    authors::merge(world, |articles| {
        let Some(article) = articles.get_mut(id) else { return };
        (article.slug, article.has_id_key) = (format!("mended{}", world.serial()), true);
        (article.link, article.parent, article.is_protected) = (None, None, false);
        if let Timing::Slot(time) = article.timing {
            article.timing = Timing::Date(time);
        }
    });
}

/// As the runbook says for copies that nobody wants. Says whether there were any.
fn trash_candidates(world: &World, checkout: &Checkout, id: &PostId) -> bool {
    let finding = checkout.ledger.history(id).finding(Reason::Unproved);
    let candidates = finding.into_iter().flat_map(|it| &it.evidence.candidates).filter(|it| !it.is_trashed());
    let rows = Vec::from_iter(candidates.filter_map(|it| world.site.borrow().post(it.id.0).cloned()));
    rows.iter().for_each(|row| editors::edit_row(world, row, Edit::Trash));
    !rows.is_empty()
}
