//! Renders images. An image given by URL can name its media item, size and alignment in a fragment:
//! `#wp-image-7.size-large.alignleft`.

use pulldown_cmark::Tag;
use serde_json::{Value, json};

use super::tree::{Node, NodeKind};
use super::{Resolve, Target, escape};

pub struct Image<'a> {
    url: String,
    alt: String,
    title: &'a str,
    classes: ImageClasses<'a>,
}

/// What WordPress's classes on an image say: its media id, its size and its alignment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImageClasses<'a> {
    pub id: Option<u64>,
    pub size: Option<&'a str>,
    pub align: Option<&'a str>,
}

impl<'a> ImageClasses<'a> {
    /// Adds what one class says; `None` if it is not a class for the id, size or alignment.
    pub fn with(self, class: &'a str) -> Option<Self> {
        let is_slug = |size: &&str| {
            !size.is_empty() && size.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        if let Some(id) = class.strip_prefix("wp-image-") {
            Some(Self { id: Some(id.parse().ok()?), ..self })
        } else if let Some(align @ ("left" | "center" | "right" | "wide" | "full")) =
            class.strip_prefix("align")
        {
            Some(Self { align: Some(align), ..self })
        } else {
            Some(Self { size: Some(class.strip_prefix("size-").filter(is_slug)?), ..self })
        }
    }

    /// The class names that say all this.
    pub fn names(self) -> Vec<String> {
        let id = self.id.map(|id| format!("wp-image-{id}"));
        let size = self.size.map(|size| format!("size-{size}"));
        [id, size, self.align.map(|align| format!("align{align}"))].into_iter().flatten().collect()
    }

    /// Splits a fragment of classes off an image's destination. Any other fragment stays in the address.
    pub fn split_from(destination: &'a str) -> (&'a str, Self) {
        let split = destination.rsplit_once('#').and_then(|(url, fragment)| {
            Some((url, fragment.split('.').try_fold(Self::default(), Self::with)?))
        });
        split.unwrap_or((destination, Self::default()))
    }
}

impl<'a> Image<'a> {
    pub fn of(node: &'a Node, resolve: Resolve) -> Option<Self> {
        let NodeKind::Element(Tag::Image { dest_url, title, .. }) = &node.kind else { return None };
        let (written, classes) = ImageClasses::split_from(dest_url);
        let Target { url, media_id: id } =
            resolve(written).unwrap_or_else(|| Target { url: written.to_owned(), media_id: classes.id });
        Some(Self { url, alt: node.plain(), title, classes: ImageClasses { id, ..classes } })
    }

    /// The `<img>` for an image in running text, where the title is a tooltip.
    pub fn inline(&self) -> String {
        self.img(self.classes, &escape::optional_attribute("title", &escape::label(self.title)))
    }

    /// The attributes and HTML of an image block, where the title is the caption.
    pub fn block(&self, link: Option<&str>) -> (Value, String) {
        let ImageClasses { id, size, align } = self.classes;
        let size = size.or(id.map(|_| "full"));
        let mut json = json!({"id": id, "sizeSlug": size, "align": align});
        json["linkDestination"] = link.map_or("none", |_| "custom").into();
        let mut content = self.img(ImageClasses { id, ..ImageClasses::default() }, "");
        if let Some(link) = link {
            content = format!("<a href=\"{}\">{content}</a>", escape::address(link));
        }
        if !self.title.trim().is_empty() {
            content += &format!(
                "<figcaption class=\"wp-element-caption\">{}</figcaption>",
                escape::text(self.title)
            );
        }
        let classes: String = ImageClasses { id: None, size, align }
            .names()
            .iter()
            .rev()
            .map(|class| format!(" {class}"))
            .collect();
        (json, format!("<figure class=\"wp-block-image{classes}\">{content}</figure>"))
    }

    fn img(&self, classes: ImageClasses, title: &str) -> String {
        let class = escape::optional_attribute("class", &classes.names().join(" "));
        format!(
            "<img src=\"{}\" alt=\"{}\"{title}{class}/>",
            escape::address(&self.url),
            escape::attribute(&escape::label(&self.alt))
        )
    }
}
