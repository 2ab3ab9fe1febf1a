//! Whose row it is. An id alone does not prove that: after a restore, WordPress gives the same ids to other
//! people's posts.

use std::collections::BTreeMap;

use crate::model::fields::{Field, Mark, Marks};
use crate::model::ids::{PostId, RecordId, RowId};
use crate::model::ledger::{Binding, History, Ledger, Reason, Record};
use crate::model::site::{Row, slug};

/// The fields by which a row is known.
pub const TELLING: [Field; 3] = [Field::Slug, Field::Title, Field::Content];

/// What the records say that a post's row looks like.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    /// Each slug, title and body that any version on record has had.
    known: Vec<(Field, Mark)>,
    origin: Option<RecordId>,
    /// Another post's create has been given the row's id since.
    is_superseded: bool,
}

impl Identity {
    pub fn of(ledger: &Ledger, post: &PostId) -> Self {
        Self { is_superseded: ledger.successor(post).is_some(), ..Self::of_history(ledger.history(post)) }
    }

    /// Of the row as last proved, without any drift: a look-alike's drift would vouch for the look-alike.
    pub fn as_bound(binding: &Binding) -> Self {
        let mut identity = Self { origin: binding.origin.clone(), ..Self::default() };
        identity.add([&binding.stored]);
        identity
    }

    fn of_history(history: &History) -> Self {
        let mut identity =
            Self { origin: history.binding().and_then(|it| it.origin.clone()), ..Self::default() };
        for binding in history.decisions().iter().flat_map(|decision| &decision.binding) {
            identity.add([&binding.stored, &binding.found_as]);
        }
        for filed in history.records() {
            match &filed.record {
                Record::Operation(it) => identity.add([&it.sent, &it.stored]),
                Record::Observation(it) => identity.add([&it.binding.stored, &it.binding.found_as]),
                // In format 1, a stranger's row was recorded as drift in all three fields.
                Record::Finding(it) if it.evidence.reason == Reason::Drift => {
                    if it.format > 1 || !TELLING.iter().all(|field| it.evidence.seen.has(field)) {
                        identity.add([&it.evidence.seen]);
                    }
                }
                Record::Finding(_) | Record::Review(_) => {}
            }
        }
        identity
    }

    fn add<const N: usize>(&mut self, versions: [&Marks; N]) {
        for telling in versions.into_iter().flat_map(telling_marks) {
            if !self.known.contains(&telling) {
                self.known.push(telling);
            }
        }
    }

    /// Takes in a version that no record has, such as the file's.
    pub fn with(mut self, version: &Marks) -> Self {
        self.add([version]);
        self
    }

    /// How many of its slug, title and body the row shares with the post. The plugin's stamp counts for all.
    pub fn shared_with(&self, row: &Row) -> usize {
        match self.origin.is_some() && self.origin == row.stamp() {
            true => TELLING.len(),
            false => telling_marks(&row.marks).filter(|mark| self.known.contains(mark)).count(),
        }
    }

    /// Whether the row has more than a body to show that it is the post's.
    pub fn is_named_by(&self, row: &Row) -> bool {
        let named = Row { marks: row.marks.only(&[Field::Slug, Field::Title]), ..row.clone() };
        !self.is_foreign(&named)
    }

    /// The row must have been read with its slug, title and body.
    pub fn is_foreign(&self, row: &Row) -> bool {
        match (&self.origin, &row.origin) {
            _ if self.is_superseded => true,
            (Some(ours), Some(stamped)) => **ours != **stamped,
            // A post that was bound with none of the three has nothing to be known by.
            _ => !self.known.is_empty() && !telling_marks(&row.marks).any(|mark| self.known.contains(&mark)),
        }
    }
}

/// Rows by their slugs, titles, bodies and stamps, so that a post is not compared with every one.
pub struct RowIndex<'a>(BTreeMap<String, Vec<&'a Row>>);

impl<'a> RowIndex<'a> {
    pub fn of(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let mut index = BTreeMap::<_, Vec<_>>::new();
        for row in rows {
            let marks = telling_marks(&row.marks).map(|(_, mark)| mark.text().to_owned());
            marks
                .chain(row.stamp().map(|it| it.to_string()))
                .for_each(|key| index.entry(key).or_default().push(row));
        }
        Self(index)
    }

    /// The rows that share anything with the post, by id.
    pub fn like(&self, identity: &Identity) -> BTreeMap<RowId, &'a Row> {
        let keys = identity.known.iter().map(|(_, mark)| mark.text()).chain(identity.origin.as_deref());
        let rows = keys.filter_map(|key| self.0.get(key)).flatten();
        rows.filter(|row| identity.shared_with(row) > 0).map(|&row| (row.id, row)).collect()
    }
}

/// Being empty is nothing that two rows share, and the trash's mark on a slug is not part of it.
fn telling_marks(marks: &Marks) -> impl Iterator<Item = (Field, Mark)> {
    let telling =
        marks.iter().filter(|(field, mark)| TELLING.contains(field) && matches!(mark, Mark::Value(_)));
    telling.map(|(field, mark)| (field.clone(), Mark::parse(field, slug::untrashed(mark.text()))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::{marks, row};

    fn tea() -> Identity {
        let mut identity = Identity::default();
        identity.add([&marks("slug=tea title=a content="), &marks("title=b")]);
        identity
    }

    #[test]
    fn a_row_that_shares_nothing_with_any_version_is_foreign() {
        for (seen, is_foreign) in [
            ("slug=tea title=x content=y", false),
            ("slug=tea__trashed title=x content=y", false),
            ("slug=memo title=a content=y", false),
            ("slug=memo title=b content=y", false),
            ("slug=memo title=x content=y", true),
            ("slug=memo title=x content=", true),
            ("slug=a title=tea content=b", true),
        ] {
            assert_eq!(tea().is_foreign(&row(7, seen)), is_foreign, "{seen}");
        }
    }

    #[test]
    fn the_plugins_stamp_decides_where_both_sides_have_it() {
        let stamped = Identity { origin: Some("op1".into()), ..tea() };
        for (origin, seen, is_foreign) in [
            (Some("op1"), "slug=memo title=x content=y", false),
            (Some(""), "slug=tea title=a", true),
            (Some("op2"), "slug=tea title=a", true),
            (None, "slug=tea title=a", false),
        ] {
            let row = Row { origin: origin.map(str::to_owned), ..row(7, seen) };
            assert_eq!(stamped.is_foreign(&row), is_foreign, "{origin:?} {seen}");
        }
    }
}
