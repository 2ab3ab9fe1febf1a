//! Finds stray copies: drafts made by a create that landed after it had been given up, or landed twice.

use std::collections::BTreeMap;

use crate::model::fields::Field;
use crate::model::ids::PostId;
use crate::model::ledger::{Evidence, Ledger, Operation, Reason};
use crate::model::site::{Row, slug};

/// For each post, the drafts that nobody owns and that have the title and slug of one of its creates.
pub fn among(drafts: &[Row], creates: &[&Operation], ledger: &Ledger) -> BTreeMap<PostId, Evidence> {
    let owners = ledger.owners();
    let mut by_title: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
    for draft in drafts.iter().filter(|draft| !owners.contains_key(&draft.id)) {
        by_title.entry(draft.marks.get(&Field::Title).text()).or_default().push(draft);
    }
    let mut found = BTreeMap::new();
    for create in creates {
        let (wanted, history) = (&create.about.slug, ledger.history(&create.post));
        let copies = &mut found.entry(create.post.clone()).or_insert(Evidence::new(Reason::Stray)).candidates;
        for draft in by_title.get(create.sent.get(&Field::Title).text()).into_iter().flatten() {
            let listed = copies.iter().map(|copy| copy.id);
            let is_known = listed.chain(history.accepted_rows(Reason::Stray)).any(|id| id == draft.id);
            // A plugin may have respelled the slug, in every copy alike.
            let is_copy = |sent: &str| draft.slug() == sent || slug::is_suffixed(sent, draft.slug());
            if !is_known && (is_copy(wanted) || is_copy(create.stored.slug())) {
                copies.push(draft.as_candidate(Vec::new()));
            }
        }
    }
    found
}
