//! Whether a row matches a file. `import`, `pull`, `resolve --adopt` and the search for drift all ask here.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::content::{FiledStatus, Post};
use crate::model::convert;
use crate::model::fields::{Field, Fields, Mark, Marks, Status};
use crate::model::ids::PostId;
use crate::model::ledger::{Binding, Custody, watched};
use crate::model::plan::{Composed, Composer, wanted};
use crate::model::site::{Row, slug};
use crate::support::clock::Time;

/// A file, and the row that it is held against.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub post: &'a Post,
    pub slot: Option<Time>,
    pub row: &'a Row,
    pub now: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// The row has just what a run would have sent by now.
    Identical,
    /// The row has something else, yet pulling it would leave the file as it is.
    Equivalent,
    Different,
}

pub struct Comparison {
    likeness: BTreeMap<Field, Likeness>,
    /// What the file would send.
    pub composed: Composed,
}

impl Comparison {
    pub fn fields_that_are(&self, wanted: Likeness) -> Fields {
        self.likeness.iter().filter(|(_, it)| **it == wanted).map(|(field, _)| field.clone()).collect()
    }

    pub fn differing(&self) -> Fields {
        self.fields_that_are(Likeness::Different)
    }
}

impl<'a> Pair<'a> {
    /// A `slot: now` that no record has fixed takes the date that the row is live with.
    pub fn new(post: &'a Post, row: &'a Row, composer: &Composer, now: Time) -> Self {
        let published = row.date().filter(|_| row.status().is_live());
        let slot = wanted::instant(post, composer.ledger.history(&post.id), published.unwrap_or(now));
        Self { post, slot, row, now }
    }

    pub fn file_marks(&self, composer: &Composer) -> Marks {
        wanted::file_marks(self.post, self.slot, composer.ledger)
    }

    pub fn watched(&self, composer: &Composer) -> Fields {
        watched(&self.file_marks(composer))
    }

    /// The binding which says that the row, as it is, reflects these marks of the file.
    pub fn binding(&self, file: Marks) -> Binding {
        let (Row { id, link, modified, marks, .. }, file) = (self.row, file.without_unset());
        Binding {
            remote_id: *id,
            link: link.clone(),
            modified: modified.clone(),
            about: wanted::about(self.post, self.slot),
            stored: marks.only(&watched(&file)).without_unset(),
            file,
            origin: self.row.stamp(),
            has_password: self.row.has_password,
            // The order was for another version of the file, or of the row.
            order: self.row.is_handed_over().then_some(Custody::Void),
            switched: self.row.keeping.as_ref().and_then(|it| it.expired),
            ..Binding::default()
        }
    }

    /// The binding for a file and a row that meet for the first time, and the fields in which they differ.
    /// There the binding expects the file's value, so that the difference is drift.
    pub fn first_binding(&self, composer: &Composer) -> (Binding, Fields) {
        let mut fields = self.watched(composer);
        if self.row.is_undated(self.now) && self.row.date() != self.slot {
            // Nobody chose that date, so the file's is simply sent.
            fields.remove(&Field::Date);
        }
        let comparison = self.compare(&fields, composer);
        let (differing, Composed { values, mut file, links, bound_terms, .. }) =
            (comparison.differing(), comparison.composed);
        file.update(&self.file_marks(composer).only(&differing));
        let mut binding = Binding { links, terms: bound_terms, ..self.binding(file) };
        binding.found_as = self.row.marks.only(&differing);
        for field in &differing {
            let expected = match values.get(field).map(|value| Mark::of(field, value)).unwrap_or_default() {
                _ if *field == Field::Status => self.status_by_now().into(),
                // All that differs is terms that the site does not have, and so has no ids for.
                ids if field.taxonomy().is_some() && self.agrees(field, &ids, composer) => {
                    Mark::AndNewTerms(ids.text().into())
                }
                // Unset would let the default category pass for the file's, which the site lacks.
                Mark::Unset if field.taxonomy().is_some() && binding.file.has(field) => {
                    Mark::AndNewTerms(Default::default())
                }
                // The difference is one that marks do not show, or the file's value is not known.
                mark if mark.agrees_with(self.row.marks.get(field), field) => Mark::Unsent,
                mark => mark,
            };
            binding.stored.update(&[(field, &expected)].into_iter().collect());
        }
        (binding, differing)
    }

    pub fn compare(&self, fields: &Fields, composer: &Composer) -> Comparison {
        let row_body = Some(self.row.html(&Field::Content));
        let composer = &Composer { unlinked: &self.unlinked(composer), row_body, ..*composer };
        let compose = |fields: &Fields| composer.compose(self.post, self.slot, fields);
        // An author that the site does not know, or a name that several terms share, is a difference like any other.
        let composable =
            || fields.iter().filter(|&field| compose(&[field.clone()].into()).is_ok()).cloned().collect();
        let composed = compose(fields).or_else(|_| compose(&composable())).unwrap_or_default();
        let judge = |field: &Field| (field.clone(), self.likeness(field, &composed, composer));
        Comparison { likeness: fields.iter().map(judge).collect(), composed }
    }

    fn likeness(&self, field: &Field, composed: &Composed, composer: &Composer) -> Likeness {
        let Self { post, row, .. } = *self;
        if *field == Field::Status {
            return self.status_likeness();
        }
        let Some(value) = composed.values.get(field) else { return Likeness::Different };
        let (ours, theirs) = (Mark::of(field, value), row.marks.get(field));
        let filed = composed.file.get(field);
        if ours == *theirs && matches!(filed, Mark::Value(_) | Mark::Unset) {
            return Likeness::Identical;
        }
        let agrees = self.agrees(field, &ours, composer);
        let is_equivalent = match field {
            Field::Title => row.prose(field).as_ref() == Some(&post.title),
            Field::Excerpt => row.prose(field) == post.excerpt,
            Field::Slug => {
                !slug::is_fileable(slug::untrashed(row.slug()), &post.post_type)
                    || slug::for_file(row, &post.post_type).contains(&post.slug)
            }
            Field::Content => agrees || self.pulls_to_same_body(composer),
            // A draft gets its new terms only when it goes live.
            _ if matches!(filed, Mark::WithoutNewTerms(_)) => {
                (row.status().is_draft() || row.is_handed_over()) && agrees
            }
            _ => agrees || row.marks.hides(field),
        };
        if is_equivalent { Likeness::Equivalent } else { Likeness::Different }
    }

    /// The targets of the file's links that were not to be linked yet, and that the row does not link to.
    pub fn unlinked(&self, composer: &Composer) -> BTreeSet<PostId> {
        let (ledger, html) = (composer.ledger, self.row.html(&Field::Content));
        let is_unlinked = |target: &&PostId| {
            let sent = ledger.binding(&self.post.id).and_then(|binding| binding.links.get(*target));
            let is_public = ledger.binding(target).is_some_and(|it| it.status() == Status::Publish);
            let is_linked =
                composer.directory.address(ledger, target).is_some_and(|address| html.contains(address));
            !is_linked && sent.map_or(!is_public, String::is_empty)
        };
        self.post.links().filter(is_unlinked).cloned().collect()
    }

    /// A post without categories is filed under the default one.
    fn agrees(&self, field: &Field, ours: &Mark, composer: &Composer) -> bool {
        ours.agrees_with(self.row.marks.get(field), field)
            || (*field == Field::Categories
                && !ours.is_set()
                && composer.directory.has_default_category(self.row))
    }

    fn pulls_to_same_body(&self, composer: &Composer) -> bool {
        let Ok(body) = self.post.markdown_in(composer.files) else { return false };
        let resolve = |destination: &str| composer.target(self.post, destination);
        convert::merge_body(
            &body,
            &body,
            self.row.html(&Field::Content),
            &resolve,
            &|_| None,
            self.post.math(),
        )
        .markdown
            == body
    }

    fn is_early(&self) -> bool {
        self.post.goes_live_at(self.now) && self.slot.is_none_or(|slot| slot > self.now)
    }

    /// The status that the file alone would give the post by now.
    fn status_by_now(&self) -> Status {
        if self.is_early() { Status::Draft } else { self.post.status_at(self.now) }
    }

    fn status_likeness(&self) -> Likeness {
        let is_equivalent = match self.row.status() {
            status if status == self.post.status_at(self.now) && !self.is_early() => {
                return Likeness::Identical;
            }
            Status::Future if self.row.is_handed_over() => self.post.goes_live() && self.slot.is_some(),
            Status::Future => self.post.status == FiledStatus::Publish && self.slot.is_some(),
            Status::Trash => self.post.status_at(self.now) == Status::Draft,
            live @ (Status::Publish | Status::Private) => live == self.post.status_at(self.now),
            other @ (Status::Draft | Status::Pending | Status::Other) => other == self.status_by_now(),
        };
        if is_equivalent { Likeness::Equivalent } else { Likeness::Different }
    }
}
