//! The extra syntax of kramdown, Jekyll's Markdown, which styles a page and is not meant to be seen.

use std::sync::LazyLock;

use regex::Regex;

use super::dialect::attributes::Attributes;
use super::dialect::{callouts, ends_line};
use super::pattern;
use super::scan::Findings;
use super::source::{Layout, Span, is_escaped};

/// The attribute that asks for Markdown inside an HTML element.
pub const MARKDOWN_ATTRIBUTE: &str = "markdown";

/// Matches a list such as `{: .wide}`. It must start with a class, an id or `name=`, so that prose such as
/// `{:?}` and `{:key 1}` is left alone.
static ATTRIBUTE_LIST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\{:[ \t]*(?:[.#][A-Za-z][\w-]|[A-Za-z][\w-]*=["'])[^{}\n]*\}"#));

/// What to drop for each list such as `{: .wide}` that has a line to itself, or follows a link, an image,
/// code or emphasis.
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
    let lists = lists.filter(|list| {
        layout.leaf_at(list.start).is_some() && is_attached(list) && !ends_prompt(text, list, layout)
    });
    lists.map(|list| gap_after_heading(text, &list).unwrap_or(list)).collect()
}

/// Whether a list makes a callout of the quoted words above it, and so stays for the pass that reads those.
fn ends_prompt(text: &str, list: &Span, layout: &Layout) -> bool {
    let is_under_quote = || {
        let above = text[..list.start].trim_end_matches([' ', '\t']).strip_suffix('\n');
        above
            .and_then(|above| above.rsplit('\n').next())
            .is_some_and(|line| line.trim_start().starts_with('>'))
    };
    callouts::prompt(&text[list.clone()]).is_some()
        && layout.has_words_around(list) == [true, false]
        && is_under_quote()
}

/// The line end between a heading and a list that gives its id. Without that, the list is as Pandoc's.
fn gap_after_heading(text: &str, list: &Span) -> Option<Span> {
    let above = text[..list.start].strip_suffix('\n')?.lines().next_back()?;
    let is_heading = above.starts_with('#') && above.trim_start_matches('#').starts_with(' ');
    let has_id = Attributes::parse(&text[list.start + 1..list.end - 1])?.id.is_some();
    let is_right_above = text[..list.start - 1].ends_with(above);
    (is_heading && is_right_above && has_id && !above.trim_end().ends_with(['#', '}']))
        .then(|| list.start - 1..list.start)
}

/// Each `{::comment}` in running text, up to its `{:/comment}` or `{:/}`.
pub fn comments(text: &str, layout: &Layout, findings: &mut Findings) -> Vec<Span> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{::comment\}|\{:/(?:comment)?\}"));
    let (mut found, mut open) = (Vec::new(), None);
    for mark in MARK.find_iter(text) {
        if mark.as_str().starts_with("{:/") {
            found.extend(open.take().map(|start| start..mark.end()));
        } else if !layout.is_code(mark.start()) && !is_escaped(text, mark.start()) {
            open = open.or(Some(mark.start()));
        }
    }
    if let Some(start) = open {
        findings.fault(start, "this `{::comment}` has no end".into(), "end it with {:/comment}");
    }
    found
}

/// Whether text that is taken for HTML seems to be written as Markdown.
pub fn looks_like_markdown(text: &str) -> bool {
    ["*", "`", "](", "\n- ", "\n1. ", "\n#"].iter().any(|mark| text.contains(mark))
}
