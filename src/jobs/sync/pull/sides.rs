//! Pure: what each side has changed since the last write, and the binding once they are merged.

use super::common;
use crate::jobs::sync::keys;
use crate::model::content::FiledStatus;
use crate::model::convert::{self, Unfilled};
use crate::model::fields::{Field, Fields, Mark, Marks, Setting, Status};
use crate::model::ledger::Binding;
use crate::model::plan::Composer;
use crate::model::plan::wanted;
use crate::model::verify::{Pair, compare};
use crate::support::problem::{Problem, Result};

pub struct Sides {
    /// What both sides started from.
    pub base: Binding,
    /// The fields that were changed in git, and not sent yet.
    pub ours: Fields,
    /// The fields that were changed in WordPress.
    pub theirs: Fields,
    /// The post is a draft because its publish was lost, or because an editor took it down. Nothing tells which.
    pub is_publish_in_doubt: bool,
}

impl Sides {
    pub fn of(pair: Pair, binding: &Binding, composer: &Composer) -> Self {
        let Pair { post, row, .. } = pair;
        let history = composer.ledger.history(&post.id);
        let base = common::ancestor(binding, history);
        let mut ours = wanted::changed(&pair.file_marks(composer), &base, composer.ledger);
        // An editor may also have filled in what the file leaves out.
        let unwatched = row.marks.fields().filter(|field| keys::is_taken_unasked(field, post)).cloned();
        let mut theirs = compare::drifted(&base, &Marks::default(), &unwatched.collect(), &row.marks);
        if !base.stored.get(&Field::Categories).is_set() && composer.directory.has_default_category(row) {
            theirs.remove(&Field::Categories);
        }
        if row.status() == Status::Trash {
            theirs.remove(&Field::Slug);
        }
        if theirs.contains(&Field::Status) && row.status().is_released() && !base.is_live() {
            theirs.insert(Field::Date);
        }
        let has_other_status = match base.is_live() {
            true => post.named_status() != base.status(),
            false if base.custody().is_some() => !post.goes_live(),
            false => base.is_scheduled() && post.status != FiledStatus::Publish,
        };
        let is_publish_in_doubt = common::may_have_been_published(history)
            && post.goes_live()
            && row.status() == Status::Draft
            && !theirs.contains(&Field::Status);
        ours.extend((has_other_status || is_publish_in_doubt).then_some(Field::Status));
        theirs.extend(is_publish_in_doubt.then_some(Field::Status));
        Self { base, ours, theirs, is_publish_in_doubt }
    }

    /// The binding for the merged file, and the fields in which that is still ahead of the site.
    /// `had_base_body` says that git had not changed the body.
    pub fn rebind(
        &self,
        pair: Pair,
        composer: &Composer,
        is_by_hand: bool,
        had_base_body: bool,
    ) -> Result<(Binding, Fields)> {
        let (mut file, html) = (pair.file_marks(composer), pair.row.html(&Field::Content));
        let incomplete = Mark::Incomplete(pair.post.source_hash.as_str().into());
        let comparison = pair.compare(&self.theirs, composer);
        let (differing, composed) = (comparison.differing(), comparison.composed);
        // A draft that lacks only terms which the site does not have matches its file, but must still get them.
        for (field, mark) in composed.file.iter().filter(|(_, it)| matches!(it, Mark::WithoutNewTerms(_))) {
            file.set(field, mark.clone());
        }
        for field in self.ours.iter().filter(|field| **field != Field::Status) {
            let source = if self.theirs.contains(field) { &composed.file } else { &self.base.file };
            file.set(field, source.get(field).clone());
        }
        for field in &differing {
            let is_ahead = self.ours.contains(field) || is_by_hand;
            match field {
                Field::Status if is_ahead => {}
                Field::Content if is_ahead && had_base_body => file.set(field, incomplete.clone()),
                Field::Content if is_ahead => file.set(field, Mark::Merged(convert::look(html).into())),
                _ if is_ahead => file.set(field, Mark::Unsent),
                // The merge has checked the body. And a file without one of these keys leaves that field to the site.
                Field::Content => {}
                Field::Author | Field::Parent | Field::Setting(Setting::Template) if !file.has(field) => {}
                _ => return Err(Problem::new(format!("front matter cannot spell its {field}"))),
            }
        }
        let has_same_body = self.theirs.contains(&Field::Content) && !differing.contains(&Field::Content);
        let is_settled = has_same_body || file.get(&Field::Content).text() == pair.post.source_hash;
        let lacks_addresses = has_same_body && *composed.file.get(&Field::Content) == Mark::Unsent;
        if lacks_addresses || is_settled && !Unfilled::find(html, pair.post.references.keys()).is_empty() {
            file.set(&Field::Content, incomplete);
        }
        if !self.theirs.contains(&Field::Status) {
            file.set(&Field::Status, self.base.file.get(&Field::Status).clone());
        }
        let mut binding = pair.binding(file);
        // A draft's author stays watched, even if the file names none.
        if !binding.is_live() && self.base.stored.has(&Field::Author) {
            binding.stored.update(&pair.row.marks.only(&[Field::Author]));
        }
        binding.terms = composed.bound_terms;
        binding.links = if has_same_body { composed.links } else { self.base.links.clone() };
        let unsent = wanted::changed(&pair.file_marks(composer), &binding, composer.ledger);
        Ok((binding, unsent))
    }
}
