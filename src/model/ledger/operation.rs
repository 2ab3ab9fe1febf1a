//! The record of one intended write, its attempts and what became of them.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::order::Order;
use super::record::About;
use super::terms::BoundTerm;
use crate::model::fields::{Field, Fields, Marks};
use crate::model::ids::{Nonce, PostId, RecordId, RowId, UserId};
use crate::support::clock::Time;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operation {
    pub format: u32,
    /// Sent as the `Idempotency-Key` of every attempt.
    #[serde(rename = "operation")]
    pub id: RecordId,
    pub kind: Kind,
    pub post: PostId,
    /// The post's basis when this was recorded.
    pub after: RecordId,
    /// The commit that the content came from.
    pub source: String,
    /// The site's `url`. Format 1 does not say.
    pub site: Option<String>,
    /// The site's id of the user that sends it, who is the post's author unless `sent` names one.
    pub author: UserId,
    /// The row written: the post, the media item or the term. Absent until proved.
    pub remote_id: Option<RowId>,
    /// A live post's permalink, or an upload's address.
    pub link: Option<String>,
    /// The post's `modified_gmt` just after the write.
    pub modified: Option<String>,
    /// The fields that the site stored differently, and how.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub altered: Vec<Field>,
    pub difference: Option<String>,
    /// A hash of each kind of change in `difference`, by which a filter that a person has accepted is known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alterations: Vec<String>,
    /// For a create: the operation that the plugin has stamped the row with.
    pub origin: Option<RecordId>,
    /// The site had a plugin that takes orders, and the config asked for that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub plugin_keeps_time: bool,
    pub about: About,
    /// For a `schedule` that leaves the post to the plugin.
    pub order: Option<Box<Order>>,
    pub upload: Option<UploadedFile>,
    /// The file whose media item an `attach` hides or shows.
    pub media: Option<UploadedFile>,
    pub term: Option<NewTerm>,
    /// The marks of the alt text and the caption that an `upload` or an `attach` gives its media item.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub texts: BTreeMap<String, String>,
    /// The names of terms that this write is the first to tie to these ids.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<BoundTerm>,
    /// The file's marks, where they are not those of `sent`.
    #[serde(default, skip_serializing_if = "Marks::is_empty")]
    pub file: Marks,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    /// The address that the sent body gives for each post it links to.
    pub links: BTreeMap<PostId, String>,
    #[serde(default, skip_serializing_if = "Marks::is_empty")]
    pub sent: Marks,
    #[serde(default, skip_serializing_if = "Marks::is_empty")]
    pub stored: Marks,
    /// An editor's terms that `sent` has merged in, or the status of theirs that a take-down ends.
    #[serde(default, skip_serializing_if = "Marks::is_empty")]
    pub theirs: Marks,
    /// The file's own share of those merged terms.
    #[serde(default, skip_serializing_if = "Marks::is_empty")]
    pub ours: Marks,
    #[serde(rename = "attempt", deserialize_with = "exact_sized")]
    pub attempts: Vec<Attempt>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    #[default]
    Create,
    Upload,
    /// Hides a media item that its draft no longer shows, or gives a hidden one to a post that does, or changes
    /// its alt text and caption.
    Attach,
    Term,
    Update,
    Schedule,
    Unschedule,
    Publish,
    Unpublish,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UploadedFile {
    pub path: String,
    pub hash: String,
    /// It is sent inside a ZIP archive.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub zipped: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewTerm {
    pub taxonomy: String,
    pub name: String,
    pub parent: RowId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attempt {
    pub agent: String,
    /// Makes this runner's commit differ from every rival's.
    pub nonce: Nonce,
    pub at: Time,
    /// When the request is taken to have landed, if it ever does.
    pub settles: Time,
    /// The companion plugin had just proved that it enforces keys, and keeps them until then.
    pub guarded_until: Option<Time>,
    #[serde(
        default,
        rename = "outcome",
        deserialize_with = "exact_sized",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub outcomes: Vec<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outcome {
    pub result: Fate,
    pub at: Time,
    /// The run that found this out, if not the one that made the attempt.
    pub agent: Option<String>,
    pub detail: Option<String>,
    pub retry_at: Option<Time>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Fate {
    /// Applied, as its reply or a later read proves.
    Confirmed,
    /// No usable reply came. Only this leaves an attempt open.
    Unknown,
    /// It never left the runner, and so costs none of the budget.
    #[strum(serialize = "not sent")]
    NotSent,
    /// Not accepted, and worth another attempt.
    #[serde(rename = "refused")]
    #[strum(serialize = "refused")]
    RefusedForNow,
    /// Not accepted, and never will be as it is.
    #[serde(rename = "rejected")]
    #[strum(serialize = "rejected")]
    RejectedForGood,
    /// A write by id that had not been applied when it settled.
    Lapsed,
    /// A person said that it never arrived, and a look-up agreed.
    Absent,
    /// The plugin guarantees that the key has not run and never will.
    Closed,
    /// Its reply was reported after the attempt had been given up.
    Late,
}

/// What the site is proved to have stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Proof {
    pub remote_id: RowId,
    pub link: Option<String>,
    pub modified: Option<String>,
    pub stored: Marks,
    pub altered: Vec<Field>,
    pub difference: Option<String>,
    pub alterations: Vec<String>,
    pub origin: Option<RecordId>,
}

/// Reads a list without spare room. Most have one item, and a growing `Vec` starts with room for four.
fn exact_sized<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    Box::<[T]>::deserialize(deserializer).map(Vec::from)
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether repeating it would make a second row. The other kinds write a known row by id.
    pub fn inserts(self) -> bool {
        matches!(self, Self::Create | Self::Upload | Self::Term)
    }

    /// Whether it hides a post from visitors. Nothing on the site may delay that.
    pub fn takes_down(self) -> bool {
        matches!(self, Self::Unschedule | Self::Unpublish)
    }

    pub fn writes_post(self) -> bool {
        !matches!(self, Self::Upload | Self::Attach | Self::Term)
    }

    /// Whether it writes to the row that the post is bound to.
    pub fn updates_post(self) -> bool {
        self.writes_post() && !self.inserts()
    }
}

impl Fate {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Attempt {
    /// The first outcome that says more than "unknown".
    pub fn end(&self) -> Option<&Outcome> {
        self.outcomes.iter().find(|outcome| outcome.result != Fate::Unknown)
    }

    pub fn fate(&self) -> Option<Fate> {
        self.end().map(|outcome| outcome.result)
    }
}

impl Operation {
    /// When it was proved applied, and so when its row was last known to be its own.
    pub fn confirmed_at(&self) -> Option<Time> {
        let mut ends = self.attempts.iter().filter_map(Attempt::end);
        ends.find(|end| end.result == Fate::Confirmed).map(|end| end.at)
    }

    fn ended_as(&self, fate: Fate) -> bool {
        self.attempts.iter().any(|attempt| attempt.fate() == Some(fate))
    }

    pub fn is_confirmed(&self) -> bool {
        self.ended_as(Fate::Confirmed)
    }

    pub fn is_closed(&self) -> bool {
        self.ended_as(Fate::Closed)
    }

    /// The attempts that may have been applied, or may yet be. Only the plugin allows more than one.
    pub fn open_attempts(&self) -> impl Iterator<Item = &Attempt> {
        let is_over = self.is_confirmed() || self.is_closed();
        self.attempts.iter().filter(move |attempt| !is_over && attempt.end().is_none())
    }

    pub fn open_attempt(&self) -> Option<&Attempt> {
        self.open_attempts().last()
    }

    pub fn is_open(&self) -> bool {
        self.open_attempts().next().is_some()
    }

    pub fn attempt(&self, nonce: &Nonce) -> Option<&Attempt> {
        self.attempts.iter().find(|attempt| attempt.nonce == *nonce)
    }

    pub fn sent_fields(&self) -> Fields {
        self.sent.fields().cloned().collect()
    }

    pub fn is_meta_only(&self) -> bool {
        self.kind == Kind::Update && self.sent.fields().all(Field::is_meta)
    }

    /// Whether the two are tries at the same step of a post.
    pub fn has_goal_of(&self, other: &Self) -> bool {
        (self.kind, &self.upload, &self.media, &self.term)
            == (other.kind, &other.upload, &other.media, &other.term)
    }

    /// Whether the two would send the same request.
    pub fn sends_same_as(&self, other: &Self) -> bool {
        self.has_goal_of(other)
            && (&self.texts, &self.order) == (&other.texts, &other.order)
            && (&self.about, self.author, &self.sent, &self.file, &self.links, &self.theirs)
                == (&other.about, other.author, &other.sent, &other.file, &other.links, &other.theirs)
    }

    /// Adds what became of an attempt. An attempt ends once: a proof that comes later is noted as late.
    pub fn conclude(&mut self, nonce: &Nonce, mut outcome: Outcome, proof: Option<&Proof>) {
        let (was_confirmed, was_closed, known_id) = (self.is_confirmed(), self.is_closed(), self.remote_id);
        let Some(attempt) = self.attempts.iter_mut().find(|attempt| attempt.nonce == *nonce) else {
            return;
        };
        let was_over = was_confirmed || was_closed || attempt.end().is_some();
        match proof {
            Some(proof) if was_confirmed && known_id == Some(proof.remote_id) => return,
            Some(proof) if was_over => {
                outcome.result = Fate::Late;
                outcome.detail = Some(format!("applied as row {}", proof.remote_id));
            }
            Some(proof) => {
                let Proof { remote_id, link, modified, stored, altered, difference, alterations, origin } =
                    proof.clone();
                (self.alterations, self.origin) = (alterations, origin);
                (self.remote_id, self.link, self.stored) = (Some(remote_id), link, stored);
                (self.modified, self.altered, self.difference) = (modified, altered, difference);
            }
            None if was_over => return,
            None => {}
        }
        if attempt.outcomes.iter().all(|known| known.result != outcome.result) {
            attempt.outcomes.push(outcome);
        }
    }
}
