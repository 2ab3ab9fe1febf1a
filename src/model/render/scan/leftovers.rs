//! Searches the text outside code for syntax that nothing has understood, which readers would see.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::{Scanner, brief};
use crate::model::render::dialect::{contents, mdx};
use crate::model::render::source::{Span, covers, is_escaped};
use crate::model::render::{generator, pattern};

impl Scanner<'_> {
    /// Warns once of each of MDX's components.
    pub(super) fn components(&mut self) {
        let (text, mut seen) = (&self.source.text, HashSet::new());
        for (offset, name) in mdx::components(text) {
            if !covers(&self.code, offset) && !is_escaped(text, offset) && seen.insert(name) {
                let cause =
                    format!("`<{}>` looks like an MDX component, which WordPress cannot run", brief(name));
                self.warn(
                    offset,
                    cause,
                    "replace it with Markdown or HTML, or put it in backticks to show it",
                );
            }
        }
    }

    /// Reports the template tags of site generators, which WordPress would show as text.
    pub(super) fn generator_tags(&mut self) {
        let text = &self.source.text;
        for span in generator::tags(text).filter(|span| !covers(&self.source.raw, span.start)) {
            let tag = &text[span.clone()];
            if covers(&self.code, span.start) {
                self.tag_in_code(tag, span.start);
                continue;
            }
            self.scan.tags.push(self.source.written_at(span.start));
            if generator::is_meant_to_run(tag) {
                let cause = format!("`{}` is a site generator's tag, which WordPress cannot run", brief(tag));
                self.fault(span.start, cause, generator::advice(tag));
            } else {
                let hint = "if it is a template variable, write its value instead";
                self.warn(span.start, format!("`{}` is shown as it is written", brief(tag)), hint);
            }
        }
    }

    /// Warns of syntax that only shielded code from a generator, since readers would now see it.
    fn tag_in_code(&mut self, tag: &str, offset: usize) {
        if covers(&self.source.verbatim, offset) {
            return;
        }
        self.scan.tags_in_code.push(self.source.written_at(offset));
        if generator::is_wrapper(tag) && tag.contains("end") {
            let hint = "if it only shields the code from a site generator, move the pair outside the code";
            self.warn(offset, "`{% raw %}` inside code is shown as it is written".into(), hint);
        } else if generator::is_commented_out(tag) {
            let hint = "if `/*` and `*/` only shield the code from Hugo, remove them";
            self.warn(offset, format!("`{}` is shown as it is written", brief(tag)), hint);
        }
    }

    /// Reports syntax that is not Markdown: git's conflict markers, kramdown's attribute lists, and a `$$`
    /// that stands alone and belongs to no formula.
    pub(super) fn foreign_syntax(&mut self) {
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"<<<<<<<|>>>>>>>|\{:[^{}\n]+\}|(?mR)^\$\$[ \t]*$"));
        let text = &self.source.text;
        let mut in_conflict = false;
        for found in PATTERN.find_iter(text) {
            let (offset, typed) = (found.start(), found.as_str());
            let in_prose = !covers(&self.code, offset) && !is_escaped(text, offset);
            let is_marker = (offset == 0 || text[..offset].ends_with('\n'))
                && text[found.end()..].chars().next().is_none_or(char::is_whitespace);
            match typed.as_bytes()[0] {
                b'<' if is_marker && (in_prose || covers(&self.as_typed, offset)) => {
                    in_conflict = true;
                    self.conflict(offset);
                }
                b'>' if is_marker && in_prose && !std::mem::take(&mut in_conflict) => self.conflict(offset),
                b'{' if in_prose => {
                    let cause = format!("kramdown's `{}` is shown as it is written", brief(typed));
                    self.warn(offset, cause, "remove it, or write the element in HTML");
                }
                b'$' if in_prose => {
                    let hint = "end the formula with `$$`, and leave no blank line or backtick in it";
                    self.warn(
                        offset,
                        "this `$$` makes no formula, and is shown as it is written".into(),
                        hint,
                    );
                }
                _ => {}
            }
        }
    }

    /// Warns of a paragraph that other tools take for another kind of block.
    pub(super) fn near_misses(&mut self, paragraph: &Span) {
        static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A(?:#{2,6}\w|#{1,6}[\u{a0}\u{3000}])"));
        let typed = self.source.text[paragraph.clone()].trim_end();
        let is_row = |line: &&str| line.starts_with('|') && line.matches('|').count() > 2;
        let (cause, hint) = match typed.as_bytes().first() {
            Some(b'[') if typed == "[toc]" => (
                "`[toc]` is left for a plugin to run as a shortcode",
                format!("write {} for a table of contents that needs no plugin", contents::MARKER),
            ),
            Some(b'#') if HEADING.is_match(typed) => (
                "this is no heading, and its `#` is shown",
                "put a plain space after the last `#`".to_owned(),
            ),
            Some(b'|') if typed.lines().take(2).map(str::trim_start).filter(is_row).count() == 2 => (
                "this is no table, and its bars are shown",
                "put a line such as `|---|---|` under the first row, with as many cells as that".to_owned(),
            ),
            _ => return,
        };
        self.warn(paragraph.start, cause.into(), &hint);
    }

    /// A browser would hide a pair of tags that it does not know. Here they are prose.
    pub(super) fn unknown_elements(&mut self) {
        let mut seen = HashSet::new();
        for (offset, tag) in std::mem::take(&mut self.shown_end_tags) {
            if !covers(&self.code, offset) && seen.insert(tag.clone()) {
                let hint = "remove the tags, or put them in backticks to show them";
                self.warn(
                    offset,
                    format!("`{}` ends no HTML element, and is shown as text", brief(&tag)),
                    hint,
                );
            }
        }
    }

    /// A comment that starts inside a paragraph is text if the paragraph ends first.
    pub(super) fn broken_comments(&mut self) {
        let text = &self.source.text;
        for (offset, start) in text.match_indices("<!--") {
            let rest = &text[offset + start.len()..];
            let inside = || rest.split("<!--").next()?.split_once("-->").map(|(inside, _)| inside);
            let is_broken = |inside: &str| {
                inside.contains('\n') && !covers(&self.code, offset + start.len() + inside.len())
            };
            if !covers(&self.code, offset) && !is_escaped(text, offset) && inside().is_some_and(is_broken) {
                let cause = "this `<!--` ends in a later paragraph, so readers would see the comment";
                self.fault(
                    offset,
                    cause.into(),
                    "start the comment on a line of its own, or write \\<!-- to show the signs",
                );
            }
        }
    }

    fn conflict(&mut self, offset: usize) {
        self.fault(
            offset,
            "a merge conflict marker is left in the text".into(),
            "finish the merge and remove the markers",
        );
    }
}
