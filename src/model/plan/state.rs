//! A post's state, in one word.

use serde::Serialize;

use super::{Stop, World};
use crate::model::fields::Status;
use crate::model::ids::PostId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    Published,
    Scheduled,
    Draft,
    New,
    /// The outcome of a write is unknown, and still settling.
    Pending,
    Held,
    Failed,
}

impl State {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl World<'_> {
    /// A file with errors leaves its post in the state that the records give it.
    pub fn state(&self, id: &PostId, stop: Option<&Stop>) -> State {
        let history = self.ledger.history(id);
        match (stop, history.status_on_site()) {
            (Some(Stop::Failed(..)), _) => State::Failed,
            (Some(Stop::Held(_)), _) => State::Held,
            _ if self.ledger.damage(id).is_some() => State::Held,
            _ if history.has_open_operation() => State::Pending,
            (_, None) => State::New,
            (_, Some(status)) if status.is_live() => State::Published,
            (_, Some(Status::Future)) => State::Scheduled,
            (_, Some(_)) => State::Draft,
        }
    }
}
