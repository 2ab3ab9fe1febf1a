//! Who has approved a post, by the kind of approval that the config names.

use std::collections::BTreeSet;

use super::World;
use crate::model::config::ApprovalSource;
use crate::model::content::Post;
use crate::support::clock::Time;

impl World<'_> {
    /// The people who approved the post as it is.
    pub fn approvers(&self, post: &Post) -> BTreeSet<String> {
        let history = self.ledger.history(&post.id);
        match self.config.approvals_from {
            ApprovalSource::Commits => history.approvers(&post.content_hash, post.timing.instant()),
            ApprovalSource::Reviews => history.reviewers(|proof| proof.content_hash == post.content_hash),
        }
    }

    /// The people who approved some version of the post that expires at this time.
    pub(super) fn approvers_of_expiry(&self, post: &Post, expires: Time) -> BTreeSet<String> {
        let history = self.ledger.history(&post.id);
        match self.config.approvals_from {
            ApprovalSource::Commits => history.approvers_of_expiry(expires),
            ApprovalSource::Reviews => history.reviewers_of_expiry(expires),
        }
    }

    pub fn lacks_approvals(&self, post: &Post) -> bool {
        self.approvers(post).len() < self.config.approvals
    }
}
