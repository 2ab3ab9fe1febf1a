//! Splits a file into front matter and body.

use std::ops::Range;

use crate::model::document::{Member, parse_toml, parse_yaml};
use crate::support::problem::{Problem, Result, line_at};

pub const MAX_FRONT_MATTER_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// YAML, or JSON, which is a subset of it.
    Yaml,
    Toml,
}

/// Where a file's front matter and body are, as byte ranges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// `None` if the file has no front matter.
    pub syntax: Option<Syntax>,
    /// Whole lines, without the fences.
    pub front_matter: Range<usize>,
    /// From the line after the closing fence to the end.
    pub body: Range<usize>,
}

/// Finds the front matter and the body. The text may have a BOM, and `\n` or `\r\n` line ends.
pub fn split(text: &str) -> Result<Split> {
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut lines = lines_from(text, start).skip_while(|(_, line)| line.is_empty());
    let found = |syntax, front_matter, end| Split { syntax, front_matter, body: end..text.len() };
    let Some((first, opening)) = lines.next() else { return Ok(found(None, start..start, start)) };
    let mut closing = |fence: &str, closes: fn(&str) -> bool| {
        lines.find(|(_, line)| closes(line)).map(|(range, _)| range).ok_or_else(|| {
            Problem::new("the front matter is never closed")
                .at_line(line_at(text, first.start))
                .hint(format!("add a line with only `{fence}` before the body"))
        })
    };
    match opening.trim_start() {
        "+++" => closing("+++", |line| line == "+++")
            .map(|last| found(Some(Syntax::Toml), first.end..last.start, last.end)),
        "{" => closing("}", |line| line == "}")
            .map(|last| found(Some(Syntax::Yaml), first.start..last.end, last.end)),
        fence if is_dashes(fence) => closing("---", |line| is_dashes(line) || line == "...")
            .map(|last| found(Some(Syntax::Yaml), first.end..last.start, last.end)),
        _ => match stray_key(text, start) {
            None => Ok(found(None, start..start, start)),
            // Hexo needs no opening fence.
            Some(key) if key_of(opening).is_some() && !opening.contains(" = ") => {
                let last = closing("---", is_dashes)?;
                let is_inside = key < last.start;
                is_inside
                    .then(|| found(Some(Syntax::Yaml), first.start..last.start, last.end))
                    .ok_or_else(|| unopened(text, key))
            }
            Some(key) => Err(unopened(text, key)),
        },
    }
}

impl Split {
    /// The front matter's fields, with their lines in the file.
    pub fn fields(&self, text: &str) -> Result<Vec<Member>> {
        if self.front_matter.len() > MAX_FRONT_MATTER_BYTES {
            let cause =
                format!("the front matter is larger than the limit of {} KiB", MAX_FRONT_MATTER_BYTES >> 10);
            return Err(Problem::new(cause)
                .at_line(1)
                .hint("check that its closing fence comes before the body"));
        }
        let padded =
            "\n".repeat(line_at(text, self.front_matter.start) - 1) + &text[self.front_matter.clone()];
        match self.syntax {
            Some(Syntax::Yaml) => parse_yaml(&padded),
            Some(Syntax::Toml) => parse_toml(&padded),
            None => Ok(Vec::new()),
        }
    }
}

/// The `id` of a file whose front matter cannot be read as a whole, so that it is not taken for a new post.
pub fn salvage_id(text: &str) -> Option<Member> {
    let end = split(text).map_or(text.len(), |split| split.front_matter.end);
    let is_id = |line: &&str| key_of(line).is_some_and(|key| key.eq_ignore_ascii_case("id"));
    let line = text[..end].lines().take(100).find(is_id)?;
    parse_toml(line).or_else(|_| parse_yaml(line)).ok()?.pop()
}

/// Each line's range with its line end, and its text without trailing blank space.
fn lines_from(text: &str, mut offset: usize) -> impl Iterator<Item = (Range<usize>, &str)> {
    text[offset..].split_inclusive('\n').map(move |line| {
        offset += line.len();
        (offset - line.len()..offset, line.trim_end())
    })
}

fn is_dashes(line: &str) -> bool {
    line.len() >= 3 && line.bytes().all(|byte| byte == b'-')
}

fn key_of(line: &str) -> Option<&str> {
    let key = line.split_once([':', '='])?.0.trim_end().trim_matches('"');
    let is_word = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-');
    (is_word && !key.is_empty()).then_some(key)
}

/// The offset of a line near the top that reads like front matter, in a file without an opening fence. Taking
/// that line for body text could publish a draft.
fn stray_key(text: &str, start: usize) -> Option<usize> {
    const KEYS: [&str; 6] = ["title", "slot", "date", "draft", "published", "status"];
    let is_ours = |key: &str| KEYS.iter().any(|ours| ours.eq_ignore_ascii_case(key));
    let mut top = lines_from(text, start).take(40).take_while(|(_, line)| !line.starts_with("```"));
    top.find(|(_, line)| key_of(line).is_some_and(is_ours)).map(|(range, _)| range.start)
}

/// The error for front matter without an opening fence. `key` is the offset of its first known key.
fn unopened(text: &str, key: usize) -> Problem {
    let cause = if text[..key].contains("<<<<<<<") {
        "a merge conflict stands before the front matter"
    } else {
        "this reads like front matter, but the file does not start with a fence"
    };
    Problem::new(cause).at_line(line_at(text, key)).hint("make `---` (or `+++` for TOML) the first line")
}
