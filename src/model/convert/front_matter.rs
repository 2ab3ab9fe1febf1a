//! Writes keys into front matter, and leaves every other line as it is.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, TableLike};

use super::keeping_line_ends;
use crate::model::content::Syntax;
use crate::model::render::pattern;
use crate::support::problem::{Context, Problem, Result};

/// Sets top-level keys, or removes those whose value is null. `text` is what stands between the fences.
/// A key is found in any case and keeps its spelling; a new one goes last.
pub fn set_keys(text: &str, syntax: Syntax, changes: &[(&str, Value)]) -> Result<String> {
    keeping_line_ends(text, |text| match syntax {
        Syntax::Yaml => {
            changes.iter().try_fold(text.to_owned(), |text, (key, value)| set_yaml_key(&text, key, value))
        }
        Syntax::Toml => set_toml_keys(text, changes),
    })
}

/// Fresh YAML front matter, with its fences. Keys whose value is null are left out.
pub fn yaml(keys: &[(&str, Value)]) -> String {
    let lines: String =
        keys.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| yaml_line(key, value)).collect();
    format!("---\n{lines}---\n")
}

/// Where a YAML value stands, which decides the characters that force quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// After `key:` or `-`, with the rest of the line to itself.
    OwnLine,
    /// Inside `[…]` or `{…}`, where `,`, `?` and `:` end bare text. Keys are quoted by this rule too.
    InBrackets,
}

fn yaml_line(key: &str, value: &Value) -> String {
    format!("{}: {}\n", yaml_text(key, Position::InBrackets), yaml_value(value, Position::OwnLine))
}

fn yaml_value(value: &Value, position: Position) -> String {
    match value {
        Value::String(text) => yaml_text(text, position),
        Value::Array(items) => {
            format!(
                "[{}]",
                Vec::from_iter(items.iter().map(|item| yaml_value(item, Position::InBrackets))).join(", ")
            )
        }
        Value::Object(entries) => {
            let entry = |(key, value): (&String, _)| {
                format!(
                    "{}: {}",
                    yaml_text(key, Position::InBrackets),
                    yaml_value(value, Position::InBrackets)
                )
            };
            format!("{{{}}}", Vec::from_iter(entries.iter().map(entry)).join(", "))
        }
        other => other.to_string(),
    }
}

/// A string as YAML. It goes without quotes only if it is a date, or every version of YAML reads it as text.
fn yaml_text(text: &str, position: Position) -> String {
    static PLAIN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^(?:[\p{L}_][\p{L}\p{N}\p{M} _.,'’!?()/&+-]*|https?://[\w./%~-]+|\d{4}-\d\d-\d\d(?:[ T][\d:Z+-]+\w)?)$",
        )
    });
    let is_keyword = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity"]
        .contains(&text.to_lowercase().as_str());
    let is_number = text.starts_with('_') && !text.contains(char::is_alphabetic);
    let is_cut_short =
        text.ends_with(' ') || position == Position::InBrackets && text.contains([',', '?', ':']);
    if PLAIN.is_match(text) && !(is_keyword || is_number || is_cut_short) {
        return text.to_owned();
    }
    quoted(text)
}

fn quoted(text: &str) -> String {
    let is_unprintable = |c: char| {
        c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    let escaped =
        |c: char| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    Value::from(text).to_string().chars().map(escaped).collect()
}

fn read_yaml(text: &str) -> Option<Map<String, Value>> {
    serde_saphyr::from_str::<Option<_>>(text).ok().map(Option::unwrap_or_default)
}

/// Sets or removes one key by editing its lines, then parses the result to prove that no other key changed.
fn set_yaml_key(text: &str, key: &str, value: &Value) -> Result<String> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?m)^(?:"([^"\n]*)"|'([^'\n]*)'|([^\s#'"\[\]{}-][^:\n]*?))[ \t]*:(?:[ \t]|$)"#)
    });
    let mut keys = KEY.captures_iter(text);
    let is_wanted = |name: &str| name.to_lowercase() == key.to_lowercase();
    let edited = match keys.find(|found| is_wanted(found.extract::<1>().1[0])).map(|found| found.get_match())
    {
        Some(found) => {
            let next = keys.next().map_or(text.len(), |next| next.get_match().start());
            let entry = without_following_comments(&text[found.start()..next]);
            let new = if value.is_null() {
                String::new()
            } else {
                yaml_entry(entry, found.as_str().trim_end(), value)
            };
            [&text[..found.start()], &new, &text[found.start() + entry.len()..]].concat()
        }
        None if value.is_null() => text.to_owned(),
        None if text.is_empty() || text.ends_with('\n') => text.to_owned() + &yaml_line(key, value),
        None => format!("{text}\n{}", yaml_line(key, value).trim_end()),
    };
    // An alias, or a mapping in braces, can make an edit of one key's lines change other keys.
    let split = |text| {
        read_yaml(text).map(|keys| keys.into_iter().partition::<Vec<_>, _>(|(name, _)| is_wanted(name)))
    };
    match (split(text), split(&edited)) {
        (Some((_, others)), Some((set, kept)))
            if others == kept
                && set.iter().map(|(_, set)| set).eq([value].into_iter().filter(|it| !it.is_null())) =>
        {
            Ok(edited)
        }
        _ => Err(Problem::new(format!("cannot set `{key}` without disturbing the rest of the front matter"))
            .hint("write each key on a line of its own, without aliases, and try again")),
    }
}

/// An entry without the comments and blank lines at its end, which belong to the next key.
fn without_following_comments(entry: &str) -> &str {
    let is_block_text = entry.lines().next().is_some_and(|line| line.contains(": |") || line.contains(": >"));
    let is_aside = |line: &&str| {
        line.trim().is_empty() || if is_block_text { line } else { line.trim_start() }.starts_with('#')
    };
    &entry
        [..entry.len() - entry.split_inclusive('\n').rev().take_while(is_aside).map(str::len).sum::<usize>()]
}

/// The entry with a new value, in its old style and with its old comment. `key` ends with its colon.
fn yaml_entry(old: &str, key: &str, value: &Value) -> String {
    let (first, rest) = old.split_once('\n').unwrap_or((old, ""));
    let is_comment = |&at: &usize| read_yaml(&format!("{}\n{rest}", &first[..at])) == read_yaml(old);
    let comment_at = first.match_indices(" #").map(|(at, _)| at).take(8).find(is_comment);
    let comment = comment_at.map_or("", |at| &first[first[..at].trim_end().len()..]);
    let dash = rest
        .lines()
        .find(|line| line.trim_start().starts_with("- "))
        .and_then(|line| line.split_inclusive("- ").next());
    let new = match (dash, value) {
        (Some(dash), Value::Array(items)) if !items.is_empty() => {
            format!("{key}{comment}\n{}", yaml_items(rest, dash, items))
        }
        (_, Value::Object(entries)) if let Some(inner) = yaml_entries(rest, entries) => {
            format!("{key}{comment}\n{inner}")
        }
        // Bare text before a comment reads as text that was cut short.
        (_, Value::String(text)) if !comment.is_empty() => format!("{key} {}{comment}\n", quoted(text)),
        _ => format!("{key} {}{comment}\n", yaml_value(value, Position::OwnLine)),
    };
    if old.ends_with('\n') { new } else { new.trim_end().to_owned() }
}

/// Rewrites the indented map in `old` to hold `entries`. Those that do not change keep their lines.
fn yaml_entries(old: &str, entries: &Map<String, Value>) -> Option<String> {
    let first = old.lines().find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))?;
    let indent = &first[..first.len() - first.trim_start().len()];
    let flush = old.lines().map(|line| line.strip_prefix(indent).or(line.is_empty().then_some(line)));
    let flush = flush.collect::<Option<Vec<_>>>()?.join("\n") + "\n";
    let known = read_yaml(&flush)?;
    let gone = known.keys().filter(|key| !entries.contains_key(*key)).map(|key| (key, &Value::Null));
    let mut changes = entries.iter().filter(|(key, value)| known.get(*key) != Some(value)).chain(gone);
    let edited = changes.try_fold(flush, |text, (key, value)| set_yaml_key(&text, key, value)).ok()?;
    let indented = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") };
    (!entries.is_empty()).then(|| edited.lines().map(indented).collect())
}

/// Rewrites a list that has a dash on each line. Items that stay keep their lines, and the comments above
/// them.
fn yaml_items(old: &str, dash: &str, items: &[Value]) -> String {
    let mut lines: Vec<(Value, String)> = Vec::new();
    let mut pending = String::new();
    for line in old.lines() {
        pending += &format!("{line}\n");
        if line.starts_with(dash) {
            let [item]: [Value; 1] = serde_saphyr::from_str(line).unwrap_or_default();
            lines.push((item, std::mem::take(&mut pending)));
        }
    }
    let line = |item: &Value| match lines.iter().find(|(old, _)| old == item) {
        Some((_, line)) => line.clone(),
        None => format!("{dash}{}\n", yaml_value(item, Position::OwnLine)),
    };
    items.iter().map(line).collect()
}

/// A stand-in value for a key that is to go, by which its line is then found and dropped. Removing the key
/// with `toml_edit` would take the comments above it too.
const REMOVED: &str = "'\u{fdd0}\t'";

fn set_toml_keys(text: &str, changes: &[(&str, Value)]) -> Result<String> {
    let mut document: DocumentMut = text.parse().context("the front matter is not valid TOML")?;
    changes.iter().for_each(|(key, value)| set_toml_key(document.as_table_mut(), key, value));
    let edited: String =
        document.to_string().split_inclusive('\n').filter(|line| !line.contains(REMOVED)).collect();
    Ok(if text.is_empty() || text.ends_with('\n') {
        edited
    } else {
        edited.trim_end_matches('\n').to_owned()
    })
}

fn remove_toml_key(table: &mut dyn TableLike, key: &str) {
    match (table.get_mut(key), REMOVED.parse()) {
        (Some(Item::Value(old)), Ok(mark)) => *old = mark,
        _ => _ = table.remove(key),
    }
}

fn set_toml_key(table: &mut dyn TableLike, key: &str, value: &Value) {
    let spelled = table.iter().map(|(name, _)| name).find(|name| name.to_lowercase() == key.to_lowercase());
    let key = spelled.unwrap_or(key).to_owned();
    match (table.get_mut(&key), value) {
        (_, Value::Null) => remove_toml_key(table, &key),
        (Some(Item::Table(inner)), Value::Object(entries)) => {
            let gone: Vec<String> = inner
                .iter()
                .map(|(name, _)| name.to_owned())
                .filter(|name| !entries.contains_key(name))
                .collect();
            gone.iter().for_each(|name| remove_toml_key(inner, name));
            entries.iter().for_each(|(name, value)| set_toml_key(inner, name, value));
        }
        (Some(Item::Value(old)), _) => {
            let date = value
                .as_str()
                .filter(|_| old.is_datetime())
                .and_then(|text| text.parse::<toml_edit::Datetime>().ok());
            let mut new = date.map_or_else(|| toml_value(value), Into::into);
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        _ => _ = table.insert(&key, Item::Value(toml_value(value))),
    }
}

fn toml_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into)
        }
        // JSON's escapes are TOML's too, and keep the text on one line, away from the closing fence.
        Value::String(text) => value.to_string().parse().unwrap_or_else(|_| text.into()),
        Value::Null => "".into(),
        Value::Array(items) => items.iter().map(toml_value).collect(),
        Value::Object(entries) => entries.iter().map(|(key, value)| (key, toml_value(value))).collect(),
    }
}
