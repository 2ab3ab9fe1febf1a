//! The `^a1b2c3` that Obsidian puts at the end of a block which something links to.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::render::pattern;
use crate::model::render::scan::Findings;
use crate::model::render::source::{Layout, Span};

/// Only the ids that Obsidian makes up: a name of a person's choosing looks like prose, or like a power.
fn candidates(text: &str) -> impl Iterator<Item = Span> {
    static ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?mR) \^[0-9a-z]{6}[ \t]*$"));
    let is_made_up = |id: &regex::Match| {
        id.as_str().contains(|c: char| c.is_ascii_digit()) && id.as_str().contains(char::is_alphabetic)
    };
    ID.find_iter(text).filter(is_made_up).map(|id| id.range())
}

pub fn may_be_in(text: &str) -> bool {
    text.contains(" ^") && candidates(text).next().is_some()
}

/// Those that end the words of a block.
pub fn spans(text: &str, layout: &Layout, findings: &mut Findings) -> Vec<Span> {
    let ends_block = |id: &Span| layout.has_words_around(id) == [true, false] && !layout.is_code(id.start);
    let ids = Vec::from_iter(candidates(text).filter(ends_block));
    for id in &ids {
        let cause =
            format!("`{}` is taken for Obsidian's id of a block, and left out", text[id.clone()].trim());
        findings.warn(id.start, cause, "to show it, write \\^");
    }
    ids
}
