//! What has been read from a site, as plain values. `io::wordpress` does the reading.

mod directory;
mod keeping;
mod revisions;
mod row;
pub mod slug;
mod vocabulary;

pub use directory::{Author, Directory};
pub use keeping::{Keeping, OrderState};
pub use revisions::{Revision, Revisions};
pub use row::{Autosave, MediaItem, Row};
pub use vocabulary::{SiteTerm, Unmatched, Vocabulary};

pub use crate::model::ledger::fold;
