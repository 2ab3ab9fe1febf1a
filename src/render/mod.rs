//! Markdown to Gutenberg blocks.
//!
//! `source` hides what is not Markdown, `tree` parses the rest, and `scan` and `blocks` both read that tree.
//! `docs/markdown.md` says what each construct becomes.

mod anchors;
mod autolink;
mod blocks;
mod canonical;
pub(crate) mod delimiter;
mod escape;
mod footnotes;
mod generator;
pub(crate) mod html;
mod image;
mod inline;
mod inline_tags;
mod raw;
mod scan;
pub(crate) mod source;
mod tex;
mod tree;

use std::collections::BTreeSet;

pub use blocks::{Part, parts};
pub use canonical::canonical;
pub use escape::{plain, text};
pub use scan::{Destination, Fault, Scan, scan};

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
    blocks::joined(parts(markdown, resolve).into_iter().map(|part| part.html))
}

/// The elements in `html` that stock WordPress strips for users without `unfiltered_html`, by name.
pub fn filtered_for_authors(html: &str) -> Vec<String> {
    Vec::from_iter(html::start_tags(html).filter(|name| html::is_filtered(name)).collect::<BTreeSet<_>>())
}
