//! What slotpress knows and decides. Everything here is pure: no network, no git, no clock of its own.

pub mod canonical;
pub mod config;
pub mod content;
pub mod convert;
pub mod document;
pub mod fields;
pub mod ids;
pub mod ledger;
pub mod load;
pub mod plan;
pub mod render;
pub mod site;
pub mod tags;
#[cfg(test)]
pub(crate) mod testing;
pub mod verify;
