//! Blocks between `:::` lines, and MkDocs's indented blocks under `!!!` or `???`.
//!
//! The parser sees each such line as a heading that holds only its title. For `!!!`, that heading starts a
//! list item, which takes in what is indented. [`fold`] then makes containers of those.

use std::sync::LazyLock;

use pulldown_cmark::Tag;
use regex::{Captures, Regex};

use crate::model::render::dialect::Patch;
use crate::model::render::dialect::attributes::Attributes;
use crate::model::render::dialect::callouts::{self, Fold};
use crate::model::render::html::MAX_DEPTH;
use crate::model::render::pattern;
use crate::model::render::source::Span;
use crate::model::render::tree::{Container, Node, NodeKind};

/// What an item's content is indented by, in MkDocs and in the list item that stands for it.
const ITEM: &str = "+   ";

/// A line that starts or ends a container.
#[derive(Clone, Debug)]
pub struct Fence {
    pub line: Span,
    title: Span,
    role: Role,
    /// `None` for a line that only closes.
    opens: Option<(Container, Attributes)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Colons,
    Indents,
}

/// Every line that looks like a fence, even in code.
pub fn candidates(text: &str) -> Vec<Fence> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let colons = r"(?<colons>:{3,})[ \t]*(?<name>[A-Za-z][\w-]*)?(?:\[(?<label>.*)\])?[ \t]*(?:\{(?<list>[^{}\r\n]*)\})?(?<title>.*)";
        let indents = r#"(?<signs>!!!|\?\?\?\+?) +(?<kind>[A-Za-z][\w-]{2,})(?: inline(?: end)?)?(?: +"(?<quoted>.*)"| +(?<bare>.*))?[ \t]*"#;
        pattern(&format!(r"(?mR)^[ \t>]*(?:{colons}|{indents})$"))
    });
    if ![":::", "!!! ", "???"].iter().any(|sign| text.contains(sign)) {
        return Vec::new();
    }
    LINE.captures_iter(text)
        .filter_map(|line| with_colons(&line, text).or_else(|| indenting(&line)))
        .collect()
}

fn with_colons(line: &Captures, text: &str) -> Option<Fence> {
    let span = line.name("colons")?.start()..line.get_match().end();
    let (name, list, rest) = (line.name("name"), line.name("list"), line.name("title")?);
    let mut title = rest.start()..rest.start() + rest.as_str().trim_end_matches([':', ' ', '\t']).len();
    if name.is_none() && list.is_none() {
        let is_closer = rest.is_empty() && line.name("label").is_none();
        return is_closer.then_some(Fence { line: span, title, role: Role::Colons, opens: None });
    }
    let (mut name, mut attributes) = (name.map(|name| name.as_str().to_owned()), Attributes::default());
    match list.map(|list| (list, Attributes::parse(list.as_str()))) {
        Some((_, Some(listed))) => attributes = listed,
        // MyST writes `:::{note}`.
        Some((list, None)) if name.is_none() && list.as_str().chars().all(char::is_alphabetic) => {
            name = Some(list.as_str().into())
        }
        Some(_) => return None,
        None => {}
    }
    let listed_title = list.zip(attributes.get("title")).and_then(|(list, words)| {
        let start = list.start() + text[list.range()].find("title=")?;
        text[start..].find(words).map(|at| start + at..start + at + words.len())
    });
    title = line.name("label").map(|label| label.range()).or(listed_title).unwrap_or(title);
    attributes.classes.splice(..0, name);
    let known = attributes.classes.iter().find_map(|class| named(class, &attributes));
    Some(Fence {
        line: span,
        title,
        role: Role::Colons,
        opens: Some((known.unwrap_or(Container::Group), attributes)),
    })
}

fn named(name: &str, attributes: &Attributes) -> Option<Container> {
    let fold = match attributes.get("collapse") {
        Some("true") => Fold::Closed,
        Some(_) => Fold::Open,
        None => Fold::Never,
    };
    match name.trim_start_matches("callout-") {
        "gallery" => Some(Container::Gallery),
        "columns" => Some(Container::Columns),
        "column" => Some(Container::Column),
        "buttons" => Some(Container::Buttons),
        name @ ("details" | "spoiler") => Some(callouts::container(name, Fold::Closed)),
        name => callouts::kind(name).map(|_| callouts::container(name, fold)),
    }
}

fn indenting(line: &Captures) -> Option<Fence> {
    let (signs, kind, end) = (line.name("signs")?, &line["kind"], line.get_match().end());
    // `??? what now` is prose.
    (callouts::kind(kind).is_some() || line.name("quoted").is_some()).then_some(())?;
    let fold = match signs.as_str() {
        "!!!" => Fold::Never,
        "???" => Fold::Closed,
        _ => Fold::Open,
    };
    let title = line.name("quoted").or(line.name("bare")).map_or(end..end, |title| title.range());
    let opens = Some((callouts::container(kind, fold), Attributes::default()));
    Some(Fence { line: signs.start()..end, title, role: Role::Indents, opens })
}

impl Fence {
    /// Where the heading that stands for it starts.
    pub fn heading(&self) -> usize {
        self.line.start + if self.role == Role::Indents { ITEM.len() } else { 0 }
    }

    pub fn patch(&self, text: &str) -> Patch {
        let marks = if self.role == Role::Indents { format!("{ITEM}#") } else { "#".to_owned() };
        let (before, after) = (self.title.start - self.line.start, self.line.end - self.title.end);
        (self.line.clone(), format!("{marks:before$}{}{}", &text[self.title.clone()], " ".repeat(after)))
    }
}

/// Parts the fences that have a partner, or need none, from the rest.
pub fn paired(fences: Vec<Fence>) -> (Vec<Fence>, Vec<Fence>) {
    let (mut open, mut paired, mut lone) = (Vec::new(), Vec::new(), Vec::new());
    for fence in fences {
        match (fence.role, &fence.opens) {
            (Role::Indents, _) => paired.push(fence),
            (Role::Colons, Some(_)) => open.push(fence),
            (Role::Colons, None) => match open.pop() {
                Some(opener) => paired.extend([opener, fence]),
                None => lone.push(fence),
            },
        }
    }
    paired.sort_by_key(|fence| fence.line.start);
    lone.extend(open);
    (paired, lone)
}

/// Makes containers of the fences among these siblings, which are `depth` levels down. A container ends with
/// its parent at the latest. The error is where nesting passes the limit.
pub fn fold(nodes: &mut Vec<Node>, fences: &[Fence], depth: usize) -> Result<(), usize> {
    let mut open: Vec<Node> = Vec::new();
    let mut too_deep = Ok(());
    for node in std::mem::take(nodes).into_iter().flat_map(|node| out_of_list(node, fences)) {
        let finished = match fence_of(&node, fences).filter(|fence| fence.role == Role::Colons) {
            Some(Fence { opens: Some(_), .. }) if depth + open.len() >= MAX_DEPTH => {
                too_deep = too_deep.and(Err(node.span.start));
                None
            }
            Some(Fence { opens: Some(opened), .. }) => {
                open.push(container(opened, node.span.clone(), vec![node]));
                None
            }
            Some(_) => open.pop().map(|closed| Node { span: closed.span.start..node.span.end, ..closed }),
            None => Some(node),
        };
        finished.into_iter().for_each(|node| add(node, &mut open, nodes));
    }
    while let Some(node) = open.pop() {
        add(node, &mut open, nodes);
    }
    too_deep
}

fn add<'a>(node: Node<'a>, open: &mut [Node<'a>], siblings: &mut Vec<Node<'a>>) {
    match open.last_mut() {
        Some(parent) => {
            parent.span.end = node.span.end;
            parent.children.push(node);
        }
        None => siblings.push(node),
    }
}

fn fence_of<'f>(node: &Node, fences: &'f [Fence]) -> Option<&'f Fence> {
    matches!(node.kind, NodeKind::Element(Tag::Heading { .. })).then_some(())?;
    fences.binary_search_by_key(&node.span.start, Fence::heading).ok().map(|index| &fences[index])
}

/// The first of `children` is the fence's heading.
fn container<'a>(
    (kind, attributes): &(Container, Attributes),
    span: Span,
    mut children: Vec<Node<'a>>,
) -> Node<'a> {
    children[0].kind = NodeKind::Title;
    Node {
        attributes: Some(attributes.clone().into()),
        ..Node::new(NodeKind::Container(kind.clone()), span, children)
    }
}

/// Takes the items that stand for `!!!` blocks out of a list, and keeps any real items around them.
fn out_of_list<'a>(node: Node<'a>, fences: &[Fence]) -> Vec<Node<'a>> {
    let opened = |item: &Node| {
        fence_of(item.children.first()?, fences).filter(|it| it.role == Role::Indents)?.opens.as_ref()
    };
    if !matches!(node.kind, NodeKind::Element(Tag::List(None)))
        || !node.children.iter().any(|item| opened(item).is_some())
    {
        return vec![node];
    }
    let mut blocks: Vec<Node> = Vec::new();
    for item in node.children {
        match (opened(&item), blocks.last_mut()) {
            (Some(opened), _) => blocks.push(container(opened, item.span, item.children)),
            (None, Some(list @ Node { kind: NodeKind::Element(_), .. })) => {
                list.span.end = item.span.end;
                list.children.push(item);
            }
            (None, _) => {
                blocks.push(Node::new(NodeKind::Element(Tag::List(None)), item.span.clone(), vec![item]))
            }
        }
    }
    blocks
}
