//! The next write that brings the site nearer to a post's file, if nothing stands in the way.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::wanted::{self, changed, lacks_only_new_terms};
use super::{Step, World, addresses};
use crate::model::config::Release;
use crate::model::content::{FiledStatus, Post};
use crate::model::fields::{Field, Fields, Marks, Status};
use crate::model::ids::PostId;
use crate::model::ledger::{Binding, Custody, History, Kind};
use crate::support::clock::Time;

/// WordPress publishes at once whatever is saved with a date under a minute away.
pub const HAND_OVER_MARGIN: TimeDelta = TimeDelta::minutes(2);

pub enum Next {
    Nothing,
    Write(Step),
    /// The post is live, and its file now names a time that has not come.
    AwaitMovedSlot(Time),
}

/// A bound post, and what its file wants changed. Its methods give the next write for each status of the row.
struct Situation<'a> {
    world: &'a World<'a>,
    post: &'a Post,
    slot: Option<Time>,
    binding: &'a Binding,
    file: Marks,
    changed: Fields,
    unlinked: BTreeSet<PostId>,
    /// A hand-over goes to the plugin, which can also make a post private, and needs no margin.
    is_for_plugin: bool,
}

/// `unlinked` has the targets of the links that must be plain text.
pub fn next(world: &World, post: &Post, history: &History, unlinked: BTreeSet<PostId>) -> Next {
    let slot = wanted::instant(post, history, world.now);
    let file = wanted::file_marks(post, slot, world.ledger);
    let Some(binding) = history.binding() else {
        // A site can refuse meta after inserting the row, so it waits until the id is known.
        let fields = file.fields().filter(|field| !field.is_meta()).cloned().collect();
        let makes_terms = wanted::is_due(post, slot, world.now);
        let create = Step::new(&post.id, Kind::Create, slot, Some(Status::Draft));
        return Next::Write(Step { fields, unlinked, makes_terms, ..create });
    };
    let mut changed = changed(&file, binding, world.ledger);
    let is_coming = slot.is_some() && post.goes_live_at(world.now);
    let is_outdated = |target| {
        binding.links.get(target).is_some_and(|address| {
            address.is_empty() != unlinked.contains(target)
                || (is_coming
                    && addresses::is_outdated(
                        address,
                        history,
                        world.ledger.history(target),
                        world.config.timezone,
                    ))
        })
    };
    if post.links().any(is_outdated) {
        changed.insert(Field::Content);
    }
    let is_for_plugin = world.site.release == Release::Wordpress && history.relies_on_plugin();
    let situation = Situation { world, post, slot, binding, file, changed, unlinked, is_for_plugin };
    if let Some(next) = situation.take_down(history) {
        return next;
    }
    match binding.status() {
        Status::Future if let Some(custody) = binding.custody() => situation.with_plugin(custody),
        Status::Future => situation.scheduled(),
        status if status.is_live() => situation.live(),
        // Any write would bring it back.
        Status::Trash if post.status == FiledStatus::Draft && !situation.must_restore_status() => {
            Next::Nothing
        }
        _ => situation.draft(),
    }
}

pub fn unschedule(post: &PostId, slot: Option<Time>) -> Step {
    Step::new(post, Kind::Unschedule, slot, Some(Status::Draft))
}

impl Situation<'_> {
    /// When the post is to go live.
    fn release(&self) -> Option<Time> {
        self.slot.filter(|_| self.post.goes_live_at(self.world.now))
    }

    /// Whether the slot is far enough off to hand the post over.
    fn can_hand_over(&self) -> bool {
        (self.is_for_plugin || self.post.status == FiledStatus::Publish)
            && self.slot.is_some_and(|slot| slot - self.world.now > self.margin())
    }

    fn margin(&self) -> TimeDelta {
        if self.is_for_plugin { TimeDelta::zero() } else { HAND_OVER_MARGIN }
    }

    /// Whether a person chose git's status over the one that an editor gave the post.
    fn must_restore_status(&self) -> bool {
        self.binding.is_unsent(&Field::Status)
    }

    fn step(&self, kind: Kind, status: Option<Status>, mut fields: Fields) -> Step {
        // Meta goes last and alone: WordPress refuses a bad value only after it has saved the rest.
        if status.is_some() || !fields.iter().all(Field::is_meta) {
            fields.retain(|field| !field.is_meta());
        }
        let step = Step {
            fields,
            unlinked: self.unlinked.clone(),
            ..Step::new(&self.post.id, kind, self.slot, status)
        };
        Step { makes_terms: step.is_public(Some(self.binding)), ..step }
    }

    fn update(&self, status: Status, fields: Fields) -> Next {
        let status = (status != self.binding.status() || self.must_restore_status()).then_some(status);
        if status.is_none() && fields.is_empty() {
            return Next::Nothing;
        }
        Next::Write(self.step(Kind::Update, status, fields))
    }

    fn going_live(&self, kind: Kind, status: Status) -> Step {
        let mut fields = self.changed.clone();
        fields.insert(Field::Date);
        // An imported draft may have no slug, and WordPress would make up its own.
        fields.extend((!self.binding.stored.has(&Field::Slug)).then_some(Field::Slug));
        self.step(kind, Some(status), fields)
    }

    /// `None` unless the file takes down a post that went live.
    fn take_down(&self, history: &History) -> Option<Next> {
        let (status, seen) = (self.post.status_at(self.world.horizon), history.status_on_site()?);
        if status.is_live() {
            return None;
        }
        let step = Step {
            not_before: self.post.expires.filter(|_| self.post.goes_live()),
            ..self.step(Kind::Unpublish, Some(status), Fields::new())
        };
        match (self.binding.is_live(), seen.is_released()) {
            (true, true) => Some(Next::Write(step)),
            // An editor has taken it down already. Where they chose the file's status, a review will agree.
            (true, false) => Some(if seen == status { Next::Write(step) } else { Next::Nothing }),
            // An editor released it. That stands if the file was keeping it back then.
            (false, true) if seen != self.binding.status() => {
                (self.binding.is_scheduled() || history.was_released_early()).then_some(Next::Write(step))
            }
            (false, false) if self.binding.is_scheduled() && seen != status => Some(Next::Nothing),
            (false, _) => None,
        }
    }

    fn live(&self) -> Next {
        let mut fields = self.changed.clone();
        match self.release() {
            Some(slot) if slot <= self.world.now => {}
            _ if self.must_restore_status() => {
                return Next::Write(self.step(Kind::Unpublish, Some(Status::Draft), Fields::new()));
            }
            Some(slot) => return Next::AwaitMovedSlot(slot),
            None => drop(fields.remove(&Field::Date)),
        }
        self.update(self.post.named_status(), fields)
    }

    /// An order is for one version. For any other it is withdrawn, and the draft is handed over anew.
    fn with_plugin(&self, custody: &Custody) -> Next {
        let stands = *custody != Custody::Void
            && self.binding.about.content_hash == self.post.content_hash
            && !self.must_restore_status()
            && self.changed.iter().all(|field| lacks_only_new_terms(field, &self.file, self.binding));
        match self.release().filter(|_| stands) {
            // The run has looked, and the site's clock was not quite there.
            Some(slot) if slot <= self.world.now => {
                Next::Write(self.going_live(Kind::Publish, self.post.named_status()))
            }
            Some(_) => Next::Nothing,
            None => Next::Write(unschedule(&self.post.id, self.slot)),
        }
    }

    fn scheduled(&self) -> Next {
        let keeps_schedule = !self.must_restore_status() || self.world.site.release == Release::Wordpress;
        let is_as_filed = self.changed.is_empty() && self.post.status == FiledStatus::Publish;
        match self.release() {
            // If WordPress has done its part, the re-read shows that and nothing is sent.
            Some(slot) if is_as_filed && slot <= self.world.now => {
                Next::Write(self.going_live(Kind::Publish, Status::Publish))
            }
            Some(_) if is_as_filed && keeps_schedule => Next::Nothing,
            Some(slot) if keeps_schedule && !self.is_for_plugin && self.can_hand_over() => {
                let step = self.step(Kind::Update, None, self.changed.clone());
                Next::Write(Step { not_after: Some(slot - HAND_OVER_MARGIN), ..step })
            }
            _ => Next::Write(unschedule(&self.post.id, self.slot)),
        }
    }

    /// All but the date goes to the draft first: so it is checked before visitors can see it, and the site's
    /// publish hooks, which run before WordPress sets terms, find the right ones.
    fn draft(&self) -> Next {
        let lacks_only_terms = |field: &&Field| lacks_only_new_terms(field, &self.file, self.binding);
        let (new_terms, others): (Vec<_>, Vec<_>) = self.changed.iter().partition(lacks_only_terms);
        let is_due = wanted::is_due(self.post, self.slot, self.world.now);
        let is_ready = self.binding.status() != Status::Trash && others.iter().all(|it| **it == Field::Date);
        let hands_over = self.world.site.release == Release::Wordpress && self.can_hand_over();
        let publish = || match new_terms.is_empty() {
            true => self.going_live(Kind::Publish, self.post.named_status()),
            false => Step { makes_terms: true, ..self.step(Kind::Update, None, self.changed.clone()) },
        };
        match self.release() {
            Some(slot) if is_ready && slot <= self.world.horizon => {
                Next::Write(Step { not_before: Some(slot), ..publish() })
            }
            Some(slot) if is_ready && hands_over => Next::Write(Step {
                not_after: Some(slot - self.margin()),
                ..self.going_live(Kind::Schedule, Status::Future)
            }),
            _ => {
                let status =
                    if self.post.status == FiledStatus::Pending { Status::Pending } else { Status::Draft };
                // A post that is due gets its new terms with a write that it needs anyway.
                let terms = new_terms.iter().filter(|_| is_due && !others.is_empty());
                match self.update(status, others.iter().chain(terms).copied().cloned().collect()) {
                    Next::Write(step) => Next::Write(Step { makes_terms: is_due, ..step }),
                    other => other,
                }
            }
        }
    }
}
