//! Pandoc's `{#id .class width=50%}` after a heading, an image, a link or code, and the sizes of images.

use std::sync::LazyLock;

use pulldown_cmark::Tag;
use regex::Regex;

use crate::model::render::dialect::paths;
use crate::model::render::source::Span;
use crate::model::render::tree::{Node, NodeKind};
use crate::model::render::{escape, pattern};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub id: Option<String>,
    pub classes: Vec<String>,
    pub pairs: Vec<(String, String)>,
}

pub static NONE: Attributes = Attributes { id: None, classes: Vec::new(), pairs: Vec::new() };

impl Attributes {
    /// Reads what stands between the braces. `None` if some of it is no attribute, as in `{a, b}`.
    pub fn parse(inside: &str) -> Option<Self> {
        static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"^(?:#([\w:.%-]+)|\.([A-Za-z][\w-]*)|([A-Za-z][\w-]*)=("[^"]*"|'[^']*'|[^\s"',]+)|-)(?:,?\s+|,|$)"#,
            )
        });
        let (mut attributes, mut rest) = (Self::default(), inside.trim_start_matches(':').trim());
        (!rest.is_empty()).then_some(())?;
        while !rest.is_empty() {
            let found = ATTRIBUTE.captures(rest)?;
            let group = |number| found.get(number).map(|it| it.as_str().trim_matches(['"', '\'']).to_owned());
            attributes.id = group(1).or(attributes.id);
            attributes.classes.extend(group(2));
            attributes.pairs.extend(group(3).map(spelled_out).zip(group(4)));
            rest = &rest[found.get_match().end()..];
        }
        Some(attributes)
    }

    pub fn get(&self, wanted: &str) -> Option<&str> {
        self.pairs.iter().find(|(key, _)| key == wanted).map(|(_, value)| value.as_str())
    }

    pub fn id_attribute(&self) -> String {
        escape::optional_attribute("id", self.id.as_deref().unwrap_or_default())
    }

    /// The id and the classes, for a start tag.
    pub fn as_html(&self) -> String {
        self.id_attribute() + &escape::optional_attribute("class", &self.classes.join(" "))
    }

    /// A width or height as CSS spells it. A bare number counts in pixels.
    pub fn length(&self, key: &str) -> Option<String> {
        let value = self.get(key)?;
        let unit = value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_number = value[..value.len() - unit.len()].parse::<f32>().is_ok_and(|number| number > 0.0);
        match unit {
            "" if is_number => Some(format!("{value}px")),
            "px" | "%" | "em" | "rem" | "in" | "cm" | "mm" | "pt" | "vw" if is_number => {
                Some(value.to_owned())
            }
            _ => None,
        }
    }

    /// Adds a size such as `300`, `300x200` or `x200`. Says whether it was one.
    fn add_size(&mut self, size: &str) -> bool {
        let (width, height) = size.trim().split_once('x').unwrap_or((size.trim(), ""));
        let is_side =
            |side: &str| side.trim_end_matches(['%', '*']).bytes().all(|byte| byte.is_ascii_digit());
        let is_size = is_side(width) && is_side(height) && size.contains(|c: char| c.is_ascii_digit());
        if is_size {
            self.pairs
                .extend([("width", width), ("height", height)].map(|(key, side)| (key.into(), side.into())));
        }
        is_size
    }
}

/// Chirpy, a theme of Jekyll's, shortens the sides of an image.
fn spelled_out(key: String) -> String {
    match key.as_str() {
        "w" => "width".to_owned(),
        "h" => "height".to_owned(),
        _ => key,
    }
}

/// Moves each list of attributes among these siblings to the node before it. Gives the places of the lists.
pub fn attach(nodes: &mut Vec<Node>, source: &str) -> Vec<Span> {
    let mut taken = Vec::new();
    for index in 1..nodes.len() {
        let [before, Node { kind: NodeKind::Text(text), span, .. }] = &mut nodes[index - 1..=index] else {
            continue;
        };
        if let Some((inside, rest)) = text.strip_prefix('{').and_then(|text| text.split_once('}'))
            && matches!(
                before.inner().kind,
                NodeKind::Element(Tag::Image { .. } | Tag::Link { .. }) | NodeKind::Code(_)
            )
            && let Some(attributes) = Attributes::parse(inside)
        {
            let end = source[span.clone()].find('}').map_or(span.end, |brace| span.start + brace + 1);
            taken.push(span.start..end);
            (span.start, before.span.end) = (end, end);
            before.inner_mut().attributes = Some(attributes.into());
            *text = rest.to_owned().into();
        }
    }
    if !taken.is_empty() {
        nodes.retain(|node| !matches!(&node.kind, NodeKind::Text(text) if text.is_empty()));
    }
    taken
}

/// Moves the list at the end of a heading to the heading. `The set {x=1}` is prose.
pub fn take_from_heading(heading: &mut Node) -> Option<Span> {
    let Node { kind: NodeKind::Text(text), span, .. } = heading.children.last_mut()? else { return None };
    let (words, inside) = text.strip_suffix('}')?.rsplit_once('{')?;
    let attributes = Attributes::parse(inside)
        .filter(|it| it.id.is_some() || !it.classes.is_empty() || it.pairs.is_empty())?;
    let list = span.end.saturating_sub(inside.len() + "{}".len())..span.end;
    *text = words.trim_end().to_owned().into();
    heading.attributes = Some(attributes.into());
    Some(list)
}

/// Moves the size in `![a](kite.png =300x)`, `![a|300](kite.png)` or `![[kite.png|300]]` to the image.
pub fn take_size(image: &mut Node, source: &str) {
    let typed = &source[image.span.clone()];
    let mut attributes = image.attributes().clone();
    let mut is_sized = paths::size(typed).is_some_and(|size| attributes.add_size(size));
    if let Some(Node { kind: NodeKind::Text(alt) | NodeKind::Literal(alt), .. }) = image.children.last_mut()
        && let Some((words, size)) = alt.rsplit_once('|').or(typed.starts_with("![[").then_some(("", &**alt)))
        // `Summer | 2024` is alt text.
        && !(words.ends_with(' ') && size.starts_with(' '))
        && attributes.add_size(size)
    {
        *alt = words.to_owned().into();
        is_sized = true;
    }
    if is_sized {
        image.attributes = Some(attributes.into());
    }
}
