//! Reads one tag: its name and its arguments, in any generator's spelling.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::model::render::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `{{< name a="b" >}}` or `{{% name %}}`
    Hugo,
    /// `{% name a b %}`, in Jekyll and Hexo
    Liquid,
    /// `{{ name(a="b") }}` or `{% name(a="b") %}`
    Zola,
}

#[derive(Debug, PartialEq)]
pub enum Tag<'a> {
    Call(Call<'a>),
    /// The name that it closes, which Zola leaves empty.
    End(&'a str),
    /// `{{ expression }}`
    Output(&'a str),
    Comment,
}

#[derive(Debug, PartialEq)]
pub struct Call<'a> {
    pub syntax: Syntax,
    pub name: &'a str,
    /// All that follows the name.
    pub rest: &'a str,
    /// Whether an end tag may follow.
    pub may_enclose: bool,
}

/// A call's arguments. A `-` in a name is kept as `_`, so that a template can spell it.
#[derive(Debug, Default, PartialEq)]
pub struct Arguments {
    pub named: BTreeMap<String, Value>,
    pub unnamed: Vec<String>,
}

impl<'a> Tag<'a> {
    /// `None` if it is none of the known shapes.
    pub fn read(written: &'a str) -> Option<Self> {
        let between = |open, close| {
            let inside = written.strip_prefix(open)?.strip_suffix(close)?;
            let inside = inside.strip_prefix('-').unwrap_or(inside);
            Some(inside.strip_suffix('-').unwrap_or(inside).trim())
        };
        if let Some(inside) = between("{{<", ">}}").or_else(|| between("{{%", "%}}")) {
            if let Some(name) = inside.strip_prefix('/') {
                return Some(Self::End(name.trim()));
            }
            let closed = inside.strip_suffix('/').filter(|start| {
                start.ends_with(['"', '`', ' ', '\n']) || !start.contains(char::is_whitespace)
            });
            let (name, rest) = split_name(closed.unwrap_or(inside))?;
            return Some(Self::Call(Call {
                syntax: Syntax::Hugo,
                name,
                rest,
                may_enclose: closed.is_none(),
            }));
        }
        if let Some(inside) = between("{{", "}}") {
            return Some(zola(inside, false).map_or(Self::Output(inside), Self::Call));
        }
        let Some(inside) = between("{%", "%}").filter(|inside| !inside.starts_with('#')) else {
            return Some(Self::Comment);
        };
        let (name, rest) = split_name(inside)?;
        Some(match name.strip_prefix("end").filter(|_| rest.is_empty()) {
            Some(name) => Self::End(name.trim_start_matches('_')),
            None => Self::Call(zola(inside, true).unwrap_or(Call {
                syntax: Syntax::Liquid,
                name,
                rest,
                may_enclose: true,
            })),
        })
    }
}

fn zola(inside: &str, may_enclose: bool) -> Option<Call<'_>> {
    let (name, rest) = split_name(inside)?;
    let rest = rest.strip_prefix('(')?.strip_suffix(')')?;
    let is_call = !name.contains('.') && (rest.trim().is_empty() || rest.contains('='));
    is_call.then_some(Call { syntax: Syntax::Zola, name, rest, may_enclose })
}

/// The name that starts `text`, if it is fit to name a file below the templates' folder, and the rest.
pub fn split_name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_-./".contains(c)).unwrap_or(text.len());
    let is_plain = |part: &str| part.starts_with(|first: char| first.is_alphanumeric() || first == '_');
    (end <= 100 && text[..end].split('/').all(is_plain)).then(|| (&text[..end], text[end..].trim()))
}

impl Call<'_> {
    /// The name that its end tag has.
    pub fn end_name(&self) -> &str {
        if self.syntax == Syntax::Zola { "" } else { self.name }
    }

    /// `variable` gives the value of a named argument that Liquid has without quotes, if it knows one.
    pub fn arguments(&self, mut variable: impl FnMut(&str) -> Option<String>) -> Arguments {
        const QUOTED: &str = r#""(?:[^"\\]|\\(?s:.))*"|'[^']*'|`[^`]*`"#;
        static SPACED: LazyLock<Regex> =
            LazyLock::new(|| pattern(&format!(r"(?:([\w-]+)\s*=\s*)?({QUOTED}|\S+)")));
        static LISTED: LazyLock<Regex> = LazyLock::new(|| {
            pattern(&format!(r#"(?:([\w-]+)\s*=\s*)?({QUOTED}|\[(?:{QUOTED}|[^\[\]"'`])*\]|[^\s,]+)"#))
        });
        let mut arguments = Arguments::default();
        for found in if self.syntax == Syntax::Zola { &LISTED } else { &SPACED }.captures_iter(self.rest) {
            let (written, quoted) = (&found[2], unquoted(&found[2]));
            let Some(name) = found.get(1) else {
                arguments.unnamed.push(quoted.unwrap_or_else(|| written.to_owned()));
                continue;
            };
            let literal = || serde_json::from_str(&written.replace('\'', "\"")).ok();
            let value = quoted
                .map(Value::String)
                .or_else(|| literal().filter(|it: &Value| it.is_boolean() || self.syntax == Syntax::Zola))
                .or_else(|| (self.syntax == Syntax::Liquid).then(|| variable(written))?.map(Value::String));
            arguments.named.insert(name.as_str().replace('-', "_"), value.unwrap_or_else(|| written.into()));
        }
        arguments
    }
}

/// What stands between the quotes, if `written` has them.
pub fn unquoted(written: &str) -> Option<String> {
    let quote = written.chars().next().filter(|quote| "\"'`".contains(*quote))?;
    let inside = written[1..].strip_suffix(quote)?;
    Some(if quote == '"' { inside.replace("\\\"", "\"") } else { inside.to_owned() })
}

impl Arguments {
    /// A named argument as text, which is empty if it is missing.
    pub fn get(&self, name: &str) -> String {
        match self.named.get(name) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        }
    }

    /// The argument with this name, or else the one at this position.
    pub fn either(&self, name: &str, position: usize) -> String {
        self.unnamed
            .get(position)
            .filter(|_| !self.named.contains_key(name))
            .cloned()
            .unwrap_or(self.get(name))
    }
}
