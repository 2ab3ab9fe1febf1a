//! The tour's narration.

use crate::support::text::{FAINT, STRONG, paint, wrap};

/// Prose is wrapped to fit a narrow terminal.
const WIDTH: usize = 76;

pub enum Line<'a> {
    Heading(&'a str),
    Prose(&'a str),
    /// A command, and what it prints.
    Command(&'a str, &'a str),
    Listing(&'a str),
}

impl Line<'_> {
    /// Ends in a blank line.
    pub fn text(&self) -> String {
        match self {
            Self::Heading(words) => format!("{}\n\n", paint(STRONG, words)),
            Self::Prose(words) => indent("  ", &wrap(words, WIDTH)),
            Self::Command(command, output) => {
                indent("    ", &format!("{} {}\n{output}", paint(FAINT, "$"), paint(STRONG, command)))
            }
            Self::Listing(rows) => indent("    ", rows),
        }
    }
}

fn indent(margin: &str, text: &str) -> String {
    text.lines().map(|line| format!("{margin}{line}").trim_end().to_owned() + "\n").collect::<String>() + "\n"
}
