//! Obsidian's `[[links]]` and `![[embeds]]`.
//!
//! The parser's own extension would also take `[[1]](url)` and `x[[i]]`, so they are found here.

use std::sync::LazyLock;

use pulldown_cmark::{LinkType, Tag};
use regex::Regex;

use crate::model::render::dialect::contents;
use crate::model::render::scan::Form;
use crate::model::render::source::{Layout, Span, is_escaped};
use crate::model::render::tree::{Node, NodeKind};
use crate::model::render::{anchors, media, pattern};

static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r#"!?\[\[[^\[\]\s|"`][^\[\]\r\n`]*\]\]"#));

pub fn may_be_in(text: &str) -> bool {
    text.contains("[[") && LINK.is_match(text)
}

pub fn spans(text: &str, layout: &Layout) -> Vec<Span> {
    let is_link = |link: &Span| {
        let (before, after) = (&text[..link.start], &text[link.end..]);
        let brackets = link.start + usize::from(text[link.clone()].starts_with('!'));
        let is_index = brackets == link.start
            && before.ends_with(|c: char| c.is_ascii_alphanumeric() || ")[]".contains(c))
            && !before.ends_with("]]");
        let is_label = after.starts_with(['(', '[']) && !after.starts_with("[[") && !after.starts_with("[^");
        let inside = &text[brackets + 2..link.end - 2];
        // A date is the name of a daily note, but `[[1, 2]]` is a matrix.
        let is_named = inside.contains(char::is_alphabetic) || inside.matches('-').count() > 1;
        is_named
            && !is_index
            && !is_label
            && !contents::is_marker(&text[link.clone()])
            && !is_escaped(text, link.start)
            && layout.leaf_at(brackets + 1).is_some()
    };
    LINK.find_iter(text).map(|link| link.range()).filter(is_link).collect()
}

/// The link or image that `typed` stands for, if it is a wiki link.
pub fn node(typed: &str, span: Span) -> Option<Node<'_>> {
    let inside = typed.trim_start_matches('!').strip_prefix("[[")?.strip_suffix("]]")?;
    // In a table, the bar has a backslash before it.
    let (target, alias) =
        inside.split_once('|').map_or((inside, ""), |(target, alias)| (target.trim_end_matches('\\'), alias));
    let (name, place) = target.split_once('#').unwrap_or((target, ""));
    let (name, heading) =
        (name.trim(), place.rsplit('#').next().filter(|it| !it.is_empty() && !it.starts_with('^')));
    let is_shown = typed.starts_with('!') && media::Kind::of_file(name).is_some();
    let destination = match heading.filter(|_| !is_shown) {
        // A PDF's `#page=3` is no heading.
        Some(place) if place.contains('=') => format!("{name}#{place}"),
        Some(heading) => format!("{name}#{}", anchors::slug(heading)),
        None => name.to_owned(),
    };
    let words = match (alias.trim(), heading) {
        (alias, _) if is_shown || !alias.is_empty() => alias.replace("\\|", "|"),
        (_, Some(heading)) if name.is_empty() => heading.to_owned(),
        (_, Some(heading)) => format!("{name} > {heading}"),
        (_, None) => name.to_owned(),
    };
    let (link_type, dest_url) =
        (LinkType::WikiLink { has_pothole: !alias.is_empty() }, destination.clone().into());
    let (title, id) = ("".into(), "".into());
    let tag = if is_shown {
        Tag::Image { link_type, dest_url, title, id }
    } else {
        Tag::Link { link_type, dest_url, title, id }
    };
    let link = Node::new(
        NodeKind::Element(tag),
        span.clone(),
        vec![Node::leaf(NodeKind::Literal(words.into()), span.clone())],
    );
    match name {
        "" => heading.map(|_| link),
        _ => Some(Node::new(NodeKind::Unsure { form: Form::Wiki, destination, typed }, span, vec![link])),
    }
}
