//! Finds the tags of a text that are to run, each with what it encloses.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::Generator;
use super::call::{Call, Syntax, Tag};
use crate::model::render::source::{Span, is_escaped};
use crate::model::render::{self, generator, pattern};

pub struct Found<'a> {
    /// From its start to the end of its end tag.
    pub span: Span,
    pub meaning: Meaning<'a>,
}

pub enum Meaning<'a> {
    Tag {
        tag: Tag<'a>,
        body: Option<Span>,
    },
    /// Syntax that only shielded this text from a generator.
    Shown {
        text: String,
        in_code: bool,
    },
}

/// The ways to have a generator show a tag and not run it, and Hexo's comments.
static SHIELDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?<open>\{\{[<%]?|\{%)/\*(?<inside>(?:[^{}]|\{[^{}]*\})*?)\*/(?<close>[>%]?\}\}|%\})",
        r#"|\{\{ ?(?:"(?<double>\{[{%][^"\n]{0,200})"|'(?<single>\{[{%][^'\n]{0,200})') ?\}\}"#,
        r"|\{#(?:[^{}]|\{[^{}]*\})*?#\}",
    ))
});

pub fn may_have_tags(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'{', bytes).any(|at| matches!(bytes.get(at + 1), Some(b'{' | b'%' | b'#')))
}

/// The outermost tags, in order. Those in code, comments, formulas and block markup do not run.
pub fn tags(text: &str, generator: Generator) -> Vec<Found<'_>> {
    let spans = spans(text, generator);
    if spans.is_empty() {
        return Vec::new();
    }
    let read = Vec::from_iter(spans.iter().map(|span| Tag::read(&text[span.clone()])));
    let scan = render::scan(&masked(text, &spans, &read));
    let (in_prose, in_code): (HashSet<_>, HashSet<_>) =
        (scan.tags.into_iter().collect(), scan.tags_in_code.into_iter().collect());
    // Markdown takes an indented line for code, though a generator would pair the tags there.
    let (mut counts, mut led_to) = (Vec::new(), None);
    for span in &spans {
        let is_led =
            starts_line(text, span.start) || led_to.is_some_and(|end| !text[end..span.start].contains('\n'));
        led_to = is_led.then_some(span.end);
        counts.push(is_led || in_prose.contains(&span.start));
    }
    let (ends, ends_in_code) = (pairs(&read, |index| counts[index]), pairs(&read, |_| true));

    let (mut found, mut at, mut is_raw) = (Vec::new(), 0, false);
    for (index, (span, tag)) in spans.iter().zip(read).enumerate() {
        let (written, mut span) = (&text[span.clone()], span.clone());
        let (runs, in_code) = (in_prose.contains(&span.start), in_code.contains(&span.start));
        // A post's path starts with its own slash.
        let is_path = matches!(&tag, Some(Tag::Call(call)) if matches!(call.name, "post_url" | "link"));
        if is_path && span.start > at && ["}}/", "(/"].iter().any(|it| text[..span.start].ends_with(it)) {
            span.start -= 1;
        }
        let meaning = match (shown(written), tag) {
            _ if span.start < at || !runs && !in_code => continue,
            _ if in_code && generator == Generator::Jekyll && switches_raw(written, is_raw) => {
                is_raw = !is_raw;
                span = with_its_line(text, span, at);
                Meaning::Shown { text: String::new(), in_code }
            }
            (_, Some(Tag::Call(Call { syntax: Syntax::Liquid, name: "comment", .. })))
                if in_code
                    && !is_raw
                    && generator == Generator::Jekyll
                    && let Some(&end) = ends_in_code.get(&index)
                    && !text[span.end..spans[end].start].contains('`') =>
            {
                span = with_its_line(text, span.start..spans[end].end, at);
                Meaning::Shown { text: String::new(), in_code }
            }
            (Some(text), _) if !is_raw => Meaning::Shown { text, in_code },
            (_, Some(tag)) if runs && !generator::is_wrapper(written) => {
                let end = ends.get(&index).map(|&end| &spans[end]);
                let body = end.map(|end| span.end..end.start);
                span.end = end.map_or(span.end, |end| end.end);
                Meaning::Tag { tag, body }
            }
            _ => continue,
        };
        at = span.end;
        found.push(Found { span, meaning });
    }
    found
}

/// Code that a tag encloses, without the syntax that shielded it from the generator.
pub fn unshielded(code: &str, generator: Generator) -> String {
    let spans = spans(code, generator);
    let (mut out, mut at, mut is_raw) = (String::new(), 0, false);
    for span in spans {
        let written = &code[span.clone()];
        let (span, text) = match shown(written) {
            Some(text) => (span, text),
            None if switches_raw(written, is_raw) => {
                is_raw = !is_raw;
                (with_its_line(code, span, at), String::new())
            }
            None => continue,
        };
        out.extend([&code[at..span.start], &text]);
        at = span.end;
    }
    out + &code[at..]
}

/// Whether the tag begins or ends a raw stretch. Inside one, another `{% raw %}` is text.
fn switches_raw(tag: &str, is_raw: bool) -> bool {
    generator::is_wrapper(tag) && tag.contains("end") == is_raw
}

/// Everything that has the shape of a tag, in order and apart.
fn spans(text: &str, generator: Generator) -> Vec<Span> {
    let shields = SHIELDS.find_iter(text).filter(|found| match found.as_str() {
        comment if comment.starts_with("{#") => generator == Generator::Hexo,
        shield => shield.contains("/*") || generator != Generator::Other,
    });
    let shields = shields.map(|found| found.range()).filter(|span| !is_escaped(text, span.start));
    let mut spans = Vec::from_iter(shields.chain(generator::tags(text)));
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| next.start < kept.end);
    spans
}

/// What a generator shows for a shielded tag.
fn shown(written: &str) -> Option<String> {
    let found = SHIELDS.captures(written).filter(|found| found[0].len() == written.len())?;
    let parts = ["open", "inside", "close", "double", "single"].map(|name| found.name(name));
    Some(String::from_iter(parts.iter().flatten().map(|part| part.as_str()))).filter(|text| !text.is_empty())
}

/// For each call that has an end tag, by its index: that tag's index.
fn pairs(tags: &[Option<Tag>], counts: impl Fn(usize) -> bool) -> HashMap<usize, usize> {
    let (mut open, mut ends) = (HashMap::<_, Vec<usize>>::new(), HashMap::new());
    for (index, tag) in tags.iter().enumerate().filter(|(index, _)| counts(*index)) {
        match tag {
            Some(Tag::Call(call)) if call.may_enclose => open.entry(call.end_name()).or_default().push(index),
            Some(Tag::End(name)) => {
                ends.extend(open.get_mut(name).and_then(Vec::pop).map(|start| (start, index)))
            }
            _ => {}
        }
    }
    ends
}

/// Whether what the tag encloses is not Markdown.
pub fn encloses_code(call: &Call) -> bool {
    call.syntax != Syntax::Zola && matches!(call.name, "highlight" | "codeblock" | "code" | "comment")
}

/// The text with a blank tag of the same length over each tag, and filler over the code that tags enclose. A
/// backtick or a `<!--` in there must not hide the tags that follow.
fn masked(text: &str, spans: &[Span], tags: &[Option<Tag>]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let ends = pairs(tags, |index| !text[..spans[index].start].ends_with('`'));
    let mut filled_to = 0;
    for (index, (span, tag)) in spans.iter().zip(tags).enumerate() {
        if span.start < filled_to || generator::is_wrapper(&text[span.clone()]) {
            continue;
        }
        let blank = format!("{{%{}%}}", "x".repeat(span.len().saturating_sub(4)));
        bytes[span.clone()].copy_from_slice(&blank.as_bytes()[..span.len()]);
        if let (Some(Tag::Call(call)), Some(&end)) = (tag, ends.get(&index))
            && encloses_code(call)
        {
            filled_to = spans[end].start;
            bytes[span.end..filled_to].fill(b'x');
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn starts_line(text: &str, offset: usize) -> bool {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

/// The span with its whole line, if it is alone there. It starts no earlier than `from`.
fn with_its_line(text: &str, span: Span, from: usize) -> Span {
    match starts_line(text, span.start) && text[span.end..].starts_with('\n') {
        true => text[..span.start].trim_end_matches([' ', '\t']).len().max(from)..span.end + 1,
        false => span,
    }
}
