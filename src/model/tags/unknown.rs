//! A tag that has neither a template nor a built-in meaning, and a template to start from.

use std::collections::BTreeSet;

use super::call::Arguments;
use super::template_path;
use crate::support::problem::Problem;

/// The uses of one such tag.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UnknownTag {
    pub name: String,
    /// Of its first use.
    pub line: usize,
    pub uses: usize,
    named: BTreeSet<String>,
    has_unnamed: bool,
    has_body: bool,
}

impl UnknownTag {
    pub(super) fn new(name: &str, line: usize, arguments: &Arguments, has_body: bool) -> Self {
        let (named, has_unnamed) = (arguments.named.keys().cloned().collect(), !arguments.unnamed.is_empty());
        Self { name: name.to_owned(), line, uses: 1, named, has_unnamed, has_body }
    }

    /// Takes in further uses of the same tag.
    pub fn add(&mut self, other: &Self) {
        self.uses += other.uses;
        self.named.extend(other.named.iter().cloned());
        self.has_unnamed |= other.has_unnamed;
        self.has_body |= other.has_body;
    }

    /// The error that stops a post with this tag.
    pub fn problem(&self) -> Problem {
        let path = template_path(&self.name);
        Problem::new(format!("the tag `{}` has no template", self.name))
            .at_line(self.line)
            .hint(format!("write {path}; `slotpress check` prints one to start from"))
    }

    /// A template that shows what the uses give.
    pub fn starter(&self) -> String {
        const MAX_SHOWN: usize = 20;
        let among = |names: &[&'static str]| names.iter().copied().find(|name| self.named.contains(*name));
        let is_variable =
            |name: &&String| name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.is_ascii();
        let named = self.named.iter().filter(is_variable).take(MAX_SHOWN).map(String::as_str);
        let names = Vec::from_iter(named.chain(self.has_unnamed.then_some("args")));
        let shown = |name: &&str| match *name {
            "args" => "{{ args | join(\" \") }}".to_owned(),
            name => format!("{{{{ {name} }}}}"),
        };
        let content = if let Some(src) = among(&["src", "image_path", "image", "img"]) {
            let others = ["alt", "caption", "link", "width"].iter().filter_map(|name| among(&[name]));
            let others = String::from_iter(others.map(|name| format!(", {name}={name}")));
            format!(
                "{{{{ figure(src={src}{others}) }}}}{}",
                if self.has_body { "\n\n{{ body }}" } else { "" }
            )
        } else if self.has_body && self.name == "gallery" {
            "::: gallery\n{{ body }}\n:::\n\n{{ caption }}".to_owned()
        } else if self.has_body {
            "{{ body | quote }}".to_owned()
        } else if names.is_empty() {
            "The text that this tag stands for.".to_owned()
        } else {
            return Vec::from_iter(names.iter().map(shown)).join(" ");
        };
        if names.is_empty() { content } else { format!("{{# Given: {} #}}\n{content}", names.join(", ")) }
    }
}
