//! Fits what a tag gives into the place where the tag stood: a line of prose, a list item, a quote or HTML.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::render::pattern;

/// The Markdown that a tag gives.
#[derive(Debug, PartialEq, Eq)]
pub enum Output {
    /// Part of its line.
    Inline(String),
    /// Blocks of their own if the tag is alone on its line, as for an image.
    Either(String),
    Block(String),
}

impl Output {
    /// What a template's text is, to judge by its looks.
    pub fn of_template(text: &str) -> Self {
        static BLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A(?:#+ |> |```|~~~|:::|[-*] |1\. |\|)"));
        let text = text.trim().to_owned();
        if BLOCK.is_match(&text) && text.contains('\n') || text.contains("\n\n") {
            Self::Block(text)
        } else if BLOCK.is_match(&text) || ["![", "[![", "<", "http"].iter().any(|it| text.starts_with(it)) {
            Self::Either(text)
        } else {
            Self::Inline(text)
        }
    }

    /// As [`Self::of_template`], but lines such as link definitions must not join the paragraph above.
    pub fn of_include(text: &str) -> Self {
        match Self::of_template(text) {
            Self::Inline(text) => Self::Either(text),
            other => other,
        }
    }

    pub fn text(&self) -> &str {
        let (Self::Inline(text) | Self::Either(text) | Self::Block(text)) = self;
        text
    }
}

/// How far back a tag's line and the lines above it are looked at.
const MAX_LOOK_BACK: usize = 2048;

/// The surroundings of a tag.
pub struct Place<'a> {
    /// What each further line needs, to stay in the tag's list item or quote.
    prefix: String,
    starts_line: bool,
    opens_item: bool,
    /// Inside HTML, Markdown needs blank lines around it, and must lose its indent.
    in_html: bool,
    after: &'a str,
}

impl<'a> Place<'a> {
    pub fn new(before: &str, after: &'a str) -> Self {
        static MARKERS: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\A(?:[ \t>]|(?:[-*+]|[0-9]{1,9}[.)])[ \t])*"));
        let near = &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_LOOK_BACK))..];
        let (above, line) = near.rsplit_once('\n').unwrap_or(("", near));
        let markers = MARKERS.find(line).map_or("", |found| found.as_str());
        let parent = above.rsplit('\n').find(|it| !it.trim().is_empty() && indent(it) < markers.len());
        let is_indented_html =
            markers.trim().is_empty() && parent.is_some_and(|parent| parent.trim_start().starts_with('<'));
        let prefix = if is_indented_html { "" } else { markers }.replace(|c| c != '>' && c != '\t', " ");
        let in_html = is_indented_html || line[markers.len()..].starts_with('<');
        let opens_item = markers.contains(|c| !matches!(c, ' ' | '\t' | '>'));
        Self { prefix, starts_line: markers.len() == line.len(), opens_item, in_html, after }
    }

    /// What a tag encloses, without the marks and the indent of its surroundings, line for line.
    pub fn inner(&self, body: &str, is_code: bool) -> String {
        let quotes = self.prefix.trim_end();
        let mut lines = Vec::from_iter(body.split('\n'));
        lines[1..].iter_mut().for_each(|line| *line = line.strip_prefix(quotes).unwrap_or(line));
        let common = lines[1..].iter().filter(|line| !line.trim().is_empty()).map(|line| indent(line)).min();
        let most = if is_code { self.prefix.len() - quotes.len() } else { usize::MAX };
        let cut = common.unwrap_or(0).min(most);
        lines[1..].iter_mut().for_each(|line| *line = &line[cut.min(indent(line))..]);
        lines.join("\n")
    }

    /// The most bytes that [`Self::fit`] adds to the text.
    pub fn overhead(&self, output: &Output) -> usize {
        output.text().lines().count() * self.prefix.len()
    }

    /// The text to put in the tag's place, and how many blank bytes after the tag it replaces too.
    pub fn fit(&self, output: Output) -> (String, usize) {
        let rest = self.after.trim_start_matches([' ', '\t']);
        let ends_line = rest.is_empty() || rest.starts_with('\n');
        let is_block = match output {
            Output::Inline(_) => false,
            Output::Either(ref text) => {
                self.starts_line && ends_line || self.in_html && !text.starts_with('<')
            }
            Output::Block(_) => true,
        };
        let line_end = format!("\n{}", self.prefix);
        let text = output.text().replace('\n', &line_end);
        if !is_block {
            return (text, 0);
        }
        // On an empty line, one line end makes a blank one.
        let before = line_end.repeat(if self.starts_line { usize::from(!self.opens_item) } else { 2 });
        let rest = if self.in_html && self.prefix.is_empty() { rest.trim_start() } else { rest };
        let after = line_end.repeat(if rest.starts_with('\n') { 1 } else { 2 });
        (format!("{before}{text}{after}"), self.after.len() - rest.len())
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
