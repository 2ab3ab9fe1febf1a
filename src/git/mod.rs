//! The only code that does git.

mod remote;

pub use remote::{Change, Pushed, Remote, Snapshot};
