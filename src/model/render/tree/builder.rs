//! Parses a body into its tree.

use std::borrow::Cow;

use pulldown_cmark::{Event, Tag};

use super::{Node, NodeKind, Tree};
use crate::model::render::dialect::{self, shortcodes, wiki};
use crate::model::render::html::MAX_DEPTH;
use crate::model::render::image::ImageClasses;
use crate::model::render::scan::Form;
use crate::model::render::source::{MaskedBody, Span, is_escaped, replace};
use crate::model::render::{anchors, delimiter, inline_tags};

pub fn parse<'a>(source: &'a MaskedBody) -> Tree<'a> {
    let tree = Tree::default();
    let mut builder = Builder { source, tree, open: Vec::new(), left_out: 0, has_inline_html: false };
    for (event, span) in source.events() {
        builder.add(event, span);
    }
    let mut tree = builder.tree;
    if builder.has_inline_html {
        inline_tags::turn_prose_tags_into_text(&mut tree.nodes, &source.text);
    }
    dialect::fold(&mut tree, source);
    anchors::assign(&mut tree.nodes);
    tree
}

/// Builds the tree from the parser's events, and restores the text that was masked.
struct Builder<'a> {
    source: &'a MaskedBody<'a>,
    /// The children of open elements wait at the end of `tree.nodes`.
    tree: Tree<'a>,
    /// Each open element, and where its children start.
    open: Vec<(Tag<'a>, usize)>,
    /// How many open elements are beyond the depth limit.
    left_out: usize,
    has_inline_html: bool,
}

impl<'a> Builder<'a> {
    fn add(&mut self, event: Event<'a>, span: Span) {
        match event {
            Event::Start(_) if self.open.len() == MAX_DEPTH => {
                self.tree.too_deep.get_or_insert(span.start);
                self.left_out += 1;
            }
            Event::End(_) if self.left_out > 0 => self.left_out -= 1,
            Event::Start(tag) => self.open.push((tag, self.tree.nodes.len())),
            Event::End(_) => self.close(span),
            Event::Text(text) | Event::Html(text)
                if matches!(self.open.last(), Some((Tag::HtmlBlock, _))) =>
            {
                let text = self.source.unmasked(text.into(), &span);
                self.split(text, span, &self.source.verbatim, Self::html, Self::verbatim);
            }
            Event::Text(text) => {
                let text = self.source.unmasked(text.into(), &span);
                self.split(text, span, &self.source.literal, Self::text, Self::literal);
            }
            Event::InlineHtml(html) if delimiter::all(&html).next().is_some() => {
                self.tree.stray_delimiters.push(span.start);
                self.push(NodeKind::Literal(self.source.unmasked(html.into(), &span)), span);
            }
            Event::InlineHtml(html) => {
                self.has_inline_html = true;
                self.push(NodeKind::InlineHtml(self.source.unmasked(html.into(), &span)), span);
            }
            Event::Code(code) => self.push(NodeKind::Code(self.source.unmasked(code.into(), &span)), span),
            Event::Html(text) | Event::InlineMath(text) | Event::DisplayMath(text) => {
                self.push(NodeKind::Literal(text.into()), span);
            }
            Event::FootnoteReference(label) => self.push(NodeKind::Footnote(label), span),
            Event::TaskListMarker(done) => self.push(NodeKind::Task { done }, span),
            Event::SoftBreak => self.push(NodeKind::SoftBreak, span),
            Event::HardBreak => self.push(NodeKind::Break, span),
            Event::Rule => self.push(NodeKind::Rule, span),
        }
    }

    fn push(&mut self, kind: NodeKind<'a>, span: Span) {
        self.tree.nodes.push(Node::leaf(kind, span));
    }

    fn last_sibling(&mut self) -> Option<&mut Node<'a>> {
        let first = self.open.last().map_or(0, |&(_, first)| first);
        self.tree.nodes[first..].last_mut()
    }

    /// The text of `span` as the author typed it, without masks.
    fn typed(&self, span: &Span) -> &'a str {
        &self.source.text[span.clone()]
    }

    fn close(&mut self, span: Span) {
        let Some((tag, first)) = self.open.pop() else { return };
        if tag == Tag::HtmlBlock {
            return self.escape_stray_delimiters(first);
        }
        let children = self.tree.nodes.drain(first..).collect();
        match tag {
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough if self.continues_url(&span) => {
                self.text(self.typed(&span).into(), span);
            }
            // The parser lets these reach over the paragraph after the list, which might have been a term.
            Tag::DefinitionList | Tag::DefinitionListDefinition => {
                let children = with_paragraphs(children);
                let span = span.start..children.last().map_or(span.end, |last| last.span.end);
                self.tree.nodes.push(Node::new(NodeKind::Element(tag), span, children));
            }
            Tag::Item => {
                self.tree.nodes.push(Node::new(NodeKind::Element(tag), span, with_paragraphs(children)));
            }
            Tag::Link { .. } | Tag::Image { .. } => self.link(tag, span, children),
            _ => self.tree.nodes.push(Node::new(NodeKind::Element(tag), span, children)),
        }
    }

    /// Adds a link or an image. One whose path has a bare space may yet be prose.
    fn link(&mut self, mut tag: Tag<'a>, span: Span, children: Vec<Node<'a>>) {
        let (is_image, mut unsure) = (matches!(tag, Tag::Image { .. }), None);
        if let Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. } = &mut tag {
            if let Some(typed) = self.source.unmasked_part(title, &span) {
                *title = typed.into();
            }
            if let Some(typed) = self.source.unmasked_part(dest_url, &span) {
                let path = if is_image { ImageClasses::split_from(typed).0 } else { typed };
                unsure = (!dest_url.contains(' ') && path.contains(' ') && !path.contains("://"))
                    .then(|| path.to_owned());
                *dest_url = typed.into();
            }
        }
        let (typed, link) = (self.typed(&span), Node::new(NodeKind::Element(tag), span.clone(), children));
        self.tree.nodes.push(match unsure {
            Some(destination) => {
                Node::new(NodeKind::Unsure { form: Form::Tentative, destination, typed }, span, vec![link])
            }
            None => link,
        });
    }

    /// Whether what parsed as emphasis is part of a URL, as in `https://example.com/__init__.py`.
    fn continues_url(&mut self, span: &Span) -> bool {
        let typed = self.typed(span);
        let Some(Node { kind: NodeKind::Text(before), .. }) = self.last_sibling() else { return false };
        before.ends_with(['/', '=', '#', '-', '.'])
            && !typed.contains(char::is_whitespace)
            && before.rsplit(' ').next().is_some_and(|word| word.contains("://"))
    }

    /// Hands the masked parts of `text` to `unmask`, and the rest to `keep`.
    fn split(
        &mut self,
        text: Cow<'a, str>,
        span: Span,
        masks: &[Span],
        keep: fn(&mut Self, Cow<'a, str>, Span),
        unmask: fn(&mut Self, Span),
    ) {
        let masks = &masks[masks.partition_point(|mask| mask.end <= span.start)..];
        let mut at = span.start;
        for mask in masks.iter().take_while(|mask| mask.start < span.end && !span.is_empty()) {
            if at < mask.start {
                keep(self, self.typed(&(at..mask.start)).into(), at..mask.start);
            }
            let start = at.max(mask.start);
            at = mask.end.min(span.end);
            unmask(self, start..at);
        }
        if at == span.start {
            keep(self, text, span);
        } else if at < span.end {
            keep(self, self.typed(&(at..span.end)).into(), at..span.end);
        }
    }

    /// Adds prose, joined to any prose right before it so that a URL stays in one node.
    fn text(&mut self, text: Cow<'a, str>, span: Span) {
        let whole: &'a str = &self.source.text;
        let is_as_typed = self.typed(&span) == text;
        // An escape keeps a bracket from starting a shortcode or a note, an address from becoming a link, and
        // `==` from starting a highlight.
        if text.starts_with(['[', ':', '.', '@', '^', '{', '='])
            && (!is_as_typed || is_escaped(whole, span.start))
        {
            self.push(NodeKind::Literal(text[..1].to_owned().into()), span.clone());
            if text.len() > 1 {
                self.push(NodeKind::Text(text[1..].to_owned().into()), span);
            }
            return;
        }
        let Some(Node { kind: NodeKind::Text(before), span: joined, .. }) = self.last_sibling() else {
            return self
                .push(NodeKind::Text(if is_as_typed { self.typed(&span).into() } else { text }), span);
        };
        match before {
            Cow::Borrowed(typed)
                if is_as_typed && joined.end == span.start && typed.len() == joined.len() =>
            {
                *typed = &whole[joined.start..span.end];
            }
            _ => before.to_mut().push_str(&text),
        }
        joined.end = span.end;
    }

    /// Adds a stretch that was masked whole. Its first character tells what it is.
    fn literal(&mut self, span: Span) {
        let typed = self.typed(&span);
        match typed.as_bytes() {
            [b'$' | b'\\', ..] => self.tex(span),
            _ if let Some(link) = wiki::node(typed, span.clone()) => self.tree.nodes.push(link),
            [b'[', ..] => {
                let shortcode = shortcodes::unindented(typed, &self.source.text[..span.start]);
                self.push(NodeKind::Shortcode(shortcode), span);
            }
            _ => self.push(NodeKind::Typed(typed.into()), span),
        }
    }

    /// Adds a formula, without the `>` that starts its later lines when it stands in a quote.
    fn tex(&mut self, span: Span) {
        let quotes = self.open.iter().filter(|(tag, _)| matches!(tag, Tag::BlockQuote(_))).count();
        let unquoted = |line: &'a str| {
            (0..quotes).fold(line.trim_start(), |line, _| line.strip_prefix('>').unwrap_or(line).trim_start())
        };
        let lines: Vec<&str> = self.typed(&span).lines().map(unquoted).collect();
        self.push(NodeKind::Tex(lines.join("\n").into()), span);
    }

    fn html(&mut self, line: Cow<'a, str>, span: Span) {
        match self.last_sibling() {
            Some(Node { kind: NodeKind::Html(html), span: joined, .. }) => {
                *html += &line;
                joined.end = span.end;
            }
            _ if line.trim().is_empty() => {}
            _ => self.push(NodeKind::Html(line.into_owned()), span),
        }
    }

    fn verbatim(&mut self, span: Span) {
        self.push(NodeKind::Verbatim(self.typed(&span)), span);
    }

    /// Turns block delimiters in raw HTML into text, since WordPress would act on them.
    fn escape_stray_delimiters(&mut self, first: usize) {
        for node in &mut self.tree.nodes[first..] {
            let NodeKind::Html(html) = &mut node.kind else { continue };
            let strays: Vec<Span> = delimiter::all(html).map(|stray| stray.span).collect();
            self.tree.stray_delimiters.extend(strays.iter().map(|stray| node.span.start + stray.start));
            *html = replace(html, &strays, |stray| stray.replace('<', "&lt;"));
        }
    }
}

/// Gives the items of tight lists the paragraphs that loose ones have.
fn with_paragraphs(children: Vec<Node>) -> Vec<Node> {
    let mut blocks: Vec<Node> = Vec::new();
    let mut in_paragraph = false;
    for child in children {
        let is_inline = child.is_inline();
        match blocks.last_mut() {
            Some(paragraph) if is_inline && in_paragraph => {
                paragraph.span.end = child.span.end;
                paragraph.children.push(child);
            }
            _ if is_inline => {
                blocks.push(Node::new(NodeKind::Element(Tag::Paragraph), child.span.clone(), vec![child]));
            }
            _ => blocks.push(child),
        }
        in_paragraph = is_inline;
    }
    blocks
}
