//! A post's HTML as a row of top-level pieces, each converted or kept on its own.

use serde_json::{Map, Value, json};

use super::classic::{self, LineEnds};
use crate::model::render::delimiter::{self, Delimiter};
use crate::model::render::source::replace;

#[derive(Clone, Debug)]
pub struct Piece {
    /// Block markup that shows this piece, for when Markdown cannot.
    pub verbatim: String,
    /// What Markdown would have to show. Absent when the piece is more than its HTML.
    pub html: Option<String>,
}

impl Piece {
    pub fn block(markup: String) -> Self {
        let is_plain = delimiter::all(&markup).all(|delimiter| is_plain(&delimiter));
        let html = (is_plain && !classic::has_embed(&markup)).then(|| markup.clone());
        Self { verbatim: without_conflict_markers(&markup), html }
    }

    pub fn wrapped(name: &str, html: &str) -> Self {
        Self::block(delimiter::wrap(name, json!({}), html))
    }

    /// Neighbours as one piece.
    pub fn joined(pieces: &[Self]) -> Self {
        let verbatim: Vec<&str> = pieces.iter().map(|piece| piece.verbatim.as_str()).collect();
        Self {
            verbatim: verbatim.join("\n\n"),
            html: pieces.iter().map(|piece| piece.html.as_deref()).collect(),
        }
    }
}

/// The only text that `scan` objects to in block markup.
pub fn without_conflict_markers(markup: &str) -> String {
    markup.replace("\n<<<<<<<", "\n&lt;<<<<<<")
}

pub fn split(html: &str) -> Vec<Piece> {
    let line_ends = if html.contains("<!-- wp:") { LineEnds::Ignored } else { LineEnds::Shown };
    let between = |text: &str| {
        let strays: Vec<_> = delimiter::all(text).map(|stray| stray.span).collect();
        classic::pieces(&replace(text, &strays, |_| "\n\n".to_owned()), line_ends)
    };
    let mut pieces = Vec::new();
    let mut at = 0;
    for block in delimiter::complete_blocks(html) {
        if block.start >= at {
            pieces.extend(between(&html[at..block.start]));
            at = block.end;
            pieces.push(Piece::block(html[block].to_owned()));
        }
    }
    pieces.extend(between(&html[at..]));
    pieces
}

/// Whether the block's HTML says all that there is to say about it.
fn is_plain(Delimiter { name, json, .. }: &Delimiter) -> bool {
    let shown_in_html: &[&str] = match *name {
        "paragraph" | "list-item" | "quote" | "code" | "more" | "nextpage" => &["className"],
        "heading" => &["className", "level", "anchor"],
        "list" => &["className", "ordered", "start"],
        "table" => &["hasFixedLayout"],
        "separator" => &["opacity"],
        "image" => &["id", "sizeSlug", "linkDestination", "align"],
        _ => return false,
    };
    json.is_empty()
        || serde_json::from_str::<Map<String, Value>>(json)
            .is_ok_and(|attributes| attributes.keys().all(|key| shown_in_html.contains(&key.as_str())))
}
