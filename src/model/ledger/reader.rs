//! Reads a record's TOML into its serde type.
//!
//! toml-spanner parses records five times as fast as the toml crate, but does not speak serde.

use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use toml_spanner::{Arena, Item, Value};

#[derive(Debug)]
pub struct Unreadable {
    pub cause: String,
    /// Of the innermost value at fault.
    pub offset: Option<usize>,
}

pub fn read<T: DeserializeOwned>(text: &str) -> Result<T, Unreadable> {
    let arena = Arena::new();
    let document = toml_spanner::parse(text, &arena).map_err(|error| Unreadable {
        cause: error.message(text),
        offset: Some(error.span().range().start),
    })?;
    T::deserialize(Node(document.table().as_item()))
}

struct Node<'a, 'de>(&'a Item<'de>);

impl Node<'_, '_> {
    fn place(&self, error: Unreadable) -> Unreadable {
        Unreadable { offset: error.offset.or(Some(self.0.span().range().start)), ..error }
    }
}

impl<'de> Deserializer<'de> for Node<'_, 'de> {
    type Error = Unreadable;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        let visited = match (self.0.value(), self.0.as_i64()) {
            (Value::String(text), _) => visitor.visit_borrowed_str(text),
            (Value::Boolean(is_so), _) => visitor.visit_bool(*is_so),
            (_, Some(number)) => visitor.visit_i64(number),
            (Value::Array(items), _) => visitor.visit_seq(SeqDeserializer::new(items.into_iter().map(Node))),
            (Value::Table(table), _) => visitor
                .visit_map(MapDeserializer::new(table.into_iter().map(|(key, item)| (key.name, Node(item))))),
            _ => Err(de::Error::custom("expected text in quotes, a whole number, true, a list or a table")),
        };
        visited.map_err(|error| self.place(error))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        visitor.visit_some(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Unreadable> {
        let Some(name) = self.0.as_str() else { return self.deserialize_any(visitor) };
        visitor.visit_enum(name.into_deserializer()).map_err(|error| self.place(error))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct identifier
    }
}

impl<'de> IntoDeserializer<'de, Unreadable> for Node<'_, 'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl de::Error for Unreadable {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self { cause: cause.to_string(), offset: None }
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Unreadable {}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::model::fields::{Field, Marks};
    use crate::model::ids::RowId;
    use crate::model::ledger::{Candidate, Evidence, Reason, file};
    use crate::support::problem::line_at;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn what_the_toml_crate_writes_reads_back(
            [key, text] in prop::array::uniform2("(?s)(.|['\"\\\\\r\n\t\0\x7f#=.]){0,20}"),
            id in 0..=i64::MAX as u64,
        ) {
            let (field, mut seen) = (Field::meta(&key), Marks::default());
            seen.set_text(&field, &text);
            let candidates = vec![Candidate { id: RowId(id), slug: text.clone(), status_name: key, differs: vec![field] }];
            let evidence = Evidence { detail: Some(text), seen, candidates, ..Evidence::new(Reason::Drift) };
            prop_assert_eq!(read::<Evidence>(&file::text(&evidence)).unwrap(), evidence);
        }
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (text, line, words) in [
            ("reason = 'drift'\nreason = 'stray'", 2, "defined multiple times"),
            ("\nreason = 'whim'", 2, "unknown variant `whim`"),
            ("reason = 'drift'\n\ndetail = 1.5", 3, "text in quotes"),
            ("reason = 'drift'\n[[candidate]]\nid = -1", 3, "expected u64"),
            ("reason = 'drift'\n[[candidate]]\nid = 1", 2, "missing field `slug`"),
            ("reason = 'drift'\nmood = 'fine'", 1, "unknown field `mood`"),
        ] {
            let Unreadable { cause, offset } = read::<Evidence>(text).unwrap_err();
            assert!(cause.contains(words), "{cause}");
            assert_eq!(line_at(text, offset.unwrap()), line, "{cause}");
        }
    }
}
