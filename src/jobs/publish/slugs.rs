//! Asks the site whether slugs are free, in every status, and holds the posts whose slugs are not.

use std::collections::BTreeMap;

use super::runner::Runner;
use crate::io::journal::Journal;
use crate::io::wordpress::{Client, Visible};
use crate::jobs::look_up::by_type;
use crate::model::content::Post;
use crate::model::fields::{Field, Fields};
use crate::model::ids::PostId;
use crate::model::ledger::{Evidence, Ledger, Reason};
use crate::model::verify::slugs;
use crate::support::problem::Result;

type Taken = BTreeMap<PostId, Evidence>;

/// The evidence for each post whose slug something else on the site holds.
pub async fn find_taken(client: &Client, ledger: &Ledger, posts: &[&Post]) -> Result<Taken> {
    let fields = Fields::from([Field::Slug, Field::Status, Field::Parent]);
    let mut taken = Taken::new();
    for (post_type, posts) in by_type(posts.iter().copied(), |post| &post.post_type) {
        if client.why_unsupported(post_type, &[]).await?.is_some() {
            continue;
        }
        let mut groups = vec![posts.as_slice()];
        while let Some(group) = groups.pop() {
            let wanted: Vec<_> = group.iter().flat_map(|post| slugs::to_look_up(post, ledger)).collect();
            let Visible { rows, mut hidden } = client.posts_by_slug(post_type, &wanted, &fields).await?;
            match group {
                _ if hidden == 0 => {}
                // What is hidden may be only in someone's trash, so ask for the slug itself.
                [post] => {
                    hidden = client
                        .posts_by_slug(post_type, std::slice::from_ref(&post.slug), &fields)
                        .await?
                        .hidden;
                }
                // An author is not shown other people's posts, only how many there are. Halving finds whose
                // slug it is.
                _ => {
                    groups.extend(<[_; 2]>::from(group.split_at(group.len() / 2)));
                    continue;
                }
            }
            let judge = |post: &&Post| Some((post.id.clone(), slugs::taken(post, ledger, &rows, hidden)?));
            taken.extend(group.iter().filter_map(judge));
        }
    }
    Ok(taken)
}

/// Ends the hold on each slug that has become free.
pub async fn recheck_taken(runner: &mut Runner<'_>) -> Result<()> {
    let (content, ledger) = (runner.journal.content(), runner.journal.ledger());
    let held = ledger.histories().filter_map(|(id, history)| {
        let slug = history.finding(Reason::SlugTaken)?.evidence.subject.as_ref()?;
        content.posts.get(id).filter(|post| post.slug == *slug && post.is_for(ledger.site()))
    });
    let held: Vec<_> = held.collect();
    if !held.is_empty() {
        runner.client.account().await?;
        let taken = find_taken(&runner.client, ledger, &held).await?;
        note_taken(&mut runner.journal, &held, taken);
    }
    Ok(())
}

/// Of these posts, holds those whose slugs are taken, and frees the others.
pub fn note_taken(journal: &mut Journal, posts: &[&Post], mut taken: Taken) {
    for post in posts {
        match taken.remove(&post.id) {
            // The holder may be the very create that is to be replayed; closing its key will tell.
            Some(_) if journal.ledger().history(&post.id).has_open_operation() => {}
            Some(evidence) => journal.note_finding(&post.id, evidence),
            None => journal.end_finding(&post.id, Reason::SlugTaken),
        }
    }
}
