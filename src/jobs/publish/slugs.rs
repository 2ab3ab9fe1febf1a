//! Asks the site whether slugs are free, in every status, and holds the posts whose slugs are not.

use std::collections::BTreeMap;

use super::runner::Runner;
use crate::io::wordpress::{Client, Visible};
use crate::jobs::look_up::by_type;
use crate::model::content::Post;
use crate::model::fields::{Field, Fields};
use crate::model::ids::PostId;
use crate::model::ledger::{Evidence, Ledger, Reason};
use crate::model::verify::slugs;
use crate::support::problem::Result;

/// The error is for a post whose slug could not be looked up.
type Taken = BTreeMap<PostId, Result<Evidence>>;

/// The evidence for each post whose slug something else on the site holds.
pub async fn find_taken(client: &Client, ledger: &Ledger, posts: &[&Post]) -> Result<Taken> {
    let fields = Fields::from([Field::Slug, Field::Status, Field::Parent]);
    let mut taken = Taken::new();
    for (post_type, posts) in by_type(posts.iter().copied(), |post| &post.post_type) {
        if client.why_unsupported(post_type, &[]).await?.is_some() {
            continue;
        }
        let wanted = |post: &&Post| slugs::to_look_up(post, ledger);
        let mut groups = client.posts_by_slugs_of(post_type, &posts, wanted, &fields).await?;
        while let Some((group, found)) = groups.pop() {
            let Visible { rows, mut hidden } = match found {
                Ok(found) => found,
                Err(problem) => {
                    taken.extend(group.iter().map(|post| (post.id.clone(), Err(problem.clone()))));
                    continue;
                }
            };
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
                    for half in <[_; 2]>::from(group.split_at(group.len() / 2)) {
                        groups.extend(client.posts_by_slugs_of(post_type, half, wanted, &fields).await?);
                    }
                    continue;
                }
            }
            let judge =
                |post: &&Post| Some((post.id.clone(), Ok(slugs::taken(post, ledger, &rows, hidden)?)));
            taken.extend(group.iter().filter_map(judge));
        }
    }
    Ok(taken)
}

/// Adds the posts whose address, though not their slug, something else holds.
pub fn with_shared(mut taken: Taken, shared: BTreeMap<PostId, Evidence>) -> Taken {
    shared.into_iter().for_each(|(post, evidence)| _ = taken.entry(post).or_insert(Ok(evidence)));
    taken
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
        let taken = async {
            let shared = super::shadows::find(&runner.client, ledger, &held).await?.shared;
            Ok(with_shared(find_taken(&runner.client, ledger, &held).await?, shared))
        }
        .await;
        if let Some(taken) = runner.or_set_aside(taken, held.iter().map(|post| &post.id))? {
            note_taken(runner, &held, taken);
        }
    }
    Ok(())
}

/// Of these posts, holds those whose slugs are taken, and frees the others.
pub fn note_taken(runner: &mut Runner, posts: &[&Post], mut taken: Taken) {
    let Runner { journal, summary, .. } = runner;
    for post in posts {
        match taken.remove(&post.id) {
            Some(Err(problem)) => _ = summary.problems.insert(post.id.clone(), problem),
            // The holder may be the very create that is to be replayed; closing its key will tell.
            Some(_) if journal.ledger().history(&post.id).has_open_operation() => {}
            Some(Ok(evidence)) => journal.note_finding(&post.id, evidence),
            None => journal.end_finding(&post.id, Reason::SlugTaken),
        }
    }
}
