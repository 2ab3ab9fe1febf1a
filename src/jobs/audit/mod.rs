//! Checks git's history for a ledger that lost facts or contradicted itself.
//!
//! `version`, `damage`, `trail` and `tenure` are the rules, and are pure. `walk` applies them to history, for
//! `audit`, and `proposal` to a change that is not merged yet, for `check`.

mod damage;
mod proposal;
mod slot;
mod tenure;
mod trail;
mod version;
mod walk;

pub use proposal::{tampering, without_runners_records};
use serde::Serialize;
pub use walk::audit;

use crate::support::problem::Problem;

/// The result of auditing a repository's history.
#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// How many commits changed the ledger.
    pub commits: usize,
    /// The violations, oldest first.
    pub faults: Vec<Violation>,
    /// Losses that a run has restored, and checks that could not be made because their commits are gone.
    pub warnings: Vec<Problem>,
}

/// One commit's breach of a rule.
#[derive(Clone, Debug, Serialize)]
pub struct Violation {
    pub rule: AuditRule,
    /// Empty, like `author`, for [`AuditRule::Lost`].
    pub commit: String,
    pub author: String,
    pub post: String,
    pub file: String,
    pub cause: String,
    /// How to put it right; `None` if a later commit has done so.
    pub hint: Option<String>,
    /// A later commit put it right.
    pub restored: bool,
}

/// The ways in which a commit can breach the ledger's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AuditRule {
    /// A record or a decision was deleted.
    Removed,
    /// A record lost or changed a fact, or a decision changed at all.
    Rewritten,
    /// A marker has a record or a decision that the branch lacks, and no commit shows why: history was rewritten.
    Lost,
    /// An attempt's outcome was committed, and no earlier commit had the attempt alone.
    NoIntent,
    /// A post was bound to a second row without a decision.
    TwoIds,
    /// Two posts were bound to one row at the same time.
    SharedRow,
    /// Two posts owned one slot at the same time.
    SharedSlot,
}

/// The start of a commit's id, enough to name it.
pub fn short(commit: &str) -> &str {
    &commit[..commit.floor_char_boundary(8)]
}
