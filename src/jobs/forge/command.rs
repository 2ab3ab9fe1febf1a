//! Finds the command in a comment, and splits it into words.

use pulldown_cmark::{Event, Parser, Tag};

use crate::support::problem::{Problem, Result};

const PREFIX: &str = "/slotpress";
const MAX_COMMAND_BYTES: usize = 10_000;

/// The words after `/slotpress`, or `None` if the comment is just talk. A command in a quote, a list, code or
/// an HTML comment is talk too.
pub fn words(comment: &str) -> Option<Result<Vec<String>>> {
    let lines = Vec::from_iter(paragraphs(comment).flat_map(str::lines).filter_map(|line| {
        let rest = line.trim().strip_prefix(PREFIX)?;
        rest.chars().next().is_none_or(char::is_whitespace).then_some(rest)
    }));
    match lines.as_slice() {
        [] => None,
        [line] => Some(split(line)),
        _ => Some(Err(Problem::new("a comment holds one command").hint("post each on its own"))),
    }
}

fn paragraphs(comment: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    Parser::new(comment).into_offset_iter().filter_map(move |(event, range)| {
        let is_outermost = depth == 0;
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        (is_outermost && event == Event::Start(Tag::Paragraph)).then(|| &comment[range])
    })
}

fn split(line: &str) -> Result<Vec<String>> {
    if line.len() > MAX_COMMAND_BYTES {
        return Err(Problem::new(format!("a command has at most {MAX_COMMAND_BYTES} bytes")));
    }
    // A phone's keyboard curls quotes.
    let line = if line.contains('"') { line.to_owned() } else { line.replace(['“', '”', '„'], "\"") };
    shlex::split(&line).ok_or_else(|| {
        Problem::new("a quote in the command is not closed")
            .hint("keep the command on one line, with the reason in double quotes")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_words_and_nothing_more() {
        for (comment, expected) in [
            ("/slotpress release tea", vec!["release", "tea"]),
            (
                "I looked.\r\n/slotpress hold 'a b' --reason “it's odd”\n",
                vec!["hold", "a b", "--reason", "it's odd"],
            ),
            ("/slotpress hold $(id) --reason \"`id`; *\"", vec!["hold", "$(id)", "--reason", "`id`; *"]),
        ] {
            assert_eq!(words(comment).unwrap().unwrap(), expected);
        }
    }

    #[test]
    fn talk_of_a_command_is_not_one() {
        for comment in [
            "Try /slotpress rebind",
            "> /slotpress rebind",
            "> quoted\n/slotpress rebind",
            "```\n/slotpress rebind\n```",
            "<!--\n/slotpress rebind\n-->",
            "`/slotpress rebind`",
            "/slotpressing matters",
        ] {
            assert!(words(comment).is_none(), "{comment}");
        }
    }

    #[test]
    fn an_unclear_command_is_an_error() {
        let long = format!("/slotpress hold {}", "a".repeat(MAX_COMMAND_BYTES));
        for comment in ["/slotpress rebind\n/slotpress rebind", "/slotpress hold tea --reason \"open", &long]
        {
            assert!(words(comment).unwrap().is_err(), "{comment}");
        }
    }
}
