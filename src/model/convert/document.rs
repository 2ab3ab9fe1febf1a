//! Puts a body together from passages, and checks each one in its place.
//!
//! Markdown that is right alone can be wrong among its neighbours: two lists join up, a link finds a
//! definition, an anchor is missing. A passage that fails moves on to its next spelling.

use std::collections::HashSet;

use super::converter::{Converter, is_shown_by};
use super::layout;
use super::patch::patched;
use super::piece::{self, Piece};
use super::unchecked::Escapes;
use crate::model::canonical::canonical;
use crate::model::content::is_markdown;
use crate::model::render::dialect::contents;
use crate::model::render::source::Span;
use crate::model::render::{self, Destination, Form, Math, Part, Usage};
use crate::support::path::extension;

/// Renders as nothing, and ends a list.
const SEPARATOR: &str = "<!-- -->\n\n";

/// The text that the file gets for one piece of the site's HTML, with the spellings to try if it fails.
pub struct Passage {
    /// What stands between the previous passage and this one: blank lines, comments, definitions.
    pub gap: String,
    /// Whether the editor deleted a passage that stood right before this one.
    pub follows_removal: bool,
    /// What the passage must show. `None` for a footnote, since the list of footnotes is checked as a whole.
    goal: Option<Piece>,
    text: String,
    /// The spellings that are still to be tried, last first.
    fallbacks: Vec<Spelling>,
    /// For a passage that the file already had: its text there, and the blocks that this rendered to.
    source: Option<(String, Piece)>,
    /// Whether the file's own text already shows the goal.
    is_untouched: bool,
}

/// Ways to write a passage, from the one that disturbs the file least.
#[derive(Clone, Copy)]
enum Spelling {
    /// The file's own text, with only the editor's changes applied.
    Patched(Escapes),
    /// Markdown made afresh from the site's HTML.
    Converted,
    /// The site's block markup.
    Verbatim,
}

impl Passage {
    /// A passage for a piece that the file does not have yet.
    pub fn new(goal: Piece, converter: &Converter) -> Self {
        // A table of contents can be checked only in its place, among the headings.
        let marker = layout::is_contents(&goal).then(|| contents::MARKER.to_owned());
        let text = marker.or_else(|| converter.markdown(&goal)).unwrap_or_else(|| goal.verbatim.clone());
        let fallbacks = vec![Spelling::Verbatim];
        Self {
            gap: String::new(),
            follows_removal: false,
            goal: Some(goal),
            text,
            fallbacks,
            source: None,
            is_untouched: false,
        }
    }

    /// A passage that the file already has as `text`, which renders to `rendered`. The site now has `goal` in
    /// its place; the text is rewritten only if the two show something different.
    pub fn from_source(text: &str, rendered: Piece, goal: Piece, converter: &Converter) -> Self {
        // The block editor respells all that it saves, such as an escaped `[`. That alone is not an edit.
        let is_respelled = canonical(&goal.verbatim) == canonical(&rendered.verbatim);
        let goal = if is_respelled { rendered.clone() } else { goal };
        let is_untouched = is_shown_by(&goal, &rendered.verbatim);
        // A table of contents that the editor left alone goes on following the headings.
        let follows_headings = is_untouched && layout::is_contents(&goal);
        let fallbacks = vec![
            Spelling::Verbatim,
            Spelling::Converted,
            Spelling::Patched(Escapes::All),
            Spelling::Patched(Escapes::None),
        ];
        let (text, source) = (text.to_owned(), Some((text.to_owned(), rendered)));
        let mut passage = Self {
            gap: String::new(),
            follows_removal: false,
            goal: (!follows_headings).then_some(goal),
            text,
            fallbacks,
            source,
            is_untouched,
        };
        if !is_untouched {
            passage.respell(converter);
        }
        passage
    }

    /// Keeps the present text, and checks nothing.
    pub fn unchecked(self) -> Self {
        Self { goal: None, ..self }
    }

    /// Rewrites the passage in the next spelling that can be made, and gives that. `None` if none is left.
    fn respell(&mut self, converter: &Converter) -> Option<Spelling> {
        while let (Some(goal), Some(spelling)) = (&self.goal, self.fallbacks.pop()) {
            let text = match spelling {
                Spelling::Patched(escapes) => self.source.as_ref().map(|(text, rendered)| {
                    let is_withheld = |destination: &str| converter.is_withheld(destination);
                    match (
                        converter.unchecked_markdown(rendered, escapes),
                        converter.unchecked_markdown(goal, escapes),
                    ) {
                        (Some(old), Some(new)) => patched(text, &old, &new, &is_withheld),
                        _ => patched(text, &rendered.verbatim, &goal.verbatim, &is_withheld),
                    }
                }),
                Spelling::Converted => converter.markdown(goal),
                Spelling::Verbatim => Some(goal.verbatim.clone()),
            };
            if let Some(text) = text {
                self.text = text;
                return Some(spelling);
            }
        }
        None
    }
}

/// A body in the making.
pub struct Document<'a> {
    pub passages: Vec<Passage>,
    /// What follows the last passage.
    pub end: String,
    /// What the list of footnotes must show.
    pub footnotes: Piece,
    /// Destinations that the file had already. They are accepted even if they lead nowhere.
    pub known_destinations: HashSet<String>,
    pub converter: &'a Converter<'a>,
}

/// Converts a whole post, with no earlier Markdown to preserve.
pub fn from_scratch(html: &str, converter: &Converter) -> String {
    let pieces = piece::split(html);
    let passages = pieces.iter().map(|piece| Passage::new(piece.clone(), converter)).collect();
    let end = if pieces.is_empty() { "" } else { "\n" }.to_owned();
    let document = Document {
        passages,
        end,
        footnotes: Piece::joined(&[]),
        known_destinations: HashSet::new(),
        converter,
    };
    document.checked_text().unwrap_or_else(|| Piece::joined(&pieces).verbatim + "\n")
}

impl Document<'_> {
    /// Renders the body and respells the passages that fail, until all show what they must. Gives the text,
    /// or `None` if a passage runs out of spellings or the footnotes differ.
    pub fn checked_text(mut self) -> Option<String> {
        const ROUNDS: usize = 10;
        for _ in 0..ROUNDS {
            let (text, spans) = self.written();
            let rendered =
                render::parts(self.converter.math, &text, &|destination| self.converter.resolve(destination));
            let mut failing = self.failing_passages(&text, &spans, &rendered.parts);
            if failing.is_empty() {
                return is_shown_by(&self.footnotes, &rendered.footnotes).then_some(text);
            }
            // A bad edit can spoil the passages after it, which then are not to blame.
            if failing.iter().any(|&index| !self.passages[index].is_untouched) {
                failing.retain(|&index| !self.passages[index].is_untouched);
            }
            let respelled =
                failing.into_iter().filter_map(|index| self.passages[index].respell(self.converter)).count();
            if respelled == 0 {
                break;
            }
        }
        None
    }

    /// Joins the passages, with separators where two would run together, and gives the span of each.
    fn written(&self) -> (String, Vec<Span>) {
        let mut text = String::new();
        let mut spans: Vec<Span> = Vec::new();
        let mut follows_edit = false;
        for passage in &self.passages {
            text += &passage.gap;
            let previous = spans.last().map_or(0, |span| span.start);
            let joins = |text: &str| would_join(&text[previous..], &passage.text);
            let is_disturbed = follows_edit || passage.follows_removal || !passage.is_untouched;
            follows_edit = !passage.is_untouched;
            if is_disturbed && !text.trim().is_empty() && (passage.source.is_none() || joins(&text)) {
                end_with_blank_line(&mut text);
                text += if joins(&text) { SEPARATOR } else { "" };
            }
            spans.push(text.len()..text.len() + passage.text.len());
            text += &passage.text;
        }
        (text + &self.end, spans)
    }

    /// The indices of the passages that do not show their goal, or that were rewritten and fail `check`.
    fn failing_passages(&self, text: &str, spans: &[Span], parts: &[Part]) -> Vec<usize> {
        let passage_at = |offset: usize| spans.partition_point(|span| span.start <= offset).saturating_sub(1);
        let mut shown: Vec<Vec<&str>> = vec![Vec::new(); spans.len().max(1)];
        parts.iter().for_each(|part| shown[passage_at(part.span.end.saturating_sub(1))].push(&part.html));
        let with_errors: HashSet<usize> = self.error_offsets(text).into_iter().map(passage_at).collect();
        let is_failing = |&(index, passage): &(usize, &Passage)| {
            passage.goal.as_ref().is_some_and(|goal| !is_shown_by(goal, &shown[index].join("\n\n")))
                || with_errors.contains(&index) && !passage.is_untouched
        };
        self.passages.iter().enumerate().filter(is_failing).map(|(index, _)| index).collect()
    }

    /// The offsets in `text` that `check` would complain of: faults, and links to a missing file or anchor.
    fn error_offsets(&self, text: &str) -> Vec<usize> {
        let scan = render::scan(text);
        let anchors: HashSet<&str> = scan.anchors.iter().map(String::as_str).collect();
        let is_sound = |Destination { text: destination, usage, form, .. }: &Destination| {
            *form == Form::Tentative
                || is_address(destination, *usage) && !(self.converter.is_file)(destination, *usage)
                || self.known_destinations.contains(destination)
                || self.converter.resolve(destination).is_some()
                || destination.strip_prefix('#').is_some_and(|anchor| anchors.contains(anchor))
        };
        let unsound = scan.destinations.iter().filter(|destination| !is_sound(destination));
        unsound
            .map(|destination| destination.offset)
            .chain(scan.faults.iter().map(|fault| fault.offset))
            .collect()
    }
}

/// Whether a file can have this destination without it being taken for a path in the repository.
fn is_address(destination: &str, usage: Usage) -> bool {
    let path = destination.split(['#', '?']).next().unwrap_or_default();
    let is_page = usage == Usage::Link && matches!(extension(path).as_str(), "" | "html" | "htm" | "php");
    let is_upload = path.contains("/wp-content/") && !is_markdown(path);
    let starts = ["http://", "https://", "//", "?", "mailto:", "tel:", "sms:", "ftp://"];
    starts.iter().any(|start| destination.starts_with(start))
        || path.starts_with('/') && (is_page || is_upload)
}

fn end_with_blank_line(text: &mut String) {
    while !text.ends_with("\n\n") {
        text.push('\n');
    }
}

/// Whether `next` would be read as more of the block that `before` ends with.
fn would_join(before: &str, next: &str) -> bool {
    let is_apart =
        before.ends_with("\n\n") && !next.starts_with(|c: char| c.is_ascii_digit() || " \t-+*".contains(c));
    !is_apart && {
        let parts = render::parts(Math::Tex, &format!("{before}{next}"), &|_| None).parts;
        parts.iter().any(|part| part.span.start < before.trim_end().len() && part.span.end > before.len())
    }
}
