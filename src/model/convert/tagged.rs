//! Takes an editor's changes into a body that has generators' tags, and keeps the tags.
//!
//! The editor saw what the tags gave. So the changes go into the expanded body, and each tag is then put
//! back, if the body still shows the same with it. A tag that cannot spell the change gives way to Markdown.

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use super::merge::{Merged, merge_body_among, three_way};
use super::patch::{patched, replacements, words};
use super::{IsFile, Unresolve, with_unix_line_ends};
use crate::model::render::source::Span;
use crate::model::render::{self, Math, Resolve};
use crate::model::tags::{Expansion, Inputs};

/// How many times a body is rendered to judge a spelling. Tags that are still in doubt then give way.
const MAX_TRIALS: usize = 200;

/// As [`merge_body_among`], where `inputs` are those that `base` was expanded with.
pub fn merge_tagged(
    inputs: &Inputs,
    base: &str,
    ours: &str,
    theirs: &str,
    (resolve, unresolve): (Resolve, Unresolve),
    math: Math,
    is_file: IsFile,
) -> Merged {
    let base = with_unix_line_ends(base);
    let expansion = inputs.expand(&base);
    if expansion.replacements.is_empty() {
        return merge_body_among(&base, ours, theirs, (resolve, unresolve), math, is_file);
    }
    let edited = merge_body_among(
        &expansion.markdown,
        &expansion.markdown,
        theirs,
        (resolve, unresolve),
        math,
        is_file,
    )
    .markdown;
    if edited == expansion.markdown {
        return Merged { markdown: ours.to_owned(), conflicts: 0 };
    }
    let goal = render::blocks(&edited, resolve);
    let shows_goal = |body: &str| {
        let Expansion { markdown, errors, unknown, .. } = inputs.expand(body);
        errors.is_empty() && unknown.is_empty() && render::blocks(&markdown, resolve) == goal
    };
    three_way(&base, ours, &with_tags(&edited, &spots(&base, &expansion, &edited), &shows_goal))
}

/// Where a tag's Markdown is in the edited body.
struct Spot<'a> {
    span: Span,
    tag: &'a str,
    /// What the tag gave.
    old: &'a str,
}

fn spots<'a>(base: &'a str, expansion: &'a Expansion, edited: &str) -> Vec<Spot<'a>> {
    let moves = Moves::between(&expansion.markdown, edited);
    let mut at = 0;
    let spots = expansion.replacements.iter().map(|it| {
        let old = &expansion.markdown[it.expanded.clone()];
        // The blank lines around a block belong to its neighbours as much.
        let (lead, core) = (old.len() - old.trim_start().len(), old.trim());
        let start = moves.start(it.expanded.start + lead).max(at);
        let is_intact = edited[start..].starts_with(core);
        let end =
            if is_intact { start + core.len() } else { moves.end(it.expanded.start + lead + core.len()) };
        let before = edited[at..start].strip_suffix(&old[..lead]).map_or(start, |kept| at + kept.len());
        let (end, trail) = (end.max(start), &old[lead + core.len()..]);
        at = if edited[end..].starts_with(trail) { end + trail.len() } else { end };
        Spot { span: before..at, tag: &base[it.written.clone()], old }
    });
    spots.collect()
}

fn with_tags(edited: &str, spots: &[Spot], shows_goal: &dyn Fn(&str) -> bool) -> String {
    let now = |spot: &Spot| &edited[spot.span.clone()];
    let written = |choices: &[String]| {
        let (mut out, mut at) = (String::new(), 0);
        for (spot, choice) in spots.iter().zip(choices) {
            out.extend([&edited[at..spot.span.start], choice]);
            at = spot.span.end;
        }
        out + &edited[at..]
    };
    let intact = |spot: &Spot| if now(spot) == spot.old { spot.tag } else { now(spot) }.to_owned();
    let mut choices = Vec::from_iter(spots.iter().map(intact));
    if !shows_goal(&written(&choices)) {
        choices = spots.iter().map(|spot| now(spot).to_owned()).collect();
    }
    let mut trials = 0..MAX_TRIALS;
    for (index, spot) in spots.iter().enumerate() {
        if choices[index] == spot.tag || trials.is_empty() {
            continue;
        }
        let (old, new) = (spot.old.trim(), now(spot).trim());
        let spellings = [spot.tag.to_owned(), patched(spot.tag, old, new, &|_| false)];
        for (spelling, _) in
            spellings.into_iter().chain(replacements(spot.tag, old, new).take(4)).zip(&mut trials)
        {
            let before = std::mem::replace(&mut choices[index], spelling);
            if shows_goal(&written(&choices)) {
                break;
            }
            choices[index] = before;
        }
    }
    written(&choices)
}

/// Carries offsets over from one text to another, by the words that they share.
struct Moves {
    /// Each stretch of the old text, with what it became, and whether that is the same.
    stretches: Vec<(Span, Span, bool)>,
    new_length: usize,
}

impl Moves {
    fn between(old: &str, new: &str) -> Self {
        let [old_words, new_words] = [old, new].map(words);
        let [old_at, new_at] = [&old_words, &new_words].map(|words| {
            let ends = words.iter().scan(0, |at, word| {
                *at += word.len();
                Some(*at)
            });
            Vec::from_iter([0].into_iter().chain(ends))
        });
        let stretch = |op: &DiffOp| {
            let (tag, old, new) = op.as_tag_tuple();
            (old_at[old.start]..old_at[old.end], new_at[new.start]..new_at[new.end], tag == DiffTag::Equal)
        };
        let ops = capture_diff_slices(Algorithm::Patience, &old_words, &new_words);
        Self { stretches: ops.iter().map(stretch).collect(), new_length: new.len() }
    }

    /// Text that was added right at the offset comes before it.
    fn start(&self, offset: usize) -> usize {
        match self.stretches.get(self.stretches.partition_point(|(old, ..)| old.end <= offset)) {
            Some((old, new, true)) => new.start + (offset - old.start),
            Some((_, new, false)) => new.start,
            None => self.new_length,
        }
    }

    /// Text that was added right at the offset comes after it.
    fn end(&self, offset: usize) -> usize {
        match self.stretches.get(self.stretches.partition_point(|(old, ..)| old.end < offset)) {
            Some((old, new, true)) => new.start + (offset - old.start),
            Some((_, new, false)) => new.end,
            None => self.new_length,
        }
    }
}
