//! Bare addresses in prose: links, or an embed for a video on a line of its own.

use linkify::{LinkFinder, LinkKind};
use serde_json::{Value, json};
use url::Url;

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

/// The attributes and HTML of an embed block, if `text` is just the address of a video.
pub fn video(text: &str) -> Option<(Value, String)> {
    let is_lone_url =
        text.starts_with("http") && !text.contains(|c: char| c.is_whitespace() || "<>\"[".contains(c));
    let provider = provider(&is_lone_url.then(|| Url::parse(text))?.ok()?)?;
    let json = json!({"url": text, "type": "video", "providerNameSlug": provider, "responsive": true});
    Some((
        json,
        embed_figure(text, &format!(" is-type-video is-provider-{provider} wp-block-embed-{provider}")),
    ))
}

/// The HTML of an embed block. `classes` is empty, or starts with a space.
pub fn embed_figure(url: &str, classes: &str) -> String {
    let wrapper = format!("<div class=\"wp-block-embed__wrapper\">\n{}\n</div>", escape::prose(url));
    format!("<figure class=\"wp-block-embed{classes}\">{wrapper}</figure>")
}

/// WordPress's name for the host of a video. Only pages of videos count: a channel or a profile stays a link.
fn provider(url: &Url) -> Option<&'static str> {
    let host = url.host_str()?.trim_start_matches("www.").trim_start_matches("m.");
    let path = url.path();
    let under = |folders: &[&str]| folders.iter().any(|folder| path.starts_with(folder));
    match host {
        "youtube.com" if under(&["/watch", "/playlist", "/shorts/", "/live/"]) => Some("youtube"),
        "youtu.be" if path != "/" => Some("youtube"),
        "vimeo.com" if path.split('/').any(|part| part.parse::<u64>().is_ok()) => Some("vimeo"),
        "dailymotion.com" if under(&["/video/"]) => Some("dailymotion"),
        "dai.ly" if path != "/" => Some("dailymotion"),
        "ted.com" if under(&["/talks/"]) => Some("ted"),
        "tiktok.com" if path.contains("/video/") => Some("tiktok"),
        "videopress.com" if under(&["/v/"]) => Some("videopress"),
        "wordpress.tv" if under(&["/20"]) => Some("wordpress-tv"),
        _ => None,
    }
}
