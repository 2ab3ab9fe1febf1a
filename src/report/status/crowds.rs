//! Many posts with one cause, said once. Each post's own remedy would bury the one that ends them all.

use super::{PostStatus, SiteStatus, details};
use crate::model::plan::State;
use crate::report::sync::CROWD;
use crate::support::text::{NOTICE, STRONG, count, paint, some_of};

struct Cause {
    fits: fn(&PostStatus) -> bool,
    what: &'static str,
    command: &'static str,
    word: &'static str,
    /// The options by which `status` lists them.
    filter: &'static str,
}

const CAUSES: [Cause; 3] = [
    Cause {
        fits: |post| post.remote_id.is_none() && reason(post) == "slug-taken",
        what: "with a slug that the site already has, as on a clone of another site or after a lost ledger",
        command: "import --bind",
        word: "held",
        filter: "--attention",
    },
    Cause {
        fits: |post| matches!(reason(post), "deleted" | "foreign"),
        what: "no longer on the site under the recorded id, as after a restored backup or a staging refresh",
        command: "rebind",
        word: "held",
        filter: "--attention",
    },
    // Only `reconcile` gives these a stop.
    Cause {
        fits: |post| post.site_changes.is_some() && post.state != State::Held && reason(post) == "drift",
        what: "changed in WordPress; this holds nothing up",
        command: "sync",
        word: "edited",
        filter: "--state edited",
    },
];

fn reason(post: &PostStatus) -> &str {
    post.stop.as_ref().filter(|_| post.problems.is_empty()).map_or("", |stop| stop.reason)
}

/// The posts that one command would settle.
pub struct Crowd<'a> {
    pub posts: Vec<&'a PostStatus>,
    /// Such as "12 posts with a slug that…".
    pub summary: String,
    pub command: String,
    cause: &'static Cause,
}

impl Crowd<'_> {
    pub fn some_ids(&self) -> String {
        some_of(self.posts.iter().map(|post| post.id.as_str()), CROWD)
    }

    pub(super) fn text(&self) -> String {
        format!(
            "\n{} {}\n  {}\n  {}\n",
            paint(NOTICE.bold(), self.cause.word),
            self.summary,
            self.some_ids(),
            paint(STRONG, &self.command)
        )
    }
}

impl SiteStatus {
    /// The crowds, and the posts that are in none.
    pub fn crowds(&self) -> (Vec<Crowd<'_>>, Vec<&PostStatus>) {
        let (mut crowds, mut rest) = (Vec::new(), Vec::from_iter(&self.posts));
        for cause @ Cause { fits, what, command, .. } in &CAUSES {
            if rest.iter().filter(|post| fits(post)).count() >= CROWD {
                let posts = Vec::from_iter(rest.extract_if(.., |post| fits(post)));
                let summary = format!("{} {what}", count(posts.len(), "post"));
                crowds.push(Crowd {
                    cause,
                    posts,
                    summary,
                    command: format!("git pull && slotpress {command} --site {}", self.site),
                });
            }
        }
        (crowds, rest)
    }

    /// [`SiteStatus::details`], with a few lines in place of each crowd.
    pub fn brief_details(&self) -> String {
        let (crowds, rest) = self.crowds();
        details(&self.problems, rest) + &in_brief(&crowds)
    }
}

pub(super) fn in_brief(crowds: &[Crowd]) -> String {
    crowds
        .iter()
        .map(|crowd| format!("{}  `slotpress status {}` lists them\n", crowd.text(), crowd.cause.filter))
        .collect()
}
