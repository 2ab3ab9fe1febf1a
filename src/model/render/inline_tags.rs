//! Tells HTML in running text from prose in angle brackets, such as `Vec<T>` or `the <title> tag`.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::Tag;

use super::html::{self, Token};
use super::scan::Form;
use super::tree::{Node, NodeKind};

/// Turns into text every inline tag that is not plainly meant as HTML.
pub fn turn_prose_tags_into_text<'a>(nodes: &mut [Node<'a>], source: &'a str) {
    TagSorter { source, wrappers: HashSet::new() }.blocks(nodes);
}

/// Decides, for each inline tag, whether it is HTML or prose.
struct TagSorter<'a> {
    source: &'a str,
    /// Elements that HTML blocks have opened so far. A paragraph may end with their end tag.
    wrappers: HashSet<String>,
}

/// A start tag in running text whose end tag has not come yet.
struct OpenTag {
    /// Its position among the leaves.
    index: usize,
    /// A known element with an attribute's value is HTML, even if it is never closed.
    is_sure: bool,
}

/// An element such as `<code>` or `<script>`, by the positions of its two tags among the leaves.
struct CodeElement {
    start: usize,
    end: usize,
    is_script: bool,
}

impl<'a> TagSorter<'a> {
    fn blocks(&mut self, nodes: &mut [Node<'a>]) {
        for node in nodes {
            match &node.kind {
                _ if !self.source[node.span.clone()].contains('<') => {}
                NodeKind::Html(block) => {
                    self.wrappers.extend(html::tokens(block).into_iter().filter_map(|token| match token {
                        (Token::Start { name, .. }, _) if html::is_known(&name) => Some(name),
                        _ => None,
                    }))
                }
                NodeKind::Element(
                    Tag::Paragraph | Tag::Heading { .. } | Tag::TableCell | Tag::DefinitionListTitle,
                ) => {
                    let mut leaves = Vec::new();
                    collect_leaves(&mut node.children, &mut leaves);
                    self.running_text(&mut leaves);
                }
                _ => self.blocks(&mut node.children),
            }
        }
    }

    /// Pairs the tags of one paragraph, heading or cell. A tag without a partner is usually prose.
    fn running_text(&self, leaves: &mut [&mut Node<'a>]) {
        let mut open: HashMap<String, Vec<OpenTag>> = HashMap::new();
        let mut prose = Vec::new();
        let mut code: Vec<CodeElement> = Vec::new();
        let mut foreign = 0_usize;
        for (index, leaf) in leaves.iter().enumerate() {
            let NodeKind::InlineHtml(typed) = &leaf.kind else { continue };
            match html::tokens(typed).into_iter().next().map(|(token, _)| token) {
                Some(Token::Comment(_)) if typed.starts_with("<!--") => {}
                Some(Token::Start { name, attributes, self_closing })
                    if foreign > 0 || may_be_element(&name) =>
                {
                    let is_sure = html::is_known(&name) && attributes.values().any(|value| !value.is_empty());
                    let is_whole =
                        matches!(name.as_str(), "br" | "hr" | "wbr") || self_closing && foreign > 0;
                    foreign += usize::from(html::is_foreign(&name) && is_sure);
                    if !is_whole {
                        open.entry(name).or_default().push(OpenTag { index, is_sure });
                    }
                }
                Some(Token::End(name)) => match open.get_mut(&name).and_then(Vec::pop) {
                    Some(OpenTag { index: start, .. }) if html::is_code(&name) => {
                        code.truncate(code.partition_point(|inner| inner.start < start));
                        code.push(CodeElement { start, end: index, is_script: html::is_raw_text(&name) });
                    }
                    Some(_) => foreign = foreign.saturating_sub(html::is_foreign(&name).into()),
                    None if name == "br" || self.wrappers.contains(&name) => {}
                    None => prose.push(index),
                },
                _ => prose.push(index),
            }
        }
        prose.extend(open.into_values().flatten().filter(|tag| !tag.is_sure).map(|tag| tag.index));
        for index in prose {
            if let NodeKind::InlineHtml(typed) = &leaves[index].kind {
                leaves[index].kind = NodeKind::Literal(typed.clone());
            }
        }
        for element in code {
            self.keep_as_code(leaves, element);
        }
    }

    /// What stands between `<code>` and `</code>` is shown as it is; a script is taken as typed.
    fn keep_as_code(&self, leaves: &mut [&mut Node<'a>], CodeElement { start, end, is_script }: CodeElement) {
        let element = &mut leaves[start..=end];
        let [start, .., end] = &*element else { return };
        let span = start.span.start..end.span.end;
        for leaf in element.iter_mut() {
            match &leaf.kind {
                _ if is_script => **leaf = Node::leaf(NodeKind::Literal("".into()), leaf.span.clone()),
                NodeKind::Text(text) => leaf.kind = NodeKind::Literal(text.clone()),
                NodeKind::Tex(text) => leaf.kind = NodeKind::Typed(text.clone()),
                NodeKind::Shortcode(typed) => leaf.kind = NodeKind::Literal(typed.clone().into()),
                NodeKind::Unsure { typed, .. } => {
                    **leaf = Node::leaf(NodeKind::Literal((*typed).into()), leaf.span.clone())
                }
                _ => {}
            }
        }
        if is_script {
            *element[0] = Node::leaf(NodeKind::InlineHtml(self.source[span.clone()].into()), span);
        }
    }
}

/// Whether this is the name of a known element, or of a custom one, which has a hyphen.
fn may_be_element(name: &str) -> bool {
    html::is_known(name) || name.contains('-')
}

fn collect_leaves<'n, 'a>(nodes: &'n mut [Node<'a>], leaves: &mut Vec<&'n mut Node<'a>>) {
    for node in nodes {
        match node.kind {
            NodeKind::Element(Tag::Image { .. }) => tags_to_text(&mut node.children),
            NodeKind::Element(_) | NodeKind::Unsure { form: Form::Tentative, .. } => {
                collect_leaves(&mut node.children, leaves)
            }
            _ => leaves.push(node),
        }
    }
}

/// Turns every tag in an image's alt text into text, since an attribute can hold no markup.
fn tags_to_text(nodes: &mut [Node]) {
    for node in nodes {
        if let NodeKind::InlineHtml(typed) = &node.kind {
            node.kind = NodeKind::Literal(typed.clone());
        }
        tags_to_text(&mut node.children);
    }
}
