//! WordPress's shortcodes, whose attributes, and any data that they enclose, must reach the site as typed.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::render::dialect::starts_line;
use crate::model::render::pattern;
use crate::model::render::source::{Layout, Span, is_escaped};

/// An opening or closing tag. The attributes must be well formed, so `[see *this* one]` is no tag.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let attribute = r#"[\w-]+=(?:"[^"\[\]\n]*"|'[^'\[\]\n]*'|[^\s"'\[\]]+)|"[^"\[\]\n]*"|[A-Za-z0-9-]+"#;
    pattern(&format!(r"\[/?[A-Za-z][A-Za-z0-9_-]*(?:(?:[ \t]+|[ \t]*\r?\n[ \t]*)(?:{attribute}))* ?/?\]"))
});

pub fn may_be_in(text: &str) -> bool {
    let has_attribute = |at: usize| {
        text[at..].bytes().skip(1).take_while(|byte| !b"[]".contains(byte)).any(|byte| byte == b'=')
    };
    text.contains("[/")
        || memchr::memchr_iter(b'[', text.as_bytes()).any(has_attribute)
            && TAG.find_iter(text).any(|tag| needs_shield(tag.as_str()))
}

/// The tags, and the pairs of tags with what they enclose, that Markdown would spoil.
pub fn spans(text: &str, layout: &Layout) -> Vec<Span> {
    let signs = Signs::of(text);
    let mut open: HashMap<&str, Span> = HashMap::new();
    let mut found: Vec<Span> = Vec::new();
    for tag in TAG.find_iter(text).filter(|tag| !is_escaped(text, tag.start())) {
        if !tag.as_str().starts_with("[/") {
            if layout.leaf_at(tag.start()).is_some() {
                open.insert(name(tag.as_str()), tag.range());
                found.extend(needs_shield(tag.as_str()).then(|| tag.range()));
            }
        } else if !text[..tag.start()].ends_with('`')
            && let Some(opener) = open.remove(name(tag.as_str()))
            && encloses_data(text, &opener, opener.end..tag.start(), &signs)
        {
            found.push(opener.start..tag.end());
        }
    }
    found
}

fn needs_shield(tag: &str) -> bool {
    tag.split_once('=')
        .is_some_and(|(_, values)| values.contains(['*', '_', '\\', '`', '~', '$', '<', '^', ':', '%']))
}

pub fn name(tag: &str) -> &str {
    tag.trim_start_matches(['[', '/']).split([' ', '\t', '\r', '\n', '/', ']']).next().unwrap_or_default()
}

/// Whether a shortcode's name says that it holds code, TeX or data.
pub fn is_for_data(name: &str) -> bool {
    const WORDS: &str = "code sourcecode source cc pre raw crayon highlight enlighter prism latex katex tex math mathjax \
        csv tsv json xml yaml sql table chart graphviz mermaid abc bash shell php python ruby perl java js \
        javascript css html c cpp csharp";
    name.split(['-', '_']).any(|part| WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(part)))
}

/// Whether what a pair encloses is data. A box or a tab holds Markdown, which is rendered.
fn encloses_data(text: &str, opener: &Span, inside: Span, signs: &Signs) -> bool {
    let has = |offsets: &[usize]| {
        offsets.get(offsets.partition_point(|&at| at < inside.start)).is_some_and(|&at| at < inside.end)
    };
    let is_in_reach = starts_line(text, opener.start) || !has(&signs.blank_lines);
    let stands_apart =
        || text[inside.clone()].chars().take_while(|c| c.is_whitespace()).filter(|&c| c == '\n').count() > 1;
    let looks_like_data = || has(&signs.data) && !has(&signs.markdown) && !stands_apart();
    is_in_reach && (is_for_data(name(&text[opener.clone()])) || looks_like_data())
}

/// The offsets of what tells data from Markdown. They are found once, since pairs can overlap.
struct Signs {
    blank_lines: Vec<usize>,
    /// Line ends and TeX's commands.
    data: Vec<usize>,
    /// Links, images, bold text and comments.
    markdown: Vec<usize>,
}

impl Signs {
    fn of(text: &str) -> Self {
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            [r"\n[ \t\r>]*\n", r"\n|\\[A-Za-z]", r"\]\(|\B\*\*\w[^*\n]*\*\*| (?:src|href)=|%%[^%]+%%|<!--"]
                .map(pattern)
        });
        let [blank_lines, data, markdown] =
            PATTERNS.each_ref().map(|sign| sign.find_iter(text).map(|found| found.start()).collect());
        Self { blank_lines, data, markdown }
    }
}

/// Whether a shortcode encloses what a paragraph could not hold as typed.
pub fn is_block(typed: &str, is_alone: bool) -> bool {
    typed.contains("[/") && (typed.contains('\n') || is_alone && typed.contains('<'))
}

/// A shortcode without the indent or quote marks that its list or quote puts before each line. `before` is
/// the text up to its start.
pub fn unindented(typed: &str, before: &str) -> String {
    if !typed.contains('\n') {
        return typed.to_owned();
    }
    let margin = before.bytes().rev().take_while(|&byte| byte != b'\n').take(100);
    let margin =
        Vec::from_iter(margin).iter().rev().take_while(|byte| b" \t>-+*.)0123456789".contains(byte)).count();
    let unindent = |line: &'_ str| {
        line[line.bytes().take(margin).take_while(|byte| b" \t>".contains(byte)).count()..].to_owned()
    };
    Vec::from_iter(typed.lines().map(unindent)).join("\n")
}
