//! Markdown to Gutenberg blocks.
//!
//! `source` hides what is not Markdown, `tree` parses the rest, and `scan` and `blocks` both read that tree.
//! `docs/markdown.md` says what each construct becomes.

mod anchors;
mod autolink;
mod blocks;
pub(crate) mod delimiter;
mod escape;
mod footnotes;
mod generator;
pub(crate) mod html;
mod image;
mod inline;
mod inline_tags;
mod kramdown;
mod raw;
mod scan;
pub(crate) mod source;
#[cfg(test)]
pub(crate) mod tests;
mod tex;
mod tree;

pub(crate) use anchors::slug;
pub(crate) use autolink::embed_figure;
pub(crate) use blocks::{Part, Rendered, parts};
pub(crate) use escape::start_tag;
pub use escape::{plain, text};
pub(crate) use image::ImageClasses;
pub(crate) use inline::Place;
pub(crate) use raw::marker;
pub use scan::{Destination, Flaw, Scan, Usage, scan};

/// Where a local destination points on the site.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub url: String,
    pub media_id: Option<u64>,
}

/// Looks up a destination, spelled as [`scan`] reports it.
pub type Resolve<'a> = &'a dyn Fn(&str) -> Option<Target>;

/// Block markup for a body. A destination that `resolve` does not know is left as written.
pub fn blocks(markdown: &str, resolve: Resolve) -> String {
    let Rendered { parts, footnotes, .. } = parts(markdown, resolve);
    blocks::joined(parts.into_iter().map(|part| part.html).chain([footnotes]))
}

/// For patterns that are written in the source, and so are known to be valid.
pub(crate) fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is valid")
}
