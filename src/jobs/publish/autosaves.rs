//! Looks for editors' unsaved work before a write would make WordPress discard it.

use std::collections::BTreeMap;

use super::runner::Runner;
use crate::io::wordpress::Client;
use crate::jobs::look_up::by_type;
use crate::model::fields::{Field, Fields};
use crate::model::ids::PostId;
use crate::model::ledger::{Evidence, Ledger, Reason};
use crate::model::verify::autosave::{self, TEXTS};
use crate::model::verify::identity::Identity;
use crate::support::clock::Time;
use crate::support::problem::Result;

/// The error is for a post whose autosaves could not be read.
type Unsaved = BTreeMap<PostId, Result<Evidence>>;

pub async fn find(client: &Client, ledger: &Ledger, posts: &[&PostId], now: Time) -> Result<Unsaved> {
    let (texts, mut found) = (Fields::from(TEXTS), Unsaved::new());
    let bound = posts.iter().filter_map(|&post| Some((post, ledger.binding(post)?)));
    for (post_type, bound) in by_type(bound, |(_, binding)| &binding.about.post_type) {
        // The write itself finds out what is wrong with the type.
        if !matches!(client.why_unsupported(post_type, &[]).await, Ok(None)) {
            continue;
        }
        let autosaves = client
            .autosaves(post_type, &Vec::from_iter(bound.iter().map(|(_, it)| it.remote_id)), &texts)
            .await?;
        let fields = &texts | &Fields::from([Field::Slug, Field::Status]);
        let mut rows =
            client.posts_by_id(post_type, &Vec::from_iter(autosaves.keys().copied()), &fields).await?;
        for (post, binding) in bound {
            let Some(row) = rows.remove(&binding.remote_id) else { continue };
            let work = row.and_then(|row| {
                let work =
                    autosave::unsaved_work(&row, autosaves[&row.id].as_ref().map_err(Clone::clone)?, now);
                // A stranger's words must not enter git. The re-read before the write will find that row out.
                let is_ours = !Identity::of(ledger, post).is_foreign(&row);
                Ok(work.filter(|it| is_ours && !ledger.history(post).has_overruled(it)))
            });
            found.extend(work.transpose().map(|work| (post.clone(), work)));
        }
    }
    Ok(found)
}

/// Of these posts, records the unsaved work of those that have some, and ends that of the others.
pub fn note(runner: &mut Runner, posts: &[&PostId], mut unsaved: Unsaved) {
    let Runner { journal, summary, .. } = runner;
    for post in posts {
        match unsaved.remove(*post) {
            Some(Ok(evidence)) => journal.note_finding(post, evidence),
            Some(Err(problem)) => _ = summary.problems.insert((*post).clone(), problem),
            None => journal.end_finding(post, Reason::Autosave),
        }
    }
}

/// Ends each finding whose work has been saved or discarded.
pub async fn recheck(runner: &mut Runner<'_>) -> Result<()> {
    let world = runner.journal.world();
    let held =
        world.posts().filter(|post| world.ledger.history(&post.id).finding(Reason::Autosave).is_some());
    let held = Vec::from_iter(held.map(|post| post.id.clone()));
    if !held.is_empty() {
        runner.client.account().await?;
        let posts = Vec::from_iter(&held);
        let unsaved = find(&runner.client, world.ledger, &posts, world.now).await?;
        note(runner, &posts, unsaved);
    }
    Ok(())
}
