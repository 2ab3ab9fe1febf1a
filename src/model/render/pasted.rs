//! Block markup that a file spells out. It is published byte for byte, but for its paths.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::html::{self, Token};
use super::{Resolve, Target, pattern, raw};

/// A setting in a block's comment that holds an address, as a cover's `url` does.
static SETTING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"("(?:url|href|src|poster|mediaUrl)":\s*")([^"\\]+)(")"#));

/// The image in a style, as in a cover with a fixed background.
static BACKGROUND: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(\burl\(['"]?)([^'"()]+)(['"]?\))"#));

/// The markup with the URL for each path, and without the addresses of links that are withheld.
pub fn resolved(markup: &str, resolve: Resolve) -> String {
    let fill = |found: &Captures| {
        let address = |target: Target| {
            without_syntax(target.source().filter(|_| !found[1].starts_with("\"href")).unwrap_or(&target.url))
        };
        let url = resolve(&found[2]).map_or_else(|| found[2].to_owned(), address);
        format!("{}{url}{}", &found[1], &found[3])
    };
    let (mut out, mut at) = (String::new(), 0);
    for (token, span) in html::tokens(markup) {
        let changed = match token {
            Token::Start { name, mut attributes, self_closing } => {
                let before = attributes.clone();
                raw::withhold(&mut attributes, resolve);
                raw::fill_in(&mut attributes, resolve);
                if let Some(style) = attributes.get_mut("style") {
                    *style = BACKGROUND.replace_all(style, fill).into_owned();
                }
                (attributes != before).then(|| raw::written(&name, &attributes, self_closing))
            }
            Token::Comment(_) => Some(SETTING.replace_all(&markup[span.clone()], fill).into_owned()),
            _ => None,
        };
        if let Some(changed) = changed {
            out += &markup[at..span.start];
            out += &changed;
            at = span.end;
        }
    }
    out + &markup[at..]
}

/// The addresses in a token that are not an attribute's whole value.
pub fn inner_addresses<'t>(token: &'t Token, typed: &'t str) -> Vec<&'t str> {
    let (pattern, text) = match token {
        Token::Start { attributes, .. } if let Some(style) = attributes.get("style") => {
            (&BACKGROUND, style.as_str())
        }
        Token::Comment(_) => (&SETTING, typed),
        _ => return Vec::new(),
    };
    pattern.captures_iter(text).map(|found| found.extract::<3>().1[1]).collect()
}

/// A URL that cannot end a JSON string, a comment or a style's brackets.
fn without_syntax(url: &str) -> String {
    let encoded =
        |c: char| if "\"'\\<>()".contains(c) { format!("%{:02X}", u32::from(c)) } else { c.to_string() };
    url.chars().map(encoded).collect()
}
