//! Definition lists, as Pandoc, PHP Markdown Extra and Hugo have them.

use crate::model::render::dialect::{Patch, filled, starts_line};

/// `None` if no line starts a definition. Else patches for the other colons that start a line, as in
/// `:smile:`: the parser's extension would take those for definitions too.
pub fn patches(text: &str) -> Option<Vec<Patch>> {
    let colons = memchr::memchr_iter(b':', text.as_bytes()).filter(|&at| starts_line(text, at));
    let is_marker = |&at: &usize| {
        let rest = &text[at + 1..];
        rest.starts_with([' ', '\t'])
            && rest.trim_start_matches([' ', '\t']).starts_with(|c: char| !c.is_whitespace())
    };
    let (markers, others): (Vec<usize>, Vec<usize>) = colons.partition(is_marker);
    // A table's rule can start with a colon.
    let others = others.into_iter().filter(|&at| {
        !text[at + 1..].starts_with("--")
            && !text[at + 1..].starts_with("-:")
            && !text[at + 1..].starts_with("-|")
    });
    (!markers.is_empty()).then(|| others.map(|at| filled(at..at + 1, ',')).collect())
}
