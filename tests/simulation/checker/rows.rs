//! Whose work each field of each row on the site is.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use slotpress::model::fields::{Field, Mark, Marks, rest_date};
use slotpress::model::ids::{PostId, RowId};
use slotpress::model::ledger::Action;
use slotpress::sandbox::{Post, StandIn, Status};
use slotpress::support::clock::Time;

use super::Checker;
use crate::repository::Commit;

pub(super) static FIELDS: [&Field; 5] =
    [&Field::Title, &Field::Content, &Field::Slug, &Field::Status, &Field::Tags];

#[derive(Default)]
pub(super) struct Row {
    /// The post that last wrote it.
    pub post: Option<PostId>,
    /// Each field as slotpress last left it.
    ours: BTreeMap<&'static Field, Value>,
    /// The fields that an editor has made differ from that, and the tick of each change.
    pub edits: BTreeMap<&'static Field, u64>,
    /// The tick of an editor's last save.
    pub edited: u64,
    /// The tick at which cron published it.
    pub cron: u64,
    /// The tick at which it last got a slug.
    pub named: u64,
    /// The commit that recorded the newest write applied to it.
    pub newest: usize,
    /// The tick at which a write last arrived out of turn.
    pub damaged: u64,
}

/// The trash's mark on a slug and cron's step from `future` are WordPress's doing, not a person's.
pub(super) fn value(row: &Post, field: &Field) -> Value {
    match field {
        Field::Title => json!(row.title),
        Field::Content => json!(row.content),
        Field::Slug => json!(row.slug.split("__trashed").next()),
        Field::Status if row.status == Status::Future => json!(Status::Publish.name()),
        Field::Status => json!(row.status.name()),
        Field::Date => json!(rest_date(row.date)),
        _ => json!(BTreeSet::from_iter(&row.tags)),
    }
}

fn shows(row: &Post, field: &Field, marks: &Marks) -> bool {
    let mark =
        marks.get(field).text().split("__trashed").next().unwrap_or_default().replace("future", "publish");
    marks.has(field) && mark == Mark::of(field, &value(row, field)).text()
}

pub(super) fn changed(before: Option<&Post>, after: &Post) -> impl Iterator<Item = &'static Field> {
    FIELDS
        .into_iter()
        .filter(move |field| before.is_none_or(|before| value(before, field) != value(after, field)))
}

impl Checker {
    pub fn see_edit(&mut self, id: u64, before: Option<&Post>, site: &StandIn, now: Time) {
        let tick = self.tick();
        let row = self.rows.entry(id).or_default();
        row.edited = tick;
        let Some(after) = site.post(id) else { return };
        if before.is_none_or(|before| before.slug != after.slug) {
            row.named = tick;
        }
        // Being a draft is nobody's work until something has been live, and neither is an empty field.
        for (field, blank) in [
            (&Field::Status, json!(Status::Draft.name())),
            (&Field::Tags, json!([])),
            (&Field::Content, json!("")),
        ] {
            row.ours.entry(field).or_insert(blank);
        }
        for field in changed(before, after) {
            match row.ours.get(field) == Some(&value(after, field)) {
                true => row.edits.remove(field),
                false => row.edits.insert(field, tick),
            };
        }
        self.note_agreements(site, now);
    }

    pub fn see_cron(&mut self, id: u64) {
        self.rows.entry(id).or_default().cron = self.tick();
    }

    pub(super) fn note_written(&mut self, post: &PostId, before: Option<&Post>, after: &Post) {
        let row = self.rows.entry(after.id).or_default();
        row.post = Some(post.to_owned());
        if before.is_none_or(|before| before.slug != after.slug) {
            row.named = self.ticks;
        }
        for field in changed(before, after) {
            row.edits.remove(field);
        }
    }

    /// Where a row is just as a write or an adoption meant it to be, it is nobody else's work.
    pub(super) fn note_meant(&mut self, stored: &Post, meant: &Marks) {
        let row = self.rows.entry(stored.id).or_default();
        // An adopted row counts as a draft, so to take it down is to undo an early publication.
        if meant.get(&Field::Status).text() == Status::Draft.name() {
            row.ours.insert(&Field::Status, json!(Status::Draft.name()));
        }
        for field in FIELDS.into_iter().filter(|field| shows(stored, field, meant)) {
            row.edits.remove(field);
            row.ours.insert(field, value(stored, field));
        }
    }

    /// A change that the file asks for too is no longer the editor's alone.
    pub(super) fn note_agreements(&mut self, site: &StandIn, now: Time) {
        for (id, row) in self.rows.iter_mut().filter(|(_, row)| !row.edits.is_empty()) {
            let adopters = self.records.decisions.iter().filter(|(_, it)| it.remote_id == Some(RowId(*id)));
            let posts = row.post.iter().chain(adopters.map(|(_, decision)| &decision.post));
            let Some(stored) = site.post(*id) else { continue };
            for article in posts.filter_map(|post| self.tip.articles.get(post)) {
                let is_live = match stored.status {
                    Status::Future => article.is_due(stored.date),
                    status => status == Status::Publish && article.is_due(now),
                };
                if is_live || (stored.status == Status::Draft && article.is_draft) {
                    row.edits.remove(&Field::Status);
                }
                if stored.slug == article.slug {
                    row.edits.remove(&Field::Slug);
                }
            }
        }
    }

    /// Whether a person answered a finding that showed this very value.
    pub(super) fn is_decided(
        &self,
        post: &PostId,
        action: Action,
        row: &Post,
        field: &Field,
        commit: &Commit,
    ) -> bool {
        self.records
            .answered(post, action, commit)
            .any(|(_, finding)| shows(row, field, &finding.evidence.seen))
    }
}
