//! Errors, time, hashes, paths and text. Nothing here knows what a post or a site is.

pub mod clock;
pub mod diff;
pub mod files;
pub mod hash;
pub mod interrupt;
pub mod path;
pub mod problem;
pub mod progress;
pub mod text;
pub mod typed_time;
pub mod zip;
