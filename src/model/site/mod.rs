//! What has been read from a site, as plain values. `io::wordpress` does the reading.

mod directory;
mod row;
pub mod slug;

pub use directory::{Author, Directory, SiteTerm, fold};
pub use row::Row;
