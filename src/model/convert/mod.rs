//! Converts WordPress's HTML back to Markdown, for `import` and `pull`, and writes front matter.
//!
//! No conversion is trusted: each is rendered again, and used only if it shows what the site shows. Whatever
//! fails that test stays as block markup, which the renderer passes through.
//!
//! `piece` cuts the HTML up, `converter` converts one piece, `document` joins the results, and `merge` works
//! an editor's changes into an existing body. `keep` goes the other way: git's changes into the site's body.

mod classic;
mod converter;
mod document;
mod fresh;
mod front_matter;
mod keep;
mod layout;
mod mend;
mod merge;
mod patch;
mod paths;
mod piece;
mod simple;
mod table;
mod tagged;
#[cfg(test)]
mod tests;
mod unchecked;

pub use fresh::fresh;
pub use front_matter::{set_keys, yaml};
pub use keep::{keeping, outgrows_classic};
pub use merge::{Merged, loses_withheld_link, merge_body};
pub use paths::Unfilled;
pub use tagged::merge_tagged;

use crate::model::canonical::canonical;
use crate::model::render::{Math, Usage};
use crate::support::hash::digest;
use converter::Converter;
use simple::{HeadingIds, simple};

/// Maps a URL of the site back to a destination as a file writes it.
pub type Unresolve<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Whether a post would take a destination for a file of the repository.
pub type IsFile<'a> = &'a dyn Fn(&str, Usage) -> bool;

/// As [`to_markdown`]. A block stays block markup if an address in it would be taken for a file.
pub fn to_markdown_among(html: &str, is_file: IsFile) -> String {
    document::from_scratch(html, &Converter::new(Math::Tex, &|_| None, &|_| None).among(is_file))
}

/// Markdown that renders to what `html` shows, and in which `scan` finds no error.
pub fn to_markdown(html: &str, unresolve: Unresolve) -> String {
    document::from_scratch(html, &Converter::new(Math::Tex, &|_| None, unresolve))
}

/// A hash of what `html` shows, which stays the same when an editor's save only respells it. Another release
/// may give another hash, so a difference proves nothing.
pub fn look(html: &str) -> String {
    let shown = |piece: piece::Piece| match piece.html {
        Some(html) => simple(&html, HeadingIds::Kept),
        None => canonical(&piece.verbatim),
    };
    digest(Vec::from_iter(piece::split(html).into_iter().map(shown)).join("\n"))
}

/// Runs a line-based `edit` on text that may have Windows line ends, and keeps them.
fn keeping_line_ends<E>(text: &str, edit: impl FnOnce(&str) -> Result<String, E>) -> Result<String, E> {
    let edited = edit(&with_unix_line_ends(text))?;
    Ok(if has_windows_line_ends(text) { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

fn with_unix_line_ends(text: &str) -> String {
    if has_windows_line_ends(text) { text.replace("\r\n", "\n") } else { text.to_owned() }
}

fn has_windows_line_ends(text: &str) -> bool {
    text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count()
}
