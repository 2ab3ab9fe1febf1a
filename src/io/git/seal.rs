//! Ties a commit's message to the files that it was written about.
//!
//! A rebase, an amend or another version of slotpress breaks the seal. It guards against accidents only.

use gix::ObjectId;

use super::Repository;
use crate::support::hash::digest;

/// A message that ends in this gets the seal appended.
pub const SEAL: &str = "Seal:";

/// `publishing_tip` is the publishing branch's tip, when the commit is on a ledger branch.
pub(super) fn apply(message: &str, tree: ObjectId, publishing_tip: Option<ObjectId>) -> String {
    if !message.ends_with(SEAL) {
        return message.to_owned();
    }
    let publishing_tip = publishing_tip.map(|tip| tip.to_string()).unwrap_or_default();
    format!(
        "{message} {}",
        digest(format!("{} {tree} {publishing_tip} {message}", env!("CARGO_PKG_VERSION")))
    )
}

impl Repository {
    /// The commit's message, if it has a seal that holds.
    pub(super) fn sealed_message(
        &self,
        commit: ObjectId,
        publishing_tip: Option<ObjectId>,
    ) -> Option<String> {
        let (message, tree) = self.with_handle(|handle| {
            let commit = handle.find_commit(commit).ok()?;
            Some((commit.message_raw_sloppy().to_string(), commit.tree_id().ok()?.detach()))
        })?;
        let (unsealed, _) = message.trim_end().rsplit_once(' ')?;
        (apply(unsealed, tree, publishing_tip) == message.trim_end()).then(|| unsealed.to_owned())
    }
}
