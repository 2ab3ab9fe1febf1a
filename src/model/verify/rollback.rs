//! Whether a row has gone back to an earlier version, as with a restored backup, or an editor has changed it.

use crate::model::fields::{Field, Fields, Mark, Marks, Status};
use crate::model::ledger::{Binding, History, Kind, Reason, Record};
use crate::model::site::{Revisions, Row};

/// What the records say that the site once stored.
struct Version<'a> {
    stored: &'a Marks,
    /// Git's share of the terms in `stored` that were merged with an editor's.
    ours: Option<&'a Marks>,
    modified: Option<&'a str>,
    /// A field that it does not list was not set. Otherwise the record says nothing of that field.
    is_whole: bool,
}

impl<'a> Version<'a> {
    fn mark(&self, field: &Field) -> &'a Mark {
        self.ours.filter(|ours| ours.has(field)).unwrap_or(self.stored).get(field)
    }
}

/// What else tells of a restore, for a row that has been saved since.
#[derive(Clone, Copy, Default)]
pub struct Signs<'a> {
    pub revisions: Option<&'a Revisions>,
    /// Other posts, or a person, say that the site was restored.
    pub is_site_restored: bool,
}

/// Every version of a post that slotpress wrote, or took into git.
pub struct Versions<'a> {
    all: Vec<Version<'a>>,
    binding: &'a Binding,
}

impl<'a> Versions<'a> {
    pub fn of(history: &'a History, binding: &'a Binding) -> Self {
        let whole = |it: &'a Binding| Version {
            stored: &it.stored,
            ours: None,
            modified: it.modified.as_deref(),
            is_whole: true,
        };
        let recorded = history.records().iter().filter_map(|filed| match &filed.record {
            Record::Operation(it) => (it.kind.writes_post() && it.is_confirmed()).then(|| Version {
                stored: &it.stored,
                modified: it.modified.as_deref(),
                ours: Some(&it.ours),
                is_whole: it.kind == Kind::Create,
            }),
            Record::Observation(it) => Some(whole(&it.binding)),
            Record::Finding(_) | Record::Review(_) => None,
        });
        let decided = history.decisions().iter().flat_map(|decision| &decision.binding).map(whole);
        Self { all: recorded.chain(decided).collect(), binding }
    }

    /// The marks that a field has had.
    pub fn marks<'s>(&'s self, field: &'s Field) -> impl Iterator<Item = &'a Mark> + 's {
        self.all.iter().filter(|it| it.is_whole || it.stored.has(field)).map(|it| it.mark(field))
    }

    pub fn have_had(&self, field: &Field, mark: &Mark) -> bool {
        self.marks(field).any(|known| known == mark)
    }

    /// The title, body or excerpt, where the row has that of a version other than the bound one.
    pub fn earlier_texts(&self, row: &Row) -> Fields {
        let is_earlier = |(field, mark): &(&Field, &Mark)| {
            field.is_prose() && *mark != self.binding.stored.get(field) && self.have_had(field, mark)
        };
        row.marks.iter().filter(is_earlier).map(|(field, _)| field.clone()).collect()
    }

    /// Whether the row was last saved before the version that is bound. A create gives a row its own date
    /// as that time, which may lie ahead.
    pub fn are_ahead_of(&self, row: &Row) -> bool {
        let Some((saved, bound)) = row.modified.as_deref().zip(self.binding.modified.as_deref()) else {
            return false;
        };
        saved < bound || (saved != bound && self.all.iter().any(|it| it.modified == Some(saved)))
    }

    /// Whether the field got its bound value before the row's last save, and the binding is no older than
    /// that save. Then it is an editor's change that later writes have left standing.
    fn was_changed_by_hand(&self, field: &Field, row: &Row) -> bool {
        let last_write = self.all.iter().rfind(|it| !it.is_whole && it.stored.has(field));
        let bound = last_write.filter(|it| it.mark(field) == self.binding.stored.get(field));
        row.modified <= self.binding.modified && bound.is_some_and(|it| it.modified < row.modified.as_deref())
    }

    /// Whether the row's text is what it had when the bound one was saved. An editor who goes back to an
    /// earlier text leaves the bound one among the revisions, and a restore does not.
    fn never_had_bound_text(&self, field: &Field, row: &Row, revisions: &Revisions) -> bool {
        let texts = || revisions.newest_first.iter().map(|revision| &revision.text);
        let then = texts().find(|text| text.modified <= self.binding.modified);
        then.is_some_and(|text| text.marks.get(field) == row.marks.get(field))
            && texts().all(|text| text.marks.get(field) != self.binding.stored.get(field))
    }

    /// Those of the `changed` fields that a restore has turned back. `is_recorded` says whether the row has a
    /// value of a field that some version had.
    ///
    /// An editor who reverts a text, removes a tag or takes a post down also gives it an earlier value. So
    /// something else must show that the row is an old one.
    pub fn turned_back(
        &self,
        row: &Row,
        changed: &Fields,
        signs: Signs,
        is_recorded: impl Fn(&Field) -> bool,
    ) -> Fields {
        let mut fields = Fields::from_iter(
            changed.iter().filter(|it| is_recorded(it) && !self.was_changed_by_hand(it, row)).cloned(),
        );
        let is_old_text = |field: &Field| {
            field.is_prose() && signs.revisions.is_some_and(|it| self.never_had_bound_text(field, row, it))
        };
        let (is_older, has_old_text) = (self.are_ahead_of(row), fields.iter().any(is_old_text));
        let is_unsaved_since = row.modified.is_some() && row.modified == self.binding.modified;
        fields.retain(|field| match (field, row.status()) {
            // Git's status can only hide it again.
            (Field::Status, Status::Publish) => is_older || is_unsaved_since || signs.is_site_restored,
            (Field::Status, Status::Trash) => false,
            // WordPress publishes on schedule without a save.
            (Field::Status, Status::Future) => is_older || is_unsaved_since,
            (Field::Status, _) => is_older,
            _ if field.is_prose() => is_older || is_old_text(field),
            _ => is_older || has_old_text,
        });
        fields
    }
}

/// The binding which has the next run send these fields over the row's.
pub fn resending(mut binding: Binding, row: &Row, fields: &Fields) -> Binding {
    binding.stored.update(&row.marks.only(fields));
    fields.iter().for_each(|field| binding.file.set(field, Mark::Unsent));
    binding
}

/// The status that a run last saw somebody hide the post with, if slotpress has not set one since.
pub fn taken_down_as(history: &History) -> Option<Status> {
    let sets_status = |record: &Record| {
        record.operation().is_some_and(|it| it.is_confirmed() && it.sent.has(&Field::Status))
    };
    let since = history.records().iter().rev().map(|filed| &filed.record).take_while(|it| !sets_status(it));
    let decided = history.decisions().iter().filter(|it| it.rebinds()).map(|it| it.at).max();
    let mut findings = since.filter_map(Record::finding).filter(|it| Some(it.at) >= decided);
    let status = findings.find_map(|finding| match finding.evidence.reason {
        _ if history.has_overruled(&finding.evidence) => None,
        Reason::Drift if finding.evidence.seen.has(&Field::Status) => Some(finding.evidence.seen.status()),
        Reason::Undone if finding.ended.is_none() => Some(Status::Draft),
        _ => None,
    });
    status.filter(|status| !matches!(status, Status::Publish | Status::Future))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::site::Revision;
    use crate::model::testing::{binding, fields, marks, row};

    #[test]
    fn only_a_value_that_nobody_chose_is_turned_back() {
        let bound = Binding { modified: Some("5".into()), ..binding("title=b tags=1,2 status=publish") };
        let first = marks("title=a tags=1 status=draft");
        let all = vec![
            Version { stored: &first, ours: None, modified: Some("9"), is_whole: true },
            Version { stored: &bound.stored, ours: None, modified: Some("5"), is_whole: true },
        ];
        let versions = Versions { all, binding: &bound };
        // Each row's revisions are titles with the times of their saves, the newest first.
        for (seen, saved, revisions, expected) in [
            ("title=a tags=1 status=draft", "7", "a7 a3", "title tags"),
            ("title=a tags=1 status=draft", "7", "a7 b5 a3", ""),
            ("title=a tags=1 status=draft", "5", "a5 b5 a3", ""),
            ("title=a tags=1 status=draft", "7", "a7 x3", ""),
            ("title=a tags=1 status=draft", "7", "a7", ""),
            ("title=a tags=1 status=draft", "3", "", "title tags status"),
            ("title=a tags=1 status=draft", "9", "", "title tags status"),
            ("title=x tags=1 status=publish", "3", "", "tags"),
            ("title=a tags=1 status=draft", "7", "", ""),
            ("title=b tags=1 status=draft", "7", "", ""),
            ("title=b tags=1,2 status=draft", "5", "", ""),
            ("title=b tags=1,2 status=trash", "3", "", ""),
            ("title=b tags=1 status=publish", "5", "", ""),
        ] {
            let row = Row { modified: Some(saved.into()), ..row(7, seen) };
            let mut changed = fields("title tags status");
            changed.retain(|field| row.marks.get(field) != bound.stored.get(field));
            let revision = |text: &str| Revision {
                author: Default::default(),
                text: Row {
                    marks: marks(&format!("title={}", &text[..1])),
                    modified: Some(text[1..].into()),
                    ..row.clone()
                },
            };
            let newest_first = revisions.split_whitespace().map(revision).collect();
            let revisions = Revisions { newest_first, is_cut_short: false };
            let signs = Signs { revisions: Some(&revisions), is_site_restored: false };
            let found =
                versions.turned_back(&row, &changed, signs, |it| versions.have_had(it, row.marks.get(it)));
            assert_eq!(found, fields(expected), "{seen} at {saved}");
        }
    }
}
