//! What must hold once faults have stopped and the runs have caught up.

use std::collections::BTreeSet;

use super::Cause;
use slotpress::model::content::Timing;
use slotpress::model::fields::Field;
use slotpress::model::ids::{PostId, RowId};
use slotpress::model::ledger::Action;
use slotpress::sandbox::{Post, StandIn, Status};
use slotpress::support::clock::Time;

use super::values::{self, shows, term_names};
use super::{Checker, Limit, Promise, Verdict, Violation, ensure};
use crate::people::article::Article;
use crate::repository::Commit;

/// The row that each post is bound to, by the engine's account.
pub type Bindings<'a> = &'a dyn Fn(&PostId) -> Option<u64>;

impl Checker {
    /// A post that nothing stops is on the site as its file says.
    pub fn see_result(
        &self,
        post: &PostId,
        stopped: &BTreeSet<&PostId>,
        bindings: Bindings,
        site: &StandIn,
        now: Time,
    ) -> Verdict {
        let (article, row_of) = (&self.tip.articles[post], |id: &PostId| site.post(bindings(id)?));
        let Some(row) = row_of(post) else {
            return Err(Violation::new(Promise::AsFiledOrHeld, format!("`{post}` is not on the site")));
        };
        self.check_owner(post, row)?;
        let has_status = match row.status {
            Status::Draft => !article.is_due(now),
            Status::Trash => article.is_down(now),
            // A pull can take over an editor's schedule, for any date.
            Status::Future => row.date > now && may_be_scheduled(article, row),
            status if status != article.live_status() => false,
            _ => article.is_due(now) || (article.timing == Timing::Undated && !article.is_down(now)),
        };
        let mut fields = self.differences(post, &self.tip, row, site);
        fields.retain(|_| row.status != Status::Trash);
        fields.extend((!has_status).then_some(&Field::Status));
        ensure!(
            fields.is_empty(),
            AsFiledOrHeld,
            "`{post}` is not held, and has another {fields:?}: {row:?}"
        );
        if row.status == Status::Publish && !self.is_accepted(post, row, &Field::Content, &self.tip) {
            self.check_link_leads_there(
                post,
                row,
                article.link.as_ref().filter(|target| !stopped.contains(target)).and_then(row_of),
            )?;
        }
        self.check_expiry(post, row, site, now)?;
        self.check_strays(post, row.id, site)
    }

    /// Whether `other` is the page's parent, and is not live. The parent's own result says whether it should be.
    pub fn waits_for_parent(
        &self,
        page: &PostId,
        other: &PostId,
        bindings: Bindings,
        site: &StandIn,
    ) -> bool {
        let row = bindings(other).and_then(|id| site.post(id));
        self.tip.articles[page].parent.as_ref() == Some(other)
            && !row.is_some_and(|row| matches!(row.status, Status::Publish | Status::Private))
    }

    /// Whether the post has an accepted body, and `other` is a post that it has linked to and that is not live.
    pub fn waits_for_link(&self, post: &PostId, other: &PostId, bindings: Bindings, site: &StandIn) -> bool {
        let row = bindings(other).and_then(|id| site.post(id));
        self.is_body_accepted(post, &self.tip)
            && self.versions(post).any(|it| it.link.as_ref() == Some(other))
            && !row.is_some_and(|row| {
                row.status == Status::Publish
                    && self.is_own(other, row.id)
                    && self.rows[&row.id].cause(&Field::Status).is_none()
            })
    }

    fn check_link_leads_there(&self, post: &PostId, row: &Post, target: Option<&Post>) -> Verdict {
        let Some(target) = target.filter(|target| target.status == Status::Publish) else { return Ok(()) };
        let is_right = values::link(row).is_some_and(|it| it.ends_with(&format!("/{}/", target.slug)));
        let has_moved =
            [Field::Slug, Field::Status].iter().any(|it| self.rows[&target.id].cause(it).is_some());
        let is_excused = is_right || self.allows(Limit::MovedTarget, has_moved);
        ensure!(is_excused, AsFiledOrHeld, "`{post}` has no link to {}: {}", target.slug, row.content);
        Ok(())
    }

    /// WordPress would publish a scheduled post, whatever git says of it. `stuck` has the posts that are
    /// reported as impossible to unschedule.
    pub fn see_schedule(&self, site: &StandIn, stuck: &BTreeSet<PostId>) -> Verdict {
        for row in site.posts().filter(|row| row.status == Status::Future) {
            let known = &self.rows[&row.id];
            // Whoever else put it there is reported as drift.
            let Some(post) = known.post.as_ref().filter(|_| known.cause(&Field::Status).is_none()) else {
                continue;
            };
            // The plugin declines a post whose title an editor has changed.
            let is_void = row.is_handed_over() && known.cause(&Field::Title) == Some(Cause::Editor);
            let is_wanted = self.tip.articles.get(post).is_some_and(|it| may_be_scheduled(it, row));
            ensure!(
                (is_wanted && !self.records.is_held(post, &self.tip))
                    || self.allows(Limit::VoidHandOver, is_void)
                    || self.allows(Limit::AbandonedRow, self.records.is_abandoned(post, row.id, &self.tip))
                    || self.allows(Limit::StuckSchedule, stuck.contains(post)),
                OnlyAsReviewed,
                "`{post}` is left on WordPress's schedule"
            );
        }
        Ok(())
    }

    /// A second draft is reported.
    fn check_strays(&self, post: &PostId, bound: u64, site: &StandIn) -> Verdict {
        let copies = self.inserts.iter().filter(|it| it.subject == **post && it.row != bound && !it.is_lost);
        for id in copies.map(|insert| insert.row).filter(|id| site.post(*id).is_some()) {
            let mut named = self.records.findings.values().flat_map(|(_, it)| &it.evidence.candidates);
            let is_known = named.any(|candidate| candidate.id == RowId(id))
                || self.records.bound.values().any(|row| *row == id);
            let known = &self.rows[&id];
            let is_disguised = known.is_unlisted
                || [Field::Title, Field::Slug, Field::Status]
                    .iter()
                    .any(|field| known.cause(field).is_some());
            let is_excused = is_known || self.allows(Limit::DisguisedStray, is_disguised);
            ensure!(is_excused, AsFiledOrHeld, "row {id} is an unseen stray");
        }
        Ok(())
    }

    /// The fields in which a row is neither as filed nor as a person has accepted.
    pub(super) fn differences(
        &self,
        post: &PostId,
        commit: &Commit,
        row: &Post,
        site: &StandIn,
    ) -> Vec<&'static Field> {
        let Some(article) = commit.articles.get(post) else { return Vec::new() };
        let is_draft = row.status == Status::Draft;
        // A draft waits for a new term.
        let has_terms = |field, filed: &BTreeSet<String>| {
            let names = term_names(row, field, site);
            let filed = BTreeSet::from_iter(filed.iter().filter(|name| *name != "Uncategorized").cloned());
            names == filed
                || ((is_draft || row.is_handed_over()) && names.is_subset(&filed))
                || self.allows(Limit::ReusedTerm, self.has_reused_term(post, row, field, &(&filed - &names)))
        };
        let has_parent = match &article.parent {
            Some(parent) => self.is_own(parent, row.parent) || self.lost.contains(&row.parent),
            // A file with no parent leaves an adopted or pulled row where it is.
            None => {
                row.parent == 0
                    || self.records.is_adopted(post, row.id)
                    || self.records.decisions(post, Action::Bind, commit).next().is_some()
            }
        };
        let fields = [
            (&Field::Title, row.title == article.title),
            (&Field::Slug, row.slug == article.slug),
            (&Field::Date, is_draft || article.timing.instant().is_none_or(|slot| slot == row.date)),
            (&Field::Content, has_body(row, article, site)),
            (&Field::Tags, has_terms(&Field::Tags, &article.tags)),
            (&Field::Categories, has_terms(&Field::Categories, &article.categories)),
            (&Field::Parent, has_parent),
        ];
        let differs = |&(field, is_as_filed): &(&Field, bool)| {
            !is_as_filed && !self.is_accepted(post, row, field, commit)
        };
        fields.into_iter().filter(differs).map(|(field, _)| field).collect()
    }

    /// Whether an adopted or edited row has, in place of one of these terms, another with the id that it once had.
    fn has_reused_term(&self, post: &PostId, row: &Post, field: &Field, lacking: &BTreeSet<String>) -> bool {
        let made = self
            .records
            .operations
            .values()
            .filter(|it| it.term.as_ref().is_some_and(|term| lacking.contains(&term.name)));
        (self.records.is_adopted(post, row.id) || self.rows[&row.id].cause(field) == Some(Cause::Editor))
            && made.filter_map(|it| it.remote_id).any(|id| values::terms(row, field).contains(&id.0))
    }

    /// Whether a person has accepted this very value, in a finding or as the site altered it.
    pub(super) fn is_accepted(&self, post: &PostId, row: &Post, field: &Field, commit: &Commit) -> bool {
        let mut answers = self.records.decisions(post, Action::Accept, commit).flat_map(|it| &it.answers);
        answers.any(|id| {
            match (self.records.operations.get(id.as_str()), self.records.findings.get(id.as_str())) {
                (Some(write), _) => write.altered.contains(field) && shows(row, field, &write.stored),
                (_, finding) => finding.is_some_and(|(_, it)| shows(row, field, &it.evidence.seen)),
            }
        })
    }
}

/// Only the plugin can make a post private at its slot.
fn may_be_scheduled(article: &Article, row: &Post) -> bool {
    article.is_due(row.date) && (!article.is_private || row.is_handed_over())
}

fn has_body(row: &Post, article: &Article, site: &StandIn) -> bool {
    let shown = site.media().filter_map(|it| it.file.as_ref()).find(|it| row.content.contains(&it.path));
    let has_image = match article.image {
        Some(name) => shown.is_some_and(|file| file.path.contains(name.trim_end_matches(".png"))),
        None => !row.content.contains("<img"),
    };
    row.content.contains(&article.text) && has_image
}
