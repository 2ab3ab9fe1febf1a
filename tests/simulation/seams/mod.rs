//! The fakes behind the engine's seams.

pub mod clock;
pub mod network;
pub mod remote;
mod site;
