//! Walks the tree for destinations, anchors and formulas, and notes where code stands.

use std::collections::HashSet;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, LinkType, Tag};
use regex::Regex;

use super::{Destination, Form, Scanner, Usage, brief};
use crate::model::render::dialect::shortcodes;
use crate::model::render::html::{self, Nesting, Token};
use crate::model::render::image::ImageClasses;
use crate::model::render::source::Span;
use crate::model::render::tree::{self, Container, Node, NodeKind};
use crate::model::render::{kramdown, layout, pasted, pattern, tex};

impl Scanner<'_> {
    pub(super) fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            let Node { kind, span, children, .. } = node;
            if !matches!(kind, NodeKind::Element(Tag::Heading { .. })) {
                self.scan.anchors.extend(node.attributes().id.clone());
            }
            match kind {
                NodeKind::Unsure { form, destination, typed } => {
                    self.unsure(node.inner(), *form, destination, typed);
                    continue;
                }
                NodeKind::Container(container) => self.container(node, container),
                NodeKind::Shortcode(typed) => self.shortcode(typed, span),
                NodeKind::Tex(tex) => {
                    self.scan.formulas.push((self.source.written_at(span.start), tex.to_string()));
                    self.code.push(span.clone());
                    if let Some(escape) = tex::markdown_escape(tex) {
                        let cause = format!(
                            "`{escape}` in this formula looks like an escape for Markdown, and is sent as TeX"
                        );
                        self.warn(
                            span.start,
                            cause,
                            "formulas need no escapes here: remove the first backslash",
                        );
                    }
                }
                // A capital letter marks one of MDX's components, which get a warning of their own.
                NodeKind::Literal(tag)
                    if tag
                        .strip_prefix("</")
                        .is_some_and(|name| name.starts_with(|c: char| c.is_ascii_lowercase())) =>
                {
                    self.shown_end_tags.push((span.start, tag.to_string()));
                }
                NodeKind::Element(Tag::Paragraph) => self.near_misses(span),
                NodeKind::Element(Tag::CodeBlock(CodeBlockKind::Fenced(language)))
                    if &**language == "mermaid" =>
                {
                    let hint = "show the diagram as an image, unless a plugin on the site draws it";
                    self.warn(span.start, "a Mermaid diagram is shown as code".into(), hint);
                    self.code.push(span.clone());
                }
                NodeKind::Element(Tag::Image { dest_url, .. }) => {
                    self.destination(
                        ImageClasses::split_from(dest_url).0,
                        span.start,
                        Usage::Image,
                        Form::Path,
                    );
                    continue;
                }
                NodeKind::Element(Tag::Link { dest_url, link_type, .. }) if *link_type != LinkType::Email => {
                    self.destination(dest_url, span.start, Usage::Link, Form::Path);
                }
                NodeKind::Element(Tag::Heading { id: Some(id), .. }) => {
                    self.scan.anchors.push(id.to_string())
                }
                NodeKind::Element(Tag::CodeBlock(_)) | NodeKind::Code(_) | NodeKind::Typed(_) => {
                    self.code.push(span.clone())
                }
                NodeKind::Html(html) => self.html(html, span),
                NodeKind::InlineHtml(html) => self.html(html, span),
                NodeKind::Verbatim(markup) => self.block_markup(markup, span),
                _ => {}
            }
            self.nodes(children);
        }
    }

    fn unsure(&mut self, link: &Node, form: Form, destination: &str, typed: &str) {
        self.scan.anchors.extend(link.attributes().id.clone());
        if matches!(link.kind, NodeKind::Element(Tag::Image { .. })) {
            return self.destination(destination, link.span.start, Usage::Image, form);
        }
        self.destination(destination, link.span.start, Usage::Link, form);
        if typed.starts_with('!') {
            let hint = "remove the `!`, or copy in the text that readers should see here";
            self.warn(link.span.start, format!("`{}` is linked, and not embedded", brief(typed)), hint);
        }
        self.nodes(&link.children);
    }

    fn container(&mut self, node: &Node, container: &Container) {
        let holds = |is_wanted: fn(&Node) -> bool| {
            layout::items(node.title_and_content().1).is_some_and(|items| items.into_iter().all(is_wanted))
        };
        let (name, items) = match container {
            Container::Gallery if !holds(layout::is_image) => ("gallery", "images"),
            Container::Buttons if !holds(layout::is_link) => ("buttons", "links"),
            _ => return,
        };
        let cause = format!("`::: {name}` can hold only {items}, so its content is shown as ordinary text");
        self.warn(node.span.start, cause, "move the rest out of the block");
    }

    fn shortcode(&mut self, typed: &str, span: &Span) {
        let Some((_, inside)) = typed.split_once(']').filter(|(_, inside)| !inside.is_empty()) else {
            return;
        };
        let name = shortcodes::name(typed);
        if shortcodes::is_for_data(name) {
            self.code.push(span.clone());
            self.as_typed.push(span.clone());
        } else if kramdown::looks_like_markdown(inside) {
            let cause = format!("what `[{}]` encloses is sent as it is written", brief(name));
            self.warn(
                span.start,
                cause,
                "if it is Markdown, put a blank line after the first tag and before the last",
            );
        }
        html::tokens(inside).iter().for_each(|(token, _)| self.note_element(token));
    }

    fn block_markup(&mut self, markup: &str, span: &Span) {
        self.code.push(span.clone());
        self.as_typed.push(span.clone());
        let first = self.scan.destinations.len();
        let (mut open, mut in_shortcode, mut has_warned) = (Nesting::default(), false, false);
        for (token, within) in html::tokens(markup) {
            let start = span.start + within.start;
            self.note_element(&token);
            for address in pasted::inner_addresses(&token, &markup[within]) {
                self.destination(address, start, Usage::Link, Form::Tentative);
            }
            match token {
                Token::Start { name, attributes, self_closing } => {
                    self.addresses(&attributes, start, Form::Tentative);
                    open.start(&name, self_closing, start);
                }
                Token::End(name) => _ = open.end(&name),
                Token::Comment(comment) => in_shortcode = comment.trim() == "wp:shortcode",
                Token::Text(_) if has_warned || in_shortcode || open.names().any(html::is_code) => {}
                Token::Text(text) if is_surely_markdown(&text) => {
                    has_warned = true;
                    let cause = "Markdown inside block markup is shown as it is written";
                    let hint =
                        "write it as HTML, or use `::: columns` or another block in place of the markup";
                    self.warn(start + text.len() - text.trim_start().len(), cause.into(), hint);
                }
                Token::Text(_) => {}
            }
        }
        // In markup from the site, an address that starts at the root is the site's, even if a file has that path.
        let found = self.scan.destinations.split_off(first);
        self.scan.destinations.extend(found.into_iter().filter(|it| !it.text.starts_with('/')));
    }

    fn addresses(&mut self, attributes: &html::Attributes, offset: usize, form: Form) {
        for key in html::ADDRESSES {
            let usage = if key == "href" { Usage::Link } else { Usage::Image };
            attributes.get(key).inspect(|address| self.destination(address.trim(), offset, usage, form));
        }
    }

    fn html(&mut self, html: &str, span: &Span) {
        // Inside a list or a quote, the lines of `html` have lost their indent.
        let indents = self.source.text[span.clone()].len().saturating_sub(html.len());
        let (mut asks_for_markdown, mut has_warned) = (false, false);
        for (token, within) in html::tokens(html) {
            let (start, end) = (span.start + within.start, span.start + within.end + indents);
            self.note_element(&token);
            match token {
                Token::Start { name, attributes, self_closing } => {
                    asks_for_markdown |=
                        attributes.get(kramdown::MARKDOWN_ATTRIBUTE).is_some_and(|on| on != "0");
                    self.addresses(&attributes, start, Form::Path);
                    if html::is_known(&name) || name.contains('-') {
                        self.open.start(&name, self_closing, start);
                    }
                }
                Token::End(name) => {
                    let element = self.open.end(&name).map(|start| start..end);
                    self.code.extend(element.filter(|_| html::is_code(&name)));
                }
                Token::Comment(_) => self.code.push(start..end),
                // The tokenizer takes these tags for text.
                Token::Text(text) if self.open.names().last() == Some("noscript") => {
                    for (token, _) in html::tokens(&text) {
                        if let Token::Start { attributes, .. } = token {
                            self.addresses(&attributes, start, Form::Tentative);
                        }
                    }
                }
                Token::Text(_) if has_warned || self.open.names().any(html::is_code) => {}
                Token::Text(text)
                    if asks_for_markdown && kramdown::looks_like_markdown(&text)
                        || is_surely_markdown(&text) =>
                {
                    has_warned = true;
                    let cause = "Markdown right after an HTML tag is shown as it is written";
                    self.warn(start, cause.into(), "put a blank line between the tag and the Markdown");
                }
                Token::Text(_) => {}
            }
        }
    }

    /// Notes the anchor that a start tag declares, and whether WordPress would strip the element.
    fn note_element(&mut self, token: &Token) {
        if let Token::Start { name, attributes, .. } = token {
            let old_style = attributes.get("name").filter(|_| name == "a");
            self.scan.anchors.extend(attributes.get("id").or(old_style).cloned());
            self.scan.filtered_tags.extend(html::is_filtered(name).then(|| name.clone()));
        }
    }

    pub(super) fn unused_footnotes(&mut self, nodes: &[Node]) {
        let (mut used, mut defined) = (HashSet::new(), Vec::new());
        tree::walk(nodes, &mut |node| match &node.kind {
            NodeKind::Footnote(label) => used.extend([label.to_lowercase()]),
            NodeKind::Element(Tag::FootnoteDefinition(label)) => defined.push((label, node.span.start)),
            _ => {}
        });
        // Each label is removed at its first definition, so a second definition counts as unused.
        for (label, offset) in defined.into_iter().filter(|(label, _)| !used.remove(&label.to_lowercase())) {
            let cause = format!("nothing refers to this footnote `[^{}]`, so it is left out", brief(label));
            self.warn(offset, cause, "refer to it in the text under a label of its own, or remove it");
        }
    }

    fn destination(&mut self, text: &str, offset: usize, usage: Usage, form: Form) {
        let offset = self.source.written_at(offset);
        self.scan.destinations.push(Destination { text: text.to_owned(), offset, usage, form });
    }
}

/// Whether text inside HTML has bold, a link, code, a comment, a heading, a list or a fence.
fn is_surely_markdown(text: &str) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let inline = r"(?:^|[\s(])(?:\*\*?[^\s*][^*\n]*\*|__[^\s_][^_\n]*__|`[^`\n]+`|!?\[[^\[\]\n]*\]\([^()\s]+[ )]|!\[\[|%%[^%]+%%)";
        pattern(&format!(r"{inline}|\n[ \t]*(?:#{{1,6}} |[-*>] |1\. |```|:::|\|.*\|)"))
    });
    SIGN.is_match(text)
}
