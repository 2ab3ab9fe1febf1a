//! Seals a commit's message with a hash of the files that it was written about.
//!
//! A run's last commit can say how long there is nothing to do, and later runs believe that only while the
//! seal is intact. A rebase, an amend or another version of slotpress breaks it. It guards against accidents
//! only.

use gix::ObjectId;

use super::Repository;
use crate::support::hash::digest;

/// A message that ends in this gets the seal appended.
pub const SEAL: &str = "Seal:";

impl Repository {
    /// Appends the seal to a message that ends in [`SEAL`]. For a commit on a ledger branch, the seal also
    /// covers `publishing_tip`, so that new content breaks it. It holds for this blog's folder alone.
    pub(super) fn seal(&self, message: &str, tree: ObjectId, publishing_tip: Option<ObjectId>) -> String {
        if !message.ends_with(SEAL) {
            return message.to_owned();
        }
        let publishing_tip = publishing_tip.map(|tip| tip.to_string()).unwrap_or_default();
        let (version, folder) = (env!("CARGO_PKG_VERSION"), self.folder());
        format!("{message} {}", digest(format!("{version} {tree}{folder} {publishing_tip} {message}")))
    }

    /// The commit's message without the hash, if it has a seal and that is intact.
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
        (self.seal(unsealed, tree, publishing_tip) == message.trim_end()).then(|| unsealed.to_owned())
    }
}
