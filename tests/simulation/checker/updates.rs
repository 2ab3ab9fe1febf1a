//! What must hold of every write by id.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use slotpress::model::content::Timing;
use slotpress::model::fields::Field;
use slotpress::model::ledger::{Action, Kind};
use slotpress::sandbox::{Post, StandIn, Status};
use slotpress::support::clock::Time;

use super::values::{self, FIELDS, is_released};
use super::{Cause, Checker, Limit, Sent, Verdict, ensure};

/// A write by id as the site has just applied it.
pub(super) struct Update<'a> {
    pub sent: &'a Sent,
    pub before: &'a Post,
    pub after: &'a Post,
    pub site: &'a StandIn,
    pub now: Time,
    /// The fields that changed after its re-read. Stock WordPress has no compare-and-swap to notice that.
    raced: Vec<&'static Field>,
    /// The records have given it up, or moved on from it.
    pub is_out_of_turn: bool,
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
        self.check_owner(&sent.post, before)?;
        let raced = self.raced_fields(sent, after.id);
        let is_out_of_turn = self.check_order(sent, after.id, &raced, now)?;
        let update = &Update { sent, before, after, site, now, raced, is_out_of_turn };
        self.check_edits_survive(sent, before, after)?;
        if is_released(after) && !self.found_released(update) {
            self.check_release(update)?;
            self.check_content(update)?;
            self.check_leaks(update)?;
        }
        if is_released(after) && !is_released(before) {
            self.check_one_live_copy(update)?;
        }
        if matches!(before.status, Status::Publish | Status::Private) && !is_released(after) {
            self.check_take_down(update)?;
        }
        let merged = self.merged_terms(update);
        self.note_written(sent, Some(before), after, !is_out_of_turn);
        // To undo a late write that no run has seen leaves nothing for a run to find.
        if !self.is_late(sent, now) {
            self.note_meant(after, &self.operation(sent).sent.clone());
        }
        merged.into_iter().for_each(|(field, ours)| self.note_merged(after, field, &ours));
        self.note_agreements(site, now);
        Ok(())
    }

    /// The ids of the terms that the file names, as far as the site has them.
    fn filed_terms(&Update { sent, site, .. }: &Update, field: &Field) -> BTreeSet<u64> {
        let Some(article) = sent.commit.articles.get(&sent.post) else { return BTreeSet::new() };
        let names = if *field == Field::Tags { &article.tags } else { &article.categories };
        site.terms().filter(|term| names.contains(&term.name)).map(|term| term.id).collect()
    }

    /// Whether a write of terms carries out what git has added and removed since the last.
    fn has_gits_terms(&self, update: &Update, field: &Field) -> bool {
        let (row, filed) = (&self.rows[&update.after.id], Self::filed_terms(update, field));
        let (was, is) = (row.our_terms(field), values::terms(update.after, field));
        row.was_set_back
            || self.records.has_lost_a_pull(&update.sent.post, &update.sent.commit)
            || row.cause(field) != Some(Cause::Editor)
            || ((&filed - &was).is_subset(&is) && (&was - &filed).is_disjoint(&is))
    }

    /// The fields of terms in which the write has left somebody else's share, each with git's.
    fn merged_terms(&self, update: &Update) -> Vec<(&'static Field, BTreeSet<u64>)> {
        let (row, sends) = (&self.rows[&update.after.id], &self.operation(update.sent).sent);
        let fields =
            [&Field::Tags, &Field::Categories].into_iter().filter(|it| sends.has(it) && row.is_others(it));
        let filed = fields.map(|field| (field, Self::filed_terms(update, field)));
        filed.filter(|(field, ours)| *ours != values::terms(update.after, field)).collect()
    }

    fn raced_fields(&self, sent: &Sent, id: u64) -> Vec<&'static Field> {
        let Some(reread) = sent.reread.filter(|_| !self.has_plugin) else { return Vec::new() };
        let is_raced =
            |field: &&Field| self.rows[&id].disturbances.get(field).is_some_and(|it| it.tick > reread);
        FIELDS.into_iter().filter(is_raced).collect()
    }

    /// Says whether the write is out of turn.
    fn check_order(&mut self, sent: &Sent, id: u64, raced: &[&Field], now: Time) -> Verdict<bool> {
        let row = self.rows.entry(id).or_default();
        let is_overtaken = row.newest > sent.commit.number;
        row.newest = row.newest.max(sent.commit.number);
        if self.allows(Limit::LateWrite, self.is_late(sent, now)) {
            return Ok(true);
        }
        let seemed_done = raced.iter().any(|field| self.operation(sent).sent.has(field));
        let is_excused = !is_overtaken || self.allows(Limit::OvertakenWrite, seemed_done);
        ensure!(is_excused, OneWriteAtATime, "an old write of `{}` came last", sent.post);
        Ok(is_overtaken)
    }

    /// Whether the write could not know what this field holds.
    pub(super) fn is_blind_to(&self, update: &Update, field: &Field) -> bool {
        update.is_out_of_turn || self.allows(Limit::RacedEdit, update.raced.contains(&field))
    }

    /// Whether it was meant for a draft, which was released while it was under way.
    fn found_released(&self, update: &Update) -> bool {
        !self.operation(update.sent).sent.has(&Field::Status) && self.is_blind_to(update, &Field::Status)
    }

    fn check_release(&self, &Update { sent, before, after: row, now, .. }: &Update) -> Verdict {
        let (post, minute) = (&sent.post, TimeDelta::minutes(1));
        ensure!(
            !self.records.is_held(post, &sent.commit),
            OnlyAsReviewed,
            "`{post}` was written under a hold"
        );
        let article = sent.commit.articles.get(post);
        let is_approved = !self.needs_approval
            || self
                .records
                .approvals(post, &sent.commit)
                .any(|(it, _)| article.is_some_and(|ours| ours.as_reviewed() == *it));
        ensure!(is_approved, OnlyAsReviewed, "`{post}` went out with no approval");
        // WordPress publishes at once whatever is saved with a date under a minute away.
        let is_early = self.hands_over
            && !self.has_plugin
            && now >= sent.left + minute
            && now < row.date
            && row.date <= now + minute;
        let is_handed_over = row.status == Status::Future || self.allows(Limit::LastMinute, is_early);
        let is_right = article.is_some_and(|article| match article.timing {
            _ if article.is_private && row.status != Status::Private && !row.is_handed_over() => false,
            // A post that an editor scheduled stays on the schedule once it is pulled.
            _ if is_handed_over => {
                (self.hands_over || before.status == Status::Future) && article.is_due(row.date)
            }
            // Losing its time does not take a post down.
            Timing::Undated => self.operation(sent).kind == Kind::Update && !article.is_down(sent.left),
            // It may expire while the write is on its way.
            _ => article.has_come(now) && !article.is_down(sent.left),
        });
        ensure!(is_right, NoLeaks, "`{post}` is {:?} at {now}, and filed as {article:?}", row.status);
        Ok(())
    }

    fn check_content(&self, update: &Update) -> Verdict {
        let Update { sent, before, after, site, .. } = *update;
        let (post, sends) = (&sent.post, &self.operation(sent).sent);
        for field in self.differences(post, &sent.commit, after, site) {
            // An editor has made that public already, and it stays theirs.
            let is_editors = after.status != Status::Future
                && self.rows[&after.id].is_others(field)
                && (before.status == after.status
                    || before.status == Status::Publish
                    || self.is_blind_to(update, &Field::Status));
            // A person who accepts an editor's terms does without git's.
            let mut accepted = self.records.answered(post, Action::Accept, &sent.commit);
            let is_waived = !sends.has(field) && accepted.any(|(_, it)| it.evidence.seen.has(field));
            let may_merge = field.taxonomy().is_some()
                && self.rows[&after.id].is_others(field)
                && (!self.needs_approval || is_editors)
                && (self.has_gits_terms(update, field) || self.allows(Limit::WaivedTerms, is_waived));
            let is_adopted = !sends.has(field) && self.records.is_adopted(post, after.id);
            // A late draft of an earlier create has that one's terms, which then pass for an editor's.
            let is_late = || self.inserts.iter().any(|it| it.row == after.id && it.was_late);
            // Terms that its own unproved write gave the row pass for an editor's, and so stay.
            let is_own_share = || field.taxonomy().is_some() && self.has_unproved_write(post, field);
            let is_excused = may_merge
                || self.allows(Limit::PartlyShownWrite, is_own_share())
                || self.allows(Limit::AdoptedInPublic, is_adopted && before.status == Status::Publish)
                || self.allows(Limit::HiddenCreate, is_adopted && field.taxonomy().is_some() && is_late())
                || (*field == Field::Slug && self.has_unseen_suffix(update))
                || (!sends.has(field) && (is_editors || self.is_blind_to(update, field)));
            ensure!(is_excused, OnlyAsReviewed, "`{post}` is public with another {field}: {after:?}");
        }
        Ok(())
    }

    /// Whether WordPress has added a suffix because of a row that the run's look-up could not find.
    fn has_unseen_suffix(&self, &Update { sent, before, after, site, .. }: &Update) -> bool {
        let is_unseen = |rival: &Post| {
            let known = &self.rows[&rival.id];
            known.named > sent.run_began
                || known.is_unlisted
                || self.is_accepted(&sent.post, before, &Field::Slug, &sent.commit)
        };
        let mut rivals = site.posts().filter(|other| after.slug.starts_with(&format!("{}-", other.slug)));
        self.allows(Limit::UnseenSlug, rivals.any(is_unseen))
    }

    fn check_one_live_copy(&self, &Update { sent, after, site, .. }: &Update) -> Verdict {
        let post = &sent.post;
        // A copy that an editor has published is theirs.
        let is_ours = |row: &&Post| {
            let known = &self.rows[&row.id];
            known.post.as_ref() == Some(post) && known.newest > 0 && !known.edits.contains_key(&Field::Status)
        };
        for copy in site.posts().filter(|row| row.id != after.id && is_released(row)).filter(is_ours) {
            let is_abandoned =
                [copy.id, after.id].iter().any(|id| self.records.is_abandoned(post, *id, &self.tip));
            ensure!(self.allows(Limit::AbandonedRow, is_abandoned), NoSecondCreate, "`{post}` is live twice");
        }
        Ok(())
    }

    /// Only `draft: true`, an expiry, or a person's choice of git's status, takes a live post down.
    fn check_take_down(&self, update: &Update) -> Verdict {
        let (sent, post) = (update.sent, &update.sent.post);
        let is_filed = sent.commit.articles.get(post).is_some_and(|article| article.is_down(update.now));
        let is_asked = is_filed || self.keeps_gits_status(sent) || self.is_blind_to(update, &Field::Status);
        ensure!(is_asked, OnlyAsReviewed, "`{post}` was taken down unasked");
        Ok(())
    }
}
