//! The part of the calm in which lasting faults still last. They must stop only the posts that they concern.

use std::collections::BTreeSet;
use std::rc::Rc;

use slotpress::model::ids::PostId;
use slotpress::model::plan;
use tokio::time::sleep;

use super::{catch_up, survey};
use crate::checker::{Promise, Verdict, Violation, ensure};
use crate::people::article::Article;
use crate::people::operators::Checkout;
use crate::seams::host::Trouble;
use crate::world::World;

/// Checks the other posts, and then mends the site.
pub async fn outlast(world: &Rc<World>) -> Verdict {
    if world.host.borrow().troubles.is_empty() {
        return Ok(());
    }
    let summary = catch_up(world).await?;
    let checkout = Checkout::of(world);
    let set_aside = summary.problems.keys().chain(summary.left.keys()).cloned().collect();
    let view = plan::World { set_aside: &set_aside, ..checkout.view(world) };
    let conflicts = plan::conflicts(&view);
    let (troubled, mut has_stopped_one) = (posts(world, &checkout), false);
    for post in &troubled {
        let verdict = view.verdict(post, &conflicts);
        let is_named = set_aside.contains(post);
        ensure!(
            is_named || verdict.step.is_none(),
            OnlyItself,
            "`{post}` is stuck, and the run does not say so"
        );
        if is_named || verdict.stop.is_some() {
            world.count("trouble stopped a post");
            has_stopped_one = true;
        }
    }
    if let Err(violation) = survey::check_all(world, &checkout) {
        return Err(Violation::new(Promise::OnlyItself, format!("beside a lasting fault, {violation}")));
    }
    let is_live = |post| checkout.ledger.binding(post).is_some_and(|binding| binding.is_live());
    if has_stopped_one && view.ids().into_iter().any(|post| !troubled.contains(post) && is_live(post)) {
        world.count("trouble left a post to get through");
    }
    world.host.borrow_mut().troubles.clear();
    world.note(|| "the site is mended".to_owned());
    sleep(world.setup.settle * 2).await;
    Ok(())
}

/// The posts that the site's present troubles concern. The checker is told of them.
pub fn posts(world: &World, checkout: &Checkout) -> BTreeSet<PostId> {
    let (host, repository, site) = (world.host.borrow(), world.repository.borrow(), world.site.borrow());
    let concerns = |trouble: &Trouble, id: &PostId, article: &Article| match trouble {
        Trouble::Unservable(row) => {
            let history = checkout.ledger.history(id);
            let named = history
                .binding()
                .map(|it| it.remote_id)
                .into_iter()
                .chain(history.adoption().and_then(|it| it.remote_id));
            named.into_iter().any(|it| it.0 == *row)
                || (history.has_open_operation() && world.checker.borrow().is_own(id, *row))
                || site.post(*row).is_some_and(|row| row.slug.trim_end_matches("__trashed") == article.slug)
        }
        Trouble::RefusedText(text) => article.text == *text,
        Trouble::BlockedRoute("media") => article.image.is_some(),
        Trouble::BlockedRoute("pages") => article.is_page,
        Trouble::BlockedRoute(name) => {
            let row = checkout.ledger.binding(id).and_then(|it| site.post(it.remote_id.0));
            match *name {
                "tags" => !article.tags.is_empty() || row.is_some_and(|row| !row.tags.is_empty()),
                _ => {
                    !article.categories.is_empty()
                        || row.is_some_and(|row| row.categories.iter().any(|id| *id != 1))
                }
            }
        }
    };
    // A write of an earlier version may still be open.
    let versions = repository.commits.iter().filter_map(|it| it.proposal.articles.as_deref()).flatten();
    let troubled = versions.filter(|(id, article)| host.troubles.iter().any(|it| concerns(it, id, article)));
    let troubled = BTreeSet::from_iter(troubled.map(|(id, _)| id.clone()));
    troubled.iter().for_each(|post| world.checker.borrow_mut().see_troubled(post));
    troubled
}
