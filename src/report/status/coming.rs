//! What will happen to posts if nobody does anything.

use super::PostStatus;
use crate::model::ledger::Kind;
use crate::support::clock::Time;

pub struct Event<'a> {
    /// `None` for the next run.
    pub at: Option<Time>,
    pub what: &'static str,
    pub post: &'a PostStatus,
}

/// Soonest first.
pub fn events(posts: &[PostStatus], now: Time) -> Vec<Event<'_>> {
    let of_post = |post| [next_change(post, now), expiry(post)];
    let mut events = Vec::from_iter(posts.iter().flat_map(of_post).flatten());
    events.sort_by_key(|event| event.at);
    events
}

fn expiry(post: &PostStatus) -> Option<Event<'_>> {
    Some(Event { at: Some(post.editorial.coming_expiry()?), what: "expires", post })
}

/// The writes that only ready a timed post's draft go unsaid.
fn next_change(post: &PostStatus, now: Time) -> Option<Event<'_>> {
    let is_free = post.stop.is_none() && post.problems.is_empty();
    let (at, what) = match (post.editorial.goes_live.filter(|_| is_free), post.next) {
        (Some(at), _) if post.editorial.private => (Some(at), "goes private"),
        (Some(at), _) => (Some(at), "goes live"),
        (None, Some(Kind::Unpublish)) => (None, "comes down"),
        (None, Some(Kind::Unschedule)) => (None, "unscheduled"),
        (None, Some(_)) if post.editorial.is_live => (None, "changes"),
        (None, Some(_)) => (None, "draft saved"),
        (None, None) => return None,
    };
    Some(Event { at: at.filter(|at| *at > now), what, post })
}
