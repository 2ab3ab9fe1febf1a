//! What must hold of every write by id.

use chrono::TimeDelta;
use slotpress::model::content::Timing;
use slotpress::model::fields::Field;
use slotpress::model::ids::PostId;
use slotpress::model::ledger::{Action, Kind, Reason};
use slotpress::sandbox::{Post, StandIn, Status};
use slotpress::support::clock::Time;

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
        let is_in_turn = self.check_order(sent, after.id, now)?;
        self.check_edits_survive(sent, before, after)?;
        self.note_written(&sent.post, Some(before), after);
        // To undo a late write that no run has seen leaves nothing for a run to find.
        if !self.is_late(sent, now) {
            self.note_meant(after, &self.records.operations[&sent.attempt.key].sent.clone());
        }
        if is_public(after) && !is_public(before) {
            self.check_one_live_copy(&sent.post, after.id, site)?;
        }
        if is_public(after) && (is_in_turn || !is_public(before)) {
            self.check_release(sent, after, now)?;
        }
        if is_public(after) && is_in_turn {
            self.check_content(sent, before, after, site)?;
        }
        if before.status == Status::Publish && after.status == Status::Draft && is_in_turn {
            self.check_take_down(sent)?;
        }
        self.note_agreements(site, now);
        Ok(())
    }

    /// Says whether the write met the row that its runner had re-read.
    fn check_order(&mut self, sent: &Sent, id: u64, now: Time) -> Verdict<bool> {
        let (post, is_late) = (&sent.post, self.is_late(sent, now));
        let row = self.rows.entry(id).or_default();
        // Stock WordPress has no compare-and-swap: what comes between a re-read and its write goes unseen.
        let is_raced = !self.has_plugin && row.edited.max(row.damaged).max(row.cron) > sent.reread;
        let is_overtaken = row.newest > sent.commit.number;
        ensure!(!is_overtaken || is_late || is_raced, OneWriteAtATime, "an old write of `{post}` came last");
        row.newest = row.newest.max(sent.commit.number);
        if is_late || is_overtaken {
            row.damaged = self.ticks;
            self.limits.push("a write later than settle");
        }
        Ok(!is_raced && !is_late)
    }

    fn check_edits_survive(&mut self, sent: &Sent, before: &Post, after: &Post) -> Verdict {
        let post = &sent.post;
        // WordPress itself changes a slug that is taken, or that comes out of the trash.
        let sends_slug = self.records.operations[&sent.attempt.key].sent.has(&Field::Slug);
        for field in rows::changed(Some(before), after).filter(|&field| *field != Field::Slug || sends_slug) {
            let Some(&edited) = self.rows[&after.id].edits.get(field) else { continue };
            let keeps_git = self.is_decided(post, Action::KeepGit, before, field, &sent.commit)
                || (self.records.answered(post, Action::KeepGit, &sent.commit)).any(|(found, finding)| {
                    // An editor who changes the status and puts it back has left the post as it was found.
                    let is_as_found = *field == Field::Status && !self.has_set_status_since(post, finding.at);
                    finding.evidence.reason == Reason::Undone && (*found > edited || is_as_found)
                });
            let is_raced = !self.has_plugin && edited > sent.reread;
            let lost = rows::value(before, field);
            ensure!(keeps_git || is_raced, EditsSurvive, "`{post}` overwrote an editor's {field}, {lost}");
            self.limits.extend((!keeps_git).then_some("an edit between re-read and write"));
        }
        Ok(())
    }

    fn has_set_status_since(&self, post: &PostId, time: Time) -> bool {
        let confirmed = self.records.operations.values().filter(|it| it.post == *post && it.is_confirmed());
        confirmed
            .filter(|it| it.sent.has(&Field::Status))
            .flat_map(|it| &it.attempts)
            .any(|attempt| attempt.at >= time)
    }

    fn check_release(&mut self, sent: &Sent, row: &Post, now: Time) -> Verdict {
        let (post, minute) = (&sent.post, TimeDelta::minutes(1));
        ensure!(
            !self.records.is_held(post, &sent.commit),
            OnlyAsReviewed,
            "`{post}` was written under a hold"
        );
        // WordPress publishes at once whatever is saved with a date under a minute away.
        let is_early =
            self.hands_over && now >= sent.left + minute && now < row.date && row.date <= now + minute;
        self.limits.extend(is_early.then_some("a hand-over that arrives in its last minute"));
        let is_update = self.records.operations[&sent.attempt.key].kind == Kind::Update;
        let article = sent.commit.articles.get(post);
        let is_right = article.is_some_and(|article| match article.timing {
            _ if is_early || row.status == Status::Future => self.hands_over && article.is_due(row.date),
            // Losing its time does not take a post down.
            Timing::Undated => is_update && !article.is_draft,
            _ => article.is_due(now),
        });
        ensure!(is_right, NoLeaks, "`{post}` is {:?} at {now}, and filed as {article:?}", row.status);
        Ok(())
    }

    fn check_content(&mut self, sent: &Sent, before: &Post, after: &Post, site: &StandIn) -> Verdict {
        let post = &sent.post;
        let Some(field) = self.difference(post, &sent.commit, after, site) else { return Ok(()) };
        let is_unforeseen = |rival: &Post| {
            self.rows[&rival.id].named > sent.run_began
                || self.is_accepted(post, before, &Field::Slug, &sent.commit)
        };
        let mut rivals = site.posts().filter(|other| after.slug.starts_with(&format!("{}-", other.slug)));
        let is_suffix = *field == Field::Slug && rivals.any(is_unforeseen);
        ensure!(is_suffix, OnlyAsReviewed, "`{post}` is public with another {field}: {after:?}");
        self.limits.push("a slug taken during the run");
        Ok(())
    }

    fn check_one_live_copy(&mut self, post: &PostId, id: u64, site: &StandIn) -> Verdict {
        self.released.insert(id, post.to_owned());
        let is_ours = |row: &&Post| self.released.get(&row.id).is_some_and(|owner| owner == post);
        let copies = site.posts().filter(is_ours).filter(|row| is_public(row)).count();
        let forgotten = self.records.decisions(post, Action::Forget, &self.tip).count();
        ensure!(copies <= 1 + forgotten, NoSecondCreate, "`{post}` is live {copies} times");
        Ok(())
    }

    /// Only `draft: true`, or a person's choice of git's status, takes a live post down.
    fn check_take_down(&self, sent: &Sent) -> Verdict {
        let post = &sent.post;
        let is_filed = sent.commit.articles.get(post).is_some_and(|article| article.is_draft);
        let is_chosen = self.records.has(post, Action::KeepGit, &sent.commit);
        ensure!(is_filed || is_chosen, OnlyAsReviewed, "`{post}` was taken down unasked");
        Ok(())
    }
}
