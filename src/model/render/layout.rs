//! Renders containers: callouts, galleries, columns, buttons and groups. Also the table of contents.

use pulldown_cmark::{HeadingLevel, Tag};
use serde_json::json;

use super::blocks::{Renderer, joined};
use super::dialect::attributes::Attributes;
use super::dialect::callouts::Fold;
use super::dialect::{contents, emoji};
use super::inline::Place;
use super::media::Kind;
use super::tree::{Container, Node, NodeKind, walk};
use super::{escape, raw};

/// The most columns that the editor gives a gallery.
const MAX_GALLERY_COLUMNS: u8 = 8;

impl<'a> Renderer<'a> {
    pub(super) fn container(&mut self, node: &'a Node<'a>, container: &Container) -> String {
        let (title, content) = node.title_and_content();
        let title = self.running_text(title);
        let blocks = match container {
            Container::Callout { kind, label, fold } => {
                let title = if title.is_empty() { escape::text(label) } else { title };
                [self.callout(kind, &title, *fold, content), String::new()]
            }
            Container::Gallery => [self.title(&title), self.gallery(node, content)],
            Container::Buttons => [self.title(&title), self.buttons(content)],
            Container::Columns => [self.title(&title), self.columns(content)],
            Container::Column => [self.title(&title), self.blocks(content)],
            Container::Group => [self.title(&title), self.group_block(node, content)],
        };
        joined([self.anchor(node.attributes())].into_iter().chain(blocks))
    }

    /// An id goes before its block, since old and new editors store one in the block in different ways.
    pub(super) fn anchor(&self, attributes: &Attributes) -> String {
        let span = |_| self.wrap("html", json!({}), &format!("<span{}></span>", attributes.id_attribute()));
        attributes.id.as_ref().map(span).unwrap_or_default()
    }

    fn title(&self, words: &str) -> String {
        let is_bold = words.is_empty() || words.starts_with("<strong>");
        self.text_block(&if is_bold { words.to_owned() } else { format!("<strong>{words}</strong>") })
    }

    fn callout(&mut self, kind: &str, title: &str, fold: Fold, content: &'a [Node<'a>]) -> String {
        let class = format!("markdown-alert markdown-alert-{kind}");
        if fold == Fold::Never {
            let content = joined([self.title(title), self.blocks(content)]);
            return self.quote(Some(class), &content);
        }
        // The details block is unknown before WordPress 6.3.
        let open = if fold == Fold::Open { " open" } else { "" };
        self.html_block(|renderer| {
            let content = renderer.blocks(content);
            format!("<details class=\"{class}\"{open}><summary>{title}</summary>\n{content}\n</details>")
        })
    }

    fn group_block(&mut self, node: &Node, content: &'a [Node<'a>]) -> String {
        let class = Some(node.attributes().classes.join(" ")).filter(|class| !class.is_empty());
        let classes = super::blocks::classes("wp-block-group", &class);
        let html = format!("<div class=\"{classes}\">{}</div>", self.blocks(content));
        self.wrap("group", json!({"className": class}), &html)
    }

    fn gallery(&mut self, node: &Node, content: &'a [Node<'a>]) -> String {
        let image = |node| {
            let (link, image) = self.linked_image(node)?;
            let anchor = self.anchor(image.attributes);
            let (name, json, html) = image.without_size().block(link.as_deref());
            (name == "image").then(|| (anchor, self.wrap(name, json, &html)))
        };
        let Some(images) =
            items(content).and_then(|items| items.into_iter().map(image).collect::<Option<Vec<_>>>())
        else {
            return self.blocks(content);
        };
        let (anchors, images): (Vec<String>, Vec<String>) = images.into_iter().unzip();
        let columns = node.attributes().get("columns").and_then(|count| count.parse::<u8>().ok());
        let columns = columns.map(|count| count.clamp(1, MAX_GALLERY_COLUMNS));
        let count = columns.map_or("default".to_owned(), |count| count.to_string());
        let class = format!("wp-block-gallery has-nested-images columns-{count} is-cropped");
        let html = format!("<figure class=\"{class}\">{}</figure>", joined(images));
        joined(anchors.into_iter().chain([self.wrap(
            "gallery",
            json!({"columns": columns, "linkTo": "none"}),
            &html,
        )]))
    }

    fn buttons(&mut self, content: &'a [Node<'a>]) -> String {
        let Some(links) = items(content).filter(|items| items.iter().all(|item| is_link(item))) else {
            return self.blocks(content);
        };
        let buttons = joined(links.into_iter().map(|link| self.button(link)));
        self.wrap("buttons", json!({}), &format!("<div class=\"wp-block-buttons\">{buttons}</div>"))
    }

    /// A button whose address is withheld, or not found, leads nowhere.
    fn button(&mut self, node: &'a Node<'a>) -> String {
        let link = self.settled(node).and_then(|link| match &link.kind {
            NodeKind::Element(Tag::Link { link_type, dest_url, .. }) => self.address(dest_url, *link_type),
            _ => None,
        });
        let href =
            link.filter(|url| !url.is_empty()).map(|url| format!(" href=\"{}\"", escape::address(&url)));
        let words = raw::balanced(&self.inline(&node.inner().children, Place::InLink));
        self.raw_html.end_block();
        let link = format!(
            "<a class=\"wp-block-button__link wp-element-button\"{}>{words}</a>",
            href.unwrap_or_default()
        );
        self.wrap("button", json!({}), &format!("<div class=\"wp-block-button\">{link}</div>"))
    }

    /// Whatever stands between the columns gets a column of its own.
    fn columns(&mut self, content: &'a [Node<'a>]) -> String {
        let is_column = |node: &Node| matches!(node.kind, NodeKind::Container(Container::Column));
        let columns = content.chunk_by(|left, right| !is_column(left) && !is_column(right)).map(|nodes| {
            let width =
                Some(&nodes[0]).filter(|it| is_column(it)).and_then(|it| it.attributes().length("width"));
            (width, self.blocks(nodes))
        });
        let columns = Vec::from_iter(columns);
        self.row_of(columns)
    }

    /// A Columns block, from each column's width and blocks.
    pub(super) fn row_of(&self, columns: Vec<(Option<String>, String)>) -> String {
        let columns = joined(columns.into_iter().map(|(width, blocks)| {
            let style =
                width.as_ref().map(|width| format!(" style=\"flex-basis:{width}\"")).unwrap_or_default();
            self.wrap(
                "column",
                json!({"width": width}),
                &format!("<div class=\"wp-block-column\"{style}>{blocks}</div>"),
            )
        }));
        self.wrap("columns", json!({}), &format!("<div class=\"wp-block-columns\">{columns}</div>"))
    }

    pub(super) fn contents(&self) -> String {
        let mut entries = Vec::new();
        walk(self.nodes, &mut |node| {
            if let NodeKind::Element(Tag::Heading { level, id: Some(id), .. }) = &node.kind {
                let words = escape::text(emoji::replaced(&node.plain()).trim());
                entries.push((
                    *level,
                    format!("<a href=\"{}\">{words}</a>", escape::address(&format!("#{id}"))),
                ));
            }
        });
        self.entries(&entries, &format!("wp-block-list {}", contents::CLASS))
    }

    /// A list in which each entry holds the deeper ones that follow it.
    fn entries(&self, mut entries: &[(HeadingLevel, String)], class: &str) -> String {
        let mut items = Vec::new();
        while let [(level, link), rest @ ..] = entries {
            let (inner, later) = rest.split_at(rest.iter().take_while(|(deeper, _)| deeper > level).count());
            let html = format!("<li>{link}{}</li>", self.entries(inner, "wp-block-list"));
            items.push(self.wrap("list-item", json!({}), &html));
            entries = later;
        }
        if items.is_empty() { String::new() } else { self.list(None, class, &joined(items)) }
    }
}

/// The images or links of a gallery or a row of buttons, in paragraphs or a list. `None` if it holds nothing,
/// or anything else.
pub fn items<'n, 'a>(content: &'n [Node<'a>]) -> Option<Vec<&'n Node<'a>>> {
    let mut found = Vec::new();
    for node in content {
        match &node.inner().kind {
            NodeKind::Element(Tag::Image { .. } | Tag::Link { .. }) => found.push(node),
            NodeKind::Element(Tag::Paragraph | Tag::List(_) | Tag::Item) => {
                found.extend(items(&node.children)?)
            }
            _ if node.is_blank() => {}
            _ => return None,
        }
    }
    (!found.is_empty()).then_some(found)
}

/// Whether a node is an image, or a link around one.
pub fn is_image(node: &Node) -> bool {
    match (&node.inner().kind, &node.inner().children[..]) {
        (NodeKind::Element(Tag::Link { .. }), [image]) => is_image(image),
        (NodeKind::Element(Tag::Image { dest_url, .. }), _) => {
            Kind::of_file(dest_url).and_then(Kind::player).is_none()
        }
        _ => false,
    }
}

pub fn is_link(node: &Node) -> bool {
    let link = node.inner();
    matches!(link.kind, NodeKind::Element(Tag::Link { .. })) && !link.children.is_empty()
}
