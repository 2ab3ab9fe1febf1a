//! Keeps a post's recorded reviews as the forge reports them.

use super::Journal;
use crate::model::content::Post;
use crate::model::ids::{PostId, RecordId};
use crate::model::ledger::{FORMAT, Record, Review, ReviewProof};

impl Journal<'_> {
    /// Records a proof, unless it is on record already.
    pub fn note_review(&mut self, post: &PostId, approval: ReviewProof) {
        let history = self.ledger.history(post);
        if history.reviews().any(|it| it.withdrawn.is_none() && it.approval == approval) {
            return;
        }
        self.ledger.add(Record::Review(Box::new(Review {
            format: FORMAT,
            id: RecordId::fresh(&*self.clock),
            post: post.clone(),
            after: history.basis().clone(),
            agent: self.agent.clone(),
            at: self.clock.stamp(),
            withdrawn: None,
            approval,
        })));
    }

    /// Withdraws the reviews on record that would count for `post`, and are not among those `proved`.
    pub fn withdraw_other_reviews(&mut self, post: &Post, proved: &[ReviewProof]) {
        let is_refuted = |Review { approval, withdrawn, .. }: &&Review| {
            withdrawn.is_none()
                && approval.bears_on(&post.content_hash, post.expires)
                && !proved.contains(approval)
        };
        let refuted = self.ledger.history(&post.id).reviews().filter(is_refuted);
        let now = self.clock.stamp();
        for id in Vec::from_iter(refuted.map(|review| review.id.clone())) {
            self.ledger.amend(&post.id, &id, |record| {
                if let Record::Review(review) = record {
                    review.withdrawn = Some(now);
                }
            });
        }
        // Records that share an id cannot all be amended, and no run writes such.
        if self.ledger.history(&post.id).reviews().any(|review| is_refuted(&review)) {
            self.doubt_reviews(&post.id);
        }
    }

    /// Until the next fetch, none of the post's reviews counts.
    pub fn doubt_reviews(&mut self, post: &PostId) {
        self.ledger.doubt_reviews(post);
    }
}
