//! Running text to the HTML inside a block.

use pulldown_cmark::{LinkType, Tag};

use super::blocks::Renderer;
use super::image::Image;
use super::tree::{Kind, Node, walk};
use super::{autolink, escape, html, raw};

/// Whether text stands inside a link. Links do not nest, so nothing there may become another one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    InLink,
    OutsideLinks,
}

impl<'a> Renderer<'a> {
    /// The content of a paragraph, heading, item or cell.
    pub(super) fn words(&mut self, nodes: &'a [Node<'a>]) -> String {
        let mut html = self.inline(nodes, Place::OutsideLinks);
        let mut has_raw_html = false;
        walk(nodes, &mut |node| has_raw_html |= matches!(node.kind, Kind::InlineHtml(_)));
        if has_raw_html && !self.in_html {
            html = raw::balanced(&html);
            self.filter.end_block();
        }
        let html = html.trim_matches([' ', '\t', '\n']);
        if has_raw_html { html.to_owned() } else { escape::without_embeds(html) }
    }

    pub(super) fn address(&self, destination: &str, link_type: LinkType) -> String {
        match link_type {
            LinkType::Email => format!("mailto:{destination}"),
            _ => (self.resolve)(destination).map_or_else(|| destination.to_owned(), |target| target.url),
        }
    }

    fn inline(&mut self, nodes: &'a [Node<'a>], place: Place) -> String {
        let mut html = String::new();
        for (index, node) in nodes.iter().enumerate() {
            let place = if self.filter.is_in(|name| name == "a") { Place::InLink } else { place };
            html += &match &node.kind {
                Kind::Text(text) if self.filter.is_in(html::is_code) => escape::text(text),
                Kind::Text(text) if place == Place::InLink => escape::prose(text),
                Kind::Text(text) => autolink::linked(text),
                Kind::Literal(text) => escape::text(text),
                Kind::Tex(tex) => escape::tex(tex),
                // The editor drops a format that holds only blank space.
                Kind::Code(code) if code.trim().is_empty() => {
                    format!("<code>{}</code>", "&nbsp;".repeat(code.len()))
                }
                Kind::Code(code) => format!("<code>{}</code>", escape::text(code)),
                Kind::InlineHtml(tag) => self.filter.pass(tag),
                Kind::Html(text) => escape::text(text),
                Kind::Verbatim(text) => escape::text(text),
                Kind::Footnote(label) => self
                    .footnotes
                    .reference(label, place)
                    .unwrap_or_else(|| escape::text(&format!("[^{label}]"))),
                Kind::Task { done } => if *done { "☑ " } else { "☐ " }.to_owned(),
                Kind::Wrap if is_between_ideographs(&html, nodes.get(index + 1)) => String::new(),
                Kind::Wrap | Kind::Rule => " ".to_owned(),
                Kind::Break => "<br>".to_owned(),
                Kind::Element(tag) => self.element(node, tag, place),
            };
        }
        html
    }

    fn element(&mut self, node: &'a Node<'a>, tag: &Tag, place: Place) -> String {
        let name = match tag {
            Tag::Emphasis => "em",
            Tag::Strong => "strong",
            Tag::Strikethrough => "s",
            Tag::Link { link_type, dest_url, title, .. } if place == Place::OutsideLinks => {
                let href = escape::address(&self.address(dest_url, *link_type));
                let title = escape::optional("title", &escape::label(title));
                return format!(
                    "<a href=\"{href}\"{title}>{}</a>",
                    self.inline(&node.children, Place::InLink)
                );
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
        && matches!(after, Some(Node { kind: Kind::Text(text), .. }) if text.starts_with(is_ideograph))
}
