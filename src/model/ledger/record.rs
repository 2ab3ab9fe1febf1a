//! What a runner writes down. `docs/ledger.md` describes the files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::operation::Operation;
use crate::model::fields::{self, Fields, Marks};
use crate::support::clock::Time;

pub const FORMAT: u32 = 1;

/// In [`Binding::file`]: the field must be sent, whatever the file says.
pub const UNSENT: &str = "(unsent)";

#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    Operation(Box<Operation>),
    Finding(Box<Finding>),
    Observation(Box<Observation>),
}

/// What a post's file said of itself when a record was made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct About {
    #[serde(rename = "type")]
    pub post_type: String,
    pub slug: String,
    pub title: String,
    pub slot: Option<Time>,
    pub timing: Option<SlotKind>,
    pub content_hash: String,
    pub body_hash: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SlotKind {
    Slot,
    Date,
    Now,
}

/// The row on the site that a post owns, as last proved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Binding {
    pub remote_id: u64,
    /// The permalink, once live.
    pub link: Option<String>,
    /// The post's `modified_gmt`. It never proves that nothing changed.
    pub modified: Option<String>,
    pub about: About,
    /// The file's values that the site reflects. A file that differs needs a write.
    pub file: Marks,
    /// The site's values. A site that differs has drifted.
    pub stored: Marks,
    /// The address that the stored body gives for each post it links to.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, String>,
}

/// Something wrong that a run saw on the site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    pub format: u32,
    #[serde(rename = "finding")]
    pub id: String,
    pub post: String,
    pub after: String,
    pub agent: String,
    pub at: Time,
    pub ended: Option<Time>,
    pub evidence: Evidence,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    pub reason: Reason,
    /// The attempt's nonce, the declined decision's id or the taken slug.
    pub subject: Option<String>,
    /// For people to read.
    pub detail: Option<String>,
    /// The site's marks of the fields that drifted.
    #[serde(default, skip_serializing_if = "Marks::is_empty")]
    pub seen: Marks,
    /// The file's marks of those fields.
    #[serde(default, skip_serializing_if = "Marks::is_empty")]
    pub file: Marks,
    #[serde(default, rename = "candidate", skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    SlugTaken,
    Drift,
    Deleted,
    /// A write with no reply does not show, yet the post was saved since: someone may have undone it.
    Undone,
    /// What a look-up for a lost create found.
    Unproved,
    Stray,
    /// A decision that the site contradicts.
    Declined,
}

/// A row on the site that might be this post.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Candidate {
    pub id: u64,
    pub slug: String,
    pub status: String,
    /// The fields that are not as sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differs: Vec<String>,
}

/// A binding that a run proved by reading, with no write.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    pub format: u32,
    #[serde(rename = "observation")]
    pub id: String,
    pub post: String,
    pub after: String,
    pub agent: String,
    pub at: Time,
    /// The decision to adopt that this verifies.
    pub adopts: Option<String>,
    pub detail: String,
    pub binding: Binding,
}

impl Record {
    pub fn id(&self) -> &str {
        self.header().0
    }

    pub fn post(&self) -> &str {
        self.header().1
    }

    /// The basis of the post's state when this was recorded.
    pub fn after(&self) -> &str {
        self.header().2
    }

    fn header(&self) -> (&str, &str, &str) {
        match self {
            Self::Operation(record) => (&record.id, &record.post, &record.after),
            Self::Finding(record) => (&record.id, &record.post, &record.after),
            Self::Observation(record) => (&record.id, &record.post, &record.after),
        }
    }

    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Operation(operation) => operation.kind.name(),
            Self::Finding(_) => "finding",
            Self::Observation(_) => "observation",
        }
    }

    pub fn operation(&self) -> Option<&Operation> {
        match self {
            Self::Operation(operation) => Some(operation),
            _ => None,
        }
    }

    pub fn finding(&self) -> Option<&Finding> {
        match self {
            Self::Finding(finding) => Some(finding),
            _ => None,
        }
    }
}

impl About {
    pub fn claim(&self) -> Option<Time> {
        self.slot.filter(|_| self.timing == Some(SlotKind::Slot))
    }
}

impl Binding {
    pub fn status(&self) -> &str {
        self.stored.get(fields::STATUS)
    }

    pub fn is_live(&self) -> bool {
        fields::status::is_live(self.status())
    }

    pub fn is_scheduled(&self) -> bool {
        self.status() == fields::status::FUTURE
    }

    pub fn watched(&self) -> Fields {
        fields::ALWAYS_WATCHED.into_iter().chain(self.file.fields()).map(str::to_owned).collect()
    }
}

impl Evidence {
    pub fn new(reason: Reason) -> Self {
        let (seen, file) = Default::default();
        Self { reason, subject: None, detail: None, seen, file, candidates: Vec::new() }
    }

    /// The same facts, however they are worded.
    pub fn repeats(&self, other: &Self) -> bool {
        (self.reason, &self.subject, &self.seen, &self.candidates)
            == (other.reason, &other.subject, &other.seen, &other.candidates)
    }
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::SlugTaken => "slug-taken",
            Self::Drift => "drift",
            Self::Deleted => "deleted",
            Self::Undone => "undone",
            Self::Unproved => "unproved",
            Self::Stray => "stray",
            Self::Declined => "declined",
        }
    }
}
