//! Paths of the repository that stand in the site's HTML as the file writes them. A new draft has those
//! until its files are uploaded and the posts that it links to exist.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use crate::model::render::delimiter;
use crate::model::render::html::{self, Token};

/// Blocks that show the same as plain HTML, with no delimiters around them.
const STATIC_BLOCKS: [&str; 8] =
    ["paragraph", "heading", "image", "list", "list-item", "quote", "table", "html"];

/// The destinations that were not filled in, by the address that the HTML has for each.
pub struct Unfilled<'a>(HashMap<String, &'a str>);

impl<'a> Unfilled<'a> {
    /// Those of a file's `destinations` that `html` has as they are written.
    pub fn find(html: &str, destinations: impl IntoIterator<Item = &'a String>) -> Self {
        let decoded = |address: &str| percent_decode_str(address.trim()).collect::<Vec<u8>>();
        let written: HashMap<_, _> = destinations.into_iter().map(|it| (decoded(it), it.as_str())).collect();
        let found = addresses(html).filter_map(|address| {
            let destination = *written.get(&decoded(&address))?;
            Some((address, destination))
        });
        Self(found.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, destination: &str) -> bool {
        self.0.values().any(|unfilled| *unfilled == destination)
    }

    pub fn destination(&self, address: &str) -> Option<&'a str> {
        self.0.get(address).copied()
    }

    /// Block markup is sent as it is, so a path in it would never be filled in. This turns each such block of
    /// `merged` that is not in `before` into plain HTML, where it will be. `None` if a block would suffer.
    pub fn outside_block_markup(&self, merged: &str, before: &str) -> Option<String> {
        let (mut out, mut at) = (String::new(), 0);
        for span in delimiter::complete_blocks(merged) {
            let block = &merged[span.clone()];
            let has_path = || addresses(block).any(|address| self.0.contains_key(&address));
            if span.start >= at && has_path() && !before.contains(block) {
                out += &merged[at..span.start];
                out += &as_plain_html(block)?;
                at = span.end;
            }
        }
        Some(out + &merged[at..])
    }
}

fn addresses(html: &str) -> impl Iterator<Item = String> {
    let of_tag = |(token, _)| match token {
        Token::Start { mut attributes, .. } => html::ADDRESSES.map(|key| attributes.remove(key)),
        _ => Default::default(),
    };
    html::tokens(html).into_iter().flat_map(of_tag).flatten()
}

fn as_plain_html(block: &str) -> Option<String> {
    let (mut html, mut at) = (String::new(), 0);
    for delimiter in delimiter::all(block) {
        STATIC_BLOCKS.contains(&delimiter.name).then_some(())?;
        html += &block[at..delimiter.span.start];
        at = delimiter.span.end;
    }
    // After a blank line, the rest would be read as Markdown.
    let lines = html.split_inclusive('\n').filter(|line| !line.trim().is_empty());
    Some(lines.collect::<String>().trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_found_however_it_is_escaped_and_only_as_an_address() {
        let destinations = ["red kite.png", "a&b.md", "soup.md"].map(String::from);
        let html = "<img src=\"red%20kite.png\"/><a href='a&amp;b.md'>soup.md</a>";
        let unfilled = Unfilled::find(html, &destinations);
        assert_eq!(destinations.each_ref().map(|it| unfilled.has(it)), [true, true, false]);
    }

    #[test]
    fn no_path_is_left_in_new_block_markup() {
        let (destinations, html) = (["soup.md".to_owned()], "<p><a href=\"soup.md\">a</a></p>");
        let unfilled = Unfilled::find(html, &destinations);
        let block = |name: &str| format!("<!-- wp:{name} -->\n{html}\n<!-- /wp:{name} -->");
        let (paragraph, custom) = (block("paragraph"), block("my/box"));
        for (merged, before, expected) in
            [(&paragraph, "", Some(html)), (&custom, "", None), (&custom, &*custom, Some(&*custom))]
        {
            assert_eq!(unfilled.outside_block_markup(merged, before).as_deref(), expected);
        }
    }
}
