//! A run's record of an approval that the forge reported.
//!
//! Commands that work offline believe these. A run does not: it asks the forge before each write that needs one.

use serde::{Deserialize, Serialize};

use crate::model::ids::{PostId, RecordId};
use crate::support::clock::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Review {
    pub format: u32,
    #[serde(rename = "review")]
    pub id: RecordId,
    pub post: PostId,
    /// The post's basis when this was recorded.
    pub after: RecordId,
    pub agent: String,
    pub at: Time,
    /// When a run found that the forge does not bear it out.
    pub withdrawn: Option<Time>,
    pub approval: ReviewProof,
}

/// Who approved which version of a post, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewProof {
    /// A login on the forge.
    pub by: String,
    pub at: Time,
    pub pull_request: u64,
    /// The commit that was reviewed.
    pub commit: String,
    /// The post's hash and expiry in that commit.
    pub content_hash: String,
    pub expires: Option<Time>,
}

impl ReviewProof {
    /// Whether it approves this version, or at least its expiry.
    pub fn bears_on(&self, content_hash: &str, expires: Option<Time>) -> bool {
        self.content_hash == content_hash || (expires.is_some() && self.expires == expires)
    }
}
