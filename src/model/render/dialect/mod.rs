//! What other tools add to Markdown, one pass for each.
//!
//! A pass over the text finds stretches for `source` to mask or drop. It first looks for a sign of its
//! syntax, so that a body without any is spared a trial parse. A pass over the tree folds what the parser
//! found into richer nodes.

pub mod asides;
pub mod attributes;
pub mod block_ids;
pub mod brackets;
pub mod callouts;
pub mod cjk;
pub mod comments;
pub mod containers;
pub mod contents;
pub mod definitions;
pub mod emoji;
pub mod highlights;
pub mod mdx;
pub mod paths;
pub mod shortcodes;
pub mod tables;
pub mod wiki;

use pulldown_cmark::Tag;

use super::source::{MaskedBody, Span};
use super::tree::{Node, NodeKind, Tree};

/// How deep in the tree notes, spans and highlights are still looked for.
const MAX_BRACKET_DEPTH: usize = 20;

/// Runs the passes over the tree.
pub fn fold<'a>(tree: &mut Tree<'a>, source: &'a MaskedBody) {
    let (has_braces, has_brackets) = (source.text.contains('{'), brackets::may_be_in(&source.text));
    let (mut nodes, has_highlights) = (std::mem::take(&mut tree.nodes), highlights::may_be_in(&source.text));
    Passes { tree, source, has_braces, has_brackets, has_highlights, has_contents: false }.run(&mut nodes, 0);
    tree.nodes = nodes;
}

struct Passes<'t, 'a> {
    tree: &'t mut Tree<'a>,
    source: &'a MaskedBody<'a>,
    has_braces: bool,
    has_brackets: bool,
    has_highlights: bool,
    /// Only the first marker counts, or the output could grow with the square of the input.
    has_contents: bool,
}

impl<'a> Passes<'_, 'a> {
    fn run(&mut self, nodes: &mut Vec<Node<'a>>, depth: usize) {
        let text = &self.source.text;
        if !self.source.fences.is_empty() {
            let too_deep = containers::fold(nodes, &self.source.fences, depth).err();
            self.tree.too_deep = self.tree.too_deep.or(too_deep);
        }
        if self.has_braces {
            self.tree.understood.extend(attributes::attach(nodes, text));
        }
        if self.has_brackets && depth < MAX_BRACKET_DEPTH {
            brackets::fold(nodes);
        }
        if self.has_highlights && depth < MAX_BRACKET_DEPTH {
            highlights::fold(nodes);
        }
        for node in nodes
            .iter_mut()
            .filter(|node| matches!(node.kind, NodeKind::Element(_)) || !node.children.is_empty())
        {
            match node.kind {
                NodeKind::Element(Tag::CodeBlock(_)) => continue,
                NodeKind::Element(Tag::Image { .. }) => {
                    attributes::take_size(node, text);
                    continue;
                }
                NodeKind::Element(Tag::BlockQuote(_)) => {
                    self.tree.understood.extend(callouts::from_prompt(node));
                    callouts::from_quote(node);
                }
                NodeKind::Element(Tag::Heading { .. }) => {
                    self.tree.understood.extend(attributes::take_from_heading(node))
                }
                _ if !self.has_contents && contents::is_marked(node, text) => {
                    self.has_contents = true;
                    self.tree.understood.push(node.span.clone());
                    *node = Node::leaf(NodeKind::Contents, node.span.clone());
                }
                _ => {}
            }
            self.run(&mut node.children, depth + 1);
        }
    }
}

/// Text of the same length for the parser to see in place of a stretch.
pub type Patch = (Span, String);

/// A patch that fills a stretch with one ASCII character.
pub fn filled(span: Span, filler: char) -> Patch {
    let filler = filler.to_string().repeat(span.len());
    (span, filler)
}

/// Whether only an indent or the marks of a quote stand before `offset` in its line.
pub fn starts_line(text: &str, offset: usize) -> bool {
    let before = text[..offset].trim_end_matches([' ', '\t', '>']);
    before.is_empty() || before.ends_with('\n')
}

/// Whether only blank space follows `offset` in its line.
pub fn ends_line(text: &str, offset: usize) -> bool {
    matches!(text[offset..].trim_start_matches([' ', '\t']).chars().next(), None | Some('\r' | '\n'))
}
