//! MDX's imports, exports and comments, which are not meant to be seen, and its components, which cannot run.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::render::dialect::comments;
use crate::model::render::scan::Findings;
use crate::model::render::source::{Layout, Span, covers, is_escaped};
use crate::model::render::{html, pattern};

static UNSHOWN: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?:[\w$]+|\* as [\w$]+|(?:[\w$]+, *)?\{[\w$,\s]*\})";
    let import = format!(r#"import (?:{names} from +['"][^'"\s]+['"]|['"][.@/][^'"\s]+['"]);?[ \t]*$"#);
    let export = r"export (?:(?:const|let) [\w$]+ *=|(?:default )?function [\w$]*\().*(?:\r?\n.+)*";
    pattern(&format!(r"(?mR)^(?:{import}|{export})|\{{/\*(?s:.*?)\*/\}}"))
});

pub fn may_be_in(text: &str) -> bool {
    let has_sign = ["{/*", "\nimport ", "\nexport "].iter().any(|sign| text.contains(sign));
    (has_sign || text.starts_with("import ") || text.starts_with("export ")) && UNSHOWN.is_match(text)
}

/// The statements and comments in running text. A statement starts a paragraph, or follows another.
pub fn spans(text: &str, layout: &Layout, findings: &mut Findings) -> Vec<Span> {
    let in_html = comments::html_text(text, &layout.html, "{/*");
    let mut found: Vec<Span> = Vec::new();
    for span in UNSHOWN.find_iter(text).map(|found| found.range()) {
        let is_comment = text[span.clone()].starts_with('{');
        let above = text[..span.start].trim_end();
        let follows_another = found.last().is_some_and(|last| above.len() <= last.end);
        let starts_paragraph = above.is_empty() || text[above.len()..span.start].matches('\n').count() > 1;
        let is_shown = layout.leaf_at(span.start).is_some() || is_comment && covers(&in_html, span.start);
        let is_prose = is_shown && !is_escaped(text, span.start);
        if is_prose && (is_comment || follows_another || starts_paragraph) {
            let what = if is_comment { "comment" } else { "statement" };
            let hint = "remove it, or put it in backticks to show it";
            findings.warn(span.start, format!("an MDX {what} is left out"), hint);
            found.push(span);
        }
    }
    found
}

/// Where tags such as `<Chart data={sums} />` start, with their names. `Vec<String>` is prose.
pub fn components(text: &str) -> impl Iterator<Item = (usize, &str)> {
    static COMPONENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"<([A-Z][a-z][A-Za-z0-9.]*)(?:\s+[a-z][A-Za-z:-]*=["'{]|\s*/>)|</([A-Z][a-z][A-Za-z0-9.]*)>"#,
        )
    });
    let tags = text.contains('<').then(|| COMPONENT.captures_iter(text)).into_iter().flatten();
    let named = tags.map(|tag| (tag.get_match().start(), tag.extract::<1>().1[0]));
    named.filter(|(_, name)| !html::is_known(&name.to_lowercase()))
}
