//! Reads the alt text and captions that a wave may change, just before it is recorded.

use std::collections::{BTreeMap, BTreeSet};

use super::runner::Runner;
use crate::io::wordpress::Client;
use crate::model::content::Post;
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::Operation;
use crate::model::plan::Step;
use crate::model::plan::media_texts::{self, ALT, Description, Given, Wanted};
use crate::support::problem::{Problem, ProblemKind, Result};

/// By post: the changes to media items that come before its step.
pub type Descriptions = BTreeMap<PostId, Result<Vec<Description>>>;

/// Asks the site nothing unless a file's texts differ from those on record.
pub async fn find(runner: &mut Runner<'_>, wants: &[(&Post, &Step, &Wanted)]) -> Result<Descriptions> {
    let world = runner.journal.world();
    let unsent = wants.iter().map(|&(post, step, wanted)| (post, step, wanted.unsent(post, world.ledger)));
    let unsent = Vec::from_iter(unsent.filter(|(_, step, all)| step.uploads.is_empty() && !all.is_empty()));
    let items = BTreeSet::from_iter(unsent.iter().flat_map(|(.., all)| all).map(|it| it.item));
    let library = match runner.client.media_texts(&Vec::from_iter(items)).await {
        Err(problem) if problem.kind == ProblemKind::OnePost => {
            return Ok(unsent.iter().map(|(post, ..)| (post.id.clone(), Err(problem.clone()))).collect());
        }
        library => library?,
    };
    let mut found = Descriptions::new();
    for (post, step, all) in unsent {
        let (given, mut due) = (Given::of(world.ledger.history(&post.id)), Ok(Vec::new()));
        for mut description in all {
            // An item is missing if this user may not edit it.
            let present = match library.get(&description.item).cloned().transpose() {
                Ok(present) => present,
                Err(unread) => {
                    due = Err(unread);
                    break;
                }
            };
            let yielded = match &present {
                Some(present) => description.yield_to(present, &given),
                None => std::mem::take(&mut description.texts),
            };
            let asked = yielded.keys().filter(|key| description.is_asked_for(post, key));
            runner.summary.warnings.extend(asked.map(|key| left_alone(post, key, description.item)));
            if let (Ok(due), Some(present)) = (&mut due, &present)
                && !description.texts.is_empty()
                && description.is_timely(step, present, &world)
            {
                due.push(description);
            }
        }
        found.insert(post.id.clone(), due);
    }
    Ok(found)
}

fn left_alone(post: &Post, key: &str, item: RowId) -> Problem {
    let key = if key == ALT { "image_alt" } else { "image_caption" };
    Problem::new(format!(
        "`{key}` was not sent: media item {item} has the text of an editor or of another post"
    ))
    .in_file(&post.path)
    .hint("change it in the media library, or give this post an image of its own")
}

/// The item of a write of texts, if it has those texts.
pub async fn shown_by(client: &Client, write: &Operation) -> Result<Option<RowId>> {
    let mut library = client.media_texts(write.remote_id.as_slice()).await?;
    let present = library.pop_first().and_then(|(_, present)| present.ok());
    let seen = present.map(|present| media_texts::marks(&present.texts)).unwrap_or_default();
    Ok(write.remote_id.filter(|_| write.texts.iter().all(|(key, mark)| seen.get(key) == Some(mark))))
}
