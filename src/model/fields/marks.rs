//! A small map from fields to marks.

use std::fmt;

use compact_str::CompactString;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Values, mark};

/// A mark for each field. A field that is not listed has the empty mark.
///
/// Sorted by field. A large ledger has 100,000 of these, which tree maps would make three times as big.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks(Vec<(CompactString, CompactString)>);

impl Marks {
    pub fn of(values: &Values) -> Self {
        values.iter().map(|(field, value)| (field.as_str(), mark(field, value))).collect()
    }

    pub fn get(&self, field: &str) -> &str {
        self.iter().find(|&(known, _)| known == field).map_or("", |(_, mark)| mark)
    }

    pub fn has(&self, field: &str) -> bool {
        self.fields().any(|known| known == field)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn set(&mut self, field: &str, mark: impl AsRef<str>) {
        match self.0.binary_search_by(|(known, _)| known.as_str().cmp(field)) {
            Ok(index) => self.0[index].1 = mark.as_ref().into(),
            Err(index) => self.0.insert(index, (field.into(), mark.as_ref().into())),
        }
    }

    pub fn remove(&mut self, field: &str) {
        self.0.retain(|(known, _)| known != field);
    }

    /// Takes over the other's marks, and drops the fields that it has as empty.
    pub fn update(&mut self, other: &Self) {
        self.0.reserve_exact(other.0.len().saturating_sub(self.0.len()));
        for (field, mark) in other.iter() {
            if mark.is_empty() { self.remove(field) } else { self.set(field, mark) }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(field, mark)| (field.as_str(), mark.as_str()))
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(field, _)| field)
    }

    pub fn without_empty(mut self) -> Self {
        self.0.retain(|(_, mark)| !mark.is_empty());
        self
    }

    /// The marks of exactly these fields, empty ones too.
    pub fn only<'a>(&self, fields: impl IntoIterator<Item = &'a str>) -> Self {
        fields.into_iter().map(|field| (field, self.get(field))).collect()
    }
}

impl<'a, M: AsRef<str>> FromIterator<(&'a str, M)> for Marks {
    fn from_iter<I: IntoIterator<Item = (&'a str, M)>>(pairs: I) -> Self {
        let mut marks = Self::default();
        pairs.into_iter().for_each(|(field, mark)| marks.set(field, mark));
        marks
    }
}

impl Serialize for Marks {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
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
        while let Some(pair) = table.next_entry()? {
            self.0.push(pair);
        }
        self.0.sort_unstable();
        Ok(self)
    }
}
