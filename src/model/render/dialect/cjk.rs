//! Bold and struck text next to punctuation in Chinese, Japanese and Korean.
//!
//! CommonMark wants a space outside `**` where punctuation is inside it, and these languages have none there.
//! A single star is left alone, since it often marks a note.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::render::dialect::{Patch, filled};
use crate::model::render::pattern;

/// Patches that show the parser a letter for such punctuation, or punctuation for the letter outside.
pub fn patches(text: &str) -> Vec<Patch> {
    static STARS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\*{2,}|~~"));
    // Each character of these scripts, and of their punctuation, starts with such a byte.
    if text.is_ascii() || !text.bytes().any(|byte| (0xe3..=0xef).contains(&byte)) {
        return Vec::new();
    }
    let patch = |stars: regex::Match| {
        let (before, after) =
            (text[..stars.start()].chars().next_back()?, text[stars.end()..].chars().next()?);
        let sides = [
            (before, stars.start() - before.len_utf8()..stars.start()),
            (after, stars.end()..stars.end() + after.len_utf8()),
        ];
        let [left, right] = sides;
        let ((mark, mark_at), (letter, letter_at)) =
            if after.is_alphanumeric() { (left, right) } else { (right, left) };
        let is_stuck = letter.is_alphanumeric() && !mark.is_alphanumeric() && !mark.is_whitespace();
        // A letter between two runs of stars must stay one, for the sake of the other run.
        let is_enclosed =
            text[..letter_at.start].ends_with(['*', '~']) && text[letter_at.end..].starts_with(['*', '~']);
        match (is_stuck && (is_wide(mark) || is_wide(letter)), mark.is_ascii()) {
            (true, false) => Some(filled(mark_at, 'a')),
            (true, true) if !is_enclosed && mark != '\\' => Some(filled(letter_at, ',')),
            _ => None,
        }
    };
    STARS.find_iter(text).filter_map(patch).collect()
}

pub fn is_wide(c: char) -> bool {
    matches!(c, '\u{3001}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff01}'..='\u{ffef}')
}
