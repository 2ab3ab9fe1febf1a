//! What `htmd` leaves out of a table: the alignment of columns, and a header for a table without one.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::model::render::pattern;

static CELL: LazyLock<Regex> = LazyLock::new(|| pattern(r#"<t[hd](?: align="(\w+)")?[ >]"#));

/// The renderer takes an empty header for none.
pub fn with_header(simple: &str) -> String {
    let header = "<th></th>".repeat(CELL.find_iter(first_row(simple)).count());
    simple.replace("<table><tbody>", &format!("<table><thead><tr>{header}</tr></thead><tbody>"))
}

/// Puts colons in the row of dashes, as the first row of the HTML is aligned.
pub fn aligned(markdown: &str, simple: &str) -> String {
    static DASHES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^([> ]*)\|((?: *-+ *\|)+)$"));
    let aligned = DASHES.replace(markdown, |row: &Captures| {
        let columns = row[2].split_terminator('|').zip(CELL.captures_iter(first_row(simple)));
        let columns = columns.map(|(dashes, cell)| {
            let (left, right) = match cell.get(1).map(|side| side.as_str()) {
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

fn first_row(simple: &str) -> &str {
    simple.split_once("</tr>").map_or("", |(row, _)| row)
}
