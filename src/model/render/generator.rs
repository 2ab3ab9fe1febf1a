//! The shape of the tags of Hugo, Jekyll, Zola and Hexo. `model::tags` expands them, and `scan` reports the rest.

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

/// What to do about a tag that `model::tags` has left as it was.
pub fn advice(tag: &str) -> &'static str {
    match tag.trim_start_matches(['{', '<', '%', '-', ' ']) {
        inside if inside.starts_with('/') || inside.starts_with("end") => {
            "add the tag that it ends, or remove it"
        }
        _ => "write what it stands for; to show it, put it in backticks or in {% raw %}…{% endraw %}",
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
