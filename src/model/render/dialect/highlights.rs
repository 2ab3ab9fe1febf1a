//! Obsidian's `==highlights==`.

use crate::model::render::dialect::attributes::Attributes;
use crate::model::render::dialect::brackets::rejoined;
use crate::model::render::dialect::cjk;
use crate::model::render::tree::{Node, NodeKind};

const SIGN: &str = "==";

pub fn may_be_in(text: &str) -> bool {
    text.contains(SIGN)
}

/// Folds what a pair of signs encloses among these siblings into Pandoc's span for a highlight.
pub fn fold(nodes: &mut Vec<Node>) {
    if !nodes.iter().any(|node| matches!(&node.kind, NodeKind::Text(text) if may_be_in(text))) {
        return;
    }
    let (mut done, mut opener): (Vec<Node>, _) = (Vec::new(), None);
    let mut siblings = std::mem::take(nodes).into_iter().peekable();
    while let Some(node) = siblings.next() {
        let NodeKind::Text(text) = &node.kind else {
            done.push(node);
            continue;
        };
        let prose = |words: &str| Node::leaf(NodeKind::Text(words.to_owned().into()), node.span.clone());
        let (first, last, mut taken) = (edge(done.last()), edge(siblings.peek()), 0);
        for (at, _) in text.match_indices(SIGN) {
            let before = text[..at].chars().next_back().unwrap_or(first);
            let after = text[at + SIGN.len()..].chars().next().unwrap_or(last);
            let closed = opener.take_if(|_| is_boundary(after, before, ".,;:!?)]\"'"));
            if closed.is_none() && !is_boundary(before, after, "([\"'") {
                continue;
            }
            done.push(prose(&text[taken..at]));
            taken = at + SIGN.len();
            match closed {
                Some(opener) => {
                    let words = done.split_off(opener + 1);
                    done[opener] = highlight(words, &done[opener], &node);
                }
                None => {
                    opener = Some(done.len());
                    done.push(prose(SIGN));
                }
            }
        }
        done.push(prose(&text[taken..]));
    }
    done.retain(|node| !matches!(&node.kind, NodeKind::Text(text) if text.is_empty()));
    *nodes = rejoined(done);
}

/// What a neighbouring node counts as: a space, or a word.
fn edge(neighbour: Option<&Node>) -> char {
    if neighbour.is_none_or(Node::is_blank) { ' ' } else { 'a' }
}

/// Whether a sign between these characters starts or ends a phrase, unlike that of `a==b`, `a == b`, `?id==` or
/// `"=="`.
fn is_boundary(outside: char, inside: char, punctuation: &str) -> bool {
    const PAIRS: [[char; 2]; 9] = [
        ['"', '"'],
        ['\'', '\''],
        ['(', ')'],
        ['[', ']'],
        ['“', '”'],
        ['‘', '’'],
        ['«', '»'],
        ['（', '）'],
        ['「', '」'],
    ];
    let is_named = PAIRS.contains(&[outside, inside]) || PAIRS.contains(&[inside, outside]);
    let is_apart = match outside.is_ascii() {
        true => outside.is_whitespace() || punctuation.contains(outside),
        false => cjk::is_wide(outside) || !outside.is_alphanumeric(),
    };
    is_apart && !is_named && !inside.is_whitespace() && !"=<>".contains(inside)
}

fn highlight<'a>(words: Vec<Node<'a>>, first: &Node, last: &Node) -> Node<'a> {
    let attributes = Attributes::parse(".mark").map(Box::new);
    Node { attributes, ..Node::new(NodeKind::Span, first.span.start..last.span.end, rejoined(words)) }
}
