//! Reads the bodies that were written on the site, so that a write changes only what git has changed.

use std::collections::BTreeMap;

use crate::io::wordpress::Client;
use crate::jobs::look_up::by_type;
use crate::model::fields::{Field, Fields};
use crate::model::ids::PostId;
use crate::model::ledger::Ledger;
use crate::model::plan::Step;
use crate::support::problem::Result;

/// A row that is gone or has drifted is left to the re-read before the write.
pub async fn read(
    client: &Client,
    ledger: &Ledger,
    steps: &[Step],
) -> Result<BTreeMap<PostId, Result<String>>> {
    let writing =
        steps.iter().filter(|step| step.fields.contains(&Field::Content) && step.uploads.is_empty());
    let kept = writing.filter(|step| ledger.history(&step.post).has_body_from_site());
    let bound = kept.filter_map(|step| Some((step, ledger.binding(&step.post)?)));
    let mut bodies = BTreeMap::new();
    for (post_type, bound) in by_type(bound, |(_, binding)| &binding.about.post_type) {
        let ids = Vec::from_iter(bound.iter().map(|(_, binding)| binding.remote_id));
        let mut rows = client.posts_by_id(post_type, &ids, &Fields::from([Field::Content])).await?;
        for (step, binding) in bound {
            // Nothing delays a take-down.
            let row = rows.remove(&binding.remote_id).filter(|row| row.is_ok() || !step.kind.takes_down());
            let body = row.map(|row| row.map(|row| row.html(&Field::Content).to_owned()));
            bodies.extend(body.map(|body| (step.post.clone(), body)));
        }
    }
    Ok(bodies)
}
