//! Reads from git the earlier versions that `plan` and `preview` compare the work tree with.

mod base;
mod sent;

pub use base::{Base, workspace_and_base};
pub use sent::{SentVersions, sent_versions};
