//! Markdown to Gutenberg blocks.

mod anchors;
pub(crate) mod delimiter;
mod generator;
pub(crate) mod html;
mod inline_tags;
mod scan;
pub(crate) mod source;
mod tex;
mod tree;

pub use scan::{Destination, Fault, Scan, scan};

/// Where a local destination points on the site.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub url: String,
    pub media_id: Option<u64>,
}

/// Block markup for a body. A destination that `resolve` does not know is left as written.
pub fn blocks(_markdown: &str, _resolve: &dyn Fn(&str) -> Option<Target>) -> String {
    todo!()
}

/// HTML that shows exactly this text, for titles, excerpts and names.
pub fn text(_plain: &str) -> String {
    todo!()
}

/// One spelling for all the HTML that differs only as WordPress respells it on saving.
pub fn canonical(_html: &str) -> String {
    todo!()
}
