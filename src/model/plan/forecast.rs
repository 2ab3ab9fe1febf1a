//! A post's whole way to the site, found by asking for its next step and pretending that it worked.

use std::borrow::Cow;

use super::visibility::Prospect;
use super::{Conflicts, Hold, Step, Stop, Verdict, Wait, World, wanted};
use crate::model::config::Config;
use crate::model::content::{Featured, Post, Reference};
use crate::model::fields::{Field, Mark, Marks, Status};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Attempt, Binding, Fate, Kind, Ledger, Operation, Outcome, Record};
use crate::support::clock::Time;

/// More than any post needs.
const MAX_TURNS: usize = 18;

#[derive(Clone, Debug, PartialEq)]
pub struct Forecast<Why> {
    pub writes: Vec<Expected>,
    /// What keeps the post from going further than those.
    pub stop: Option<Why>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expected {
    pub step: Step,
    /// `None` for the next run.
    pub at: Option<Time>,
    /// The status on the site before it; `None` if the post is not there yet.
    pub from: Option<Status>,
    pub awaits_approval: bool,
}

/// A stop may refer to pretended records, so `explain` puts it into words while they exist.
pub fn forecast<Why>(
    world: &World,
    id: &PostId,
    conflicts: &Conflicts,
    explain: impl Fn(&World, &Stop) -> Option<Why>,
) -> Forecast<Why> {
    let mut play =
        Rehearsal { real: *world, id, config: Cow::Borrowed(world.config), ledger: None, at: None };
    let mut writes = Vec::new();
    for _ in 0..MAX_TURNS {
        let world = play.world();
        let Verdict { step, stop } = world.verdict(id, conflicts);
        match (step, stop) {
            (Some(step), _) => {
                writes.push(play.expect(&step));
                play.record(confirmed(&play.world(), &step));
            }
            (None, Some(Stop::Waiting(Wait::Approvals { .. }) | Stop::Held(Hold::Approvals { .. }))) => {
                play.config.to_mut().approvals = 0;
            }
            (None, Some(Stop::Waiting(Wait::Post(other))))
                if world.ledger.binding(other).is_none() && play.will_have_draft(other, conflicts) =>
            {
                play.draft_others(conflicts);
            }
            (
                None,
                Some(Stop::Waiting(Wait::Post(other) | Wait::Parent(other) | Wait::AcceptedLink(other))),
            ) if let Prospect::Coming(_, slot) = world.prospect(other, conflicts) => {
                play.at = play.at.max(Some(slot).filter(|&slot| slot > world.now));
                play.publish_others(conflicts);
            }
            (None, Some(Stop::Waiting(Wait::MovedSlot(slot)))) => play.at = Some(slot),
            (None, Some(stop)) => return Forecast { writes, stop: explain(&world, &stop) },
            (None, None) => match play.coming_slot() {
                Some(slot) => play.at = Some(slot),
                None => break,
            },
        }
    }
    Forecast { writes, stop: None }
}

struct Rehearsal<'a> {
    real: World<'a>,
    id: &'a PostId,
    /// Asks for no approvals, once the post has had to wait for them.
    config: Cow<'a, Config>,
    /// The part of the real ledger that bears on the post, from the first pretended write on.
    ledger: Option<Ledger>,
    at: Option<Time>,
}

impl Rehearsal<'_> {
    fn world(&self) -> World<'_> {
        let ledger = self.ledger.as_ref().unwrap_or(self.real.ledger);
        World::new(&self.config, self.real.site, self.real.content, ledger, self.at.unwrap_or(self.real.now))
    }

    fn coming_slot(&self) -> Option<Time> {
        let post = self.real.post(self.id).filter(|post| post.goes_live_at(self.real.now))?;
        post.timing.instant().filter(|&slot| slot > self.world().now)
    }

    fn will_have_draft(&self, other: &PostId, conflicts: &Conflicts) -> bool {
        let Verdict { step, stop } = self.real.verdict(other, conflicts);
        step.is_some() || matches!(stop, Some(Stop::Waiting(_)))
    }

    /// All in one turn, since an index page may link to every other post.
    fn draft_others(&mut self, conflicts: &Conflicts) {
        for other in self.real.post(self.id).into_iter().flat_map(others) {
            let is_unbound = other != self.id && self.world().ledger.binding(other).is_none();
            if is_unbound && self.will_have_draft(other, conflicts) {
                let draft = Step::new(other, Kind::Create, None, Some(Status::Draft));
                self.record(confirmed_as(&self.world(), &draft, Marks::default()));
            }
        }
    }

    /// Publishes those of the other posts that are due by now.
    fn publish_others(&mut self, conflicts: &Conflicts) {
        let id = self.id;
        for other in self.real.post(id).into_iter().flat_map(others).filter(|other| *other != id) {
            let world = self.world();
            if let Prospect::Coming(status, slot) = world.prospect(other, conflicts)
                && slot <= world.now
            {
                let publish = Step::new(other, Kind::Publish, Some(slot), Some(status));
                self.record(confirmed_as(&world, &publish, Marks::default()));
            }
        }
    }

    fn expect(&self, step: &Step) -> Expected {
        Expected {
            step: step.clone(),
            at: self.at,
            from: self.world().ledger.binding(self.id).map(Binding::status),
            awaits_approval: self.config.approvals < self.real.config.approvals,
        }
    }

    fn record(&mut self, operation: Operation) {
        let ledger = self.ledger.get_or_insert_with(|| {
            let post = self.real.post(self.id);
            let with_ancestors =
                |id| std::iter::successors(Some(id), |id: &&PostId| self.real.post(id)?.parent.as_ref());
            let others = post.into_iter().flat_map(others).flat_map(with_ancestors);
            let assets = post.into_iter().flat_map(Post::assets).map(|asset| asset.hash.as_str());
            self.real.ledger.excerpt(others.chain([self.id]), assets)
        });
        ledger.add(Record::Operation(Box::new(operation)));
    }
}

/// The posts whose ids or addresses this one needs.
fn others(post: &Post) -> impl Iterator<Item = &PostId> {
    post.links().chain(&post.parent)
}

/// The record that a run would leave if the site stored just what it was sent.
fn confirmed(world: &World, step: &Step) -> Operation {
    let sent = world.post(&step.post).map(|post| sent_marks(world, post, step));
    confirmed_as(world, step, sent.unwrap_or_default())
}

fn confirmed_as(world: &World, step: &Step, mut sent: Marks) -> Operation {
    let (post, history) = (world.post(&step.post), world.ledger.history(&step.post));
    step.status.into_iter().for_each(|status| sent.set(&Field::Status, status.into()));
    let (at, agent, nonce) = (world.now, String::new(), Default::default());
    let outcomes = vec![Outcome { result: Fate::Confirmed, at, agent: None, detail: None, retry_at: None }];
    Operation {
        kind: step.kind,
        post: step.post.clone(),
        after: history.basis().to_owned(),
        remote_id: Some(history.binding().map_or(RowId(u64::MAX), |binding| binding.remote_id)),
        about: post.map(|post| wanted::about(post, step.slot)).unwrap_or_default(),
        stored: sent.clone(),
        sent,
        attempts: vec![Attempt { agent, nonce, at, settles: at, guarded_until: None, outcomes }],
        ..Operation::default()
    }
}

/// A new draft goes without the files and the linked posts that the site does not have yet.
fn sent_marks(world: &World, post: &Post, step: &Step) -> Marks {
    let mut marks = wanted::file_marks(post, step.slot, world.ledger).only(&step.fields);
    let is_missing = |reference: &Reference| match reference {
        Reference::File(it) => world.ledger.media(&it.hash).is_none() && post.needs_upload(it),
        Reference::Post { id, .. } => world.ledger.binding(id).is_none() && !step.unlinked.contains(id),
    };
    if step.kind == Kind::Create {
        if post.references.values().any(is_missing) {
            marks.set(&Field::Content, Mark::Unsent);
        }
        if matches!(wanted::featured(post, world.ledger), Some(Featured::File(asset)) if world.ledger.media(&asset.hash).is_none())
        {
            marks.set(&Field::Image, Mark::Unsent);
        }
    }
    marks
}
