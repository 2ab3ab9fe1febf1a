//! Small pieces of terminal output.

use std::fmt::Display;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use chrono_tz::Tz;
use regex::{Captures, Regex};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::support::clock::Time;
use crate::support::problem::Problem;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Makes text safe to print. Control characters other than our colours are replaced, and `::` at the start
/// of a line and `##[` are broken up, since a CI runner would obey them as commands.
pub fn defuse(text: &str) -> String {
    static DANGER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)(\x1b\[(?:[012]|3[1-6])m)|[\x00-\x08\x0b-\x1f\x7f-\x9f]").expect("a valid pattern")
    });
    let keep_colours =
        |found: &Captures| found.get(1).map_or("\u{fffd}", |colour| colour.as_str()).to_owned();
    let has_controls = text.chars().any(|c| c.is_control() && c != '\n');
    let text = if has_controls { DANGER.replace_all(text, keep_colours) } else { text.into() };
    let lines = text.split_inclusive('\n').map(|line| {
        // No command's name starts with a colon, so Markdown's `:::` can stay.
        let starts_command = |start: &str| start.starts_with("::") && !start.starts_with(":::");
        let is_command = line.contains("::")
            && starts_command(anstream::adapter::strip_str(line).to_string().trim_start());
        if is_command { line.replacen("::", ": :", 1) } else { line.to_owned() }.replace("##[", "## [")
    });
    lines.collect()
}

/// For text that is no terminal's: only line ends and tabs are left of its control characters, and nothing
/// that would reorder it.
pub fn without_controls(text: &str) -> String {
    let is_control = |c: char| {
        c.is_control() && !matches!(c, '\n' | '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_control, "\u{fffd}")
}

/// Users' text on one line, with the characters that would hide or reorder others spelled out.
pub fn visible(text: &str) -> String {
    static HIDDEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}--\t\u200c\u200d]").expect("a valid pattern"));
    defuse(&HIDDEN.replace_all(text, |found: &Captures| found[0].escape_default().to_string()))
}

pub fn local_time(time: Time, zone: Tz) -> String {
    let has_seconds = time.timestamp() % 60 != 0;
    time.with_timezone(&zone).format(if has_seconds { "%F %T %Z" } else { "%F %R %Z" }).to_string()
}

/// In the team's zone, then in UTC.
pub fn both_zones(time: Time, zone: Tz) -> String {
    match (local_time(time, zone), local_time(time, Tz::UTC)) {
        (local, utc) if local == utc => utc,
        (local, utc) => format!("{local} ({utc})"),
    }
}

/// Such as `1 post` or `2 posts`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `limit` names, and how many more there are.
pub fn some_of<'a>(names: impl IntoIterator<Item = &'a str>, limit: usize) -> String {
    let mut names = names.into_iter();
    let shown = Vec::from_iter(names.by_ref().take(limit)).join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// How many columns of a terminal the text takes: two for a CJK character or an emoji, none for an accent.
pub fn width(text: &str) -> usize {
    text.width()
}

/// Adds blanks after the text to fill a column. Use this, not `{:9}`, which counts characters, and paint
/// the text afterwards.
pub fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

/// As [`pad`], with the blanks before the text.
pub fn align_right(text: &str, columns: usize) -> String {
    format!("{}{text}", " ".repeat(columns.saturating_sub(width(text))))
}

/// The longest start of the text that fits in `columns`.
///
/// A character without width counts as one column, since [`visible`] may yet spell it out.
pub fn fit(text: &str, columns: usize) -> &str {
    let mut used = 0;
    let overflows = |letter: char| {
        used += letter.width().unwrap_or(0).max(1);
        used > columns
    };
    &text[..text.find(overflows).unwrap_or(text.len())]
}

/// Breaks prose into lines that fit in `columns`, where its words allow.
pub fn wrap(prose: &str, columns: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in prose.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(line) + width(word) < columns => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}

/// A word that a POSIX shell passes on as it is.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:@+".contains(c);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

pub fn error(problem: &Problem) -> String {
    format!("{} {problem}\n", paint(BAD.bold(), "error:"))
}

/// A problem and its hint, without the line break between them.
pub fn one_line(problem: &Problem) -> String {
    problem.to_string().replace("\n  hint:", "; hint:")
}

pub fn warning(problem: &Problem) -> String {
    format!("{} {problem}\n", paint(NOTICE.bold(), "warning:"))
}

/// A line of evidence, coloured if it is one side of a difference.
pub fn evidence(line: &str) -> String {
    match line.get(..2) {
        Some("- ") => paint(BAD, line),
        Some("+ ") => paint(GOOD, line),
        _ => line.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_cannot_command_the_terminal_or_the_runner() {
        let text = format!("{}\n  ::error::x\n##[group]y \x1b]0;z\x07 Vec::new", paint(GOOD, "ok"));
        let expected =
            format!("{}\n  : :error::x\n## [group]y \u{fffd}]0;z\u{fffd} Vec::new", paint(GOOD, "ok"));
        assert_eq!(defuse(&text), expected);
        assert_eq!(defuse("  ::: gallery\n:::"), "  ::: gallery\n:::");
    }

    #[test]
    fn padding_counts_columns() {
        let cells = ["tea", "绿茶", "🍵", "cafe\u{301}", "far too long"];
        assert_eq!(
            cells.map(|cell| pad(cell, 5)),
            ["tea  ", "绿茶 ", "🍵   ", "cafe\u{301} ", "far too long"]
        );
        assert_eq!(align_right("茶", 3), " 茶");
    }

    #[test]
    fn wrapping_counts_columns() {
        assert_eq!(wrap("ab cd ef", 5), "ab cd\nef");
        assert_eq!(wrap("绿茶 红茶 a", 6), "绿茶\n红茶 a");
        let starts = ["tea", "teapot", "绿茶杯", "a\u{200b}bcde"].map(|text| fit(text, 5));
        assert_eq!(starts, ["tea", "teapo", "绿茶", "a\u{200b}bcd"]);
    }

    #[test]
    fn ids_are_quoted_for_the_shell() {
        assert_eq!(["tea", "it's $(x)"].map(shell_word), ["tea", r"'it'\''s $(x)'"]);
    }
}
