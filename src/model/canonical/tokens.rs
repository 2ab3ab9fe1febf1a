//! FROZEN, like the rest of [`canonical`](super): HTML as a flat list of tokens, read by `html5gum`.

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

/// Splits HTML as a browser does, and gives each token's bytes in `html`. A tag that never ends is kept as
/// text, where a browser would drop it.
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
        text = unfinished_tag_as_text(&html[at..]);
    }
    found.extend((!text.is_empty()).then_some((Token::Text(text), at..html.len())));
    found
}

/// Decodes the end of some HTML as text, although it has a `<` that starts a tag.
fn unfinished_tag_as_text(rest: &str) -> String {
    let text = |(token, _)| if let Token::Text(text) = token { Some(text) } else { None };
    tokens(&rest.replace('<', "&lt;")).into_iter().filter_map(text).collect()
}

/// The library's emitter with parse errors turned off: looking for them would double the tokenizer's time.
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

/// Converts a token of the library to ours. Doctypes and processing instructions count as comments.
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

/// The characters that WordPress's filter drops. None of them shows.
fn is_control(c: char) -> bool {
    c < ' ' && !matches!(c, '\t' | '\n' | '\r')
}

/// `text` without the control characters that WordPress's HTML filter drops.
pub fn without_controls(text: &str) -> Cow<'_, str> {
    // Without an early exit, the search compiles to vector instructions.
    if text.bytes().fold(false, |found, byte| found | is_control(byte.into())) {
        text.replace(is_control, "").into()
    } else {
        text.into()
    }
}
