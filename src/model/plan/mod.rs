//! Pure: the posts, their records and the time give each post's next write, or why there is none.

mod addresses;
mod advance;
mod approvals;
mod compose;
mod conflicts;
mod forecast;
pub mod grid;
mod hand_over;
mod idle;
pub mod labels;
pub mod media_texts;
mod renames;
pub mod seo;
pub mod sharing;
mod state;
mod step;
mod stop;
mod visibility;
pub mod wanted;
mod warnings;

use std::collections::BTreeSet;

pub use compose::{Composed, Composer};
pub use conflicts::{Conflicts, conflicts, slot_owners};
pub use forecast::{Expected, Forecast, forecast};
pub use idle::Idle;
pub use state::State;
pub use stop::{Blocker, Hold, Stop, Wait, answers, missed_slot, remedies};
pub use warnings::{filtered_tags, warnings};

use crate::model::config::{Config, Site};
use crate::model::content::{Asset, Content, Post};
use crate::model::fields::{Field, Fields, Status};
use crate::model::ids::{PostId, RecordId};
use crate::model::ledger::{Action, Binding, History, Kind, Ledger, Operation, Reason, file};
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
    /// The posts that the present run has found it cannot move on, for reasons that no record holds.
    pub set_aside: &'a BTreeSet<PostId>,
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
    /// The targets of links that the body shows as plain text.
    pub unlinked: BTreeSet<PostId>,
    /// Terms that the site lacks are made first. Visitors can list a term, so this is only for a post that
    /// is due.
    pub makes_terms: bool,
    /// Files to upload first.
    pub uploads: Vec<Asset>,
    /// For a publish or an expiry that is recorded ahead of its time: that time.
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
        let (fields, unlinked, makes_terms, uploads, not_before, not_after) = Default::default();
        Self {
            post: post.to_owned(),
            kind,
            slot,
            status,
            fields,
            unlinked,
            makes_terms,
            uploads,
            not_before,
            not_after,
        }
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
        static NONE: BTreeSet<PostId> = BTreeSet::new();
        Self { config, site, content, ledger, now, horizon: now, set_aside: &NONE }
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

    /// Whether the post's file keeps it down by the horizon, whatever status its row has.
    pub fn is_filed_down(&self, id: &PostId) -> bool {
        self.post(id).is_some_and(|post| !post.goes_live_at(self.horizon))
    }

    /// Posts, pages, and every other type that has a post on the site.
    pub fn types_in_use(&self) -> BTreeSet<&'a str> {
        let bound = self.posts().filter_map(|post| self.ledger.binding(&post.id));
        bound.map(|binding| binding.about.post_type.as_str()).chain(["post", "page"]).collect()
    }

    /// Every post with a file or a record.
    pub fn ids(&self) -> BTreeSet<&'a PostId> {
        let filed = self.posts().map(|post| &post.id).chain(self.content.broken.keys());
        let recorded =
            self.ledger.histories().filter(|(_, it)| it.about().is_some() || it.holds().next().is_some());
        filed.chain(recorded.map(|(id, _)| id)).collect()
    }

    /// Whether the post's row must be read before anything else: the site has another `url` than on record,
    /// or the file asks for a password that no run has seen.
    pub fn needs_review(&self, post: &Post) -> bool {
        self.ledger.binding(&post.id).is_some_and(|binding| {
            binding.is_from_elsewhere(self.site.url.as_str())
                || (wanted::needs_password(post) && !binding.has_password)
        })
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
        // A `forget` waits for the open write, so that is then what a person must hear of.
        let broken = broken.filter(|_| open.is_none() || !history.decided(Action::Forget, history.basis()));
        let stop = broken.map(Stop::Broken).or_else(|| self.unsettled(open?));
        let step = match (stop, self.post(id)) {
            (Some(stop), _) => Err(Some(stop)),
            (None, Some(post)) => self.advance(post, history, conflicts).map_err(Some),
            (None, None) => Err(None),
        };
        match step {
            Ok(step) => Verdict { step, stop: None },
            Err(stop) if must_unschedule(history, stop.as_ref()) && self.ledger.successor(id).is_none() => {
                self.unschedule(id, history, stop)
            }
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
}

/// WordPress would publish a scheduled post whatever stops it here, or after its file is gone.
fn must_unschedule(history: &History, stop: Option<&Stop>) -> bool {
    // A publish stored as scheduled means a slow clock on the site; WordPress will finish the job.
    let is_merely_early = matches!(stop, Some(Stop::Held(Hold::Altered(operation)))
        if operation.sent.status() == Status::Publish);
    // An open term or upload leaves the row free, but may be moments from its end.
    let is_busy = history.has_open_post_write()
        || (matches!(stop, Some(Stop::Pending(..))) && history.holds().next().is_none());
    history.binding().is_some_and(Binding::is_scheduled)
        && !is_merely_early
        && !is_busy
        && !history.has_lost_its_row()
        && history.finding(Reason::Drift).is_none_or(|drift| !drift.evidence.seen.has(&Field::Status))
}
