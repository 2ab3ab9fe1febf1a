//! Converts one piece, and judges the result by rendering it.

use std::cell::RefCell;
use std::collections::HashMap;

use super::layout;
use super::piece::{Piece, without_conflict_markers};
use super::simple::shows_the_same;
use super::unchecked::{Escapes, unchecked_markdown};
use super::{IsFile, Unresolve};
use crate::model::canonical::canonical;
use crate::model::render::{self, Form, Math, Resolve, Target};

pub struct Converter<'a> {
    pub math: Math,
    pub is_file: IsFile<'a>,
    resolve: Resolve<'a>,
    unresolve: Unresolve<'a>,
    /// The target behind each destination that `unresolve` gave, so that rendering it again gives the same
    /// URL.
    unresolved: RefCell<HashMap<String, Target>>,
}

impl<'a> Converter<'a> {
    pub fn new(math: Math, resolve: Resolve<'a>, unresolve: Unresolve<'a>) -> Self {
        Self { math, is_file: &|_, _| false, resolve, unresolve, unresolved: RefCell::default() }
    }

    pub fn among(self, is_file: IsFile<'a>) -> Self {
        Self { is_file, ..self }
    }

    pub fn resolve(&self, destination: &str) -> Option<Target> {
        (self.resolve)(destination).or_else(|| self.unresolved.borrow().get(destination).cloned())
    }

    pub fn is_withheld(&self, destination: &str) -> bool {
        (self.resolve)(destination).is_some_and(|target| target.is_withheld())
    }

    /// Markdown that renders to what the piece shows; `None` if the conversion cannot give any.
    pub fn markdown(&self, piece: &Piece) -> Option<String> {
        let tries = [Escapes::None, Escapes::All]
            .into_iter()
            .filter_map(|escapes| self.unchecked_markdown(piece, escapes));
        tries.into_iter().find(|markdown| {
            let rendered = render::blocks_with(self.math, markdown, &|destination| self.resolve(destination));
            let scan = render::scan(markdown);
            scan.faults.is_empty()
                && scan.warnings.is_empty()
                && scan.destinations.iter().all(|it| it.form != Form::Wiki)
                && !is_html_block(&rendered)
                && is_shown_by(piece, &rendered)
        })
    }

    /// Converts the piece without rendering the result, which may therefore show something else.
    pub fn unchecked_markdown(&self, piece: &Piece, escapes: Escapes) -> Option<String> {
        layout::markdown(piece, escapes, self).or_else(|| self.plain_markdown(piece, escapes))
    }

    /// As [`Self::unchecked_markdown`], from the piece's HTML alone.
    pub fn plain_markdown(&self, piece: &Piece, escapes: Escapes) -> Option<String> {
        unchecked_markdown(piece.html.as_ref()?, escapes, &|target| {
            let destination = (self.unresolve)(&target.url)?;
            let mut unresolved = self.unresolved.borrow_mut();
            let known = unresolved.entry(destination.clone()).or_insert(target.clone());
            known.media_id = known.media_id.or(target.media_id);
            Some(destination)
        })
    }
}

/// Whether the `rendered` blocks show a reader the same as `piece` does.
pub fn is_shown_by(piece: &Piece, rendered: &str) -> bool {
    match &piece.html {
        _ if piece.verbatim == without_conflict_markers(rendered) => true,
        Some(html) if !is_html_block(rendered) => shows_the_same(html, rendered),
        _ => canonical(&piece.verbatim) == canonical(rendered),
    }
}

/// Whether a conversion fell back on raw HTML. That is refused: it is no easier to read than the site's own
/// block markup, and the editor can do less with it.
fn is_html_block(rendered: &str) -> bool {
    rendered.contains("<!-- wp:html")
}
