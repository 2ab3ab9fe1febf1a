//! Picks out the draft that a create with no reply has made, if exactly one row can be it.

use std::collections::BTreeSet;

use super::Search;
use crate::model::fields::{Field, Marks};
use crate::model::ids::{RowId, UserId};
use crate::model::ledger::{Candidate, Kind, Operation};
use crate::model::plan::World;
use crate::model::site::{Row, slug};
use crate::model::verify::compare;
use crate::model::verify::identity::Identity;

const HIGHEST_SUFFIX: u32 = 5;

/// The slugs that WordPress, or an editor's trashing, may have made of the one that was sent.
pub fn likely_slugs(sent: &str) -> impl Iterator<Item = String> {
    let start = slug::cut(sent, 198).to_owned();
    let suffixed = (2..=HIGHEST_SUFFIX).map(move |number| format!("{start}-{number}"));
    [sent.to_owned(), slug::trashed(sent)].into_iter().chain(suffixed)
}

/// What rules rows out, for the creates of one type of post.
#[derive(Default)]
pub struct DraftSearch {
    /// The rows that are other posts'. After a restore, a create can get an id that a post is still bound to.
    pub(super) owned: BTreeSet<RowId>,
    /// The slugs that files and open creates ask for. A row with another's slug is no suffixed copy.
    pub(super) wanted_slugs: BTreeSet<String>,
    /// What each open create sent.
    pub(super) open_creates: Vec<Marks>,
}

impl DraftSearch {
    /// For a search among `rows`.
    pub fn new<'r>(world: &World, post_type: &str, rows: impl Iterator<Item = &'r Row>) -> Self {
        let owners = world.ledger.owners();
        let is_owned = |row: &&Row| {
            owners.get(&row.id).is_some_and(|owner| Identity::of(world.ledger, owner).is_named_by(row))
        };
        let open = world.ledger.histories().flat_map(|(_, history)| history.open_operations());
        let creates =
            Vec::from_iter(open.filter(|it| it.kind == Kind::Create && it.about.post_type == post_type));
        let filed = world.posts().filter(|post| post.post_type == post_type).map(|post| &post.slug);
        Self {
            owned: rows.filter(is_owned).map(|row| row.id).collect(),
            wanted_slugs: filed.chain(creates.iter().map(|it| &it.about.slug)).cloned().collect(),
            open_creates: creates.iter().map(|create| create.sent.clone()).collect(),
        }
    }

    /// A draft that is found counts as owned from then on, so no two creates take the same one.
    pub fn claim<'r>(&mut self, create: &Operation, rows: &'r [Row]) -> Search<'r> {
        let is_free = |row: &&Row| {
            !self.owned.contains(&row.id)
                && (row.slug() == create.about.slug || !self.wanted_slugs.contains(row.slug()))
        };
        let found = Vec::from_iter(
            rows.iter().filter(is_free).filter_map(|row| Some((row, as_candidate(create, row)?))),
        );
        let exact = Vec::from_iter(found.iter().filter(|(_, candidate)| candidate.differs.is_empty()));
        // Two open creates of the same draft, as across a rename, cannot be told apart.
        let has_twin = self.open_creates.iter().filter(|&sent| *sent == create.sent).count() > 1;
        match exact.as_slice() {
            &[&(row, _)] if !has_twin => {
                self.owned.insert(row.id);
                Search::Draft(row)
            }
            _ => Search::Inconclusive(found.into_iter().map(|(_, candidate)| candidate).collect()),
        }
    }
}

/// A row that could be what a create made, with the fields in which it is not.
fn as_candidate(create: &Operation, row: &Row) -> Option<Candidate> {
    let mut expected = create.sent.clone();
    expected.set(&Field::Parent, create.sent.get(&Field::Parent).clone());
    // A site that hides its user routes does not say who we are.
    if !expected.has(&Field::Author) && create.author != UserId::default() {
        expected.set_text(&Field::Author, &create.author.to_string());
    }
    let mut differs = compare::not_as_sent(&expected, &row.marks);
    let is_as_sent = |field| !differs.contains(&field);
    let is_suffixed = slug::is_suffixed(&create.about.slug, row.slug());
    let is_renamed = is_suffixed || row.slug() == slug::trashed(&create.about.slug);
    // A plugin may have transliterated the slug, or an editor changed it.
    let has_same_text =
        is_as_sent(Field::Content) || (create.sent.has(&Field::Date) && is_as_sent(Field::Date));
    let is_likely = is_as_sent(Field::Parent)
        && (is_as_sent(Field::Slug) || (is_as_sent(Field::Title) && (is_renamed || has_same_text)));
    differs.retain(|field| !(is_suffixed && *field == Field::Slug));
    is_likely.then(|| row.as_candidate(differs))
}
