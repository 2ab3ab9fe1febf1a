//! The extra syntax of kramdown, Jekyll's Markdown, which styles a page and is not meant to be seen.

use std::sync::LazyLock;

use regex::Regex;

use super::dialect::attributes::Attributes;
use super::dialect::ends_line;
use super::pattern;
use super::source::{Layout, Span};

/// The attribute that asks for Markdown inside an HTML element.
pub const MARKDOWN_ATTRIBUTE: &str = "markdown";

/// Matches a list such as `{: .wide}`. It must start with a class, an id or `name=`, so that prose such as
/// `{:?}` and `{:key 1}` is left alone.
static ATTRIBUTE_LIST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\{:[ \t]*(?:[.#][A-Za-z][\w-]|[A-Za-z][\w-]*=["'])[^{}\n]*\}"#));

/// Each list such as `{: .wide}` that has a line to itself, or follows a link, an image, code or emphasis.
pub fn attribute_lists(text: &str, layout: &Layout) -> Vec<Span> {
    let is_attached = |list: &Span| {
        let before = &text[..list.start];
        let starts_line = matches!(before.trim_end_matches([' ', '\t']).chars().last(), None | Some('\n'));
        // A size stays in the text, for the pass that reads Pandoc's lists.
        let sizes = |list: Attributes| list.length("width").or(list.length("height")).is_some();
        let is_size = before.ends_with(')')
            && Attributes::parse(&text[list.start + 1..list.end - 1]).is_some_and(sizes);
        starts_line && ends_line(text, list.end) || before.ends_with([')', ']', '`', '*', '_']) && !is_size
    };
    let lists = ATTRIBUTE_LIST.find_iter(text).map(|list| list.range());
    lists.filter(|list| layout.leaf_at(list.start).is_some() && is_attached(list)).collect()
}

/// Whether text that is taken for HTML seems to be written as Markdown.
pub fn looks_like_markdown(text: &str) -> bool {
    ["*", "`", "](", "\n- ", "\n1. ", "\n#"].iter().any(|mark| text.contains(mark))
}
