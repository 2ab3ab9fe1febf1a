//! Whether git history shows a ledger that only ever gained facts, and never contradicted itself.
//!
//! `version`, `damage`, `trail` and `tenure` are the rules, and are pure. `walk` applies them to history,
//! and `proposal` to a change that is not merged yet.

mod damage;
mod proposal;
mod slot;
mod tenure;
mod trail;
mod version;
mod walk;

pub use proposal::tampering;
use serde::Serialize;
pub use walk::audit;

use crate::support::problem::Problem;

#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// How many commits changed the ledger.
    pub commits: usize,
    /// Oldest first.
    pub faults: Vec<Violation>,
    /// What history can no longer show.
    pub warnings: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Violation {
    pub rule: AuditRule,
    pub commit: String,
    pub author: String,
    pub post: String,
    pub file: String,
    pub cause: String,
    /// `None` once it is restored.
    pub hint: Option<String>,
    /// A later commit put it right.
    pub restored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AuditRule {
    Removed,
    Rewritten,
    NoIntent,
    TwoIds,
    SharedRow,
    SharedSlot,
}

/// The start of a commit's id, enough to name it.
pub fn short(commit: &str) -> &str {
    &commit[..commit.floor_char_boundary(8)]
}
