//! Takes git's changes into the body that the site has, and leaves the rest of it byte for byte.
//!
//! The site's body lends only its spelling: whatever is kept or patched is checked to show what the Markdown
//! shows. Applied to its own result, this changes nothing, so a replay has the same bytes whether or not the
//! first attempt landed.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::classic::{self, LineEnds};
use super::converter::{Converter, is_shown_by};
use super::mend::mended;
use super::merge::{PartEdit, edits};
use super::piece::{self, Piece};
use super::simple::{HeadingIds, simple};
use crate::model::canonical::canonical;
use crate::model::render::source::Span;
use crate::model::render::{self, Math, Part, Resolve, pattern};

/// A body that shows what `markdown` shows, and differs from the `present` one as little as it can.
pub fn keeping(present: &str, markdown: &str, resolve: Resolve, math: Math) -> String {
    let (rendered, line_ends) = (render::blocks_with(math, markdown, resolve), LineEnds::of(present));
    let converter = Converter::new(math, &|_| None, &|_| None);
    // A piece that shows nothing, such as a stray end tag, has no place in the file, and stays in a gap.
    let as_filed = |(span, piece): (Span, Piece)| {
        let converted =
            converter.markdown(&piece).map(|markdown| render::blocks_with(math, &markdown, &|_| None));
        let html = converted.unwrap_or_else(|| piece.verbatim.clone());
        (!html.is_empty()).then_some((Part { span, html }, piece))
    };
    let (parts, pieces): (Vec<Part>, Vec<Piece>) =
        piece::located(present, line_ends).into_iter().filter_map(as_filed).unzip();
    if pieces.is_empty() || line_ends == LineEnds::Shown && !classic::can_hold(&rendered) {
        return rendered;
    }
    let keys = pieces.iter().map(Piece::key).collect();
    let links = render::scan(markdown).destinations.into_iter().map(|it| it.text).collect();
    let body = Body { present, line_ends, parts: &parts, pieces, keys, markdown, links };
    let stretches = edits(&parts, piece::split(&rendered)).into_iter().filter_map(|edit| match edit {
        PartEdit::Became(_, goal) if goal.is_empty() => None,
        PartEdit::Became(part, goal) => {
            Some(body.stretch(Some(parts.partition_point(|it| it.span.start < part.span.start)), &goal))
        }
        PartEdit::Added(goal) | PartEdit::Note(_, goal) => Some(body.stretch(None, &[goal])),
    });
    let kept = body.joined(&Vec::from_iter(stretches));
    // Without its last block, what stood between the blocks would be shown as classic content.
    if LineEnds::of(&kept) == line_ends { kept } else { rendered }
}

/// Whether the change from `old` to `new` would turn classic content into blocks.
pub fn outgrows_classic(old: &str, new: &str) -> bool {
    let fits = |markdown| classic::can_hold(&render::blocks(markdown, &|_| None));
    !fits(new) && fits(old)
}

/// The site's body in pieces, and the Markdown that it is to show.
struct Body<'a> {
    present: &'a str,
    line_ends: LineEnds,
    /// For each piece: where it stands, and what it renders to once imported.
    parts: &'a [Part],
    pieces: Vec<Piece>,
    keys: Vec<String>,
    markdown: &'a str,
    links: HashSet<String>,
}

/// Some of the new body, and the index of the piece that it comes from.
struct Stretch {
    origin: Option<usize>,
    text: String,
}

impl Body<'_> {
    fn source(&self, index: usize) -> &str {
        &self.present[self.parts[index].span.clone()]
    }

    /// The site's own text for these blocks, if need be moved or mended. Else they are written afresh.
    fn stretch(&self, origin: Option<usize>, blocks: &[Piece]) -> Stretch {
        let goal = Piece::joined(blocks);
        // In block markup that the file spells out, every attribute is the writer's.
        let is_exact = goal.html.is_none() || blocks.iter().any(|it| self.markdown.contains(&it.verbatim));
        let shows_goal = |piece: &Piece| {
            let shown =
                |piece: &Piece| (canonical(&piece.verbatim), simple(&piece.verbatim, HeadingIds::Kept));
            !is_exact && is_shown_by(piece, &goal.verbatim) && self.has_wanted_anchors(piece, &goal)
                || shown(piece) == shown(&goal)
        };
        let key = goal.key();
        let mut alike = origin.into_iter().chain((0..self.keys.len()).filter(|&at| self.keys[at] == key));
        if let Some(index) = alike.find(|&index| shows_goal(&self.pieces[index])) {
            return Stretch { origin: Some(index), text: self.source(index).to_owned() };
        }
        let is_classic = self.line_ends == LineEnds::Shown;
        let mend = |index: usize| {
            let old = if is_exact { &self.pieces[index].verbatim } else { &self.parts[index].html };
            let is_right = |text: &str| shows_goal(&Piece::joined(&self.split(text)));
            mended(self.source(index), old, &goal.verbatim, &is_right)
        };
        let afresh = || if is_classic { classic::without_blocks(blocks) } else { goal.verbatim.clone() };
        Stretch { origin, text: origin.and_then(mend).unwrap_or_else(afresh) }
    }

    /// A heading without an id stays so, unless the file names the id or links to it.
    fn has_wanted_anchors(&self, piece: &Piece, goal: &Piece) -> bool {
        static ID: LazyLock<Regex> = LazyLock::new(|| pattern(r#"<h[1-6] [^<>]*(id="([^"]*)")"#));
        ID.captures_iter(&goal.verbatim).map(|found| found.extract()).all(|(_, [attribute, id])| {
            let is_wanted =
                self.links.contains(&format!("#{id}")) || self.markdown.contains(&format!("{{#{id}}}"));
            !is_wanted || simple(&piece.verbatim, HeadingIds::Kept).contains(attribute)
        })
    }

    fn split(&self, html: &str) -> Vec<Piece> {
        piece::located(html, self.line_ends).into_iter().map(|(_, piece)| piece).collect()
    }

    /// Old neighbours keep what stood between them, and the body keeps its edges.
    fn joined(&self, stretches: &[Stretch]) -> String {
        let [first, last] = [&self.parts[0], &self.parts[self.parts.len() - 1]];
        let mut text = self.present[..first.span.start].to_owned();
        for (index, stretch) in stretches.iter().enumerate() {
            if let Some(previous) = stretches[..index].last() {
                text += self.gap(previous, stretch).unwrap_or("\n\n");
            }
            text += &stretch.text;
        }
        text + &self.present[last.span.end..]
    }

    /// `None` if the two were not neighbours, or would now run together.
    fn gap(&self, one: &Stretch, next: &Stretch) -> Option<&str> {
        let (left, right) = one.origin.zip(next.origin).filter(|&(left, right)| left + 1 == right)?;
        let gap = &self.present[self.parts[left].span.end..self.parts[right].span.start];
        let count = |html: &str| self.split(html).len();
        let is_apart = one.text == self.source(left) && next.text == self.source(right)
            || count(&format!("{}{gap}{}", one.text, next.text))
                == count(&one.text) + count(gap) + count(&next.text);
        is_apart.then_some(gap)
    }
}
