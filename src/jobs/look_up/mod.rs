//! Fills a [`Directory`] with what the site calls the terms, authors and posts that files name.

mod saves;
mod terms;

use std::collections::{BTreeMap, BTreeSet};

pub use terms::{default_categories, namesakes};

pub use self::saves::saves;
use crate::io::wordpress::Client;
use crate::model::content::{Post, Term};
use crate::model::fields::{Field, Fields};
use crate::model::ids::PostId;
use crate::model::ledger::Ledger;
use crate::model::site::Directory;
use crate::support::problem::Result;

/// Groups items by post type, since the REST API has a route for each.
pub fn by_type<'t, T>(
    items: impl IntoIterator<Item = T>,
    post_type: impl Fn(&T) -> &'t str,
) -> BTreeMap<&'t str, Vec<T>> {
    let mut groups: BTreeMap<_, Vec<T>> = BTreeMap::new();
    items.into_iter().for_each(|item| groups.entry(post_type(&item)).or_default().push(item));
    groups
}

/// Looks up whatever these fields of these posts name.
pub async fn names(
    directory: &mut Directory,
    client: &Client,
    ledger: &Ledger,
    wants: &[(&Post, &Fields)],
) -> Result<()> {
    for (post, _) in wants {
        let taxonomies: Vec<_> = post.terms.keys().map(String::as_str).collect();
        if let Some(problem) = client.why_unsupported(&post.post_type, &taxonomies).await? {
            directory.unsupported.insert(post.id.clone(), problem.in_file(&post.path));
        }
    }
    let wants: Vec<_> =
        wants.iter().filter(|(post, _)| !directory.unsupported.contains_key(&post.id)).collect();
    let wanting =
        |field| wants.iter().filter(move |(_, fields)| fields.contains(field)).map(|(post, _)| *post);
    let authored: Vec<_> = wanting(&Field::Author).filter(|post| post.author.is_some()).collect();
    if !authored.is_empty() {
        authors(directory, client).await?;
    }
    if let Some(denial) = client.authors_denial() {
        for post in authored {
            if post
                .author
                .as_ref()
                .is_some_and(|name| directory.author(name, post.author_mapping.as_ref()).is_err())
            {
                directory.unsupported.insert(post.id.clone(), denial.clone().in_file(&post.path));
            }
        }
    }
    let targets = wanting(&Field::Content).flat_map(Post::links).collect();
    directory.future_links = future_links(client, ledger, targets).await?;
    let mut named: BTreeMap<&str, Vec<&Term>> = BTreeMap::new();
    for (post, fields) in &wants {
        let sent = post.terms.iter().filter(|(taxonomy, _)| fields.contains(&Field::of_taxonomy(taxonomy)));
        sent.for_each(|(taxonomy, terms)| named.entry(taxonomy).or_default().extend(terms));
    }
    terms::learn(directory, client, ledger, named).await
}

pub async fn authors(directory: &mut Directory, client: &Client) -> Result<()> {
    if directory.authors.is_none() {
        directory.authors = Some(client.authors().await?);
        directory.may_lack_authors = client.authors_denial().is_some();
    }
    Ok(())
}

async fn future_links(
    client: &Client,
    ledger: &Ledger,
    targets: BTreeSet<&PostId>,
) -> Result<BTreeMap<PostId, String>> {
    let bound = targets.into_iter().filter_map(|id| Some((id, ledger.binding(id)?)));
    let drafts = bound.filter(|(_, binding)| binding.link.is_none());
    let mut found = BTreeMap::new();
    for (post_type, targets) in by_type(drafts, |(_, binding)| &binding.about.post_type) {
        let ids: Vec<_> = targets.iter().map(|(_, binding)| binding.remote_id).collect();
        let mut links = client.future_links(post_type, &ids).await?;
        found.extend(targets.iter().filter_map(|&(id, it)| Some((id.clone(), links.remove(&it.remote_id)?))));
    }
    Ok(found)
}
