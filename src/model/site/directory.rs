//! What the site calls the things that files name: terms, authors, and drafts' future addresses.
//! `jobs::look_up` fills it in.

use std::collections::BTreeMap;

use super::{MediaItem, Row, SiteTerm, Unmatched, Vocabulary};
use crate::model::config::{AuthorMap, Mapping};
use crate::model::content::{Term, slugify};
use crate::model::ids::{PostId, RowId, UserId};
use crate::model::ledger::{BoundTerm, Ledger, NewTerm, fold};
use crate::support::problem::{Problem, Result};

#[derive(Default)]
pub struct Directory {
    /// By taxonomy.
    vocabularies: BTreeMap<String, Vocabulary>,
    /// `None` until they are read.
    pub authors: Option<Vec<Author>>,
    /// The site keeps its list of users from us, so a name that is not among `authors` may still be a user's.
    pub may_lack_authors: bool,
    /// The addresses that posts which are not live yet will have.
    pub future_links: BTreeMap<PostId, String>,
    /// The uploads that have been looked for, by the file's hash. `None` is one that the site has lost.
    pub media: BTreeMap<String, Option<MediaItem>>,
    /// The bodies that this wave writes over and takes its spelling from, or why one could not be read.
    pub bodies: BTreeMap<PostId, Result<String>>,
    /// For the categories that have been asked about.
    pub is_default_category: BTreeMap<RowId, bool>,
    /// Posts with a type, a taxonomy or an author that the site lacks, or keeps from this user.
    pub unsupported: BTreeMap<PostId, Problem>,
}

#[derive(Clone, Debug)]
pub struct Author {
    pub id: UserId,
    pub slug: String,
    pub name: String,
}

impl Directory {
    pub fn vocabulary(&mut self, taxonomy: &str, is_hierarchical: bool) -> &mut Vocabulary {
        self.vocabularies
            .entry(taxonomy.to_owned())
            .or_insert_with(|| Vocabulary::new(taxonomy, is_hierarchical))
    }

    /// Takes in a term that this run has made.
    pub fn add_term(&mut self, term: &NewTerm, id: RowId) {
        if let Some(vocabulary) = self.vocabularies.get_mut(&term.taxonomy) {
            vocabulary.add(SiteTerm {
                id,
                name: term.name.clone(),
                slug: String::new(),
                parent: term.parent,
            });
        }
    }

    /// The term that each name on a path stands for. The last is the one that is meant.
    pub fn follow(&self, taxonomy: &str, term: &Term) -> Result<Vec<BoundTerm>, Unmatched> {
        match self.vocabularies.get(taxonomy) {
            Some(vocabulary) => vocabulary.follow(term),
            None => Vocabulary::new(taxonomy, true).follow(term),
        }
    }

    /// See [`Vocabulary::lacking`].
    pub fn lacking(&self, taxonomy: &str, term: &Term) -> Option<(RowId, Vec<String>)> {
        self.vocabularies.get(taxonomy).unwrap_or(&Vocabulary::new(taxonomy, true)).lacking(term)
    }

    pub fn term(&self, taxonomy: &str, term: &Term) -> Option<RowId> {
        Some(self.follow(taxonomy, term).ok()?.last()?.id)
    }

    /// Whether a row has only the category that WordPress gives a post without any.
    pub fn has_default_category(&self, row: &Row) -> bool {
        row.lone_category().is_some_and(|id| self.is_default_category.get(&id) == Some(&true))
    }

    /// The user that a name in front matter stands for.
    pub fn author(&self, name: &str, mapping: Option<&Mapping>) -> Result<UserId> {
        let (user, key) = match mapping {
            Some(Mapping::User(user)) => (user, name),
            Some(Mapping::Fallback(user)) if !self.may_lack_authors && self.lacks_author(name) => (user, "*"),
            _ => return self.user(name),
        };
        self.user(user).map_err(|problem| Problem {
            cause: format!("{}, which `authors` in slotpress.toml gives for `{key}`", problem.cause),
            ..problem
        })
    }

    pub fn lacks_author(&self, name: &str) -> bool {
        self.users_called(name).is_empty()
    }

    /// What a file should call each user, where some name leads back to that user.
    pub fn names_of_authors(&self, map: &AuthorMap) -> BTreeMap<UserId, String> {
        let user_of = |name: &str| self.author(name, map.of(name).as_ref()).ok();
        let mut names = BTreeMap::new();
        for (id, name) in map.entries().filter_map(|(name, _)| Some((user_of(name)?, name))) {
            names.entry(id).or_insert_with(|| name.to_owned());
        }
        // A login comes first in the list, and a user's own slug is the better name.
        for Author { id, slug, name } in self.authors.iter().flatten().rev() {
            let leads_back = |it: &&String| !it.is_empty() && user_of(it) == Some(*id);
            if let Some(name) = [slug, name].into_iter().find(leads_back) {
                names.entry(*id).or_insert_with(|| name.clone());
            }
        }
        names
    }

    /// The one user with this slug, else all with this display name.
    fn users_called(&self, name: &str) -> Vec<&Author> {
        let (authors, slug, name) = (self.authors.iter().flatten(), slugify(name), fold(name));
        match authors.clone().find(|author| author.slug == slug) {
            Some(author) => vec![author],
            None => authors.filter(|author| fold(&author.name) == name).collect(),
        }
    }

    fn user(&self, name: &str) -> Result<UserId> {
        let slugs = |authors: &[&Author]| {
            Vec::from_iter(authors.iter().take(10).map(|it| it.slug.as_str())).join(", ")
        };
        match self.users_called(name).as_slice() {
            [author] => Ok(author.id),
            [] => Err(Problem::of_one_post(format!("the site has no author `{name}`")).hint(format!(
                "`slotpress doctor` gives a line for slotpress.toml; or add the user, or name one of: {}",
                slugs(&Vec::from_iter(self.authors.iter().flatten()))
            ))),
            several => Err(Problem::of_one_post(format!("several users are called `{name}`"))
                .hint(format!("name one of: {}", slugs(several)))),
        }
    }

    /// Where a post is, or will be once live.
    pub fn address<'a>(&'a self, ledger: &'a Ledger, post: &PostId) -> Option<&'a str> {
        ledger.binding(post)?.link.as_ref().or_else(|| self.future_links.get(post)).map(String::as_str)
    }
}
