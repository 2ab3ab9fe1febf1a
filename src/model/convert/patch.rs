//! Carries an edit over to another spelling of the same text, word by word.

use std::sync::LazyLock;

use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices, diff_ratio};

use crate::model::render::pattern;

/// `source` with the changes that turn `old` into `new`, where `source` and `old` say the same.
/// All else keeps the source's spelling and wrapping. The result is a guess, for the caller to check.
/// `is_withheld` names the destinations of links that `source` has and `old` shows as plain text.
pub fn patched(source: &str, old: &str, new: &str, is_withheld: &dyn Fn(&str) -> bool) -> String {
    let (source, old, new) = (source_words(source, is_withheld), words(old), words(new));
    let places = places(&old, &source);
    // Words that are added beside such a link stay outside it.
    let is_link_end = |word: &&str| word.starts_with("](");
    let past_link = |at: usize| at + usize::from(source.get(at).is_some_and(is_link_end));
    let opens_link = |at: usize| {
        source[..at].last() == Some(&"[")
            && source[at..].iter().find(|word| word.starts_with(']')).is_some_and(is_link_end)
    };
    // For each position in `old`: where in the source the last matched word before it ends, and where the
    // first matched word from it on starts.
    let after = carried_forward(places.iter().map(|place| place.map(|at| at + 1)), 0);
    let mut before = carried_forward(places.iter().rev().copied(), source.len());
    before.reverse();
    let mut out = String::new();
    let mut at = 0;
    for (tag, gone, added) in
        capture_diff_slices(Algorithm::Myers, &old, &new).iter().map(|op| op.as_tag_tuple())
    {
        if tag == DiffTag::Equal {
            continue;
        }
        let follows_known = gone.start > 0 && places[gone.start - 1].is_some();
        let (start, end) = match &places[gone.clone()] {
            [] if follows_known => (past_link(after[gone.start]), past_link(after[gone.start])),
            [] if opens_link(before[gone.start]) => (before[gone.start] - 1, before[gone.start] - 1),
            [] => (before[gone.start], before[gone.start]),
            gone_places => {
                let last = gone_places[gone_places.len() - 1];
                (gone_places[0].unwrap_or(after[gone.start]), last.map_or(before[gone.end], |at| at + 1))
            }
        };
        out.extend(source[at..start.max(at)].iter().chain(&new[added]).copied());
        at = end.max(at);
    }
    out + &source[at..].concat()
}

/// Guesses as [`patched`] does: all that differs between `old` and `new` is replaced at one place in `source`,
/// for each place that has it. This finds a word among attributes that are in another order.
pub fn replacements<'a>(source: &'a str, old: &'a str, new: &'a str) -> impl Iterator<Item = String> {
    const MAX_PLACES: usize = 64;
    let (old, new) = (words(old), words(new));
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = ends.take_while(|(old, new)| old == new).count();
    // An addition is placed by the word before it.
    let start = if start + end == old.len() { start.saturating_sub(1) } else { start };
    let (gone, added) = (old[start..old.len() - end].concat(), new[start..new.len() - end].concat());
    let places = Vec::from_iter(source.match_indices(&gone).map(|(at, _)| at).take(MAX_PLACES));
    places.into_iter().map(move |at| [&source[..at], &added, &source[at + gone.len()..]].concat())
}

/// How much two texts have in common, from 0 to 1.
pub fn likeness(one: &str, other: &str) -> f32 {
    let non_blank = |text| Vec::from_iter(words(text).into_iter().filter(|word| !is_blank(word)));
    let (one, other) = (non_blank(one), non_blank(other));
    diff_ratio(&capture_diff_slices(Algorithm::Myers, &one, &other), one.len(), other.len())
}

/// Splits text into the units that are compared: words, blank space, and single signs or ideographs.
pub fn words(text: &str) -> Vec<&str> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[\p{L}\p{N}\p{M}--[\p{Han}\p{Hiragana}\p{Katakana}]]+|\s+|."));
    WORD.find_iter(text).map(|word| word.as_str()).collect()
}

/// The words of `source`. The end of a withheld link is one word, so that no part of it is taken for text.
fn source_words<'a>(source: &'a str, is_withheld: &dyn Fn(&str) -> bool) -> Vec<&'a str> {
    static LINK_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\]\(\s*(?:<([^<>]*)>|([^\s()]+))[^()]*\)"));
    let (mut all, mut at) = (Vec::new(), 0);
    for found in LINK_END.captures_iter(source) {
        let (end, (_, [destination])) = (found.get_match(), found.extract());
        if is_withheld(destination) {
            all.extend(words(&source[at..end.start()]));
            all.push(end.as_str());
            at = end.end();
        }
    }
    all.extend(words(&source[at..]));
    all
}

/// For each word of `old`, its index in `source`, if it is there. Blank space is placed by the words beside
/// it, since any blank would match any other.
fn places(old: &[&str], source: &[&str]) -> Vec<Option<usize>> {
    fn non_blank<'a>(words: &[&'a str]) -> (Vec<usize>, Vec<&'a str>) {
        let meaning = |word| if word == "_" { "*" } else { word };
        words
            .iter()
            .enumerate()
            .filter(|(_, word)| !is_blank(word))
            .map(|(index, &word)| (index, meaning(word)))
            .unzip()
    }
    let ((old_indices, old_words), (indices, words)) = (non_blank(old), non_blank(source));
    let mut places = vec![None; old.len()];
    for op in capture_diff_slices(Algorithm::Myers, &old_words, &words) {
        if op.tag() == DiffTag::Equal {
            op.old_range()
                .zip(op.new_range())
                .for_each(|(old, at)| places[old_indices[old]] = Some(indices[at]));
        }
    }
    for index in (0..old.len()).filter(|&index| is_blank(old[index])) {
        let after = index.checked_sub(1).and_then(|before| Some(places[before]? + 1));
        let before = places.get(index + 1).and_then(|&next| next?.checked_sub(1));
        places[index] =
            after.into_iter().chain(before).find(|&at| source.get(at).is_some_and(|word| is_blank(word)));
    }
    places
}

fn is_blank(word: &str) -> bool {
    word.trim().is_empty()
}

/// `first`, followed by `values` with each `None` replaced by the value before it.
fn carried_forward(values: impl Iterator<Item = Option<usize>>, first: usize) -> Vec<usize> {
    let mut latest = first;
    let known = values.map(|value| {
        latest = value.unwrap_or(latest);
        latest
    });
    [first].into_iter().chain(known).collect()
}
