//! Reads TOML into fields.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Lines, MAX_DEPTH, Member, Value, refuse_conflict, too_deep};
use crate::support::problem::{Problem, Result};

/// The top-level fields, in the order of their lines.
pub fn parse(text: &str) -> Result<Vec<Member>> {
    let reader = TomlReader { text, lines: Lines::new(text) };
    match DeTable::parse(text) {
        Ok(table) => reader.table(table.get_ref(), 0),
        Err(error) => refuse_conflict(text).and(Err(reader.explain(&error))),
    }
}

struct TomlReader<'a> {
    text: &'a str,
    lines: Lines<'a>,
}

impl TomlReader<'_> {
    fn table(&self, table: &DeTable, depth: usize) -> Result<Vec<Member>> {
        let fields =
            table.iter().map(|(key, value)| self.member(key.get_ref(), key.span().start, value, depth));
        let mut fields = fields.collect::<Result<Vec<_>>>()?;
        fields.sort_by_key(|member| member.line);
        Ok(fields)
    }

    fn member(&self, key: &str, offset: usize, value: &Spanned<DeValue>, depth: usize) -> Result<Member> {
        let line = self.lines.at(offset);
        let value = match value.get_ref() {
            _ if depth > MAX_DEPTH => return Err(too_deep(line)),
            DeValue::String(text) => Value::Quoted(text.to_string()),
            DeValue::Table(table) => Value::Map(self.table(table, depth + 1)?),
            DeValue::Array(items) => {
                let items = items.iter().map(|item| self.member("", item.span().start, item, depth + 1));
                Value::List(items.collect::<Result<_>>()?)
            }
            _ => Value::Bare(self.text[value.span()].to_owned()),
        };
        Ok(Member::new(key.to_owned(), line, value))
    }

    /// Words a syntax error. The library's own message quotes the line, which may hold a secret.
    fn explain(&self, error: &toml::de::Error) -> Problem {
        let hint = if error.message().contains("duplicate") {
            "keep one of the two"
        } else {
            "write `key = \"value\"`, with plain spaces, and text in straight quotes"
        };
        Problem::new(format!("invalid TOML: {}", error.message()))
            .at_line(self.lines.at(error.span().map_or(0, |span| span.start)))
            .hint(hint)
    }
}
