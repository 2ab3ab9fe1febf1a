//! Makes the HTML that an author wrote in Markdown fit for a block: addresses are resolved, comments dropped,
//! and every element is closed.

use std::collections::HashSet;

use super::html::{self, Attributes, Nesting, Token};
use super::tree::{Node, NodeKind, walk};
use super::{Place, Resolve, escape, image, kramdown, pasted};

/// The name of the block that `<!--more-->` or `<!--nextpage-->` stands for. Any other comment is the
/// author's private note, and is not published.
pub fn divider(comment: &str) -> Option<&'static str> {
    let word = comment.trim().strip_prefix("<!--")?.strip_suffix("-->")?.trim();
    // Docusaurus says `truncate`.
    let word = if word == "truncate" { "more" } else { word };
    ["more", "nextpage"].into_iter().find(|divider| word.eq_ignore_ascii_case(divider))
}

/// Rewrites a body's raw HTML. It keeps state, since one element can span many nodes of the Markdown tree.
pub struct RawHtml<'a> {
    resolve: Resolve<'a>,
    open: Nesting,
    /// Every name that a start tag has had so far, so that its end tag is not taken for prose.
    opened_ever: HashSet<String>,
}

impl<'a> RawHtml<'a> {
    pub fn new(resolve: Resolve<'a>) -> Self {
        Self { resolve, open: Nesting::default(), opened_ever: HashSet::new() }
    }

    /// Forgets the elements that are still open, once [`balanced`] has closed them.
    pub fn end_block(&mut self) {
        self.open = Nesting::default();
    }

    /// Whether some open element has a name that `is_wanted` accepts.
    pub fn is_in(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.open.names().any(is_wanted)
    }

    /// The next stretch of raw HTML, as it is to be published.
    pub fn rewrite(&mut self, html: &str) -> String {
        html::tokens(html).into_iter().map(|(token, span)| self.token(token, &html[span])).collect()
    }

    fn token(&mut self, token: Token, typed: &str) -> String {
        match token {
            Token::Start { name, attributes, .. } if let Some(link) = self.download(&name, &attributes) => {
                link
            }
            Token::Start { name, attributes, self_closing } if self.is_element(&name, &attributes) => {
                let tag = self.start_tag(&name, attributes, self_closing).unwrap_or_else(|| typed.to_owned());
                self.open.start(&name, self_closing, 0);
                self.opened_ever.insert(name);
                tag
            }
            Token::End(name) if html::is_known(&name) || self.opened_ever.contains(&name) => {
                self.open.end(&name);
                typed.to_owned()
            }
            Token::Comment(_) if typed.starts_with("<!--") => {
                divider(typed).map(|divider| format!("<!--{divider}-->")).unwrap_or_default()
            }
            Token::Text(_) if self.open.names().last() == Some("noscript") => {
                pasted::resolved(typed, self.resolve)
            }
            Token::Text(_) if self.is_in(html::is_raw_text) => typed.to_owned(),
            Token::Text(text) if self.is_in(html::is_code) => escape::text(&text),
            Token::Text(_) => typed.replace('<', "&lt;"),
            _ => escape::text(typed),
        }
    }

    fn download(&self, name: &str, attributes: &Attributes) -> Option<String> {
        let source = attributes.get("src").filter(|_| name == "img")?;
        let place = if self.is_in(|name| name == "a") { Place::InLink } else { Place::OutsideLinks };
        image::download(source.trim(), attributes.get("alt").map_or("", String::as_str), self.resolve, place)
    }

    /// Whether a start tag is meant as HTML, and is not prose such as `Vec<T>`.
    fn is_element(&self, name: &str, attributes: &Attributes) -> bool {
        let has_values = attributes.values().any(|value| !value.is_empty());
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | ':'));
        html::is_known(name) || is_name && (name.contains('-') || has_values || self.is_in(html::is_foreign))
    }

    /// The tag with its addresses resolved and its attributes cleaned; `None` if it can stay as typed.
    fn start_tag(&self, name: &str, mut attributes: Attributes, self_closing: bool) -> Option<String> {
        let count = attributes.len();
        attributes.retain(|key, _| key.chars().all(|c| c.is_ascii_alphanumeric() || "-_:.@".contains(c)));
        attributes.retain(|key, _| key != kramdown::MARKDOWN_ATTRIBUTE);
        if name == "source" || attributes.contains_key("src") {
            // The files in such a list are not uploaded, and a browser would prefer them to the `src`.
            attributes
                .retain(|key, list| key != "srcset" || list.contains("//") || list.contains("/wp-content/"));
        }
        withhold(&mut attributes, self.resolve);
        let mut changed = attributes.len() < count;
        for (_, label) in attributes.iter_mut().filter(|(key, _)| matches!(key.as_str(), "alt" | "title")) {
            changed |= label.contains('[');
            *label = escape::label(label);
        }
        changed |= fill_in(&mut attributes, self.resolve);
        changed.then(|| written(name, &attributes, self_closing))
    }
}

pub fn written(name: &str, attributes: &Attributes, self_closing: bool) -> String {
    let tag = escape::start_tag(name, attributes);
    if self_closing { tag.replace('>', "/>") } else { tag }
}

/// Gives each address that names a file or a post its URL. Says whether there was one.
pub fn fill_in(attributes: &mut Attributes, resolve: Resolve) -> bool {
    let mut changed = false;
    attributes.retain(|key, address| {
        let target = html::ADDRESSES.contains(&key.as_str()).then(|| resolve(address.trim())).flatten();
        let Some(target) = target else { return true };
        changed = true;
        let url = if key == "href" { Some(target.url.as_str()) } else { target.source() };
        url.map(|url| *address = url.to_owned()).is_some()
    });
    changed
}

/// If a tag's `href` is withheld, drops it with every attribute that could tell of it. Says whether it did.
pub fn withhold(attributes: &mut Attributes, resolve: Resolve) -> bool {
    let target = attributes.get("href").and_then(|href| resolve(href.trim()));
    let is_withheld = target.is_some_and(|target| target.is_withheld());
    if is_withheld {
        attributes
            .retain(|key, _| matches!(key.as_str(), "class" | "dir" | "id" | "lang" | "name" | "style"));
    }
    is_withheld
}

/// `html` with its elements closed and nested as a browser would do it. The block editor calls any other HTML
/// an invalid block.
pub fn balanced(html: &str) -> String {
    const STAND_IN: &str = "\u{fdd0}";
    let shielded =
        escape::SHIELDS.iter().fold(html::without_controls(html).replace(STAND_IN, ""), |html, shield| {
            html.replace(shield, &shield.replace('&', STAND_IN))
        });
    let document = html::is_shallow(html)
        .then(|| htmd::HtmlToMarkdown::new().html_to_tree(&format!("<!doctype html><body>{shielded}")));
    let body = document.and_then(|document| {
        let body = document.ok()?.root().find(|node| node.tag_name() == Some("body"))?.html();
        Some(body.split_once('>')?.1.strip_suffix("</body>")?.replace(STAND_IN, "&"))
    });
    body.unwrap_or_else(|| escape::text(html))
}

/// Whether `html` has an element that cannot stand inside a `<p>`.
pub fn has_block_tags(html: &str) -> bool {
    tag_names(html).any(|name| html::is_block(&name))
}

/// The names of the tags in `html`, less the commonest inline ones. It runs for every paragraph, so it does
/// without the tokenizer, and relies on `<` being escaped in text.
fn tag_names(html: &str) -> impl Iterator<Item = String> {
    let names = html
        .split('<')
        .skip(1)
        .filter_map(|tag| tag.trim_start_matches('/').split([' ', '\n', '/', '>']).next());
    names.filter(|name| !matches!(*name, "a" | "em" | "strong" | "code")).map(str::to_ascii_lowercase)
}

/// Whether `html` needs an HTML block: the editor's text blocks hold only words, formats and images.
pub fn is_more_than_text(html: &str) -> bool {
    tag_names(html).any(|name| {
        html::is_block(&name)
            || html::is_filtered(&name)
            || matches!(name.as_str(), "video" | "audio" | "object" | "textarea")
    })
}

/// Divides sibling nodes into the groups that are rendered together. Each node is its own group, unless an
/// HTML element opens in one node and closes in a later one.
pub fn sibling_groups<'n, 'a>(nodes: &'n [Node<'a>]) -> Vec<&'n [Node<'a>]> {
    let mut reach: Vec<usize> = (0..nodes.len()).collect();
    let mut open = Nesting::default();
    for (index, node) in nodes.iter().enumerate() {
        let is_block = matches!(node.kind, NodeKind::Html(_));
        walk(std::slice::from_ref(node), &mut |node| {
            let tokens = match &node.kind {
                NodeKind::Html(html) => html::tokens(html),
                NodeKind::InlineHtml(html) => html::tokens(html),
                _ => return,
            };
            for (token, _) in tokens {
                match token {
                    Token::Start { name, self_closing, .. } => {
                        open.start(&name, self_closing, if is_block { index } else { usize::MAX });
                    }
                    Token::End(name) => {
                        open.end(&name)
                            .and_then(|start| reach.get_mut(start))
                            .into_iter()
                            .for_each(|end| *end = index);
                    }
                    _ => {}
                }
            }
        });
    }
    let (mut groups, mut start, mut end) = (Vec::new(), 0, 0);
    for (index, reach) in reach.into_iter().enumerate() {
        end = end.max(reach);
        if index == end {
            groups.push(&nodes[start..=end]);
            start = end + 1;
        }
    }
    groups
}
