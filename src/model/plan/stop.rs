//! Why a post goes no further, and the decisions that would answer that.

use crate::model::content::Post;
use crate::model::fields::{Field, rest_date};
use crate::model::ids::PostId;
use crate::model::ledger::{Action, Attempt, Candidate, Decision, Finding, History, Kind, Operation, Reason};
use crate::support::clock::Time;
use crate::support::problem::Problem;

#[derive(Clone, Debug)]
pub enum Stop<'a> {
    /// Its file or its records need mending.
    Broken(Vec<Problem>),
    /// The site has rejected a write for good.
    Failed(&'a Operation, &'a Attempt),
    /// The outcome of a write is not known yet.
    Pending(&'a Operation, &'a Attempt),
    Held(Hold<'a>),
    /// Nothing is wrong, and nobody needs to act.
    Waiting(Wait<'a>),
}

#[derive(Clone, Debug)]
pub enum Hold<'a> {
    Person(&'a Decision),
    /// An insert that has settled with no proof either way.
    Unproved(&'a Operation, &'a Attempt),
    Found(Blocker, &'a Finding),
    /// The site stored something other than what this write sent.
    Altered(&'a Operation),
    /// The write has had every attempt that the config allows.
    Budget(&'a Operation, &'a Attempt),
    /// This slot was missed by more than `max_late`.
    Late(Time),
    Approvals {
        given: usize,
        needed: usize,
    },
}

/// The reasons of the findings that hold a post, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter)]
pub enum Blocker {
    Deleted,
    Foreign,
    Drift,
    Undone,
    SlugTaken,
    Unprotected,
    Autosave,
}

impl Blocker {
    pub fn reason(self) -> Reason {
        match self {
            Self::Deleted => Reason::Deleted,
            Self::Foreign => Reason::Foreign,
            Self::Unprotected => Reason::Unprotected,
            Self::Autosave => Reason::Autosave,
            Self::Drift => Reason::Drift,
            Self::Undone => Reason::Undone,
            Self::SlugTaken => Reason::SlugTaken,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Wait<'a> {
    /// For the site to give an id to the post's parent, or to a post that it links to; or for such a post,
    /// which is due, to go live.
    Post(&'a PostId),
    /// For its parent to go live.
    Parent(&'a PostId),
    /// For a post to be public whose address is in a body that a person has accepted.
    AcceptedLink(&'a PostId),
    /// The post is live, and its changes wait for the later time that its file now names.
    MovedSlot(Time),
    Approvals {
        given: usize,
        needed: usize,
    },
    /// For a run to verify this decision to adopt.
    Adoption(&'a Decision),
}

/// Publishing sets or rechecks these, so a difference in them cannot be left to stand.
const GOING_LIVE: [Field; 3] = [Field::Status, Field::Date, Field::Slug];

/// What a decision to publish after `max_late` names.
pub fn missed_slot(slot: Time) -> String {
    format!("missed {}", rest_date(slot))
}

/// Why a protected post is never created.
pub fn lacks_password(post: &Post, site: &str) -> Problem {
    Problem::new(format!("`{}` is protected, and a new post on {site} would have no password", post.id))
        .in_file(&post.path)
        .hint(
            "if the site has the post, run `slotpress import --bind`; to keep it off this site, set `sites`; \
             to show it to everyone, remove `protected`",
        )
}

/// The `resolve` actions that fit a post now, the likeliest first, each with what it must name.
pub fn remedies(stop: Option<&Stop>, history: &History) -> Vec<(Action, Vec<String>)> {
    let one = |action, question: &str| (action, vec![question.to_owned()]);
    let adopt = || one(Action::Adopt, history.adoption_question());
    let forget = || one(Action::Forget, history.basis());
    let keep_git = || {
        let findings =
            [Reason::Drift, Reason::Undone].into_iter().filter_map(|reason| history.finding(reason));
        (Action::KeepGit, findings.map(|finding| finding.id.to_string()).collect())
    };
    let open_inserts = history.open_operations().filter(|operation| operation.kind.inserts());
    let nonces = open_inserts.filter_map(|operation| Some(operation.open_attempt()?.nonce.to_string()));
    match stop {
        Some(Stop::Pending(operation, _) | Stop::Held(Hold::Unproved(operation, _))) => {
            match operation.kind {
                Kind::Create => vec![adopt(), (Action::Absent, nonces.collect())],
                Kind::Upload | Kind::Term => vec![(Action::Absent, nonces.collect())],
                Kind::Attach
                | Kind::Update
                | Kind::Schedule
                | Kind::Unschedule
                | Kind::Publish
                | Kind::Unpublish => Vec::new(),
            }
        }
        Some(Stop::Failed(operation, _) | Stop::Held(Hold::Budget(operation, _))) => {
            let tries = history.unconfirmed_tries(&operation.about.content_hash);
            vec![(
                Action::Retry,
                tries.filter_map(|tried| Some(tried.attempts.last()?.nonce.to_string())).collect(),
            )]
        }
        Some(Stop::Held(Hold::Late(slot))) => vec![one(Action::Retry, &missed_slot(*slot))],
        Some(Stop::Held(Hold::Altered(operation))) => {
            let can_accept = operation.altered.iter().all(|field| *field != Field::Status);
            let accept = can_accept.then(|| one(Action::Accept, &operation.id));
            accept.into_iter().chain([one(Action::Retry, &operation.id)]).collect()
        }
        Some(Stop::Held(Hold::Found(blocker, Finding { id, evidence, .. }))) => {
            let (remedies, can_accept) = match blocker {
                Blocker::Deleted | Blocker::Foreign => (vec![forget(), adopt()], false),
                Blocker::Unprotected => (Vec::new(), false),
                Blocker::Autosave => (vec![one(Action::KeepGit, id)], false),
                Blocker::Drift => {
                    // No run rewrites an accepted body, so its paths would go live.
                    let keeps_paths = evidence.seen.has(&Field::Content) && history.has_unfilled_body();
                    let blocks_publish = GOING_LIVE.iter().any(|field| evidence.seen.has(field));
                    (vec![keep_git()], !keeps_paths && !blocks_publish)
                }
                Blocker::Undone => (vec![keep_git()], false),
                Blocker::SlugTaken if history.binding().is_some() || evidence.candidates.is_empty() => {
                    (Vec::new(), false)
                }
                Blocker::SlugTaken => (vec![adopt()], evidence.candidates.iter().all(Candidate::is_trashed)),
            };
            remedies.into_iter().chain(can_accept.then(|| one(Action::Accept, id))).collect()
        }
        Some(Stop::Held(Hold::Person(_) | Hold::Approvals { .. }) | Stop::Broken(_) | Stop::Waiting(_))
        | None => Vec::new(),
    }
}

/// What a `resolve` action must name, or `None` if it has nothing to answer.
pub fn answers(action: Action, stop: Option<&Stop>, history: &History) -> Option<Vec<String>> {
    // Drift that holds nothing can be answered all the same.
    let drift = history.finding(Reason::Drift).map(|it| Stop::Held(Hold::Found(Blocker::Drift, it)));
    let mut all = [stop, drift.as_ref()].into_iter().flat_map(|stop| remedies(stop, history));
    let remedy = all.find(|(remedy, _)| *remedy == action);
    let question = match (action, stop) {
        (Action::Accept, Some(Stop::Held(Hold::Late(slot)))) => Some(missed_slot(*slot)),
        (Action::Accept, _) => history.finding(Reason::Stray).map(|stray| stray.id.to_string()),
        (Action::Forget, _) => history.binding().map(|_| history.basis().to_string()),
        (Action::Adopt, _) if history.binding().is_none() => Some(history.adoption_question().to_owned()),
        _ => None,
    };
    remedy.map(|(_, answers)| answers).or(question.map(|question| vec![question]))
}
