//! The `authors` table: which of the site's users each name in front matter stands for.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use crate::model::document::Member;
use crate::support::files::composed;
use crate::support::problem::Result;

const EXAMPLE: &str = "write `authors = { \"Ann Lee\" = \"ann\", \"*\" = \"editor\" }`";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AuthorMap {
    /// Each name as the config spells it, and its user, under the folded name.
    named: BTreeMap<String, (String, String)>,
    /// The user for the names that the site lacks.
    fallback: Option<String>,
}

/// What the config says of one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mapping {
    /// It stands for this user.
    User(String),
    /// It stands for this user if the site has nobody of that name.
    Fallback(String),
}

fn folded(name: &str) -> String {
    composed(&Vec::from_iter(name.split_whitespace()).join(" ")).to_lowercase()
}

impl AuthorMap {
    pub(super) fn read(member: &Member) -> Result<Self> {
        let mut map = Self::default();
        for entry in member.map().ok_or_else(|| member.must_be("a table").hint(EXAMPLE))? {
            let user = entry.scalar().filter(|user| !user.is_empty() && !user.contains(char::is_control));
            let user = user.ok_or_else(|| entry.must_be("the login of one user").hint(EXAMPLE))?.to_owned();
            if map.insert(&entry.key, user).is_some() {
                return Err(entry
                    .problem(format!("the author `{}` is named twice", entry.key))
                    .hint("keep one: case and spacing make no difference"));
            }
        }
        Ok(map)
    }

    /// Gives the user that the name had before. `*` is the fallback.
    pub fn insert(&mut self, name: &str, user: String) -> Option<String> {
        match name {
            "*" => self.fallback.replace(user),
            _ => self.named.insert(folded(name), (name.trim().into(), user)).map(|(_, before)| before),
        }
    }

    pub fn of(&self, name: &str) -> Option<Mapping> {
        let named = self.named.get(&folded(name)).map(|(_, user)| Mapping::User(user.clone()));
        named.or_else(|| self.fallback.clone().map(Mapping::Fallback))
    }

    /// Each name with its user, without the fallback.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.named.values().map(|(name, user)| (name.as_str(), user.as_str()))
    }
}

/// The entries as the config would spell them, between its braces.
impl fmt::Display for AuthorMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.entries().chain(self.fallback.as_deref().map(|user| ("*", user)));
        // JSON's escapes are TOML's too.
        let entries = entries.map(|(name, user)| format!("{} = {}", Value::from(name), Value::from(user)));
        f.write_str(&Vec::from_iter(entries).join(", "))
    }
}

impl Mapping {
    /// The user, unless that depends on the site.
    pub fn user(&self) -> Option<&str> {
        match self {
            Self::User(user) => Some(user),
            Self::Fallback(_) => None,
        }
    }
}
