//! Gives headings their ids: the ones that GitHub would give, unless a heading ends with `{#id}`.

use std::collections::HashMap;

use pulldown_cmark::Tag;
use unicode_normalization::char::is_combining_mark;

use super::tree::{Node, NodeKind};

/// Gives every heading with words in it an id that no other heading has.
pub fn assign(nodes: &mut [Node]) {
    let mut headings = Vec::new();
    collect(nodes, &mut headings);
    let chosen: Vec<Option<String>> =
        headings.iter().map(|heading| heading.attributes().id.clone()).collect();
    let mut uses: HashMap<String, usize> = chosen.iter().flatten().map(|id| (id.clone(), 0)).collect();
    for (heading, chosen) in headings.into_iter().zip(chosen) {
        let anchor = chosen.or_else(|| {
            Some(slug(&heading.plain())).filter(|slug| !slug.is_empty()).map(|slug| unique(slug, &mut uses))
        });
        if let NodeKind::Element(Tag::Heading { id, .. }) = &mut heading.kind {
            *id = anchor.map(Into::into);
        }
    }
}

/// The id for a heading with these words, before any number is added to make it unique.
pub fn slug(words: &str) -> String {
    let kept = |&c: &char| {
        c.is_alphanumeric() || matches!(c, ' ' | '-' | '_') || !c.is_ascii() && is_combining_mark(c)
    };
    words.trim().to_lowercase().chars().filter(kept).map(|c| if c == ' ' { '-' } else { c }).collect()
}

fn unique(slug: String, uses: &mut HashMap<String, usize>) -> String {
    let mut id = slug.clone();
    while uses.contains_key(&id) {
        let repeats = uses.entry(slug.clone()).or_default();
        *repeats += 1;
        id = format!("{slug}-{repeats}");
    }
    uses.insert(id.clone(), 0);
    id
}

fn collect<'n, 'a>(nodes: &'n mut [Node<'a>], headings: &mut Vec<&'n mut Node<'a>>) {
    for node in nodes {
        match node.kind {
            NodeKind::Element(Tag::Heading { .. }) => headings.push(node),
            NodeKind::Element(Tag::Paragraph) => {}
            _ => collect(&mut node.children, headings),
        }
    }
}
