//! Where records live, and their text.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::decision::Decision;
use super::reader;
use super::record::{FORMAT, Record};
use crate::support::files::is_device;
use crate::support::hash::digest;
use crate::support::problem::{Problem, Result, line_at};

pub const ROOT: &str = "ledger";
pub const MAX_BYTES: u64 = 1 << 20;
const DECISIONS: &str = "decisions";

/// A post's id as the start of a file name that is safe on every system.
pub fn stem(post: &str) -> String {
    const MAX_STEM_BYTES: usize = 100;
    let is_safe = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '_');
    if !post.is_empty() && post.len() <= MAX_STEM_BYTES && post.chars().all(is_safe) && !is_device(post) {
        return post.to_owned();
    }
    let readable: String = post.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
    format!("{}+{}", &readable[..readable.floor_char_boundary(MAX_STEM_BYTES)], &digest(post)[..10])
}

pub fn record_path(site: &str, folder: u32, number: u32, record: &Record) -> String {
    format!("{ROOT}/{site}/{folder:04}/{}.{number}.{}.toml", stem(record.post()), record.kind_name())
}

/// Sharded by hash, since decisions arrive from branches that cannot see one another.
pub fn decision_path(site: &str, decision: &Decision) -> String {
    let Decision { id, post, action, .. } = decision;
    format!(
        "{ROOT}/{site}/{DECISIONS}/{}/{}.{id}.{}.toml",
        &digest(id.as_str())[..2],
        stem(post),
        action.name()
    )
}

/// What a path in the ledger says of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    pub site: &'a str,
    pub folder: &'a str,
    pub stem: &'a str,
    /// A runner's record's place in its post's history.
    pub number: Option<u32>,
    kind: &'a str,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Parsed {
    Record(u32, Record),
    Decision(Box<Decision>),
}

impl<'a> Name<'a> {
    /// `None` for what is not meant as a record, such as a README.
    pub fn of(path: &'a str) -> Option<Self> {
        let (site, below) = path.strip_prefix(ROOT)?.strip_prefix('/')?.split_once('/')?;
        let (folder, name) = below.strip_suffix(".toml")?.rsplit_once('/').unwrap_or(("", below));
        let mut parts = name.split('.');
        let (stem, number, kind) = (parts.next()?, parts.next(), parts.next());
        Some(Self {
            site,
            folder,
            stem,
            number: number.and_then(|n| n.parse().ok()),
            kind: kind.unwrap_or(""),
        })
    }

    pub fn is_decision(&self) -> bool {
        self.folder.starts_with(DECISIONS)
    }

    pub fn parse(&self, text: &str) -> Result<Parsed> {
        let parsed = match (self.is_decision(), self.number, self.kind) {
            (true, ..) => Parsed::Decision(typed(text)?),
            (_, None, _) => return Err(Problem::new("this is not the name of a record")),
            (_, Some(number), "finding") => Parsed::Record(number, Record::Finding(typed(text)?)),
            (_, Some(number), "observation") => Parsed::Record(number, Record::Observation(typed(text)?)),
            (_, Some(number), "review") => Parsed::Record(number, Record::Review(typed(text)?)),
            (_, Some(number), _) => Parsed::Record(number, Record::Operation(typed(text)?)),
        };
        let (format, post) = match &parsed {
            Parsed::Decision(decision) => (decision.format, decision.post.as_str()),
            Parsed::Record(_, Record::Operation(operation)) if operation.attempts.is_empty() => {
                return Err(Problem::new("the operation has no attempt"));
            }
            Parsed::Record(_, Record::Operation(record)) => (record.format, record.post.as_str()),
            Parsed::Record(_, Record::Review(record)) => (record.format, record.post.as_str()),
            Parsed::Record(_, Record::Finding(record)) => (record.format, record.post.as_str()),
            Parsed::Record(_, Record::Observation(record)) => (record.format, record.post.as_str()),
        };
        if !(1..=FORMAT).contains(&format) {
            return Err(other_format(format.into()));
        }
        if stem(post) != self.stem {
            return Err(Problem::new(format!("the record is of post `{post}`, but is not named after it")));
        }
        Ok(parsed)
    }
}

/// A record or a decision as plain TOML.
pub fn facts(text: &str) -> Option<toml::Table> {
    reader::read(text).ok()
}

fn typed<T: DeserializeOwned>(text: &str) -> Result<T> {
    reader::read(text).map_err(|error| {
        let format = text.parse::<toml::Table>().ok().and_then(|table| table.get("format")?.as_integer());
        match format {
            Some(format) if !(1..=FORMAT.into()).contains(&format) => other_format(format),
            _ => Problem::new(format!("unreadable record: {error}"))
                .at_line(line_at(text, error.offset.unwrap_or(0))),
        }
    })
}

fn other_format(format: i64) -> Problem {
    Problem::new(format!("the record has format {format}, and this slotpress reads formats 1 to {FORMAT}"))
        .hint("upgrade slotpress: a newer version wrote it")
}

pub fn text(record: &impl Serialize) -> String {
    toml::to_string(record).expect("records hold only what TOML can express")
}

pub fn record_text(record: &Record) -> String {
    match record {
        Record::Operation(operation) => text(operation),
        Record::Finding(finding) => text(finding),
        Record::Observation(observation) => text(observation),
        Record::Review(review) => text(review),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_are_safe_and_distinct() {
        assert_eq!(stem("2027-03-05-tea"), "2027-03-05-tea");
        let ids =
            ["a.b", "a-b", "a/b", "A-b", "../..", "nul", "com1", "茶", &"x".repeat(300), &"x".repeat(301)];
        let stems: std::collections::BTreeSet<_> = ids.iter().map(|id| stem(id).to_lowercase()).collect();
        assert_eq!(stems.len(), ids.len());
        assert!(stems.iter().all(|stem| stem.len() < 120 && !stem.contains(['.', '/']) && stem != "nul"));
    }

    #[test]
    fn a_newer_format_is_named_as_such() {
        let name = Name::of("ledger/blog/0001/tea.1.create.toml").unwrap();
        assert!(name.parse("format = 3\nnovel = true").unwrap_err().cause.contains("format 3"));
        assert_eq!(name.parse("format = 1\n<<<<<<<").unwrap_err().line, Some(2));
        assert_eq!(Name::of("ledger/README.md"), None);
    }
}
