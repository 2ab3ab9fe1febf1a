//! Content from the classic editor, in which blank lines make paragraphs and line ends make breaks.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::piece::Piece;
use crate::model::render::html::{self, Token};
use crate::model::render::source::{Span, merged};
use crate::model::render::{delimiter, divider, embed_figure, pattern, plain};

static BLANK_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\n[ \t\r\n]*\n"));
static SHORTCODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[(/)?([A-Za-z][\w-]*)(?:[\s/=][^\[\]]*)?\]"));
static LONE_URL: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?im)^[ \t]*https?://[^\s<>"]+[ \t\r]*$"#));

const BLANK: [char; 4] = [' ', '\t', '\r', '\n'];

/// What WordPress makes of the line ends in content that stands outside any block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineEnds {
    /// They become paragraphs and `<br>`: the post has no block at all.
    Shown,
    /// They are only blank space: the post has blocks elsewhere.
    Ignored,
}

impl LineEnds {
    pub fn of(body: &str) -> Self {
        if body.contains("<!-- wp:") { Self::Ignored } else { Self::Shown }
    }
}

/// Cuts HTML that stands outside any block into pieces that can be converted one by one, each with its place.
pub fn pieces(html: &str, line_ends: LineEnds) -> Vec<(Span, Piece)> {
    let trimmed = chunks(html).into_iter().map(|span| {
        let start = span.end - html[span.clone()].trim_start_matches(BLANK).len();
        start..start + html[span].trim_matches(BLANK).len()
    });
    trimmed
        .filter(|span| !span.is_empty())
        .map(|span| (span.clone(), piece(&html[span], line_ends)))
        .collect()
}

/// Whether all these blocks work without their delimiters.
pub fn can_hold(blocks: &str) -> bool {
    const STATIC: &str = "paragraph heading list list-item quote code table image separator more nextpage html shortcode embed";
    delimiter::all(blocks).all(|it| STATIC.split(' ').any(|name| name == it.name))
}

/// Blocks as the classic editor would have them.
pub fn without_blocks(blocks: &[Piece]) -> String {
    static BLOCK_CLASS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#" class="wp-block-(?:heading|list|quote)""#));
    let classic = |Piece { verbatim, .. }: &Piece| {
        let spans = Vec::from_iter(delimiter::all(verbatim).map(|it| it.span));
        let starts = [0].into_iter().chain(spans.iter().map(|span| span.end));
        let ends = spans.iter().map(|span| span.start).chain([verbatim.len()]);
        let html: String =
            starts.zip(ends).map(|(start, end)| verbatim[start..end].trim_matches('\n')).collect();
        let words = html.strip_prefix("<p>").and_then(|rest| rest.strip_suffix("</p>"));
        match (delimiter::all(verbatim).next().map(|it| it.name), words) {
            (Some("paragraph"), Some(words)) => words.to_owned(),
            (Some("embed"), _) if !html.contains("<figcaption") => plain(&html).trim().to_owned(),
            _ => BLOCK_CLASS.replace_all(&html, "").into_owned(),
        }
    };
    Vec::from_iter(blocks.iter().map(classic)).join("\n\n")
}

/// Whether a URL has a line or a paragraph to itself outside code, so that WordPress may show an embed.
pub fn has_embed(html: &str) -> bool {
    static IN_PARAGRAPH: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?i)<p(?: [^>]*)?>\s*https?://[^\s<>"]+\s*</p>"#));
    IN_PARAGRAPH.is_match(html) || LONE_URL.is_match(html) && !html.contains("<pre")
}

fn piece(chunk: &str, line_ends: LineEnds) -> Piece {
    let bare = chunk
        .strip_prefix("<p>")
        .and_then(|rest| rest.strip_suffix("</p>"))
        .unwrap_or(chunk)
        .trim_matches(BLANK);
    let is_all = |pattern: &Regex| pattern.find(bare).is_some_and(|found| found.len() == bare.len());
    if let Some(divider) = divider(bare) {
        Piece::wrapped(divider, &format!("<!--{divider}-->"))
    } else if is_all(&LONE_URL) {
        let url = plain(bare);
        Piece::block(delimiter::wrap("embed", json!({"url": url}), &embed_figure(&url, "")))
    } else if is_all(&SHORTCODE) || !enclosing_shortcodes(chunk).is_empty() || has_embed(chunk) {
        // A shortcode block gets its paragraphs from WordPress as classic content does, so no byte need change.
        Piece::wrapped(if line_ends == LineEnds::Shown { "shortcode" } else { "html" }, chunk)
    } else {
        let html = if line_ends == LineEnds::Shown { with_paragraphs(chunk) } else { chunk.to_owned() };
        Piece {
            html: Some(html.replace("\n</code></pre>", "</code></pre>")),
            ..Piece::wrapped("html", &html)
        }
    }
}

/// Cuts at blank lines and around block-level elements, but never inside an element or a shortcode.
fn chunks(html: &str) -> Vec<Span> {
    let mut cuts = Vec::new();
    let mut whole = enclosing_shortcodes(html);
    let mut open: HashMap<String, Vec<usize>> = HashMap::new();
    for (token, span) in html::tokens(html) {
        match token {
            Token::Text(_) => {
                cuts.extend(BLANK_LINE.find_iter(&html[span.clone()]).map(|blank| span.start + blank.start()))
            }
            Token::Comment(_) if divider(&html[span.clone()]).is_some() => {
                cuts.extend([span.start, span.end])
            }
            Token::Comment(_) => {}
            Token::Start { name, .. } => {
                cuts.extend(html::is_block(&name).then_some(span.start));
                cuts.extend((name == "hr").then_some(span.end));
                open.entry(name).or_default().push(span.start);
            }
            Token::End(name) => {
                cuts.extend(html::is_block(&name).then_some(span.end));
                whole.extend(open.get_mut(&name).and_then(Vec::pop).map(|start| start..span.end));
            }
        }
    }
    let whole = merged(whole);
    cuts.retain(|&cut| {
        whole.get(whole.partition_point(|span| span.end <= cut)).is_none_or(|span| cut <= span.start)
    });
    let bounds: Vec<usize> = [0].into_iter().chain(cuts).chain([html.len()]).collect();
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The spans of the shortcodes that enclose something, each from `[name]` to its `[/name]`.
fn enclosing_shortcodes(html: &str) -> Vec<Span> {
    let mut open: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut found = Vec::new();
    for tag in SHORTCODE.captures_iter(html) {
        let starts = open.entry(tag.get(2).map_or("", |name| name.as_str())).or_default();
        match tag.get(1) {
            Some(_) => found.extend(starts.pop().map(|start| start..tag.get_match().end())),
            None => starts.push(tag.get_match().start()),
        }
    }
    found
}

/// Writes out the paragraphs and breaks that WordPress adds when it shows classic content.
fn with_paragraphs(chunk: &str) -> String {
    let mut writer = ParagraphWriter::default();
    let mut untouched = 0_usize;
    let is_untouched = |name: &str| {
        html::is_raw_text(name) || matches!(name, "pre" | "svg" | "select" | "object" | "video" | "audio")
    };
    for (token, span) in html::tokens(chunk) {
        let typed = &chunk[span];
        match &token {
            _ if untouched > 0 => writer.words += typed,
            Token::Start { name, .. } if name == "p" => writer.start_paragraph(typed),
            Token::End(name) if name == "p" => writer.end_paragraph(),
            Token::Start { name, .. } if html::is_block(name) => {
                writer.block_tag(typed);
                writer.is_bare = !matches!(name.as_str(), "blockquote" | "hr");
            }
            Token::End(name) if html::is_block(name) => writer.block_tag(typed),
            Token::Start { name, .. } if name == "br" => writer.line_break(typed),
            Token::Text(_) => writer.text(typed),
            _ => writer.show(typed),
        }
        match &token {
            Token::Start { name, .. } if is_untouched(name) => untouched += 1,
            Token::End(name) if is_untouched(name) => {
                untouched = untouched.saturating_sub(1);
                if name == "pre" {
                    writer.end_paragraph();
                }
            }
            _ => {}
        }
    }
    writer.end_paragraph();
    writer.out
}

/// The state of [`with_paragraphs`].
#[derive(Default)]
struct ParagraphWriter {
    out: String,
    /// The words since the last block-level tag or blank line.
    words: String,
    /// Blank space after the last word, and any `<br>` in it.
    blank: String,
    /// The `<p>` that the author wrote for the current paragraph, if any.
    start_tag: Option<String>,
    /// Whether the current words directly follow a tag such as `<li>`, and so get no `<p>`.
    is_bare: bool,
}

impl ParagraphWriter {
    fn text(&mut self, typed: &str) {
        for piece in typed.split_inclusive(BLANK) {
            let word = piece.trim_end_matches(BLANK);
            if !word.is_empty() {
                self.show(word);
            }
            self.blank += &piece[word.len()..];
        }
    }

    /// Notes a `<br>`. A second one in a row counts as a blank line.
    fn line_break(&mut self, typed: &str) {
        self.blank += if self.blank.contains('<') { "\n\n" } else { typed };
    }

    /// Adds something visible, after the break or new paragraph that the blank space before it calls for.
    fn show(&mut self, typed: &str) {
        if BLANK_LINE.is_match(&self.blank) {
            self.blank.clear();
            self.end_paragraph();
        }
        let blank = std::mem::take(&mut self.blank);
        if self.words.is_empty() && !blank.contains('<') {
            self.out += &blank;
        } else {
            self.words += if blank.contains('\n') && !blank.contains('<') { "<br>\n" } else { &blank };
        }
        self.words += typed;
    }

    fn start_paragraph(&mut self, typed: &str) {
        self.end_paragraph();
        self.start_tag = Some(typed.to_owned());
    }

    fn block_tag(&mut self, typed: &str) {
        self.end_paragraph();
        self.out += typed;
    }

    fn end_paragraph(&mut self) {
        let (words, blank) = (std::mem::take(&mut self.words), std::mem::take(&mut self.blank));
        match self.start_tag.take() {
            None if words.is_empty() || self.is_bare => self.out += &words,
            start_tag => self.out += &format!("{}{words}</p>", start_tag.as_deref().unwrap_or("<p>")),
        }
        self.out.extend(blank.contains('\n').then_some('\n'));
        self.is_bare = false;
    }
}
