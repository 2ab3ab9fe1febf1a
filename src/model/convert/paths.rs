//! Paths of the repository that stand in the site's HTML as the file writes them. A new draft has those
//! until its files are uploaded and the posts that it links to exist.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use crate::model::render::html::{self, Token};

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
}

fn addresses(html: &str) -> impl Iterator<Item = String> {
    let of_tag = |(token, _)| match token {
        Token::Start { mut attributes, .. } => html::ADDRESSES.map(|key| attributes.remove(key)),
        _ => Default::default(),
    };
    html::tokens(html).into_iter().flat_map(of_tag).flatten()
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
}
