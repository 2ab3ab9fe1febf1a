//! An audit as text: the faults under the commit that made them.

use std::fmt::Write;

use crate::jobs::audit::{Audit, Violation, short};
use crate::support::text::{self, BAD, GOOD, NOTICE, STRONG, count, paint};

pub fn text(audit: &Audit) -> String {
    let mut lines: String = audit.warnings.iter().map(text::warning).collect();
    for faults in audit.faults.chunk_by(|one, other| one.commit == other.commit) {
        let commit = paint(STRONG, format!("commit {}", short(&faults[0].commit)));
        let _ = writeln!(
            lines,
            "{commit} by {}\n{}",
            faults[0].author,
            String::from_iter(faults.iter().map(fault))
        );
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
    let restored = faults.iter().filter(|fault| fault.restored).count();
    format!(
        "{commits} checked, {}, {restored} since restored\n\
         History keeps them: once they are dealt with, `slotpress audit --since {}` starts after them.\n",
        count(faults.len(), "fault"),
        short(&last.commit)
    )
}
