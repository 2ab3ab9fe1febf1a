//! Puts a body together from passages, and checks each one in its place.
//!
//! Markdown that is right alone can be wrong among its neighbours: two lists join up, a link finds a
//! definition, an anchor is missing. A passage that fails moves on to its next spelling.

use std::collections::HashSet;

use super::converter::{Converter, is_shown_by};
use super::patch::patched;
use super::piece::{self, Piece};
use super::unchecked::Escapes;
use crate::model::canonical::canonical;
use crate::model::render::source::Span;
use crate::model::render::{self, Part};

/// Renders as nothing, and ends a list.
const SEPARATOR: &str = "<!-- -->\n\n";

pub struct Passage {
    /// What stands between the previous passage and this one: blank lines, comments, definitions.
    pub gap: String,
    /// Whether a passage has gone from the gap.
    pub follows_removal: bool,
    /// What the passage must show. A footnote has none, being judged with the list of them.
    goal: Option<Piece>,
    text: String,
    fallbacks: Vec<Spelling>,
    /// The file's own text, and the blocks that it gave.
    source: Option<(String, Piece)>,
    is_untouched: bool,
}

/// Ways to write a passage, from the one that disturbs the file least.
#[derive(Clone, Copy)]
enum Spelling {
    Patched(Escapes),
    Converted,
    Verbatim,
}

impl Passage {
    pub fn new(goal: Piece, converter: &Converter) -> Self {
        let text = converter.markdown(&goal).unwrap_or_else(|| goal.verbatim.clone());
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

    /// Starts as the file has it, which is right unless an editor has changed `rendered` into `goal`.
    pub fn from_source(text: &str, rendered: Piece, goal: Piece, converter: &Converter) -> Self {
        // The editor respells all that it saves, such as the reference that stops a shortcode.
        let is_respelled = canonical(&goal.verbatim) == canonical(&rendered.verbatim);
        let goal = if is_respelled { rendered.clone() } else { goal };
        let is_untouched = is_shown_by(&goal, &rendered.verbatim);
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
            goal: Some(goal),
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
                    match (
                        converter.unchecked_markdown(rendered, escapes),
                        converter.unchecked_markdown(goal, escapes),
                    ) {
                        (Some(old), Some(new)) => patched(text, &old, &new),
                        _ => patched(text, &rendered.verbatim, &goal.verbatim),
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

pub struct Document<'a> {
    pub passages: Vec<Passage>,
    /// What follows the last passage.
    pub end: String,
    /// What the list of footnotes must show.
    pub footnotes: Piece,
    /// Destinations that the file had already, whatever they point to.
    pub known_destinations: HashSet<String>,
    pub converter: &'a Converter<'a>,
}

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
    /// The text, once every passage shows what it must. Each has few spellings, so the rounds are few.
    pub fn checked_text(mut self) -> Option<String> {
        const ROUNDS: usize = 10;
        for _ in 0..ROUNDS {
            let (text, spans) = self.written();
            let rendered = render::parts(&text, &|destination| self.converter.resolve(destination));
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

    /// The passages that do not show their goal, or that `check` would object to.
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

    /// Where the text has a fault, or a destination that would be taken for a missing file or anchor.
    fn error_offsets(&self, text: &str) -> Vec<usize> {
        let scan = render::scan(text);
        let anchors: HashSet<&str> = scan.anchors.iter().map(String::as_str).collect();
        let is_sound = |destination: &str| {
            ["http://", "https://", "mailto:", "tel:"].iter().any(|scheme| destination.starts_with(scheme))
                || self.known_destinations.contains(destination)
                || self.converter.resolve(destination).is_some()
                || destination.strip_prefix('#').is_some_and(|anchor| anchors.contains(anchor))
        };
        let unsound = scan.destinations.iter().filter(|destination| !is_sound(&destination.text));
        unsound
            .map(|destination| destination.offset)
            .chain(scan.faults.iter().map(|fault| fault.offset))
            .collect()
    }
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
        let parts = render::parts(&format!("{before}{next}"), &|_| None).parts;
        parts.iter().any(|part| part.span.start < before.trim_end().len() && part.span.end > before.len())
    }
}
