//! What the site calls the things that files name: terms, authors, and drafts' future addresses.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;

use super::by_type;
use crate::io::wordpress::{Author, Client, SiteTerm, Taxonomy};
use crate::model::content::{Post, Term};
use crate::model::fields::{self, Fields};
use crate::model::ledger::{Ledger, NewTerm};
use crate::support::problem::{Problem, Result};

#[derive(Default)]
pub struct Directory {
    vocabularies: BTreeMap<String, Vocabulary>,
    authors: Option<Vec<Author>>,
    /// By post id, for the posts that are not live yet.
    addresses: BTreeMap<String, String>,
    /// Posts with a type, a taxonomy or an author that the site lacks, or keeps from this user.
    misfits: BTreeMap<String, Problem>,
}

struct Vocabulary {
    taxonomy: Taxonomy,
    /// Ids and parents, by folded name.
    terms: BTreeMap<String, BTreeSet<(u64, u64)>>,
    is_complete: bool,
}

/// WordPress matches names regardless of case and spacing.
pub fn fold(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// A flat taxonomy has no ancestors, so there a path is just a name.
fn names(term: &Term, taxonomy: &Taxonomy) -> Vec<String> {
    if taxonomy.is_hierarchical { term.0.clone() } else { vec![term.0.join(" > ")] }
}

impl Directory {
    /// Looks up whatever these fields of these posts name.
    pub async fn learn(
        &mut self,
        client: &Client,
        ledger: &Ledger,
        wants: &[(&Post, &Fields)],
    ) -> Result<()> {
        for (post, _) in wants {
            let taxonomies: Vec<_> = post.terms.keys().map(String::as_str).collect();
            if let Some(misfit) = client.misfit(&post.post_type, &taxonomies).await? {
                self.misfits.insert(post.id.clone(), misfit.in_file(&post.path));
            }
        }
        let wants: Vec<_> = wants.iter().filter(|(post, _)| !self.misfits.contains_key(&post.id)).collect();
        let wanting =
            |field| wants.iter().filter(move |(_, fields)| fields.contains(field)).map(|(post, _)| *post);
        let authored: Vec<_> = wanting(fields::AUTHOR).filter(|post| post.author.is_some()).collect();
        if !authored.is_empty()
            && let Err(unreadable) = self.learn_authors(client).await
        {
            let denial = client.authors_denial().await?.ok_or(unreadable)?;
            self.misfits
                .extend(authored.iter().map(|post| (post.id.clone(), denial.clone().in_file(&post.path))));
        }
        self.learn_addresses(client, ledger, wanting(fields::CONTENT).flat_map(Post::links).collect())
            .await?;
        let mut terms: BTreeMap<&str, Vec<&Term>> = BTreeMap::new();
        for (post, fields) in &wants {
            let sent =
                post.terms.iter().filter(|(taxonomy, _)| fields.contains(&fields::of_taxonomy(taxonomy)));
            sent.for_each(|(taxonomy, named)| terms.entry(taxonomy).or_default().extend(named));
        }
        self.learn_terms(client, terms).await
    }

    pub async fn learn_authors(&mut self, client: &Client) -> Result<()> {
        if self.authors.is_none() {
            self.authors = Some(client.authors().await?);
        }
        Ok(())
    }

    async fn learn_addresses(
        &mut self,
        client: &Client,
        ledger: &Ledger,
        targets: BTreeSet<&str>,
    ) -> Result<()> {
        let bound = targets.into_iter().filter_map(|id| Some((id, ledger.binding(id)?)));
        let unlinked = bound.filter(|(_, binding)| binding.link.is_none());
        self.addresses.clear();
        for (post_type, targets) in by_type(unlinked, |(_, binding)| &binding.about.post_type) {
            let ids: Vec<_> = targets.iter().map(|(_, binding)| binding.remote_id).collect();
            let mut links = client.future_links(post_type, &ids).await?;
            let found = targets
                .iter()
                .filter_map(|(id, binding)| Some((id.to_string(), links.remove(&binding.remote_id)?)));
            self.addresses.extend(found);
        }
        Ok(())
    }

    async fn learn_terms(&mut self, client: &Client, wanted: BTreeMap<&str, Vec<&Term>>) -> Result<()> {
        let look_up = async |(name, terms): (&str, Vec<&Term>)| -> Result<_> {
            let (taxonomy, known) = (client.taxonomy(name).await?, self.vocabularies.get(name));
            let is_new =
                |name: &String| known.is_none_or(|it| !it.is_complete && !it.terms.contains_key(&fold(name)));
            let new: BTreeSet<_> =
                terms.iter().flat_map(|term| names(term, &taxonomy)).filter(is_new).collect();
            let found = match Vec::from_iter(new.iter().map(String::as_str)).as_slice() {
                [] => (Vec::new(), false),
                new => client.terms_named(&taxonomy, new).await?,
            };
            Ok((name.to_owned(), taxonomy, new, found))
        };
        for (name, taxonomy, asked, (found, is_complete)) in
            try_join_all(wanted.into_iter().map(look_up)).await?
        {
            let fresh = Vocabulary { taxonomy, terms: BTreeMap::new(), is_complete: false };
            let vocabulary = self.vocabularies.entry(name).or_insert(fresh);
            vocabulary.is_complete |= is_complete;
            // A search for one name turns up only some of the terms that share another.
            let asked: BTreeSet<_> = asked.iter().map(|name| fold(name)).collect();
            let relevant = found.into_iter().filter(|term| is_complete || asked.contains(&fold(&term.name)));
            relevant.for_each(|term| vocabulary.add(&term));
            for name in asked {
                vocabulary.terms.entry(name).or_default();
            }
        }
        Ok(())
    }

    pub fn add_term(&mut self, term: &NewTerm, id: u64) {
        if let Some(vocabulary) = self.vocabularies.get_mut(&term.taxonomy) {
            vocabulary.add(&SiteTerm { id, name: term.name.clone(), parent: term.parent });
        }
    }

    pub fn misfit(&self, post: &str) -> Option<&Problem> {
        self.misfits.get(post)
    }

    /// A term's id, or the first term on its path that does not exist yet.
    pub fn term(&self, taxonomy: &str, term: &Term) -> Result<u64, NewTerm> {
        let vocabulary = self.vocabularies.get(taxonomy);
        let path = vocabulary.map_or_else(|| term.0.clone(), |it| names(term, &it.taxonomy));
        let is_bare = path.len() == 1;
        path.into_iter().try_fold(0, |parent, name| {
            let found = vocabulary.and_then(|vocabulary| vocabulary.find(&name, parent, is_bare));
            found.ok_or_else(|| NewTerm { taxonomy: taxonomy.to_owned(), name, parent })
        })
    }

    pub fn author(&self, name: &str) -> Result<u64> {
        let authors = self.authors.as_deref().unwrap_or_default();
        let slug = crate::model::content::slugify(name);
        let named: Vec<_> = authors.iter().filter(|author| fold(&author.name) == fold(name)).collect();
        let slugs = |authors: &[&Author]| {
            Vec::from_iter(authors.iter().take(10).map(|it| it.slug.as_str())).join(", ")
        };
        match (authors.iter().find(|author| author.slug == slug), named.as_slice()) {
            (Some(author), _) | (None, &[author]) => Ok(author.id),
            (None, []) => Err(Problem::new(format!("the site has no author `{name}`")).hint(format!(
                "add the user, remove `author`, or name one of: {}",
                slugs(&Vec::from_iter(authors))
            ))),
            (None, several) => Err(Problem::new(format!("several users are called `{name}`"))
                .hint(format!("name one of: {}", slugs(several)))),
        }
    }

    /// Where a post is, or will be once live.
    pub fn address<'a>(&'a self, ledger: &'a Ledger, post: &str) -> Option<&'a str> {
        ledger.binding(post)?.link.as_ref().or_else(|| self.addresses.get(post)).map(String::as_str)
    }
}

impl Vocabulary {
    fn add(&mut self, term: &SiteTerm) {
        self.terms.entry(fold(&term.name)).or_default().insert((term.id, term.parent));
    }

    /// A bare name may also mean the only term of that name, wherever it is nested.
    fn find(&self, name: &str, parent: u64, is_bare: bool) -> Option<u64> {
        let namesakes = self.terms.get(&fold(name))?;
        let only = namesakes.first().filter(|_| is_bare && namesakes.len() == 1);
        namesakes.iter().find(|&&(_, its_parent)| its_parent == parent).or(only).map(|&(id, _)| id)
    }
}
