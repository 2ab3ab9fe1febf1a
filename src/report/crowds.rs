//! Many holds with one cause, said once. Each post's own remedy would bury the one that ends them all.

use super::status::{PostStatus, SiteStatus};
use super::sync::CROWD;
use crate::support::text::{NOTICE, STRONG, count, paint, some_of};

struct Cause {
    fits: fn(&PostStatus) -> bool,
    what: &'static str,
    command: &'static str,
}

const CAUSES: [Cause; 2] = [
    Cause {
        fits: |post| post.remote_id.is_none() && reason(post) == "slug-taken",
        what: "with a slug that the site already has, as on a clone of another site or after a lost ledger",
        command: "import --bind",
    },
    Cause {
        fits: |post| matches!(reason(post), "deleted" | "foreign"),
        what: "no longer on the site under the recorded id, as after a restored backup or a staging refresh",
        command: "rebind",
    },
];

fn reason(post: &PostStatus) -> &str {
    post.stop.as_ref().filter(|_| post.problems.is_empty()).map_or("", |stop| stop.reason)
}

/// [`SiteStatus::details`], with a few lines in place of each crowd.
pub fn details(status: &SiteStatus) -> String {
    let (mut rest, mut crowds) = (status.clone(), String::new());
    for Cause { fits, what, command } in CAUSES {
        let ids = Vec::from_iter(status.posts.iter().filter(|post| fits(post)).map(|post| post.id.as_str()));
        if ids.len() >= CROWD {
            rest.posts.retain(|post| !fits(post));
            crowds += &format!(
                "\n{} {} {what}\n  {}\n  {}\n  `slotpress status --attention` lists them\n",
                paint(NOTICE.bold(), "held"),
                count(ids.len(), "post"),
                some_of(ids.iter().copied(), CROWD),
                paint(STRONG, format!("git pull && slotpress {command} --site {}", status.site)),
            );
        }
    }
    rest.details() + &crowds
}
