//! HTML as tokens, and what slotpress knows about its elements.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use html5gum::{
    DefaultEmitter, Emitter, ForwardingEmitter, HtmlString, Span, StartTag, Token as Raw, Tokenizer,
};

pub type Attributes = BTreeMap<String, String>;

/// A piece of HTML, with names in lower case and entities decoded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Start { name: String, attributes: Attributes, self_closing: bool },
    End(String),
    Text(String),
    Comment(String),
}

/// Splits HTML as a browser does. A tag that never ends is kept as text, where a browser would drop it.
pub fn tokens(html: &str) -> Vec<(Token, Range<usize>)> {
    // Most titles have no markup, and the tokenizer is slow to start.
    if !html.is_empty() && !html.contains(['<', '&', '\r', '\0', '\u{feff}']) {
        return vec![(Token::Text(html.to_owned()), 0..html.len())];
    }
    let mut emitter = DefaultEmitter::new_with_span();
    emitter.naively_switch_states(true);
    let mut found = Vec::new();
    let mut text = String::new();
    let mut at = 0;
    for Ok(raw) in Tokenizer::new_with_emitter(html, Forgiving(emitter)) {
        match own(raw) {
            (Token::Text(more), _) if text.is_empty() => text = more,
            (Token::Text(more), _) => text += &more,
            (token, span) => {
                let start = html.floor_char_boundary(span.start).max(at);
                found.extend((!text.is_empty()).then(|| (Token::Text(std::mem::take(&mut text)), at..start)));
                at = html.floor_char_boundary(span.end).max(start);
                found.push((token, start..at));
            }
        }
    }
    if html[at..].contains('<') {
        text = super::plain(&html[at..].replace('<', "&lt;"));
    }
    found.extend((!text.is_empty()).then_some((Token::Text(text), at..html.len())));
    found
}

/// Looking for parse errors would double the tokenizer's time.
struct Forgiving(DefaultEmitter<usize>);

impl ForwardingEmitter for Forgiving {
    type Token = Raw<usize>;

    fn inner(&mut self) -> &mut impl Emitter<Token = Self::Token> {
        &mut self.0
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }
}

fn own(raw: Raw<usize>) -> (Token, Span<usize>) {
    let string = |bytes: HtmlString| {
        String::from_utf8(bytes.0)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    };
    match raw {
        Raw::StartTag(StartTag { name, attributes, self_closing, span }) => {
            let attributes =
                attributes.into_iter().map(|(key, value)| (string(key), string(value.value))).collect();
            (Token::Start { name: string(name), attributes, self_closing }, span)
        }
        Raw::EndTag(tag) => (Token::End(string(tag.name)), tag.span),
        Raw::String(text) => (Token::Text(string(text.value)), text.span),
        Raw::Comment(comment) => (Token::Comment(string(comment.value)), comment.span),
        Raw::Doctype(doctype) => (Token::Comment(string(doctype.name)), doctype.span),
        Raw::ProcessingInstruction(it) => {
            (Token::Comment(string(it.target) + " " + &string(it.data)), it.span)
        }
        Raw::Error(error) => (Token::Text(String::new()), error.span),
    }
}

/// How deep lists, quotes, emphasis and HTML elements may nest.
pub const MAX_DEPTH: usize = 100;

/// The elements that wait for their end tags, each with a number of the caller's choosing.
#[derive(Default)]
pub struct Nesting {
    open: Vec<(String, usize)>,
    /// The number of the first element past [`MAX_DEPTH`].
    pub too_deep: Option<usize>,
}

impl Nesting {
    pub fn start(&mut self, name: &str, self_closing: bool, number: usize) {
        let ends_by_itself = listed("p li dd dt tr td th thead tbody tfoot option optgroup", name);
        if is_void(name) || ends_by_itself || self_closing && !is_block(name) {
            return;
        }
        if self.open.len() < MAX_DEPTH {
            self.open.push((name.to_owned(), number));
        } else {
            self.too_deep.get_or_insert(number);
        }
    }

    /// The number of the element that this end tag closes.
    pub fn end(&mut self, name: &str) -> Option<usize> {
        let depth = self.open.iter().rposition(|(open, _)| open == name)?;
        self.open.drain(depth..).next().map(|(_, number)| number)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.open.iter().map(|(name, _)| name.as_str())
    }
}

/// Whether it is safe to build a document of this: parsers take quadratic time over deep nesting.
pub fn is_shallow(html: &str) -> bool {
    let mut open = Nesting::default();
    for (token, _) in tokens(html) {
        match token {
            Token::Start { name, self_closing, .. } => open.start(&name, self_closing, 0),
            Token::End(name) => _ = open.end(&name),
            _ => {}
        }
    }
    open.too_deep.is_none()
}

/// The characters that WordPress's filter drops. None of them shows.
fn is_control(c: char) -> bool {
    c < ' ' && !matches!(c, '\t' | '\n' | '\r')
}

pub fn without_controls(text: &str) -> Cow<'_, str> {
    // Without an early exit, the search compiles to vector instructions.
    if text.bytes().fold(false, |found, byte| found | is_control(byte.into())) {
        text.replace(is_control, "").into()
    } else {
        text.into()
    }
}

/// The attributes whose value can name a file of the repository.
pub const ADDRESSES: [&str; 3] = ["href", "poster", "src"];

pub fn is_void(name: &str) -> bool {
    listed("area base br col embed hr img input link meta param source track wbr", name)
}

/// Elements that cannot stand in a paragraph, and around which blank space does not show.
pub fn is_block(name: &str) -> bool {
    const NAMES: &str = "p li ul ol h1 h2 h3 h4 h5 h6 div td tr th pre figure figcaption blockquote address article \
        aside caption center col colgroup dd details dialog dir dl dt fieldset footer form header hgroup hr legend \
        main menu nav search section summary table tbody tfoot thead";
    listed(NAMES, name)
}

/// Elements whose content is not HTML.
pub fn is_raw_text(name: &str) -> bool {
    listed("script style iframe noscript noembed xmp", name)
}

/// Elements whose content is shown or run exactly as typed.
pub fn is_code(name: &str) -> bool {
    listed("code pre kbd samp tt textarea script style", name)
}

/// Elements that hold another language's elements.
pub fn is_foreign(name: &str) -> bool {
    matches!(name, "svg" | "math")
}

/// Whether a post's body can hold this element. Anything else in angle brackets is prose, such as `Vec<T>`.
pub fn is_known(name: &str) -> bool {
    const INLINE: &str = "a em strong span abbr acronym audio b bdi bdo big button canvas cite data datalist del dfn \
        font i iframe ins label map mark meter noscript object optgroup option output picture progress q rb rp rt \
        rtc ruby s select small strike sub sup time u var video";
    listed(INLINE, name) || is_block(name) || is_void(name) || is_code(name) || is_foreign(name)
}

/// Elements that no release of WordPress lets through for users without `unfiltered_html`.
pub fn is_filtered(name: &str) -> bool {
    const NAMES: &str = "base canvas center datalist embed form iframe input link meta noscript optgroup option \
        output param picture script select source style svg";
    listed(NAMES, name)
}

fn listed(names: &str, name: &str) -> bool {
    names.contains(name) && names.split(' ').any(|listed| listed == name)
}
