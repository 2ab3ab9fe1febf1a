//! Simplifies HTML to what it shows: no block delimiters, no default classes, one tag for each format.
//!
//! The simplified form is what gets converted to Markdown, and what a conversion is compared by. No hold
//! rests on it, so unlike the canonical form it may change.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::canonical::canonical;
use crate::model::render::html::{self, Attributes, Token};
use crate::model::render::pattern;
use crate::model::render::{self, ImageClasses, delimiter};

/// Stands for a `[` that is written as a character reference, and so starts no shortcode.
pub const SHIELDED_BRACKET: &str = "\u{fdd0}";

const DEFAULT_CLASSES: [&str; 9] = [
    "wp-block-heading",
    "wp-block-list",
    "wp-block-quote",
    "wp-block-code",
    "wp-block-separator",
    "has-alpha-channel-opacity",
    "has-css-opacity",
    "has-fixed-layout",
    "alignnone",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HeadingIds {
    Kept,
    Dropped,
}

/// Whether `rendered` shows what `site` shows. A heading may gain an id, but not lose or change one.
pub fn shows_the_same(site: &str, rendered: &str) -> bool {
    let ids = if has_heading_id(site) { HeadingIds::Kept } else { HeadingIds::Dropped };
    simple(site, ids) == simple(rendered, ids)
}

pub fn has_heading_id(html: &str) -> bool {
    static HEADING_WITH_ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<h[1-6]\s(?:[^<>]*\s)?id\s*="));
    HEADING_WITH_ID.is_match(html)
}

/// The simplified form of `html`.
pub fn simple(html: &str, ids: HeadingIds) -> String {
    static BRACKET: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)&(?:#0*91|#x0*5b|lbrack|lsqb);"));
    static LEADING_BLANK: LazyLock<Regex> = LazyLock::new(|| pattern("((?:<(?:em|strong|s)>)+)([ \n]+)"));
    static TRAILING_BLANK: LazyLock<Regex> = LazyLock::new(|| pattern("([ \n]+)((?:</(?:em|strong|s)>)+)"));
    let html = BRACKET.replace_all(html, SHIELDED_BRACKET);
    let mut tokens: Vec<Token> = Vec::new();
    for (token, span) in html::tokens(&html) {
        if !matches!(token, Token::Comment(_)) || delimiter::all(&html[span]).next().is_none() {
            tokens.push(without_defaults(token, ids));
        }
    }
    let html = written(&without_wrappers(&tokens));
    let html = TRAILING_BLANK.replace_all(&LEADING_BLANK.replace_all(&html, "$2$1"), "$2$1").into_owned();
    // Inside a block, `canonical` drops the blank space that does not show.
    let html = canonical(&format!("<!-- wp:html -->{html}"));
    html.split_once('\n').map_or("", |(_, html)| html).to_owned()
}

fn without_defaults(token: Token, ids: HeadingIds) -> Token {
    let usual = |name: String| match name.as_str() {
        "b" => "strong".to_owned(),
        "i" => "em".to_owned(),
        "strike" => "s".to_owned(),
        _ => name,
    };
    match token {
        Token::End(name) => Token::End(usual(name)),
        Token::Start { name, mut attributes, self_closing } => {
            let side = attributes.remove("data-align");
            let side_class = side.as_ref().map(|side| format!("has-text-align-{side}"));
            keep_classes(&mut attributes, |class| {
                !DEFAULT_CLASSES.contains(&class) && Some(class) != side_class.as_deref()
            });
            attributes.extend(side.map(|side| ("align".to_owned(), side)));
            if ids == HeadingIds::Dropped && is_heading(&name) {
                attributes.remove("id");
            }
            if name == "a" && attributes.contains_key("data-type") {
                // The editor's note of what its search found. Only the editor reads it.
                attributes.retain(|key, _| key != "data-type" && key != "data-id");
            }
            if name == "img" {
                without_natural_size(&mut attributes);
            }
            Token::Start { name: usual(name), attributes, self_closing }
        }
        other => other,
    }
}

pub fn is_heading(name: &str) -> bool {
    matches!(name.as_bytes(), [b'h', b'1'..=b'6'])
}

fn keep_classes(attributes: &mut Attributes, keep: impl Fn(&str) -> bool) {
    let classes = attributes.remove("class").unwrap_or_default();
    let kept: Vec<&str> = classes.split_whitespace().filter(|class| keep(class)).collect();
    attributes.extend((!kept.is_empty()).then(|| ("class".to_owned(), kept.join(" "))));
}

/// Drops what an image's attributes only repeat: a width and height that its file name or its size has too.
fn without_natural_size(image: &mut Attributes) {
    // The classic editor takes the size's class off an image that is resized.
    let is_named = image_classes(image).is_some_and(|classes| classes.id.is_some() && classes.size.is_some());
    if let (Some(src), Some(width), Some(height)) =
        (image.get("src"), image.get("width"), image.get("height"))
        && (is_named || src.contains(&format!("-{width}x{height}.")))
    {
        image.retain(|key, _| key != "width" && key != "height");
    }
    image.entry("alt".to_owned()).or_default();
    // The renderer adds this class by default, so it is no difference.
    keep_classes(image, |class| class != "size-full");
}

fn start(name: &str, attributes: Attributes) -> Token {
    Token::Start { name: name.to_owned(), attributes, self_closing: false }
}

/// The attributes of a start tag with this name.
fn tag<'t>(token: &'t Token, wanted: &str) -> Option<&'t Attributes> {
    if let Token::Start { name, attributes, .. } = token {
        (name == wanted).then_some(attributes)
    } else {
        None
    }
}

/// The classes of a start tag with this name and no other attribute.
fn classes<'t>(token: &'t Token, name: &str) -> Option<&'t str> {
    tag(token, name).filter(|attributes| attributes.len() == 1)?.get("class").map(String::as_str)
}

fn is_end(token: &Token, wanted: &str) -> bool {
    matches!(token, Token::End(name) if name == wanted)
}

/// Rewrites the figures and code of blocks as classic HTML has them.
fn without_wrappers(mut tokens: &[Token]) -> Vec<Token> {
    let mut out = Vec::new();
    let mut in_table = false;
    while let [first, rest @ ..] = tokens {
        tokens = rest;
        if let Some((paragraph, rest)) = image_block(first, rest) {
            out.extend(paragraph);
            tokens = rest;
        } else if classes(first, "figure") == Some("wp-block-table") {
            in_table = true;
        } else if in_table && is_end(first, "figure") {
            in_table = false;
        } else if let (Some(language), [code, rest @ ..]) = (classes(first, "pre"), rest)
            && tag(code, "code").is_some_and(Attributes::is_empty)
        {
            out.extend([
                start("pre", Attributes::new()),
                start("code", [("class".to_owned(), language.to_owned())].into()),
            ]);
            tokens = rest;
        } else {
            out.push(first.clone());
        }
    }
    out
}

/// An image block as a paragraph, with its classes on the image and its caption as `data-caption`.
fn image_block<'t>(figure: &Token, rest: &'t [Token]) -> Option<(Vec<Token>, &'t [Token])> {
    let figure = classes(figure, "figure").filter(|classes| classes.contains("wp-block-image"))?;
    // The longest is a link, the image, the link's end, and a caption's start, text and end.
    let length = rest.iter().take(7).position(|token| is_end(token, "figure"))?;
    let (content, caption) = match &rest[..length] {
        [content @ .., open, Token::Text(caption), close]
            if tag(open, "figcaption").is_some() && is_end(close, "figcaption") =>
        {
            (content, Some(caption))
        }
        content => (content, None),
    };
    let at = content.iter().position(|token| tag(token, "img").is_some())?;
    let mut image = tag(&content[at], "img")?.clone();
    *image.entry("class".to_owned()).or_default() += &format!(" {figure}");
    keep_classes(&mut image, |class| !matches!(class, "wp-block-image" | "size-full"));
    image.extend(caption.map(|caption| ("data-caption".to_owned(), caption.clone())));
    let (open, close) = (start("p", Attributes::new()), Token::End("p".to_owned()));
    Some((
        [&[open], &content[..at], &[start("img", image)], &content[at + 1..], &[close]].concat(),
        &rest[length + 1..],
    ))
}

/// What the classes of an image say; `None` if it has a class that Markdown cannot spell.
pub fn image_classes(image: &Attributes) -> Option<ImageClasses<'_>> {
    image
        .get("class")
        .map_or("", String::as_str)
        .split_whitespace()
        .try_fold(ImageClasses::default(), ImageClasses::with)
}

/// Writes tokens out as HTML, keeping a bracket shielded only where it could start a shortcode.
fn written(tokens: &[Token]) -> String {
    static NO_SHORTCODE: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!("{SHIELDED_BRACKET}([^A-Za-z]|$)")));
    static DOUBLED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[(\[[A-Za-z][^\[\]]*\]\])"));
    let mut in_code = false;
    let pieces = tokens.iter().map(|token| match token {
        Token::Start { name, attributes, .. } => {
            in_code |= name == "code";
            render::start_tag(name, attributes).replace(SHIELDED_BRACKET, "[")
        }
        Token::End(name) => {
            in_code &= name != "code";
            format!("</{name}>")
        }
        Token::Comment(comment) => format!("<!--{comment}-->"),
        // Markdown's code never runs a shortcode. Only `[[name]]`, which may show as `[name]`, must not be lost.
        Token::Text(text) if in_code => {
            html_escape::encode_text(&DOUBLED.replace_all(text, "\u{fdd1}$1").replace(SHIELDED_BRACKET, "["))
                .into_owned()
        }
        Token::Text(text) => html_escape::encode_text(&NO_SHORTCODE.replace_all(text, "[$1")).into_owned(),
    });
    pieces.collect()
}
