//! Carries an edit of Markdown over to the site's own spelling of one piece, and keeps its block valid.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::patch::{patched, replacements};
use super::simple::{HeadingIds, SHIELDED_BRACKET, has_heading_id, simple};
use crate::model::render::delimiter::{self, Delimiter, Role};
use crate::model::render::html::{self, Token};

/// `source` with the changes that turn the blocks `old` into `new`, where `source` shows what `old` does.
/// `None` if no guess passes `is_right`.
pub fn mended(source: &str, old: &str, new: &str, is_right: &dyn Fn(&str) -> bool) -> Option<String> {
    // The file does not hold an image's width and height, which would not fit another image.
    if source.contains("width=") && images(old) != images(new) {
        return None;
    }
    let ids = if has_heading_id(source) { HeadingIds::Kept } else { HeadingIds::Dropped };
    let shown = |blocks| simple(blocks, ids).replace(SHIELDED_BRACKET, "&#91;");
    let (old_shown, new_shown) = (shown(old), shown(new));
    let spellings = [(old_shown.as_str(), new_shown.as_str()), (old, new)];
    let mut guesses = spellings.into_iter().flat_map(|(old, new)| {
        std::iter::once_with(move || patched(source, old, new, &|_| false))
            .chain(replacements(source, old, new))
    });
    // Shortcodes and embeds run even in code, where a comparison does not see that they lost their shields.
    let keeps_shields = |guess: &str| {
        ["[", "://"].into_iter().all(|live| {
            let count = |text: &str| text.matches(live).count();
            count(guess) <= count(source) + count(new).saturating_sub(count(old))
        })
    };
    guesses.find(|guess| {
        keeps_shields(guess) && has_sound_blocks(guess, source, old, new, ids) && is_right(guess)
    })
}

fn images(blocks: &str) -> Vec<String> {
    let address = |(token, _)| match token {
        Token::Start { name, mut attributes, .. } if name == "img" => attributes.remove("src"),
        _ => None,
    };
    html::tokens(blocks).into_iter().filter_map(address).collect()
}

/// Whether the delimiters in `guess` fit its HTML, as those of `source` and `new` fit theirs.
fn has_sound_blocks(guess: &str, source: &str, old: &str, new: &str, ids: HeadingIds) -> bool {
    let [guess, source, old, new] = [guess, source, old, new].map(|markup| outline(markup, ids));
    match (source.len(), old == new) {
        (0, _) | (_, true) => guess == source,
        // An older format, such as a list whose items are not blocks.
        (2, false) if old.len() > 2 && old.first() == new.first() => {
            let names = |outline: &[Mark]| BTreeSet::from_iter(outline.iter().map(|it| it.name.clone()));
            guess == source && names(&new).is_subset(&names(&old)) && is_one_block(&new)
        }
        _ => {
            let has_same_start = old.first() == new.first() && guess.first() == source.first();
            guess == new || has_same_start && guess.get(1..) == new.get(1..)
        }
    }
}

/// What a delimiter says.
#[derive(PartialEq)]
struct Mark {
    role: Role,
    name: String,
    attributes: Option<Map<String, Value>>,
}

fn outline(markup: &str, ids: HeadingIds) -> Vec<Mark> {
    let mark = |Delimiter { role, name, json, .. }: Delimiter| {
        let mut attributes: Option<Map<_, _>> = serde_json::from_str(json).ok();
        if let (Some(attributes), HeadingIds::Dropped) = (&mut attributes, ids) {
            attributes.remove("anchor");
        }
        Mark { role, name: name.to_owned(), attributes }
    };
    delimiter::all(markup).map(mark).collect()
}

/// Whether the outermost kind of block comes only once, so that nothing is nested in its own kind.
fn is_one_block(outline: &[Mark]) -> bool {
    outline.iter().filter(|mark| mark.name == outline[0].name).count() == 2
}
