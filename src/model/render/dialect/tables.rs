//! Rows with more cells than their table has columns, whose last words GitHub drops.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::render::dialect::{Patch, filled};
use crate::model::render::pattern;
use crate::model::render::source::{Span, covers, is_escaped};

/// The bars to hide from the parser.
#[derive(Default)]
pub struct Bars {
    pub patches: Vec<Patch>,
    /// Where a row still has too many cells. Those join its last one.
    pub overfull: Vec<usize>,
}

/// Only a row with too many cells is touched, so a table that GitHub shows in full keeps its shape.
pub fn bars(text: &str) -> Bars {
    let mut found = Bars::default();
    if !text.contains('|') {
        return found;
    }
    let (mut at, mut columns, mut previous) = (0, None, (0, ""));
    for line in text.split_inclusive('\n') {
        let row = line.trim_start_matches([' ', '\t', '>']);
        let (start, row) = (at + line.len() - row.len(), row.trim_end());
        if row.is_empty() {
            columns = None;
        } else if let Some(columns) = columns {
            found.fit(start, row, columns);
        } else if is_rule(row) {
            let count = dividers(row).len() + 1;
            let (hidden, shown) = sorted(previous.1, count);
            if shown.len() + 1 == count {
                found.hide(previous.0, &hidden);
                columns = Some(count);
            }
        }
        (at, previous) = (at + line.len(), (start, row));
    }
    found
}

impl Bars {
    fn fit(&mut self, start: usize, row: &str, columns: usize) {
        let (hidden, shown) = sorted(row, columns);
        self.hide(start, &hidden);
        let extra = shown.get(columns - 1..).unwrap_or_default();
        if extra.first().is_some_and(|&first| !row[first..].trim_matches([' ', '\t', '|']).is_empty()) {
            self.hide(start, extra);
            self.overfull.push(start + extra[0]);
        }
    }

    fn hide(&mut self, start: usize, bars: &[usize]) {
        self.patches.extend(bars.iter().map(|bar| filled(start + bar..start + bar + 1, ',')));
    }
}

fn is_rule(row: &str) -> bool {
    row.bytes().all(|byte| b"|-: \t".contains(&byte)) && row.contains('|') && row.contains('-')
}

/// The offsets of the bars between a row's cells.
fn dividers(row: &str) -> Vec<usize> {
    let bars = memchr::memchr_iter(b'|', row.as_bytes());
    bars.filter(|&at| at > 0 && at + 1 < row.len() && !is_escaped(row, at)).collect()
}

/// The dividers that are inside code, TeX or a wiki link, if the row has too many, and the others.
fn sorted(row: &str, columns: usize) -> (Vec<usize>, Vec<usize>) {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"``.+?``|`[^`]+`|\$\$[^$]+\$\$|\$[^\s$][^$]*[^\s$|]\$|\\\(.+?\\\)|\[\[[^\[\]]+\]\]|!\[[^\[\]]+\]\(",
        )
    });
    let dividers = dividers(row);
    if dividers.len() < columns {
        return (Vec::new(), dividers);
    }
    let whole: Vec<Span> = WHOLE.find_iter(row).map(|found| found.range()).collect();
    dividers.into_iter().partition(|&at| covers(&whole, at))
}
