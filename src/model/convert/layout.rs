//! Converts the blocks that HTML alone does not describe: galleries, columns, buttons, callouts and media.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::converter::Converter;
use super::piece::Piece;
use super::unchecked::Escapes;
use crate::model::render::dialect::contents;
use crate::model::render::{delimiter, pattern};

/// How deep such blocks may nest. A deeper one stays block markup.
const MAX_DEPTH: usize = 8;

/// Unchecked Markdown for the piece; `None` if it is not one such block.
pub fn markdown(piece: &Piece, escapes: Escapes, converter: &Converter) -> Option<String> {
    Speller { escapes, converter }.block(&piece.verbatim, 0)
}

pub fn is_contents(piece: &Piece) -> bool {
    delimiter::all(&piece.verbatim)
        .next()
        .is_some_and(|it| it.name == "list" && it.json.contains(contents::CLASS))
}

struct Speller<'a> {
    escapes: Escapes,
    converter: &'a Converter<'a>,
}

impl Speller<'_> {
    fn block(&self, markup: &str, depth: usize) -> Option<String> {
        let opener = delimiter::all(markup).next().filter(|_| depth < MAX_DEPTH)?;
        let settings: Value = serde_json::from_str(opener.json).unwrap_or_default();
        let inside = || markup.get(opener.span.end..delimiter::all(markup).last()?.span.start).map(str::trim);
        let each = |spell: &dyn Fn(&str) -> Option<String>| -> Option<Vec<String>> {
            inner_blocks(inside()?).into_iter().map(spell).collect()
        };
        let nested = |inner: &str| Some(self.inner(inner, depth));
        match opener.name {
            "gallery" => {
                let columns = settings["columns"].as_u64().map(|count| format!(" {{columns={count}}}"));
                Some(fenced(
                    "gallery",
                    columns,
                    &each(&|image| self.unchecked(Piece::block(image.into())))?.join("\n"),
                ))
            }
            "buttons" => Some(fenced("buttons", None, &each(&|button| self.button(button))?.join("\n"))),
            "columns" => Some(fenced("columns", None, &each(&nested)?.join("\n"))),
            "column" => {
                let width = settings["width"].as_str().map(|width| format!(" {{width={width}}}"));
                Some(fenced("column", width, &each(&nested)?.join("\n\n")))
            }
            "quote" => {
                let kind = settings["className"].as_str()?.strip_prefix("markdown-alert markdown-alert-")?;
                self.callout(kind, inside()?, depth)
            }
            "video" | "audio" => self.player(inside()?),
            "embed" => settings["url"].as_str().map(str::to_owned),
            "shortcode" => inside().map(str::to_owned),
            _ => None,
        }
    }

    /// One block inside another, as Markdown if it can be.
    fn inner(&self, markup: &str, depth: usize) -> String {
        let piece = Piece::block(markup.to_owned());
        let holds_blocks = |it: delimiter::Delimiter| {
            ["columns", "column"].contains(&it.name) || it.json.contains("markdown-alert")
        };
        // A container is checked with the outermost one, or the work would double at each level.
        let markdown = match delimiter::all(markup).next().is_some_and(holds_blocks) {
            true => self.block(markup, depth + 1),
            false => self.converter.markdown(&piece),
        };
        markdown.unwrap_or(piece.verbatim)
    }

    fn unchecked(&self, piece: Piece) -> Option<String> {
        self.converter.plain_markdown(&piece, self.escapes)
    }

    fn paragraph(&self, html: &str) -> Option<String> {
        self.unchecked(Piece::wrapped("paragraph", &format!("<p>{html}</p>")))
    }

    fn button(&self, markup: &str) -> Option<String> {
        static LINK: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"(?s)<a\b[^<>]*?( href="[^"]*")[^<>]*>(.*)</a>"#));
        let (_, [href, words]) = LINK.captures(markup)?.extract();
        self.paragraph(&format!("<a{href}>{words}</a>"))
    }

    /// The first block of a callout is its title, in bold.
    fn callout(&self, kind: &str, html: &str, depth: usize) -> Option<String> {
        let blocks = inner_blocks(html);
        let (title, content) = blocks.split_first()?;
        let marker =
            match self.paragraph(title.split_once("<p><strong>")?.1.rsplit_once("</strong></p>")?.0)? {
                title if title.eq_ignore_ascii_case(kind) => format!("[!{}]", kind.to_uppercase()),
                title => format!("[!{kind}] {title}"),
            };
        let content = Vec::from_iter(content.iter().map(|block| self.inner(block, depth)));
        let text = format!("{marker}\n{}", content.join("\n\n"));
        let quoted = |line: &str| if line.is_empty() { ">".into() } else { format!("> {line}") };
        Some(Vec::from_iter(text.lines().map(quoted)).join("\n"))
    }

    /// A video or a sound is written as an image, with its caption as the alt text.
    fn player(&self, html: &str) -> Option<String> {
        static PLAYER: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"( src="[^"]*")[^<>]*></\w+>(?:<figcaption[^<>]*>([^<>]*))?"#));
        let found = PLAYER.captures(html)?;
        let caption = found.get(2).map_or("", |caption| caption.as_str()).replace('"', "&quot;");
        self.paragraph(&format!("<img{} alt=\"{caption}\">", &found[1]))
    }
}

fn inner_blocks(html: &str) -> Vec<&str> {
    let mut blocks = delimiter::complete_blocks(html);
    blocks.dedup_by(|inner, outer| inner.start < outer.end);
    blocks.into_iter().map(|span| &html[span]).collect()
}

/// The fence is longer than any inside it.
fn fenced(name: &str, attributes: Option<String>, content: &str) -> String {
    let longest = content.lines().map(|line| line.len() - line.trim_start_matches(':').len()).max();
    let fence = ":".repeat(longest.unwrap_or_default().max(2) + 1);
    format!("{fence} {name}{}\n{content}\n{fence}", attributes.unwrap_or_default())
}
