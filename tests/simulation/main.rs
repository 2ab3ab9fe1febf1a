//! The real engine, several runners at a time, on a fake clock, git remote and site.
//!
//! `docs/simulation.md` is the guide.

mod calm;
mod checker;
mod dice;
mod milestones;
mod overlap;
mod people;
mod repository;
mod runner;
mod sabotage;
mod seams;
mod setup;
mod storm;
mod sweep;
mod world;

use std::collections::BTreeSet;

use checker::{Limit, Promise};
use sabotage::Sabotage;
use strum::VariantArray;
use sweep::{simulate, sweep};

const SEEDS: u64 = 1000;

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
    let missed = milestones::missed(&swept.tally);
    assert!(count < SEEDS || missed.is_empty(), "no seed reached {missed:?}");
}

#[test]
fn a_seed_replays_exactly() {
    for seed in 0..10 {
        assert_eq!(simulate(seed, None, true).trace, simulate(seed, None, true).trace, "seed {seed}");
    }
}

/// The first seed that a sabotage makes fail must name its promise, and no other.
#[test]
fn every_sabotage_is_caught() {
    let miss = |&sabotage: &Sabotage| {
        let mut plays = (0..SEEDS).map(|seed| (seed, simulate(seed, Some(sabotage), false).violation));
        match plays.find_map(|(seed, violation)| Some((seed, violation?))) {
            Some((_, violation)) if violation.promise == sabotage.breaks() => None,
            Some((seed, _)) => Some(format!(
                "{sabotage:?} is caught as something else:\n{}",
                simulate(seed, Some(sabotage), true)
            )),
            None => Some(format!("{sabotage:?} fails no seed")),
        }
    };
    let misses = Vec::from_iter(Sabotage::VARIANTS.iter().filter_map(miss));
    assert!(misses.is_empty(), "{}", misses.join("\n\n"));
}

#[test]
fn every_promise_has_a_sabotage() {
    let numbers = BTreeSet::from_iter(Sabotage::VARIANTS.iter().filter_map(|it| it.breaks().number()));
    assert_eq!(numbers, BTreeSet::from_iter(1..=10));
}

#[test]
fn the_guide_names_every_promise_limit_and_sabotage() {
    fn names<T: VariantArray + std::fmt::Debug>() -> impl Iterator<Item = String> {
        T::VARIANTS.iter().map(|it| format!("| `{it:?}` |"))
    }
    let all = names::<Promise>().chain(names::<Limit>()).chain(names::<Sabotage>());
    let missing = Vec::from_iter(all.filter(|name| !include_str!("../../docs/simulation.md").contains(name)));
    assert!(missing.is_empty(), "the guide has no row for {missing:?}");
}
