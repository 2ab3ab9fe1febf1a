//! What must hold of every write by id.

use chrono::TimeDelta;
use slotpress::clock::Time;
use slotpress::ledger::{Action, Reason};
use slotpress::sandbox::{Post, StandIn, Status};

use super::{Checker, Sent, Verdict, ensure, rows};

fn is_public(row: &Post) -> bool {
    matches!(row.status, Status::Publish | Status::Future)
}

impl Checker {
    pub(super) fn see_update(
        &mut self,
        sent: &Sent,
        before: &Post,
        after: &Post,
        site: &StandIn,
        now: Time,
    ) -> Verdict {
        let (post, tick, is_late) = (&sent.post, self.ticks, self.is_late(sent, now));
        let row = self.rows.entry(after.id).or_default();
        // Stock WordPress has no compare-and-swap: what comes between a re-read and its write goes unseen.
        let is_raced = !self.has_plugin && row.edited.max(row.damaged) > sent.reread;
        let is_overtaken = row.newest > sent.commit.number;
        ensure!(!is_overtaken || is_late || is_raced, OneWriteAtATime, "an old write of `{post}` came last");
        row.newest = row.newest.max(sent.commit.number);
        if is_late || is_overtaken {
            row.damaged = tick;
            self.limits.push("a write later than settle");
        }
        self.check_edits_survive(sent, before, after)?;
        self.note_written(post, Some(before), after);
        // To undo a late write that no run has seen leaves nothing for a run to find.
        if !is_late {
            self.note_meant(after, &self.records.operations[&sent.attempt.key].sent.clone());
        }
        if is_public(after) && (!is_public(before) || !(is_raced || is_late)) {
            self.check_release(sent, after, now)?;
            self.check_one_live_copy(post, site)?;
        }
        let is_rival = |other: &Post| {
            other.id != after.id && self.rows.get(&other.id).is_some_and(|it| it.named > sent.run_began)
        };
        let is_slug_raced = site
            .posts()
            .filter(|other| is_rival(other))
            .any(|other| after.slug.starts_with(&format!("{}-", other.slug)));
        self.limits.extend(is_slug_raced.then_some("a slug taken during the run"));
        if is_public(after) && !is_raced && !is_late && !is_slug_raced {
            let field = self.difference(post, &sent.commit, after, site);
            ensure!(field.is_none(), OnlyAsReviewed, "`{post}` is public with another {field:?}: {after:?}");
        }
        if is_public(before) && after.status == Status::Draft && before.status != Status::Future && !is_raced
        {
            self.check_take_down(sent, before, now)?;
        }
        self.note_agreements(site, now);
        Ok(())
    }

    fn check_edits_survive(&mut self, sent: &Sent, before: &Post, after: &Post) -> Verdict {
        let post = &sent.post;
        for field in rows::changed(Some(before), after) {
            let Some(&edited) = self.rows[&after.id].edits.get(field) else { continue };
            let keeps_git = self.is_decided(post, Action::KeepGit, before, field, &sent.commit)
                || (self.records.answered(post, Action::KeepGit, &sent.commit))
                    .any(|(found, finding)| finding.evidence.reason == Reason::Undone && *found > edited);
            let is_raced = !self.has_plugin && edited > sent.reread;
            ensure!(
                keeps_git || is_raced,
                EditsSurvive,
                "`{post}` overwrote an editor's {field}, {}",
                rows::value(before, field)
            );
            self.limits.extend((!keeps_git).then_some("an edit between re-read and write"));
        }
        Ok(())
    }

    fn check_release(&mut self, sent: &Sent, row: &Post, now: Time) -> Verdict {
        let post = &sent.post;
        let article = sent.commit.articles.get(post);
        ensure!(
            !self.records.is_held(post, &sent.commit),
            OnlyAsReviewed,
            "`{post}` was written under a hold"
        );
        // WordPress publishes at once whatever is saved with a date under a minute away.
        let minute = TimeDelta::minutes(1);
        let is_early =
            self.hands_over && now >= sent.left + minute && now < row.date && row.date <= now + minute;
        self.limits.extend(is_early.then_some("a hand-over that arrives in its last minute"));
        let is_right = article.is_some_and(|article| match row.status {
            _ if is_early => article.is_due(row.date),
            Status::Future => self.hands_over && article.is_due(row.date),
            // Losing its time does not take a post down.
            _ => {
                article.is_due(now)
                    || self.records.operations[&sent.attempt.key].kind.name() == "update"
                        && article.timing.instant().is_none()
            }
        });
        ensure!(is_right, NoLeaks, "`{post}` is {:?} at {now}, and filed as {article:?}", row.status);
        Ok(())
    }

    fn check_one_live_copy(&self, post: &str, site: &StandIn) -> Verdict {
        let is_ours = |row: &&Post| {
            self.rows
                .get(&row.id)
                .is_some_and(|it| it.post.as_deref() == Some(post) && !it.edits.contains_key("status"))
        };
        let copies = site.posts().filter(|row| is_public(row)).filter(is_ours).count();
        let forgotten = self.records.decisions(post, Action::Forget, &self.tip).count();
        ensure!(copies <= 1 + forgotten, NoSecondCreate, "`{post}` is live {copies} times");
        Ok(())
    }

    /// Only `draft: true`, or a person's choice of git's status, takes a live post down.
    fn check_take_down(&self, sent: &Sent, before: &Post, now: Time) -> Verdict {
        let post = &sent.post;
        let is_filed = sent.commit.articles.get(post).is_some_and(|article| article.is_draft);
        let is_chosen = self.records.has(post, Action::KeepGit, &sent.commit);
        // Cron can publish a post while the write that unschedules it is on its way.
        let was_scheduled = self.hands_over && before.date + self.settle * 5 > now;
        ensure!(is_filed || is_chosen || was_scheduled, OnlyAsReviewed, "`{post}` was taken down unasked");
        Ok(())
    }
}
