//! An audit as text: the faults under the commit that made them.

use std::fmt::Write;

use crate::jobs::audit::{Audit, Violation, short};
use crate::support::text::{self, BAD, GOOD, NOTICE, STRONG, count, paint};

pub fn text(audit: &Audit) -> String {
    let mut lines: String = audit.warnings.iter().map(text::warning).collect();
    for faults in audit.faults.chunk_by(|one, other| one.commit == other.commit) {
        let Violation { commit, author, .. } = &faults[0];
        let heading = match commit.as_str() {
            "" => paint(STRONG, "lost from the remote's branch").to_string(),
            _ => format!("{} by {author}", paint(STRONG, format!("commit {}", short(commit)))),
        };
        let _ = writeln!(lines, "{heading}\n{}", String::from_iter(faults.iter().map(fault)));
    }
    lines + &summary(audit)
}

fn fault(fault: &Violation) -> String {
    let label =
        if fault.restored { paint(NOTICE.bold(), "since restored:") } else { paint(BAD.bold(), "error:") };
    let hint = fault.hint.as_ref().map(|hint| format!("    hint: {hint}\n")).unwrap_or_default();
    format!("  {label} {}\n    {}\n{hint}", fault.cause, fault.file)
}

fn summary(Audit { commits, faults, .. }: &Audit) -> String {
    let commits = count(*commits, "ledger commit");
    let Some(last) = faults.last() else {
        return format!("{commits} checked, {}\n", paint(GOOD, "no faults"));
    };
    if last.commit.is_empty() {
        return format!("{commits} checked, {}\n", count(faults.len(), "fault"));
    }
    let restored = faults.iter().filter(|fault| fault.restored).count();
    format!(
        "{commits} checked, {}, {restored} since restored\n\
         History keeps them: once they are dealt with, `slotpress audit --since {}` starts after them.\n",
        count(faults.len(), "fault"),
        short(&last.commit)
    )
}
