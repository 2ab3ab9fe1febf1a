//! Lines that other tools read and never show: `[//]: # (a note)`, the `*[HTML]: …` of an abbreviation,
//! kramdown's options, and Hugo's `{.class}` under a block.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::render::dialect::attributes::Attributes;
use crate::model::render::pattern;
use crate::model::render::scan::Findings;
use crate::model::render::source::{Layout, Span};

static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let note = r#"\[(?://|comment)\]: *(?:#|<>) +[("'].*"#;
    let abbreviation = r"\*\[[^\[\]\r\n]+\]:[^*\r\n]*";
    let list = r"\{(?<list>(?:[.#][A-Za-z]|class=)[^{}\r\n]*)\}";
    pattern(&format!(r"(?mR)^(?:{note}|{abbreviation}|\{{::options [^{{}}\r\n]*/\}}|{list})[ \t]*$"))
});

pub fn may_be_in(text: &str) -> bool {
    ["[//]:", "[comment]:", "*[", "{::", "\n{"].iter().any(|sign| text.contains(sign)) && LINE.is_match(text)
}

/// Those that the parser would take for running text.
pub fn spans(text: &str, layout: &Layout, findings: &mut Findings) -> Vec<Span> {
    let mut found = Vec::new();
    for line in LINE.captures_iter(text) {
        let span = line.get_match().range();
        let is_under_block = || !text[..span.start].lines().next_back().unwrap_or_default().trim().is_empty();
        let is_list = |list: regex::Match| is_under_block() && Attributes::parse(list.as_str()).is_some();
        if layout.leaf_at(span.start).is_none() || !line.name("list").is_none_or(is_list) {
            continue;
        }
        if line[0].starts_with('*') {
            let hint = "to explain it in a tooltip, write <abbr title=\"…\">…</abbr> in the text";
            findings.warn(span.start, "the definition of an abbreviation is left out".into(), hint);
        }
        found.push(span);
    }
    found
}
