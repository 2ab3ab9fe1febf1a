//! What a person writes down. Each decision is a new file, so it never conflicts with a runner's commit.

use serde::{Deserialize, Serialize};

use super::record::{About, Binding, FORMAT, UNSENT};
use crate::support::clock::{Clock, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub format: u32,
    #[serde(rename = "decision")]
    pub id: String,
    pub action: Action,
    pub post: String,
    /// A git identity's email address.
    pub by: String,
    pub at: Time,
    pub reason: Option<String>,
    /// The ids, nonces or hashes of what was decided on. Once they are past, the decision does nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<String>,
    /// The row to adopt.
    pub remote_id: Option<u64>,
    /// The slot that was approved.
    pub slot: Option<Time>,
    /// The fields in which the site differed from the file when they were bound.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differs: Vec<String>,
    /// The file that was held, by which it is known under another name.
    pub about: Option<Box<About>>,
    pub binding: Option<Binding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Hold,
    Release,
    Approve,
    Adopt,
    Absent,
    KeepGit,
    Retry,
    Accept,
    Forget,
    /// Made by `import` and `pull`.
    Bind,
}

impl Decision {
    pub fn new(action: Action, post: &str, answers: Vec<String>, by: &str, clock: &dyn Clock) -> Self {
        Self {
            format: FORMAT,
            id: clock.nonce(),
            action,
            post: post.to_owned(),
            by: by.to_owned(),
            at: clock.stamp(),
            reason: None,
            answers,
            remote_id: None,
            slot: None,
            differs: Vec::new(),
            about: None,
            binding: None,
        }
    }

    pub fn is_answer_to(&self, question: &str) -> bool {
        self.answers.iter().any(|answered| answered == question)
    }

    /// The fields of a pulled post that the next run sends over the site's.
    pub fn overrides(&self) -> impl Iterator<Item = &str> {
        let marks = self.binding.iter().flat_map(|binding| binding.file.iter());
        marks.filter(|&(_, mark)| mark == UNSENT).map(|(field, _)| field)
    }

    /// It replaces or ends the post's binding.
    pub fn rebinds(&self) -> bool {
        matches!(self.action, Action::Bind | Action::Forget)
    }
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hold => "hold",
            Self::Release => "release",
            Self::Approve => "approve",
            Self::Adopt => "adopt",
            Self::Absent => "absent",
            Self::KeepGit => "keep-git",
            Self::Retry => "retry",
            Self::Accept => "accept",
            Self::Forget => "forget",
            Self::Bind => "bind",
        }
    }
}
