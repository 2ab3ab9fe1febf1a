//! Takes an editor's changes into a body, and leaves the rest of it byte for byte.

use std::collections::HashSet;
use std::convert::Infallible;
use std::mem::take;
use std::ops::Range;

use similar::{Algorithm, DiffTag, TextMerge, capture_diff_slices};

use super::converter::Converter;
use super::document::{self, Document, Passage};
use super::patch::{likeness, patched};
use super::piece::{self, Piece};
use super::{IsFile, Unresolve, keeping_line_ends, with_unix_line_ends};
use crate::model::render::{self, Math, Part, Resolve, delimiter};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merged {
    pub markdown: String,
    /// How many places both sides changed in different ways. Each has git's markers in `markdown`.
    pub conflicts: usize,
}

/// Merges the site's HTML (`theirs`) into the Markdown in git (`ours`). Both descend from `base`, the
/// Markdown as last sent, and `resolve` gives the targets that `base` was sent with.
pub fn merge_body(
    base: &str,
    ours: &str,
    theirs: &str,
    resolve: Resolve,
    unresolve: Unresolve,
    math: Math,
) -> Merged {
    merge_body_among(base, ours, theirs, (resolve, unresolve), math, &|_, _| false)
}

/// As [`merge_body`]. A block stays block markup if a new address in it would be taken for a file.
pub fn merge_body_among(
    base: &str,
    ours: &str,
    theirs: &str,
    (resolve, unresolve): (Resolve, Unresolve),
    math: Math,
    is_file: IsFile,
) -> Merged {
    let converter = Converter::new(math, resolve, unresolve).among(is_file);
    let base = with_unix_line_ends(base);
    let edited = [FootnoteStyle::Markdown, FootnoteStyle::AsOnTheSite]
        .into_iter()
        .find_map(|footnotes| edited(&base, theirs, footnotes, &converter).checked_text())
        .unwrap_or_else(|| document::from_scratch(theirs, &converter));
    three_way(&base, ours, &edited)
}

/// Merges by lines, as git does.
pub fn three_way(base: &str, ours: &str, edited: &str) -> Merged {
    let mut conflicts = 0;
    let Ok(markdown) = keeping_line_ends::<Infallible>(ours, |ours| {
        let mut merge = TextMerge::from_lines(base, ours, edited);
        conflicts = merge.conflict_count();
        Ok(merge.labels("last sent", "git", "WordPress").to_string())
    });
    Merged { markdown, conflicts }
}

/// Whether `merged` has the words of a withheld link of `ours`, but not the link. The editor never saw that
/// link, so its loss is no change of theirs.
pub fn loses_withheld_link(ours: &str, merged: &str, resolve: Resolve) -> bool {
    let kept: HashSet<String> = render::scan(merged).destinations.into_iter().map(|it| it.text).collect();
    let shown = |markdown: &str| render::plain(&render::blocks(markdown, resolve));
    render::scan(ours).destinations.into_iter().any(|link| {
        let words = || Some(ours.get(link.offset..)?.strip_prefix('[')?.split_once(']')?.0);
        !kept.contains(&link.text)
            && resolve(&link.text).is_some_and(|target| target.is_withheld())
            && words().is_none_or(|words| shown(merged).contains(shown(words).trim()))
    })
}

/// How footnotes are written into the merged body.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FootnoteStyle {
    /// As `[^label]` with a definition, as the file has them.
    Markdown,
    /// As the site's links and list: an editor can make footnotes that Markdown cannot spell, such as a note
    /// that nothing refers to.
    AsOnTheSite,
}

/// What the editor did at one place in the base, the Markdown as last sent.
pub enum PartEdit<'a> {
    /// The site has these pieces in the part's place: none if the part was deleted.
    Became(&'a Part, Vec<Piece>),
    /// The piece is new.
    Added(Piece),
    /// A footnote's definition, and its item in the site's list.
    Note(&'a Part, Piece),
}

/// The base as it would be had the editor worked on the file.
fn edited<'a>(base: &str, theirs: &str, footnotes: FootnoteStyle, converter: &'a Converter) -> Document<'a> {
    let rendered = render::parts(converter.math, base, &|destination| converter.resolve(destination));
    let mut pieces = piece::split(theirs);
    let list_at = pieces.iter().rposition(|piece| piece.verbatim.contains("id=\"fn-1\""));
    let list = list_at
        .filter(|_| footnotes == FootnoteStyle::Markdown && !rendered.notes.is_empty())
        .map(|at| pieces.remove(at));
    let notes = Vec::from_iter(rendered.notes.iter().zip(note_items(list.as_ref())));
    let edits = with_notes(edits(&rendered.parts, pieces), notes.clone());
    let shown =
        |(note, item): &(&'_ Part, &str)| (note.span.start, render::plain(&note.html), render::plain(item));
    let edited_notes = Vec::from_iter(notes.iter().map(shown).filter(|(_, old, new)| old != new));

    let mut cursor = BaseCursor { base, at: 0, gap: String::new(), removed: false, passages: Vec::new() };
    for edit in edits {
        let from_source = |text: &str, part: &Part, goal| {
            Passage::from_source(text, Piece::block(part.html.clone()), goal, converter)
        };
        let passage = match edit {
            PartEdit::Became(part, pieces) if pieces.is_empty() => {
                cursor.remove(part);
                continue;
            }
            PartEdit::Became(part, pieces)
                if footnotes == FootnoteStyle::AsOnTheSite && part.html.contains("\"#fn-") =>
            {
                cursor.take(part);
                Passage::new(Piece::joined(&pieces), converter)
            }
            PartEdit::Became(part, pieces) => {
                // A note that is written inside the part, as `^[this]` is, takes its edit there.
                let inside = edited_notes.iter().filter(|(start, ..)| part.span.contains(start));
                let text = inside.fold(cursor.take(part).to_owned(), |text, (_, old, new)| {
                    patched(&text, old, new, &|_| false)
                });
                from_source(&text, part, Piece::joined(&pieces))
            }
            PartEdit::Note(part, item) => from_source(cursor.take(part), part, item).unchecked(),
            PartEdit::Added(piece) => Passage::new(piece, converter),
        };
        cursor.add(passage);
    }
    let (end, passages) = (cursor.end(), cursor.passages);
    let known_destinations: HashSet<String> =
        render::scan(base).destinations.into_iter().map(|found| found.text).collect();
    Document { passages, end, footnotes: Piece::joined(list.as_slice()), known_destinations, converter }
}

/// Walks through the base, and keeps what stands between its parts.
struct BaseCursor<'a> {
    base: &'a str,
    at: usize,
    gap: String,
    removed: bool,
    passages: Vec<Passage>,
}

impl<'a> BaseCursor<'a> {
    /// Moves past a part, and gives its text. If two parts share a `{% raw %}` wrapper, the first gets it.
    fn take(&mut self, part: &Part) -> &'a str {
        let start = part.span.start.max(self.at);
        self.gap += &self.base[self.at..start];
        self.at = part.span.end.max(start);
        &self.base[start..self.at]
    }

    /// Skips a part that the editor deleted, and the blank lines after it.
    fn remove(&mut self, part: &Part) {
        self.take(part);
        let blank_lines =
            self.base[self.at..].split_inclusive('\n').take_while(|line| line.trim().is_empty());
        self.at += blank_lines.map(str::len).sum::<usize>();
        self.removed = true;
    }

    fn add(&mut self, mut passage: Passage) {
        (passage.gap, passage.follows_removal) = (take(&mut self.gap), take(&mut self.removed));
        self.passages.push(passage);
    }

    /// The text that follows the last passage.
    fn end(&self) -> String {
        let end = self.gap.clone() + &self.base[self.at..];
        let is_lost = self.removed || self.base.is_empty();
        if is_lost && end.trim().is_empty() && !self.passages.is_empty() { "\n".to_owned() } else { end }
    }
}

/// Gives each of the site's pieces to the part of the base that it came from.
pub fn edits(parts: &[Part], pieces: Vec<Piece>) -> Vec<PartEdit<'_>> {
    let blocks = parts
        .iter()
        .enumerate()
        .flat_map(|(index, part)| piece::split(&part.html).into_iter().map(move |block| (index, block)));
    let (owners, blocks): (Vec<usize>, Vec<Piece>) = blocks.unzip();
    let mut edits = Vec::new();
    let mut next_part = 0;
    for (origin, piece) in origins(&blocks, &pieces).into_iter().zip(pieces) {
        let Some(owner) = origin.map(|block| owners[block]) else {
            edits.push(PartEdit::Added(piece));
            continue;
        };
        while next_part <= owner {
            edits.push(PartEdit::Became(&parts[next_part], Vec::new()));
            next_part += 1;
        }
        // Pieces added between two blocks of one part belong to that part.
        let own = edits.iter().rposition(|edit| matches!(edit, PartEdit::Became(..))).unwrap_or_default();
        let between = edits
            .split_off(own + 1)
            .into_iter()
            .filter_map(|edit| if let PartEdit::Added(piece) = edit { Some(piece) } else { None });
        if let Some(PartEdit::Became(_, pieces)) = edits.last_mut() {
            pieces.extend(between.chain([piece]));
        }
    }
    edits.extend(parts[next_part..].iter().map(|part| PartEdit::Became(part, Vec::new())));
    edits
}

/// For each piece in `new`, the index of the piece in `old` that it equals or was edited from, if any.
fn origins(old: &[Piece], new: &[Piece]) -> Vec<Option<usize>> {
    let (old, new): (Vec<String>, Vec<String>) =
        (old.iter().map(Piece::key).collect(), new.iter().map(Piece::key).collect());
    let mut origins = Vec::new();
    for (tag, gone, added) in
        capture_diff_slices(Algorithm::Myers, &old, &new).iter().map(|op| op.as_tag_tuple())
    {
        if tag == DiffTag::Equal || gone.len() == 1 && added.len() == 1 {
            origins.extend(gone.map(Some));
        } else {
            origins.extend(likeliest(&old, gone, &new[added]));
        }
    }
    origins
}

/// Pairs each of the `added` pieces with the most similar of the old ones in `gone`, keeping their order.
fn likeliest(old: &[String], mut gone: Range<usize>, added: &[String]) -> Vec<Option<usize>> {
    const LOOK_AHEAD: usize = 8;
    let origin = |(done, new): (usize, &String)| {
        let new = render::plain(new);
        let scores =
            gone.clone().take(LOOK_AHEAD).map(|index| (index, likeness(&render::plain(&old[index]), &new)));
        let likeliest = scores.rev().filter(|&(_, score)| score >= 0.5).max_by(|a, b| a.1.total_cmp(&b.1));
        let by_position = (gone.len() == added.len() - done).then_some(gone.start);
        likeliest.map(|(index, _)| index).or(by_position).inspect(|index| gone.start = index + 1)
    };
    added.iter().enumerate().map(origin).collect()
}

/// Adds the definitions of footnotes at their places, each with its item of the site's list.
fn with_notes<'a>(edits: Vec<PartEdit<'a>>, mut notes: Vec<(&'a Part, &str)>) -> Vec<PartEdit<'a>> {
    notes.sort_by_key(|(note, _)| note.span.start);
    let mut notes = notes.into_iter().peekable();
    let note = |(part, item): (&'a Part, &str)| PartEdit::Note(part, Piece::block(item.to_owned()));
    let mut all = Vec::new();
    for edit in edits {
        if let PartEdit::Became(part, _) = &edit {
            all.extend(
                std::iter::from_fn(|| notes.next_if(|(note, _)| note.span.start < part.span.start)).map(note),
            );
            // A definition inside a quote or a list is part of that.
            while notes.next_if(|(note, _)| note.span.start < part.span.end).is_some() {}
        }
        all.push(edit);
    }
    all.extend(notes.map(note));
    all
}

/// The items of the site's list of footnotes.
fn note_items(list: Option<&Piece>) -> Vec<&str> {
    let list = list.map_or("", |list| list.verbatim.as_str());
    let blocks = delimiter::complete_blocks(list).into_iter().skip(1).map(|block| &list[block]);
    let is_note = |block: &&str| {
        block.split_once("-->").is_some_and(|(_, html)| html.trim_start().starts_with("<li><span id=\"fn-"))
    };
    blocks.filter(is_note).collect()
}
