//! The doctor's checks as text: one line each, and what to do about those that are not fine.

use std::fmt::Write;

use crate::jobs::doctor::{Check, Health};
use crate::support::text::{BAD, FAINT, GOOD, NOTICE, STRONG, count, pad, paint};

pub fn text(checks: &[Check]) -> String {
    let mut lines = String::new();
    for checks in checks.chunk_by(|one, other| one.site == other.site) {
        let title = checks[0].site.as_ref().map_or("repository".to_owned(), |site| format!("site {site}"));
        let _ = writeln!(lines, "{}\n{}", paint(STRONG, title), String::from_iter(checks.iter().map(line)));
    }
    let total = |result, noun| count(checks.iter().filter(|check| check.result == result).count(), noun);
    format!("{lines}{}, {}\n", total(Health::Error, "error"), total(Health::Warning, "warning"))
}

fn line(check: &Check) -> String {
    let style = match check.result {
        Health::Ok => GOOD,
        Health::Warning => NOTICE,
        Health::Error => BAD,
        Health::Skipped => FAINT,
    };
    let hint = check.hint.iter().map(|hint| format!("\nhint: {hint}"));
    let words = (check.summary.clone() + &String::from_iter(hint)).replace('\n', &format!("\n{:25}", ""));
    format!("  {}  {}  {words}\n", paint(style, pad(check.result.into(), 7)), pad(check.check, 12))
}
