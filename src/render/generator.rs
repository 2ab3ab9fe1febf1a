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

/// Every tag, wherever it stands.
pub fn tags(text: &str) -> impl Iterator<Item = Span> {
    TAG.find_iter(text).map(|tag| tag.range()).filter(|tag| !is_escaped(text, tag.start))
}

/// `{{ name }}` may well be prose about templates. With a call, a field or a filter it is meant to run.
pub fn is_meant_to_run(tag: &str) -> bool {
    tag.contains(['<', '%', '(', '.', '|'])
}

pub fn is_wrapper(tag: &str) -> bool {
    WRAPPER.is_match(tag)
}

/// The `{% raw %}` (true) and `{% endraw %}` (false) tags to drop. A pair that opens in `code` is code.
pub fn wrappers(text: &str, code: &[Span]) -> Vec<(Span, bool)> {
    let mut found = Vec::new();
    let mut open = false;
    for tag in WRAPPER.find_iter(text) {
        let opens = !tag.as_str().contains("end");
        let in_prose = !covers(code, tag.start()) && !is_escaped(text, tag.start());
        if if open { !opens } else { in_prose } {
            open = opens;
            found.push((tag.range(), opens));
        }
    }
    found
}
