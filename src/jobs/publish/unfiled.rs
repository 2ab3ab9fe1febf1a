//! Lists the posts that only the site has, for `reconcile` to mention.

use std::collections::BTreeSet;

use serde::Serialize;

use super::runner::Runner;
use crate::model::fields::{Field, Fields, Status};
use crate::model::ids::RowId;
use crate::model::ledger::Reason;

const STATUSES: [Status; 2] = [Status::Publish, Status::Future];

/// A post that is live or scheduled, and that `sync` would take.
#[derive(Clone, Debug, Serialize)]
pub struct Unfiled {
    pub site: String,
    pub remote_id: RowId,
    #[serde(rename = "type")]
    pub post_type: String,
    pub slug: String,
}

/// Nothing rests on this list, so a type that cannot be read is left out of it.
pub async fn find(runner: &Runner<'_>) -> Vec<Unfiled> {
    let (world, mut found) = (runner.journal.world(), Vec::new());
    let owners = world.ledger.owners();
    // A site that has failed for every post is asked no more.
    if !owners.is_empty() && owners.values().all(|post| runner.summary.problems.contains_key(*post)) {
        return found;
    }
    let strays = world.ledger.histories().flat_map(|(_, history)| {
        let standing = history.finding(Reason::Stray).into_iter().flat_map(|it| &it.evidence.candidates);
        standing.map(|copy| copy.id).chain(history.accepted_rows(Reason::Stray))
    });
    let strays = Vec::from_iter(strays);
    for post_type in world.types_in_use() {
        let is_of_type = |post| world.ledger.binding(post).is_some_and(|it| it.about.post_type == post_type);
        let ours = Vec::from_iter(owners.iter().filter(|(_, post)| is_of_type(post)).map(|(row, _)| *row));
        let rowless = world.posts().filter(|post| {
            let history = world.ledger.history(&post.id);
            post.post_type == post_type && (history.binding().is_none() || history.has_lost_its_row())
        });
        let filed = BTreeSet::from_iter(rowless.map(|post| post.slug.as_str()));
        let fields = Fields::from([Field::Slug]);
        let rows = runner.client.posts_in(&STATUSES, post_type, &fields, &ours).await;
        let unfiled = rows.unwrap_or_default().into_iter().filter(|row| {
            !(row.has_password
                || owners.contains_key(&row.id)
                || strays.contains(&row.id)
                || filed.contains(row.slug()))
        });
        found.extend(unfiled.map(|row| Unfiled {
            site: world.site.name.clone(),
            remote_id: row.id,
            post_type: post_type.to_owned(),
            slug: row.slug().to_owned(),
        }));
    }
    found
}
