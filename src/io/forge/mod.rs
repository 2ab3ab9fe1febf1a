//! One client for GitHub, GitLab, and Gitea or Forgejo.

mod accounts;
mod client;
mod location;

pub use accounts::Account;
pub use client::{Forge, Reply, TOKEN, segment};
pub use location::Location;

pub use crate::model::config::ForgeKind;
