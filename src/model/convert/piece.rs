//! Cuts a post's HTML into top-level pieces, each of which is converted or kept on its own.

use serde_json::{Map, Value, json};

use super::classic::{self, LineEnds};
use super::simple::{HeadingIds, simple};
use crate::model::render::delimiter::{self, Delimiter};
use crate::model::render::source::Span;

/// One top-level block, or one chunk of classic content.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Block markup that shows this piece, for when Markdown cannot.
    pub verbatim: String,
    /// The HTML that Markdown would have to show. `None` if Markdown would lose something: an embed, or a
    /// block's settings.
    pub html: Option<String>,
}

impl Piece {
    /// The piece for some complete block markup.
    pub fn block(markup: String) -> Self {
        let is_plain = delimiter::all(&markup).all(|delimiter| is_plain(&delimiter));
        let html = (is_plain && !classic::has_embed(&markup)).then(|| markup.clone());
        Self { verbatim: without_conflict_markers(&markup), html }
    }

    /// The piece for `html` inside a block called `name`.
    pub fn wrapped(name: &str, html: &str) -> Self {
        Self::block(delimiter::wrap(name, json!({}), html))
    }

    /// What pieces are aligned by. Those that show the same have the same key.
    pub fn key(&self) -> String {
        simple(self.html.as_ref().unwrap_or(&self.verbatim), HeadingIds::Dropped)
    }

    /// Joins neighbouring pieces into one.
    pub fn joined(pieces: &[Self]) -> Self {
        let verbatim: Vec<&str> = pieces.iter().map(|piece| piece.verbatim.as_str()).collect();
        Self {
            verbatim: verbatim.join("\n\n"),
            html: pieces.iter().map(|piece| piece.html.as_deref()).collect(),
        }
    }
}

/// Escapes lines that look like git's conflict markers, the only text that `scan` refuses in block markup.
pub fn without_conflict_markers(markup: &str) -> String {
    markup.replace("\n<<<<<<<", "\n&lt;<<<<<<")
}

pub fn split(html: &str) -> Vec<Piece> {
    located(html, LineEnds::of(html)).into_iter().map(|(_, piece)| piece).collect()
}

/// The pieces of `html`, each with its place there.
pub fn located(html: &str, line_ends: LineEnds) -> Vec<(Span, Piece)> {
    let between = |span: Span| {
        let mut text = html[span.clone()].to_owned();
        for stray in delimiter::all(&html[span.clone()]) {
            text.replace_range(stray.span.clone(), &"\n".repeat(stray.span.len()));
        }
        let pieces = classic::pieces(&text, line_ends).into_iter();
        pieces.map(move |(at, piece)| (span.start + at.start..span.start + at.end, piece))
    };
    let mut pieces = Vec::new();
    let mut at = 0;
    for block in delimiter::complete_blocks(html) {
        if block.start >= at {
            pieces.extend(between(at..block.start));
            at = block.end;
            pieces.push((block.clone(), Piece::block(html[block].to_owned())));
        }
    }
    pieces.extend(between(at..html.len()));
    pieces
}

/// Whether Markdown has this kind of block, and every attribute of the block also shows in its HTML.
fn is_plain(Delimiter { name, json, .. }: &Delimiter) -> bool {
    let shown_in_html: &[&str] = match *name {
        "paragraph" | "list-item" | "quote" | "code" | "more" | "nextpage" => &["className"],
        "heading" => &["className", "level", "anchor"],
        "list" => &["className", "ordered", "start"],
        "table" => &["hasFixedLayout"],
        "separator" => &["opacity"],
        "image" => &["id", "sizeSlug", "linkDestination", "align"],
        "gallery" => &["columns", "linkTo"],
        "column" => &["width"],
        "columns" | "buttons" | "button" => &[],
        _ => return false,
    };
    json.is_empty()
        || serde_json::from_str::<Map<String, Value>>(json)
            .is_ok_and(|attributes| attributes.keys().all(|key| shown_in_html.contains(&key.as_str())))
}
