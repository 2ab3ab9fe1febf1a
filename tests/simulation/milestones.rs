//! What a sweep must come across, so that it cannot pass by doing nothing.

use crate::world::Tally;

/// Each line of the tally starts with its kind.
const MILESTONES: &[(&str, &[&str])] = &[
    ("write", &["create", "upload", "term", "update", "schedule", "unschedule", "publish", "unpublish"]),
    ("write", &["attach"]),
    ("fate", &["confirmed", "unknown", "not sent", "refused", "rejected", "lapsed", "absent", "closed"]),
    ("stop", &["person", "unproved", "drift", "deleted", "slug-taken", "altered", "late", "budget"]),
    ("stop", &["rejected", "broken", "stray", "approvals", "foreign", "unprotected"]),
    ("decision", &["hold", "release", "approve", "adopt", "absent", "keep-git", "retry", "accept", "forget"]),
    ("replayed", &["create", "upload", "term", "update", "publish"]),
    ("finding", &["undone", "declined"]),
    ("runner", &["Killed", "Interrupted", "took the short cut"]),
    ("wave", &["sent a reserve"]),
    ("push", &["lost a race", "landed late", "was outdated"]),
    (
        "ends published",
        &["as a page", "under a parent", "as private", "as protected", "in a category", "with a link"],
    ),
    ("ends published", &["with an expiry"]),
    ("ends waiting", &["for its parent"]),
    ("ends with", &["a change that holds nothing"]),
    ("plugin", &["released a post", "declined a post", "expired a post", "made a term"]),
    ("pull", &["changed a file"]),
    ("clock", &["+20 s", "-20 s", "+120 s", "-120 s", "+10800 s", "-10800 s"]),
    ("host", &["could not serve a row", "refused a body", "blocked a route"]),
    ("host", &["cache passed a request on", "filtered a list", "forced a page size"]),
    ("trouble", &["stopped a post", "left a post to get through"]),
    ("site", &["stock", "plugin", "restored", "gave an id to a stranger"]),
    (
        "git",
        &[
            "a revert",
            "a force-push",
            "a force-push to the ledger branch",
            "a force-push beside a ledger branch",
        ],
    ),
    ("git", &["gave back lost files", "carried a decision"]),
    ("cause of", &["foreign: a lost row", "deleted: a lost row", "rejected: a lasting fault"]),
    (
        "limit",
        &[
            "LateWrite (stock)",
            "RacedEdit (stock)",
            "HiddenCreate (stock)",
            "AbandonedRow (stock)",
            "EarlyTerm (stock)",
        ],
    ),
];

pub fn missed(tally: &Tally) -> Vec<String> {
    let all =
        MILESTONES.iter().flat_map(|(kind, names)| names.iter().map(move |name| format!("{kind} {name}")));
    all.filter(|milestone| !tally.contains_key(milestone)).collect()
}
