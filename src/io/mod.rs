//! The outside: git, the journal that is kept in it, HTTP and WordPress.

pub mod git;
pub mod http;
pub mod journal;
pub mod wordpress;
