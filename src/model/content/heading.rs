//! The heading that a body starts with, which is the title of a post that has no `title`.

use super::one_line;
use crate::model::render;

/// Syntax that means more than words, or that may run on past the heading's line.
const NOT_A_TITLE: [&str; 9] = ["%%", "<!--", "{/*", "{{", "{%", "![", "[[", "[^", "^["];
const MAX_BYTES: usize = 2000;

pub struct Heading<'a> {
    markdown: &'a str,
    /// The offset of the line after it.
    pub end: usize,
}

/// Only a heading of the first level counts, with nothing but blank lines before it.
pub fn first(body: &str) -> Option<Heading<'_>> {
    let start = body[..body.len() - body.trim_start().len()].rfind('\n').map_or(0, |end| end + 1);
    let mut lines = body[start..].split_inclusive('\n');
    let line = lines.next().filter(|line| !line.starts_with("    ") && !line.starts_with('\t'))?;
    let is_underline =
        |line: &&str| line.starts_with('=') && line.trim_end().bytes().all(|byte| byte == b'=');
    let length = match line.trim_start().starts_with("# ") {
        true => line.len(),
        false => line.len() + lines.next().filter(is_underline)?.len(),
    };
    let markdown = &body[start..start + length];
    let is_words = length <= MAX_BYTES && !NOT_A_TITLE.iter().any(|syntax| markdown.contains(syntax));
    is_words.then_some(Heading { markdown, end: start + length })
}

impl Heading<'_> {
    /// Its plain text. `None` if it has none, or is a list item or a quote that only looks underlined.
    pub fn title(&self) -> Option<String> {
        let html = render::blocks(self.markdown, &|_| None);
        Some(one_line(&render::plain(&html))).filter(|text| !text.is_empty() && html.contains("<h1"))
    }
}
