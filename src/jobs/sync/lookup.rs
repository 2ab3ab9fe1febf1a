//! What must be asked of the site to compare files with its posts: ids for names, and names for ids.

use std::collections::{BTreeMap, BTreeSet};

use super::Sources;
use crate::io::wordpress::Client;
use crate::jobs::look_up;
use crate::model::content::{Post, Term};
use crate::model::fields::{Field, Fields};
use crate::model::ids::{RowId, UserId};
use crate::model::ledger::Ledger;
use crate::model::plan::Composer;
use crate::model::site::Row;
use crate::model::site::{Directory, SiteTerm, Unmatched, Vocabulary};
use crate::support::files::Files;
use crate::support::problem::Result;

/// The site's ids and addresses for what files name.
pub struct Ids<'a> {
    files: &'a dyn Files,
    /// With the bindings and uploads that are not recorded yet.
    pub ledger: Ledger,
    directory: Directory,
    user: UserId,
}

impl<'a> Ids<'a> {
    pub async fn new(sources: &Sources<'a>) -> Result<Self> {
        let user = sources.client.account().await?.id;
        Ok(Self {
            files: sources.files,
            ledger: sources.world.ledger.clone(),
            directory: Directory::default(),
            user,
        })
    }

    /// Looks up all that these posts name. Uploads are found by their hashes, since the ledger may have lost
    /// them, or the site moved them.
    pub async fn learn(&mut self, client: &Client, posts: &[&Post]) -> Result<()> {
        let hashes = posts.iter().flat_map(|post| post.assets()).map(|asset| asset.hash.as_str());
        let hashes: BTreeSet<_> = hashes.collect();
        for (hash, found) in client.uploads(&Vec::from_iter(hashes)).await? {
            self.ledger.assume_media(&hash, Some(found));
        }
        let taxonomies: BTreeSet<_> = posts.iter().flat_map(|post| post.terms.keys()).collect();
        let mut naming = Fields::from([Field::Content, Field::Author]);
        naming.extend(taxonomies.into_iter().map(|taxonomy| Field::of_taxonomy(taxonomy)));
        let wants: Vec<_> = posts.iter().map(|&post| (post, &naming)).collect();
        look_up::names(&mut self.directory, client, &self.ledger, &wants).await
    }

    /// Finds out whether the one category of each of these rows is the default.
    pub async fn learn_defaults<'r>(
        &mut self,
        client: &Client,
        rows: impl Iterator<Item = &'r Row>,
    ) -> Result<()> {
        look_up::default_categories(&mut self.directory, client, &self.ledger, rows).await
    }

    pub fn composer(&self) -> Composer<'_> {
        Composer::new(self.files, &self.ledger, &self.directory, self.user)
    }
}

/// What files call the site's authors and terms.
pub struct Names {
    authors: BTreeMap<UserId, String>,
    /// By taxonomy and id.
    terms: BTreeMap<String, BTreeMap<RowId, SiteTerm>>,
    /// By taxonomy: every term that has the name of one of those.
    namesakes: BTreeMap<String, Vocabulary>,
}

impl Names {
    pub async fn new(sources: &Sources<'_>) -> Result<Self> {
        let mut directory = Directory::default();
        look_up::authors(&mut directory, sources.client).await?;
        Ok(Self {
            authors: directory.names_of_authors(&sources.world.config.authors),
            terms: BTreeMap::new(),
            namesakes: BTreeMap::new(),
        })
    }

    /// Looks up the terms of these posts, and their ancestors.
    pub async fn learn(&mut self, client: &Client, rows: &[&Row]) -> Result<()> {
        let mut wanted: BTreeMap<&str, BTreeSet<RowId>> = BTreeMap::new();
        for (row, field) in rows.iter().flat_map(|row| row.values.keys().map(move |field| (row, field))) {
            if let Some(taxonomy) = field.taxonomy() {
                wanted.entry(taxonomy).or_default().extend(row.term_ids(field));
            }
        }
        for (taxonomy, mut ids) in wanted {
            let known = self.terms.entry(taxonomy.to_owned()).or_default();
            loop {
                let unknown = ids.iter().filter(|id| **id != RowId::NONE && !known.contains_key(id));
                let unknown: Vec<_> = unknown.copied().collect();
                if unknown.is_empty() {
                    break;
                }
                let found = client.terms_by_id(&client.taxonomy(taxonomy).await?, &unknown).await?;
                let new = found.into_iter().filter_map(|term| {
                    let parent = term.parent;
                    known.insert(term.id, term).is_none().then_some(parent)
                });
                ids = new.collect();
            }
            if !known.is_empty() {
                let route = client.taxonomy(taxonomy).await?;
                let fresh = || Vocabulary::new(taxonomy, route.is_hierarchical);
                let vocabulary = self.namesakes.entry(taxonomy.to_owned()).or_insert_with(fresh);
                look_up::namesakes(vocabulary, client, &route, known.values().map(|it| &*it.name)).await?;
            }
        }
        Ok(())
    }

    pub fn author(&self, id: UserId) -> Option<&str> {
        self.authors.get(&id).map(String::as_str)
    }

    /// Such as `Drinks > Tea`. A slug stands for a name that another term has too.
    pub fn term(&self, taxonomy: &str, id: RowId) -> Option<String> {
        let (terms, namesakes) = (self.terms.get(taxonomy)?, self.namesakes.get(taxonomy)?);
        let lineage = std::iter::successors(Some(terms.get(&id)?), |term| terms.get(&term.parent));
        // A damaged site can have a cycle of parents.
        let lineage = Vec::from_iter(lineage.take(terms.len()));
        let mut path = Vec::new();
        for term in lineage.into_iter().rev() {
            let by_name = Term([&path[..], std::slice::from_ref(&term.name)].concat());
            let is_shared = match namesakes.follow(&by_name) {
                Ok(found) => found.last().is_some_and(|it| it.id != term.id),
                Err(why) => matches!(why, Unmatched::Ambiguous(_)),
            };
            path.push(if is_shared { &term.slug } else { &term.name }.clone());
        }
        Some(path.join(" > "))
    }
}
