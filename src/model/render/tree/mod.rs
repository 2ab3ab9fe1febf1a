//! A body as a tree of bounded depth. `scan` and `blocks` share it, so that what is checked is what is rendered.

mod builder;

use std::borrow::Cow;

use pulldown_cmark::{CowStr, Tag};

pub use self::builder::parse;
use super::dialect::attributes::{self, Attributes};
use super::dialect::callouts::Fold;
use super::scan::Form;
use super::source::Span;

#[derive(Debug)]
pub struct Node<'a> {
    pub kind: NodeKind<'a>,
    pub span: Span,
    pub children: Vec<Node<'a>>,
    pub attributes: Option<Box<Attributes>>,
}

#[derive(Debug)]
pub enum NodeKind<'a> {
    Element(Tag<'a>),
    /// Prose, in which URLs become links and shortcodes run.
    Text(Cow<'a, str>),
    /// Shown exactly as it is.
    Literal(Cow<'a, str>),
    Tex(Cow<'a, str>),
    /// Shown exactly as it is, with straight quotes, but no formula.
    Typed(Cow<'a, str>),
    /// A shortcode's tag, or a pair of them around data.
    Shortcode(String),
    /// Holds a link or an image, which counts only if its destination is found. Else `typed` is shown.
    Unsure {
        form: Form,
        destination: String,
        typed: &'a str,
    },
    /// A footnote that is written in its place. It holds a paragraph.
    InlineNote,
    /// Running text with attributes.
    Span,
    /// Holds blocks, after a title if it has one.
    Container(Container),
    Title,
    Contents,
    Code(Cow<'a, str>),
    InlineHtml(Cow<'a, str>),
    /// A block of raw HTML.
    Html(String),
    /// Block markup, which is published byte for byte.
    Verbatim(&'a str),
    /// A reference to the footnote with this label.
    Footnote(CowStr<'a>),
    Task {
        done: bool,
    },
    /// A line end inside a paragraph, which shows as a space.
    SoftBreak,
    Break,
    Rule,
}

#[derive(Clone, Debug)]
pub enum Container {
    /// `label` is the title, unless the container has its own.
    Callout {
        kind: &'static str,
        label: String,
        fold: Fold,
    },
    Gallery,
    Columns,
    Column,
    Buttons,
    Group,
}

#[derive(Default)]
pub struct Tree<'a> {
    pub nodes: Vec<Node<'a>>,
    /// Where nesting first passed the limit. Deeper elements are left out, and their text kept.
    pub too_deep: Option<usize>,
    /// Block delimiters that belong to no complete block. They are shown as text.
    pub stray_delimiters: Vec<usize>,
    /// Other tools' syntax that a pass has taken out of the text.
    pub understood: Vec<Span>,
}

impl<'a> Node<'a> {
    pub fn new(kind: NodeKind<'a>, span: Span, children: Vec<Self>) -> Self {
        Self { kind, span, children, attributes: None }
    }

    pub fn leaf(kind: NodeKind<'a>, span: Span) -> Self {
        Self::new(kind, span, Vec::new())
    }

    pub fn attributes(&self) -> &Attributes {
        self.attributes.as_deref().unwrap_or(&attributes::NONE)
    }

    /// The link or image that an unsure node holds; any other node itself.
    pub fn inner(&self) -> &Self {
        if matches!(self.kind, NodeKind::Unsure { .. }) { &self.children[0] } else { self }
    }

    pub fn inner_mut(&mut self) -> &mut Self {
        if matches!(self.kind, NodeKind::Unsure { .. }) { &mut self.children[0] } else { self }
    }

    /// The words of a container's title, and its blocks.
    pub fn title_and_content(&self) -> (&[Self], &[Self]) {
        match &self.children[..] {
            [Self { kind: NodeKind::Title, children, .. }, content @ ..] => (children, content),
            content => (&[], content),
        }
    }

    pub fn is_blank(&self) -> bool {
        match &self.kind {
            NodeKind::Text(text) => text.trim().is_empty(),
            kind => matches!(kind, NodeKind::SoftBreak | NodeKind::Break),
        }
    }

    /// The words in this node, without any markup or notes.
    pub fn plain(&self) -> String {
        match &self.kind {
            NodeKind::Text(text)
            | NodeKind::Literal(text)
            | NodeKind::Tex(text)
            | NodeKind::Typed(text)
            | NodeKind::Code(text) => text.to_string(),
            NodeKind::Shortcode(typed) => typed.clone(),
            NodeKind::SoftBreak | NodeKind::Break => " ".to_owned(),
            NodeKind::InlineNote => String::new(),
            _ => self.children.iter().map(Self::plain).collect(),
        }
    }

    pub fn is_inline(&self) -> bool {
        match &self.kind {
            NodeKind::Element(tag) => {
                matches!(
                    tag,
                    Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. }
                )
            }
            kind => !matches!(kind, NodeKind::Html(_) | NodeKind::Verbatim(_) | NodeKind::Rule),
        }
    }
}

/// Visits every node in the order of the text.
pub fn walk<'n, 'a>(nodes: &'n [Node<'a>], visit: &mut impl FnMut(&'n Node<'a>)) {
    for node in nodes {
        visit(node);
        walk(&node.children, visit);
    }
}
