//! Running text to the HTML inside a block.

use pulldown_cmark::{LinkType, Tag};

use super::blocks::Renderer;
use super::dialect::emoji;
use super::image::{self, Image, ImageClasses};
use super::math::{self, Math};
use super::tree::{Node, NodeKind, walk};
use super::{autolink, escape, html, raw};

/// Whether text stands inside a link. Links do not nest, so nothing there may become another one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    InLink,
    OutsideLinks,
}

impl<'a> Renderer<'a> {
    /// Renders the content of a paragraph, heading, list item or cell.
    pub(super) fn running_text(&mut self, nodes: &'a [Node<'a>]) -> String {
        let mut html = self.inline(nodes, Place::OutsideLinks);
        let mut has_raw_html = false;
        walk(nodes, &mut |node| has_raw_html |= matches!(node.kind, NodeKind::InlineHtml(_)));
        if has_raw_html && !self.in_html {
            html = raw::balanced(&html);
            self.raw_html.end_block();
        }
        let html = html.trim_matches([' ', '\t', '\n']);
        if has_raw_html { html.to_owned() } else { escape::without_embeds(html) }
    }

    /// The URL that a link's destination leads to; `None` if it is withheld.
    pub(super) fn address(&self, destination: &str, link_type: LinkType) -> Option<String> {
        if link_type == LinkType::Email {
            return Some(format!("mailto:{destination}"));
        }
        match (self.resolve)(destination) {
            Some(target) => (!target.is_withheld()).then_some(target.url),
            None => Some(destination.to_owned()),
        }
    }

    /// The node to render in place of this one; `None` if it is unsure, and its destination is not found.
    pub(super) fn settled<'n>(&self, node: &'n Node<'a>) -> Option<&'n Node<'a>> {
        match &node.kind {
            NodeKind::Unsure { destination, .. } => (self.resolve)(destination).map(|_| node.inner()),
            _ => Some(node),
        }
    }

    pub(super) fn inline(&mut self, nodes: &'a [Node<'a>], place: Place) -> String {
        let mut html = String::new();
        for (index, node) in nodes.iter().enumerate() {
            let place = if self.raw_html.is_in(|name| name == "a") { Place::InLink } else { place };
            let node = self.settled(node).unwrap_or(node);
            html += &match &node.kind {
                NodeKind::Text(text) if self.raw_html.is_in(html::is_code) => escape::text(text),
                NodeKind::Text(text) if place == Place::InLink => escape::prose(&emoji::replaced(text)),
                NodeKind::Text(text) => autolink::linked(&emoji::replaced(text)),
                NodeKind::Literal(text) => escape::text(text),
                NodeKind::Tex(tex)
                    if self.math == Math::MathMl
                        && let Ok(mathml) = math::mathml(tex) =>
                {
                    mathml
                }
                NodeKind::Tex(typed) | NodeKind::Typed(typed) => escape::tex(typed),
                NodeKind::Shortcode(typed) => escape::shortcode(typed).replace('<', "&lt;"),
                NodeKind::Unsure { typed, .. } => escape::prose(typed),
                NodeKind::InlineNote => self.footnotes.inline(node, place),
                NodeKind::Span => self.span(node, place),
                NodeKind::Container(_) | NodeKind::Title | NodeKind::Contents => {
                    self.inline(&node.children, place)
                }
                // The editor drops a format that holds only blank space.
                NodeKind::Code(code) if code.trim().is_empty() => {
                    format!("<code>{}</code>", "&nbsp;".repeat(code.len()))
                }
                NodeKind::Code(code) => format!("<code>{}</code>", escape::text(code)),
                NodeKind::InlineHtml(tag) => self.raw_html.rewrite(tag),
                NodeKind::Html(text) => escape::text(text),
                NodeKind::Verbatim(text) => escape::text(text),
                NodeKind::Footnote(label) => self
                    .footnotes
                    .reference(label, place)
                    .unwrap_or_else(|| escape::text(&format!("[^{label}]"))),
                NodeKind::Task { done } => if *done { "☑ " } else { "☐ " }.to_owned(),
                NodeKind::SoftBreak if is_between_ideographs(&html, nodes.get(index + 1)) => String::new(),
                NodeKind::SoftBreak | NodeKind::Rule => " ".to_owned(),
                NodeKind::Break => "<br>".to_owned(),
                NodeKind::Element(tag) => self.element(node, tag, place),
            };
        }
        html
    }

    /// Pandoc gives three classes a meaning of their own.
    fn span(&mut self, node: &'a Node<'a>, place: Place) -> String {
        let has = |class: &str| node.attributes().classes.iter().any(|own| own == class);
        let name = [("underline", "u"), ("mark", "mark")]
            .into_iter()
            .find(|(class, _)| has(class))
            .map_or("span", |(_, name)| name);
        let style = if has("smallcaps") { " style=\"font-variant:small-caps\"" } else { "" };
        format!(
            "<{name}{}{style}>{}</{name}>",
            node.attributes().as_html(),
            self.inline(&node.children, place)
        )
    }

    fn element(&mut self, node: &'a Node<'a>, tag: &Tag, place: Place) -> String {
        let name = match tag {
            Tag::Emphasis => "em",
            Tag::Strong => "strong",
            Tag::Strikethrough => "s",
            Tag::Link { link_type, dest_url, title, .. } if place == Place::OutsideLinks => {
                let Some(url) = self.address(dest_url, *link_type) else {
                    return self.inline(&node.children, Place::InLink);
                };
                let href = escape::address(&url);
                let title = escape::optional_attribute("title", &escape::label(title));
                let target =
                    escape::optional_attribute("target", node.attributes().get("target").unwrap_or_default());
                let more = node.attributes().as_html() + &target;
                return format!(
                    "<a href=\"{href}\"{title}{more}>{}</a>",
                    self.inline(&node.children, Place::InLink)
                );
            }
            Tag::Image { dest_url, .. }
                if let Some(link) = image::download(
                    ImageClasses::split_from(dest_url).0,
                    &node.plain(),
                    self.resolve,
                    place,
                ) =>
            {
                return link;
            }
            _ => {
                let image = Image::of(node, self.resolve);
                return image.map_or_else(|| self.inline(&node.children, place), |image| image.inline());
            }
        };
        format!("<{name}>{}</{name}>", self.inline(&node.children, place))
    }
}

/// Chinese and Japanese put no space between words, so a wrapped line must not gain one.
fn is_between_ideographs(before: &str, after: Option<&Node>) -> bool {
    let is_ideograph =
        |c| matches!(c, '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff01}'..='\u{ff60}');
    before.ends_with(is_ideograph)
        && matches!(after, Some(Node { kind: NodeKind::Text(text), .. }) if text.starts_with(is_ideograph))
}
