//! Pieces of a comment or an issue.
//!
//! Users' text appears only as code, where GitHub and GitLab see no markup, link,
//! mention or quick action.

use crate::support::text::visible;

/// A comment holds 65,536 characters. The rest is for the last lines, and for a workflow's own.
pub const MAX_BYTES: usize = 62_000;
const SPAN_CHARS: usize = 600;

/// Adds the items that fit before the page reaches `end`, and says how many did.
pub fn part(page: &mut String, heading: &str, items: impl Iterator<Item = String>, end: usize) -> usize {
    let (shown, text) = fitting(items, end.saturating_sub(page.len() + heading.len() + 1));
    if shown > 0 {
        page.extend(["\n", heading, &text]);
    }
    shown
}

pub fn fitting(items: impl Iterator<Item = String>, bytes: usize) -> (usize, String) {
    let mut text = String::new();
    let add = |item: String| (text.len() + item.len() <= bytes).then(|| text.push_str(&item));
    (items.map_while(add).count(), text)
}

/// A block of whole lines, in a fence longer than any run of backticks in them.
pub fn fenced(language: &str, lines: &str) -> String {
    let longest_run = lines.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{lines}{fence}\n")
}

/// A code span. It holds no backtick, so nothing in it can end it.
pub fn code(text: &str) -> String {
    format!("`{}`", if text.is_empty() { " ".to_owned() } else { clipped(text).replace('`', "'") })
}

/// For a `<code>` element, with nothing left that looks like markup or a mention.
pub fn html_text(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || " -_.".contains(letter);
    let spell =
        |letter| if is_plain(letter) { letter.into() } else { format!("&#x{:x};", u32::from(letter)) };
    clipped(text).chars().map(spell).collect()
}

pub fn clipped(text: &str) -> String {
    match text.char_indices().nth(SPAN_CHARS) {
        Some((end, _)) => format!("{}…", visible(&text[..end])),
        None => visible(text),
    }
}
