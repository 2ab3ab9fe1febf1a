//! What `rebind` says it did.

use super::sync::listed;
use crate::jobs::sync::{Fate, Rebound};
use crate::model::fields;
use crate::support::text::count;

pub fn text(rebound: &Rebound) -> String {
    let mut groups = [
        "found in another row, and bound to it",
        "in an earlier version on the site; the next run sends git's again",
        "with values that git never had, which stay; `slotpress sync` takes them",
        "lost by the site; the next run makes them anew",
        "lost by the site, and without a file; forgotten",
        "gone, and held, since somebody took them down or deleted them; `slotpress release POST` publishes one anew",
        "live again after a take-down; set `draft: true` in a file for each that should be down",
        "with an earlier text that an editor may have chosen, which stays; `slotpress sync` takes it, or after `reconcile`, `resolve POST --keep-git` sends git's",
        "gone, with no sign of a restore, and left so; if there was one, run `slotpress rebind --restored`",
    ]
    .map(|what| (what, Vec::new()));
    for (post, fate) in &rebound.fates {
        let (group, note) = match fate {
            Fate::Moved(row) => (0, format!(" (#{row})")),
            Fate::Resent(fields) => (1, format!(" ({})", fields::listed(fields))),
            Fate::Differs(fields) => (2, format!(" ({})", fields::listed(fields))),
            Fate::Forgotten => (3, String::new()),
            Fate::Dropped => (4, String::new()),
            Fate::KeptDown => (5, String::new()),
            Fate::LiveAgain => (6, String::new()),
            Fate::Reverted(fields) => (7, format!(" ({})", fields::listed(fields))),
            Fate::Unexplained => (8, String::new()),
        };
        groups[group].1.push(format!("{post}{note}"));
    }
    let lines: String = groups.iter().map(|(what, posts)| listed(posts, "post", what)).collect();
    let end = if rebound.decisions.is_empty() && rebound.problems.is_empty() && !rebound.is_in_doubt() {
        "Nothing to rebind\n"
    } else {
        ""
    };
    format!("{} kept\n{lines}{end}", count(rebound.kept, "binding"))
}
