//! Callouts: GitHub's alerts, Obsidian's `> [!tip] Title`, Chirpy's `{: .prompt-tip }`, and the kinds
//! that `:::` and `!!!` name.

use std::sync::LazyLock;

use pulldown_cmark::Tag;
use regex::Regex;

use crate::model::render::pattern;
use crate::model::render::source::Span;
use crate::model::render::tree::{Container, Node, NodeKind};

/// Whether a reader must open a callout to see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Never,
    Open,
    Closed,
}

/// The nearest of GitHub's five kinds, which are the ones that themes style.
pub fn kind(name: &str) -> Option<&'static str> {
    const KINDS: [(&str, &str); 5] = [
        ("note", "note info abstract summary tldr todo question help faq example quote cite seealso"),
        ("tip", "tip hint success check done"),
        ("important", "important"),
        ("warning", "warning warn attention"),
        ("caution", "caution danger error failure fail missing bug"),
    ];
    let found =
        KINDS.iter().find(|(_, names)| names.split(' ').any(|known| known.eq_ignore_ascii_case(name)));
    found.map(|(kind, _)| *kind)
}

pub fn container(name: &str, fold: Fold) -> Container {
    let mut letters = name.chars();
    let label =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters.flat_map(char::to_lowercase));
    Container::Callout { kind: kind(name).unwrap_or("note"), label: label.collect(), fold }
}

/// Turns a quote that starts with `[!name]` into a callout. The rest of that line is its title.
pub fn from_quote(quote: &mut Node) -> Option<()> {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\[!([\w-]+)(?:\|[^\]]*)?\]([+-]?)[ \t]*"));
    if let NodeKind::Element(Tag::BlockQuote(Some(alert))) = quote.kind {
        quote.kind = NodeKind::Container(container(&format!("{alert:?}"), Fold::Never));
        return Some(());
    }
    let paragraph =
        quote.children.first_mut().filter(|it| matches!(it.kind, NodeKind::Element(Tag::Paragraph)))?;
    let NodeKind::Text(text) = &mut paragraph.children.first_mut()?.kind else { return None };
    let (marker, [name, sign]) = text.starts_with("[!").then(|| MARKER.captures(text))??.extract();
    let fold = match sign {
        "+" => Fold::Open,
        "-" => Fold::Closed,
        _ => Fold::Never,
    };
    quote.kind = NodeKind::Container(container(name, fold));
    *text = text[marker.len()..].to_owned().into();
    let words = &mut paragraph.children;
    let line_end = words.iter().position(|node| matches!(node.kind, NodeKind::SoftBreak | NodeKind::Break));
    let mut title: Vec<Node> = words.drain(..line_end.map_or(words.len(), |at| at + 1)).collect();
    title.truncate(line_end.unwrap_or(title.len()));
    let title = Node::new(NodeKind::Title, paragraph.span.clone(), title);
    quote.children.insert(0, title);
    Some(())
}

/// The kind that one of kramdown's lists gives to the quote above it.
pub fn prompt(list: &str) -> Option<&str> {
    let name = list.strip_prefix("{:")?.strip_suffix('}')?.trim().strip_prefix(".prompt-")?;
    kind(name).map(|_| name)
}

/// Turns a quote whose last line is such a list into a callout. Gives the place of the list.
pub fn from_prompt(quote: &mut Node) -> Option<Span> {
    let mut block = &mut *quote;
    while !block.children.last()?.is_inline() {
        block = block.children.last_mut()?;
    }
    let [.., line_end, Node { kind: NodeKind::Text(list), span, .. }] = &block.children[..] else {
        return None;
    };
    let (callout, span) =
        (container(prompt(list).filter(|_| line_end.is_blank())?, Fold::Never), span.clone());
    block.children.truncate(block.children.len() - 2);
    quote.kind = NodeKind::Container(callout);
    Some(span)
}
