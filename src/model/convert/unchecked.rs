//! Converts HTML to Markdown without checking the result. `htmd` writes the structure; the text is escaped
//! here.

use std::sync::LazyLock;

use htmd::HtmlToMarkdown;
use htmd::element_handler::{Element, Handlers};
use htmd::options::{BulletListMarker, NestingDepthLimit, Options, TranslationMode};
use regex::{Captures, Regex};

use super::simple::{self, HeadingIds, SHIELDED_BRACKET};
use super::table;
use crate::model::render::html::{self, Attributes, MAX_DEPTH, Token};
use crate::model::render::pattern;
use crate::model::render::{self, ImageClasses, Place, Target};

/// Whether to put backslashes before Markdown's punctuation. `None` is tried first, since most text needs
/// none and reads better without.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Escapes {
    None,
    All,
}

/// Markdown for `html`; `None` if it nests too deeply or `htmd` fails. `destination` gives the path by which
/// a file refers to a link's or an image's target, or `None` to keep the URL.
pub fn unchecked_markdown(
    html: &str,
    escapes: Escapes,
    destination: &dyn Fn(Target) -> Option<String>,
) -> Option<String> {
    let simple = simple::simple(html, HeadingIds::Kept);
    if render::divider(&simple).is_some() {
        return Some(simple);
    }
    let prepared = html::is_shallow(&simple)
        .then(|| prepared_for_htmd(&table::with_header(&simple), escapes, destination))?;
    let markdown: String =
        html_to_markdown(escapes).convert(prepared.as_str()).ok()?.chars().map(revealed).collect();
    let markdown = table::aligned(&markdown, &simple);
    // Spaces at the end of a line matter only in code. The try with `Escapes::All` keeps them.
    let lines =
        markdown.lines().map(|line| if escapes == Escapes::None { line.trim_end_matches(' ') } else { line });
    Some(Vec::from_iter(lines).join("\n").trim_matches([' ', '\n']).to_owned())
}

fn html_to_markdown(escapes: Escapes) -> HtmlToMarkdown {
    let options = Options {
        translation_mode: TranslationMode::Faithful,
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        preformatted_code: true,
        nesting_depth_limit: NestingDepthLimit::Error(MAX_DEPTH),
        ..Options::default()
    };
    let struck = |handlers: &dyn Handlers, element: &Element| {
        Some(format!("~~{}~~", handlers.walk_children_content(element.node, element.context)).into())
    };
    let spelled = |markdown: &'static str| move |_: &dyn Handlers, _: &Element| Some(markdown.into());
    // A backslash makes no break in a heading, in a cell or at the end of a paragraph.
    let line_break = if escapes == Escapes::None { "\\\n" } else { "<br>" };
    HtmlToMarkdown::builder()
        .options(options)
        .add_handler(vec!["s"], struck)
        .add_handler(vec!["hr"], spelled("\n\n---\n\n"))
        .add_handler(vec!["br"], spelled(line_break))
        .build()
}

/// Rewrites simplified HTML so that `htmd` gives our spelling: local paths, `{#id}` after headings, and text
/// that is already escaped.
fn prepared_for_htmd(
    simple: &str,
    escapes: Escapes,
    destination: &dyn Fn(Target) -> Option<String>,
) -> String {
    let mut out = String::new();
    let (mut in_code, mut place) = (false, Place::OutsideLinks);
    let mut heading: Option<(String, String)> = None;
    for (token, span) in html::tokens(simple) {
        match token {
            Token::Start { name, mut attributes, .. } => {
                match name.as_str() {
                    "code" => in_code = true,
                    "a" => {
                        place = Place::InLink;
                        if let Some(href) = attributes.get_mut("href")
                            && let Some(local) = destination(Target::new(href.clone(), None))
                        {
                            *href = local;
                        }
                    }
                    "th" | "td" => _ = attributes.remove("align"),
                    "img" => attributes = image(attributes, destination),
                    _ if simple::is_heading(&name) => {
                        heading = attributes.remove("id").map(|id| (id, String::new()))
                    }
                    _ => {}
                }
                out += &render::start_tag(&name, &attributes);
            }
            Token::End(name) => {
                match name.as_str() {
                    "code" => in_code = false,
                    "a" => place = Place::OutsideLinks,
                    _ => {}
                }
                if let Some((id, words)) = heading.take_if(|_| simple::is_heading(&name))
                    && id != render::slug(&words)
                {
                    out += &hidden(&format!(" {{#{id}}}"));
                }
                out += &simple[span];
            }
            Token::Text(text) => {
                heading.iter_mut().for_each(|(_, words)| *words += &text);
                out += &if in_code {
                    simple[span].to_owned()
                } else {
                    hidden(&markdown_text(&text, &out, escapes, place))
                };
            }
            Token::Comment(_) => out += &simple[span],
        }
    }
    // The last line end of a code block is not part of its code.
    out.replace("</code></pre>", "\n</code></pre>")
}

/// Moves an image's classes to the fragment of its address, and its caption to its title.
fn image(attributes: Attributes, destination: &dyn Fn(Target) -> Option<String>) -> Attributes {
    let is_spellable =
        attributes.keys().all(|key| ["src", "alt", "title", "class", "data-caption"].contains(&key.as_str()));
    let Some(known) = simple::image_classes(&attributes).filter(|_| is_spellable) else { return attributes };
    let mut image = attributes.clone();
    let local = image.get("src").and_then(|url| destination(Target::new(url.clone(), known.id)));
    let classes = ImageClasses { id: known.id.filter(|_| local.is_none()), ..known }.names();
    image.extend(local.map(|path| ("src".to_owned(), path)));
    if let Some(src) = image.get_mut("src").filter(|_| !classes.is_empty()) {
        *src += &format!("#{}", classes.join("."));
    }
    image.remove("class");
    if let Some(caption) = image.remove("data-caption") {
        image.insert("title".to_owned(), caption);
    }
    image
}

/// Escapes one text node for Markdown. `before` is the HTML so far, which shows whether a line starts here.
fn markdown_text(text: &str, before: &str, escapes: Escapes, place: Place) -> String {
    static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"[\\*`~|${^]|%%|==|:[a-z0-9_+-]+:|\b_+|_+\b|<[^ ]|&[#\w]+;|\[(?:[^A-Za-z/]|$)|\]\(")
    });
    static AT_LINE_START: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\d+)([.)](?: |$))|^()([-+#>=:!?])"));
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"()(://)|(\bwww)(\.)|(\w)(@\w)"));
    let mut text = text.to_owned();
    if escapes == Escapes::All {
        let backslashed =
            |c: char| if r"\*`~|${_<&[(^%:=".contains(c) { format!("\\{c}") } else { c.to_string() };
        text = SYNTAX
            .replace_all(&text, |found: &Captures| found[0].chars().map(backslashed).collect::<String>())
            .into_owned();
        if ["<p>", "<li>", "<br>"].iter().any(|tag| before.ends_with(tag)) {
            text = AT_LINE_START.replace(&text, r"$1$3\$2$4").into_owned();
        }
        if place == Place::OutsideLinks {
            text = ADDRESS.replace_all(&text, r"$1$3$5\$2$4$6").into_owned();
        }
    }
    for (mark, task) in [("☑ ", "[x] "), ("☐ ", "[ ] ")] {
        if before.ends_with("<li>") && text.starts_with(mark) {
            text = text.replacen(mark, task, 1);
        }
    }
    text.replace(SHIELDED_BRACKET, r"\[").replace('\u{a0}', "&nbsp;")
}

/// While `htmd` works, punctuation is moved to this private-use plane of Unicode, or it would be escaped a
/// second time. [`hidden`] moves it there, and [`revealed`] back.
const PRIVATE_PLANE: u32 = 0xf_0000;

fn hidden(markdown: &str) -> String {
    let hide = |c: char| {
        char::from_u32(PRIVATE_PLANE + u32::from(c)).filter(|_| c.is_ascii_punctuation()).unwrap_or(c)
    };
    markdown.chars().map(hide).collect()
}

fn revealed(c: char) -> char {
    u32::from(c)
        .checked_sub(PRIVATE_PLANE)
        .and_then(char::from_u32)
        .filter(char::is_ascii_punctuation)
        .unwrap_or(c)
}
