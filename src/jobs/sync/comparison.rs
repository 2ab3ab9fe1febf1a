//! Pure: in which fields a file and a post on the site really differ, and the binding between the two.

use super::{keys, naming};
use crate::io::wordpress::SitePost;
use crate::jobs::publish::values::{Resolved, Resolver, binding_to};
use crate::model::content::{Post, Status};
use crate::model::convert;
use crate::model::fields::{self, Fields, Marks, status};
use crate::model::ledger::Binding;
use crate::model::plan::wanted::{self, WITHOUT_NEW_TERMS};
use crate::support::clock::Time;

/// A file, and the post on the site that it is held against.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub post: &'a Post,
    pub slot: Option<Time>,
    pub row: &'a SitePost,
    pub now: Time,
}

pub struct Comparison {
    pub differing: Fields,
    /// What the file would send.
    pub resolved: Resolved,
}

impl<'a> Pair<'a> {
    /// A `slot: now` that no record has fixed takes the date that the post is live with.
    pub fn new(post: &'a Post, row: &'a SitePost, resolver: &Resolver, now: Time) -> Self {
        let published = row.date().filter(|_| status::is_live(row.status()));
        let slot = wanted::instant(post, resolver.ledger.history(&post.id), published.unwrap_or(now));
        Self { post, slot, row, now }
    }

    pub fn file_marks(&self, resolver: &Resolver) -> Marks {
        wanted::file_marks(self.post, self.slot, resolver.ledger)
    }

    pub fn watched(&self, resolver: &Resolver) -> Fields {
        Binding { file: self.file_marks(resolver), ..Binding::default() }.watched()
    }

    /// Takes the site as it is to reflect these marks of the file.
    pub fn binding(&self, file: Marks) -> Binding {
        let mut binding = binding_to(self.row, self.post, self.slot, file);
        binding.stored = self.row.marks.only(binding.watched().iter().map(String::as_str)).without_empty();
        binding
    }

    pub fn compare(&self, fields: &Fields, resolver: &Resolver) -> Comparison {
        let resolve = |fields: &Fields| resolver.resolve(self.post, self.slot, fields);
        // An author that the site does not know is a difference like any other.
        let but_author = || fields.iter().filter(|field| *field != fields::AUTHOR).cloned().collect();
        let resolved = resolve(fields).or_else(|_| resolve(&but_author())).unwrap_or_default();
        let differing =
            fields.iter().filter(|field| !self.is_same(field, &resolved, resolver)).cloned().collect();
        Comparison { differing, resolved }
    }

    fn is_same(&self, field: &str, resolved: &Resolved, resolver: &Resolver) -> bool {
        let Self { post, row, .. } = *self;
        let Some(value) = resolved.values.get(field) else { return false };
        let agrees = || fields::agrees(field, &fields::mark(field, value), row.marks.get(field));
        match field {
            fields::STATUS => self.has_filed_status(),
            fields::TITLE => keys::prose(field, row).as_ref() == Some(&post.title),
            fields::EXCERPT => keys::prose(field, row) == post.excerpt,
            fields::SLUG => {
                !naming::is_fileable(naming::own_slug(row), &post.post_type)
                    || naming::slugs(row, &post.post_type).contains(&post.slug)
            }
            fields::CONTENT => agrees() || self.shows_body(resolver),
            // A draft gets its new terms only when it goes live.
            _ if resolved.file.get(field).ends_with(WITHOUT_NEW_TERMS) => self.is_draft() && agrees(),
            _ => agrees(),
        }
    }

    /// Other markup is no difference if pulling it would leave the file as it is.
    fn shows_body(&self, resolver: &Resolver) -> bool {
        let Ok(body) = self.post.body_in(resolver.files) else { return false };
        let resolve = |destination: &str| resolver.target(self.post, destination);
        let html = self.row.values.get(fields::CONTENT).and_then(|html| html.as_str()).unwrap_or_default();
        convert::merge_body(&body, &body, html, &resolve, &|_| None).markdown == body
    }

    fn is_draft(&self) -> bool {
        matches!(self.row.status(), status::DRAFT | status::PENDING)
    }

    /// The status that the file alone would give the post by now.
    pub fn filed_status(&self) -> &'static str {
        let is_due = self.slot.is_some_and(|slot| slot <= self.now);
        if wanted::goes_live(self.post) && !is_due { status::DRAFT } else { wanted::named_status(self.post) }
    }

    fn has_filed_status(&self) -> bool {
        match self.row.status() {
            status::FUTURE => self.post.status == Status::Publish && self.slot.is_some(),
            status::TRASH => self.post.status == Status::Draft,
            live if status::is_live(live) => live == wanted::named_status(self.post),
            other => other == self.filed_status(),
        }
    }
}
