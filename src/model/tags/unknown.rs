//! A tag that has neither a template nor a built-in meaning, and a template to start from.

use std::collections::BTreeSet;

use super::call::Arguments;
use super::template_path;
use crate::support::problem::Problem;

/// Arguments that say how a thing looks, and are no words for readers.
const LOOKS: [&str; 12] = [
    "align",
    "class",
    "color",
    "float",
    "height",
    "layout",
    "loading",
    "max_width",
    "open",
    "size",
    "style",
    "width",
];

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

    /// A template that shows every word that the uses give.
    pub fn starter(&self) -> String {
        const MAX_SHOWN: usize = 20;
        let is_variable =
            |name: &&str| name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.is_ascii();
        let named = self.named.iter().map(String::as_str).filter(is_variable).take(MAX_SHOWN);
        let given = Vec::from_iter(named.chain(self.has_unnamed.then_some("args")));
        let src = ["src", "image_path", "image", "img"].into_iter().find(|name| given.contains(name));
        let (of_figure, others): (Vec<&str>, Vec<_>) = given
            .iter()
            .filter(|&&name| Some(name) != src && name != "body")
            .partition(|name| src.is_some() && ["alt", "caption", "link", "width"].contains(name));
        let shown = |name: &&str| match *name {
            "args" => "{{ args | join(\" \") }}".to_owned(),
            name => format!("{{{{ {name} }}}}"),
        };
        let words = Vec::from_iter(others.iter().filter(|name| !LOOKS.contains(name)).map(shown)).join(" ");
        let has_body = self.has_body || given.contains(&"body");
        let parts = if let Some(src) = src {
            let others = String::from_iter(of_figure.iter().map(|name| format!(", {name}={name}")));
            let body = if has_body { "{{ body }}" } else { "" };
            vec![format!("{{{{ figure(src={src}{others}) }}}}"), words, body.to_owned()]
        } else if has_body && self.name == "gallery" {
            vec!["::: gallery\n{{ body }}\n:::".to_owned(), words]
        } else if has_body {
            let title = if words.is_empty() { words } else { format!("> {words}\n>\n") };
            vec![title + "{{ body | quote }}"]
        } else if words.is_empty() {
            vec!["%% Write here what this tag stands for. %%".to_owned()]
        } else {
            return words;
        };
        let content = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n\n");
        if given.is_empty() { content } else { format!("{{# Given: {} #}}\n{content}", given.join(", ")) }
    }
}
