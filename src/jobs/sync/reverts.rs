//! Reads the revisions that tell an editor's return to an earlier text from a restore.

use std::collections::BTreeMap;
use std::future::ready;

use futures_util::{StreamExt, stream};

use super::Sources;
use crate::io::wordpress::READS_AT_ONCE;
use crate::model::ids::PostId;
use crate::model::ledger::Binding;
use crate::model::site::{Revisions, Row};
use crate::model::verify::rollback::Versions;

/// For those of the rows that have an earlier text, and have been saved since the bound one was.
pub async fn revisions<'a, 'r>(
    sources: &Sources<'_>,
    rows: impl Iterator<Item = (&'a PostId, &'r Binding, &'r Row)>,
) -> BTreeMap<&'a PostId, Revisions> {
    let in_doubt = rows.filter_map(|(post, binding, row)| {
        let versions = Versions::of(sources.world.ledger.history(post), binding);
        let texts = versions.earlier_texts(row);
        (!texts.is_empty() && !versions.are_ahead_of(row)).then_some((post, binding, texts))
    });
    let reads = stream::iter(in_doubt).map(async |(post, binding, texts)| {
        Some((post, sources.client.revisions(&binding.about.post_type, binding.remote_id, &texts).await?))
    });
    reads.buffered(READS_AT_ONCE).filter_map(ready).collect().await
}
