//! What all posts' writes say of the site's rows, indexed by row.

use std::collections::{BTreeMap, BTreeSet};

use super::operation::{Kind, Operation};
use crate::model::ids::{PostId, RowId};
use crate::support::clock::Time;

#[derive(Clone, Debug, Default)]
pub(super) struct Rows {
    /// When the latest create that made each row was confirmed, and for which post.
    makers: BTreeMap<RowId, (Time, PostId)>,
    /// The posts that have ever been stored with each row as their parent.
    children: BTreeMap<RowId, BTreeSet<PostId>>,
}

impl Rows {
    pub fn take_in(&mut self, write: &Operation) {
        if write.kind == Kind::Create
            && let Some((row, at)) = write.remote_id.zip(write.confirmed_at())
        {
            let made = (at, write.post.clone());
            self.makers
                .entry(row)
                .and_modify(|known| *known = made.clone().max(known.clone()))
                .or_insert(made);
        }
        if let Some(parent) = write.stored.parent().filter(|_| write.kind.writes_post()) {
            self.children.entry(parent).or_default().insert(write.post.clone());
        }
    }

    pub fn maker(&self, row: RowId) -> Option<&(Time, PostId)> {
        self.makers.get(&row)
    }

    pub fn children(&self, row: RowId) -> impl Iterator<Item = &PostId> {
        self.children.get(&row).into_iter().flatten()
    }
}
