//! FROZEN, like the rest of [`canonical`](super): the comments that open and close blocks, such as
//! `<!-- wp:heading {"level":3} -->`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Opens,
    Closes,
    /// A block without content: `<!-- wp:spacer /-->`.
    Whole,
}

/// One comment that opens or closes a block.
#[derive(Clone, Debug)]
pub struct Delimiter<'a> {
    pub role: Role,
    /// The block's name, without `core/`.
    pub name: &'a str,
    /// Empty when the block has no attributes.
    pub json: &'a str,
    pub span: Range<usize>,
}

/// Every delimiter in `text`, in order.
pub fn all(text: &str) -> impl Iterator<Item = Delimiter<'_>> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let name = "[a-z][a-z0-9_-]*";
        let json = r"\{(?:[^-]|-[^-]|--+[^->])*?\}";
        Regex::new(&format!(r"<!--(?-u:\s)+/?wp:{name}(/{name})?(?-u:\s)+({json}(?-u:\s)+)?/?-->"))
            .expect("the pattern is valid")
    });
    // Taking a match apart by hand is several times quicker than capture groups.
    PATTERN.find_iter(text).map(|found| {
        let inside = found.as_str()["<!--".len()..found.len() - "-->".len()].trim_start();
        let role = match (inside.starts_with('/'), inside.ends_with('/')) {
            (true, _) => Role::Closes,
            (_, true) => Role::Whole,
            _ => Role::Opens,
        };
        let (name, json) =
            inside.trim_matches('/')["wp:".len()..].split_once(char::is_whitespace).unwrap_or_default();
        Delimiter {
            role,
            name: name.strip_prefix("core/").unwrap_or(name),
            json: json.trim(),
            span: found.range(),
        }
    })
}

/// A block's attributes as the JSON of a delimiter, with a space after it; empty if there are none.
/// Characters that could end the comment are escaped.
pub fn attributes(json: &Value) -> String {
    if json.as_object().is_none_or(|object| object.is_empty()) {
        return String::new();
    }
    let escapes = [("--", r"\u002d\u002d"), ("<", r"\u003c"), (">", r"\u003e"), ("&", r"\u0026")];
    escapes.iter().fold(json.to_string(), |json, (from, to)| json.replace(from, to)) + " "
}
