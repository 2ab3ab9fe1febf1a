//! New ids that have the body of a post whose file is gone. An explicit `id` passes the check for renames,
//! and would publish that text a second time, or free it of its hold.

use std::collections::HashMap;

use crate::jobs::plan::Base;
use crate::model::content::body_hash;
use crate::model::ids::PostId;
use crate::model::plan::World;

/// For each new post of a site that has a removed post's body, the id of that one.
pub fn of_removed_posts<'a>(world: &World<'a>, base: Option<&'a Base>) -> HashMap<&'a PostId, &'a PostId> {
    let recorded =
        world.ledger.histories().filter(|(id, _)| world.is_removed(id)).flat_map(|(id, history)| {
            let sent = history.operations().map(|operation| &operation.about);
            let held = history.holds().filter_map(|hold| hold.about.as_deref());
            history
                .about()
                .into_iter()
                .chain(sent)
                .chain(held)
                .map(move |about| (about.body_hash.as_str(), id))
        });
    let at_base = base.into_iter().flat_map(|base| base.content.posts.values());
    let filed = at_base.filter(|post| post.is_for(&world.site.name) && world.is_removed(&post.id));
    let mut removed: HashMap<_, _> =
        recorded.chain(filed.map(|post| (post.body_hash.as_str(), &post.id))).collect();
    removed.remove(body_hash("").as_str());
    let new = world.posts().filter(|post| world.ledger.history(&post.id).about().is_none());
    new.filter_map(|post| Some((&post.id, *removed.get(post.body_hash.as_str())?))).collect()
}
