//! What the companion plugin says of a row's times.

use serde::Deserialize;

use crate::model::ids::{RecordId, RowId};
use crate::support::clock::Time;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Keeping {
    pub state: OrderState,
    /// The operation that gave the order.
    pub id: RecordId,
    /// For an order that is done: the post's address then, and the ids along the path of each term.
    pub link: Option<String>,
    pub made: Vec<Vec<RowId>>,
    /// The expiry at which the plugin took the post down, unless someone has given it a status since.
    #[serde(with = "chrono::serde::ts_seconds_option")]
    pub expired: Option<Time>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OrderState {
    #[default]
    None,
    Waiting,
    /// The post has changed, or the plugin has declined it at its slot.
    Void,
    Done,
}

impl Keeping {
    pub fn has_order(&self) -> bool {
        matches!(self.state, OrderState::Waiting | OrderState::Void)
    }
}
