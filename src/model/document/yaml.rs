//! Reads YAML into fields. It works from the parser's events, since deserializing would turn `1.10` into a
//! number.

use std::collections::{HashMap, HashSet};

use serde_saphyr::granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, StrInput};

use super::{MAX_DEPTH, Member, Value, refuse_conflict, too_deep};
use crate::support::problem::{Problem, Result};

/// The most that anchors and aliases may copy, in bytes of memory.
const MAX_COPIED: usize = 4 << 20;

/// The top-level fields, in order and with any repeats.
pub fn parse(text: &str) -> Result<Vec<Member>> {
    refuse_conflict(text)?;
    YamlReader { text, parser: Parser::new_from_str(text), anchors: HashMap::new(), copied: 0 }.document()
}

struct YamlReader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Member>,
    copied: usize,
}

impl<'a> YamlReader<'a> {
    fn document(&mut self) -> Result<Vec<Member>> {
        let Some((root, _)) = self.node(0)? else { return Ok(Vec::new()) };
        if let Some((second, _)) = self.node(0)? {
            return Err(second
                .problem("a second YAML document starts here")
                .hint("put `---` alone on its line"));
        }
        match root.value {
            Value::Map(fields) => Ok(fields),
            _ if root.is_empty() => Ok(Vec::new()),
            _ => Err(root.problem("expected lines of `key: value`").hint("put a space after each colon")),
        }
    }

    /// The next value, or `None` at the end of its list, map or text.
    fn node(&mut self, depth: usize) -> Result<Option<(Member, Span)>> {
        while let Some(event) = self.parser.next_event() {
            let (event, span) = event.map_err(|error| explain(&error, self.text))?;
            let (line, anchor) = (span.start.line(), event.anchor_id());
            let mut is_cut = event.tag().is_some_and(|tag| tag.is_custom());
            let value = match event {
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => break,
                _ if depth > MAX_DEPTH => return Err(too_deep(line)),
                Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } => {
                    is_cut |= anchor.is_some() || self.comment_follows(span);
                    Value::Bare(value.into_owned())
                }
                Event::Scalar { value, .. } => {
                    is_cut = false;
                    Value::Quoted(value.into_owned())
                }
                Event::SequenceStart { .. } => Value::List(self.list(depth + 1)?),
                Event::MappingStart { .. } => Value::Map(self.map(depth + 1)?),
                Event::Alias { anchor_id, .. } => self.alias(anchor_id, line, depth)?,
                _ => continue,
            };
            let member = Member { is_cut, ..Member::new(String::new(), line, value) };
            if let Some(anchor) = anchor {
                count_copy(&mut self.copied, &member, depth)?;
                self.anchors.insert(anchor, member.clone());
            }
            return Ok(Some((member, span)));
        }
        Ok(None)
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Member>> {
        let mut items = Vec::new();
        while let Some((item, _)) = self.node(depth)? {
            items.push(item);
        }
        Ok(items)
    }

    fn map(&mut self, depth: usize) -> Result<Vec<Member>> {
        let (mut fields, mut merged) = (Vec::new(), Vec::new());
        while let Some((key, key_span)) = self.node(depth)?
            && let Some((member, _)) = self.node(depth)?
        {
            let name = key.scalar().unwrap_or("?");
            if name == "<<" {
                merged.extend(member.items().filter_map(Member::map).flatten().cloned());
                continue;
            }
            let is_cut = member.is_cut || (member.is_empty() && self.comment_follows(key_span));
            fields.push(Member { key: name.to_owned(), line: key.line, value: member.value, is_cut });
        }
        if !merged.is_empty() {
            let mut taken: HashSet<_> = fields.iter().map(|member| member.key.clone()).collect();
            fields.extend(merged.into_iter().filter(|member| taken.insert(member.key.clone())));
        }
        Ok(fields)
    }

    fn alias(&mut self, anchor: usize, line: usize, depth: usize) -> Result<Value> {
        let member = self.anchors.get(&anchor);
        let member = member.ok_or_else(|| Problem::new("a YAML alias contains itself").at_line(line))?;
        count_copy(&mut self.copied, member, depth).map_err(|problem| problem.at_line(line))?;
        Ok(member.value.clone())
    }

    fn comment_follows(&self, span: Span) -> bool {
        let rest = span.end.byte_offset().and_then(|end| self.text.get(end..)).unwrap_or_default();
        rest.trim_start_matches([' ', '\t', ':']).starts_with('#')
    }
}

/// Adds the size of an anchor's or an alias's copy to `copied` before the copy is made, and refuses past the
/// limit, so that a few lines cannot unfold into gigabytes.
fn count_copy(copied: &mut usize, member: &Member, depth: usize) -> Result<()> {
    *copied += size_of::<Member>() + member.key.len();
    if let Value::Bare(text) | Value::Quoted(text) = &member.value {
        *copied += text.len();
    }
    match &member.value {
        _ if depth > MAX_DEPTH => Err(too_deep(member.line)),
        _ if *copied > MAX_COPIED => Err(member
            .problem(format!("YAML aliases unfold past the limit of {} MiB", MAX_COPIED >> 20))
            .hint("write the values out")),
        Value::List(fields) | Value::Map(fields) => {
            fields.iter().try_for_each(|member| count_copy(copied, member, depth + 1))
        }
        Value::Bare(_) | Value::Quoted(_) => Ok(()),
    }
}

fn explain(error: &ScanError, text: &str) -> Problem {
    // The parser stops one line after a colon that only looks like one, so check the line before too.
    let mut nearby = text.lines().take(error.marker().line()).skip(error.marker().line().saturating_sub(2));
    let has_look_alike =
        nearby.any(|line| line.contains(":\u{a0}") || (line.contains('：') && !line.contains(':')));
    let hint = match error.kind() {
        ErrorKind::RecursionLimitExceeded => return too_deep(error.marker().line()),
        _ if has_look_alike => {
            "after each key, type a plain colon and a plain space: not `：` or a no-break space"
        }
        ErrorKind::UnclosedQuotedScalar => "close the quotes",
        ErrorKind::TabNotAllowed
        | ErrorKind::TabInBlockIndentation
        | ErrorKind::TabInIndentation
        | ErrorKind::TabInPlainScalar => "indent with spaces, not tabs",
        ErrorKind::SimpleKeyExpected => {
            "write `key: value`, with a space after the colon, and close the front matter with `---`"
        }
        ErrorKind::UnknownQuotedScalarEscape => "put text with a backslash in 'single quotes'",
        _ => {
            "put a value in straight quotes if it holds `: ` or starts with punctuation, and check the indentation"
        }
    };
    Problem::new(format!("invalid YAML: {}", error.info())).at_line(error.marker().line()).hint(hint)
}
