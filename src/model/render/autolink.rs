//! Bare addresses in prose, which become links.

use linkify::{LinkFinder, LinkKind};

use super::escape;

/// Prose as HTML, with its URLs and mail addresses linked, except those that are a shortcode's arguments.
pub fn linked(prose: &str) -> String {
    if !["://", "www.", "@"].iter().any(|sign| prose.contains(sign)) {
        return escape::prose(prose);
    }
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(false);
    let mut html = String::new();
    let mut in_brackets = false;
    // Text in Chinese or Japanese has no spaces, so its punctuation ends an address.
    for clause in prose.split_inclusive(is_wide_punctuation) {
        let words = clause.trim_end_matches(is_wide_punctuation);
        for span in finder.spans(words) {
            let (before, found, after) = (&words[..span.start()], span.as_str(), &words[span.end()..]);
            let is_argument = in_brackets && before.ends_with(['=', '"', '\''])
                || before.trim_end().ends_with(']')
                    && (found.contains("[/") || after.trim_start().starts_with("[/"));
            match span.kind().and_then(|kind| destination(found, kind)).filter(|_| !is_argument) {
                Some(url) => {
                    html += &format!("<a href=\"{}\">{}</a>", escape::address(&url), escape::prose(found))
                }
                None => html += &escape::prose(found),
            }
            in_brackets = found.rfind(['[', ']']).map_or(in_brackets, |at| found[at..].starts_with('['));
        }
        html += &clause[words.len()..];
    }
    html
}

fn destination(found: &str, kind: &LinkKind) -> Option<String> {
    match kind {
        LinkKind::Email => Some(format!("mailto:{found}")),
        _ if found.starts_with("www.") => Some(format!("http://{found}")),
        _ => {
            let scheme = found.split_once("://")?.0.to_ascii_lowercase();
            matches!(scheme.as_str(), "http" | "https" | "ftp").then(|| found.to_owned())
        }
    }
}

fn is_wide_punctuation(c: char) -> bool {
    matches!(c, '\u{3000}'..='\u{3003}' | '\u{3008}'..='\u{3011}' | '！' | '（' | '）' | '，' | '：' | '；' | '？' | '“' | '”')
}
