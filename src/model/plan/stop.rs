//! Why a post goes no further, and the decisions that would answer that.

use crate::model::content::Post;
use crate::model::fields::{self, status};
use crate::model::ledger::{Action, Attempt, Decision, Finding, History, Kind, Operation, Reason};
use crate::support::clock::Time;
use crate::support::problem::Problem;

#[derive(Clone, Debug)]
pub enum Stop<'a> {
    /// Its file or its records need mending.
    Broken(Vec<Problem>),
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
    Found(&'a Finding),
    Altered(&'a Operation),
    Budget(&'a Operation, &'a Attempt),
    Late(Time),
    Approvals {
        given: usize,
        needed: usize,
    },
}

#[derive(Clone, Debug)]
pub enum Wait<'a> {
    /// For the site to give an id to the post's parent, or to a post that it links to.
    Post(&'a str),
    MovedSlot(Time),
    Approvals {
        given: usize,
        needed: usize,
    },
    Adoption(&'a Decision),
}

/// Publishing sets or rechecks these, so a difference in them cannot be left to stand.
const GOING_LIVE: [&str; 3] = [fields::STATUS, fields::DATE, fields::SLUG];

/// What a decision to publish after `max_late` names.
pub fn missed_slot(slot: Time) -> String {
    format!("missed {}", fields::date(slot))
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
        (Action::KeepGit, findings.map(|finding| finding.id.clone()).collect())
    };
    let open_inserts = history.open_operations().filter(|operation| operation.kind.inserts());
    let nonces = open_inserts.filter_map(|operation| Some(operation.open_attempt()?.nonce.clone()));
    match stop {
        Some(Stop::Pending(operation, _) | Stop::Held(Hold::Unproved(operation, _))) => {
            match operation.kind {
                Kind::Create => vec![adopt(), (Action::Absent, nonces.collect())],
                kind if kind.inserts() => vec![(Action::Absent, nonces.collect())],
                _ => Vec::new(),
            }
        }
        Some(Stop::Failed(operation, _) | Stop::Held(Hold::Budget(operation, _))) => {
            let tries = history.tries(&operation.about.content_hash);
            vec![(
                Action::Retry,
                tries.filter_map(|tried| Some(tried.attempts.last()?.nonce.clone())).collect(),
            )]
        }
        Some(Stop::Held(Hold::Late(slot))) => vec![one(Action::Retry, &missed_slot(*slot))],
        Some(Stop::Held(Hold::Altered(operation))) => {
            let can_accept = operation.altered.iter().all(|field| field != fields::STATUS);
            let accept = can_accept.then(|| one(Action::Accept, &operation.id));
            accept.into_iter().chain([one(Action::Retry, &operation.id)]).collect()
        }
        Some(Stop::Held(Hold::Found(Finding { id, evidence, .. }))) => {
            let (remedies, can_accept) = match evidence.reason {
                Reason::Deleted => (vec![forget(), adopt()], false),
                Reason::Drift => (vec![keep_git()], !GOING_LIVE.iter().any(|field| evidence.seen.has(field))),
                Reason::Undone => (vec![keep_git()], false),
                _ if history.binding().is_some() || evidence.candidates.is_empty() => (Vec::new(), false),
                _ => (vec![adopt()], evidence.candidates.iter().all(|holder| holder.status == status::TRASH)),
            };
            remedies.into_iter().chain(can_accept.then(|| one(Action::Accept, id))).collect()
        }
        _ => Vec::new(),
    }
}

/// What a `resolve` action must name, or `None` if it has nothing to answer.
pub fn answers(action: Action, stop: Option<&Stop>, history: &History) -> Option<Vec<String>> {
    let remedy = remedies(stop, history).into_iter().find(|(remedy, _)| *remedy == action);
    let question = match (action, stop) {
        (Action::Accept, Some(Stop::Held(Hold::Late(slot)))) => Some(missed_slot(*slot)),
        (Action::Accept, _) => history.finding(Reason::Stray).map(|stray| stray.id.clone()),
        (Action::Forget, _) => history.binding().map(|_| history.basis().to_owned()),
        (Action::Adopt, _) if history.binding().is_none() => Some(history.adoption_question().to_owned()),
        _ => None,
    };
    remedy.map(|(_, answers)| answers).or(question.map(|question| vec![question]))
}
