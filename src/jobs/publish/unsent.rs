//! Writes that were recorded and never sent, perhaps because the read that must precede them failed.
//!
//! That read is tried before they are recorded again. Otherwise, for as long as the site cannot serve a row,
//! every run would add two commits to no purpose.

use std::collections::BTreeSet;

use super::runner::Runner;
use crate::jobs::look_up::by_type;
use crate::model::ids::PostId;
use crate::model::ledger::{Attempt, Fate, Kind, Operation};
use crate::model::plan;
use crate::model::verify::compare;
use crate::support::problem::Result;

/// Sets aside the posts whose read still fails, and gives them.
pub async fn unreadable(runner: &mut Runner<'_>) -> Result<BTreeSet<PostId>> {
    let (unsent, mut failures) = (still_wanted(runner), Vec::new());
    let uploads = Vec::from_iter(unsent.iter().filter_map(|it| Some((&it.post, it.upload.as_ref()?))));
    let hashes = Vec::from_iter(uploads.iter().map(|(_, file)| file.hash.as_str()));
    if let Err(problem) = runner.client.uploads(&hashes).await {
        failures.extend(uploads.iter().map(|(post, _)| (*post, problem.clone())));
    }
    let updates = unsent.iter().filter(|it| it.kind.updates_post());
    for (post_type, writes) in by_type(updates, |write| &write.about.post_type) {
        let ledger = runner.journal.ledger();
        let fields = writes.iter().flat_map(|it| compare::fields_to_read(it, ledger.binding(&it.post)));
        let ids = Vec::from_iter(writes.iter().filter_map(|write| write.remote_id));
        runner.client.account().await?;
        let rows = runner.client.posts_by_id(post_type, &ids, &fields.collect()).await;
        failures.extend(writes.iter().filter_map(|write| match &rows {
            Ok(rows) => Some((&write.post, rows.get(&write.remote_id?)?.as_ref().err()?.clone())),
            Err(problem) => Some((&write.post, problem.clone())),
        }));
    }
    for (post, problem) in &failures {
        runner.or_set_aside::<()>(Err(problem.clone()), [*post])?;
    }
    Ok(failures.into_iter().map(|(post, _)| post.clone()).collect())
}

/// The last operation of each post that has a step or may get one, if its last attempt never left.
fn still_wanted(runner: &Runner<'_>) -> Vec<Operation> {
    let world = runner.journal.world();
    let lasts = world.ledger.sound_histories().filter_map(|(_, history)| {
        // Terms are made beside uploads, and need no read.
        history.operations().rfind(|it| it.kind != Kind::Term)
    });
    let unsent = lasts.filter(|it| it.attempts.last().and_then(Attempt::fate) == Some(Fate::NotSent));
    let is_bound = |it: &&Operation| {
        !it.kind.updates_post()
            || it.remote_id == world.ledger.binding(&it.post).map(|binding| binding.remote_id)
    };
    let conflicts = std::cell::LazyCell::new(|| plan::conflicts(&world));
    let is_wanted = |write: &&Operation| {
        let step = world.verdict(&write.post, &conflicts).step;
        // A link becomes plain text, and so calls for a write, once the run has set its target aside.
        let has_links = write.kind.updates_post()
            && world.post(&write.post).is_some_and(|it| it.links().next().is_some());
        has_links || step.is_some_and(|step| write.upload.is_none() || !step.uploads.is_empty())
    };
    unsent.filter(is_bound).filter(is_wanted).cloned().collect()
}
