//! A link must not go live before the post that it leads to.

use super::{Content, FiledStatus, Link, Post, Timing};
use crate::support::clock::Time;
use crate::support::problem::Problem;

impl Content {
    /// Stops each post that would show a link to one that is not live by then.
    ///
    /// Stops each post that would go live with a link to a post that is not live by then.
    ///
    /// This is not part of [`Content::load`], since the answer changes with time: posts that are both due may
    /// link either way.
    pub fn refuse_early_links(&mut self, now: Time) {
        let early = self
            .links
            .iter()
            .filter_map(|link| Some((link.from.clone(), self.early_link_problem(link, now)?)));
        for (id, problem) in early.collect::<Vec<_>>() {
            self.posts.remove(&id);
            self.broken.entry(id).or_default().push(problem);
        }
    }

    /// Warns of each post that goes live before its parent, whose slug is part of its address.
    pub fn late_parents(&self, now: Time) -> impl Iterator<Item = Problem> {
        self.posts.values().filter_map(move |post| {
            let (shown, parent) = (live_from(post, now)?, self.posts.get(post.parent.as_ref()?)?);
            live_from(parent, now).is_none_or(|live| live > shown).then(|| {
                Problem::new(format!("this goes live before its parent, {}", parent.path))
                    .in_file(&post.path)
                    .hint("give the parent an earlier slot: until then, visitors find no page above this one")
            })
        })
    }

    fn early_link_problem(&self, link: &Link, now: Time) -> Option<Problem> {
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
        Some(problem.in_file(&post.path).at_line(link.line).hint(format!("{hint}, or remove the link")))
    }
}

/// The first instant from now on at which the post is live.
fn live_from(post: &Post, now: Time) -> Option<Time> {
    let goes_live =
        matches!(post.status, FiledStatus::Publish | FiledStatus::Private) && post.timing != Timing::Undated;
    goes_live.then(|| post.timing.instant().map_or(now, |time| time.max(now)))
}
