//! What `htmd` leaves out of a table: the alignment of columns, and a header for a table without one.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::model::render::html::{self, Token};
use crate::model::render::pattern;

/// Gives a table without a header an empty one: Markdown needs a header, and the renderer drops an empty one.
pub fn with_header(simple: &str) -> String {
    let header = "<th></th>".repeat(column_alignments(simple).len());
    simple.replace("<table><tbody>", &format!("<table><thead><tr>{header}</tr></thead><tbody>"))
}

/// Puts colons in the row of dashes, as the first row of the HTML is aligned.
pub fn aligned(markdown: &str, simple: &str) -> String {
    static DASHES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^([> ]*)\|((?: *-+ *\|)+)$"));
    let aligned = DASHES.replace(markdown, |row: &Captures| {
        let columns = row[2].split_terminator('|').zip(column_alignments(simple));
        let columns = columns.map(|(dashes, side)| {
            let (left, right) = match side.as_deref() {
                Some("left") => (':', '-'),
                Some("right") => ('-', ':'),
                Some("center") => (':', ':'),
                _ => ('-', '-'),
            };
            format!("{left}{}{right}|", dashes.trim())
        });
        format!("{}|{}", &row[1], columns.collect::<String>())
    });
    aligned.into_owned()
}

/// The `align` attribute of each cell in the first row.
fn column_alignments(simple: &str) -> Vec<Option<String>> {
    let first_row = simple.split_once("</tr>").map_or("", |(row, _)| row);
    let cells = html::tokens(first_row).into_iter().filter_map(|(token, _)| match token {
        Token::Start { name, mut attributes, .. } if name == "th" || name == "td" => {
            Some(attributes.remove("align"))
        }
        _ => None,
    });
    cells.collect()
}
