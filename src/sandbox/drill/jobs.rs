//! The 20 jobs, and the fault that meets the first create of each.

use std::time::Duration;

use serde::Serialize;

use crate::io::git::Change;
use crate::sandbox::{Canned, Fault};

const PER_GROUP: usize = 5;

/// The numbers of two jobs with identical text. The first lands without a reply and the second never arrives,
/// so a client that matched rows by their text would give both the same row.
pub const TWINS: [usize; 2] = [6, 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
pub enum Group {
    #[strum(serialize = "normal")]
    Normal,
    #[strum(serialize = "reply times out")]
    ReplyTimeout,
    #[strum(serialize = "delayed handler")]
    DelayedHandler,
    #[strum(serialize = "server error")]
    ServerError,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Injection {
    None,
    /// The site gets the create at once, and its reply is kept back.
    DelayReply {
        milliseconds: u64,
    },
    /// The site gets the create after the client has given up.
    DelayHandler {
        milliseconds: u64,
    },
    /// A 500, and the site never gets the create.
    ErrorBefore,
    /// A 500, in place of the site's reply.
    ErrorAfter,
}

#[derive(Clone, Debug, Serialize)]
pub struct Job {
    /// From 1.
    pub number: usize,
    /// The post's id, and its slug.
    pub id: String,
    pub group: Group,
    pub injection: Injection,
}

impl Group {
    pub const ALL: [Self; 4] = [Self::Normal, Self::ReplyTimeout, Self::DelayedHandler, Self::ServerError];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Injection {
    pub fn fault(self) -> Option<Fault> {
        let error = Canned::error(500, "internal_server_error");
        Some(match self {
            Self::None => return None,
            Self::DelayReply { milliseconds } => Fault::DelayReply(Duration::from_millis(milliseconds)),
            Self::DelayHandler { milliseconds } => Fault::DelayHandler(Duration::from_millis(milliseconds)),
            Self::ErrorBefore => Fault::Reply(error),
            Self::ErrorAfter => Fault::ReplaceReply(error),
        })
    }

    pub fn stalls(self) -> bool {
        matches!(self, Self::DelayReply { .. } | Self::DelayHandler { .. })
    }
}

impl Job {
    /// Each slug starts with `prefix`, and each stall lasts `milliseconds`.
    pub fn all(prefix: &str, milliseconds: u64) -> Vec<Self> {
        let job = |index: usize| {
            let (number, group) = (index + 1, Group::ALL[index / PER_GROUP]);
            let injection = match group {
                Group::Normal => Injection::None,
                Group::ReplyTimeout => Injection::DelayReply { milliseconds },
                Group::DelayedHandler => Injection::DelayHandler { milliseconds },
                Group::ServerError if number % 2 == 0 => Injection::ErrorBefore,
                Group::ServerError => Injection::ErrorAfter,
            };
            Self { number, id: format!("{prefix}{number:02}"), group, injection }
        };
        (0..Group::ALL.len() * PER_GROUP).map(job).collect()
    }

    /// A draft with no slot and no terms, so nothing of it ever shows to a visitor.
    pub fn file(&self) -> Change {
        let name = if TWINS.contains(&self.number) { "twin".to_owned() } else { self.number.to_string() };
        let text = format!(
            "---\ntitle: slotpress drill, job {name}\ndraft: true\n---\n\n\
             This is job {name} of a drill. It is safe to delete.\n"
        );
        Change { path: format!("content/{}.md", self.id), text }
    }

    /// Whether a row with this slug is the job's. A duplicate counts: WordPress adds a suffix to its slug.
    pub fn owns(&self, slug: &str) -> bool {
        slug.starts_with(&self.id)
    }
}
