//! What stops nothing, yet is probably not what a writer expects.

use super::World;
use super::step::{self, Next};
use crate::model::content::{Content, Post};
use crate::support::problem::Problem;

pub fn warnings(world: &World) -> Vec<Problem> {
    let moved = world.posts().filter_map(|post| moved_slot(world, post));
    let general = world.site.timeout_warning().into_iter().chain(super::seo::warning(world, world.posts()));
    general.chain(moved).chain(removed_files(world)).collect()
}

/// The bodies that WordPress would alter for a user without `unfiltered_html`.
pub fn filtered_tags(content: &Content) -> Vec<Problem> {
    let warning = |post: &Post| {
        let tags = Vec::from_iter(post.filtered_tags.iter().map(String::as_str)).join(">, <");
        Problem::new(format!("WordPress strips <{tags}> unless the user may post unfiltered HTML"))
            .in_file(&post.path)
            .hint("`slotpress doctor` tells whether yours may; if not, the post will be held as altered")
    };
    content.posts.values().filter(|post| !post.filtered_tags.is_empty()).map(warning).collect()
}

fn moved_slot(world: &World, post: &Post) -> Option<Problem> {
    let history = world.ledger.history(&post.id);
    let is_ahead = post.timing.instant().is_some_and(|slot| slot > world.now);
    (is_ahead && matches!(step::next(world, post, history, Default::default()), Next::AwaitMovedSlot(_)))
        .then(|| {
            Problem::new(format!(
                "`{}` is live on {} and stays so, though its time is now in the future",
                post.id, world.site.name
            ))
            .in_file(&post.path)
            .at_line(post.timing_line)
            .hint("its changes wait for that time; to take it down until then, set `draft: true`")
        })
}

/// One warning for all, since it lasts as long as the posts do.
fn removed_files(world: &World) -> Option<Problem> {
    const SHOWN: usize = 20;
    let bound = world.ledger.histories().filter(|(_, history)| history.binding().is_some());
    let removed: Vec<_> = bound.filter(|(id, _)| world.is_removed(id)).map(|(id, _)| id.as_str()).collect();
    let (shown, others) = removed.split_at(removed.len().min(SHOWN));
    let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    let cause = format!(
        "left as they are on {}, since their files are gone: {}{more}",
        world.site.name,
        shown.join(", ")
    );
    let hint = "to take one down, restore its file with `draft: true`; to let it go, \
                run `slotpress resolve POST --forget --reason TEXT`";
    (!removed.is_empty()).then(|| Problem::new(cause).hint(hint))
}
