//! Video, audio and embeds: what a URL on a line of its own, or image syntax, can stand for besides an image.

use std::sync::LazyLock;

use regex::RegexSet;
use serde_json::{Value, json};

use super::escape;
use crate::support::path::extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Image,
    Video,
    Audio,
}

impl Kind {
    /// What a browser can show of the file at this path or URL.
    pub fn of_file(address: &str) -> Option<Self> {
        match extension(address.split(['?', '#']).next().unwrap_or_default()).as_str() {
            "png" | "jpg" | "jpeg" | "gif" | "webp" | "avif" | "svg" | "bmp" | "heic" | "ico" => {
                Some(Self::Image)
            }
            "mp4" | "m4v" | "webm" | "ogv" | "mov" => Some(Self::Video),
            "mp3" | "m4a" | "ogg" | "oga" | "wav" | "flac" | "opus" | "aac" => Some(Self::Audio),
            _ => None,
        }
    }

    /// The name of the element that plays it, which is also that of its block.
    pub fn player(self) -> Option<&'static str> {
        match self {
            Self::Image => None,
            Self::Video => Some("video"),
            Self::Audio => Some("audio"),
        }
    }
}

/// A block's name, attributes and HTML.
pub type Block = (&'static str, Value, String);

pub fn player(name: &str, url: &str) -> String {
    format!("<{name} controls src=\"{}\"></{name}>", escape::address(url))
}

pub fn player_block(name: &'static str, url: &str, id: Option<u64>, caption: &str) -> Block {
    let content = player(name, url) + &figcaption(caption);
    (name, json!({"id": id}), format!("<figure class=\"wp-block-{name}\">{content}</figure>"))
}

/// The caption of a block; nothing if it has no words.
pub fn figcaption(words: &str) -> String {
    match words.trim() {
        "" => String::new(),
        _ => format!("<figcaption class=\"wp-element-caption\">{}</figcaption>", escape::text(words)),
    }
}

/// The block for `text`, if it is just an address that WordPress plays or embeds.
pub fn from_url(text: &str, caption: &str) -> Option<Block> {
    let address = text.strip_prefix("https://").or(text.strip_prefix("http://"))?;
    (!text.contains(|c: char| c.is_whitespace() || "<>\"[".contains(c))).then_some(())?;
    if let Some(kind) = Kind::of_file(address).filter(|_| address.contains('/')) {
        return Some(player_block(kind.player()?, text, None, caption));
    }
    let (provider, kind) = provider(address)?;
    let json = json!({"url": text, "type": kind, "providerNameSlug": provider, "responsive": true});
    let classes = format!(" is-type-{kind} is-provider-{provider} wp-block-embed-{provider}");
    Some((
        "embed",
        json,
        embed_figure(text, &classes).replace("</figure>", &(figcaption(caption) + "</figure>")),
    ))
}

/// The HTML of an embed block. `classes` is empty, or starts with a space.
pub fn embed_figure(url: &str, classes: &str) -> String {
    let wrapper = format!("<div class=\"wp-block-embed__wrapper\">\n{}\n</div>", escape::prose(url));
    format!("<figure class=\"wp-block-embed{classes}\">{wrapper}</figure>")
}

/// WordPress's name for each provider, its type of embed, and how its addresses start. Only the page of one
/// work counts. A profile or a shop stays a link, since an embed that fails shows as bare text.
const PROVIDERS: [(&str, &str, &str); 30] = [
    ("youtube", "video", r"youtube\.com/(watch|playlist|shorts/|live/)|youtu\.be/[^?#]"),
    ("vimeo", "video", r"(\w+\.)?vimeo\.com/([^?#]*/)?\d+([/?#]|$)"),
    ("dailymotion", "video", r"dailymotion\.com/video/|dai\.ly/[^?#]"),
    ("ted", "video", r"(embed\.)?ted\.com/talks/"),
    ("tiktok", "video", r"tiktok\.com/.*/video/"),
    ("videopress", "video", r"videopress\.com/v/"),
    ("wordpress-tv", "video", r"wordpress\.tv/20"),
    ("animoto", "video", r"(animoto|video214)\.com/play/"),
    ("twitter", "rich", r"twitter\.com/(\w+/(status(es)?|lists|timelines)|i/moments)/"),
    ("bluesky-social", "rich", r"bsky\.app/profile/.*/post/"),
    ("reddit", "rich", r"reddit\.com/r/[^/]+/comments/"),
    ("tumblr", "rich", r"[\w-]+\.tumblr\.com/post/|tumblr\.com/[\w-]+/\d"),
    ("pinterest", "rich", r"(\w\w\.)?pinterest\.com(\.au|\.mx)?/pin/"),
    ("spotify", "rich", r"(open|play)\.spotify\.com/."),
    ("soundcloud", "rich", r"soundcloud\.com/[^/]+/."),
    ("mixcloud", "rich", r"mixcloud\.com/[^/]+/."),
    ("reverbnation", "rich", r"(legacy\.)?reverbnation\.com/[^/]+/."),
    ("anghami", "rich", r"(play\.)?anghami\.com/[^/]+/."),
    ("pocket-casts", "rich", r"pca\.st/."),
    ("flickr", "photo", r"flickr\.com/photos/[^/]+/.|flic\.kr/."),
    ("smugmug", "photo", r"([\w-]+\.)?smugmug\.com/."),
    ("cloudup", "rich", r"cloudup\.com/."),
    ("scribd", "rich", r"scribd\.com/(doc|document)/"),
    ("issuu", "rich", r"issuu\.com/.+/docs/."),
    ("speaker-deck", "rich", r"speakerdeck\.com/[^/]+/."),
    ("kickstarter", "rich", r"kickstarter\.com/projects/|kck\.st/."),
    ("crowdsignal", "rich", r"([\w-]+\.)?(crowdsignal\.net|polldaddy\.com|survey\.fm|poll\.fm)/."),
    ("wolfram-cloud", "rich", r"wolframcloud\.com/obj/."),
    ("canva", "rich", r"canva\.com/design/.*/view"),
    ("amazon-kindle", "rich", r"read\.amazon\.[a-z.]+/."),
];

fn provider(address: &str) -> Option<(&'static str, &'static str)> {
    static STARTS: LazyLock<RegexSet> = LazyLock::new(|| {
        let starts = PROVIDERS
            .map(|(_, _, start)| format!(r"(?i)^(www\.|m\.)?({})", start.replace(r"\w", "[a-z0-9_]")));
        RegexSet::new(starts).expect("the patterns are valid")
    });
    STARTS.matches(address).iter().next().map(|index| (PROVIDERS[index].0, PROVIDERS[index].1))
}
