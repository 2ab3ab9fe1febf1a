//! Escapes text so that readers see it as typed, although WordPress runs shortcodes, makes embeds and curls
//! quotes when it shows a post.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::html::{self, Attributes, Token};
use super::pattern;

/// The character references that keep WordPress from acting on text. Balancing HTML must not decode them.
pub const SHIELDS: [&str; 11] =
    ["&#91;", "&#47;", "&#39;", "&#45;", "&#34;", "&#40;", "&#46;", "&#56;", "&#58;", "&#59;", "&#120;"];

/// HTML that shows exactly this text, for titles, excerpts and names.
pub fn text(plain: &str) -> String {
    without_embeds(&prose(plain).replace('[', "&#91;"))
}

/// The text that this HTML shows: the inverse of [`text`].
pub fn plain(html: &str) -> String {
    let texts = html::tokens(html).into_iter().filter_map(|(token, _)| match token {
        Token::Text(text) => Some(text),
        Token::Start { name, .. } if name == "br" => Some(" ".to_owned()),
        _ => None,
    });
    texts.collect()
}

/// Escapes running text, in which shortcodes still run. Control characters go, as WordPress would drop them.
pub fn prose(text: &str) -> String {
    html_escape::encode_text(&html::without_controls(text)).into_owned()
}

/// Escapes each URL that has a line to itself: WordPress would make an embed of it, even in code.
pub fn without_embeds(escaped: &str) -> String {
    if !escaped.contains("://") {
        return escaped.to_owned();
    }
    let line = |line: &str| {
        let is_url =
            |(scheme, _): (&str, _)| ["http", "https"].iter().any(|it| scheme.eq_ignore_ascii_case(it));
        let is_lone_url = line.trim().split_once("://").is_some_and(is_url) && !line.trim().contains(' ');
        if is_lone_url { line.replacen("://", ":&#47;&#47;", 1) } else { line.to_owned() }
    };
    escaped.split_inclusive('\n').map(line).collect()
}

/// Escapes TeX, which must also be kept from WordPress's curly quotes, dashes, ellipses, `×` and smilies.
pub fn tex(typed: &str) -> String {
    static RESPELLED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"['"]|\s?--+|\.\.\.+|\s[-:;]|\s8[-)O]|\s\(tm|\d[.,]*x"#));
    let shield =
        |c: char| if "'\"-.:;8(x".contains(c) { format!("&#{};", u32::from(c)) } else { c.to_string() };
    RESPELLED
        .replace_all(&text(typed), |found: &Captures| found[0].chars().map(shield).collect::<String>())
        .into_owned()
}

/// A shortcode as typed, but for what would break the block around it.
pub fn shortcode(typed: &str) -> String {
    static DELIMITER: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(!--\s*/?wp:)"));
    DELIMITER.replace_all(&html::without_controls(typed), "&lt;$1").into_owned()
}

/// Makes alt text or a title safe from shortcodes. Newer WordPress decodes an author's attributes, which
/// undoes escaping, so an invisible word joiner parts each bracket from the name after it.
pub fn label(text: &str) -> String {
    let mut label = String::with_capacity(text.len());
    for c in text.chars() {
        if label.ends_with('[') && c.is_ascii_alphabetic() {
            label.push('\u{2060}');
        }
        label.push(c);
    }
    label
}

/// The value of an attribute in double quotes.
pub fn attribute(value: &str) -> String {
    prose(value).replace('"', "&quot;").replace('[', "&#91;")
}

/// A Markdown destination as the value of `href` or `src`.
pub fn address(url: &str) -> String {
    let unsafe_in_urls = [(" ", "%20"), ("\"", "%22"), ("<", "%3C"), (">", "%3E"), ("\\", "%5C")];
    let url = unsafe_in_urls.iter().fold(url.to_owned(), |url, (from, to)| url.replace(from, to));
    // WordPress's filter takes all before a colon for a scheme, so that `#note:1` would become `1`.
    let is_scheme = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let is_relative = url.split_once(':').is_some_and(|(before, _)| !is_scheme(before));
    attribute(&if is_relative && !url.starts_with("//") { url.replace(':', "%3A") } else { url })
}

pub fn start_tag(name: &str, attributes: &Attributes) -> String {
    let attributes: String =
        attributes.iter().map(|(key, value)| format!(" {key}=\"{}\"", attribute(value))).collect();
    format!("<{name}{attributes}>")
}

/// An attribute with a space before it, or nothing if it has no value.
pub fn optional_attribute(key: &str, value: &str) -> String {
    if value.is_empty() { String::new() } else { format!(" {key}=\"{}\"", attribute(value)) }
}
