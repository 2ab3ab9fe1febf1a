//! Shows the checker every post as `status` would, once the runs have caught up.

use std::collections::BTreeSet;

use slotpress::model::ids::PostId;
use slotpress::model::ledger::{Attempt, Fate, Kind, Operation, Reason};
use slotpress::model::plan::{self, Blocker, Hold, Stop, Wait};
use slotpress::report::status::PostStatus;

use super::troubles;
use crate::checker::Verdict;
use crate::people::article::Articles;
use crate::people::operators::Checkout;
use crate::world::World;

/// Checks every post that no lasting fault concerns, and gives those that need a person.
pub fn check_all<'a>(world: &'a World, checkout: &'a Checkout) -> Verdict<Vec<(&'a PostId, Stop<'a>)>> {
    check_schedule(world, checkout)?;
    let (view, troubled) = (checkout.view(world), troubles::posts(world, checkout));
    let (conflicts, articles) = (plan::conflicts(&view), &checkout.commit.articles);
    let (checker, site) = (world.checker.borrow(), world.site.borrow());
    let bindings = &|id: &PostId| Some(checkout.ledger.binding(id)?.remote_id.0);
    let (mut stopped, mut others) = (Vec::new(), Vec::new());
    for id in view.ids().into_iter().filter(|id| !troubled.contains(*id)) {
        let (status, verdict) = (PostStatus::of(&view, id, &conflicts), view.verdict(id, &conflicts));
        if status.stray.is_some() {
            world.count("stop stray");
        }
        let Some(stop) = verdict.stop.filter(|stop| !matches!(stop, Stop::Waiting(_))) else {
            let changed = view.site_changes(id);
            match checkout.ledger.history(id).finding(Reason::Drift).filter(|_| !changed.is_empty()) {
                // `reconcile` asks for one of the remedies of a hold.
                Some(drift) => {
                    if status.stop.is_none() && status.next.is_none() {
                        checker.see_free_change(id, &changed, bindings, &site)?;
                    }
                    world.count("ends with a change that holds nothing");
                    stopped.push((id, Stop::Held(Hold::Found(Blocker::Drift, drift))));
                }
                None => others.extend(articles.contains_key(id).then_some(status)),
            }
            continue;
        };
        let reason = status.stop.map_or("broken", |explanation| explanation.reason);
        world.note(|| format!("{id} is stopped: {reason} {:?}", status.problems));
        let cause = checker.see_stop(id, &stop, bindings, &site, world.now())?;
        world.count(format!("stop {reason}"));
        world.count(format!("cause of {reason}: {cause}"));
        stopped.push((id, stop));
    }
    let obstacles = BTreeSet::from_iter(stopped.iter().map(|(id, _)| *id).chain(&troubled));
    for status in others {
        let has_work_left = status.stop.is_some() || status.next.is_some();
        let awaited = match view.verdict(&status.id, &conflicts).stop {
            Some(Stop::Waiting(Wait::Parent(other) | Wait::Post(other))) => {
                checker.waits_for_parent(&status.id, other, bindings, &site).then_some("its parent")
            }
            Some(Stop::Waiting(Wait::AcceptedLink(other))) => {
                checker.waits_for_link(&status.id, other, bindings, &site).then_some("an accepted link")
            }
            _ => None,
        };
        if let Some(awaited) = awaited {
            world.count(format!("ends waiting for {awaited}"));
            continue;
        }
        if has_work_left && may_wait(&status.id, &obstacles, checkout) {
            world.count("ends waiting for a stopped post");
            continue;
        }
        checker.see_result(&status.id, &obstacles, bindings, &site, world.now())?;
        world.count(format!("ends {}", status.state.name()));
        features(&status.id, articles)
            .for_each(|it| world.count(format!("ends {} {it}", status.state.name())));
    }
    Ok(stopped)
}

/// Whether a post needs the draft of one of these, or an upload or a term that is open or rejected for one of them.
fn may_wait(post: &PostId, obstacles: &BTreeSet<&PostId>, checkout: &Checkout) -> bool {
    let articles = &checkout.commit.articles;
    let mut needed = BTreeSet::from([post]);
    for _ in 0..articles.len() {
        needed.extend(Vec::from_iter(
            needed.iter().filter_map(|id| articles.get(*id)).flat_map(|it| it.needs()),
        ));
    }
    let begun = obstacles.iter().flat_map(|id| checkout.ledger.history(id).operations());
    let is_rejected =
        |it: &Operation| it.attempts.last().and_then(Attempt::fate) == Some(Fate::RejectedForGood);
    let begun = begun.filter(|it| it.open_attempt().is_some() || is_rejected(it));
    let mut begun = begun
        .flat_map(|it| it.upload.iter().map(|file| &file.path).chain(it.term.iter().map(|term| &term.name)));
    let is_needed = |name: &String| {
        let mut needers = needed.iter().filter_map(|id| articles.get(*id));
        needers.any(|it| {
            it.image.is_some_and(|image| name.ends_with(image)) || it.terms().any(|term| term == name)
        })
    };
    begun.any(is_needed) || !needed.is_disjoint(obstacles)
}

fn features(post: &PostId, articles: &Articles) -> impl Iterator<Item = &'static str> {
    let article = &articles[post];
    let features = [
        (article.is_page, "as a page"),
        (article.parent.is_some(), "under a parent"),
        (article.is_private, "as private"),
        (article.is_protected, "as protected"),
        (!article.categories.is_empty(), "in a category"),
        (article.expires.is_some(), "with an expiry"),
        (article.link.is_some(), "with a link"),
    ];
    features.into_iter().filter_map(|(has_it, name)| has_it.then_some(name))
}

/// Only a post that is reported as impossible to unschedule may stay scheduled against git.
pub fn check_schedule(world: &World, checkout: &Checkout) -> Verdict {
    let view = checkout.view(world);
    let conflicts = plan::conflicts(&view);
    let is_given_up = |id: &&PostId| {
        matches!(view.verdict(id, &conflicts).stop, Some(Stop::Failed(tried, _) | Stop::Held(Hold::Budget(tried, _)))
            if tried.kind == Kind::Unschedule)
    };
    let mut stuck = troubles::posts(world, checkout);
    stuck.extend(view.ids().into_iter().filter(is_given_up).cloned());
    world.checker.borrow().see_schedule(&world.site.borrow(), &stuck)
}
