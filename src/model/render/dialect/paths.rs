//! Destinations that CommonMark refuses and editors write: `(fun day.png)` and `(kite.png =300x200)`.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::render::dialect::{Patch, filled};
use crate::model::render::pattern;

/// The longest destination that is looked at, in bytes.
const MAX_LENGTH: usize = 500;

/// From after `](`: a path, then a size before or after any title.
static DESTINATION: LazyLock<Regex> = LazyLock::new(|| {
    let (character, size) = (r#"[^\s()<>{}"\\]"#, r"( +=(?:\d+%?x?\d*%?|x\d+|\d+x\*))?");
    let path = format!(r"<[^<>\n]+>|{character}(?:{character}| |\({character}*\))*?");
    pattern(&format!(r#"^({path}){size}(?: +"[^"\n]*"| +'[^'\n]*')?{size}\)"#))
});

/// For each such destination: where its `](` is, and the patches that make the parser accept it.
pub fn candidates(text: &str) -> Vec<(usize, Vec<Patch>)> {
    static FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\S\.[A-Za-z][A-Za-z0-9]{1,7}(?:#.*)?$"));
    let patches = |at: usize| {
        let start = at + "](".len();
        let rest = &text[start..text.floor_char_boundary(start + MAX_LENGTH)];
        let (_, after_space) = rest[..rest.find([')', '\n'])?].split_once(' ')?;
        // Most spaces come before a title.
        (!after_space.starts_with('"') || after_space.contains(" =")).then_some(())?;
        let found = DESTINATION.captures(rest)?;
        let path = found.get(1)?;
        let has_spaces = path.as_str().contains(' ') && !path.as_str().starts_with('<');
        // The parser would decode a character reference, and the mask could then not be undone.
        (!has_spaces || FILE.is_match(path.as_str()) && !path.as_str().contains(';')).then_some(())?;
        let spaces = has_spaces.then(|| (start..start + path.end(), path.as_str().replace(' ', "+")));
        let size =
            found.get(2).or(found.get(3)).map(|size| filled(start + size.start()..start + size.end(), ' '));
        let patches = Vec::from_iter(spaces.into_iter().chain(size));
        (!patches.is_empty()).then_some((at, patches))
    };
    memchr::memmem::find_iter(text.as_bytes(), "](").filter_map(patches).collect()
}

/// The `300x200` in an image that is typed as `![a](kite.png =300x200)`.
pub fn size(typed: &str) -> Option<&str> {
    let destination = typed.contains(" =").then(|| typed.rsplit_once("]("))??.1;
    let found = DESTINATION.captures(destination)?;
    Some(found.get(2).or(found.get(3))?.as_str().trim_start_matches([' ', '=']))
}
