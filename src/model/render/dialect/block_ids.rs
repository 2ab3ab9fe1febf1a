//! The `^a1b2c3` that Obsidian puts at the end of a block which something links to.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::render::pattern;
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

pub fn spans(text: &str, layout: &Layout) -> Vec<Span> {
    candidates(text).filter(|id| layout.leaf_at(id.start + 1).is_some()).collect()
}
