//! Pure: a wave in a writer's words.

use std::collections::BTreeMap;

use crate::model::ledger::{Kind, Operation};
use crate::support::text::count;

/// Such as `making 2 drafts, uploading 3 files`.
pub fn of_wave<'a>(operations: impl Iterator<Item = &'a Operation>) -> String {
    let mut counts = BTreeMap::new();
    operations.for_each(|operation| *counts.entry(operation.kind).or_insert(0) += 1);
    Vec::from_iter(counts.into_iter().map(|(kind, number)| of_writes(kind, number))).join(", ")
}

fn of_writes(kind: Kind, number: usize) -> String {
    let posts = count(number, "post");
    match kind {
        Kind::Create => format!("making {}", count(number, "draft")),
        Kind::Upload => format!("uploading {}", count(number, "file")),
        Kind::Attach => format!("updating {} in the media library", count(number, "file")),
        Kind::Term if number == 1 => "adding 1 tag or category".to_owned(),
        Kind::Term => format!("adding {number} tags and categories"),
        Kind::Update => format!("updating {posts}"),
        Kind::Schedule => format!("scheduling {posts}"),
        Kind::Unschedule => format!("taking {posts} off the schedule"),
        Kind::Publish => format!("publishing {posts}"),
        Kind::Unpublish => format!("taking down {posts}"),
    }
}
