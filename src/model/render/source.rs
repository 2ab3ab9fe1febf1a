//! Prepares a body for the Markdown parser, which must not read block markup, TeX or shortcodes.
//!
//! Such stretches are masked with filler of the same length, so the parser's offsets stay true.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, OffsetIter, Options, Parser, Tag, TagEnd};

use super::dialect::containers::{self, Fence};
use super::dialect::{
    Patch, asides, block_ids, cjk, comments, definitions, mdx, paths, shortcodes, tables, wiki,
};
use super::generator::Wrapper;
use super::scan::Findings;
use super::{delimiter, generator, kramdown, tex};

pub type Span = Range<usize>;

/// A body as the Markdown parser is to see it, with what is needed to restore the masked stretches.
#[derive(Default)]
pub struct MaskedBody<'a> {
    /// The body without comments, `{% raw %}` wrappers and the like. All spans count in this text.
    pub text: Cow<'a, str>,
    /// Block markup, which passes through unchanged.
    pub verbatim: Vec<Span>,
    /// What is taken whole: TeX, shortcodes, wiki links, and generator tags inside `{% raw %}`.
    pub literal: Vec<Span>,
    /// The stretches that stood between `{% raw %}` and `{% endraw %}`.
    pub raw: Vec<Span>,
    /// The lines that start and end containers, in order.
    pub fences: Vec<Fence>,
    /// What there is to say of the dropped stretches, by offsets in the body as written.
    pub about_dropped: Findings,
    /// Syntax that may not do what its writer meant, unless it turns out to be in code.
    pub doubts: Findings,
    has_definitions: bool,
    /// For each dropped stretch: where it stood, and how many bytes are gone up to there.
    dropped: Vec<(usize, usize)>,
    /// `text` as the parser sees it; `None` if nothing was masked.
    masked: Option<String>,
}

impl<'a> MaskedBody<'a> {
    pub fn new(markdown: &'a str) -> Self {
        let mut source = Self::with_blocks(markdown.into());
        if ["{%", "{:", comments::MARK].iter().any(|sign| markdown.contains(sign))
            || mdx::may_be_in(markdown)
            || asides::may_be_in(markdown)
            || block_ids::may_be_in(markdown)
        {
            source = source.without_unshown();
        }
        source.mask_bars();
        source.mask_running_text();
        source
    }

    pub fn events(&self) -> OffsetIter<'_> {
        let mut options = Options::ENABLE_TABLES
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_GFM;
        options.set(Options::ENABLE_DEFINITION_LIST, self.has_definitions);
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

    /// What the parser read in `span`, with any filler undone. The parser only ever leaves bytes out, or
    /// makes a space of a line end.
    pub fn unmasked<'t>(&self, read: Cow<'t, str>, span: &Span) -> Cow<'t, str> {
        let Some((masked, typed)) = self.differing(span) else { return read };
        let mut pairs = masked.bytes().zip(typed.bytes());
        let restore = |byte: u8| {
            let (seen, typed) = pairs.find(|&(seen, _)| seen == byte || byte == b' ' && seen == b'\n')?;
            Some(if seen == byte { typed } else { byte })
        };
        let bytes: Option<Vec<u8>> = read.bytes().map(restore).collect();
        bytes.and_then(|bytes| String::from_utf8(bytes).ok()).map_or(read, Cow::Owned)
    }

    /// How the destination or title of the link in `span` was typed, if it was masked.
    pub fn unmasked_part(&self, read: &str, span: &Span) -> Option<&str> {
        let (masked, typed) = self.differing(span)?;
        let at = masked.rfind(read)?;
        typed.get(at..at + read.len()).filter(|&typed| typed != read)
    }

    fn differing(&self, span: &Span) -> Option<(&str, &str)> {
        let (masked, typed) = (self.masked.as_ref()?.get(span.clone())?, self.text.get(span.clone())?);
        (masked != typed).then_some((masked, typed))
    }

    fn masked(&self) -> &str {
        self.masked.as_deref().unwrap_or(&self.text)
    }

    fn patch(&mut self, patches: impl IntoIterator<Item = Patch>) {
        for (span, filler) in patches {
            self.masked.get_or_insert_with(|| self.text.to_string()).replace_range(span, &filler);
        }
    }

    /// Masks what changes the blocks that the parser finds, and so what counts as code.
    fn with_blocks(text: Cow<'a, str>) -> Self {
        let mut source = Self::with_verbatim(text);
        source.mask_fences();
        if shortcodes::may_be_in(source.masked()) {
            source.mask_literals(shortcodes::spans(source.masked(), &Layout::of(&source)));
        }
        if let Some(colons) = definitions::patches(source.masked()) {
            source.has_definitions = true;
            source.patch(colons);
        }
        source
    }

    /// Masks every line that may be a fence, and keeps the masks that the parser then takes for headings.
    fn mask_fences(&mut self) {
        let mut fences = containers::candidates(self.masked());
        if fences.is_empty() {
            return;
        }
        let before = self.masked().to_owned();
        self.patch(fences.iter().map(|fence| fence.patch(&before)));
        let headings = Layout::of(self).headings;
        fences.retain(|fence| headings.binary_search(&fence.heading()).is_ok());
        let (paired, lone) = containers::paired(fences);
        self.masked = Some(before.clone());
        self.patch(paired.iter().map(|fence| fence.patch(&before)));
        self.fences = paired;
        for fence in lone {
            let hint = "start a block with `::: NAME`, and end it with `:::` on a line of its own";
            self.doubts.warn(
                fence.line.start,
                "this `:::` has no partner, and is shown as it is written".into(),
                hint,
            );
        }
    }

    fn mask_bars(&mut self) {
        let tables::Bars { patches, overfull } = tables::bars(self.masked());
        self.patch(patches);
        for offset in overfull {
            let cause = "this row has more cells than its table has columns, so the rest joins the last cell";
            self.doubts.warn(
                offset,
                cause.into(),
                "add a column to the header, or write \\| for a bar in a cell",
            );
        }
    }

    /// Finds and masks block markup. Only what the parser then takes for an HTML block counts as such.
    fn with_verbatim(text: Cow<'a, str>) -> Self {
        let verbatim = if text.contains("wp:") { block_markup(&text) } else { Vec::new() };
        let mut source = Self { text, verbatim, ..Self::default() };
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

    /// Drops comments, `{% raw %}` wrappers, asides, block ids, kramdown's lists and MDX's statements, and notes where.
    fn without_unshown(self) -> Self {
        let (layout, text, mut findings) = (Layout::of(&self), self.masked(), Findings::default());
        let comments = comments::spans(text, &layout, &self.literal, &mut findings).into_iter();
        let others = comments
            .chain(mdx::spans(text, &layout, &mut findings))
            .chain(asides::spans(text, &layout, &mut findings))
            .chain(kramdown::comments(text, &layout, &mut findings))
            .map(|span| comments::with_its_line(text, span))
            .chain(block_ids::spans(text, &layout, &mut findings))
            .chain(kramdown::attribute_lists(text, &layout));
        let mut unshown: Vec<_> = generator::wrappers(text, &layout.code)
            .into_iter()
            .map(|(span, wrapper)| (span, Some(wrapper)))
            .chain(others.map(|span| (span, None)))
            .collect();
        unshown.sort_by_key(|(span, _)| span.start);
        unshown.dedup_by(|(next, _), (kept, _)| absorb(kept, next));
        let spans: Vec<Span> = unshown.iter().map(|(span, _)| span.clone()).collect();
        let mut source = Self::with_blocks(replace(&self.text, &spans, |_| String::new()).into());
        source.about_dropped = findings;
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

    /// Masks what the parser would misread inside a paragraph. One trial parse serves every pass.
    fn mask_running_text(&mut self) {
        let text = self.masked();
        let (paths, bold) = (paths::candidates(text), cjk::patches(text));
        if paths.is_empty()
            && bold.is_empty()
            && self.raw.is_empty()
            && !tex::may_be_in(text)
            && !wiki::may_be_in(text)
        {
            return;
        }
        let layout = Layout::of(self);
        let in_prose = |offset: usize| layout.leaf_at(offset).is_some();
        let mut literal = tex::spans(text, &layout);
        literal.extend(wiki::spans(text, &layout));
        if !self.raw.is_empty() {
            let is_shown = |span: &Span| in_prose(span.start) && !text[span.clone()].contains('\n');
            literal
                .extend(generator::tags(text).filter(|span| covers(&self.raw, span.start) && is_shown(span)));
        }
        self.patch(paths.into_iter().filter(|(at, _)| in_prose(*at)).flat_map(|(_, patches)| patches));
        self.patch(bold.into_iter().filter(|(span, _)| in_prose(span.start)));
        self.mask_literals(literal);
    }

    /// Masks the punctuation and line ends in these stretches, so that each is read as one run of text.
    fn mask_literals(&mut self, mut spans: Vec<Span>) {
        spans.append(&mut self.literal);
        self.literal = merged(spans);
        if !self.literal.is_empty() {
            let is_syntax = |c: char| c.is_ascii_punctuation() || c == '\n' || c == '\r';
            self.masked = Some(replace(self.masked(), &self.literal, |typed| typed.replace(is_syntax, ",")));
        }
    }
}

/// Where code, HTML and running text are, according to a trial parse. It shows where masking is safe.
#[derive(Default)]
pub struct Layout {
    code: Vec<Span>,
    /// Elements such as `<code>` in running text.
    code_elements: Vec<Span>,
    pub html: Vec<Span>,
    /// Where each heading starts.
    headings: Vec<usize>,
    /// Running text, each stretch with the number of its paragraph, heading or cell.
    prose: Vec<(Span, usize)>,
}

impl Layout {
    fn of(source: &MaskedBody) -> Self {
        let mut layout = Self::default();
        let (mut leaf, mut skip_to, mut code_element) = (0, 0, None);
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
                Event::InlineHtml(tag) => match &*tag {
                    "<code>" | "<kbd>" | "<tt>" | "<samp>" => code_element = Some((span.start, leaf)),
                    "</code>" | "</kbd>" | "</tt>" | "</samp>" => {
                        let start = code_element.take().filter(|&(_, opened_in)| opened_in == leaf);
                        layout.code_elements.extend(start.map(|(start, _)| start..span.end));
                    }
                    _ => {}
                },
                Event::Start(Tag::Heading { .. }) => {
                    layout.headings.push(span.start);
                    leaf += 1;
                }
                Event::Start(Tag::Paragraph | Tag::Item | Tag::TableCell)
                | Event::Start(Tag::DefinitionListTitle | Tag::DefinitionListDefinition)
                | Event::End(TagEnd::List(_)) => leaf += 1,
                _ => {}
            }
        }
        layout
    }

    pub fn is_code(&self, offset: usize) -> bool {
        covers(&self.code, offset) || covers(&self.code_elements, offset)
    }

    /// Whether the paragraph, heading or cell with this running text has more of it before, and after.
    pub fn has_words_around(&self, words: &Span) -> [bool; 2] {
        let (leaf, before) =
            (self.leaf_at(words.start), self.prose.partition_point(|(it, _)| it.start < words.start));
        let after = self.prose.get(self.prose.partition_point(|(span, _)| span.end <= words.end));
        [self.prose[..before].last(), after].map(|other| leaf.is_some() && other.map(|it| it.1) == leaf)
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
    spans.dedup_by(|next, kept| absorb(kept, next));
    spans
}

/// Extends `kept` over a `next` span that starts inside it. Says whether it does.
fn absorb(kept: &mut Span, next: &Span) -> bool {
    let overlaps = next.start < kept.end;
    if overlaps {
        kept.end = kept.end.max(next.end);
    }
    overlaps
}

/// Whether a backslash takes the meaning from the character at `offset`.
pub fn is_escaped(text: &str, offset: usize) -> bool {
    text.as_bytes()[..offset].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}
