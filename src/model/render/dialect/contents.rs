//! The markers for a table of contents.

use pulldown_cmark::Tag;

use crate::model::render::tree::{Node, NodeKind};

pub const MARKER: &str = "[TOC]";

/// The class of the list that it becomes.
pub const CLASS: &str = "table-of-contents";

/// Whether this is a marker. `[toc]` is not: it is the shortcode of several plugins.
pub fn is_marker(typed: &str) -> bool {
    [MARKER, "[[TOC]]", "[[toc]]", "[[_TOC_]]", "{:toc}"].contains(&typed)
}

/// Whether a block is just a marker, or kramdown's list of one item with `{:toc}` under it.
pub fn is_marked(block: &Node, source: &str) -> bool {
    let typed = source[block.span.clone()].trim();
    match block.kind {
        NodeKind::Element(Tag::Paragraph) => is_marker(typed),
        NodeKind::Element(Tag::List(_)) => block.children.len() == 1 && typed.ends_with("{:toc}"),
        _ => false,
    }
}
