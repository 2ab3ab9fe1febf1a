//! Finds stray copies: drafts made by a create that landed after it had been given up, or landed twice.

use std::collections::BTreeMap;

use super::slugs::candidate;
use super::{Engine, by_type};
use crate::io::wordpress::SitePost;
use crate::model::fields::{self, Fields};
use crate::model::ledger::{Evidence, Kind, Ledger, Operation, Reason};
use crate::model::plan::compare::is_suffixed;
use crate::support::problem::Result;

impl Engine<'_> {
    pub(super) async fn find_strays(&mut self) -> Result<()> {
        let ledger = self.journal.ledger();
        let bound = ledger
            .histories()
            .filter(|(post, history)| history.binding().is_some() && ledger.damage(post).is_none());
        let creates =
            bound.flat_map(|(_, history)| history.operations()).filter(|it| it.kind == Kind::Create);
        let fields = Fields::from([fields::TITLE, fields::SLUG, fields::STATUS].map(str::to_owned));
        let mut found = Vec::new();
        for (post_type, creates) in by_type(creates, |create| &create.about.post_type) {
            self.client.account().await?;
            if self.client.misfit(post_type, &[]).await?.is_none() {
                found.extend(strays(ledger, &creates, &self.client.drafts(post_type, &fields).await?));
            }
        }
        for (post, evidence) in found {
            if evidence.candidates.is_empty() {
                self.journal.end_finding(&post, Reason::Stray);
            } else {
                self.journal.find(&post, evidence);
            }
        }
        Ok(())
    }
}

/// For each post, the drafts that nobody owns and that have the title and slug of one of its creates.
fn strays(ledger: &Ledger, creates: &[&Operation], drafts: &[SitePost]) -> BTreeMap<String, Evidence> {
    let owners = ledger.owners();
    let mut by_title: BTreeMap<&str, Vec<&SitePost>> = BTreeMap::new();
    for draft in drafts.iter().filter(|draft| !owners.contains_key(&draft.id)) {
        by_title.entry(draft.marks.get(fields::TITLE)).or_default().push(draft);
    }
    let mut found = BTreeMap::new();
    for create in creates {
        let (slug, history) = (&create.about.slug, ledger.history(&create.post));
        let copies = &mut found.entry(create.post.clone()).or_insert(Evidence::new(Reason::Stray)).candidates;
        for draft in by_title.get(create.sent.get(fields::TITLE)).into_iter().flatten() {
            let is_known = copies
                .iter()
                .map(|copy| copy.id)
                .chain(history.accepted_rows(Reason::Stray))
                .any(|id| id == draft.id);
            if !is_known && (draft.slug() == slug || is_suffixed(slug, draft.slug())) {
                copies.push(candidate(draft, Vec::new()));
            }
        }
    }
    found
}
