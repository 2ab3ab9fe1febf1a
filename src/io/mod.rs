//! The outside: git, the journal that is kept in it, HTTP, WordPress and the forge.

pub mod forge;
pub mod git;
pub mod http;
pub mod journal;
pub mod wordpress;
