//! Asks the site who made the changes that were found. A site that does not say stops nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::future::ready;

use futures_util::{StreamExt, stream};

use crate::io::wordpress::{Client, READS_AT_ONCE};
use crate::model::fields::{Fields, Marks};
use crate::model::ids::PostId;
use crate::model::ledger::{Ledger, Save};
use crate::model::site::Revision;
use crate::model::verify::autosave::TEXTS;

/// The saves behind each post's text, where its `seen` marks differ from its binding's. Revisions hold no
/// other fields, and what a standing finding has already is not asked for again.
pub async fn saves(
    client: &Client,
    ledger: &Ledger,
    seen: impl IntoIterator<Item = (&PostId, Marks)>,
) -> BTreeMap<PostId, Vec<Save>> {
    let changed = seen.into_iter().filter_map(|(post, seen)| {
        let (history, binding) = (ledger.history(post), ledger.binding(post)?);
        let differs = |field: &&_| seen.has(field) && seen.get(field) != binding.stored.get(field);
        let texts = seen.only(TEXTS.iter().filter(differs));
        let is_new = !texts.is_empty() && !history.has_found(&texts);
        is_new.then_some((post, history, binding, texts))
    });
    let reads = stream::iter(changed).map(async |(post, history, binding, texts)| {
        let fields = Fields::from_iter(texts.fields().cloned());
        let revisions = client.revisions(&binding.about.post_type, binding.remote_id, &fields).await?;
        let is_ours = |revision: &Revision| {
            let mut updates = history.operations().filter(|it| it.kind.updates_post());
            updates.any(|it| (it.author, &it.modified) == (revision.author, &revision.text.modified))
        };
        Some((post.clone(), revisions.saves(&binding.stored, &texts, is_ours)))
    });
    // A route that hangs must not keep a slot waiting once for each post.
    let answers = reads.buffered(READS_AT_ONCE).take_while(|answer| ready(answer.is_some()));
    let mut saves: BTreeMap<_, _> = answers.filter_map(ready).collect().await;
    let users = BTreeSet::from_iter(saves.values().flatten().map(|save| save.user));
    if !users.is_empty() {
        let names = client.user_names(&users).await;
        saves.values_mut().flatten().for_each(|save| save.name = names.get(&save.user).cloned());
    }
    saves
}
