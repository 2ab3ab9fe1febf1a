//! One client for GitHub, GitLab, and Gitea or Forgejo.

mod accounts;
mod client;
mod comments;
mod entry;
mod location;
mod reviews;
mod threads;

pub use accounts::Account;
pub use client::{Forge, Reply, TOKEN, segment};
pub use entry::{Entry, Marker, Thread};
pub use location::Location;
pub use reviews::{Approval, MergedPull};
pub use threads::NewPullRequest;

pub use crate::model::config::ForgeKind;
