//! What a write by id may not undo: another post's row, and an editor's work.

use slotpress::model::fields::Field;
use slotpress::model::ids::PostId;
use slotpress::model::ledger::{Action, Finding, Kind, Operation, Reason};
use slotpress::sandbox::Post;

use super::values::{self, changed, chosen, shows};
use super::{Checker, Limit, Sent, Verdict, ensure};

impl Checker {
    /// Whether the row that has this id now is one that the post made or was given.
    pub fn is_own(&self, post: &PostId, row: u64) -> bool {
        let is_maker = |insert: &&super::inserts::Insert| {
            let made = self.operation(&insert.sent);
            let is_twin = |it: &Operation| it.kind == Kind::Create && it.sent == made.sent;
            insert.subject == **post || self.records.operations_of(post).any(is_twin)
        };
        let mut inserts = self.inserts.iter().filter(|insert| insert.row == row && !insert.is_lost);
        inserts.any(|insert| is_maker(&insert)) || self.records.is_adopted(post, row)
    }

    /// Whether a row has the slug, the title or the text of some version of the post.
    pub(super) fn resembles(&self, post: &PostId, row: &Post) -> bool {
        let slug = chosen(row, &Field::Slug);
        self.versions(post)
            .any(|it| slug == it.slug || row.title == it.title || row.content.contains(&it.text))
    }

    pub(super) fn check_owner(&self, post: &PostId, row: &Post) -> Verdict {
        let had_its_slug = || self.versions(post).any(|it| self.rows[&row.id].slugs.contains(&it.slug));
        let is_lookalike = || self.lost.contains(&row.id) && (self.resembles(post, row) || had_its_slug());
        let is_own = self.is_own(post, row.id) || self.allows(Limit::Lookalike, is_lookalike());
        ensure!(is_own, EditsSurvive, "`{post}` wrote row {}, which is not its own", row.id);
        Ok(())
    }

    pub(super) fn check_edits_survive(&self, sent: &Sent, before: &Post, after: &Post) -> Verdict {
        let (post, row) = (&sent.post, &self.rows[&after.id]);
        // WordPress itself changes a slug that is taken, or that comes out of the trash.
        let sends_slug = self.operation(sent).sent.has(&Field::Slug);
        for field in changed(Some(before), after, chosen).filter(|&field| *field != Field::Slug || sends_slug)
        {
            let Some(&edited) = row.edits.get(field) else { continue };
            let is_raced = !self.has_plugin && sent.reread.is_some_and(|reread| edited > reread);
            // A stranger's row can happen to have the slug and the status that the records expect.
            let is_as_recorded = matches!(field, Field::Slug | Field::Status);
            ensure!(
                self.is_merged(sent, before, after, field)
                    || (*field == Field::Status && self.is_take_down(sent, before))
                    || self.keeps_git(sent, before, field, edited)
                    || self.allows(Limit::RacedEdit, is_raced)
                    || self.allows(Limit::Lookalike, is_as_recorded && !self.is_own(post, after.id)),
                EditsSurvive,
                "`{post}` overwrote an editor's {field}, {}",
                chosen(before, field)
            );
        }
        Ok(())
    }

    /// Whether git takes down a released row that some version of its file meant to be live, or that a
    /// person has chosen to take down.
    fn is_take_down(&self, sent: &Sent, before: &Post) -> bool {
        sent.commit.articles.get(&sent.post).is_some_and(|it| it.is_down(sent.left))
            && values::is_released(before)
            && (self.versions(&sent.post).any(|it| !it.is_draft) || self.keeps_gits_status(sent))
    }

    /// Whether a write has kept the terms that an editor added, and left out those that they removed.
    fn is_merged(&self, sent: &Sent, before: &Post, after: &Post, field: &Field) -> bool {
        if field.taxonomy().is_none() {
            return false;
        }
        let (theirs, merged) = (values::terms(before, field), values::terms(after, field));
        // After a `keep-git`, the editor's work is what they have done since its finding.
        let overruled =
            self.records.answered(&sent.post, Action::KeepGit, &sent.commit).map(|(_, it)| &it.evidence.seen);
        let overruled = overruled
            .filter(|seen| seen.has(field))
            .map(|seen| seen.get(field).ids().map(|id| id.0).collect());
        // Git's change needs no write if an editor has made it already, and is the base from then on.
        let last = self
            .records
            .operations_of(&sent.post)
            .filter(|it| it.stored.has(field) && it.sent.has(field))
            .max_by_key(|it| it.attempts[0].at);
        let unwritten = last.filter(|it| it.theirs.get(field) == it.sent.get(field));
        let unwritten = unwritten.map(|it| it.ours.get(field).ids().map(|id| id.0).collect());
        let mut bases = overruled.chain(unwritten).chain([self.rows[&after.id].our_terms(field)]);
        bases.any(|base| (&theirs - &base).is_subset(&merged) && (&base - &theirs).is_disjoint(&merged))
    }

    /// Whether a person chose git's value over the very one that the editor set at the tick `edited`.
    fn keeps_git(&self, sent: &Sent, before: &Post, field: &Field, edited: u64) -> bool {
        self.records.answered(&sent.post, Action::KeepGit, &sent.commit).any(|(found, finding)| {
            // An editor who changes a field and puts it back has left the post as it was found.
            let is_current = *found > edited || !self.has_sent_since(sent, field, *found);
            let is_shown = match finding.evidence.reason {
                Reason::Undone => *found > edited || *field == Field::Status,
                _ => shows(before, field, &finding.evidence.seen),
            };
            is_shown && is_current
        })
    }

    /// Whether a `keep-git` about the status stands that no write has carried out yet.
    pub(super) fn keeps_gits_status(&self, sent: &Sent) -> bool {
        let is_of_status =
            |it: &Finding| it.evidence.reason == Reason::Undone || it.evidence.seen.has(&Field::Status);
        let mut answered = self.records.answered(&sent.post, Action::KeepGit, &sent.commit);
        answered.any(|(found, it)| is_of_status(it) && !self.has_sent_since(sent, &Field::Status, *found))
    }

    /// Whether an earlier write of this field was recorded after the tick, and confirmed.
    fn has_sent_since(&self, sent: &Sent, field: &Field, tick: u64) -> bool {
        let others = self.records.operations_of(&sent.post).filter(|it| it.id != sent.attempt.key);
        let attempts =
            others.filter(|it| it.is_confirmed() && it.sent.has(field)).flat_map(super::AttemptId::all);
        let mut recorded = attempts.map(|attempt| &self.records.commits[&attempt]);
        recorded.any(|(at, commit)| *at > tick && commit.number < sent.commit.number)
    }
}
