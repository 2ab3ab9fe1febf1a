//! Renders Markdown as Gutenberg blocks.
//!
//! `source` hides what is not Markdown from the parser, and `tree` parses the rest. Both `scan`, which checks
//! a body, and `blocks`, which renders it, read that tree. Each of the two first steps runs the passes in
//! `dialect`. `docs/markdown.md` says what each construct becomes.

mod anchors;
mod autolink;
mod blocks;
pub(crate) mod delimiter;
pub(crate) mod dialect;
mod escape;
mod footnotes;
pub(crate) mod generator;
pub(crate) mod html;
mod image;
mod inline;
mod inline_tags;
mod kramdown;
mod layout;
mod math;
mod media;
mod pasted;
mod raw;
mod scan;
pub(crate) mod source;
#[cfg(test)]
pub(crate) mod tests;
mod tex;
mod tree;

pub(crate) use anchors::slug;
pub(crate) use blocks::{Part, Rendered, parts};
pub(crate) use escape::start_tag;
pub use escape::{plain, text};
pub(crate) use image::ImageClasses;
pub(crate) use inline::Place;
pub use math::Math;
pub(crate) use media::embed_figure;
pub(crate) use raw::divider;
pub use scan::{Destination, Flaw, Form, Scan, Usage, scan};

/// The address on the site of a file or post that a body refers to by its path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub url: String,
    pub media_id: Option<u64>,
    pub shown: Shown,
}

/// What a page loads to show a target. A file inside an archive cannot be shown from its `url`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shown {
    FromUrl,
    /// A `data:` address.
    Inline(String),
    Never,
}

impl Target {
    pub fn new(url: String, media_id: Option<u64>) -> Self {
        Self { url, media_id, shown: Shown::FromUrl }
    }

    /// The address for a `src`; `None` if it can only be linked to.
    pub fn source(&self) -> Option<&str> {
        match &self.shown {
            Shown::FromUrl => Some(&self.url),
            Shown::Inline(address) => Some(address),
            Shown::Never => None,
        }
    }

    pub fn into_addresses(self) -> impl Iterator<Item = String> {
        let inline = if let Shown::Inline(address) = self.shown { Some(address) } else { None };
        [self.url].into_iter().chain(inline)
    }

    /// The target of a link whose address readers may not see yet. The link shows as its content alone.
    pub fn withheld() -> Self {
        Self::new(String::new(), None)
    }

    pub fn is_withheld(&self) -> bool {
        self.url.is_empty()
    }
}

/// Finds the target of a link's or an image's destination, which is spelled as [`scan`] reports it.
pub type Resolve<'a> = &'a dyn Fn(&str) -> Option<Target>;

/// Block markup for a body. A destination that `resolve` does not know is left as written.
pub fn blocks(markdown: &str, resolve: Resolve) -> String {
    blocks_with(Math::Tex, markdown, resolve)
}

/// As [`blocks`], with formulas in the given form.
pub fn blocks_with(math: Math, markdown: &str, resolve: Resolve) -> String {
    let Rendered { parts, footnotes, .. } = parts(math, markdown, resolve);
    blocks::joined(parts.into_iter().map(|part| part.html).chain([footnotes]))
}

/// Compiles a regular expression that is written in the source code, and so is known to be valid.
pub(crate) fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is valid")
}
