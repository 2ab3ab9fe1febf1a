//! One save of a post in WordPress, as a revision shows it.

use serde::{Deserialize, Serialize};

use crate::model::fields::Field;
use crate::model::ids::UserId;
use crate::support::clock::Time;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Save {
    pub at: Time,
    /// Zero if nobody was logged in.
    pub user: UserId,
    /// The user's display name, if the site gave it.
    pub name: Option<String>,
    /// The fields that it changed.
    pub fields: Vec<Field>,
}
