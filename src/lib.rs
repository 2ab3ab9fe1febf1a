//! Publishes Markdown posts from a git repository to WordPress: record first, never twice.
//!
//! Each module is a layer, and uses only those that come after it in this list: `cli`, `sandbox`, `report`,
//! `jobs`, `io`, `model`, `support`. `docs/architecture.md` is the map.

pub mod cli;
pub mod io;
pub mod jobs;
pub mod model;
pub mod report;
pub mod sandbox;
pub mod support;
