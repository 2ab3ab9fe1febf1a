//! Finds TeX in running text, and tells it from prices and escaped brackets.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::dialect::starts_line;
use super::pattern;
use super::source::{Layout, Span};

/// Matches a TeX delimiter, an escape to step over, or a backtick or blank line, which no formula crosses.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let environment = r"\\(?:begin|end)\{(?:equation|eqnarray|align|alignat|flalign|gather|multline)\*?\}";
    pattern(&format!(r"\$\$?|{environment}|\\[$()\[\]\\`]|`|\n[ \t\r>]*\n"))
});

/// Whether `text` may have a formula. This quick test spares most posts a trial parse.
pub fn may_be_in(text: &str) -> bool {
    (text.find('$') != text.rfind('$') || text.contains('\\')) && !candidates(text, |_, _| true).is_empty()
}

/// Each formula with its delimiters, in order.
pub fn spans(text: &str, layout: &Layout) -> Vec<Span> {
    candidates(text, |open, close| {
        // Look at each delimiter's last byte, because the parser leaves a backslash out of its text.
        let (first, last) = (layout.leaf_at(open.end - 1), layout.leaf_at(close.end - 1));
        // The trial parse may take the lines of a displayed formula for a heading or a list.
        let displayed = !matches!(&text[open.clone()], "$" | r"\(") && starts_line(text, open.start);
        first.is_some() && (first == last || displayed && last.is_some())
    })
}

/// A backslash that is probably there only because Hugo or Hexo read the formula as Markdown first.
pub fn markdown_escape(formula: &str) -> Option<&str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\\\?."));
    let is_suspect = |escape: &&str| match *escape {
        r"\\{" => formula.contains(r"\\}"),
        r"\_" => ![r"\text", r"\math", r"\operatorname"].iter().any(|it| formula.contains(it)),
        escape => escape == r"\*",
    };
    // Each kind is judged once, however often it occurs.
    let escapes = BTreeSet::from_iter(ESCAPE.find_iter(formula).map(|escape| escape.as_str()));
    escapes.into_iter().find(is_suspect)
}

/// Pairs opening and closing delimiters into formulas. `in_prose` can veto a pair.
fn candidates(text: &str, in_prose: impl Fn(&Span, &Span) -> bool) -> Vec<Span> {
    let mut found = Vec::new();
    let mut waiting: Vec<(&str, Span)> = Vec::new();
    for mark in MARK.find_iter(text) {
        let (opener, closes) = match mark.as_str() {
            dollars @ ("$" | "$$") => (dollars, true),
            bracket @ (r"\(" | r"\[") => (bracket, false),
            r"\)" => (r"\(", true),
            r"\]" => (r"\[", true),
            begin if begin.starts_with(r"\begin") => (r"\begin", false),
            end if end.starts_with(r"\end") => (r"\begin", true),
            escape if escape.starts_with('\\') => continue,
            _ => {
                waiting.clear();
                continue;
            }
        };
        let open = waiting.iter().position(|(mark, _)| *mark == opener).map(|index| waiting.remove(index).1);
        let close = mark.range();
        match open.filter(|open| closes && is_formula(text, open, &close) && in_prose(open, &close)) {
            Some(open) => {
                waiting.retain(|(_, outer)| outer.start < open.start);
                found.push(open.start..close.end);
            }
            None if mark.as_str().starts_with(opener) => waiting.push((opener, close)),
            None => {}
        }
    }
    found
}

/// Whether the text between two delimiters reads as TeX, unlike `$5 or $6` and `\[sic\]`.
fn is_formula(text: &str, open: &Span, close: &Span) -> bool {
    let inside = &text[open.end..close.start];
    let has_command =
        || inside.split('\\').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic()));
    match &text[open.clone()] {
        _ if inside.trim().is_empty() || inside.contains("://") => false,
        "$" => {
            let runs_on = match text[close.end..].chars().next() {
                Some(next) if next.is_ascii_alphabetic() => {
                    inside.contains(' ') || inside.ends_with(['/', ':'])
                }
                next => next.is_some_and(|next| next.is_ascii_digit()),
            };
            inside.trim() == inside && !runs_on
        }
        r"\[" => {
            has_command()
                || inside.contains('^')
                || inside.starts_with([' ', '\n', '\r']) && inside.contains('=')
        }
        _ => true,
    }
}
