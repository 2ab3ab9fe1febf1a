//! What must hold once faults have stopped and the runs have caught up.

use std::collections::BTreeSet;

use slotpress::model::content::Timing;
use slotpress::model::fields::Field;
use slotpress::model::ids::{PostId, RowId};
use slotpress::model::ledger::{Action, Fate, Operation, Reason};
use slotpress::model::plan::{Hold, Stop};
use slotpress::sandbox::{Post, StandIn, Status};
use slotpress::support::clock::Time;

use super::{Checker, Promise, Verdict, Violation, ensure};
use crate::repository::Commit;

impl Checker {
    /// A post that nothing stops is on the site as its file says.
    pub fn see_result(&self, post: &PostId, row: Option<u64>, site: &StandIn, now: Time) -> Verdict {
        let article = &self.tip.articles[post];
        let Some(row) = row.and_then(|id| site.post(id)) else {
            return Err(Violation::new(Promise::AsFiledOrHeld, format!("`{post}` is not on the site")));
        };
        let is_right = match row.status {
            Status::Publish if article.timing == Timing::Undated => !article.is_draft,
            Status::Publish => article.is_due(now),
            status => status == Status::Draft && !article.is_due(now),
        };
        let field = self.difference(post, &self.tip, row, site).or((!is_right).then_some(&Field::Status));
        ensure!(field.is_none(), AsFiledOrHeld, "`{post}` is not held, and has another {field:?}: {row:?}");
        let target = article.link.as_ref().filter(|_| {
            row.status == Status::Publish && !self.is_accepted(post, row, &Field::Content, &self.tip)
        });
        let is_linked =
            target.is_none_or(|_| site.posts().any(|it| row.content.contains(&format!("/{}/", it.slug))));
        let is_moved =
            || target.is_some_and(|_| self.rows.values().any(|it| it.edited > 0 || it.damaged > 0));
        ensure!(is_linked || is_moved(), AsFiledOrHeld, "`{post}` has a dead link: {}", row.content);
        self.check_strays(post, row.id, site)
    }

    /// WordPress would publish a scheduled post, whatever git says of it.
    pub fn see_schedule(&self, site: &StandIn, given_up: &BTreeSet<PostId>) -> Verdict {
        for row in site.posts().filter(|row| row.status == Status::Future) {
            let known = self.rows.get(&row.id).filter(|it| it.edited == 0 && it.damaged == 0);
            let Some(post) = known.and_then(|known| known.post.as_ref()) else { continue };
            let is_wanted = self.tip.articles.get(post).is_some_and(|article| article.is_due(row.date));
            let is_forgotten = self.records.has(post, Action::Forget, &self.tip);
            let is_right = is_wanted && !self.records.is_held(post, &self.tip);
            // The post is then failed or held, and the remedy for that is tried like any other.
            let is_given_up = given_up.contains(post);
            ensure!(
                is_right || is_forgotten || is_given_up,
                OnlyAsReviewed,
                "`{post}` is left on WordPress's schedule"
            );
        }
        Ok(())
    }

    /// With the plugin, no transport fault may cost a hold until the budget is spent.
    pub fn see_stop(&self, post: &PostId, stop: &Stop) -> Verdict {
        let is_touched = self.rows.values().any(|row| row.edited > 0 || row.damaged > 0)
            || self
                .records
                .decisions
                .iter()
                .any(|(_, it)| matches!(it.action, Action::Adopt | Action::Forget));
        let operations = self.records.operations.values().filter(|operation| operation.post == *post);
        let attempts = operations.flat_map(|it| &it.attempts).filter(|it| it.fate() != Some(Fate::NotSent));
        let has_cause = match stop {
            Stop::Pending(..) => false,
            Stop::Held(Hold::Unproved(..)) => !self.has_plugin,
            Stop::Held(Hold::Budget(..)) => attempts.count() >= self.budget,
            Stop::Held(Hold::Found(_, finding)) => match finding.evidence.reason {
                Reason::Undone => !self.has_plugin && is_touched,
                Reason::SlugTaken => true,
                Reason::Foreign | Reason::Unprotected | Reason::Autosave => is_touched,
                Reason::Drift | Reason::Deleted | Reason::Unproved | Reason::Stray | Reason::Declined => {
                    is_touched || self.is_slug_shared()
                }
            },
            _ => true,
        };
        ensure!(has_cause, NoNeedlessHold, "`{post}` is stopped without cause: {stop:?}");
        Ok(())
    }

    /// Two creates have gone to one slug, so WordPress may have changed either.
    fn is_slug_shared(&self) -> bool {
        let operations = Vec::from_iter(self.records.operations.values());
        let is_rival =
            |a: &&Operation| operations.iter().any(|b| a.about.slug == b.about.slug && a.post != b.post);
        operations.iter().any(is_rival) || self.limits.contains(&"a second row after absent")
    }

    /// A second row that nobody has touched is reported.
    fn check_strays(&self, post: &PostId, bound: u64, site: &StandIn) -> Verdict {
        let copies = self.inserts.iter().filter(|insert| insert.subject == **post && insert.row != bound);
        for copy in copies.filter_map(|insert| site.post(insert.row)) {
            let is_untouched = self.rows.get(&copy.id).is_some_and(|row| row.edited == 0 && row.newest == 0);
            let is_taken = self.records.decisions.iter().any(|(_, it)| it.remote_id == Some(RowId(copy.id)));
            let mut named =
                self.records.findings.values().flat_map(|(_, finding)| &finding.evidence.candidates);
            let is_reported = named.any(|candidate| candidate.id == RowId(copy.id));
            ensure!(
                is_reported || is_taken || !is_untouched,
                AsFiledOrHeld,
                "row {} is an unseen stray",
                copy.id
            );
        }
        Ok(())
    }

    /// The first field in which a row is neither as filed nor as a person has accepted.
    pub(super) fn difference(
        &self,
        post: &PostId,
        commit: &Commit,
        row: &Post,
        site: &StandIn,
    ) -> Option<&'static Field> {
        let article = commit.articles.get(post)?;
        let shows_image =
            site.media().filter_map(|it| it.file.as_ref()).any(|it| row.content.contains(&it.path));
        let tags = site.terms().filter(|term| row.tags.contains(&term.id)).map(|term| term.name.as_str());
        let tags = Vec::from_iter(tags);
        let fields = [
            (&Field::Title, row.title == article.title),
            (&Field::Slug, row.slug == article.slug),
            (
                &Field::Date,
                row.status == Status::Draft || article.timing.instant().is_none_or(|slot| slot == row.date),
            ),
            (&Field::Content, row.content.contains(&article.text) && shows_image == article.image.is_some()),
            // A draft waits for a new term.
            (
                &Field::Tags,
                tags == article.tag.as_slice() || (row.status == Status::Draft && tags.is_empty()),
            ),
        ];
        let differs = |&(field, is_as_filed): &(&Field, bool)| {
            !is_as_filed && !self.is_accepted(post, row, field, commit)
        };
        fields.into_iter().find(differs).map(|(field, _)| field)
    }

    pub(super) fn is_accepted(&self, post: &PostId, row: &Post, field: &Field, commit: &Commit) -> bool {
        let answers = self.records.decisions(post, Action::Accept, commit).flat_map(|it| &it.answers);
        let mut altered =
            answers.filter_map(|id| self.records.operations.get(id.as_str())).flat_map(|it| &it.altered);
        altered.any(|it| it == field) || self.is_decided(post, Action::Accept, row, field, commit)
    }
}
