//! What a person writes down. Each decision is a new file, so it never conflicts with a runner's commit.

use serde::{Deserialize, Serialize};

use super::record::{About, Binding, FORMAT};
use super::save::Save;
use crate::model::fields::{Field, Mark};
use crate::model::ids::{PostId, RecordId, RowId};
use crate::support::clock::{Clock, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub format: u32,
    #[serde(rename = "decision")]
    pub id: RecordId,
    pub action: Action,
    pub post: PostId,
    /// A git identity's email address.
    pub by: String,
    pub at: Time,
    pub reason: Option<String>,
    /// The record ids, nonces or hashes that name what was decided on. A decision applies to nothing else,
    /// so one that is merged late cannot end a hold that arose after it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<String>,
    /// The row to adopt.
    pub remote_id: Option<RowId>,
    /// The slot that was approved.
    pub slot: Option<Time>,
    /// The expiry that was approved.
    pub expires: Option<Time>,
    /// The fields in which the site differed from the file when they were bound.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differs: Vec<Field>,
    /// For a hold: the file as it was, so that the hold still applies if the file is renamed.
    pub about: Option<Box<About>>,
    /// For `bind`: the post's new binding.
    pub binding: Option<Binding>,
    /// For `bind`: who made the changes that it takes in, as far as the site's revisions tell.
    #[serde(default, rename = "save", skip_serializing_if = "Vec::is_empty")]
    pub saves: Vec<Save>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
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
    pub fn new(action: Action, post: &PostId, answers: Vec<String>, by: &str, clock: &dyn Clock) -> Self {
        Self {
            format: FORMAT,
            id: RecordId::fresh(clock),
            action,
            post: post.clone(),
            by: by.to_owned(),
            at: clock.stamp(),
            reason: None,
            answers,
            remote_id: None,
            slot: None,
            expires: None,
            differs: Vec::new(),
            about: None,
            binding: None,
            saves: Vec::new(),
        }
    }

    pub fn is_answer_to(&self, question: &str) -> bool {
        self.answers.iter().any(|answered| answered == question)
    }

    /// The fields of a pulled post that the next run sends over the site's.
    pub fn overrides(&self) -> impl Iterator<Item = &Field> {
        let marks = self.binding.iter().flat_map(|binding| binding.file.iter());
        marks.filter(|&(_, mark)| matches!(mark, Mark::Unsent | Mark::Merged(_))).map(|(field, _)| field)
    }

    /// Whether it replaces or ends the post's binding.
    pub fn rebinds(&self) -> bool {
        matches!(self.action, Action::Bind | Action::Forget)
    }
}

impl Action {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
