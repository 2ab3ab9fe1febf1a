//! Edits from wp-admin that were live without an approval, for `show` and `log`.

use chrono_tz::Tz;
use serde::Serialize;

use crate::model::fields::{self, Field};
use crate::model::ids::{RecordId, UserId};
use crate::model::ledger::{Decision, Edit, Past, ReviewProof};
use crate::support::clock::Time;
use crate::support::text::{local_time, visible};

#[derive(Serialize)]
pub struct LiveEdit {
    pub fields: Vec<Field>,
    #[serde(flatten)]
    pub facts: Facts,
}

#[derive(Serialize, PartialEq)]
pub struct Facts {
    /// False if no revision dates it, and it may have been made after the time in question.
    pub certain: bool,
    pub saves: Vec<Saver>,
    /// Without `saves`, it was made between these two.
    pub made_after: Time,
    pub found: Time,
    pub live_from: Option<Time>,
    /// Null while no record shows its end.
    pub until: Option<Time>,
    pub accepted: Option<Signature>,
    pub difference: Option<String>,
    /// The id of the finding or decision that shows it.
    pub record: RecordId,
}

#[derive(Serialize, PartialEq)]
pub struct Saver {
    pub user: UserId,
    pub name: Option<String>,
    pub at: Time,
}

/// Who made a decision, and when.
#[derive(Serialize, PartialEq)]
pub struct Signature {
    pub by: String,
    pub at: Time,
    /// For a review on a forge: where it was given, and the commit that it saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

impl Signature {
    pub fn of(decision: &Decision) -> Self {
        Self { by: decision.by.clone(), at: decision.at, pull_request: None, commit: None }
    }

    pub fn of_review(ReviewProof { by, at, pull_request, commit, .. }: &ReviewProof) -> Self {
        Self { by: by.clone(), at: *at, pull_request: Some(*pull_request), commit: Some(commit.clone()) }
    }

    pub fn text(&self, zone: Tz) -> String {
        let place = self.pull_request.map(|number| format!(" in pull request {number}")).unwrap_or_default();
        format!("{} at {}{place}", visible(&self.by), local_time(self.at, zone))
    }
}

impl LiveEdit {
    /// The edits as they stood at `time`. Fields that were changed together become one edit.
    pub fn all<'a>(
        edits: impl Iterator<Item = &'a Edit<'a>>,
        past: &Past,
        time: Time,
        now: Time,
    ) -> Vec<Self> {
        let mut all = Vec::<Self>::new();
        for edit in edits {
            let (certain, saves) = (edit.since <= time, edit.saves.iter().filter(|save| save.at <= time));
            let facts = Facts {
                certain,
                saves: saves.map(|it| Saver { user: it.user, name: it.name.clone(), at: it.at }).collect(),
                made_after: edit.earliest,
                found: edit.found,
                live_from: past.live_from(edit, now),
                until: past.live_until(edit, now),
                accepted: edit.accepted.map(Signature::of),
                difference: edit.detail.filter(|_| certain).map(str::to_owned),
                record: edit.record.clone(),
            };
            match all.iter_mut().find(|known| known.facts == facts) {
                Some(known) => known.fields.push(edit.field.clone()),
                None => all.push(Self { fields: vec![edit.field.clone()], facts }),
            }
        }
        all
    }

    /// A sentence, and then lines on who made the edit and how long it lasted.
    pub fn lines(&self, zone: Tz) -> Vec<String> {
        let Facts { certain, saves, made_after, found, live_from, until, accepted, .. } = &self.facts;
        let time = |time: &Time| local_time(*time, zone);
        let held = if *certain { "held" } else { "may have held" };
        let fields = fields::listed(&self.fields);
        let mut lines =
            vec![format!("the live post {held} an edit from wp-admin that nobody approved: {fields}")];
        lines.extend(saves.iter().map(|Saver { user, name, at }| match name {
            Some(name) => format!("  saved by {} (user {user}) at {}", visible(name), time(at)),
            None if *user == UserId::default() => format!("  saved without a login at {}", time(at)),
            None => format!("  saved by user {user} at {}", time(at)),
        }));
        if saves.is_empty() {
            lines.push(format!(
                "  made between {} and {}; no revision on record says by whom",
                time(made_after),
                time(found)
            ));
        }
        let from = live_from.filter(|_| !saves.is_empty()).map(|from| format!(" from {}", time(&from)));
        let until =
            until.map_or(", and no record shows its end".to_owned(), |end| format!(" until {}", time(&end)));
        lines.push(format!("  live{}{until}", from.unwrap_or_default()));
        lines.extend(accepted.iter().map(|it| format!("  accepted afterwards by {}", it.text(zone))));
        lines
    }
}
