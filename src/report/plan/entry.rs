//! One post in a plan: what changes in it, and what will come of that.

use std::collections::BTreeSet;

use chrono_tz::Tz;
use serde::Serialize;

use super::body::{BodyChange, Version};
use super::changes::{self, Change};
use crate::model::fields::Status;
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Binding, Decision, Kind};
use crate::model::plan::{self, Conflicts, Expected, Forecast, State, Stop, World, wanted};
use crate::report::explain::{Explainer, Explanation};
use crate::report::status::Editorial;
use crate::support::clock::Time;
use crate::support::files::Files;
use crate::support::problem::Problem;
use crate::support::text::{both_zones, count, local_time};

#[derive(Serialize)]
pub struct Entry<'a> {
    pub id: &'a PostId,
    pub site: &'a str,
    pub title: Option<&'a str>,
    #[serde(flatten)]
    pub editorial: Editorial,
    pub file: Option<&'a str>,
    /// As the records have it now.
    pub state: State,
    pub remote_id: Option<RowId>,
    #[serde(rename = "outcome")]
    pub effect: Effect,
    pub steps: Vec<Step>,
    pub slot: Option<Time>,
    /// The slot in the team's zone.
    pub slot_local: Option<String>,
    pub stop: Option<Explanation>,
    pub errors: Vec<Problem>,
    pub approvals: Option<Approvals>,
    /// Those that the change adds.
    pub decisions: Vec<&'a Decision>,
    /// Whether there is an earlier version to which `fields`, `files` and `body` compare the post.
    pub compared: bool,
    pub fields: Vec<Change>,
    pub files: Vec<Change>,
    pub body: BodyChange<'a>,
    pub content_hash: Option<&'a str>,
    #[serde(skip)]
    pub is_held_by_person: bool,
    #[serde(skip)]
    pub has_body_from_site: bool,
    /// Whether it ends up private, which the file decides for as long as it asks for a live post.
    #[serde(skip)]
    pub ends_private: bool,
}

/// Where a post ends up. Those that most need a reviewer's eye come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Error,
    TakeDown,
    Update,
    Publish,
    Held,
    Removed,
    Draft,
    Nothing,
}

#[derive(Debug, Serialize)]
pub struct Step {
    pub kind: Kind,
    /// `None` for the first run after the merge.
    pub at: Option<Time>,
    pub awaits_approval: bool,
    pub summary: String,
}

#[derive(Debug, Serialize)]
pub struct Approvals {
    pub needed: usize,
    /// Who approved the present content and slot.
    pub given: Vec<String>,
}

pub fn outlook(
    world: &World,
    id: &PostId,
    conflicts: &Conflicts,
) -> Forecast<Result<Explanation, Vec<Problem>>> {
    plan::forecast(world, id, conflicts, |world, stop| match stop {
        Stop::Broken(problems) => Some(Err(problems.clone())),
        stop => Explainer { world, post: id }.stop(stop).map(Ok),
    })
}

impl<'a> Entry<'a> {
    /// Without the comparison, which costs more.
    pub fn of(world: &World<'a>, id: &'a PostId, conflicts: &Conflicts) -> Self {
        let (post, history) = (world.post(id), world.ledger.history(id));
        let Forecast { writes, stop } = outlook(world, id, conflicts);
        let (stop, errors) = stop.transpose().map_or_else(|errors| (None, errors), |stop| (stop, Vec::new()));
        let slot = post.and_then(|post| wanted::instant(post, history, world.now));
        let (needed, editorial) = (world.config.approvals, Editorial::of(world, id));
        let approvals = post
            .filter(|_| needed > 0)
            .map(|post| Approvals { needed, given: Vec::from_iter(world.approvers(post)) });
        Self {
            id,
            site: &world.site.name,
            title: post.map(|post| post.title.as_str()).or(history.about().map(|about| about.title.as_str())),
            file: post.map(|post| post.path.as_str()),
            state: world.state(id, None),
            remote_id: history.binding().map(|binding| binding.remote_id),
            effect: match (errors.is_empty(), stop.is_some(), world.is_removed(id)) {
                (false, ..) => Effect::Error,
                (_, true, _) => Effect::Held,
                (.., true) => Effect::Removed,
                _ => writes.iter().map(effect).min().unwrap_or(Effect::Nothing),
            },
            steps: writes.iter().flat_map(|write| steps(write, history.binding())).collect(),
            slot,
            slot_local: slot.map(|slot| local_time(slot, world.config.timezone)),
            stop,
            errors,
            approvals,
            decisions: Vec::new(),
            compared: false,
            fields: Vec::new(),
            files: Vec::new(),
            body: BodyChange::default(),
            is_held_by_person: history.holds().next().is_some(),
            has_body_from_site: history.has_body_from_site(),
            content_hash: post.map(|post| post.content_hash.as_str()),
            ends_private: post
                .filter(|post| post.goes_live())
                .map_or(editorial.private, |post| post.named_status() == Status::Private),
            editorial,
        }
    }

    pub fn compare(&mut self, old: Option<Version<'a>>, world: &World<'a>, files: &'a dyn Files) {
        let Some(new) = world.post(self.id) else { return };
        self.body = BodyChange { old, new: Some(Version { post: new, files }) };
        let old = old.map(|old| old.post);
        let fields = |post| changes::fields(post, world.config.timezone);
        self.compared = old.is_some();
        self.fields = Change::between(old.map(fields).unwrap_or_default(), fields(new));
        self.files = Change::between(old.map(changes::files).unwrap_or_default(), changes::files(new));
        if let Some(old) = old.filter(|old| old.path != new.path) {
            let (old, new) = (Some(old.path.clone()), Some(new.path.clone()));
            self.fields.push(Change { name: "file".to_owned(), old, new });
        }
    }

    /// The whole way, in words that are all ours.
    pub fn way(&self) -> String {
        let stages = self.steps.chunk_by(|a, b| (a.at, a.awaits_approval) == (b.at, b.awaits_approval));
        let mut sentences: Vec<_> = stages.map(stage).collect();
        sentences.extend(self.ending().map(str::to_owned));
        sentences.join(" ")
    }

    fn ending(&self) -> Option<&'static str> {
        Some(match self.effect {
            Effect::Error => "It has errors, and waits until they are mended.",
            Effect::Held => "It is held.",
            Effect::Removed if self.editorial.private => "Its file is gone; the post stays private.",
            Effect::Removed if self.state == State::Published => "Its file is gone; the post stays live.",
            Effect::Removed => "Its file is gone, so it will not be published.",
            Effect::Draft if self.editorial.has_expired => "It has expired, so it stays a draft.",
            Effect::Draft if self.slot.is_none() => "It has no time, so it stays a draft.",
            Effect::Draft => "It stays a draft, even when its time comes.",
            Effect::Nothing | Effect::Update | Effect::Publish if self.expires_later() => {
                "It comes down when it expires."
            }
            Effect::Nothing => "Nothing is sent.",
            Effect::TakeDown | Effect::Update | Effect::Publish => return None,
        })
    }

    pub fn expires_later(&self) -> bool {
        self.editorial.coming_expiry().is_some()
    }

    /// When the post or its change shows, and when it ends: a few words, then the team's time and UTC.
    pub fn times(&self, now: Time, zone: Tz) -> impl Iterator<Item = (&'static str, String)> {
        let ends = if self.editorial.has_expired { "expired" } else { "expires" };
        self.start(now, zone).into_iter().chain(self.editorial.expires.map(|at| (ends, both_zones(at, zone))))
    }

    fn start(&self, now: Time, zone: Tz) -> Option<(&'static str, String)> {
        let (slot, both) = (self.slot?, both_zones(self.slot?, zone));
        let goes = if self.ends_private { "goes private" } else { "goes live" };
        // To a post that is live already, its date is no time at which anything happens.
        match (self.effect, self.editorial.is_live) {
            (Effect::Update, _) if slot > now => Some(("changes", both)),
            (Effect::Update, _) if self.editorial.private != self.ends_private => {
                Some((goes, "at once".into()))
            }
            (Effect::Publish, _) if slot > now => Some((goes, both)),
            (Effect::Publish, _) => Some((goes, format!("at once, dated {both}"))),
            (Effect::Held, false) if self.editorial.goes_live.is_some() => {
                Some((goes, format!("not while held; its time is {both}")))
            }
            _ => None,
        }
    }

    /// Follows a number, in the totals.
    pub fn counted(&self, now: Time) -> &'static str {
        match self.effect {
            Effect::Error => "with errors",
            Effect::TakeDown => "to take down",
            Effect::Update if self.editorial.private => "private to update",
            Effect::Update => "to update while live",
            Effect::Publish if self.ends_private => "to make private",
            Effect::Publish if self.slot > Some(now) => "to publish later",
            Effect::Publish => "to publish",
            Effect::Held => "held",
            Effect::Removed => "removed",
            Effect::Draft => "to stay in draft",
            Effect::Nothing if self.expires_later() => "to expire",
            Effect::Nothing => "with nothing to send",
        }
    }

    /// Whether the post is on the site in a version that the plan could not find.
    pub fn lacks_earlier_version(&self) -> bool {
        !self.compared && self.remote_id.is_some() && self.file.is_some()
    }

    /// For a new post, without those that the plan shows anyway or that say nothing.
    pub fn notable_fields(&self) -> impl Iterator<Item = &Change> {
        let is_plain = |change: &Change| match change.name.as_str() {
            "title" | "author" => true,
            "expires" => self.editorial.expires.is_some(),
            "slot" | "date" => self.effect == Effect::Publish,
            "slug" => change.new.as_deref() == Some(self.id.as_str()),
            "status" => change.new.as_deref() == Some(Status::Publish.name()),
            _ => false,
        };
        self.fields.iter().filter(move |change| self.compared || !is_plain(change))
    }
}

fn effect(write: &Expected) -> Effect {
    match write.step.kind {
        Kind::Unpublish => Effect::TakeDown,
        Kind::Update if write.from.is_some_and(Status::is_live) => Effect::Update,
        Kind::Publish | Kind::Schedule => Effect::Publish,
        _ => Effect::Draft,
    }
}

fn steps(write: &Expected, binding: Option<&Binding>) -> Vec<Step> {
    let Expected { step, at, from, awaits_approval } = write;
    let summary = match (step.kind, *from, step.status) {
        (Kind::Create, ..) => "create a draft",
        (Kind::Update, Some(Status::Publish), Some(Status::Private)) => "make the live post private",
        (Kind::Update, Some(Status::Private), Some(Status::Publish)) => "make the private post public",
        (Kind::Update, Some(Status::Private), _) => "update the private post",
        (Kind::Update, Some(Status::Publish), _) => "update the live post",
        (Kind::Update, Some(Status::Future), _) => "update the scheduled post",
        (Kind::Update, _, Some(Status::Pending)) => "mark the draft as pending review",
        (Kind::Update, ..) if binding.is_none() => "complete the draft",
        (Kind::Update, ..) => "update the draft",
        (Kind::Schedule, ..) => "hand it to WordPress's scheduler",
        (Kind::Unschedule, ..) => "take it off WordPress's schedule",
        (Kind::Publish, Some(Status::Future), _) => "WordPress publishes it",
        (Kind::Publish, _, Some(Status::Private)) => "make it a private post",
        (Kind::Unpublish, Some(Status::Private), _) => "take the private post down",
        (Kind::Unpublish, ..) => "take the live post down",
        (kind, ..) => kind.name(),
    };
    let files = BTreeSet::from_iter(step.uploads.iter().map(|asset| &asset.hash)).len();
    let upload = (files > 0).then(|| (Kind::Upload, format!("upload {}", count(files, "file"))));
    let all = upload.into_iter().chain([(step.kind, summary.to_owned())]);
    all.map(|(kind, summary)| Step { kind, at: *at, awaits_approval: *awaits_approval, summary }).collect()
}

/// Steps that happen together.
fn stage(steps: &[Step]) -> String {
    let when = match (steps[0].at, steps[0].awaits_approval) {
        (None, false) => "At merge",
        (None, true) => "Once approved",
        (Some(_), false) => "At its slot",
        (Some(_), true) => "At its slot, if approved",
    };
    format!("{when}: {}.", Vec::from_iter(steps.iter().map(|step| step.summary.as_str())).join(", "))
}
