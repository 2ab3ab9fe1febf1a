//! How two bodies differ, word by word.

use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use regex::Regex;
use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use crate::support::text::{fit, visible};

/// After this long on one body, the differences come out coarser.
const TIME_LIMIT: Duration = Duration::from_millis(250);
/// Changes with no more than this between them read better as one.
const BRIDGE_BYTES: usize = 6;
const CONTEXT_BYTES: usize = 70;
const LINE_COLUMNS: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Span<'a> {
    Same(&'a str),
    Removed(&'a str),
    Added(&'a str),
    /// This many bytes of unchanged text, left out as too far from any change.
    Skipped(usize),
}

/// Bytes of the old text, and those of the new that replace them.
type Edit = (Range<usize>, Range<usize>);

/// Empty if the two differ at most in where their lines are wrapped.
pub fn diff<'a>(old: &'a str, new: &'a str) -> Vec<Span<'a>> {
    let (old, new) = (old.trim_matches('\n'), new.trim_matches('\n'));
    let (mut spans, mut done) = (Vec::new(), 0);
    for (removed, added) in bridged(edits(old, new)) {
        let place = if spans.is_empty() { Place::Before } else { Place::Between };
        spans.extend(context(&new[done..added.start], place));
        done = added.end;
        spans.extend((!removed.is_empty()).then(|| Span::Removed(&old[removed])));
        spans.extend((!added.is_empty()).then(|| Span::Added(&new[added])));
    }
    if !spans.is_empty() {
        spans.extend(context(&new[done..], Place::After));
    }
    spans
}

/// Compares lines first, so that a long post with a small change costs little.
fn edits(old: &str, new: &str) -> Vec<Edit> {
    let deadline = Instant::now() + TIME_LIMIT;
    let lines = |text| str::split_inclusive(text, '\n').collect::<Vec<_>>();
    // In code, and in HTML that may hold some, every line end counts.
    let is_prose = ["```", "~~~", "<", "$$"].iter().all(|mark| !old.contains(mark) && !new.contains(mark));
    let words = |text| words(text, is_prose);
    let mut edits = Vec::new();
    for (removed, added) in changed(&lines(old), &lines(new), deadline) {
        if removed.is_empty() || added.is_empty() {
            edits.push((removed, added));
            continue;
        }
        let shift = |inner: Range<usize>, by: usize| inner.start + by..inner.end + by;
        let inner = changed(&words(&old[removed.clone()]), &words(&new[added.clone()]), deadline);
        edits
            .extend(inner.into_iter().map(|(old, new)| (shift(old, removed.start), shift(new, added.start))));
    }
    edits
}

/// Words and the blanks between them. In scripts without blanks, each character is a word.
fn words(text: &str, is_prose: bool) -> Vec<&str> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\s+|[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+|.\p{M}*").expect("a valid pattern")
    });
    let is_wrap =
        |found: &regex::Match| is_prose && found.as_str() == "\n" && is_mid_paragraph(text, found.start());
    WORD.find_iter(text).map(|found| if is_wrap(&found) { " " } else { found.as_str() }).collect()
}

/// Whether the line end at `offset` shows as a blank: it has words on both sides, not Markdown's marks.
fn is_mid_paragraph(text: &str, offset: usize) -> bool {
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    !line.ends_with('\\')
        && [line, &text[offset + 1..]].iter().all(|line| line.starts_with(char::is_alphabetic))
}

/// Compares two texts that are cut into lines or words, and gives the byte ranges that differ.
fn changed(old: &[&str], new: &[&str], deadline: Instant) -> Vec<Edit> {
    let offsets = |pieces: &[&str]| -> Vec<usize> {
        let ends = pieces.iter().scan(0, |end, piece| {
            *end += piece.len();
            Some(*end)
        });
        [0].into_iter().chain(ends).collect()
    };
    let (old_offsets, new_offsets) = (offsets(old), offsets(new));
    let bytes = |offsets: &[usize], pieces: Range<usize>| offsets[pieces.start]..offsets[pieces.end];
    let (mut edits, mut old_done, mut new_done) = (Vec::new(), 0, 0);
    let operations = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline));
    for (tag, removed, added) in operations.iter().map(DiffOp::as_tag_tuple) {
        let (removed, added) = (old_done..old_done + removed.len(), new_done..new_done + added.len());
        (old_done, new_done) = (removed.end, added.end);
        if tag != DiffTag::Equal {
            edits.push((bytes(&old_offsets, removed), bytes(&new_offsets, added)));
        }
    }
    edits
}

/// Joins the edits that are at most `BRIDGE_BYTES` apart.
fn bridged(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.dedup_by(|next, last| {
        let is_near = next.1.start - last.1.end <= BRIDGE_BYTES;
        if is_near {
            (last.0.end, last.1.end) = (next.0.end, next.1.end);
        }
        is_near
    });
    edits
}

/// Where a stretch of unchanged text lies in relation to the changes.
#[derive(Clone, Copy)]
enum Place {
    Before,
    Between,
    After,
}

/// Shortens unchanged text to the ends that touch a change, cutting between words.
fn context(same: &str, place: Place) -> Vec<Span<'_>> {
    let (head_bytes, tail_bytes) = match place {
        Place::Before => (0, CONTEXT_BYTES),
        Place::Between => (CONTEXT_BYTES, CONTEXT_BYTES),
        Place::After => (CONTEXT_BYTES, 0),
    };
    let head = &same[..same.floor_char_boundary(head_bytes)];
    let tail = &same[same.ceil_char_boundary(same.len().saturating_sub(tail_bytes))..];
    let spans = if head.len() + tail.len() >= same.len() {
        vec![Span::Same(same)]
    } else {
        let head = head.rsplit_once([' ', '\n']).map_or(head, |(words, _)| words);
        let tail = tail.split_once([' ', '\n']).map_or(tail, |(_, words)| words);
        vec![Span::Same(head), Span::Skipped(same.len() - head.len() - tail.len()), Span::Same(tail)]
    };
    spans.into_iter().filter(|&span| span != Span::Same("")).collect()
}

/// Short lines that start with `- `, `+ ` or two blanks, and hide no character.
pub fn lines<'a>(spans: &'a [Span]) -> impl Iterator<Item = String> + 'a {
    spans.iter().flat_map(|span| {
        let (sign, text) = match *span {
            Span::Same(text) => (' ', text.trim()),
            Span::Removed(text) => ('-', text),
            Span::Added(text) => ('+', text),
            Span::Skipped(_) => (' ', "…"),
        };
        let is_blank = text.trim().is_empty();
        let blanks = is_blank.then(|| text.chars().take(LINE_COLUMNS).map(blank_sign).collect::<String>());
        let words =
            if is_blank { "" } else { text.trim_matches('\n') }.lines().flat_map(wrapped).map(visible);
        words.chain(blanks).map(move |line| format!("{sign} {line}").trim_end().to_owned())
    })
}

fn blank_sign(blank: char) -> char {
    if blank == '\n' { '↵' } else { '·' }
}

fn wrapped(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let line = rest.take()?;
        let limit = fit(line, LINE_COLUMNS).len();
        if limit == line.len() {
            return Some(line);
        }
        let (first, more) = line.split_at(line[..limit].rfind(' ').map_or(limit, |blank| blank + 1));
        rest = Some(more);
        Some(first)
    })
}
