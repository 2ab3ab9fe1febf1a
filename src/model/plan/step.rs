//! The next write that brings the site nearer to a post's file, if nothing stands in the way.

use chrono::TimeDelta;

use super::wanted::{self, changed, goes_live, lacks_only_new_terms, named_status};
use super::{Step, World};
use crate::model::config::Release;
use crate::model::content::{Post, Status};
use crate::model::fields::{self, Fields, Marks, status};
use crate::model::ledger::{Binding, History, Kind, UNSENT};
use crate::support::clock::Time;

/// WordPress publishes at once whatever is saved with a date under a minute away.
pub const HAND_OVER_MARGIN: TimeDelta = TimeDelta::minutes(2);

pub enum Next {
    Nothing,
    Write(Step),
    /// The post is live, and its file now names a time that has not come.
    AwaitMovedSlot(Time),
}

struct Situation<'a> {
    world: &'a World<'a>,
    post: &'a Post,
    slot: Option<Time>,
    binding: &'a Binding,
    file: Marks,
    changed: Fields,
}

pub fn next(world: &World, post: &Post, history: &History) -> Next {
    let slot = wanted::instant(post, history, world.now);
    let file = wanted::file_marks(post, slot, world.ledger);
    let Some(binding) = history.binding() else {
        // A site can refuse meta after inserting the row, so it waits until the id is known.
        let fields = file.fields().filter(|field| !fields::is_meta(field)).map(str::to_owned).collect();
        return Next::Write(Step { fields, ..Step::new(&post.id, Kind::Create, slot, Some(status::DRAFT)) });
    };
    let changed = changed(&file, binding, world.ledger);
    let situation = Situation { world, post, slot, binding, file, changed };
    match binding.status() {
        status::FUTURE => situation.scheduled(),
        status if status::is_live(status) => situation.live(),
        // Any write would bring it back.
        status::TRASH if post.status == Status::Draft && !situation.must_restore_status() => Next::Nothing,
        _ => situation.draft(),
    }
}

pub fn unschedule(post: &str, slot: Option<Time>) -> Step {
    Step::new(post, Kind::Unschedule, slot, Some(status::DRAFT))
}

impl Situation<'_> {
    /// When the post is to go live.
    fn release(&self) -> Option<Time> {
        self.slot.filter(|_| goes_live(self.post))
    }

    fn can_hand_over(&self) -> bool {
        self.post.status == Status::Publish
            && self.slot.is_some_and(|slot| slot - self.world.now > HAND_OVER_MARGIN)
    }

    /// A person chose git's status over the one that an editor gave the post.
    fn must_restore_status(&self) -> bool {
        self.binding.file.get(fields::STATUS) == UNSENT
    }

    fn step(&self, kind: Kind, status: Option<&'static str>, mut fields: Fields) -> Step {
        // Meta goes last and alone: WordPress refuses a bad value only after it has saved the rest.
        if status.is_some() || !fields.iter().all(|field| fields::is_meta(field)) {
            fields.retain(|field| !fields::is_meta(field));
        }
        Step { fields, ..Step::new(&self.post.id, kind, self.slot, status) }
    }

    fn update(&self, status: &'static str, fields: Fields) -> Next {
        let status = (status != self.binding.status() || self.must_restore_status()).then_some(status);
        if status.is_none() && fields.is_empty() {
            return Next::Nothing;
        }
        Next::Write(self.step(Kind::Update, status, fields))
    }

    fn going_live(&self, kind: Kind, status: &'static str) -> Step {
        let mut fields = self.changed.clone();
        fields.insert(fields::DATE.to_owned());
        // An imported draft may have no slug, and WordPress would make up its own.
        fields.extend((!self.binding.stored.has(fields::SLUG)).then(|| fields::SLUG.to_owned()));
        self.step(kind, Some(status), fields)
    }

    fn live(&self) -> Next {
        let take_down = |status| Next::Write(self.step(Kind::Unpublish, Some(status), Fields::new()));
        let mut fields = self.changed.clone();
        match self.release() {
            _ if !goes_live(self.post) => return take_down(named_status(self.post)),
            Some(slot) if slot <= self.world.now => {}
            _ if self.must_restore_status() => return take_down(status::DRAFT),
            Some(slot) => return Next::AwaitMovedSlot(slot),
            None => drop(fields.remove(fields::DATE)),
        }
        self.update(named_status(self.post), fields)
    }

    fn scheduled(&self) -> Next {
        let keeps_schedule = !self.must_restore_status() || self.world.site.release == Release::Wordpress;
        let is_as_filed = self.changed.is_empty() && self.post.status == Status::Publish;
        match self.release() {
            // If WordPress has done its part, the re-read shows that and nothing is sent.
            Some(slot) if is_as_filed && slot <= self.world.now => {
                Next::Write(self.going_live(Kind::Publish, status::PUBLISH))
            }
            Some(_) if is_as_filed && keeps_schedule => Next::Nothing,
            Some(slot) if keeps_schedule && self.can_hand_over() => {
                let step = self.step(Kind::Update, None, self.changed.clone());
                Next::Write(Step { not_after: Some(slot - HAND_OVER_MARGIN), ..step })
            }
            _ => Next::Write(unschedule(&self.post.id, self.slot)),
        }
    }

    fn draft(&self) -> Next {
        // Anything else goes to the draft first, to be checked before visitors can see it.
        let can_go_with_status = |field: &String| field == fields::DATE || fields::taxonomy(field).is_some();
        let is_ready = self.binding.status() != status::TRASH && self.changed.iter().all(can_go_with_status);
        let hands_over = self.world.site.release == Release::Wordpress && self.can_hand_over();
        match self.release() {
            Some(slot) if is_ready && slot <= self.world.horizon => {
                let step = self.going_live(Kind::Publish, named_status(self.post));
                Next::Write(Step { not_before: Some(slot), ..step })
            }
            Some(slot) if is_ready && hands_over => {
                let step = self.going_live(Kind::Schedule, status::FUTURE);
                Next::Write(Step { not_after: Some(slot - HAND_OVER_MARGIN), ..step })
            }
            _ => {
                let fields = self
                    .changed
                    .iter()
                    .filter(|field| !lacks_only_new_terms(field, &self.file, self.binding));
                let status =
                    if self.post.status == Status::Pending { status::PENDING } else { status::DRAFT };
                self.update(status, fields.cloned().collect())
            }
        }
    }
}
