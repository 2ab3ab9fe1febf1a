//! The real engine, several runners at a time, on a fake clock, git remote and site.
//!
//! `docs/simulation.md` is the guide.

mod calm;
mod checker;
mod dice;
mod people;
mod repository;
mod runner;
mod seams;
mod setup;
mod storm;
mod sweep;
mod world;

use checker::Promise;
use setup::Sabotage;
use sweep::{simulate, sweep};

const SEEDS: u64 = 1000;

/// What a sweep must come across, so that it cannot pass by doing nothing.
const MILESTONES: [(&str, &[&str]); 9] = [
    ("write", &["create", "upload", "term", "update", "schedule", "unschedule", "publish", "unpublish"]),
    ("fate", &["confirmed", "unknown", "not sent", "refused", "rejected", "lapsed", "absent", "closed"]),
    (
        "stop",
        &[
            "person",
            "unproved",
            "drift",
            "deleted",
            "slug-taken",
            "altered",
            "late",
            "budget",
            "rejected",
            "broken",
            "stray",
        ],
    ),
    ("decision", &["hold", "release", "adopt", "absent", "keep-git", "retry", "accept", "forget"]),
    ("replayed", &["create", "upload", "term", "update", "publish"]),
    ("finding", &["undone", "declined"]),
    ("runner", &["Killed", "Interrupted"]),
    ("push", &["lost a race", "landed late"]),
    (
        "limit:",
        &["a write later than settle", "an edit between re-read and write", "a second row after absent"],
    ),
];

#[test]
fn promises_hold() {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let (first, count) = (number("SEED"), number("SEEDS"));
    let count = count.unwrap_or(if first.is_some() { 1 } else { SEEDS });
    let first = first.unwrap_or(0);
    let swept = sweep(first..first + count);
    println!("{swept}");
    if let Some((seed, _)) = swept.failures.first() {
        panic!("{}", simulate(*seed, None, true));
    }
    let milestones =
        MILESTONES.iter().flat_map(|(kind, names)| names.iter().map(move |name| format!("{kind} {name}")));
    let missed = Vec::from_iter(milestones.filter(|milestone| !swept.tally.contains_key(milestone)));
    assert!(count < SEEDS || missed.is_empty(), "no seed reached {missed:?}");
}

#[test]
fn a_seed_replays_exactly() {
    for seed in 0..10 {
        assert_eq!(simulate(seed, None, true).trace, simulate(seed, None, true).trace, "seed {seed}");
    }
}

fn assert_caught(sabotage: Sabotage, promise: Promise) {
    let mut plays = (0..SEEDS).map(|seed| simulate(seed, Some(sabotage), true));
    let caught = plays.find(|play| play.violation.is_some()).expect("no seed failed");
    assert!(caught.violation.as_ref().is_some_and(|violation| violation.promise == promise), "{caught}");
}

#[test]
fn a_write_before_its_record_is_caught() {
    assert_caught(Sabotage::EarlyReceipt, Promise::RecordFirst);
}

#[test]
fn nonces_that_runners_share_are_caught() {
    assert_caught(Sabotage::SharedNonces, Promise::OneRunner);
}

#[test]
fn trusting_an_empty_look_up_is_caught() {
    assert_caught(Sabotage::ForgedAbsence, Promise::NoSecondCreate);
}
