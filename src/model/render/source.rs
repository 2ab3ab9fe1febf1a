//! Prepares a body for the Markdown parser, which must not read block markup or TeX.
//!
//! Such stretches are masked with filler of the same length, so the parser's offsets stay true.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, OffsetIter, Options, Parser, Tag, TagEnd};

use super::generator::Wrapper;
use super::{delimiter, generator, kramdown, tex};

pub type Span = Range<usize>;

/// A body as the Markdown parser is to see it, with what is needed to restore the masked stretches.
pub struct MaskedBody<'a> {
    /// The body without `{% raw %}` wrappers and kramdown's attribute lists. All spans count in this text.
    pub text: Cow<'a, str>,
    /// Block markup, which passes through unchanged.
    pub verbatim: Vec<Span>,
    /// TeX, and generator tags inside `{% raw %}`, which are shown as typed.
    pub literal: Vec<Span>,
    /// The stretches that stood between `{% raw %}` and `{% endraw %}`.
    pub raw: Vec<Span>,
    /// For each dropped wrapper or list: where it stood, and how many bytes are gone up to there.
    dropped: Vec<(usize, usize)>,
    /// `text` with filler over `verbatim` and `literal`; `None` if nothing was masked.
    masked: Option<String>,
}

impl<'a> MaskedBody<'a> {
    pub fn new(markdown: &'a str) -> Self {
        let mut source = Self::with_verbatim(markdown.into());
        if markdown.contains("{%") || markdown.contains("{:") {
            source = source.without_generator_syntax();
        }
        if !source.raw.is_empty() || tex::may_be_in(&source.text) {
            source.mask_literals();
        }
        source
    }

    pub fn events(&self) -> OffsetIter<'_> {
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_GFM;
        Parser::new_ext(self.masked(), options).into_offset_iter()
    }

    /// Where an offset of `text` is in the body as written.
    pub fn written_at(&self, offset: usize) -> usize {
        let before = &self.dropped[..self.dropped.partition_point(|&(at, _)| at <= offset)];
        offset + before.last().map_or(0, |&(_, gone)| gone)
    }

    /// Where a block of `text` is in the body as written: with its indent and any wrappers at its two ends,
    /// but no blank space after it.
    pub fn written_span(&self, span: Span) -> Span {
        let start = self.text[..span.start].trim_end_matches([' ', '\t']).len();
        let end = span.start + self.text[span].trim_end_matches([' ', '\t', '\r', '\n']).len();
        start.checked_sub(1).map_or(0, |before| self.written_at(before) + 1)..self.written_at(end)
    }

    fn masked(&self) -> &str {
        self.masked.as_deref().unwrap_or(&self.text)
    }

    /// Finds and masks block markup. Only what the parser then takes for an HTML block counts as such.
    fn with_verbatim(text: Cow<'a, str>) -> Self {
        let verbatim = if text.contains("wp:") { block_markup(&text) } else { Vec::new() };
        let mut source = Self { text, verbatim, literal: vec![], raw: vec![], dropped: vec![], masked: None };
        if !source.verbatim.is_empty() {
            source.mask_verbatim();
            let html = Layout::of(&source).html;
            source.verbatim.retain(|span| covers(&html, span.start));
            source.mask_verbatim();
        }
        source
    }

    /// Masks each stretch of block markup as a one-line HTML comment of the same length.
    fn mask_verbatim(&mut self) {
        let comment = |block: &str| format!("<!--{}-->", ".".repeat(block.len() - "<!---->".len()));
        self.masked = Some(replace(&self.text, &self.verbatim, comment));
    }

    /// Drops `{% raw %}` wrappers and kramdown's attribute lists, and notes where they stood.
    fn without_generator_syntax(self) -> Self {
        let layout = Layout::of(&self);
        let wrappers = generator::wrappers(self.masked(), &layout.code).into_iter();
        let lists = kramdown::attribute_lists(self.masked(), &layout).into_iter();
        let mut unshown: Vec<_> = wrappers
            .map(|(span, wrapper)| (span, Some(wrapper)))
            .chain(lists.map(|span| (span, None)))
            .collect();
        unshown.sort_by_key(|(span, _)| span.start);
        let spans: Vec<Span> = unshown.iter().map(|(span, _)| span.clone()).collect();
        let mut source = Self::with_verbatim(replace(&self.text, &spans, |_| String::new()).into());
        let (mut gone, mut opened) = (0, None);
        for (span, wrapper) in unshown {
            let at = span.start - gone;
            gone += span.len();
            source.dropped.push((at, gone));
            let Some(wrapper) = wrapper else { continue };
            source.raw.extend(opened.take().map(|start| start..at));
            opened = (wrapper == Wrapper::Raw).then_some(at);
        }
        source.raw.extend(opened.map(|start| start..source.text.len()));
        source
    }

    /// Masks the punctuation in TeX and in raw generator tags, so that it is not read as Markdown.
    fn mask_literals(&mut self) {
        let layout = Layout::of(self);
        let text = self.masked();
        let mut literal = tex::spans(text, &layout);
        if !self.raw.is_empty() {
            let in_prose =
                |span: &Span| layout.leaf_at(span.start).is_some() && !text[span.clone()].contains('\n');
            literal
                .extend(generator::tags(text).filter(|span| covers(&self.raw, span.start) && in_prose(span)));
        }
        let literal = merged(literal);
        let is_syntax = |c: char| c != '$' && (c.is_ascii_punctuation() || c == '\n' || c == '\r');
        self.masked = Some(replace(text, &literal, |typed| typed.replace(is_syntax, ",")));
        self.literal = literal;
    }
}

/// Where code, HTML and running text are, according to a trial parse. It shows where masking is safe.
#[derive(Default)]
pub struct Layout {
    code: Vec<Span>,
    html: Vec<Span>,
    /// Running text, each stretch with the number of its paragraph, heading or cell.
    prose: Vec<(Span, usize)>,
}

impl Layout {
    fn of(source: &MaskedBody) -> Self {
        let mut layout = Self::default();
        let (mut leaf, mut skip_to) = (0, 0);
        for (event, span) in source.events() {
            match event {
                Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => {
                    skip_to = span.end;
                    layout.code.push(span);
                }
                Event::Start(Tag::Link { .. }) if source.text[span.clone()].starts_with('<') => {
                    skip_to = span.end
                }
                Event::Start(Tag::HtmlBlock) => layout.html.push(span),
                Event::Text(_) if span.start >= skip_to => layout.prose.push((span, leaf)),
                Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::Item | Tag::TableCell)
                | Event::End(TagEnd::List(_)) => leaf += 1,
                _ => {}
            }
        }
        layout
    }

    /// Which paragraph, heading or cell has running text at this offset.
    pub fn leaf_at(&self, offset: usize) -> Option<usize> {
        let (span, leaf) = self.prose.get(self.prose.partition_point(|(span, _)| span.end <= offset))?;
        span.contains(&offset).then_some(*leaf)
    }
}

/// The complete blocks that start a line outside code fences. The caller checks each against the parser.
fn block_markup(text: &str) -> Vec<Span> {
    let blocks = delimiter::complete_blocks(text);
    let starting_at =
        |at| blocks.binary_search_by_key(&at, |block| block.start).ok().map(|index| &blocks[index]);
    let mut found: Vec<Span> = Vec::new();
    let mut fence: Option<(usize, &str)> = None;
    let mut at = 0;
    while let Some(line) = text[at..].split_inclusive('\n').next() {
        let content = line.trim_start_matches([' ', '\t']);
        let indent = line.len() - content.len();
        // An indented fence belongs to a list item, and ends with it.
        fence = fence.filter(|&(depth, _)| indent >= depth || content.trim().is_empty());
        if let Some((depth, marks)) = fence {
            let closes =
                fence_marks(content).is_some_and(|own| own.starts_with(marks) && own == content.trim_end());
            fence = fence.filter(|_| !(closes && indent < depth + 4));
        } else if let Some(block) = starting_at(at + indent) {
            found.push(block.clone());
            at = block.end;
            continue;
        } else {
            fence = fence_marks(content).map(|marks| (indent, marks));
        }
        at += line.len();
    }
    found
}

/// The backticks or tildes that start `line`, if it is a code fence.
fn fence_marks(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !(mark == '`' && info.contains('`'))).then_some(marks)
}

/// `text` with each of the ordered, separate `spans` rewritten.
pub fn replace(text: &str, spans: &[Span], mut rewrite: impl FnMut(&str) -> String) -> String {
    let mut out = String::with_capacity(text.len());
    let mut at = 0;
    for span in spans {
        out += &text[at..span.start];
        out += &rewrite(&text[span.clone()]);
        at = span.end;
    }
    out + &text[at..]
}

/// Whether one of the ordered, separate `spans` holds `offset`.
pub fn covers(spans: &[Span], offset: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= offset)).is_some_and(|span| span.start <= offset)
}

/// Sorts spans, and joins those that overlap.
pub fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}

/// Whether a backslash takes the meaning from the character at `offset`.
pub fn is_escaped(text: &str, offset: usize) -> bool {
    text.as_bytes()[..offset].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}
