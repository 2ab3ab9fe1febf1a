//! A small map from fields to marks.

use std::fmt;

use compact_str::CompactString;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Field, Mark, Status, Values};
use crate::model::ids::RowId;

/// A mark for each field. A field that is not listed counts as [`Mark::Unset`].
///
/// Sorted by field. A large ledger has 100,000 of these, which tree maps would make three times as big.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Marks(Vec<(Field, Mark)>);

impl Marks {
    pub fn of(values: &Values) -> Self {
        Self(values.iter().map(|(field, value)| (field.clone(), Mark::of(field, value))).collect())
    }

    pub fn get(&self, field: &Field) -> &Mark {
        self.iter().find(|&(known, _)| known == field).map_or(&Mark::Unset, |(_, mark)| mark)
    }

    /// Whether the field is listed, even as not set.
    pub fn has(&self, field: &Field) -> bool {
        self.fields().any(|known| known == field)
    }

    /// Among a row's marks: whether the site gives no access to the field, which is then not compared.
    pub fn hides(&self, field: &Field) -> bool {
        field.is_seo() && !self.has(field)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn status(&self) -> Status {
        Status::named(self.get(&Field::Status).text())
    }

    pub fn slug(&self) -> &str {
        self.get(&Field::Slug).text()
    }

    pub fn parent(&self) -> Option<RowId> {
        self.get(&Field::Parent).ids().next()
    }

    pub fn set(&mut self, field: &Field, mark: Mark) {
        match self.0.binary_search_by(|(known, _)| known.cmp(field)) {
            Ok(index) => self.0[index].1 = mark,
            Err(index) => self.0.insert(index, (field.clone(), mark)),
        }
    }

    /// Sets a mark that is spelled as in the ledger.
    pub fn set_text(&mut self, field: &Field, text: &str) {
        self.set(field, Mark::parse(field, text));
    }

    pub fn remove(&mut self, field: &Field) {
        self.0.retain(|(known, _)| known != field);
    }

    /// Takes over the other's marks, and drops the fields that it lists as not set.
    pub fn update(&mut self, other: &Self) {
        self.0.reserve_exact(other.0.len().saturating_sub(self.0.len()));
        for (field, mark) in other.iter() {
            if mark.is_set() { self.set(field, mark.clone()) } else { self.remove(field) }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Field, &Mark)> + Clone {
        self.0.iter().map(|(field, mark)| (field, mark))
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> + Clone {
        self.iter().map(|(field, _)| field)
    }

    pub fn without_unset(mut self) -> Self {
        self.0.retain(|(_, mark)| mark.is_set());
        self
    }

    /// The marks of exactly these fields, set or not.
    pub fn only<'a>(&self, fields: impl IntoIterator<Item = &'a Field>) -> Self {
        fields.into_iter().map(|field| (field, self.get(field))).collect()
    }
}

impl<'a, 'b> FromIterator<(&'a Field, &'b Mark)> for Marks {
    fn from_iter<I: IntoIterator<Item = (&'a Field, &'b Mark)>>(pairs: I) -> Self {
        let mut marks = Self::default();
        pairs.into_iter().for_each(|(field, mark)| marks.set(field, mark.clone()));
        marks
    }
}

impl fmt::Debug for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter().map(|(field, mark)| (field, mark.to_string()))).finish()
    }
}

impl Serialize for Marks {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(field, mark)| (field, mark.to_string())))
    }
}

impl<'de> Deserialize<'de> for Marks {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Marks {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a table of marks")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut table: A) -> Result<Self, A::Error> {
        self.0.reserve_exact(table.size_hint().unwrap_or(0));
        while let Some((field, text)) = table.next_entry::<Field, CompactString>()? {
            let mark = Mark::parse(&field, &text);
            self.0.push((field, mark));
        }
        self.0.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Ok(self)
    }
}
