//! Obsidian's `%%comments%%`, which are the writer's private notes.

use crate::model::render::dialect::{ends_line, starts_line};
use crate::model::render::html::{self, Nesting, Token};
use crate::model::render::scan::Findings;
use crate::model::render::source::{Layout, Span, covers, is_escaped, merged};
use crate::model::render::tex;

pub const MARK: &str = "%%";

/// Each comment with its marks. `literal` is what is masked already.
pub fn spans(text: &str, layout: &Layout, literal: &[Span], findings: &mut Findings) -> Vec<Span> {
    let formulas = merged(tex::spans(text, layout));
    let in_html = html_text(text, &layout.html, MARK);
    // The trial parse has no text for a link's title, or for a cell beyond a table's last column.
    let stands_apart = |at: usize| text[..at].ends_with([' ', '\t', '|']) && !covers(&layout.html, at);
    let is_shown = |at: usize| layout.leaf_at(at).is_some() || covers(&in_html, at) || stands_apart(at);
    let can_open = |at: usize| is_shown(at) && !covers(&formulas, at) && !covers(literal, at);
    let marks = text.match_indices(MARK).map(|(at, _)| at);
    let mut marks = marks.filter(|&at| !layout.is_code(at) && !is_escaped(text, at)).peekable();
    let (mut found, last_mark) = (Vec::new(), text.rfind(MARK));
    while let Some(open) = marks.next() {
        if !can_open(open) {
            continue;
        }
        let is_first = found.is_empty();
        if let Some(close) = marks.next_if(|&close| !is_prose(text, open, close)) {
            if is_unclear(text, open, close) {
                let cause = "this `%%` may start a comment, or be prose".into();
                findings.fault(open, cause, "write <!-- … --> for a comment, or \\%% to show the signs");
            } else {
                let hint = "write <!-- … --> for a comment that needs no warning, or \\%% to show the signs";
                findings.warn(open, "a `%%` comment is left out".into(), hint);
            }
            found.push(open..close + MARK.len());
        } else if starts_line(text, open) && !starts_word(text, open)
            // The marks above may have been paired wrongly, or this one's end taken for code.
            || !follows_number(text, open)
                && !is_directive(text, open)
                && (!is_first || starts_word(text, open) && last_mark > Some(open))
        {
            let hint = "end the comment with %%, or write \\%% to show the signs";
            findings.fault(open, "this `%%` comment has no end".into(), hint);
        } else if !follows_number(text, open) {
            let hint = "if it starts a comment, end that with %%; else write \\%%";
            findings.warn(open, "this `%%` and the text after it are published".into(), hint);
        }
    }
    found
}

/// The text that readers see, apart from code, in the HTML blocks that have `sign`.
pub fn html_text(text: &str, blocks: &[Span], sign: &str) -> Vec<Span> {
    let mut found = Vec::new();
    for block in blocks.iter().filter(|&block| text[block.clone()].contains(sign)) {
        let mut open = Nesting::default();
        for (token, span) in html::tokens(&text[block.clone()]) {
            match token {
                Token::Start { name, self_closing, .. } => open.start(&name, self_closing, 0),
                Token::End(name) => _ = open.end(&name),
                Token::Text(_) if !open.names().any(html::is_code) => {
                    found.push(block.start + span.start..block.start + span.end)
                }
                _ => {}
            }
        }
    }
    found
}

/// Whether two marks enclose no comment, as in `5%% or 6%%` and `%%time or %%bash`.
fn is_prose(text: &str, open: usize, close: usize) -> bool {
    let is_percentage =
        follows_number(text, open) && !text[open + MARK.len()..].starts_with(char::is_alphabetic);
    is_percentage && (follows_number(text, close) || starts_word(text, close))
        || is_directive(text, open) && starts_word(text, close)
}

/// Whether prose is as likely as a comment: both marks start a word, or they stand in the midst of
/// different paragraphs without clinging to the words between them.
fn is_unclear(text: &str, open: usize, close: usize) -> bool {
    let inside = &text[open + MARK.len()..close];
    let spans_paragraphs =
        || text[open..close].lines().any(|line| line.trim_matches([' ', '\t', '>']).is_empty());
    let is_block = starts_line(text, open) || ends_line(text, close + MARK.len());
    let clings = starts_word(text, open) && !inside.ends_with(char::is_whitespace);
    starts_word(text, open) && starts_word(text, close) || !is_block && !clings && spans_paragraphs()
}

/// Whether the mark starts one of Jupyter's commands, or a variable of one letter as in `%%d`.
fn is_directive(text: &str, at: usize) -> bool {
    const COMMANDS: &str = "bash bigquery capture cython debug file html javascript js latex markdown memit perl \
        prun pypy python python2 python3 ruby script sh sql svg time timeit writefile";
    let word = text[at + MARK.len()..].split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_variable = word.len() == 1 && !matches!(word, "I" | "A" | "a");
    starts_word(text, at) && (is_variable || COMMANDS.split(' ').any(|command| command == word))
}

/// Whether the mark stands right after a number, or between two.
fn follows_number(text: &str, at: usize) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let (before, after) = (&text[..at], &text[at + MARK.len()..]);
    before.ends_with(is_digit)
        || before.trim_end_matches(' ').ends_with(is_digit)
            && after.trim_start_matches(' ').starts_with(is_digit)
}

fn starts_word(text: &str, at: usize) -> bool {
    text[..at].chars().next_back().is_none_or(char::is_whitespace)
        && text[at + MARK.len()..].starts_with(char::is_alphanumeric)
}

/// A comment with the line end before it, if it has its lines to itself: a blank line in its place would
/// end the paragraph, list or table around it.
pub fn with_its_line(text: &str, comment: Span) -> Span {
    let before = text[..comment.start].trim_end_matches([' ', '\t', '>']);
    let above = before.strip_suffix('\n').map(|above| above.strip_suffix('\r').unwrap_or(above));
    match above.filter(|above| !starts_line(text, above.len()) && ends_line(text, comment.end)) {
        Some(above) => above.len()..comment.end,
        None => comment,
    }
}
