//! FROZEN: the canonical form of HTML, which is the same before and after WordPress or its editor respells
//! it.
//!
//! The mark of an HTML field is a hash of this form, and ledgers hold those marks for good. If the output
//! changed for any input, posts that nobody has touched would look edited on the site, and would be held.
//!
//! So nothing in this folder may change its results, and it uses no other part of slotpress: the renderer
//! borrows from it, never the reverse. The tests pin exact output. If an upgrade of `html5gum`, `html-escape`
//! or `serde_json` fails them, keep the old behaviour; do not update the tests.

pub(crate) mod delimiter;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;

use std::collections::BTreeSet;

use html_escape::{decode_html_entities, encode_text};
use serde_json::Value;

use self::delimiter::{Delimiter, Role};
use self::tokens::{Attributes, Token, tokens, without_controls};

/// Inside a block, blank space next to these elements does not show.
const BLOCK_LEVEL: [&str; 25] = [
    "p",
    "li",
    "ul",
    "ol",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "div",
    "figure",
    "figcaption",
    "blockquote",
    "pre",
    "table",
    "thead",
    "tbody",
    "tfoot",
    "tr",
    "th",
    "td",
    "details",
    "summary",
    "hr",
];
const PREFORMATTED: [&str; 2] = ["pre", "textarea"];
/// Elements whose content is not HTML, so that it is copied without escaping.
const UNESCAPED: [&str; 6] = ["script", "style", "iframe", "noscript", "noembed", "xmp"];
const BLANK: [char; 4] = [' ', '\t', '\n', '\r'];

/// The canonical form of `html`. Two texts have the same form if they differ only in ways that WordPress or
/// its editor introduces on saving: entities, order of attributes, blank space that does not show.
pub fn canonical(html: &str) -> String {
    let mut writer = Writer { at_edge: true, ..Writer::default() };
    for (token, span) in tokens(html) {
        match token {
            Token::Text(text) => writer.text(&text),
            Token::Start { name, attributes, .. } => writer.start(&name, attributes),
            Token::End(name) => writer.end(&name),
            Token::Comment(comment) => match delimiter::all(&html[span]).next() {
                Some(delimiter) => writer.delimiter(&delimiter),
                None => writer.comment(&comment),
            },
        }
    }
    writer.out.truncate(writer.out.trim_end_matches(BLANK).len());
    writer.out
}

/// Writes the canonical form, one token at a time.
#[derive(Default)]
struct Writer {
    out: String,
    /// Blank space that is written only if something that shows comes next.
    blank: String,
    /// Whether nothing has shown since the last place where blank space does not count.
    at_edge: bool,
    /// Whether the last thing written opens a block.
    just_opened: bool,
    /// How many blocks are open. Outside blocks, WordPress makes paragraphs and `<br>` of line ends, so blank
    /// space is kept as it is.
    blocks: usize,
    /// How many [`PREFORMATTED`] elements are open.
    preformatted: usize,
    /// Whether the last thing written is the start tag of a [`PREFORMATTED`] element.
    starts_preformatted: bool,
    /// Whether the writer is inside an [`UNESCAPED`] element.
    unescaped: bool,
}

impl Writer {
    fn text(&mut self, text: &str) {
        let text = without_controls(text);
        let text =
            if self.unescaped { text.into_owned() } else { encode_text(&text).replace('\u{a0}', "&nbsp;") };
        if self.unescaped || self.preformatted > 0 {
            // Browsers skip one line break right after the start tag.
            let skips = self.starts_preformatted && !text.starts_with("\n\n");
            return self.show(text.strip_prefix('\n').filter(|_| skips).unwrap_or(&text));
        }
        let words = text.trim_start_matches(BLANK);
        self.blank += &text[..text.len() - words.len()];
        let (words, after) = words.split_at(words.trim_end_matches(BLANK).len());
        if self.blocks > 0 && (words.contains("  ") || words.bytes().any(|byte| byte < b' ')) {
            self.show(&Vec::from_iter(words.split_ascii_whitespace()).join(" "));
        } else if !words.is_empty() {
            self.show(words);
        }
        self.blank += after;
    }

    /// Writes something visible, after the blank space that was waiting for it.
    fn show(&mut self, html: &str) {
        if !self.at_edge && !self.blank.is_empty() {
            self.out += if self.blocks > 0 { " " } else { &self.blank };
        }
        self.blank.clear();
        self.out += html;
        (self.at_edge, self.just_opened, self.starts_preformatted) = (false, false, false);
    }

    fn tag(&mut self, name: &str, tag: &str) {
        let is_edge = self.blocks > 0 && (BLOCK_LEVEL.contains(&name) || name == "br");
        self.at_edge |= is_edge;
        self.show(tag);
        self.at_edge = is_edge;
    }

    fn start(&mut self, name: &str, attributes: Attributes) {
        if name == "br" && self.preformatted > 0 {
            return self.show("\n");
        }
        let attributes: String =
            attributes.into_iter().filter_map(|(key, value)| attribute(&key, value)).collect();
        self.tag(name, &format!("<{name}{attributes}>"));
        self.starts_preformatted = PREFORMATTED.contains(&name);
        self.preformatted += usize::from(self.starts_preformatted);
        self.unescaped = UNESCAPED.contains(&name);
    }

    fn end(&mut self, name: &str) {
        self.tag(name, &format!("</{name}>"));
        self.preformatted = self.preformatted.saturating_sub(PREFORMATTED.contains(&name).into());
        self.unescaped = false;
    }

    /// Writes a comment as WordPress's HTML filter leaves it: each row of dashes cut to one, and `&` escaped.
    fn comment(&mut self, comment: &str) {
        let comment = decode_html_entities(comment);
        let words: Vec<&str> = comment.split('-').filter(|words| !words.is_empty()).collect();
        if !words.is_empty() {
            self.show(&format!("<!--{}-->", encode_text(&words.join("-"))));
        }
    }

    /// Each delimiter gets a line of its own, which keeps diffs readable.
    fn delimiter(&mut self, Delimiter { role, name, json, .. }: &Delimiter) {
        if *role == Role::Closes && self.just_opened {
            self.out.insert(self.out.len() - "-->\n".len(), '/');
        } else {
            if !self.out.is_empty() && !self.out.ends_with('\n') {
                self.out.push('\n');
            }
            self.out += &match role {
                Role::Opens => format!("<!-- wp:{name} {}-->\n", block_attributes(name, json)),
                Role::Whole => format!("<!-- wp:{name} {}/-->\n", block_attributes(name, json)),
                Role::Closes => format!("<!-- /wp:{name} -->\n"),
            };
        }
        self.blocks =
            (self.blocks + usize::from(*role == Role::Opens)).saturating_sub((*role == Role::Closes).into());
        (self.at_edge, self.just_opened, self.preformatted) = (true, *role == Role::Opens, 0);
    }
}

/// One attribute with a space before it, or `None` for an empty `class`, `rel` or `style`.
fn attribute(key: &str, value: String) -> Option<String> {
    let value = match key {
        "class" => sorted_words(&value, is_editors_class),
        "rel" => sorted_words(&value, |word| word == "noopener"),
        "style" => {
            value.split(';').map(str::trim).filter(|rule| !rule.is_empty()).collect::<Vec<_>>().join(";")
        }
        _ => without_controls(&value).into_owned(),
    };
    let says_nothing = value.is_empty() && matches!(key, "class" | "rel" | "style");
    (!says_nothing).then(|| format!(" {key}=\"{}\"", encode_text(&value).replace('"', "&quot;")))
}

/// Classes that the editor adds or drops by itself, depending on its release.
fn is_editors_class(class: &str) -> bool {
    matches!(class, "wp-block-heading" | "wp-block-list" | "wp-has-aspect-ratio")
        || class.starts_with("wp-embed-aspect-")
}

fn sorted_words(words: &str, is_noise: impl Fn(&str) -> bool) -> String {
    let words: BTreeSet<&str> = words.split_ascii_whitespace().filter(|word| !is_noise(word)).collect();
    Vec::from_iter(words).join(" ")
}

/// A delimiter's JSON with sorted keys, and without the defaults that editors add or omit.
fn block_attributes(name: &str, json: &str) -> String {
    let Ok(Value::Object(mut attributes)) = serde_json::from_str(json) else {
        return if json.is_empty() { String::new() } else { format!("{json} ") };
    };
    if let Some(Value::String(classes)) = attributes.get_mut("className") {
        *classes = sorted_words(classes, is_editors_class);
    }
    // Releases differ on whether they write these, and the block's HTML says the same in any case.
    attributes.retain(|key, value| match (name, key.as_str()) {
        (_, "className") => *value != "",
        ("heading", "anchor") | ("table", "hasFixedLayout") => false,
        ("heading", "level") => *value != 2,
        ("list", "ordered") => *value != false,
        _ => true,
    });
    let mut attributes = Value::Object(attributes);
    attributes.as_object_mut().into_iter().flat_map(|object| object.values_mut()).for_each(as_php_writes_it);
    attributes.sort_all_objects();
    delimiter::attributes(&attributes)
}

/// Evens out what a trip through WordPress's PHP changes: entities, `1.0` for `1`, and `{}` for `[]`.
fn as_php_writes_it(value: &mut Value) {
    match value {
        Value::String(text) => *text = decode_html_entities(text).into_owned(),
        Value::Number(number) => {
            if let Some(whole) =
                number.as_f64().filter(|it| number.is_f64() && it.fract() == 0.0 && it.abs() < 1e15)
            {
                *value = (whole as i64).into();
            }
        }
        Value::Object(object) if object.is_empty() => *value = Value::Array(Vec::new()),
        Value::Object(object) => object.values_mut().for_each(as_php_writes_it),
        Value::Array(items) => items.iter_mut().for_each(as_php_writes_it),
        Value::Null | Value::Bool(_) => {}
    }
}
