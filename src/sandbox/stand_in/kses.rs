//! A rough likeness of the HTML filter that users without `unfiltered_html` write through.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub const TITLE_TAGS: &str = "a abbr acronym b blockquote cite code del em i q s strike strong";
pub const BODY_TAGS: &str = "a abbr acronym address article aside audio b bdo big blockquote br button \
    caption cite code col colgroup dd del details dfn div dl dt em figcaption figure footer h1 h2 h3 h4 h5 \
    h6 header hr i img ins kbd label li mark nav ol p pre q rp rt ruby s samp section small span strike \
    strong sub summary sup table tbody td tfoot th thead tr track tt u ul var video";

const ATTRIBUTES: &str = "align alt autoplay cite class colspan controls datetime dir download height \
    href id lang loading loop muted name open poster preload rel reversed role rowspan scope src start \
    style target title type value width aria-label aria-labelledby aria-describedby aria-hidden";
const SCHEMES: &str = "http https ftp ftps mailto news irc tel sms urn webcal xmpp";

static ENTITY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"&(?:#([0-9]{1,7});|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z]{2,8}[0-9]{0,2};)?"));
static MARKUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->|<[^<>]*>|[<>]"));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)^<(/?)([a-zA-Z0-9-]+)(.*?)(/?)>$"));
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([\w:.-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?"#));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Keeps the tags in the space-separated list `tags`, and the text of all others.
pub fn filter(html: &str, tags: &str) -> String {
    let html: String = html.chars().filter(|&c| c >= ' ' || "\t\n\r".contains(c)).collect();
    let html = ENTITY.replace_all(&html, |found: &Captures| match (&found[0], found.get(1)) {
        (_, Some(number)) => format!("&#{:0>3};", number.as_str().trim_start_matches('0')),
        (entity, _) if html_escape::decode_html_entities(entity) != entity => entity.to_owned(),
        (text, _) => text.replacen('&', "&amp;", 1),
    });
    let filtered = MARKUP.replace_all(&html, |found: &Captures| match &found[0] {
        "<" => "&lt;".to_owned(),
        ">" => "&gt;".to_owned(),
        comment if comment.starts_with("<!--") => comment.to_owned(),
        tag => filter_tag(tag, tags).unwrap_or_default(),
    });
    filtered.into_owned()
}

fn filter_tag(tag: &str, tags: &str) -> Option<String> {
    let (_, [closing, name, attributes, void]) = TAG.captures(tag)?.extract();
    let attributes: String =
        ATTRIBUTE.captures_iter(attributes).filter_map(|found| filter_attribute(&found)).collect();
    let end = if void.is_empty() { ">" } else { " />" };
    listed(tags, name).then(|| format!("<{closing}{name}{attributes}{end}"))
}

fn filter_attribute(found: &Captures) -> Option<String> {
    let name = &found[1];
    if !listed(ATTRIBUTES, name) && !name.starts_with("data-") {
        return None;
    }
    let Some(value) = found.iter().skip(2).flatten().next() else { return Some(format!(" {name}")) };
    let value = match (name, value.as_str().split_once(':')) {
        ("style", _) => value.as_str().trim_end_matches(';'),
        ("href" | "src", Some((scheme, rest))) if !listed(SCHEMES, scheme) && !scheme.contains("/?") => rest,
        _ => value.as_str(),
    };
    Some(format!(" {name}=\"{}\"", value.replace('"', "&quot;")))
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}
