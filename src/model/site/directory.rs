//! What the site calls the things that files name: terms, authors, and drafts' future addresses.
//! `jobs::look_up` fills it in.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::content::{Term, slugify};
use crate::model::ids::{PostId, RowId, UserId};
use crate::model::ledger::{Ledger, NewTerm};
use crate::support::problem::{Problem, Result};

#[derive(Default)]
pub struct Directory {
    /// By taxonomy.
    vocabularies: BTreeMap<String, Vocabulary>,
    /// `None` until they are read.
    pub authors: Option<Vec<Author>>,
    /// The addresses that posts which are not live yet will have.
    pub future_links: BTreeMap<PostId, String>,
    /// Posts with a type, a taxonomy or an author that the site lacks, or keeps from this user.
    pub unsupported: BTreeMap<PostId, Problem>,
}

#[derive(Clone, Debug)]
pub struct Author {
    pub id: UserId,
    pub slug: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SiteTerm {
    pub id: RowId,
    /// Plain text.
    pub name: String,
    pub parent: RowId,
}

/// The terms of one taxonomy that have been looked up.
#[derive(Default)]
pub struct Vocabulary {
    is_hierarchical: bool,
    /// Ids and parents, by folded name. An empty set is a name that the site lacks.
    terms: BTreeMap<String, BTreeSet<(RowId, RowId)>>,
    /// Every term has been read, so no name needs looking up.
    pub is_complete: bool,
}

/// A name as WordPress compares it: regardless of case and spacing.
pub fn fold(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl Directory {
    pub fn vocabulary(&mut self, taxonomy: &str, is_hierarchical: bool) -> &mut Vocabulary {
        let empty = Vocabulary { is_hierarchical, ..Vocabulary::default() };
        self.vocabularies.entry(taxonomy.to_owned()).or_insert(empty)
    }

    /// Takes in a term that this run has made.
    pub fn add_term(&mut self, term: &NewTerm, id: RowId) {
        if let Some(vocabulary) = self.vocabularies.get_mut(&term.taxonomy) {
            vocabulary.add(&SiteTerm { id, name: term.name.clone(), parent: term.parent });
        }
    }

    /// A term's id, or the first term on its path that does not exist yet.
    pub fn term(&self, taxonomy: &str, term: &Term) -> Result<RowId, NewTerm> {
        let vocabulary = self.vocabularies.get(taxonomy);
        let path = vocabulary.map_or_else(|| term.0.clone(), |it| it.path(term));
        let is_bare = path.len() == 1;
        path.into_iter().try_fold(RowId::NONE, |parent, name| {
            let only = || vocabulary.filter(|_| is_bare)?.only_one_named(&name);
            let found = vocabulary.and_then(|vocabulary| vocabulary.child(parent, &name)).or_else(only);
            found.ok_or_else(|| NewTerm { taxonomy: taxonomy.to_owned(), name, parent })
        })
    }

    pub fn author(&self, name: &str) -> Result<UserId> {
        let authors = self.authors.as_deref().unwrap_or_default();
        let slug = slugify(name);
        let named: Vec<_> = authors.iter().filter(|author| fold(&author.name) == fold(name)).collect();
        let slugs = |authors: &[&Author]| {
            Vec::from_iter(authors.iter().take(10).map(|it| it.slug.as_str())).join(", ")
        };
        match (authors.iter().find(|author| author.slug == slug), named.as_slice()) {
            (Some(author), _) | (None, &[author]) => Ok(author.id),
            (None, []) => Err(Problem::of_one_post(format!("the site has no author `{name}`")).hint(
                format!("add the user, remove `author`, or name one of: {}", slugs(&Vec::from_iter(authors))),
            )),
            (None, several) => Err(Problem::of_one_post(format!("several users are called `{name}`"))
                .hint(format!("name one of: {}", slugs(several)))),
        }
    }

    /// Where a post is, or will be once live.
    pub fn address<'a>(&'a self, ledger: &'a Ledger, post: &PostId) -> Option<&'a str> {
        ledger.binding(post)?.link.as_ref().or_else(|| self.future_links.get(post)).map(String::as_str)
    }
}

impl Vocabulary {
    pub fn add(&mut self, term: &SiteTerm) {
        self.terms.entry(fold(&term.name)).or_default().insert((term.id, term.parent));
    }

    /// Remembers that every term of this name has been added, which may be none.
    pub fn note_searched(&mut self, name: &str) {
        self.terms.entry(fold(name)).or_default();
    }

    /// The names on these terms' paths that have not been looked up yet.
    pub fn unknown_names(&self, terms: &[&Term]) -> BTreeSet<String> {
        let names = terms.iter().flat_map(|term| self.path(term));
        names.filter(|name| !self.is_complete && !self.terms.contains_key(&fold(name))).collect()
    }

    /// A flat taxonomy has no ancestors, so there a path is just a name.
    fn path(&self, term: &Term) -> Vec<String> {
        if self.is_hierarchical { term.0.clone() } else { vec![term.0.join(" > ")] }
    }

    fn child(&self, parent: RowId, name: &str) -> Option<RowId> {
        self.terms.get(&fold(name))?.iter().find(|(_, its_parent)| *its_parent == parent).map(|&(id, _)| id)
    }

    /// A name without ancestors may also mean the only term of that name, wherever it is nested.
    fn only_one_named(&self, name: &str) -> Option<RowId> {
        let namesakes = self.terms.get(&fold(name))?;
        namesakes.first().filter(|_| namesakes.len() == 1).map(|&(id, _)| id)
    }
}
