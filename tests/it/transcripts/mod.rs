//! Terminal sessions with the real binary, kept whole in `snapshots/`, so that any change of output shows.
//!
//! After an intended change, run these with `INSTA_UPDATE=always` and review the diff of the snapshots.

mod existing_site;
mod publishing;
mod transcript;
mod writing;

/// Slots that stay in the past and in the future, whenever the tests run.
const PAST: &str = "slot: 2024-03-05 07:30";
const FUTURE: &str = "slot: 2099-03-05 07:30";
