//! Writes the tree as core blocks, in markup that both old and new releases of the editor accept as valid.

use pulldown_cmark::{Alignment, CodeBlockKind, HeadingLevel, Tag};
use serde_json::{Value, json};

use super::dialect::shortcodes;
use super::footnotes::{self, Footnotes};
use super::image::Image;
use super::raw::{self, RawHtml};
use super::source::{MaskedBody, Span};
use super::tree::{self, Node, NodeKind};
use super::{Math, Resolve, delimiter, escape, media, pasted};

/// The output of [`blocks`](super::blocks) in parts, each tied to its Markdown, so that an editor's change
/// can be traced back to the file.
pub struct Rendered {
    pub parts: Vec<Part>,
    /// The list of footnotes, which comes last.
    pub footnotes: String,
    /// The items of the list of footnotes, each tied to its definition.
    pub notes: Vec<Part>,
}

/// A stretch of Markdown, and the blocks that it gives.
pub struct Part {
    pub span: Span,
    pub html: String,
}

/// Renders a body, and keeps track of which Markdown gave which blocks.
pub fn parts(math: Math, markdown: &str, resolve: Resolve) -> Rendered {
    let source = MaskedBody::new(markdown);
    let tree = tree::parse(&source);
    let footnotes = Footnotes::defined_in(&tree.nodes);
    let mut renderer = Renderer {
        nodes: &tree.nodes,
        math,
        resolve,
        footnotes,
        raw_html: RawHtml::new(resolve),
        in_html: false,
    };
    let part = |first: &Node, last: &Node, html| Part {
        span: source.written_span(first.span.start..last.span.end),
        html,
    };
    let groups = raw::sibling_groups(&tree.nodes).into_iter();
    let parts = groups.map(|group| part(&group[0], &group[group.len() - 1], renderer.group(group)));
    let parts = parts.filter(|part| !part.html.is_empty()).collect();
    let notes = Vec::from_iter((1..).map_while(|number| {
        let note = renderer.footnotes.note(number)?;
        Some(part(note, note, renderer.item(&note.children, |words| footnotes::opening(number, &words))))
    }));
    let items = joined(notes.iter().map(|note| note.html.clone()));
    let footnotes =
        if notes.is_empty() { items } else { renderer.list(Some(1), "wp-block-list footnotes", &items) };
    Rendered { parts, footnotes, notes }
}

pub(super) struct Renderer<'a> {
    pub nodes: &'a [Node<'a>],
    pub math: Math,
    pub resolve: Resolve<'a>,
    pub footnotes: Footnotes<'a>,
    pub raw_html: RawHtml<'a>,
    /// Inside an HTML block, which cannot hold other blocks, Markdown gives plain HTML.
    pub in_html: bool,
}

impl<'a> Renderer<'a> {
    pub fn blocks(&mut self, nodes: &'a [Node<'a>]) -> String {
        joined(raw::sibling_groups(nodes).into_iter().map(|group| self.group(group)))
    }

    fn group(&mut self, group: &'a [Node<'a>]) -> String {
        match group {
            [Node { kind: NodeKind::Html(html), .. }] if let Some(divider) = raw::divider(html) => {
                self.divider(divider)
            }
            [node] if !matches!(node.kind, NodeKind::Html(_)) => self.block(node),
            _ => self.html(group),
        }
    }

    fn block(&mut self, node: &'a Node<'a>) -> String {
        let children = &node.children;
        match &node.kind {
            NodeKind::Element(Tag::Paragraph) => self.paragraph_with_dividers(children),
            NodeKind::Element(Tag::Heading { level, id, .. }) => self.heading(*level, id.as_deref(), node),
            NodeKind::Element(Tag::BlockQuote(_)) => {
                let content = self.blocks(children);
                self.quote(None, &content)
            }
            NodeKind::Element(Tag::DefinitionList) => self.definitions(children),
            NodeKind::Container(container) => self.container(node, container),
            NodeKind::Contents => self.contents(),
            NodeKind::Element(Tag::CodeBlock(kind)) => self.code(kind, &node.plain()),
            NodeKind::Element(Tag::List(start)) => {
                let items = joined(children.iter().map(|item| self.item(&item.children, |words| words)));
                self.list(*start, "wp-block-list", &items)
            }
            NodeKind::Element(Tag::Table(alignments)) => self.table(alignments, children),
            NodeKind::Element(Tag::FootnoteDefinition(_)) => String::new(),
            NodeKind::Rule => self.wrap(
                "separator",
                json!({}),
                r#"<hr class="wp-block-separator has-alpha-channel-opacity"/>"#,
            ),
            NodeKind::Html(html) => self.raw_html.rewrite(html),
            NodeKind::Verbatim(markup) => pasted::resolved(markup, self.resolve),
            _ => self.paragraph(std::slice::from_ref(node)),
        }
    }

    pub fn wrap(&self, name: &str, json: Value, html: &str) -> String {
        if self.in_html { html.to_owned() } else { delimiter::wrap(name, json, html) }
    }

    fn divider(&self, divider: &str) -> String {
        self.wrap(divider, json!({}), &format!("<!--{divider}-->"))
    }

    /// Renders raw HTML, with any Markdown that it encloses, as one HTML block.
    fn html(&mut self, group: &'a [Node<'a>]) -> String {
        self.html_block(|renderer| {
            joined(group.iter().map(|node| renderer.block(node).trim_end().to_owned()))
        })
    }

    /// Makes one HTML block of what `render` writes.
    pub fn html_block(&mut self, render: impl FnOnce(&mut Self) -> String) -> String {
        let was_in_html = std::mem::replace(&mut self.in_html, true);
        let html = render(self);
        self.in_html = was_in_html;
        if was_in_html {
            return html;
        }
        self.raw_html.end_block();
        let html = raw::balanced(&html);
        match html.trim() {
            "" => String::new(),
            text if !text.contains('<') => self.text_block(&text.replace('\n', " ")),
            html => self.wrap("html", json!({}), html),
        }
    }

    /// No core block is a definition list.
    fn definitions(&mut self, entries: &'a [Node<'a>]) -> String {
        self.html_block(|renderer| {
            let entries = entries.iter().map(|entry| match (&entry.kind, &entry.children[..]) {
                (NodeKind::Element(Tag::DefinitionListTitle), words) => {
                    format!("<dt>{}</dt>\n", renderer.running_text(words))
                }
                (_, [Node { kind: NodeKind::Element(Tag::Paragraph), children, .. }]) => {
                    format!("<dd>{}</dd>\n", renderer.running_text(children))
                }
                (_, blocks) => format!("<dd>{}</dd>\n", renderer.blocks(blocks)),
            });
            format!("<dl>\n{}</dl>", entries.collect::<String>())
        })
    }

    /// A `<!--more-->`, or a shortcode around lines of data, divides the paragraph that it is in.
    fn paragraph_with_dividers(&mut self, nodes: &'a [Node<'a>]) -> String {
        let mut blocks = Vec::new();
        let mut start = 0;
        for (index, node) in nodes.iter().enumerate() {
            let block = match &node.kind {
                NodeKind::InlineHtml(html) if let Some(divider) = raw::divider(html) => self.divider(divider),
                NodeKind::Shortcode(typed)
                    if !self.in_html && shortcodes::is_block(typed, nodes.len() == 1) =>
                {
                    self.wrap("shortcode", json!({}), &escape::shortcode(typed))
                }
                _ => continue,
            };
            blocks.extend([self.paragraph(&nodes[start..index]), block]);
            start = index + 1;
        }
        blocks.push(self.paragraph(&nodes[start..]));
        joined(blocks)
    }

    fn paragraph(&mut self, nodes: &'a [Node<'a>]) -> String {
        match nodes {
            [Node { kind: NodeKind::Text(text), .. }]
                if let Some((name, json, html)) = media::from_url(text, "") =>
            {
                self.wrap(name, json, &html)
            }
            [node] if let Some(block) = self.lone_image(node) => block,
            _ => {
                let words = self.running_text(nodes);
                self.text_block(&words)
            }
        }
    }

    /// Wraps rendered text in a paragraph block, or in an HTML block if a paragraph could not hold it.
    pub fn text_block(&self, words: &str) -> String {
        if words.is_empty() {
            String::new()
        } else if raw::has_block_tags(words) {
            self.wrap("html", json!({}), words)
        } else {
            let name = if raw::is_more_than_text(words) { "html" } else { "paragraph" };
            self.wrap(name, json!({}), &format!("<p>{words}</p>"))
        }
    }

    /// The block for an image alone in its paragraph. One that takes a share of the page gets a column that wide.
    fn lone_image(&self, node: &'a Node<'a>) -> Option<String> {
        let (link, image) = self.linked_image(node)?;
        let block = |image: Image| {
            let (name, json, html) = image.block(link.as_deref());
            self.wrap(name, json, &html)
        };
        let anchor = self.anchor(image.attributes);
        let block = match image.share() {
            Some(share) => self.row_of(vec![(Some(share), block(image.without_size()))]),
            None => (!image.is_inline()).then(|| block(image))?,
        };
        Some(joined([anchor, block]))
    }

    /// The image and where it leads, if `node` is an image or a link around one.
    pub fn linked_image(&self, node: &'a Node<'a>) -> Option<(Option<String>, Image<'a>)> {
        let node = self.settled(node)?;
        match (&node.kind, &node.children[..]) {
            (NodeKind::Element(Tag::Link { link_type, dest_url, title, .. }), [image]) => {
                let (image, url) =
                    (Image::of(self.settled(image)?, self.resolve)?, self.address(dest_url, *link_type));
                let fits_block = url.is_none() || title.is_empty() && !dest_url.is_empty();
                fits_block.then_some((url, image))
            }
            _ => Some((None, Image::of(node, self.resolve)?)),
        }
    }

    fn heading(&mut self, level: HeadingLevel, id: Option<&str>, node: &'a Node<'a>) -> String {
        let number = Some(level as u8).filter(|&number| number != 2);
        let class = node
            .attributes()
            .classes
            .iter()
            .fold("wp-block-heading".to_owned(), |all, class| all + " " + class);
        let json = json!({"level": number, "anchor": id, "className": class});
        let (id, words) =
            (escape::optional_attribute("id", id.unwrap_or_default()), self.running_text(&node.children));
        self.wrap("heading", json, &format!("<{level} class=\"{class}\"{id}>{words}</{level}>"))
    }

    pub fn quote(&self, class: Option<String>, content: &str) -> String {
        let html =
            format!("<blockquote class=\"{}\">{content}</blockquote>", classes("wp-block-quote", &class));
        self.wrap("quote", json!({"className": class}), &html)
    }

    fn code(&self, kind: &CodeBlockKind, code: &str) -> String {
        let info =
            if let CodeBlockKind::Fenced(info) = kind { info.trim_start_matches(['{', '.']) } else { "" };
        let language = info.split(|c: char| !c.is_alphanumeric() && !"+#-_.".contains(c)).next();
        let class = language.filter(|name| !name.is_empty()).map(|name| format!("language-{name}"));
        let code = escape::text(code.strip_suffix('\n').unwrap_or(code));
        let html = format!("<pre class=\"{}\"><code>{code}</code></pre>", classes("wp-block-code", &class));
        self.wrap("code", json!({"className": class}), &html)
    }

    pub fn list(&self, start: Option<u64>, class: &str, items: &str) -> String {
        let name = if start.is_some() { "ol" } else { "ul" };
        let first = start.filter(|&start| start != 1);
        let json = json!({"ordered": start.map(|_| true), "start": first, "className": class});
        let first = first.map(|first| format!(" start=\"{first}\"")).unwrap_or_default();
        self.wrap("list", json, &format!("<{name}{first} class=\"{class}\">{items}</{name}>"))
    }

    /// Renders a list item. Only its first paragraph becomes the item's own text, which `finish` may wrap.
    /// The rest becomes inner blocks, since the editor would move any later text up to the start.
    fn item(&mut self, nodes: &'a [Node<'a>], finish: impl Fn(String) -> String) -> String {
        let (words, rest) = match nodes {
            [Node { kind: NodeKind::Element(Tag::Paragraph), children, .. }, rest @ ..] => {
                (self.running_text(children), rest)
            }
            _ => (String::new(), nodes),
        };
        let html = if raw::is_more_than_text(&words) {
            finish(String::new()) + &self.wrap("html", json!({}), &words)
        } else {
            finish(words)
        };
        let html = format!("<li>{html}{}</li>", self.blocks(rest));
        self.wrap("list-item", json!({}), &html)
    }

    fn table(&mut self, alignments: &[Alignment], rows: &'a [Node<'a>]) -> String {
        let (head, body) = rows.split_at(rows.len().min(1));
        // Markdown cannot leave a header out, so an empty one stands for none.
        let is_blank = |row: &Node| row.children.iter().all(|cell| cell.children.is_empty());
        let head = if head.iter().all(is_blank) && !body.is_empty() { &[] } else { head };
        let mut html = String::new();
        for (section, cell, rows) in [("thead", "th", head), ("tbody", "td", body)] {
            if !rows.is_empty() {
                let rows: String = rows.iter().map(|row| self.row(cell, alignments, &row.children)).collect();
                html += &format!("<{section}>{rows}</{section}>");
            }
        }
        let html = format!("<figure class=\"wp-block-table\"><table>{html}</table></figure>");
        self.wrap("table", json!({"hasFixedLayout": false}), &html)
    }

    fn row(&mut self, name: &str, alignments: &[Alignment], cells: &'a [Node<'a>]) -> String {
        let cells = cells.iter().zip(alignments).map(|(cell, alignment)| {
            let attributes = match format!("{alignment:?}").to_lowercase().as_str() {
                "none" => String::new(),
                side => format!(" class=\"has-text-align-{side}\" data-align=\"{side}\""),
            };
            format!("<{name}{attributes}>{}</{name}>", self.running_text(&cell.children))
        });
        format!("<tr>{}</tr>", cells.collect::<String>())
    }
}

/// Blocks with a blank line between them.
pub fn joined(blocks: impl IntoIterator<Item = String>) -> String {
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub fn classes(own: &str, extra: &Option<String>) -> String {
    extra.as_ref().map_or_else(|| own.to_owned(), |extra| format!("{own} {extra}"))
}
