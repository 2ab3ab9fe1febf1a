//! Reads YAML and TOML into one kind of tree, for front matter and the config. Each member knows its line, for
//! messages, and keeps its text as it was written.

mod toml;
mod yaml;

use std::cell::OnceCell;

pub use self::toml::parse as parse_toml;
pub use self::yaml::parse as parse_yaml;
use crate::support::problem::{Problem, Result};

/// The deepest nesting of lists and maps.
pub const MAX_DEPTH: usize = 32;

/// A key with its value. A list's items have no key.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub key: String,
    pub line: usize,
    pub value: Value,
    /// YAML took part of the line for a comment, a tag or an anchor, as in `title: Issue #5`, so the value
    /// may be less than the author meant.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Text without quotes. The code that asks for the key decides whether it is a word, a number or a date.
    Bare(String),
    Quoted(String),
    List(Vec<Member>),
    Map(Vec<Member>),
}

impl Member {
    fn new(key: String, line: usize, value: Value) -> Self {
        Self { key, line, value, is_cut: false }
    }

    pub fn problem(&self, cause: impl Into<String>) -> Problem {
        Problem::new(cause).at_line(self.line)
    }

    /// An error that says what the key takes. It leaves the value out, since that may be a secret.
    pub fn must_be(&self, what: &str) -> Problem {
        self.problem(format!("`{}` must be {what}", self.key))
    }

    pub fn is_empty(&self) -> bool {
        match &self.value {
            Value::Bare(text) => matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL"),
            Value::Quoted(text) => text.trim().is_empty(),
            Value::List(fields) | Value::Map(fields) => fields.is_empty(),
        }
    }

    /// The trimmed text of a value that is not a list or a map.
    pub fn scalar(&self) -> Option<&str> {
        match &self.value {
            Value::Bare(text) | Value::Quoted(text) => Some(text.trim()),
            Value::List(_) | Value::Map(_) => None,
        }
    }

    pub fn text(&self) -> Result<&str> {
        self.scalar().ok_or_else(|| {
            self.must_be("one piece of text").hint("if it starts with `[` or `{`, put it in quotes")
        })
    }

    /// The value as yes or no, in any of YAML's spellings; `None` if it is neither.
    pub fn flag(&self) -> Option<bool> {
        match self.scalar()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "y" | "on" | "1" => Some(true),
            "false" | "no" | "n" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// A list's items; anything else is a list of one.
    pub fn items(&self) -> impl Iterator<Item = &Member> {
        let items = match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        };
        items.iter().filter(|item| !item.is_empty())
    }

    pub fn map(&self) -> Option<&[Member]> {
        match &self.value {
            Value::Map(fields) => Some(fields),
            _ => None,
        }
    }

    /// The member's own text or, if it is a map, the text of the first of `keys` that has a value.
    pub fn scalar_or(&self, keys: &[&str]) -> Option<&str> {
        let Some(fields) = self.map() else { return self.scalar() };
        let named =
            |key| fields.iter().find(|member| member.key.eq_ignore_ascii_case(key) && !member.is_empty());
        keys.iter().find_map(|key| named(key)?.scalar())
    }
}

fn too_deep(line: usize) -> Problem {
    Problem::new(format!("lists and maps are nested deeper than the limit of {MAX_DEPTH}")).at_line(line)
}

/// Turns byte offsets into line numbers. The text is scanned once, at the first question.
pub struct Lines<'a> {
    text: &'a str,
    ends: OnceCell<Vec<usize>>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, ends: OnceCell::new() }
    }

    pub fn at(&self, offset: usize) -> usize {
        let ends = self.ends.get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect());
        1 + ends.partition_point(|&end| end < offset)
    }
}

/// The candidate that `word` is most likely a misspelling of, if any is near enough.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let slips = 1 + word.len() / 5;
    let similar = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(word.len()) <= slips);
    let scored = similar.map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate));
    scored.filter(|&(distance, _)| distance <= slips).min().map(|(_, candidate)| candidate)
}

/// A hint that names the likeliest of `choices`, or else all of them.
pub fn suggest(word: &str, choices: &[&str]) -> String {
    match closest(word, choices.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None => format!("use one of: {}", choices.join(", ")),
    }
}

/// Refuses what an unfinished merge leaves behind, which a parser would only call bad syntax.
fn refuse_conflict(text: &str) -> Result<()> {
    match text.lines().position(|line| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>")) {
        Some(index) => Err(Problem::new("a merge conflict is not resolved")
            .at_line(index + 1)
            .hint("keep one side and delete the marker lines")),
        None => Ok(()),
    }
}
