//! Rows of cells, lined up for the terminal.

use anstyle::Style;

use crate::support::text::{pad, paint, width};

/// One long cell must not push every other row off the screen.
const WIDEST: usize = 48;

/// The first cell of a row takes its style. A column that is empty throughout takes no room.
pub fn lined_up<const N: usize>(rows: &[(Style, [String; N])]) -> String {
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|(_, cells)| width(&cells[column])).max().unwrap_or(0).min(WIDEST)
    });
    let line = |(style, cells): &(Style, [String; N])| {
        let filled = cells.iter().zip(widths).filter(|(_, width)| *width > 0);
        let mut cells = Vec::from_iter(filled.map(|(cell, width)| pad(cell, width)));
        cells.iter_mut().take(1).for_each(|first| *first = paint(*style, &first));
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
