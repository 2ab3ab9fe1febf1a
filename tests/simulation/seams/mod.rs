//! The fakes behind the engine's seams.

pub mod call;
pub mod clock;
pub mod host;
pub mod network;
pub mod remote;
mod site;
