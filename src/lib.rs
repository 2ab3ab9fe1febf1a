//! Publishes Markdown posts from a git repository to WordPress: record first, never twice.
//!
//! Dependencies point one way: `cli` → `engine` → `plan` → `content`, `ledger`.
//! `docs/architecture.md` is the map.

pub mod adopt;
pub mod audit;
pub mod cli;
pub mod clock;
pub mod config;
pub mod content;
pub mod convert;
pub mod demo;
pub mod diff;
pub mod document;
pub mod drill;
pub mod engine;
pub mod fields;
pub mod files;
pub mod git;
pub mod hash;
pub mod interrupt;
pub mod journal;
pub mod ledger;
pub mod plan;
pub mod problem;
pub mod render;
pub mod report;
pub mod sandbox;
pub mod scratch;
pub mod setup;
pub mod wordpress;
