//! Sharing a post with editors: which of their changes stand in a write's way, and how terms merge.

use std::collections::BTreeSet;

use super::{Blocker, Composed, Conflicts, Hold, Step, Stop, Verdict, World, wanted};
use crate::model::content::Post;
use crate::model::fields::{Field, Fields, Mark, Marks, Status};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Binding, Finding, History, Kind, Reason};

/// What a reader takes a post to be, so that an editor's version of it must not go live unreviewed.
const REVIEWED: [Field; 8] = [
    Field::Title,
    Field::Content,
    Field::Excerpt,
    Field::Slug,
    Field::Image,
    Field::Author,
    Field::Date,
    Field::Parent,
];

/// What a write, other than a take-down, would do to a row.
pub struct Impact {
    pub overwrites: Fields,
    /// Visitors would come to see fields that it does not send.
    pub releases: bool,
    /// The config asks for approvals, which cover terms too.
    pub reviews_terms: bool,
}

impl Impact {
    pub fn of(binding: &Binding, status: Option<Status>, overwrites: Fields, reviews_terms: bool) -> Self {
        let goes_live = binding.status() != Status::Publish && status.is_some_and(Status::is_released);
        Self { overwrites, releases: goes_live || binding.is_scheduled(), reviews_terms }
    }

    pub fn is_blocked_by(&self, changed: &Field) -> bool {
        let needs_review = REVIEWED.contains(changed) || (self.reviews_terms && changed.taxonomy().is_some());
        *changed == Field::Status || self.overwrites.contains(changed) || (self.releases && needs_review)
    }
}

impl<'a> World<'a> {
    /// The standing drift, if it blocks this step or the release that is still to come.
    pub(super) fn blocking_drift(
        &self,
        post: &Post,
        history: &'a History,
        step: Option<&Step>,
    ) -> Option<&'a Finding> {
        let (drift, binding) = (history.finding(Reason::Drift)?, history.binding()?);
        let is_coming = !binding.is_live()
            && post.goes_live_at(self.now)
            && wanted::instant(post, history, self.now).is_some();
        let status = is_coming.then(|| post.named_status()).or(step.and_then(|step| step.status));
        let sent = step.iter().flat_map(|step| &step.fields).filter(|field| field.taxonomy().is_none());
        let impact = Impact::of(binding, status, sent.cloned().collect(), self.config.approvals > 0);
        // Without a common past, there is no telling that git's value is not the newer one.
        let blocks = |field: &Field| {
            history.unmatched().contains(field)
                || ((step.is_some() || is_coming) && impact.is_blocked_by(field))
        };
        drift.evidence.seen.fields().any(blocks).then_some(drift)
    }

    /// The fields that someone has changed on the site, and that hold nothing.
    pub fn site_changes(&self, id: &PostId) -> Fields {
        let history = self.ledger.history(id);
        let is_free = history.finding(Reason::Drift).is_some()
            && !self.is_removed(id)
            && !matches!(
                self.verdict(id, &Conflicts::new()).stop,
                Some(Stop::Held(Hold::Found(Blocker::Drift, _)))
            );
        if is_free { history.drifted_fields() } else { Fields::new() }
    }

    /// Whether a run must read the post's row first, since something seen there may stand in its way.
    pub fn needs_second_look(&self, id: &PostId) -> bool {
        let history = self.ledger.history(id);
        let is_at_rest = || matches!(self.verdict(id, &Conflicts::new()), Verdict { step: None, stop: None });
        history.has_site_finding() && (history.has_more_than_drift() || !is_at_rest())
    }
}

/// The site's marks that a write replaces or merges with, where they are not the binding's.
#[derive(Debug, Default)]
pub struct Merged {
    pub theirs: Marks,
    /// The terms that the file alone would have sent.
    pub ours: Marks,
}

/// Brings an editor's additions and removals into the terms that a step sends.
pub fn merge(step: &Step, history: &History, composed: &mut Composed) -> Merged {
    let mut merged = Merged::default();
    let Some((drift, binding)) = history.finding(Reason::Drift).zip(history.binding()) else { return merged };
    for (field, theirs) in drift.evidence.seen.iter() {
        if let Some(value) = composed.values.get_mut(field).filter(|_| field.taxonomy().is_some()) {
            let ours = Mark::of(field, value);
            *value = Vec::from_iter(merge_terms(binding.stored.get(field), &ours, theirs)).into();
            merged.ours.set(field, ours);
            merged.theirs.set(field, theirs.clone());
        } else if *field == Field::Status && step.kind == Kind::Unpublish {
            merged.theirs.set(field, theirs.clone());
        }
    }
    merged
}

fn merge_terms(base: &Mark, ours: &Mark, theirs: &Mark) -> BTreeSet<RowId> {
    let [base, ours, theirs] = [base, ours, theirs].map(|mark| BTreeSet::from_iter(mark.ids()));
    let is_kept = |id: &&RowId| !base.contains(id) || (ours.contains(id) && theirs.contains(id));
    ours.union(&theirs).filter(is_kept).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::{binding, fields};

    #[test]
    fn both_sides_additions_and_removals_count() {
        for (base, ours, theirs, expected) in [
            ("1", "1,2", "1,3", "1,2,3"),
            ("1,2", "2", "1,2,3", "2,3"),
            ("1,2", "1,2,4", "1", "1,4"),
            ("1,2", "1", "2", ""),
            ("", "2", "2", "2"),
        ] {
            let [base, ours, theirs, expected] =
                [base, ours, theirs, expected].map(|it| Mark::parse(&Field::Tags, it));
            assert_eq!(
                merge_terms(&base, &ours, &theirs),
                expected.ids().collect(),
                "{base} {ours} {theirs}"
            );
        }
    }

    #[test]
    fn a_change_blocks_only_a_write_that_overwrites_or_releases_it() {
        let publish = Some(Status::Publish);
        for (row, status, reviews_terms, blocking) in [
            ("status=publish", None, true, "content status"),
            ("status=draft", None, true, "content status"),
            ("status=draft", publish, false, "title content status"),
            ("status=draft", publish, true, "title content status tags"),
            ("status=private", publish, false, "title content status"),
            ("status=future", None, false, "title content status"),
        ] {
            let impact = Impact::of(&binding(row), status, fields("content"), reviews_terms);
            let mut changed = fields("title content status tags sticky");
            changed.retain(|field| impact.is_blocked_by(field));
            assert_eq!(changed, fields(blocking), "{row} to {status:?}");
        }
    }
}
