//! Building blocks for Markdown that is posted on a forge, as a pull request's comment or an issue.
//!
//! Users' text appears only as code, where GitHub and GitLab see no markup, link,
//! mention or quick action.

use crate::support::text::visible;

/// GitHub allows a comment 65,536 characters. This leaves room for a closing note and for what a
/// workflow adds.
pub const MAX_BYTES: usize = 62_000;
const SPAN_CHARS: usize = 600;

/// Appends the heading and as many items as keep the page within `end` bytes. Returns how many that is.
pub fn append_section(
    page: &mut String,
    heading: &str,
    items: impl Iterator<Item = String>,
    end: usize,
) -> usize {
    let (shown, text) = fitting(items, end.saturating_sub(page.len() + heading.len() + 1));
    if shown > 0 {
        page.extend(["\n", heading, &text]);
    }
    shown
}

/// Joins the first items that fit in `bytes`. Returns how many they are, and their text.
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

/// Users' text on one line, cut short if it is very long.
pub fn clipped(text: &str) -> String {
    match text.char_indices().nth(SPAN_CHARS) {
        Some((end, _)) => format!("{}…", visible(&text[..end])),
        None => visible(text),
    }
}
