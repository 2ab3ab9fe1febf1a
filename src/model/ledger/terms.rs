//! The ids that the names of terms were found to have. A name keeps its term when that is renamed on the site.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{History, Operation, Record};
use crate::model::ids::RowId;
use crate::support::clock::Time;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoundTerm {
    pub taxonomy: String,
    /// The term before it on the path that the file gave.
    pub parent: RowId,
    /// As files name it, folded.
    pub name: String,
    pub id: RowId,
    /// The term's slug at the time, if that was read. It tells a renamed term from one that reuses the id.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub slug: String,
}

/// The latest binding of each name, by taxonomy and name, and then by parent.
#[derive(Clone, Debug, Default)]
pub struct BoundTerms(BTreeMap<(String, String), BTreeMap<RowId, BoundTerm>>);

/// A name as WordPress compares it: regardless of case and spacing.
pub fn fold(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl BoundTerms {
    pub(super) fn of<'a>(histories: impl Iterator<Item = &'a History>) -> Self {
        let mut dated: Vec<(Time, BoundTerm)> = Vec::new();
        for history in histories {
            dated.extend(history.records().iter().flat_map(|filed| in_record(&filed.record)));
            for decision in history.decisions() {
                let terms = decision.binding.iter().flat_map(|binding| &binding.terms);
                dated.extend(terms.map(|term| (decision.at, term.clone())));
            }
        }
        dated.sort_by_key(|(at, term)| (*at, !term.slug.is_empty()));
        let mut bound = Self::default();
        dated.into_iter().for_each(|(_, term)| bound.insert(term));
        bound
    }

    pub(super) fn take_in(&mut self, record: &Record) {
        in_record(record).into_iter().for_each(|(_, term)| self.insert(term));
    }

    fn insert(&mut self, term: BoundTerm) {
        self.0.entry((term.taxonomy.clone(), term.name.clone())).or_default().insert(term.parent, term);
    }

    /// Whether another name is tied to the same id, as when a restored site has given that id out again.
    pub fn has_rival(&self, bound: &BoundTerm) -> bool {
        let mut all = self.0.values().flat_map(BTreeMap::values);
        all.any(|it| (&it.taxonomy, it.id) == (&bound.taxonomy, bound.id) && it.name != bound.name)
    }

    /// The bindings of a name, under any parent.
    pub fn named(&self, taxonomy: &str, name: &str) -> impl Iterator<Item = &BoundTerm> {
        self.0.get(&(taxonomy.to_owned(), fold(name))).into_iter().flat_map(BTreeMap::values)
    }

    pub fn has(&self, term: &BoundTerm) -> bool {
        self.named(&term.taxonomy, &term.name).any(|known| known == term)
    }
}

fn in_record(record: &Record) -> Vec<(Time, BoundTerm)> {
    let dated = |at, terms: &[BoundTerm]| Vec::from_iter(terms.iter().map(|term| (at, term.clone())));
    match record {
        Record::Operation(operation) => match made_by(operation) {
            Some(made) => dated(operation.attempts[0].at, &[made]),
            None => dated(operation.attempts[0].at, &operation.terms),
        },
        Record::Observation(observation) => dated(observation.at, &observation.binding.terms),
        Record::Finding(_) | Record::Review(_) => Vec::new(),
    }
}

fn made_by(operation: &Operation) -> Option<BoundTerm> {
    let (term, id) = operation.term.as_ref().zip(operation.remote_id)?;
    let (taxonomy, name) = (term.taxonomy.clone(), fold(&term.name));
    Some(BoundTerm { taxonomy, parent: term.parent, name, id, slug: String::new() })
}
