//! A short account of how two texts differ, for a record or a terminal.

use std::time::Duration;

use similar::{DiffTag, TextDiff};

const MAX_HUNKS: usize = 8;
const CONTEXT_BYTES: usize = 30;
const MAX_CHANGE_BYTES: usize = 300;

/// A `-` line and a `+` line for each change, cut down to the words around it.
pub fn excerpt(old: &str, new: &str) -> Vec<String> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&old, &new);
    let hunks: Vec<_> = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal).collect();
    let mut lines = Vec::new();
    for hunk in hunks.iter().take(MAX_HUNKS) {
        let (old, new) = (old[hunk.old_range()].join(" "), new[hunk.new_range()].join(" "));
        let same_start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let rests = old.bytes().skip(same_start).rev().zip(new.bytes().skip(same_start).rev());
        let same_end = rests.take_while(|(a, b)| a == b).count();
        for (sign, text) in [('-', &old), ('+', &new)].into_iter().filter(|(_, text)| !text.is_empty()) {
            lines.push(format!("{sign} {}", around(text, same_start, text.len() - same_end)));
        }
    }
    if hunks.len() > MAX_HUNKS {
        lines.push(format!("… and {} more changes", hunks.len() - MAX_HUNKS));
    }
    lines
}

/// The changed bytes `start..end` of `text`, with a little context, and `…` where something is cut.
fn around(text: &str, start: usize, end: usize) -> String {
    let from = text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
    let to = text.ceil_char_boundary(end.min(start + MAX_CHANGE_BYTES) + CONTEXT_BYTES);
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", ellipsis(from > 0), &text[from..to], ellipsis(to < text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_deep_in_a_long_line_is_shown_with_its_neighbours() {
        let line = |word| format!("same\n{}{word}{}", "é ".repeat(100), " x".repeat(100));
        let lines = excerpt(&line("wrod"), &line("word"));
        assert_eq!(lines.len(), 2);
        assert!(lines[0].starts_with("- …") && lines[0].contains("wrod") && lines[1].contains("word"));
        assert!(lines.iter().all(|line| line.len() < 90));
    }
}
