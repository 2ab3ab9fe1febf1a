//! Posts and media items as the site has them.

use serde_json::Value;

use super::Keeping;
use crate::model::content::one_line;
use crate::model::fields::{Field, Fields, Marks, Status, Values, parse_rest_date};
use crate::model::ids::{RecordId, RowId, UserId};
use crate::model::ledger::{Candidate, Media};
use crate::model::render;
use crate::support::clock::Time;

/// A file must have a title, though a row need not.
const UNTITLED: &str = "Untitled";

/// It holds only the fields that were asked for.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub id: RowId,
    pub values: Values,
    pub marks: Marks,
    /// The permalink, if live.
    pub link: Option<String>,
    /// Its `modified_gmt`.
    pub modified: Option<String>,
    pub has_password: bool,
    /// The plugin's token for this exact state, with which a write can demand that nothing has changed since.
    pub state: Option<String>,
    /// With the plugin: the operation that made the row, or empty text for a row that none did.
    pub origin: Option<String>,
    /// With a plugin that takes orders. A draft that has one reads as `future`.
    pub keeping: Option<Keeping>,
}

/// Text that the editor has put by while someone types, and that is not in the row.
#[derive(Clone, Debug)]
pub struct Autosave {
    pub author: UserId,
    /// Its title, body, excerpt and `modified_gmt`.
    pub text: Row,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MediaItem {
    pub media: Media,
    /// Visitors can list the item as soon as this post is live.
    pub attached_to: RowId,
    /// It is private, so visitors cannot list it at all. Its file is still served.
    pub is_hidden: bool,
}

impl Row {
    /// As if only these fields had been asked for.
    pub fn only(&self, fields: &Fields) -> Self {
        let values = self.values.iter().filter(|(field, _)| fields.contains(field));
        Self {
            values: values.map(|(field, value)| (field.clone(), value.clone())).collect(),
            marks: self.marks.only(fields),
            link: self.link.clone(),
            modified: self.modified.clone(),
            state: self.state.clone(),
            origin: self.origin.clone(),
            keeping: self.keeping.clone(),
            ..*self
        }
    }

    /// Whether its words must not be copied into git unasked.
    pub fn is_confidential(&self) -> bool {
        self.has_password || self.status() == Status::Private
    }

    /// Whether it is a draft with an order for the plugin.
    pub fn is_handed_over(&self) -> bool {
        self.status() == Status::Future && self.keeping.as_ref().is_some_and(Keeping::has_order)
    }

    pub fn slug(&self) -> &str {
        self.marks.slug()
    }

    pub fn status(&self) -> Status {
        self.marks.status()
    }

    /// Unlike [`Row::status`], this tells plugins' own statuses apart.
    pub fn status_name(&self) -> &str {
        self.marks.get(&Field::Status).text()
    }

    pub fn date(&self) -> Option<Time> {
        parse_rest_date(self.marks.get(&Field::Date).text())
    }

    /// Null if the field was not read, or the site does not have it.
    pub fn value(&self, field: &Field) -> &Value {
        self.values.get(field).unwrap_or(&Value::Null)
    }

    pub fn term_ids(&self, field: &Field) -> impl Iterator<Item = RowId> {
        self.value(field).as_array().into_iter().flatten().filter_map(RowId::of)
    }

    pub fn html(&self, field: &Field) -> &str {
        self.value(field).as_str().unwrap_or_default()
    }

    /// The title or the excerpt as a file would have it: plain text on one line.
    pub fn prose(&self, field: &Field) -> Option<String> {
        let text = Some(one_line(&render::plain(self.html(field)))).filter(|text| !text.is_empty());
        text.or((*field == Field::Title).then(|| UNTITLED.to_owned()))
    }

    /// Whether it looks like a draft that nobody has dated, whose date moves with every save.
    /// The API does not say, and derives `modified_gmt` from a UTC offset that may be an hour out.
    pub fn is_undated(&self, now: Time) -> bool {
        let times = self.date().zip(self.modified.as_deref().and_then(parse_rest_date));
        let floats = |(date, saved): (Time, Time)| date <= now && (date - saved).num_minutes().abs() <= 61;
        self.status().is_draft() && times.is_none_or(floats)
    }

    /// The operation that the plugin has stamped it with.
    pub fn stamp(&self) -> Option<RecordId> {
        self.origin.as_deref().filter(|origin| !origin.is_empty()).map(RecordId::from)
    }

    /// Its category, if it has exactly one.
    pub fn lone_category(&self) -> Option<RowId> {
        let mut ids = self.marks.get(&Field::Categories).ids();
        ids.next().filter(|_| ids.next().is_none())
    }

    /// How a finding names this row.
    pub fn as_candidate(&self, differs: Vec<Field>) -> Candidate {
        let (slug, status_name) = (self.slug().to_owned(), self.status_name().to_owned());
        Candidate { id: self.id, slug, status_name, differs }
    }
}
