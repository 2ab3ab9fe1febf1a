//! Looks up the terms that files name, and which category is the default.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;

use crate::io::wordpress::{Client, FoundTerms, Taxonomy};
use crate::model::content::Term;
use crate::model::fields::{Field, Fields};
use crate::model::ids::RowId;
use crate::model::ledger::{BoundTerm, Kind, Ledger};
use crate::model::site::{Directory, Row, Vocabulary};
use crate::model::verify::identity::{Identity, TELLING};
use crate::model::verify::relocate::ENOUGH_SHARED;
use crate::support::problem::Result;

/// How many posts are asked whether they still have a term.
const MAX_WITNESSES: usize = 3;
/// The default category of a new site.
const UNCATEGORIZED: RowId = RowId(1);

pub(super) async fn learn(
    directory: &mut Directory,
    client: &Client,
    ledger: &Ledger,
    named: BTreeMap<&str, Vec<&Term>>,
) -> Result<()> {
    let mut wanted = Vec::new();
    for (name, terms) in named {
        let taxonomy = client.taxonomy(name).await?;
        let vocabulary = directory.vocabulary(name, taxonomy.is_hierarchical);
        let names = BTreeSet::from_iter(terms.iter().flat_map(|term| vocabulary.path(term)));
        let unknown = Vec::from_iter(names.iter().filter(|name| !vocabulary.is_searched(name)).cloned());
        wanted.push((name, taxonomy, names, unknown));
    }
    let searches = wanted.iter().map(|(_, taxonomy, _, unknown)| search(client, taxonomy, unknown));
    for ((name, taxonomy, names, unknown), found) in wanted.iter().zip(try_join_all(searches).await?) {
        let vocabulary = directory.vocabulary(name, taxonomy.is_hierarchical);
        take_in(vocabulary, unknown, found);
        let bindings = Vec::from_iter(names.iter().flat_map(|term| ledger.terms().named(name, term)));
        verify_bindings(vocabulary, taxonomy, &bindings, client, ledger).await?;
    }
    Ok(())
}

/// Looks up every term that has one of these names.
pub async fn namesakes(
    vocabulary: &mut Vocabulary,
    client: &Client,
    taxonomy: &Taxonomy,
    names: impl Iterator<Item = &str>,
) -> Result<()> {
    let unknown = Vec::from_iter(names.filter(|name| !vocabulary.is_searched(name)).map(str::to_owned));
    take_in(vocabulary, &unknown, search(client, taxonomy, &unknown).await?);
    Ok(())
}

async fn search(client: &Client, taxonomy: &Taxonomy, names: &[String]) -> Result<FoundTerms> {
    match names {
        [] => Ok(FoundTerms { terms: Vec::new(), is_complete: false }),
        names => client.terms_named(taxonomy, &Vec::from_iter(names.iter().map(String::as_str))).await,
    }
}

fn take_in(vocabulary: &mut Vocabulary, names: &[String], found: FoundTerms) {
    vocabulary.is_complete |= found.is_complete;
    names.iter().for_each(|name| vocabulary.note_searched(name));
    found.terms.into_iter().for_each(|term| vocabulary.add(term));
}

/// A search for its old name does not find a renamed term, so that is read by its id.
async fn verify_bindings(
    vocabulary: &mut Vocabulary,
    taxonomy: &Taxonomy,
    bindings: &[&BoundTerm],
    client: &Client,
    ledger: &Ledger,
) -> Result<()> {
    let unseen = bindings.iter().map(|bound| bound.id).filter(|&id| vocabulary.term(id).is_none());
    let unseen = Vec::from_iter(unseen.filter(|_| !vocabulary.is_complete));
    client.terms_by_id(taxonomy, &unseen).await?.into_iter().for_each(|term| vocabulary.add(term));
    for bound in bindings {
        // A post that has the id under another name is no witness.
        let may_be_renamed = || vocabulary.term(bound.id).is_some() && !ledger.terms().has_rival(bound);
        if vocabulary.bears_out(bound)
            || (may_be_renamed() && is_still_on_a_post(bound, client, ledger).await?)
        {
            vocabulary.bind(bound);
        }
    }
    Ok(())
}

/// A term with a new name and a new slug is still ours if a post that we gave it to has it.
async fn is_still_on_a_post(bound: &BoundTerm, client: &Client, ledger: &Ledger) -> Result<bool> {
    let field = Field::of_taxonomy(&bound.taxonomy);
    let fields = Fields::from_iter(TELLING.into_iter().chain([field.clone()]));
    let bindings = ledger.histories().filter_map(|(post, history)| Some((post, history.binding()?)));
    for (post, binding) in
        bindings.filter(|(_, it)| it.stored.get(&field).ids().any(|id| id == bound.id)).take(MAX_WITNESSES)
    {
        let mut rows = client.posts_by_id(&binding.about.post_type, &[binding.remote_id], &fields).await?;
        let has_it = |row: &Row| {
            // After a restore, a stranger's post can share a slug with ours, and its term an id.
            !Identity::of(ledger, post).is_foreign(row)
                && Identity::as_bound(binding).shared_with(row) >= ENOUGH_SHARED
                && row.term_ids(&field).any(|id| id == bound.id)
        };
        if rows.remove(&binding.remote_id).transpose()?.as_ref().is_some_and(has_it) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Finds out, for each of these rows that has just one category, whether that is the default.
pub async fn default_categories<'r>(
    directory: &mut Directory,
    client: &Client,
    ledger: &Ledger,
    rows: impl Iterator<Item = &'r Row>,
) -> Result<()> {
    for id in rows.filter_map(Row::lone_category) {
        if let Entry::Vacant(unknown) = directory.is_default_category.entry(id) {
            let by_records = || id == recorded_default(ledger).unwrap_or(UNCATEGORIZED);
            unknown.insert(client.is_default_category(id).await?.unwrap_or_else(by_records));
        }
    }
    Ok(())
}

/// The category that WordPress gave the latest draft that was sent without one.
fn recorded_default(ledger: &Ledger) -> Option<RowId> {
    let creates = ledger.histories().flat_map(|(_, history)| history.operations());
    let bare = creates.filter(|it| it.kind == Kind::Create && !it.sent.has(&Field::Categories));
    let given =
        bare.filter_map(|it| Some((it.attempts[0].at, it.stored.get(&Field::Categories).ids().next()?)));
    given.max().map(|(_, id)| id)
}
