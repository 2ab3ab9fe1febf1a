//! What `approve` says it did.

use crate::jobs::approve::Approval;
use crate::support::text::count;

pub fn text(approvals: &[Approval], needed: usize) -> String {
    let line = |Approval { site, decision, tally }: &Approval| match needed {
        0 => format!("{} now has {} on {site}, and needs none\n", decision.post, count(*tally, "approval")),
        _ => format!("{} now has {tally} of {} on {site}\n", decision.post, count(needed, "approval")),
    };
    approvals.iter().map(line).collect()
}
