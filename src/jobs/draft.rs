//! A commit that a command has worked out, and that is yet to be made: in a clone, or for a pull request.

use super::sync::Texts;
use crate::io::git::Change;
use crate::model::ledger::{Decision, file};
use crate::support::problem::Problem;

#[derive(Default)]
pub struct Draft {
    /// Each with its site's name.
    pub decisions: Vec<(String, Decision)>,
    pub texts: Texts,
    pub message: String,
    /// What the command says it found.
    pub report: String,
    /// What was left out, or deserves a warning.
    pub problems: Vec<Problem>,
}

impl Draft {
    pub fn new<'a>(decisions: impl IntoIterator<Item = (&'a str, Decision)>, message: String) -> Self {
        let decisions = decisions.into_iter().map(|(site, decision)| (site.to_owned(), decision)).collect();
        Self { decisions, message, ..Self::default() }
    }

    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    pub fn changes(&self) -> Vec<Change> {
        let texts = self.texts.iter().map(|(path, text)| Change { path: path.clone(), text: text.clone() });
        let decisions = self.decisions.iter().map(|(site, decision)| Change {
            path: file::decision_path(site, decision),
            text: file::text(decision),
        });
        texts.chain(decisions).collect()
    }
}
