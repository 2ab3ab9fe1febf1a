//! Pandoc's `^[inline notes]` and `[spans]{.class}`.

use pulldown_cmark::Tag;

use crate::model::render::dialect::attributes::Attributes;
use crate::model::render::source::Span;
use crate::model::render::tree::{Node, NodeKind};

/// How deep notes and spans may nest. Deeper brackets are text.
const MAX_DEPTH: usize = 8;

pub fn may_be_in(text: &str) -> bool {
    text.contains("^[") || text.contains("]{")
}

/// Folds what such brackets enclose among these siblings into one node.
pub fn fold(nodes: &mut Vec<Node>) {
    if !nodes.iter().any(|node| matches!(&node.kind, NodeKind::Text(text) if may_be_in(text))) {
        return;
    }
    let mut folder = Folder::default();
    for node in std::mem::take(nodes) {
        match &node.kind {
            NodeKind::Text(text) => folder.text(text, &node.span),
            _ => folder.done.push(node),
        }
    }
    *nodes = rejoined(folder.done);
}

#[derive(Default)]
struct Folder<'a> {
    done: Vec<Node<'a>>,
    /// For each open bracket, its own node in `done`.
    open: Vec<usize>,
}

impl<'a> Folder<'a> {
    fn text(&mut self, mut rest: &str, span: &Span) {
        while let Some(at) = rest.find(['[', ']']) {
            let (before, after) = (&rest[..at], &rest[at + 1..]);
            if rest[at..].starts_with('[') {
                let words = before.strip_suffix('^').unwrap_or(before);
                self.push(words, span);
                self.open.push(self.done.len());
                self.push(&rest[words.len()..=at], span);
                rest = after;
            } else {
                self.push(before, span);
                rest = self.close(after, span).unwrap_or_else(|| {
                    self.push("]", span);
                    after
                });
            }
        }
        self.push(rest, span);
    }

    fn push(&mut self, text: &str, span: &Span) {
        self.done.extend(
            (!text.is_empty()).then(|| Node::leaf(NodeKind::Text(text.to_owned().into()), span.clone())),
        );
    }

    /// Ends the innermost bracket as a note or a span, and gives the text that follows that.
    fn close<'t>(&mut self, after: &'t str, end: &Span) -> Option<&'t str> {
        let opener = self.open.pop().filter(|_| self.open.len() < MAX_DEPTH)?;
        let span = self.done[opener].span.start..end.end;
        let (node, rest) = if self.done[opener].plain() == "^[" {
            let words: String = self.done[opener + 1..].iter().map(Node::plain).collect();
            (is_note(&words) && !after.starts_with(['+', '*', '{', '$'])).then_some(())?;
            let paragraph =
                Node::new(NodeKind::Element(Tag::Paragraph), span.clone(), self.take_after(opener));
            (Node::new(NodeKind::InlineNote, span, vec![paragraph]), after)
        } else {
            let list = after.strip_prefix('{')?;
            let (inside, rest) = list.split_at(list.find(['{', '}'])?);
            let (rest, attributes) = (rest.strip_prefix('}')?, Attributes::parse(inside)?);
            // `a[i]{x=1}` is prose.
            let is_index = matches!(self.done[..opener].last(), Some(Node { kind: NodeKind::Text(before), .. })
                if before.ends_with(|c: char| c.is_ascii_alphanumeric()));
            (!is_index || attributes.id.is_some() || !attributes.classes.is_empty()).then_some(())?;
            let attributes = Some(attributes.into());
            (Node { attributes, ..Node::new(NodeKind::Span, span, self.take_after(opener)) }, rest)
        };
        self.done[opener] = node;
        Some(rest)
    }

    fn take_after(&mut self, opener: usize) -> Vec<Node<'a>> {
        rejoined(self.done.split_off(opener + 1))
    }
}

/// Whether these are words, unlike the `a-z` of a regular expression and the `1` of `x^[1]`.
fn is_note(words: &str) -> bool {
    let is_class =
        words.starts_with(['^', '\\']) || ["a-z", "A-Z", "0-9"].iter().any(|range| words.starts_with(range));
    !is_class && words.chars().filter(|c| c.is_alphabetic()).count() > 1
}

/// Joins neighbouring prose again, so that a URL or a shortcode is in one node.
pub fn rejoined(mut nodes: Vec<Node>) -> Vec<Node> {
    nodes.dedup_by(|next, kept| match (&mut kept.kind, &next.kind) {
        (NodeKind::Text(before), NodeKind::Text(after)) => {
            before.to_mut().push_str(after);
            kept.span.end = next.span.end;
            true
        }
        _ => false,
    });
    nodes
}
