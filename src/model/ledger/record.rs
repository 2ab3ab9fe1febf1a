//! What a runner writes down. `docs/ledger.md` describes the files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::operation::Operation;
use super::order::Custody;
use super::review::Review;
use super::save::Save;
use super::terms::BoundTerm;
use crate::model::fields::{Field, Fields, Mark, Marks, Status};
use crate::model::ids::{PostId, RecordId, RowId};
use crate::support::clock::Time;

/// The format that new records get. Each format only adds keys and words to the one before.
pub const FORMAT: u32 = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    Operation(Box<Operation>),
    Finding(Box<Finding>),
    Observation(Box<Observation>),
    Review(Box<Review>),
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
    pub remote_id: RowId,
    /// The site's `url` when the row was last proved to be this post's. Format 1 does not say.
    pub site: Option<String>,
    /// The operation that made the row, as the plugin has stamped it there.
    pub origin: Option<RecordId>,
    /// The row had a password when it was last read. This is kept up only while the file says `protected`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_password: bool,
    /// The permalink, once live.
    pub link: Option<String>,
    /// The row's `modified_gmt`. A new value shows a save, but an old one does not prove that there was none.
    pub modified: Option<String>,
    /// It counts only while the post is scheduled: see [`Binding::custody`].
    pub order: Option<Custody>,
    /// Only in the record that first shows it: the slot or expiry for which the plugin gave the row its status.
    pub switched: Option<Time>,
    pub about: About,
    /// The file's values that the site reflects. A file that differs needs a write.
    pub file: Marks,
    /// The site's values. A site that differs has drifted.
    pub stored: Marks,
    /// The address that the stored body gives for each post it links to; empty where it shows plain text.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<PostId, String>,
    /// What the row had when it was adopted or bound, where `stored` has something else.
    #[serde(default, skip_serializing_if = "Marks::is_empty")]
    pub found_as: Marks,
    /// The file's names of terms that no earlier record had tied to these ids.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<BoundTerm>,
}

/// Something wrong that a run saw on the site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    pub format: u32,
    #[serde(rename = "finding")]
    pub id: RecordId,
    pub post: PostId,
    /// The post's basis when this was recorded.
    pub after: RecordId,
    pub agent: String,
    pub at: Time,
    /// When a run saw that its cause was gone.
    pub ended: Option<Time>,
    pub evidence: Evidence,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    pub reason: Reason,
    /// What it is about, as fits its reason: an attempt's nonce, a declined decision's id or a taken slug.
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
    /// Who made the drift, as far as the site's revisions tell.
    #[serde(default, rename = "save", skip_serializing_if = "Vec::is_empty")]
    pub saves: Vec<Save>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    /// Another row has the slug that the post wants.
    SlugTaken,
    /// Someone has changed the post's row.
    Drift,
    /// The post's row is gone.
    Deleted,
    /// The post's id on the site now names somebody else's row, as after a restored backup.
    Foreign,
    /// The file says `protected`, and the row has no password.
    Unprotected,
    /// An editor has text that is saved only as an autosave, which any write makes WordPress discard.
    Autosave,
    /// A write with no reply does not show, yet the post was saved since: someone may have undone it.
    Undone,
    /// A look-up for a create that had no reply found no row, or none that is surely it.
    Unproved,
    /// The site has a second draft of the post, which nobody owns.
    Stray,
    /// A decision that the site contradicts.
    Declined,
}

/// A row on the site that might be this post.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Candidate {
    pub id: RowId,
    pub slug: String,
    /// As the site names it, which may be a plugin's own status.
    #[serde(rename = "status")]
    pub status_name: String,
    /// The fields that are not as sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differs: Vec<Field>,
}

/// A binding that a run proved by reading, with no write.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    pub format: u32,
    #[serde(rename = "observation")]
    pub id: RecordId,
    pub post: PostId,
    /// The post's basis when this was recorded.
    pub after: RecordId,
    pub agent: String,
    pub at: Time,
    /// The decision to adopt that this verifies.
    pub adopts: Option<RecordId>,
    pub detail: String,
    pub binding: Binding,
}

impl Record {
    pub fn id(&self) -> &RecordId {
        self.header().0
    }

    pub fn post(&self) -> &PostId {
        self.header().1
    }

    /// The basis of the post's state when this was recorded.
    pub fn after(&self) -> &RecordId {
        self.header().2
    }

    fn header(&self) -> (&RecordId, &PostId, &RecordId) {
        match self {
            Self::Operation(record) => (&record.id, &record.post, &record.after),
            Self::Finding(record) => (&record.id, &record.post, &record.after),
            Self::Review(record) => (&record.id, &record.post, &record.after),
            Self::Observation(record) => (&record.id, &record.post, &record.after),
        }
    }

    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Operation(operation) => operation.kind.name(),
            Self::Finding(_) => "finding",
            Self::Observation(_) => "observation",
            Self::Review(_) => "review",
        }
    }

    pub fn review(&self) -> Option<&Review> {
        match self {
            Self::Review(review) => Some(review),
            _ => None,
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
    /// The slot that no other post may have. A `date` or `slot: now` claims none.
    pub fn claim(&self) -> Option<Time> {
        self.slot.filter(|_| self.timing == Some(SlotKind::Slot))
    }
}

impl Binding {
    pub fn status(&self) -> Status {
        self.stored.status()
    }

    pub fn is_live(&self) -> bool {
        self.status().is_live()
    }

    pub fn is_scheduled(&self) -> bool {
        self.status() == Status::Future
    }

    /// `None` unless it is the plugin, and not WordPress, that has the post scheduled.
    pub fn custody(&self) -> Option<&Custody> {
        self.order.as_ref().filter(|_| self.is_scheduled())
    }

    /// The fields in which a change on the site is drift.
    pub fn watched(&self) -> Fields {
        let mut fields = watched(&self.file);
        // Whatever an editor adds to a draft would go live with it.
        if !self.is_live() {
            fields.extend([Field::Excerpt, Field::Image]);
            fields.extend(self.stored.has(&Field::Author).then_some(Field::Author));
        }
        fields
    }

    /// Whether the row was last proved at another address than this `url`.
    pub fn is_from_elsewhere(&self, url: &str) -> bool {
        match &self.site {
            Some(site) => site != url,
            None => self.link.as_ref().is_some_and(|link| !link.starts_with(url)),
        }
    }

    /// Whether this field must be sent, whatever the file says.
    pub fn is_unsent(&self, field: &Field) -> bool {
        *self.file.get(field) == Mark::Unsent
    }
}

/// The fields that are watched for drift on a post whose file has these marks.
pub fn watched(file: &Marks) -> Fields {
    Field::always_watched().chain(file.fields().cloned()).collect()
}

impl Candidate {
    pub fn is_trashed(&self) -> bool {
        Status::named(&self.status_name) == Status::Trash
    }
}

impl Evidence {
    pub fn new(reason: Reason) -> Self {
        let (seen, file, saves) = Default::default();
        Self { reason, subject: None, detail: None, seen, file, candidates: Vec::new(), saves }
    }

    /// Whether the two state the same facts, however they are worded.
    pub fn repeats(&self, other: &Self) -> bool {
        (self.reason, &self.subject, &self.seen, &self.file, &self.candidates)
            == (other.reason, &other.subject, &other.seen, &other.file, &other.candidates)
    }
}

impl Reason {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
