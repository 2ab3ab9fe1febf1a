//! The template tags of Hugo, Jekyll, Zola and Hexo, which mean nothing to WordPress.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use super::source::{Span, covers, is_escaped};

static WRAPPER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{%-?[ \t]*(end)?raw[ \t]*-?%\}"));

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let inside = r"(?:[^{}]|\{\{[^{}]*\}\}|\{[^{}%]*\})*?";
    pattern(&format!(
        r#"\{{\{{[<%]{inside}[>%]\}}\}}|\{{%{inside}%\}}|\{{\{{-?\s*[A-Za-z_.$"']{inside}\}}\}}"#
    ))
});

/// Every template tag in `text`, even those in code.
pub fn tags(text: &str) -> impl Iterator<Item = Span> {
    TAG.find_iter(text).map(|tag| tag.range()).filter(|tag| !is_escaped(text, tag.start))
}

/// Whether a tag has a call, a field or a filter. A bare `{{ name }}` may well be prose about templates.
pub fn is_meant_to_run(tag: &str) -> bool {
    tag.contains(['<', '%', '(', '.', '|'])
}

/// What to write in place of a tag. The common ones all have a counterpart in Markdown.
pub fn advice(tag: &str) -> &'static str {
    let mut words =
        tag.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let name = words.next().unwrap_or_default();
    let is_site_root =
        ["site.baseurl", "site.url", "relative_url", "absolute_url"].iter().any(|it| tag.contains(it));
    match name.trim_start_matches("end") {
        "highlight" | "codeblock" => "put the code between fences: ```LANGUAGE above it and ``` below",
        "figure" | "img" | "asset_img" => "write an image: ![ALT](PATH \"CAPTION\")",
        "ref" | "relref" | "post_url" | "post_link" => "link to the post's file: [TEXT](other-post.md)",
        "youtube" | "vimeo" => "put the video's URL alone in a paragraph, and it is embedded",
        "blockquote" => "start each line of the quote with `> `",
        _ if is_site_root && !tag.starts_with("{%") => "write only the path, such as /images/map.png",
        _ => "replace it with Markdown or HTML; to show it, put it in backticks or in {% raw %}…{% endraw %}",
    }
}

/// Whether a tag has the form `{{</* name */>}}`, which Hugo shows without `/*` and `*/`, and does not run.
pub fn is_commented_out(tag: &str) -> bool {
    tag.starts_with("{{</*") || tag.starts_with("{{%/*")
}

pub fn is_wrapper(tag: &str) -> bool {
    WRAPPER.is_match(tag)
}

/// One of the two tags that keep a generator from running the text between them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wrapper {
    Raw,
    EndRaw,
}

/// The `{% raw %}` and `{% endraw %}` tags to drop from a body. A pair that opens inside `code` stays.
pub fn wrappers(text: &str, code: &[Span]) -> Vec<(Span, Wrapper)> {
    let mut found = Vec::new();
    let mut open = false;
    for tag in WRAPPER.find_iter(text) {
        let opens = !tag.as_str().contains("end");
        let in_prose = !covers(code, tag.start()) && !is_escaped(text, tag.start());
        if if open { !opens } else { in_prose } {
            open = opens;
            found.push((tag.range(), if opens { Wrapper::Raw } else { Wrapper::EndRaw }));
        }
    }
    found
}
