//! Reads the site's drafts, and records those that are stray copies of ours.

use super::runner::Runner;
use crate::jobs::look_up::by_type;
use crate::model::fields::{Field, Fields};
use crate::model::ledger::{Kind, Reason};
use crate::model::verify::strays;
use crate::support::problem::Result;

pub async fn find(runner: &mut Runner<'_>) -> Result<()> {
    let (client, ledger, mut unread) = (&runner.client, runner.journal.ledger(), Vec::new());
    let bound = ledger.sound_histories().filter(|(_, history)| history.binding().is_some());
    let creates = bound.flat_map(|(_, history)| history.operations()).filter(|it| it.kind == Kind::Create);
    let fields = Fields::from([Field::Title, Field::Slug, Field::Status]);
    let mut found = Vec::new();
    for (post_type, creates) in by_type(creates, |create| &create.about.post_type) {
        client.account().await?;
        if client.why_unsupported(post_type, &[]).await?.is_none() {
            match client.drafts(post_type, &fields).await {
                Ok(drafts) => found.extend(strays::among(&drafts, &creates, ledger)),
                Err(problem) => {
                    unread.push((problem, Vec::from_iter(creates.iter().map(|it| it.post.clone()))))
                }
            }
        }
    }
    for (problem, posts) in unread {
        runner.or_set_aside::<()>(Err(problem), &posts)?;
    }
    for (post, evidence) in found {
        if evidence.candidates.is_empty() {
            runner.journal.end_finding(&post, Reason::Stray);
        } else {
            runner.journal.note_finding(&post, evidence);
        }
    }
    Ok(())
}
