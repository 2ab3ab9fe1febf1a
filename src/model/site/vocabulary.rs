//! The terms of one taxonomy that have been looked up, and which of them a name in a file means.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::content::Term;
use crate::model::ids::RowId;
use crate::model::ledger::{BoundTerm, NewTerm, fold};
use crate::support::problem::Problem;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SiteTerm {
    pub id: RowId,
    /// Plain text.
    pub name: String,
    /// Empty if it was not read.
    pub slug: String,
    pub parent: RowId,
}

/// Why a name in a file stands for no term.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unmatched {
    /// The first term on its path that does not exist yet.
    New(NewTerm),
    Ambiguous(Problem),
}

#[derive(Default)]
pub struct Vocabulary {
    taxonomy: String,
    is_hierarchical: bool,
    terms: BTreeMap<RowId, SiteTerm>,
    /// By folded name. An empty set is a name that the site lacks.
    by_name: BTreeMap<String, BTreeSet<RowId>>,
    by_slug: BTreeMap<String, RowId>,
    /// The ledger's bindings that the site bears out, by parent and folded name.
    bound: BTreeMap<(RowId, String), RowId>,
    /// Every term has been read, so no name needs a search.
    pub is_complete: bool,
}

impl Vocabulary {
    pub fn new(taxonomy: &str, is_hierarchical: bool) -> Self {
        Self { taxonomy: taxonomy.to_owned(), is_hierarchical, ..Self::default() }
    }

    pub fn term(&self, id: RowId) -> Option<&SiteTerm> {
        self.terms.get(&id)
    }

    /// Takes in a term. Its namesakes count as looked up only with [`Vocabulary::note_searched`].
    pub fn add(&mut self, term: SiteTerm) {
        if let Some(namesakes) = self.by_name.get_mut(&fold(&term.name)) {
            namesakes.insert(term.id);
        } else if self.is_complete {
            self.by_name.insert(fold(&term.name), [term.id].into());
        }
        self.by_slug.insert(term.slug.clone(), term.id);
        self.terms.insert(term.id, term);
    }

    /// Says that the terms which are added next include every one of this name.
    pub fn note_searched(&mut self, name: &str) {
        self.by_name.entry(fold(name)).or_default();
    }

    pub fn is_searched(&self, name: &str) -> bool {
        self.is_complete || self.by_name.contains_key(&fold(name))
    }

    /// Whether the term with a binding's id still has the name or the slug that it was bound by. After a
    /// restored backup, the id may be another term's.
    pub fn bears_out(&self, bound: &BoundTerm) -> bool {
        let is_same =
            |it: &SiteTerm| fold(&it.name) == bound.name || (!it.slug.is_empty() && it.slug == bound.slug);
        self.term(bound.id).is_some_and(is_same)
    }

    pub fn bind(&mut self, bound: &BoundTerm) {
        self.bound.insert((bound.parent, bound.name.clone()), bound.id);
    }

    /// A flat taxonomy has no ancestors, so there a path is just a name.
    pub fn path(&self, term: &Term) -> Vec<String> {
        if self.is_hierarchical { term.0.clone() } else { vec![term.0.join(" > ")] }
    }

    /// The term that each name on a path stands for.
    pub fn follow(&self, term: &Term) -> Result<Vec<BoundTerm>, Unmatched> {
        let mut found = Vec::new();
        self.walk(&self.path(term), &mut found).map(|()| found)
    }

    /// For a term that does not exist yet: its nearest ancestor that does, and the names below that.
    pub fn lacking(&self, term: &Term) -> Option<(RowId, Vec<String>)> {
        let (path, mut found) = (self.path(term), Vec::new());
        let Err(Unmatched::New(first)) = self.walk(&path, &mut found) else { return None };
        Some((first.parent, path[found.len()..].to_vec()))
    }

    fn walk(&self, path: &[String], found: &mut Vec<BoundTerm>) -> Result<(), Unmatched> {
        for name in path {
            let parent = found.last().map_or(RowId::NONE, |above| above.id);
            let SiteTerm { id, slug, .. } = self.find(name, parent, path.len())?;
            let (taxonomy, name) = (self.taxonomy.clone(), fold(name));
            found.push(BoundTerm { taxonomy, parent, name, id: *id, slug: slug.clone() });
        }
        Ok(())
    }

    fn find(&self, name: &str, parent: RowId, path_length: usize) -> Result<&SiteTerm, Unmatched> {
        let namesakes = || self.by_name.get(&fold(name)).into_iter().flatten().map(|id| &self.terms[id]);
        let mut meant = Vec::from_iter(namesakes().filter(|term| term.parent == parent));
        // A name without ancestors may also mean a term of that name wherever it is nested.
        if meant.is_empty() && path_length == 1 {
            meant.extend(namesakes());
        }
        let bound = self.bound.get(&(parent, fold(name))).and_then(|id| self.term(*id));
        let by_slug = self.by_slug.get(name).and_then(|id| self.term(*id));
        let by_slug = by_slug.filter(|term| path_length == 1 || term.parent == parent);
        match meant.as_slice() {
            [only] => Ok(only),
            [] => bound.or(by_slug).ok_or_else(|| {
                Unmatched::New(NewTerm { taxonomy: self.taxonomy.clone(), name: name.to_owned(), parent })
            }),
            several => by_slug.or(bound).ok_or_else(|| {
                let slugs = Vec::from_iter(several.iter().map(|term| term.slug.as_str())).join(", ");
                let cause = format!("several of the site's {} are called `{name}`", self.taxonomy);
                Unmatched::Ambiguous(
                    Problem::of_one_post(cause).hint(format!("name one by its slug: {slugs}")),
                )
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bound(name: &str, id: u64, slug: &str) -> BoundTerm {
        let (taxonomy, name, slug) = ("categories".into(), name.into(), slug.into());
        BoundTerm { taxonomy, parent: RowId::NONE, name, id: RowId(id), slug }
    }

    fn categories() -> Vocabulary {
        let mut vocabulary = Vocabulary { is_complete: true, ..Vocabulary::new("categories", true) };
        for (id, name, slug, parent) in [
            (1, "Drinks", "drinks", 0),
            (2, "Tea", "tea", 1),
            (3, "Sport", "sport-fr", 0),
            (4, "Sport", "sport-en", 0),
            (5, "Financial technology", "fintech", 0),
            (6, "Local", "local", 3),
            (7, "Local", "local-en", 4),
        ] {
            vocabulary.add(SiteTerm {
                id: RowId(id),
                name: name.into(),
                slug: slug.into(),
                parent: RowId(parent),
            });
        }
        vocabulary
    }

    fn meaning(vocabulary: &Vocabulary, path: &str) -> String {
        match vocabulary.follow(&Term(path.split(" > ").map(str::to_owned).collect())) {
            Ok(found) => found[found.len() - 1].id.to_string(),
            Err(Unmatched::New(term)) => format!("new {} under {}", term.name, term.parent),
            Err(Unmatched::Ambiguous(problem)) => problem.hint.unwrap(),
        }
    }

    #[test]
    fn a_name_means_one_term_or_says_why_not() {
        for (path, expected) in [
            ("drinks > TEA", "2"),
            ("Tea", "2"),
            ("Drinks > Milk", "new Milk under 1"),
            ("Sport", "name one by its slug: sport-fr, sport-en"),
            ("Local", "name one by its slug: local, local-en"),
            ("sport-en", "4"),
            ("sport-en > Local", "7"),
            ("Drinks > sport-en", "new sport-en under 1"),
            ("Fintech", "new Fintech under 0"),
        ] {
            assert_eq!(meaning(&categories(), path), expected, "{path}");
        }
    }

    #[test]
    fn a_bound_name_keeps_its_term_through_a_rename_or_a_new_namesake() {
        let mut vocabulary = categories();
        for binding in [bound("fintech", 5, "fintech"), bound("sport", 3, "sport")] {
            assert!(vocabulary.bears_out(&binding));
            vocabulary.bind(&binding);
        }
        assert_eq!(["Fintech", "Sport"].map(|path| meaning(&vocabulary, path)), ["5", "3"]);
        assert!(!vocabulary.bears_out(&bound("mergers", 5, "mergers")));
        assert!(!vocabulary.bears_out(&bound("gone", 9, "gone")));
    }
}
