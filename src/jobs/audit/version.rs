//! One version of a ledger file, and the rule between versions: a record only gains facts, and a
//! decision never changes.

use std::fmt;

use toml::Table;

use crate::model::ledger::file::{self, MAX_BYTES, Name, Parsed};
use crate::model::ledger::restore::lost_key;
use crate::model::ledger::{Operation, Record};
use crate::support::files::{Files, decode_text};

/// One version of a file that parses as a record or a decision. Any other file holds no facts.
#[derive(Clone, Debug)]
pub struct FileVersion {
    pub parsed: Parsed,
    /// The file as plain TOML, so that every key is compared, even one that this release does not know.
    facts: Table,
}

/// How a change made a ledger file lose facts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Harm {
    Removed,
    Garbled,
    /// The key of the first fact that differs.
    Changed(String),
}

/// What stands at a ledger file's path after a change.
#[derive(Clone, Copy)]
pub enum Successor<'a> {
    Readable(&'a FileVersion),
    /// A file that is neither a record nor a decision.
    Garbled,
    Missing,
}

impl<'a> Successor<'a> {
    /// `file` is whatever is at the path, and `version` is what it parsed as.
    pub fn of<File>(version: Option<&'a FileVersion>, file: Option<File>) -> Self {
        match (version, file) {
            (Some(version), _) => Self::Readable(version),
            (None, Some(_)) => Self::Garbled,
            (None, None) => Self::Missing,
        }
    }
}

impl FileVersion {
    pub fn parse(path: &str, bytes: &[u8]) -> Option<Self> {
        let name = Name::of(path).filter(|_| bytes.len() as u64 <= MAX_BYTES)?;
        let text = decode_text(bytes).ok()?;
        Some(Self { parsed: name.parse(&text).ok()?, facts: file::facts(&text)? })
    }

    pub fn read(files: &dyn Files, path: &str) -> Option<Self> {
        Self::parse(path, &files.read(path, MAX_BYTES).ok()?)
    }

    pub fn post(&self) -> &str {
        match &self.parsed {
            Parsed::Record(_, record) => record.post(),
            Parsed::Decision(decision) => &decision.post,
        }
    }

    pub fn id(&self) -> &str {
        match &self.parsed {
            Parsed::Record(_, record) => record.id(),
            Parsed::Decision(decision) => &decision.id,
        }
    }

    pub fn operation(&self) -> Option<&Operation> {
        match &self.parsed {
            Parsed::Record(_, Record::Operation(operation)) => Some(operation),
            _ => None,
        }
    }

    pub fn is_decision(&self) -> bool {
        matches!(self.parsed, Parsed::Decision(_))
    }

    /// Names the file in a message, as in "the create record of `tea`".
    pub fn title(&self) -> String {
        match &self.parsed {
            Parsed::Record(_, record) => format!("the {} record of `{}`", record.kind_name(), record.post()),
            Parsed::Decision(it) => format!("the {} decision on `{}`", it.action.name(), it.post),
        }
    }

    /// What is lost when `later` takes this version's place.
    pub fn harm(&self, later: Successor) -> Option<Harm> {
        let later = match later {
            Successor::Readable(version) => version,
            Successor::Garbled => return Some(Harm::Garbled),
            Successor::Missing => return Some(Harm::Removed),
        };
        let gained = || lost_key(&later.facts, &self.facts);
        lost_key(&self.facts, &later.facts).or_else(|| self.is_decision().then(gained)?).map(Harm::Changed)
    }

    /// Whether `later` still has every fact of this version.
    pub fn is_preserved_in(&self, later: Option<&Self>) -> bool {
        later.is_some_and(|later| self.harm(Successor::Readable(later)).is_none())
    }
}

/// Versions are equal if they have the same facts, however those are spelt.
impl PartialEq for FileVersion {
    fn eq(&self, other: &Self) -> bool {
        self.facts == other.facts
    }
}

/// The rest of a sentence that starts with [`FileVersion::title`].
impl fmt::Display for Harm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Removed => f.write_str("was removed"),
            Self::Garbled => f.write_str("was made unreadable"),
            Self::Changed(key) => write!(f, "was rewritten: `{key}` is not as it was"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FINDING: &str = "ledger/blog/0001/tea.2.finding.toml";
    const FOUND: &str = "format = 1\nfinding = 'f'\npost = 'tea'\nafter = 'a'\nagent = 'ci'\n\
        at = '2027-01-01T00:00:00Z'\n[evidence]\nreason = 'stray'\n\
        [[evidence.candidate]]\nid = 7\nslug = 'tea-2'\nstatus = 'draft'\n";
    const HOLD: &str = "ledger/blog/decisions/00/tea.d.hold.toml";
    const HELD: &str =
        "format = 1\ndecision = 'd'\naction = 'hold'\npost = 'tea'\nby = 'x'\nat = '2027-01-01T00:00:00Z'\n";

    fn harm(path: &str, old: &str, new: &str) -> Option<Harm> {
        FileVersion::parse(path, old.as_bytes())
            .unwrap()
            .harm(Successor::of(FileVersion::parse(path, new.as_bytes()).as_ref(), Some(new)))
    }

    fn changed(key: &str) -> Option<Harm> {
        Some(Harm::Changed(key.to_owned()))
    }

    #[test]
    fn spelling_is_no_fact() {
        let respelt = format!("\u{feff}# A note\n{FOUND}").replace('\'', "\"").replace('\n', "\r\n");
        assert_eq!(harm(FINDING, FOUND, &respelt), None);
    }

    #[test]
    fn a_record_may_gain_facts_and_lose_none() {
        let ended = format!("ended = '2027-01-02T00:00:00Z'\n{FOUND}");
        assert_eq!(harm(FINDING, FOUND, &ended), None);
        assert_eq!(harm(FINDING, &ended, FOUND), changed("ended"));
        assert_eq!(
            harm(FINDING, FOUND, &FOUND.replace("id = 7", "id = 8")),
            changed("evidence.candidate.id")
        );
        assert_eq!(harm(FINDING, FOUND, "<<<<<<< HEAD"), Some(Harm::Garbled));
    }

    #[test]
    fn a_decision_may_not_even_gain() {
        assert_eq!(harm(HOLD, HELD, &format!("{HELD}reason = 'afterthought'")), changed("reason"));
    }
}
