//! A sound post's next step, and what may stand in its way: holds, the budget, approvals and other posts.

use strum::IntoEnumIterator;

use super::step::{self, Next};
use super::{Blocker, Conflicts, Hold, RUNS_PER_BUDGET, Step, Stop, Wait, World, stop, wanted};
use crate::model::content::{Asset, Post};
use crate::model::fields::{Field, Status};
use crate::model::ids::PostId;
use crate::model::ledger::{Action, Binding, Fate, Finding, History, Kind, Operation, Reason};
use crate::support::clock::Time;

impl<'a> World<'a> {
    /// The next step of a post with no error and no open write, unless something holds it.
    pub(super) fn advance(
        &self,
        post: &'a Post,
        history: &'a History,
        conflicts: &Conflicts,
    ) -> Result<Option<Step>, Stop<'a>> {
        if let Some(adoption) = history.adoption() {
            return Err(Stop::Waiting(Wait::Adoption(adoption)));
        }
        let next = step::next(self, post, history, self.unlinked(post, conflicts));
        let step = if let Next::Write(step) = &next { Some(step) } else { None };
        if let Some(hold) = self.standing_hold(post, history, step) {
            return Err(Stop::Held(hold));
        }
        if post.goes_live_at(self.now) && history.binding().is_some_and(Binding::is_scheduled) {
            self.check_order(post, step, post.timing.instant(), conflicts)?;
        }
        let mut step = match next {
            Next::Nothing => {
                let lacks_row = |parent: &&PostId| self.ledger.binding(parent).is_none();
                return post
                    .parent
                    .as_ref()
                    .filter(lacks_row)
                    .map_or(Ok(None), |it| Err(Stop::Waiting(Wait::Post(it))));
            }
            Next::AwaitMovedSlot(slot) => return Err(Stop::Waiting(Wait::MovedSlot(slot))),
            Next::Write(step) => step,
        };
        if step.kind == Kind::Create && post.is_protected {
            return Err(Stop::Broken(vec![stop::lacks_password(post, &self.site.name)]));
        }
        if let Some(autosave) =
            history.finding(Reason::Autosave).filter(|_| step.fields.iter().any(Field::is_html))
        {
            return Err(Stop::Held(Hold::Found(Blocker::Autosave, autosave)));
        }
        self.check_earlier_tries(post, &step, history)?;
        if step.makes_terms
            && let Err(stop) = self.check_release(post, &step, history, conflicts)
        {
            // A write that only readies the draft goes ahead, without the terms.
            if step.is_public(history.binding()) || step.not_before.or(step.not_after).is_some() {
                return Err(stop);
            }
            step.makes_terms = false;
        }
        if let Some(other) = self.awaited_post(post, &step, history, conflicts) {
            return Err(Stop::Waiting(Wait::Post(other)));
        }
        if step.kind == Kind::Update
            && [Field::Content, Field::Image].iter().any(|it| step.fields.contains(it))
        {
            step.uploads = self.missing_uploads(post).cloned().collect();
        }
        // A draft that needs files is written again, so its terms are made with them, which saves a push.
        step.makes_terms &= step.kind != Kind::Create || self.missing_uploads(post).next().is_none();
        Ok(Some(step))
    }

    /// The post's files that the site does not have yet.
    pub fn missing_uploads(&self, post: &'a Post) -> impl Iterator<Item = &'a Asset> {
        post.uploads().filter(|asset| self.ledger.media(&asset.hash).is_none())
    }

    /// Whether it takes a person before a post that is not live can go live.
    pub(super) fn is_kept_back(&self, post: &'a Post, history: &'a History) -> bool {
        let is_edited = history.binding().is_some_and(|it| it.about.content_hash != post.content_hash);
        history.adoption().is_some()
            || self.standing_hold(post, history, None).is_some()
            || (is_edited && history.finding(Reason::Autosave).is_some())
            || (post.is_protected && history.binding().is_none())
            || history
                .unconfirmed_tries(&post.content_hash)
                .any(|tried| self.given_up(tried, history).is_some())
            || self.missed_slot(post, history).is_some()
            || self.lacks_approvals(post)
    }

    /// The stop for a write that the site has rejected for good, or whose budget is spent.
    pub(super) fn given_up(&self, operation: &'a Operation, history: &'a History) -> Option<Stop<'a>> {
        let last = history.attempts_in_budget(operation).next()?;
        if last.fate() == Some(Fate::RejectedForGood) {
            return Some(Stop::Failed(operation, last));
        }
        let is_spent = history.attempts_in_budget(operation).count() >= self.site.attempts * RUNS_PER_BUDGET;
        is_spent.then_some(Stop::Held(Hold::Budget(operation, last)))
    }

    fn check_earlier_tries(&self, post: &'a Post, step: &Step, history: &'a History) -> Result<(), Stop<'a>> {
        let is_needed = |tried: &&Operation| match &tried.upload {
            Some(it) => {
                self.ledger.media(&it.hash).is_none()
                    && post.uploads().any(|own| own.hash == it.hash && own.is_refused == it.zipped)
            }
            None => tried.kind == step.kind || !tried.kind.writes_post(),
        };
        // An unschedule is recorded with the file as it was.
        let recorded = history.about().filter(|_| step.kind == Kind::Unschedule);
        let content_hash = recorded.map_or(&post.content_hash, |about| &about.content_hash);
        let mut tries = history.unconfirmed_tries(content_hash).filter(is_needed);
        tries.find_map(|tried| self.given_up(tried, history)).map_or(Ok(()), Err)
    }

    /// What must hold before visitors see a step's effect, or the terms that it makes.
    fn check_release(
        &self,
        post: &'a Post,
        step: &Step,
        history: &History,
        conflicts: &Conflicts,
    ) -> Result<(), Stop<'a>> {
        let is_unreleased = !history.binding().is_some_and(|binding| binding.status().is_released());
        if let Some(slot) =
            self.missed_slot(post, history).filter(|_| is_unreleased && step.kind != Kind::Unpublish)
        {
            return Err(Stop::Held(Hold::Late(slot)));
        }
        let needed = self.config.approvals;
        let mut given = self.approvers(post).len();
        if let Some(expires) = post.expires.filter(|_| step.kind == Kind::Unpublish && post.goes_live()) {
            // A later edit that awaits approval does not call off an approved expiry.
            given = given.max(self.approvers_of_expiry(post, expires).len());
        }
        if step.kind == Kind::Unpublish && given >= needed {
            return Ok(());
        }
        match (given, step.not_after) {
            (given, _) if given >= needed => {}
            (given, Some(_)) => return Err(Stop::Waiting(Wait::Approvals { given, needed })),
            (given, None) => return Err(Stop::Held(Hold::Approvals { given, needed })),
        }
        // A private page has shown visitors nothing yet.
        if is_unreleased || step.status == Some(Status::Publish) || step.fields.contains(&Field::Parent) {
            self.check_order(post, Some(step), step.slot.filter(|_| step.not_after.is_some()), conflicts)?;
        }
        Ok(())
    }

    fn check_order(
        &self,
        post: &'a Post,
        step: Option<&Step>,
        scheduled_for: Option<Time>,
        conflicts: &Conflicts,
    ) -> Result<(), Stop<'a>> {
        let sends_body = step.is_some_and(|step| step.fields.contains(&Field::Content));
        self.must_follow(post, sends_body, scheduled_for, conflicts)
            .map_or(Ok(()), |it| Err(Stop::Waiting(it)))
    }

    /// The post's slot, if that has been missed by more than `max_late` and nobody has excused it.
    fn missed_slot(&self, post: &Post, history: &History) -> Option<Time> {
        let (slot, max_late) = post.timing.claim().zip(self.config.max_late)?;
        let question = stop::missed_slot(slot);
        let is_excused =
            [Action::Retry, Action::Accept].into_iter().any(|action| history.decided(action, &question));
        // A post that WordPress was to publish itself may be live already; only a read can tell.
        let is_ours = !history.binding().is_some_and(Binding::is_scheduled);
        (is_ours && !is_excused && self.now > slot + max_late).then_some(slot)
    }

    /// Another post that this step needs first. A create needs no links, so posts can link in a circle.
    fn awaited_post(
        &self,
        post: &'a Post,
        step: &Step,
        history: &History,
        conflicts: &Conflicts,
    ) -> Option<&'a PostId> {
        let lacks_row = |id: &&PostId| self.ledger.binding(id).is_none() || self.ledger.is_row_lost(id);
        // Until the parent has a row, it is not among the fields that differ.
        let is_shown = step.is_public(history.binding()) && !step.kind.takes_down();
        let needs_parent = step.kind == Kind::Create || step.fields.contains(&Field::Parent) || is_shown;
        let parent = post.parent.as_ref().filter(|_| needs_parent).filter(lacks_row);
        let parent = parent
            .or_else(|| self.former_child(post, history).filter(|_| step.fields.contains(&Field::Parent)));
        if parent.is_some() || step.kind == Kind::Create || !step.fields.contains(&Field::Content) {
            return parent;
        }
        match history.binding().is_some_and(Binding::is_live) {
            true => self.imminent_target(post, conflicts),
            false => post.links().filter(|id| !step.unlinked.contains(*id)).find(lacks_row),
        }
    }

    /// An ancestor in the files whose row is still below the post's. WordPress would break that circle by
    /// moving the post to the top.
    fn former_child(&self, post: &'a Post, history: &History) -> Option<&'a PostId> {
        let row = history.binding()?.remote_id;
        let mut ancestors = std::iter::successors(post.parent.as_ref(), |id| self.post(id)?.parent.as_ref());
        ancestors.find(|id| self.ledger.binding(id).is_some_and(|it| it.stored.parent() == Some(row)))
    }

    /// The hold that the records or a person have placed on a post, the gravest first.
    fn standing_hold(&self, post: &Post, history: &'a History, step: Option<&Step>) -> Option<Hold<'a>> {
        let seen = history.status_on_site();
        let is_take_down = step.is_some_and(|step| {
            // One that only carries out a `keep-git` covers no later change of status.
            let is_filed = self.is_filed_down(&post.id) || seen == history.binding().map(Binding::status);
            step.kind == Kind::Unpublish
                && is_filed
                && (seen.is_some_and(Status::is_released) || seen == step.status)
        });
        let is_current = |&(blocker, finding): &(Blocker, &Finding)| match blocker {
            Blocker::Deleted | Blocker::Foreign => true,
            _ if is_take_down => false,
            Blocker::Drift => self.blocking_drift(post, history, step).is_some(),
            Blocker::Undone => true,
            Blocker::SlugTaken => finding.evidence.subject.as_ref() == Some(&post.slug),
            Blocker::Unprotected => wanted::needs_password(post),
            // It holds only a write of text, which `advance` checks after every other hold.
            Blocker::Autosave => false,
        };
        let mut findings =
            Blocker::iter().filter_map(|blocker| Some((blocker, history.finding(blocker.reason())?)));
        let found = findings.find(is_current).map(|(blocker, finding)| Hold::Found(blocker, finding));
        let altered =
            history.altered().filter(|it| !is_take_down && it.about.content_hash == post.content_hash);
        found.or(altered.map(Hold::Altered)).or(history.holds().next().map(Hold::Person))
    }
}
