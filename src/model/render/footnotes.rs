//! Footnotes, numbered in the order of their first references.
//!
//! They are rendered as links and a list, since the footnotes block is unknown before WordPress 6.3.

use std::collections::HashMap;

use pulldown_cmark::Tag;

use super::inline::Place;
use super::tree::{Node, NodeKind, walk};

pub struct Footnotes<'a> {
    unused: HashMap<String, &'a Node<'a>>,
    numbers: HashMap<String, usize>,
    used: Vec<&'a Node<'a>>,
}

impl<'a> Footnotes<'a> {
    pub fn defined_in(nodes: &'a [Node<'a>]) -> Self {
        let mut unused = HashMap::new();
        walk(nodes, &mut |node| {
            if let NodeKind::Element(Tag::FootnoteDefinition(label)) = &node.kind {
                unused.entry(label.to_lowercase()).or_insert(node);
            }
        });
        Self { unused, numbers: HashMap::new(), used: Vec::new() }
    }

    /// Renders a reference to a note; `None` if no note has that label. Only the first reference has the id
    /// that the note links back to.
    pub fn reference(&mut self, label: &str, place: Place) -> Option<String> {
        let label = label.to_lowercase();
        let is_first = self.unused.contains_key(&label);
        if let Some(note) = self.unused.remove(&label) {
            self.used.push(note);
            self.numbers.insert(label.clone(), self.used.len());
        }
        Some(mark(*self.numbers.get(&label)?, is_first, place))
    }

    /// Renders the reference to a note that is written in its place.
    pub fn inline(&mut self, note: &'a Node<'a>, place: Place) -> String {
        self.used.push(note);
        mark(self.used.len(), true, place)
    }

    /// The definition of the note with this number, counted from 1. Rendering a note can add further notes.
    pub fn note(&self, number: usize) -> Option<&'a Node<'a>> {
        self.used.get(number - 1).copied()
    }
}

fn mark(number: usize, is_first: bool, place: Place) -> String {
    let id = if is_first { format!(" id=\"fnref-{number}\"") } else { String::new() };
    let link = if place == Place::InLink {
        number.to_string()
    } else {
        format!("<a href=\"#fn-{number}\">{number}</a>")
    };
    format!("<sup{id}>{link}</sup>")
}

/// Wraps a note's first paragraph in the target of its references, and adds a link back.
pub fn opening(number: usize, words: &str) -> String {
    // The variation selector U+FE0E keeps the arrow from turning into an emoji.
    format!("<span id=\"fn-{number}\">{words} <a href=\"#fnref-{number}\">↩\u{fe0e}</a></span>")
}
