//! Every stop must have a cause in what happened to that very post.

use chrono::TimeDelta;
use slotpress::model::fields::{Field, Fields, Marks};
use slotpress::model::ids::PostId;
use slotpress::model::ledger::{Action, Fate, Finding, Kind, Operation, Reason};
use slotpress::model::plan::{Hold, Stop};
use slotpress::sandbox::{Post, StandIn, Status};
use slotpress::support::clock::Time;

use super::results::Bindings;
use super::rows::Cause;
use super::{AttemptId, Checker, Limit, Mishap, Promise, Verdict, Violation, ensure};
use crate::repository::Commit;

/// A stopped post, and the site as it is.
struct Case<'a> {
    post: &'a PostId,
    bindings: Bindings<'a>,
    site: &'a StandIn,
}

impl Case<'_> {
    fn row(&self) -> Option<&Post> {
        self.site.post((self.bindings)(self.post)?)
    }
}

impl Checker {
    pub fn see_calm(&mut self) {
        self.calm_since = Some(self.tick());
    }

    pub fn see_troubled(&mut self, post: &PostId) {
        self.troubled.insert(post.clone());
    }

    /// Gives the cause, for the tally.
    pub fn see_stop(
        &self,
        post: &PostId,
        stop: &Stop,
        bindings: Bindings,
        site: &StandIn,
        now: Time,
    ) -> Verdict<String> {
        let case = &Case { post, bindings, site };
        self.check_take_down_is_free(case, stop, now)?;
        let given = |has_cause: bool, cause: &str| has_cause.then(|| cause.to_owned());
        let cause = match stop {
            Stop::Pending(..) => None,
            Stop::Waiting(_) => given(true, "a wait"),
            Stop::Broken(_) => self.file_error(post).or_else(|| self.clash(case)).map(str::to_owned),
            Stop::Failed(write, _) => self.why_rejected(case, write).map(str::to_owned),
            Stop::Held(Hold::Person(_)) => given(self.records.is_held(post, &self.tip), "a person"),
            Stop::Held(Hold::Unproved(write, _)) => self.why_unproved(case, write).map(str::to_owned),
            Stop::Held(Hold::Budget(write, _)) => given(self.has_spent_budget(write), "faults"),
            Stop::Held(Hold::Altered(write)) => self.why_changed(case, write.altered.iter()),
            Stop::Held(Hold::Found(_, finding)) => self.why_found(case, finding),
            Stop::Held(Hold::Late(slot)) => {
                let is_filed = self.tip.articles[post].timing.claim() == Some(*slot);
                given(is_filed && self.max_late.is_some_and(|most| now > *slot + most), "a missed slot")
            }
            Stop::Held(Hold::Approvals { .. }) => {
                let file = self.tip.articles[post].file(post, &self.tip.articles);
                let is_approved = self.records.approvals(post, &self.tip).any(|(_, it)| *it == file);
                given(self.needs_approval && !is_approved, "no approval")
            }
        };
        cause.ok_or_else(|| {
            Violation::new(Promise::NoNeedlessHold, format!("`{post}` is stopped without cause: {stop:?}"))
        })
    }

    /// Nothing that was found on the site may keep a post live that git takes down.
    fn check_take_down_is_free(&self, case: &Case, stop: &Stop, now: Time) -> Verdict {
        let post = case.post;
        let is_due_down = self.tip.articles.get(post).is_some_and(|article| article.is_down(now))
            && case.row().is_some_and(|row| {
                row.status == Status::Publish && self.is_own(post, row.id) && self.resembles(post, row)
            })
            && !self.records.is_held(post, &self.tip)
            && !self.needs_approval;
        let is_ours = || {
            case.row().is_some_and(|row| {
                self.rows[&row.id].cause(&Field::Status).is_none() && !self.records.is_adopted(post, row.id)
            })
        };
        let is_delayed =
            matches!(stop, Stop::Held(Hold::Found(..) | Hold::Altered(_))) && is_due_down && is_ours();
        ensure!(!is_delayed, NoNeedlessHold, "`{post}` is not taken down: {stop:?}");
        Ok(())
    }

    fn why_found(&self, case: &Case, finding: &Finding) -> Option<String> {
        let (post, evidence) = (case.post, &finding.evidence);
        let is_lost =
            (case.bindings)(post).is_some_and(|id| self.lost.contains(&id) && !self.is_own(post, id));
        let given = |has_cause: bool, cause: &str| has_cause.then(|| cause.to_owned());
        match evidence.reason {
            Reason::Deleted | Reason::Foreign | Reason::Drift if is_lost => given(true, "a lost row"),
            Reason::Deleted => {
                let was_lost = case.row().is_some_and(|row| self.lost.contains(&row.id));
                given(case.row().is_none(), "a deletion").or(given(was_lost, "a lost row"))
            }
            Reason::Drift => {
                let changed =
                    self.why_changed(case, evidence.seen.fields().filter(|it| self.blocks(case, it)));
                changed
                    .or_else(|| given(self.shows_unproved_write(post, &evidence.seen), "a write of its own"))
            }
            Reason::Foreign => {
                let row = &self.rows[&case.row()?.id];
                let is_rewritten =
                    [Field::Slug, Field::Title, Field::Content].iter().all(|it| row.cause(it).is_some());
                given(is_rewritten, "a row that was rewritten")
            }
            Reason::Unprotected => {
                let is_open = self.tip.articles.get(post)?.is_protected && case.row()?.password.is_empty();
                given(is_open, "no password")
            }
            Reason::Undone => {
                let is_undone = |nonce: &str| evidence.subject.as_deref() == Some(nonce);
                let (_, (tick, commit)) = self.records.commits.iter().find(|(id, _)| is_undone(&id.nonce))?;
                let mut attempts = self.records.operations_of(post).flat_map(|it| &it.attempts);
                let at = attempts.find(|attempt| is_undone(&attempt.nonce))?.at;
                let row = case.row().map(|row| &self.rows[&row.id]);
                let is_just_before = |save: &Time| *save >= at - TimeDelta::minutes(1);
                let is_saved = row.is_none_or(|row| {
                    row.saved > *tick
                        || self.allows(Limit::SaveBeforeLostWrite, row.saves.iter().any(is_just_before))
                });
                // The write's own save can leave the row as it was, if WordPress chose the slug.
                let write = self
                    .records
                    .operations_of(post)
                    .find(|it| it.attempts.iter().any(|it| is_undone(&it.nonce)))?;
                let has_other_slug =
                    write.sent.has(&Field::Slug) && case.row().is_some_and(|it| it.slug != write.sent.slug());
                let was_applied = row.is_some_and(|row| row.newest >= commit.number);
                let is_saved =
                    is_saved || self.allows(Limit::PartlyShownWrite, has_other_slug && was_applied);
                given(!self.has_plugin && is_saved, "a save beside a lost write")
            }
            Reason::SlugTaken => {
                let slug = &self.tip.articles.get(post)?.slug;
                let has_it = |row: &Post| row.slug == *slug || row.slug == format!("{slug}__trashed");
                given(case.site.posts().any(|row| has_it(row) && Some(row) != case.row()), "another row")
            }
            Reason::Autosave | Reason::Unproved | Reason::Stray | Reason::Declined => None,
        }
    }

    fn shows_unproved_write(&self, post: &PostId, seen: &Marks) -> bool {
        self.allows(Limit::PartlyShownWrite, seen.fields().any(|field| self.has_unproved_write(post, field)))
    }

    /// Whether a write of this field arrived, and no read could confirm it as a whole.
    pub(super) fn has_unproved_write(&self, post: &PostId, field: &Field) -> bool {
        let mut unconfirmed = self.records.operations_of(post).filter(|it| !it.is_confirmed());
        !self.has_plugin
            && unconfirmed
                .any(|it| it.sent.has(field) && self.applied.keys().any(|attempt| attempt.key == it.id))
    }

    /// Whether git would overwrite a change to this field, or publish it unreviewed.
    fn blocks(&self, case: &Case, field: &Field) -> bool {
        let Some((article, row)) = self.tip.articles.get(case.post).zip(case.row()) else { return false };
        let known = &self.rows[&row.id];
        let last_sent = |field| known.ours.get(field).and_then(|it| it.as_str()).unwrap_or_default();
        let is_to_be_released =
            !article.is_draft && (row.status != Status::Publish || known.cause(&Field::Status).is_some());
        let is_changed_in_git = match field {
            Field::Tags | Field::Categories => false,
            Field::Title => last_sent(field) != article.title,
            Field::Slug => last_sent(field) != article.slug,
            Field::Content => {
                let sent = last_sent(field);
                !sent.contains(&article.text)
                    || article.link.is_some()
                    || article.image.is_some()
                    || ["<img", "More"].iter().any(|it| sent.contains(it))
            }
            _ => true,
        };
        is_changed_in_git
            || (is_to_be_released && (field.taxonomy().is_none() || self.needs_approval))
            || self.records.is_adopted(case.post, row.id)
            || self.must_resend(case.post, field)
            || self.has_changed_since_acceptance(case.post, field)
    }

    /// Whether git has changed a field since the finding in which a person accepted the site's value.
    fn has_changed_since_acceptance(&self, post: &PostId, field: &Field) -> bool {
        let filed = |commit: &Commit| {
            let article = commit.articles.get(post)?;
            Some(if *field == Field::Title { article.title.clone() } else { article.body(&commit.articles) })
        };
        matches!(field, Field::Title | Field::Content)
            && self.records.answered(post, Action::Accept, &self.tip).any(|(_, it)| {
                it.evidence.seen.has(field) && filed(&self.records.found_in[&it.id]) != filed(&self.tip)
            })
    }

    /// Whether a decision or an altered write may have left this field to be sent again.
    fn must_resend(&self, post: &PostId, field: &Field) -> bool {
        let mut overruled = self.records.answered(post, Action::KeepGit, &self.tip);
        let mut bindings = self.records.decisions(post, Action::Bind, &self.tip).flat_map(|it| &it.binding);
        field.taxonomy().is_none()
            && (overruled.any(|(_, it)| it.evidence.seen.has(field))
                || bindings.any(|it| it.is_unsent(field))
                || self.records.operations_of(post).any(|it| it.altered.contains(field)))
    }

    /// A change that holds nothing is somebody's, and all else of the file has reached the site.
    pub fn see_free_change(
        &self,
        post: &PostId,
        changed: &Fields,
        bindings: Bindings,
        site: &StandIn,
    ) -> Verdict {
        let case = &Case { post, bindings, site };
        let Some(row) = case.row().filter(|row| self.is_own(post, row.id) && row.status != Status::Trash)
        else {
            return Ok(());
        };
        ensure!(
            self.why_changed(case, changed.iter()).is_some(),
            NoNeedlessHold,
            "nobody changed {changed:?} of `{post}`"
        );
        let mut unsent = self.differences(post, &self.tip, row, site);
        unsent.retain(|field| !changed.contains(field) && !changed.contains(&Field::Status));
        ensure!(
            unsent.is_empty(),
            NoNeedlessHold,
            "{changed:?} of `{post}` kept its {unsent:?} from the site"
        );
        Ok(())
    }

    /// Why one of these fields of the post's row is not as slotpress meant it.
    fn why_changed<'f>(&self, case: &Case, mut fields: impl Iterator<Item = &'f Field>) -> Option<String> {
        let row = &self.rows[&case.row()?.id];
        let cause: Option<Cause> = fields.find_map(|field| row.cause(field));
        let is_adopted = self.records.is_adopted(case.post, case.row()?.id);
        cause.map(|cause| format!("{cause:?}")).or(is_adopted.then(|| "an adoption".to_owned()))
    }

    /// With the plugin, an insert can always be proved.
    fn why_unproved(&self, case: &Case, write: &Operation) -> Option<&'static str> {
        if self.troubled.contains(case.post) {
            return Some("a lasting fault");
        }
        let last = AttemptId::all(write).last()?;
        if self.has_plugin || self.calm_since.is_some_and(|calm| self.records.commits[&last].0 > calm) {
            return None;
        }
        let Some(made) = self.inserts.iter().find(|it| it.sent.attempt == last && !it.is_lost) else {
            return (!self.applied.contains_key(&last)).then_some("a write that never arrived");
        };
        let (Some(row), Some(known)) = (case.site.post(made.row), self.rows.get(&made.row)) else {
            return (write.kind == Kind::Create).then_some("a draft that was changed or hidden");
        };
        let is_changed = known.is_unlisted || known.disturbances.values().any(|it| !it.is_mended);
        let is_shared = case.site.posts().any(|other| other.id != row.id && other.slug == row.slug)
            || self.inserts.iter().any(|it| it.subject == made.subject && it.row != row.id && !it.is_lost)
            || self.records.bound.values().any(|id| *id == row.id);
        is_changed
            .then_some("a draft that was changed or hidden")
            .or(is_shared.then_some("a second candidate"))
    }

    fn why_rejected(&self, case: &Case, write: &Operation) -> Option<&'static str> {
        let last = AttemptId::all(write).last()?;
        let parent = write.sent.parent().map(|id| id.0);
        let is_gone = |id: u64| case.site.post(id).is_none() || self.lost.contains(&id);
        if self.mishaps.contains(&(last, Mishap::TurnedAway)) {
            Some("a 413")
        } else if self.troubled.contains(case.post) {
            Some("a lasting fault")
        } else if (case.bindings)(case.post).into_iter().chain(parent).any(is_gone) {
            Some("a row that is gone")
        } else {
            let outcomes = write.attempts.iter().flat_map(|it| &it.outcomes);
            let was_gone =
                outcomes.filter_map(|it| it.detail.as_ref()).any(|it| it.contains("rest_post_invalid_id"));
            self.allows(Limit::GoneMeanwhile, was_gone).then_some("a row that was gone then")
        }
    }

    fn has_spent_budget(&self, write: &Operation) -> bool {
        let tries =
            self.records.operations_of(&write.post).filter(|it| it.kind == write.kind && !it.is_confirmed());
        let attempts = tries.flat_map(|it| &it.attempts).filter(|it| it.fate() != Some(Fate::NotSent));
        attempts.count() >= self.budget
    }

    /// What is wrong with the post's file, whatever the records say.
    pub(super) fn file_error(&self, post: &PostId) -> Option<&'static str> {
        let articles = &self.tip.articles;
        let article = articles.get(post)?;
        let mut others = articles.iter().filter(|(id, _)| *id != post).map(|(_, other)| other);
        let ancestors =
            std::iter::successors(article.parent.as_ref(), |id| articles.get(*id)?.parent.as_ref());
        if others
            .any(|it| (&it.slug, it.is_page, &it.parent) == (&article.slug, article.is_page, &article.parent))
        {
            Some("a shared slug")
        } else if article.needs().any(|id| !articles.contains_key(id)) {
            Some("a missing file")
        } else {
            ancestors.take(articles.len() + 1).nth(articles.len()).map(|_| "a circle of parents")
        }
    }

    /// What is wrong between the post's file and other files or records.
    fn clash(&self, case: &Case) -> Option<&'static str> {
        let (post, row) = (case.post, (case.bindings)(case.post));
        let others = || self.versions.keys().filter(|id| *id != post);
        if row.is_some() && others().any(|id| (case.bindings)(id) == row) {
            return Some("a shared row");
        }
        if row.is_some_and(|id| self.lost.contains(&id) && !self.is_own(post, id)) {
            return Some("a lost row");
        }
        let article = self.tip.articles.get(post)?;
        let claims = |id| {
            let filed = self.tip.articles.get(id).and_then(|it| it.timing.claim());
            filed.into_iter().chain(self.claims.get(id).map(|(slot, _)| *slot))
        };
        let removed = others().filter(|id| !self.tip.articles.contains_key(*id));
        let mut old = removed.flat_map(|id| self.versions(id));
        if others().flat_map(claims).any(|slot| article.timing.claim() == Some(slot)) {
            Some("a shared slot")
        } else if article.is_protected && row.is_none() {
            Some("a new protected post")
        } else {
            let is_like =
                old.any(|it| it.slug == article.slug || it.text == article.text || it.title == article.title);
            (is_like && !article.has_id_key && row.is_none()).then_some("a likeness to a removed post")
        }
    }
}
