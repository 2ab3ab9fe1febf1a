//! Which other posts a post may give away. A link shows its target's address, and a page's address holds its
//! parent's slug, so neither may go out before that post does.

use std::collections::BTreeSet;
use std::iter::successors;

use super::{Conflicts, Wait, World, wanted};
use crate::model::content::Post;
use crate::model::fields::{Field, Status};
use crate::model::ids::PostId;
use crate::model::ledger::Binding;
use crate::support::clock::Time;

/// Whether a post is live, or when it will be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Prospect {
    Live(Status),
    /// It goes live with this status at this time, and nothing is known to stand in the way.
    Coming(Status, Time),
    /// A write to it has an unknown outcome.
    Unsure,
    Hidden,
}

impl<'a> World<'a> {
    pub(super) fn prospect(&self, id: &PostId, conflicts: &Conflicts) -> Prospect {
        let history = self.ledger.history(id);
        if self.ledger.is_row_lost(id) {
            return Prospect::Hidden;
        }
        if history.binding().is_some_and(Binding::is_live)
            && let Some(status) = history.status_on_site()
        {
            return if status.is_live() { Prospect::Live(status) } else { Prospect::Hidden };
        }
        let is_sound = !conflicts.contains_key(id) && self.ledger.damage(id).is_none();
        let post = self
            .post(id)
            .filter(|post| is_sound && post.goes_live_at(self.now) && !self.is_kept_back(post, history));
        let Some((post, slot)) =
            post.and_then(|post| Some((post, wanted::instant(post, history, self.now)?)))
        else {
            return Prospect::Hidden;
        };
        match post.parent.as_ref().map(|parent| self.prospect(parent, conflicts)) {
            Some(Prospect::Hidden) => Prospect::Hidden,
            _ if self.hidden_accepted_links(post).next().is_some() => Prospect::Hidden,
            _ if history.has_open_operation() => Prospect::Unsure,
            _ if self.set_aside.contains(id) => Prospect::Hidden,
            Some(Prospect::Unsure) => Prospect::Unsure,
            Some(Prospect::Coming(_, parents)) => Prospect::Coming(post.named_status(), slot.max(parents)),
            Some(Prospect::Live(_)) | None => Prospect::Coming(post.named_status(), slot),
        }
    }

    /// Whether the post's step could change with the outcome of an open write: its own, or one to a post that it
    /// names or to an ancestor of either.
    pub fn rests_on_open_write(&self, id: &PostId) -> bool {
        let links = self.post(id).into_iter().flat_map(Post::links);
        let named = [id].into_iter().chain(links).chain(self.ledger.history(id).accepted_links().keys());
        let mut related = named.flat_map(|id| successors(Some(id), |id| self.post(id)?.parent.as_ref()));
        related.any(|id| self.ledger.history(id).has_open_operation())
    }

    /// The targets of the post's links that its body must show as plain text.
    pub(super) fn unlinked(&self, post: &Post, conflicts: &Conflicts) -> BTreeSet<PostId> {
        let history = self.ledger.history(&post.id);
        let is_live = history.binding().is_some_and(Binding::is_live);
        let shown = wanted::instant(post, history, self.now).filter(|_| post.goes_live_at(self.now));
        let is_open_to_readers = |status| status == Status::Publish || post.named_status() == Status::Private;
        let may_link = |target: &PostId| {
            let sent = history.binding().and_then(|binding| binding.links.get(target));
            let is_linked = sent.is_some_and(|address| !address.is_empty());
            match (self.prospect(target, conflicts), shown) {
                (Prospect::Live(status), _) => is_open_to_readers(status),
                // A post that stays a draft gives nothing away, so it needs no write.
                (_, None) if !is_live => is_linked,
                (Prospect::Coming(..), _) if self.awaits_slug(target) => false,
                (Prospect::Coming(_, slot), _) if is_live => is_linked && slot <= self.now,
                (Prospect::Coming(status, slot), shown) => {
                    is_open_to_readers(status) && Some(slot) <= shown.max(Some(self.now))
                }
                (Prospect::Unsure, _) => is_linked && self.is_due_by(target, shown.max(Some(self.now))),
                (Prospect::Hidden, _) => false,
            }
        };
        post.links().filter(|target| !may_link(target)).cloned().collect()
    }

    /// Whether the post's row still has an earlier slug than its file, and so an address that will not last.
    fn awaits_slug(&self, id: &PostId) -> bool {
        let both = self.post(id).zip(self.ledger.binding(id));
        both.is_some_and(|(post, it)| it.file.has(&Field::Slug) && it.file.slug() != post.slug)
    }

    fn is_due_by(&self, id: &PostId, time: Option<Time>) -> bool {
        self.post(id).is_some_and(|post| post.timing.instant() <= time)
    }

    /// A post that this one links to, and that is about to go live. Waiting for it saves a second write.
    pub(super) fn imminent_target(&self, post: &'a Post, conflicts: &Conflicts) -> Option<&'a PostId> {
        post.links()
            .find(|id| matches!(self.prospect(id, conflicts), Prospect::Coming(_, slot) if slot <= self.now))
    }

    /// The posts that have never been public, and whose addresses this one's accepted body may show to visitors.
    pub(super) fn hidden_accepted_links(&self, post: &Post) -> impl Iterator<Item = &'a PostId> {
        let links = self.ledger.history(&post.id).accepted_links().iter();
        let shown =
            links.filter(|(_, address)| !address.is_empty() && post.named_status() != Status::Private);
        let targets = shown.map(|(target, _)| target);
        targets.filter(|&target| *target != post.id && !self.ledger.history(target).has_been_public())
    }

    /// The wait for a post that must be live first, since this one cannot go out without naming it. One on
    /// WordPress's schedule will do if this one is to be `scheduled_for` the same time or later.
    pub(super) fn must_follow(
        &self,
        post: &'a Post,
        sends_body: bool,
        scheduled_for: Option<Time>,
        conflicts: &Conflicts,
    ) -> Option<Wait<'a>> {
        let is_scheduled = |other| self.ledger.binding(other).is_some_and(Binding::is_scheduled);
        let is_behind = |other: &&'a PostId| match self.prospect(other, conflicts) {
            Prospect::Live(_) => false,
            Prospect::Coming(_, slot) => !(is_scheduled(other) && Some(slot) <= scheduled_for),
            Prospect::Unsure => {
                !(is_scheduled(other) && scheduled_for.is_some() && self.is_due_by(other, scheduled_for))
            }
            Prospect::Hidden => true,
        };
        let is_private = |other| {
            matches!(self.prospect(other, conflicts), Prospect::Live(Status::Private))
                || self.post(other).is_some_and(|it| it.named_status() == Status::Private)
        };
        let mut targets = self.hidden_accepted_links(post).filter(|_| !sends_body);
        let mut target = || targets.find(|other| is_behind(other) || is_private(other));
        post.parent.as_ref().filter(is_behind).map(Wait::Parent).or_else(|| target().map(Wait::AcceptedLink))
    }
}
