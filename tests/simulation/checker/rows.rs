//! What has happened to each field of each row on the site, and whose work it is.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use slotpress::model::fields::{Field, Marks};
use slotpress::model::ids::{PostId, RowId};
use slotpress::sandbox::{Post, StandIn, Status};
use slotpress::support::clock::Time;

use super::values::{self, FIELDS, changed, chosen, shows, stored};
use super::{Checker, Sent};

/// What changed a field, other than a write that arrived in its turn and was stored as sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Editor,
    Cron,
    Restore,
    LateWrite,
    /// WordPress's own rules on saving, such as a suffix for a taken slug.
    WordPress,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Disturbance {
    pub cause: Cause,
    pub tick: u64,
    /// A write has set the field since.
    pub is_mended: bool,
}

#[derive(Default)]
pub(super) struct Row {
    /// The post that last wrote it.
    pub post: Option<PostId>,
    /// Each field as slotpress last left it.
    pub ours: BTreeMap<&'static Field, Value>,
    /// The fields that an editor has made differ from that, and the tick of each change.
    pub edits: BTreeMap<&'static Field, u64>,
    /// The last one of each field.
    pub disturbances: BTreeMap<&'static Field, Disturbance>,
    /// The tick at which anything but a write in its turn last saved it.
    pub saved: u64,
    /// The times of those saves.
    pub saves: Vec<Time>,
    /// What an adoption or an observation has recorded of some fields, until a write sends them.
    pub expected: Marks,
    /// The tick at which it last got a slug or a parent.
    pub named: u64,
    /// Every slug that it has had.
    pub slugs: Vec<String>,
    /// The commit that recorded the newest write applied to it.
    pub newest: usize,
    /// Every time at which the plugin was told to take it down.
    pub expiries: Vec<Time>,
    pub was_live: bool,
    /// A restore or a late write has put an earlier version's body back.
    pub was_set_back: bool,
    pub is_unlisted: bool,
}

impl Row {
    /// Why the field may not be as slotpress last meant it.
    pub fn cause(&self, field: &Field) -> Option<Cause> {
        self.disturbances.get(field).filter(|it| !it.is_mended).map(|it| it.cause)
    }

    /// Whether the field holds something other than slotpress's work.
    pub fn is_others(&self, field: &Field) -> bool {
        self.edits.contains_key(field) || self.cause(field).is_some()
    }

    pub fn our_terms(&self, field: &Field) -> BTreeSet<u64> {
        self.ours
            .get(field)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_u64)
            .collect()
    }

    fn disturb(&mut self, field: &'static Field, cause: Cause, tick: u64) {
        self.was_set_back |= *field == Field::Content && matches!(cause, Cause::Restore | Cause::LateWrite);
        self.disturbances.insert(field, Disturbance { cause, tick, is_mended: false });
    }

    fn follow(&mut self, before: Option<&Post>, after: &Post, tick: u64) {
        if before.is_none_or(|before| (&before.slug, before.parent) != (&after.slug, after.parent)) {
            self.named = tick;
            self.slugs.push(after.slug.clone());
        }
        self.was_live |= matches!(after.status, Status::Publish | Status::Private);
    }
}

impl Checker {
    /// The site, whose posts were as `before`, has changed with no write.
    pub fn see_changes(&mut self, cause: Cause, before: &[Post], site: &StandIn, now: Time) {
        let tick = self.tick();
        for after in site.posts() {
            let before = before.iter().find(|row| row.id == after.id);
            if before == Some(after) {
                continue;
            }
            let row = self.rows.entry(after.id).or_default();
            row.follow(before, after, tick);
            row.saved = tick;
            row.saves.push(now);
            changed(before, after, stored).for_each(|field| row.disturb(field, cause, tick));
            // Being a draft is nobody's work until something has been live, and neither is an empty field.
            for (field, blank) in [
                (&Field::Status, json!(Status::Draft.name())),
                (&Field::Tags, json!([])),
                (&Field::Categories, json!([])),
                (&Field::Content, json!("")),
            ] {
                row.ours.entry(field).or_insert(blank);
            }
            // No editor here chooses a date or a parent: those only follow from a save or a deletion.
            for field in
                changed(before, after, chosen).filter(|it| !matches!(it, Field::Date | Field::Parent))
            {
                if shows(after, field, &row.expected) {
                    row.ours.insert(field, chosen(after, field));
                }
                match row.ours.get(field) == Some(&chosen(after, field)) {
                    true => row.edits.remove(field),
                    false => row.edits.insert(field, tick),
                };
            }
        }
        self.note_agreements(site, now);
    }

    /// An editor has saved or deleted a row, perhaps with no change.
    pub fn see_save(&mut self, id: u64, now: Time) {
        let row = self.rows.entry(id).or_default();
        row.saved = self.ticks;
        row.saves.push(now);
    }

    pub fn see_unlisting(&mut self, id: u64) {
        self.rows.entry(id).or_default().is_unlisted = true;
    }

    /// The site is back as it was at the tick `taken`.
    pub fn see_restore(&mut self, taken: u64, before: &[Post], site: &StandIn, now: Time) {
        let undone =
            Vec::from_iter(self.applied.extract_if(.., |_, tick| *tick >= taken).map(|(id, _)| id.key));
        for insert in self.inserts.iter_mut().filter(|insert| insert.tick > taken) {
            insert.is_lost = true;
            self.lost.insert(insert.row);
        }
        // An older backup can still bring back a row that an editor had deleted.
        let is_deleted = |id: u64| self.inserts.iter().any(|insert| insert.row == id && !insert.is_lost);
        let gone = self.rows.extract_if(.., |id, _| site.post(*id).is_none() && !is_deleted(*id));
        self.lost.extend(gone.map(|(id, _)| id));
        self.see_changes(Cause::Restore, before, site, now);
        // To undo only a write that the records do not confirm is to put the row back as they have it.
        let undone = undone.iter().map(|key| &self.records.operations[key]);
        for write in undone.clone().filter(|it| !it.is_confirmed()) {
            let id = write.remote_id.unwrap_or_default().0;
            let Some((row, stored)) = self.rows.get_mut(&id).zip(site.post(id)) else { continue };
            let confirmed = undone.clone().filter(|it| it.is_confirmed() && it.remote_id == write.remote_id);
            for field in FIELDS.into_iter().filter(|field| write.sent.has(field)) {
                if confirmed.clone().all(|it| !it.sent.has(field)) {
                    row.edits.remove(field);
                    row.ours.insert(field, chosen(stored, field));
                }
            }
        }
    }

    /// `is_in_turn` is false for a write that the records have given up or moved on from.
    pub(super) fn note_written(
        &mut self,
        sent: &Sent,
        before: Option<&Post>,
        after: &Post,
        is_in_turn: bool,
    ) {
        let (meant, tick) = (&self.records.operations[&sent.attempt.key].sent, self.ticks);
        let row = self.rows.entry(after.id).or_default();
        row.post = Some(sent.post.clone());
        row.follow(before, after, tick);
        if !is_in_turn {
            row.saved = tick;
            row.saves.push(after.modified);
        }
        meant.fields().for_each(|field| row.expected.remove(field));
        changed(before, after, chosen).for_each(|field| _ = row.edits.remove(field));
        let changed = Vec::from_iter(changed(before, after, stored));
        for field in FIELDS {
            let is_as_sent = shows(after, field, meant)
                && (*field != Field::Status || meant.status().name() == after.status.name());
            if !is_in_turn && before.is_some() {
                if changed.contains(&field) {
                    row.disturb(field, Cause::LateWrite, tick);
                }
            } else if is_as_sent {
                row.disturbances.entry(field).and_modify(|it| it.is_mended = true);
            } else if meant.has(field) || (before.is_some() && changed.contains(&field)) {
                row.disturb(field, Cause::WordPress, tick);
            }
        }
    }

    /// Where a row is just as a write, an adoption or a `pull` meant it to be, it is nobody else's work.
    pub(super) fn note_meant(&mut self, stored: &Post, meant: &Marks) {
        let row = self.rows.entry(stored.id).or_default();
        // An adopted row counts as a draft, so to take it down is to undo an early publication.
        if meant.get(&Field::Status).text() == Status::Draft.name() {
            row.ours.insert(&Field::Status, json!(Status::Draft.name()));
        }
        for field in FIELDS.into_iter().filter(|field| shows(stored, field, meant)) {
            row.edits.remove(field);
            row.ours.insert(field, chosen(stored, field));
        }
    }

    /// A write has merged these terms of git's with an editor's, whose share stays theirs.
    pub(super) fn note_merged(&mut self, stored: &Post, field: &'static Field, ours: &BTreeSet<u64>) {
        let row = self.rows.entry(stored.id).or_default();
        row.ours.insert(field, json!(ours));
        row.disturbances.entry(field).and_modify(|it| it.is_mended = false);
        row.edits.insert(field, row.disturbances.get(field).map_or(self.ticks, |it| it.tick));
    }

    /// A change that the file asks for too is no longer the editor's alone.
    pub(super) fn note_agreements(&mut self, site: &StandIn, now: Time) {
        for (id, row) in self.rows.iter_mut().filter(|(_, row)| !row.edits.is_empty()) {
            let adopters = self.records.decisions.values().filter(|it| it.remote_id == Some(RowId(*id)));
            let posts = row.post.iter().chain(adopters.map(|decision| &decision.post));
            let Some(stored) = site.post(*id) else { continue };
            for article in posts.filter_map(|post| self.tip.articles.get(post)) {
                let has_status = match stored.status {
                    Status::Future => article.is_due(stored.date),
                    Status::Draft => article.is_down(now),
                    status => status == article.live_status() && article.is_due(now),
                };
                let has_terms =
                    |field, names: &BTreeSet<String>| values::term_names(stored, field, site) == *names;
                row.edits.retain(|field, _| match field {
                    Field::Status => !has_status,
                    Field::Slug => stored.slug != article.slug,
                    Field::Title => stored.title != article.title,
                    Field::Content => !stored.content.contains(&article.text),
                    Field::Tags => !has_terms(field, &article.tags),
                    _ => !has_terms(field, &article.categories),
                });
            }
        }
    }
}
