//! Warns of links and parents that are not live when a post is.

use super::{Content, FiledStatus, Link, Post, Timing};
use crate::support::clock::Time;
use crate::support::problem::Problem;

impl Content {
    /// Warns of each link that shows as plain text at first, and of each page that waits for its parent.
    pub fn order_warnings(&self, now: Time) -> impl Iterator<Item = Problem> {
        let links = self.links.iter().filter_map(move |link| self.early_link(link, now));
        links.chain(self.posts.values().filter_map(move |post| self.late_parent(post, now)))
    }

    fn late_parent(&self, post: &Post, now: Time) -> Option<Problem> {
        let (due, parent) = (live_from(post, now)?, self.posts.get(post.parent.as_ref()?)?);
        live_from(parent, now).is_none_or(|live| live > due).then(|| {
            Problem::new(format!("this is due before its parent, {}", parent.path))
                .in_file(&post.path)
                .hint("it waits until the parent is live, since its address holds the parent's slug")
        })
    }

    fn early_link(&self, link: &Link, now: Time) -> Option<Problem> {
        let (post, target) = (self.posts.get(&link.from)?, self.posts.get(&link.to)?);
        let shown = live_from(post, now)?;
        let (why, hint) = match live_from(target, now) {
            None if target.timing == Timing::Undated => {
                ("has no slot and stays a draft", "give it an earlier slot")
            }
            None => ("is a draft", "publish that post first"),
            Some(_) if target.status == FiledStatus::Private && post.status != FiledStatus::Private => {
                ("is private", "make it public")
            }
            Some(live) if live > shown => ("goes live later", "swap their slots"),
            Some(_) => return None,
        };
        let problem = Problem::new(format!("the link goes to {}, which {why}", target.path));
        let hint =
            format!("it shows as plain text until that post is public; to have a link at once, {hint}");
        Some(problem.in_file(&post.path).at_line(link.line).hint(hint))
    }
}

/// The first instant from now on at which the post is live.
fn live_from(post: &Post, now: Time) -> Option<Time> {
    let goes_live =
        matches!(post.status, FiledStatus::Publish | FiledStatus::Private) && post.timing != Timing::Undated;
    goes_live.then(|| post.timing.instant().map_or(now, |time| time.max(now)))
}
