//! Reads a few posts from another version of the repository, without paying for all the others.

use std::collections::BTreeSet;

use super::Content;
use crate::model::config::Config;
use crate::model::ids::PostId;
use crate::support::files::Files;
use crate::support::problem::Result;

impl Content {
    /// The posts in `files`, less most that are not `wanted`. Today's paths say which files to skip, and if
    /// that loses a wanted post, all are read.
    pub fn few_in(&self, files: &dyn Files, config: &Config, wanted: &BTreeSet<PostId>) -> Result<Self> {
        let others = self.posts.values().filter(|post| !wanted.contains(&post.id));
        let few = Self::load_without(files, config, &others.map(|post| post.path.as_str()).collect())?;
        if wanted.iter().all(|id| few.posts.contains_key(id)) { Ok(few) } else { Self::load(files, config) }
    }
}
