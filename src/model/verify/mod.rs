//! What a read of the site proves, held against the records and the files.
//!
//! The promises that depend on the site are decided here. `jobs::publish` only fetches the rows, and records
//! the results.

pub mod addresses;
mod alterations;
pub mod autosave;
pub mod compare;
pub mod drift;
pub mod identity;
pub mod keeping;
pub mod media;
mod pair;
pub mod proof;
pub mod recheck;
pub mod relocate;
pub mod rollback;
pub mod settle;
pub mod slugs;
pub mod strays;

pub use pair::{Comparison, Likeness, Pair};
