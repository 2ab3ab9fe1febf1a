//! WordPress's form of a slug.
//!
//! It shares no code with the client's, so that a mistake in either shows.

use std::sync::LazyLock;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

pub const LONGEST: usize = 200;

static MARKUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<[^>]*>|&[^;\s]+;").expect("a valid pattern"));

/// What WordPress's `sanitize_title` does.
pub fn sanitize(text: &str) -> String {
    let text = MARKUP.replace_all(text, "");
    let text = without_accents(&percent_decode_str(&text).decode_utf8_lossy()).to_lowercase();
    let mut slug = String::new();
    for c in text.chars() {
        match c {
            'a'..='z' | '0'..='9' | '_' => slug.push(c),
            '-' | '.' | '/' | '–' | '—' | ' ' | '\t' | '\n' | '\u{a0}' if !slug.ends_with('-') => {
                slug.push('-')
            }
            '–' | '—' | '\u{a0}' | '‘' | '’' | '“' | '”' | '«' | '»' | '¡' | '¿' | '©' | '®' | '°' | '…'
            | '™' => {}
            c if c.is_ascii() => {}
            c => slug.extend(utf8_percent_encode(&c.to_string(), NON_ALPHANUMERIC).map(str::to_lowercase)),
        }
    }
    truncate(slug.trim_start_matches('-'), LONGEST).to_owned()
}

/// Only Latin letters lose their accents, as in WordPress.
pub fn without_accents(text: &str) -> String {
    let mut plain = String::new();
    for c in text.nfc() {
        match c {
            'ß' => plain.push('s'),
            'æ' => plain.push_str("ae"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            c => plain.push(c.nfd().next().filter(char::is_ascii).unwrap_or(c)),
        }
    }
    plain
}

/// Cuts a percent-encoded slug between characters.
pub fn truncate(slug: &str, longest: usize) -> &str {
    let inside_character = |end: usize| {
        let (before, after) = slug.as_bytes().split_at(end);
        before.iter().rev().take(2).any(|&byte| byte == b'%')
            || matches!(after, [b'%', b'8' | b'9' | b'a' | b'b', ..])
    };
    let end =
        (0..=longest.min(slug.len())).rfind(|&end| slug.is_char_boundary(end) && !inside_character(end));
    slug[..end.unwrap_or(0)].trim_end_matches('-')
}

/// The first of `slug-2`, `slug-3`, … that is free.
pub fn numbered(slug: &str, taken: impl Fn(&str) -> bool) -> String {
    let mut candidates = (2_u64..).map(|number| {
        let suffix = format!("-{number}");
        format!("{}{suffix}", truncate(slug, LONGEST - suffix.len()))
    });
    candidates.find(|candidate| !taken(candidate)).unwrap_or_default()
}
