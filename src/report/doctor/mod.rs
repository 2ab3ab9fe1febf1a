//! The doctor's findings: one line each, and what to do about those that are not fine.

pub mod site;

use std::fmt::Write;

use serde::Serialize;

use crate::support::problem::Problem;
use crate::support::text::{BAD, FAINT, GOOD, NOTICE, STRONG, count, paint};

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// `None` for the repository as a whole.
    pub site: Option<String>,
    /// A fixed word for programs.
    pub check: &'static str,
    pub result: Health,
    pub summary: String,
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warning,
    Error,
    /// It rests on a check that failed.
    Skipped,
}

impl Check {
    pub fn ok(check: &'static str, summary: impl Into<String>) -> Self {
        Self { site: None, check, result: Health::Ok, summary: summary.into(), hint: None }
    }

    pub fn warning(check: &'static str, summary: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { result: Health::Warning, hint: Some(hint.into()), ..Self::ok(check, summary) }
    }

    pub fn error(check: &'static str, summary: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { result: Health::Error, ..Self::warning(check, summary, hint) }
    }

    pub fn skipped(check: &'static str, failed: &str) -> Self {
        Self { result: Health::Skipped, ..Self::ok(check, format!("mend `{failed}` first")) }
    }

    pub fn of(check: &'static str, result: Health, mut problem: Problem) -> Self {
        let hint =
            problem.hint.take().unwrap_or_else(|| "mend that, and run `slotpress doctor` again".to_owned());
        Self { result, ..Self::warning(check, problem.to_string(), hint) }
    }

    pub fn has_failed(&self) -> bool {
        self.result == Health::Error
    }

    fn text(&self) -> String {
        let (style, word) = match self.result {
            Health::Ok => (GOOD, "ok"),
            Health::Warning => (NOTICE, "warning"),
            Health::Error => (BAD, "error"),
            Health::Skipped => (FAINT, "skipped"),
        };
        let hint = self.hint.iter().map(|hint| format!("\nhint: {hint}"));
        let words = (self.summary.clone() + &String::from_iter(hint)).replace('\n', &format!("\n{:25}", ""));
        format!("  {}  {:12}  {words}\n", paint(style, format!("{word:7}")), self.check)
    }
}

pub fn text(checks: &[Check]) -> String {
    let mut lines = String::new();
    for checks in checks.chunk_by(|one, other| one.site == other.site) {
        let title = checks[0].site.as_ref().map_or("repository".to_owned(), |site| format!("site {site}"));
        let _ = writeln!(
            lines,
            "{}\n{}",
            paint(STRONG, title),
            String::from_iter(checks.iter().map(Check::text))
        );
    }
    let total = |result, noun| count(checks.iter().filter(|check| check.result == result).count(), noun);
    format!("{lines}{}, {}\n", total(Health::Error, "error"), total(Health::Warning, "warning"))
}
