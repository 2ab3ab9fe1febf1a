//! The result of one of the doctor's checks.

use serde::Serialize;

use crate::support::problem::Problem;

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// `None` for the repository as a whole.
    pub site: Option<String>,
    /// What was checked, as a word that scripts may rely on.
    pub check: &'static str,
    pub result: Health,
    pub summary: String,
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Health {
    Ok,
    Warning,
    Error,
    /// Not tried, since it needs a check that failed.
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

    pub fn from_problem(check: &'static str, result: Health, mut problem: Problem) -> Self {
        let hint =
            problem.hint.take().unwrap_or_else(|| "mend that, and run `slotpress doctor` again".to_owned());
        Self { result, ..Self::warning(check, problem.to_string(), hint) }
    }

    pub fn has_failed(&self) -> bool {
        self.result == Health::Error
    }
}
