//! Renders images. An image given by URL can name its media item, size and alignment in a fragment:
//! `#wp-image-7.size-large.alignleft`.

use pulldown_cmark::Tag;
use serde_json::json;

use super::dialect::attributes::Attributes;
use super::media::{self, Block, Kind};
use super::tree::{Node, NodeKind};
use super::{Place, Resolve, Target, escape};
use crate::support::path::name_of;

pub struct Image<'a> {
    url: String,
    alt: String,
    title: &'a str,
    classes: ImageClasses<'a>,
    pub attributes: &'a Attributes,
    width: Option<String>,
    height: Option<String>,
    /// The element that plays it, if the file is a video or a sound.
    player: Option<&'static str>,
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

/// What stands for an image that can only be linked to. `None` if it can be shown.
pub fn download(destination: &str, alt: &str, resolve: Resolve, place: Place) -> Option<String> {
    let target = resolve(destination).filter(|target| target.source().is_none())?;
    let words = escape::text(if alt.trim().is_empty() { name_of(destination) } else { alt });
    Some(match place {
        Place::InLink => words,
        Place::OutsideLinks => format!("<a href=\"{}\">{words}</a>", escape::address(&target.url)),
    })
}

impl<'a> Image<'a> {
    /// `None` for any other node, and for a file that can only be linked to.
    pub fn of(node: &'a Node, resolve: Resolve) -> Option<Self> {
        let NodeKind::Element(Tag::Image { dest_url, title, .. }) = &node.kind else { return None };
        let (written, classes) = ImageClasses::split_from(dest_url);
        let attributes = node.attributes();
        let classes =
            attributes.classes.iter().fold(classes, |known, class| known.with(class).unwrap_or(known));
        let side = attributes.get("fig-align").or(attributes.get("align"));
        let align = classes.align.or(side.filter(|side| ["left", "center", "right"].contains(side)));
        let target = resolve(written).unwrap_or_else(|| Target::new(written.to_owned(), classes.id));
        Some(Self {
            url: target.source()?.to_owned(),
            alt: node.plain(),
            title,
            classes: ImageClasses { id: target.media_id, align, ..classes },
            attributes,
            width: attributes.length("width").filter(|width| width != "100%"),
            height: attributes.length("height"),
            player: Kind::of_file(written).and_then(Kind::player),
        })
    }

    pub fn without_size(self) -> Self {
        Self { width: None, height: None, ..self }
    }

    /// The width, if it is a share of the page's and nothing flows around the image.
    pub fn share(&self) -> Option<String> {
        self.width.clone().filter(|width| width.ends_with('%') && self.classes.align.is_none())
    }

    /// Whether only running text can hold it. No markup for a resized image block is valid in both old and
    /// new editors.
    pub fn is_inline(&self) -> bool {
        self.is_sized() && self.player.is_none() && self.title.is_empty() && self.classes.align.is_none()
    }

    fn is_sized(&self) -> bool {
        self.width.is_some() || self.height.is_some()
    }

    /// The element for running text, where the title is a tooltip.
    pub fn inline(&self) -> String {
        if let Some(name) = self.player {
            return media::player(name, &self.url);
        }
        let title = escape::optional_attribute("title", &escape::label(self.title));
        let classes = [self.classes.names(), self.other_classes()].concat();
        self.img(&classes, &(title + &self.attributes.id_attribute()))
    }

    /// The block for an image alone in its paragraph, where the title is the caption.
    pub fn block(&self, link: Option<&str>) -> Block {
        let ImageClasses { id, size, align } = self.classes;
        let words = if self.title.is_empty() { &self.alt } else { self.title };
        if let Some(name) = self.player {
            return media::player_block(name, &self.url, id, words);
        }
        if let Some(embed) = media::from_url(&self.url, self.title).filter(|_| link.is_none()) {
            return embed;
        }
        let mut content = self.img(&ImageClasses { id, ..ImageClasses::default() }.names(), "");
        if let Some(link) = link {
            content = format!("<a href=\"{}\">{content}</a>", escape::address(link));
        }
        content += &media::figcaption(self.title);
        let (size, others) = (size.or(id.map(|_| "full")), self.other_classes());
        let own = ImageClasses { id: None, size, align }.names().into_iter().rev();
        let classes: String = own.chain(others.clone()).map(|class| format!(" {class}")).collect();
        let html = format!("<figure class=\"wp-block-image{classes}\">{content}</figure>");
        if self.is_sized() {
            return ("html", json!({}), html);
        }
        let class = (!others.is_empty()).then(|| others.join(" "));
        let mut json = json!({"id": id, "sizeSlug": size, "align": align, "className": class});
        json["linkDestination"] = link.map_or("none", |_| "custom").into();
        ("image", json, html)
    }

    fn other_classes(&self) -> Vec<String> {
        let is_other = |class: &&String| ImageClasses::default().with(class).is_none();
        self.attributes.classes.iter().filter(is_other).cloned().collect()
    }

    fn img(&self, classes: &[String], more: &str) -> String {
        let class = escape::optional_attribute("class", &classes.join(" "));
        format!(
            "<img src=\"{}\" alt=\"{}\"{more}{class}{}/>",
            escape::address(&self.url),
            escape::attribute(&escape::label(&self.alt)),
            self.size()
        )
    }

    /// Themes set the height from the width, so a height alone needs a style.
    fn size(&self) -> String {
        let pixels = |length: &str| length.strip_suffix("px")?.parse::<u32>().ok();
        match (self.width.as_deref(), self.height.as_deref()) {
            (Some(width), height) if let Some(width) = pixels(width) => {
                let height = height.and_then(pixels).map(|height| format!(" height=\"{height}\""));
                format!(" width=\"{width}\"{}", height.unwrap_or_default())
            }
            (Some(width), _) => format!(" style=\"width:{width}\""),
            (None, Some(height)) => format!(" style=\"width:auto;height:{height}\""),
            (None, None) => String::new(),
        }
    }
}
