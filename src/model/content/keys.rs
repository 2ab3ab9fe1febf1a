//! The front matter's keys: each is taken by its reader, and what is left belongs to a theme.

use crate::model::config::Config;
use crate::model::document::Member;
use crate::support::problem::{Problem, Result};

/// What there is to say about one file.
#[derive(Debug, Default)]
pub struct Notes {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl Notes {
    /// Notes a failure and carries on, so that one run reports everything.
    pub fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|problem| self.errors.push(problem)).ok()
    }
}

pub struct Keys<'a> {
    /// Each under its key in lower case, without `_`, `-` and spaces.
    unread: Vec<(String, Member)>,
    /// Known keys whose values are meant for a theme.
    theme_keys: Vec<String>,
    given: Vec<&'static str>,
    pub notes: &'a mut Notes,
}

pub fn normal(key: &str) -> String {
    key.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether the config lists the key in `theme_keys`.
pub fn is_declared(key: &str, config: &Config) -> bool {
    config.theme_keys.iter().any(|declared| normal(declared) == normal(key))
}

impl<'a> Keys<'a> {
    pub fn new(fields: Vec<Member>, notes: &'a mut Notes) -> Self {
        let unread = fields.into_iter().map(|member| (normal(&member.key), member)).collect();
        Self { unread, theme_keys: Vec::new(), given: Vec::new(), notes }
    }

    /// The member of that name, even if it is empty.
    pub fn take_any(&mut self, name: &'static str) -> Option<Member> {
        let is_named = |key: &str| key.bytes().eq(name.bytes().filter(|&letter| letter != b'_'));
        let mut found = self.unread.extract_if(.., |(key, _)| is_named(key)).map(|(_, member)| member);
        let first = found.next()?;
        for again in found {
            let cause = format!("`{}` is given twice; the first is on line {}", again.key, first.line);
            self.notes.errors.push(again.problem(cause).hint("keep one of the two"));
        }
        self.given.push(name);
        Some(first)
    }

    pub fn take(&mut self, name: &'static str) -> Option<Member> {
        self.take_any(name).filter(|member| !member.is_empty())
    }

    /// The value of the first of `names` that the file sets. `read` gives `None` for a value that only a theme
    /// could mean, and then the next name is tried.
    pub fn read<T>(
        &mut self,
        names: &[&'static str],
        mut read: impl FnMut(&Member) -> Result<Option<T>>,
    ) -> Option<T> {
        let mut decided = None;
        for name in names {
            let Some(member) = self.take(name).filter(|_| decided.is_none()) else { continue };
            match read(&member) {
                Ok(None) => self.theme_keys.push(member.key),
                result => decided = Some(self.notes.keep(result).flatten()),
            }
        }
        decided.flatten()
    }

    /// Notes a key that was taken, and turns out to have no effect.
    pub fn leave_to_theme(&mut self, key: String) {
        self.theme_keys.push(key);
    }

    /// Refuses near misses of the keys that decide publication, and gives the keys that have no effect.
    /// Those that the config declares a theme's are neither.
    pub fn finish(mut self, config: &Config) -> Vec<String> {
        // Declaring a key covers those inside it.
        let is_covered = |key: &str| key.split_once('.').is_some_and(|(outer, _)| is_declared(outer, config));
        self.theme_keys.retain(|key| !is_declared(key, config) && !is_covered(key));
        self.unread.retain(|(name, _)| !is_declared(name, config));
        for (name, member) in std::mem::take(&mut self.unread) {
            match self.meant(&name, &member, config) {
                Some(meant) => self.notes.errors.push(
                    member.problem(format!("unknown key `{}`; did you mean `{meant}`?", member.key)).hint(
                        "correct it; if it is your theme's, move it under `extra` or list it in `theme_keys`",
                    ),
                ),
                None => self.theme_keys.push(member.key),
            }
        }
        self.theme_keys
    }

    /// The key that an unknown one is probably a slip for.
    fn meant(&self, name: &str, member: &Member, config: &Config) -> Option<&'static str> {
        const DECIDING: [&str; 8] =
            ["slot", "date", "draft", "published", "publishdate", "status", "sites", "title"];
        // Real words that are one slip from such a key. They count as slips only if their value suits that key.
        const WORDS: [&str; 22] = [
            "data",
            "dates",
            "rate",
            "gate",
            "late",
            "plot",
            "shot",
            "spot",
            "lot",
            "slow",
            "craft",
            "publisher",
            "publishers",
            "stats",
            "states",
            "statue",
            "site",
            "cites",
            "sizes",
            "sides",
            "suites",
            "tile",
        ];
        let text = member.items().next().and_then(Member::scalar).unwrap_or_default();
        let is_time = || crate::support::typed_time::parse_time(text, config.timezone).is_ok();
        let is_slip = |key: &&str| {
            let slips = if key.len() > 8 { 2 } else { 1 };
            key.len().abs_diff(name.len()) <= slips && strsim::osa_distance(name, key) <= slips
        };
        let meant = match name {
            "schedule" | "scheduled" | "scheduledat" | "publishat" | "publishon" if is_time() => "slot",
            "expire" | "expiry" | "expiration" | "expiresat" | "expireat" | "expireson" | "expiredate"
            | "expirationdate" | "unpublishat"
                if is_time() =>
            {
                "expires"
            }
            "isdraft" | "unpublished" => "draft",
            "poststatus" => "status",
            _ if is_slip(&"expires") && is_time() => "expires",
            _ => DECIDING.into_iter().find(is_slip)?,
        };
        let has_fitting_value = || match meant {
            "slot" | "date" => is_time() && !self.given.contains(&meant),
            "draft" | "published" => member.flag().is_some(),
            "sites" => config.sites.contains_key(text),
            "title" => !self.given.contains(&meant),
            _ => matches!(text, "draft" | "private" | "pending"),
        };
        let is_word = WORDS.contains(&name) || meant == "title";
        (member.map().is_none() && (!is_word || has_fitting_value())).then_some(meant)
    }
}
