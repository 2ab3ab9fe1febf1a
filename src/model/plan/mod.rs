//! Pure: the posts, their records and the time give each post's next write, or why there is none.

mod compose;
mod conflicts;
mod forecast;
pub mod grid;
mod idle;
mod renames;
mod state;
mod step;
mod stop;
pub mod wanted;
mod warnings;

use std::collections::BTreeSet;

pub use compose::{Composed, Composer};
pub use conflicts::{Conflicts, conflicts, slot_owners};
pub use forecast::{Expected, Forecast, forecast};
pub use idle::Idle;
pub use state::State;
pub use stop::{Blocker, Hold, Stop, Wait, answers, remedies};
use strum::IntoEnumIterator;
pub use warnings::{filtered_tags, warnings};

use self::step::Next;
use crate::model::config::{Config, Site};
use crate::model::content::{Asset, Content, Post};
use crate::model::fields::{Field, Fields, Status};
use crate::model::ids::{PostId, RecordId};
use crate::model::ledger::{Action, Binding, Fate, Finding, History, Kind, Ledger, Operation, Reason, file};
use crate::support::clock::Time;
use crate::support::problem::Problem;

/// How many runs' worth of attempts a write gets before a person must look.
pub const RUNS_PER_BUDGET: usize = 3;

/// Everything that is known of one site without asking it: the config, the files, the records and the time.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub config: &'a Config,
    pub site: &'a Site,
    pub content: &'a Content,
    pub ledger: &'a Ledger,
    pub now: Time,
    /// Publishes with slots up to this time are planned now. It is later than `now` only under `--wait`.
    pub horizon: Time,
}

/// One write to a post, with what must be on the site first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub post: PostId,
    pub kind: Kind,
    pub slot: Option<Time>,
    pub status: Option<Status>,
    /// The fields to send besides the status.
    pub fields: Fields,
    /// Files to upload first.
    pub uploads: Vec<Asset>,
    /// For a publish that is recorded ahead of its slot: the slot.
    pub not_before: Option<Time>,
    /// For a scheduled post: from this time on, WordPress would publish it at once instead.
    pub not_after: Option<Time>,
}

/// What to do about one post. It has both a step and a stop only when the step takes it off WordPress's
/// own schedule.
#[derive(Clone, Debug, Default)]
pub struct Verdict<'a> {
    pub step: Option<Step>,
    pub stop: Option<Stop<'a>>,
}

impl Step {
    fn new(post: &PostId, kind: Kind, slot: Option<Time>, status: Option<Status>) -> Self {
        let (fields, uploads, not_before, not_after) = Default::default();
        Self { post: post.to_owned(), kind, slot, status, fields, uploads, not_before, not_after }
    }

    /// Whether visitors will see its effect, at once or by WordPress's schedule.
    pub fn is_public(&self, binding: Option<&Binding>) -> bool {
        match self.kind {
            Kind::Publish | Kind::Schedule | Kind::Unpublish => true,
            Kind::Update => binding.is_some_and(|binding| binding.is_live() || binding.is_scheduled()),
            _ => false,
        }
    }
}

impl<'a> World<'a> {
    pub fn new(
        config: &'a Config,
        site: &'a Site,
        content: &'a Content,
        ledger: &'a Ledger,
        now: Time,
    ) -> Self {
        Self { config, site, content, ledger, now, horizon: now }
    }

    pub fn post(&self, id: &PostId) -> Option<&'a Post> {
        self.content.posts.get(id).filter(|post| post.is_for(&self.site.name))
    }

    pub fn posts(&self) -> impl Iterator<Item = &'a Post> + use<'a> {
        let site = &self.site.name;
        self.content.posts.values().filter(|post| post.is_for(site))
    }

    /// Whether no file is meant for this site under that id.
    pub fn is_removed(&self, id: &PostId) -> bool {
        self.post(id).is_none() && !self.content.broken.contains_key(id)
    }

    /// Every post with a file or a record.
    pub fn ids(&self) -> BTreeSet<&'a PostId> {
        let filed = self.posts().map(|post| &post.id).chain(self.content.broken.keys());
        let recorded =
            self.ledger.histories().filter(|(_, it)| it.about().is_some() || it.holds().next().is_some());
        filed.chain(recorded.map(|(id, _)| id)).collect()
    }

    /// Unreadable records that belong to no known post.
    pub fn unowned_damage(&self) -> Vec<Problem> {
        let mut unreadable = self.ledger.unreadable().clone();
        if !unreadable.is_empty() {
            self.ids().iter().for_each(|id| drop(unreadable.remove(&file::stem(id))));
        }
        unreadable.into_values().collect()
    }

    pub fn verdict(&self, id: &PostId, conflicts: &Conflicts) -> Verdict<'a> {
        self.verdict_replaying(id, conflicts, &BTreeSet::new())
    }

    /// The verdict when the plugin makes it safe to send these open operations again.
    pub fn verdict_replaying(
        &self,
        id: &PostId,
        conflicts: &Conflicts,
        replays: &BTreeSet<RecordId>,
    ) -> Verdict<'a> {
        let history = self.ledger.history(id);
        let open = history.open_operations().find(|operation| !replays.contains(&operation.id));
        if let Some(damage) = self.ledger.damage(id) {
            return Verdict { step: None, stop: Some(Stop::Broken(vec![damage.clone()])) };
        }
        let broken = self.content.broken.get(id).cloned().or_else(|| Some(vec![conflicts.get(id)?.clone()]));
        let stop = broken.map(Stop::Broken).or_else(|| self.unsettled(open?));
        let step = match (stop, self.post(id)) {
            (Some(stop), _) => Err(Some(stop)),
            (None, Some(post)) => self.advance(post, history).map_err(Some),
            (None, None) => Err(None),
        };
        match step {
            Ok(step) => Verdict { step, stop: None },
            Err(stop) if must_unschedule(history, stop.as_ref()) => self.unschedule(id, history, stop),
            Err(stop) => Verdict { step: None, stop },
        }
    }

    /// If the unschedule itself has failed for good, that is reported in place of the stop that called for it.
    fn unschedule(&self, id: &PostId, history: &'a History, stop: Option<Stop<'a>>) -> Verdict<'a> {
        let last_try = history.operations().next_back().filter(|it| it.kind == Kind::Unschedule);
        match last_try.and_then(|operation| self.given_up(operation, history)) {
            Some(given_up) => Verdict { step: None, stop: Some(given_up) },
            None => Verdict { step: history.about().map(|about| step::unschedule(id, about.slot)), stop },
        }
    }

    /// The stop for a write whose outcome is unknown.
    fn unsettled(&self, operation: &'a Operation) -> Option<Stop<'a>> {
        let attempt = operation.open_attempt()?;
        Some(match operation.kind.inserts() && self.now >= attempt.settles {
            true => Stop::Held(Hold::Unproved(operation, attempt)),
            false => Stop::Pending(operation, attempt),
        })
    }

    /// The next step of a post with no error and no open write, unless something holds it.
    fn advance(&self, post: &'a Post, history: &'a History) -> Result<Option<Step>, Stop<'a>> {
        if let Some(adoption) = history.adoption() {
            return Err(Stop::Waiting(Wait::Adoption(adoption)));
        }
        if let Some(hold) = standing_hold(post, history) {
            return Err(Stop::Held(hold));
        }
        let mut step = match step::next(self, post, history) {
            Next::Nothing => return Ok(None),
            Next::AwaitMovedSlot(slot) => return Err(Stop::Waiting(Wait::MovedSlot(slot))),
            Next::Write(step) => step,
        };
        if step.kind == Kind::Create && post.is_protected {
            return Err(Stop::Broken(vec![stop::lacks_password(post, &self.site.name)]));
        }
        let is_needed = |tried: &&Operation| match &tried.upload {
            Some(upload) => self.ledger.media(&upload.hash).is_none(),
            None => tried.kind == step.kind || tried.kind == Kind::Term,
        };
        // An unschedule is recorded with the file as it was.
        let recorded = history.about().filter(|_| step.kind == Kind::Unschedule);
        let content_hash = recorded.map_or(&post.content_hash, |about| &about.content_hash);
        let mut tries = history.unconfirmed_tries(content_hash).filter(is_needed);
        if let Some(stop) = tries.find_map(|tried| self.given_up(tried, history)) {
            return Err(stop);
        }
        self.check_lateness(post, &step, history)?;
        self.check_approvals(post, &step, history)?;
        if let Some(other) = self.awaited_post(post, &step) {
            return Err(Stop::Waiting(Wait::Post(other)));
        }
        if step.kind == Kind::Update
            && [Field::Content, Field::Image].iter().any(|field| step.fields.contains(field))
        {
            step.uploads =
                post.assets().filter(|asset| self.ledger.media(&asset.hash).is_none()).cloned().collect();
        }
        Ok(Some(step))
    }

    /// The stop for a write that the site has rejected for good, or whose budget is spent.
    fn given_up(&self, operation: &'a Operation, history: &'a History) -> Option<Stop<'a>> {
        let last = history.attempts_in_budget(operation).next()?;
        if last.fate() == Some(Fate::RejectedForGood) {
            return Some(Stop::Failed(operation, last));
        }
        let is_spent = history.attempts_in_budget(operation).count() >= self.site.attempts * RUNS_PER_BUDGET;
        is_spent.then_some(Stop::Held(Hold::Budget(operation, last)))
    }

    fn check_lateness(&self, post: &Post, step: &Step, history: &History) -> Result<(), Stop<'a>> {
        let (Some(slot), Some(max_late)) = (post.timing.claim(), self.config.max_late) else { return Ok(()) };
        let question = stop::missed_slot(slot);
        let is_excused =
            [Action::Retry, Action::Accept].into_iter().any(|action| history.decided(action, &question));
        // A post that WordPress was to publish itself may be live already; only a read can tell.
        let is_ours = step.kind == Kind::Publish && !history.binding().is_some_and(Binding::is_scheduled);
        match is_ours && !is_excused && self.now > slot + max_late {
            true => Err(Stop::Held(Hold::Late(slot))),
            false => Ok(()),
        }
    }

    fn check_approvals(&self, post: &Post, step: &Step, history: &History) -> Result<(), Stop<'a>> {
        let needed = self.config.approvals;
        if needed == 0 || !step.is_public(history.binding()) {
            return Ok(());
        }
        let given = history.approvers(&post.content_hash, post.timing.instant()).len();
        match step.not_after {
            _ if given >= needed => Ok(()),
            Some(_) => Err(Stop::Waiting(Wait::Approvals { given, needed })),
            None => Err(Stop::Held(Hold::Approvals { given, needed })),
        }
    }

    /// Another post whose row this step needs first. A create needs no links, so posts can link in a circle.
    fn awaited_post(&self, post: &'a Post, step: &Step) -> Option<&'a PostId> {
        let needs_links = step.kind != Kind::Create && step.fields.contains(&Field::Content);
        let needs_parent = step.kind == Kind::Create || step.fields.contains(&Field::Parent);
        let parent = post.parent.as_ref().filter(|_| needs_parent);
        let mut others = parent.into_iter().chain(post.links().take_while(|_| needs_links));
        others.find(|other| self.ledger.binding(other).is_none())
    }
}

/// WordPress would publish a scheduled post whatever stops it here, or after its file is gone.
fn must_unschedule(history: &History, stop: Option<&Stop>) -> bool {
    // A publish stored as scheduled means a slow clock on the site; WordPress will finish the job.
    let is_merely_early = matches!(stop, Some(Stop::Held(Hold::Altered(operation)))
        if operation.sent.status() == Status::Publish);
    history.binding().is_some_and(Binding::is_scheduled)
        && !is_merely_early
        && !history.has_open_operation()
        && history.finding(Reason::Deleted).is_none()
        && history.finding(Reason::Drift).is_none_or(|drift| !drift.evidence.seen.has(&Field::Status))
}

/// The hold that the records or a person have placed on a post, the gravest first.
fn standing_hold<'a>(post: &Post, history: &'a History) -> Option<Hold<'a>> {
    let is_current = |&(cause, finding): &(Blocker, &Finding)| {
        cause != Blocker::SlugTaken || finding.evidence.subject.as_ref() == Some(&post.slug)
    };
    let mut findings = Blocker::iter().filter_map(|cause| Some((cause, history.finding(cause.reason())?)));
    let found = findings.find(is_current).map(|(cause, finding)| Hold::Found(cause, finding));
    let altered = history.altered().filter(|operation| operation.about.content_hash == post.content_hash);
    found.or(altered.map(Hold::Altered)).or(history.holds().next().map(Hold::Person))
}
