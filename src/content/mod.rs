//! Files to validated posts.

mod post;

use std::collections::BTreeMap;

pub use post::{Asset, Featured, Post, Reference, Status, Term, Timing};

use crate::config::Config;
use crate::files::Files;
use crate::problem::{Problem, Result};

/// The largest image or linked file.
pub const MAX_ASSET_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Default)]
pub struct Content {
    /// By id.
    pub posts: BTreeMap<String, Post>,
    /// What stops each of the other posts, by id (from the file's name, if its `id` cannot be read).
    pub broken: BTreeMap<String, Vec<Problem>>,
    /// Worth knowing; they stop nothing.
    pub warnings: Vec<Problem>,
}

impl Content {
    /// Fails only if the files cannot be listed; a bad post lands in `broken`.
    pub fn load(_files: &dyn Files, _config: &Config) -> Result<Self> {
        todo!()
    }
}
