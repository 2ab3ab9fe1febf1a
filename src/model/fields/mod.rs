//! The fields of a post that slotpress manages, and the marks by which the ledger remembers their values.
//!
//! `table` describes each field once. Reading files, hashing, sending, drift, `import`, `pull` and `plan`
//! all work from that description.

mod body_marks;
mod date;
pub mod entities;
mod mark;
mod marks;
mod notation;
mod seo;
mod status;
mod table;

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub use date::{parse_rest_date, rest_date};
pub use mark::Mark;
pub use marks::Marks;
pub use notation::{Notation, plain_text};
pub use seo::Seo;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;
pub use status::Status;
use strum::IntoEnumIterator;
pub use table::{Compare, Description, Watch};

/// A large ledger holds 700,000 of these, so a name is behind a thin pointer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Title,
    Content,
    Excerpt,
    Slug,
    Status,
    Date,
    Author,
    Parent,
    Image,
    Tags,
    Categories,
    /// The terms of the custom taxonomy with this name.
    Terms(Arc<String>),
    /// The meta field with this key.
    Meta(Arc<String>),
    Seo(Seo),
    /// The field of Advanced Custom Fields with this name.
    Acf(Arc<String>),
    Setting(Setting),
}

/// A field that is one key of front matter, sent with no look-up. Its row in `table` is all the code it needs.
///
/// Content hashes list settings in this order, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter)]
pub enum Setting {
    Sticky,
    Template,
    Comments,
    Pings,
    MenuOrder,
    Format,
}

pub type Fields = BTreeSet<Field>;

/// Fields' values as the REST API spells them.
pub type Values = BTreeMap<Field, Value>;

impl Field {
    /// Every field but the custom taxonomies and the kinds of meta, in the order in which `import` writes their keys.
    pub fn built_in() -> impl Iterator<Item = Self> {
        let before_settings = [Self::Title, Self::Slug, Self::Date, Self::Author, Self::Excerpt, Self::Image];
        let after_settings = [Self::Categories, Self::Tags, Self::Parent, Self::Status, Self::Content];
        before_settings.into_iter().chain(Setting::iter().map(Self::Setting)).chain(after_settings)
    }

    pub fn all_seo() -> impl Iterator<Item = Self> {
        Seo::iter().map(Self::Seo)
    }

    pub fn always_watched() -> impl Iterator<Item = Self> {
        Self::built_in().filter(|field| field.describe().watch == Watch::Always)
    }

    /// The field that holds a post's terms of this taxonomy, named as in front matter.
    pub fn of_taxonomy(taxonomy: &str) -> Self {
        match taxonomy {
            "tags" => Self::Tags,
            "categories" => Self::Categories,
            custom => Self::Terms(custom.to_owned().into()),
        }
    }

    pub fn meta(key: &str) -> Self {
        Self::Meta(key.to_owned().into())
    }

    pub fn acf(name: &str) -> Self {
        Self::Acf(name.to_owned().into())
    }

    /// The taxonomy whose terms this field holds, named as in front matter.
    pub fn taxonomy(&self) -> Option<&str> {
        match self {
            Self::Tags | Self::Categories => Some(self.describe().name),
            Self::Terms(custom) => Some(custom),
            _ => None,
        }
    }

    pub fn is_html(&self) -> bool {
        self.describe().compare == Compare::Html
    }

    /// Whether WordPress keeps it as post meta, which it saves after the row.
    pub fn is_meta(&self) -> bool {
        matches!(self, Self::Meta(_) | Self::Seo(_) | Self::Acf(_))
    }

    pub fn is_seo(&self) -> bool {
        matches!(self, Self::Seo(_))
    }

    /// Whether its value is somebody's words, of which the ledger keeps only a hash.
    pub fn is_prose(&self) -> bool {
        self.is_html() || self.is_meta()
    }

    /// Its name in the ledger, and the taxonomy or meta key that follows that after a dot.
    pub fn name_parts(&self) -> (&'static str, Option<&str>) {
        match self {
            Self::Terms(own) | Self::Meta(own) | Self::Acf(own) => (self.describe().name, Some(own)),
            Self::Seo(key) => (self.describe().name, Some(key.name())),
            _ => (self.describe().name, None),
        }
    }
}

impl Setting {
    pub fn describe(self) -> &'static Description {
        Field::Setting(self).describe()
    }
}

/// The fields' names, separated by commas, for a message.
pub fn listed<'a>(fields: impl IntoIterator<Item = &'a Field>) -> String {
    Vec::from_iter(fields.into_iter().map(Field::to_string)).join(", ")
}

/// By name, which is the order of fields in records and messages.
impl Ord for Field {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name_parts().cmp(&other.name_parts())
    }
}

impl PartialOrd for Field {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name_parts() {
            (name, None) => f.write_str(name),
            (family, Some(own)) => write!(f, "{family}.{own}"),
        }
    }
}

impl FromStr for Field {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let field = match name.split_once('.') {
            Some(("terms", taxonomy)) => Some(Self::Terms(taxonomy.to_owned().into())),
            Some(("meta", key)) => Some(Self::meta(key)),
            Some(("seo", key)) => key.parse().ok().map(Self::Seo),
            Some(("acf", name)) => Some(Self::acf(name)),
            _ => Self::built_in().find(|field| field.describe().name == name),
        };
        field.ok_or_else(|| format!("a post has no field `{name}`"))
    }
}

impl Serialize for Field {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Field {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        compact_str::CompactString::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_is_read_back_from_its_name_and_sorts_by_it() {
        let named = [Field::meta("a.b"), Field::of_taxonomy("genre"), Field::acf("price")];
        let mut fields = Vec::from_iter(Field::built_in().chain(Field::all_seo()).chain(named));
        fields.sort();
        let names = Vec::from_iter(fields.iter().map(Field::to_string));
        assert!(names.is_sorted_by(|a, b| a < b), "{names:?}");
        assert_eq!(Vec::from_iter(names.iter().map(|name| name.parse::<Field>().unwrap())), fields);
        assert!("mood".parse::<Field>().is_err());
    }

    #[test]
    fn every_setting_has_a_key_and_a_notation() {
        for setting in Setting::iter() {
            let Description { keys, notation, .. } = setting.describe();
            assert!(!keys.is_empty() && *notation != Notation::Own, "{setting:?}");
        }
    }
}
