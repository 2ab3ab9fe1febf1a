//! Asks git which sites the work tree is for, and for the earlier versions that `plan` and `preview` compare
//! it with.

mod at_hand;
mod base;
mod sent;

pub use at_hand::keep_branch_at_hand;
pub use base::{Base, workspace_and_base};
pub use sent::{SentVersions, sent_versions};
