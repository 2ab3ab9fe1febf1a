//! The order with which a draft is handed over to the companion plugin, for it to publish at its slot.

use serde::{Deserialize, Serialize};

use crate::model::ids::{RecordId, RowId};

/// No operation has this id.
const VOID: &str = "void";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    /// The status to give the post.
    pub status: String,
    /// An editor's change to its terms keeps it back too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reviews_terms: bool,
    /// The rows whose addresses it gives away, and which must be live by then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<RowId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<OrderedTerm>,
}

/// A term to make at the slot and to give the post.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrderedTerm {
    pub taxonomy: String,
    /// Its nearest ancestor that exists.
    pub parent: RowId,
    /// The names from there on down.
    pub path: Vec<String>,
}

/// What the plugin has of a scheduled post.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "RecordId", into = "RecordId")]
pub enum Custody {
    /// The order of this operation.
    Order(RecordId),
    /// An order that it will not carry out, or must not. That is to be withdrawn.
    Void,
}

impl From<RecordId> for Custody {
    fn from(id: RecordId) -> Self {
        if id == VOID { Self::Void } else { Self::Order(id) }
    }
}

impl From<Custody> for RecordId {
    fn from(custody: Custody) -> Self {
        match custody {
            Custody::Order(id) => id,
            Custody::Void => VOID.into(),
        }
    }
}
