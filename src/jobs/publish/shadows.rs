//! Finds posts and pages that would share an address, where WordPress serves only the page.

use std::collections::{BTreeMap, BTreeSet};

use super::runner::Runner;
use crate::io::wordpress::Client;
use crate::jobs::look_up::by_type;
use crate::model::content::Post;
use crate::model::ids::PostId;
use crate::model::ledger::{Evidence, Ledger};
use crate::model::verify::slugs;
use crate::support::problem::{ProblemKind, Result};

#[derive(Default)]
pub struct Shadows {
    pub shared: BTreeMap<PostId, Evidence>,
    /// Posts with a rival of their slug and no draft yet. Only a draft tells what its address would be.
    pub undecided: BTreeSet<PostId>,
}

pub async fn find(client: &Client, ledger: &Ledger, posts: &[&Post]) -> Result<Shadows> {
    let mut shadows = Shadows::default();
    let rivalled = posts.iter().filter_map(|&post| Some((post, slugs::rival_type(post)?)));
    for (rival_type, posts) in by_type(rivalled, |(_, rival_type)| rival_type) {
        let wanted = Vec::from_iter(posts.iter().map(|(post, _)| post.slug.clone()));
        let rows = match client.namesakes(rival_type, &wanted).await {
            // A user who may not read pages, such as an Author, cannot be protected from them.
            Err(problem) if problem.kind != ProblemKind::Passing => continue,
            rows => rows?,
        };
        let by_slug = BTreeMap::from_iter(rows.iter().map(|row| ((row.slug(), row.id), row)));
        for (post, _) in posts {
            let from_slug = by_slug.range((post.slug.as_str(), Default::default())..).map(|(_, row)| *row);
            let mut namesakes = from_slug.take_while(|row| row.slug() == post.slug);
            let Some(rival) = namesakes.find(|row| slugs::is_rival(post, row)) else { continue };
            let theirs = client.future_links(rival_type, &[rival.id]).await?.into_values().next();
            let ours = match ledger.binding(&post.id) {
                Some(binding) => {
                    let ours = client
                        .future_links(&post.post_type, &[binding.remote_id])
                        .await?
                        .into_values()
                        .next();
                    ours.map(|address| slugs::with_slug(&address, binding.stored.slug(), &post.slug))
                }
                // Even its draft would hide the post, and a page's address is known without one.
                None if post.post_type == "page" => Some(format!("{}{}/", client.home(), post.slug)),
                None => {
                    shadows.undecided.insert(post.id.clone());
                    continue;
                }
            };
            if let Some(address) = ours.filter(|ours| {
                theirs.is_some_and(|it| it.trim_end_matches('/') == ours.trim_end_matches('/'))
            }) {
                shadows.shared.insert(post.id.clone(), slugs::shared_address(post, rival, &address));
            }
        }
    }
    Ok(shadows)
}

/// Holds each live post that a page has come to hide.
pub async fn sweep(runner: &mut Runner<'_>) -> Result<()> {
    let (content, ledger) = (runner.journal.content(), runner.journal.ledger());
    let is_live = |post: &&Post| {
        let history = ledger.history(&post.id);
        history.status_on_site().is_some_and(|it| it.is_released()) && !history.has_more_than_drift()
    };
    let posts = content.posts.values().filter(|post| post.post_type == "post" && post.is_for(ledger.site()));
    let shadows = find(&runner.client, ledger, &Vec::from_iter(posts.filter(is_live))).await?;
    shadows.shared.into_iter().for_each(|(post, evidence)| runner.journal.note_finding(&post, evidence));
    Ok(())
}
