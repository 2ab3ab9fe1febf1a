//! A body with its tags replaced, and the way back to the body as it is written.

use std::borrow::Cow;

use super::{Inputs, UnknownTag};
use crate::model::render::source::Span;
use crate::support::problem::Problem;

#[derive(Debug, Default)]
pub struct Expansion<'a> {
    pub markdown: Cow<'a, str>,
    /// In order.
    pub replacements: Vec<Replacement>,
    pub inputs: Inputs,
    /// Their lines count from the start of the body, as do those of `unknown`.
    pub errors: Vec<Problem>,
    pub unknown: Vec<UnknownTag>,
}

/// Where an outermost tag stands in the body, and where its Markdown stands in the expansion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub written: Span,
    pub expanded: Span,
}

impl Expansion<'_> {
    /// Where an offset of the Markdown is in `body`. Within a tag, that is where the tag has `words`, or else
    /// the tag's start.
    pub fn written_at(&self, body: &str, offset: usize, words: Option<&str>) -> usize {
        const MAX_SEARCHED: usize = 16 << 10;
        let before = self.replacements.partition_point(|it| it.expanded.start <= offset);
        let Some(Replacement { written, expanded }) = self.replacements[..before].last() else {
            return offset;
        };
        if offset >= expanded.end {
            return written.end + (offset - expanded.end);
        }
        let next = self.markdown.get(offset..).unwrap_or_default();
        let next = String::from_iter(next.chars().take(20).take_while(|&c| c != '\n'));
        let tag = Some(&body[written.clone()]).filter(|tag| tag.len() <= MAX_SEARCHED);
        written.start + tag.and_then(|tag| tag.find(words.unwrap_or(&next))).unwrap_or(0)
    }
}
