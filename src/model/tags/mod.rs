//! Turns the tags of Hugo, Jekyll, Zola and Hexo into Markdown, before a body is rendered.
//!
//! `locate` finds the tags that run, `call` reads one, and `expander` has a template or a built-in answer
//! it. `docs/generators.md` lists them. What a tag needs from outside its body is asked as a [`Query`]. The
//! answers are kept with the post, so its hashes can cover them and its body can be expanded again.

mod budget;
mod built_in;
mod call;
mod expander;
mod expansion;
mod liquid;
mod locate;
mod markup;
mod placement;
mod template;
#[cfg(test)]
pub(crate) mod tests;
mod unknown;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use expander::expand;
pub use expansion::{Expansion, Replacement};
pub use unknown::UnknownTag;

use crate::support::problem::Result;

/// The folder of a blog's templates, beside the config.
pub const FOLDER: &str = "shortcodes";

pub fn template_path(name: &str) -> String {
    format!("{FOLDER}/{name}.md")
}

/// Whose post it is, as far as that changes what its text means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Generator {
    /// Runs Liquid even inside code.
    Jekyll,
    /// Has `{# comments #}`.
    Hexo,
    #[default]
    Other,
}

/// Something that a tag needs from outside the body.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Query {
    /// The text of the template with this name.
    Template(String),
    /// The text of the Markdown file at this path below Jekyll's `_includes/`.
    Include(String),
    /// The value of `page.KEY` or `site.KEY`.
    Variable(String),
    /// A destination that leads to the post with this name.
    Post(String),
    /// The title of the post with this name.
    Title(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub value: Arc<str>,
    /// The file that it comes from.
    pub file: String,
}

pub type Ask<'a> = &'a dyn Fn(&Query) -> Result<Option<Answer>>;

/// All that a body's expansion rests on, besides the body.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    generator: Generator,
    answers: BTreeMap<Query, Answer>,
}

impl Inputs {
    /// Expands a body again, as it was when these inputs were gathered.
    pub fn expand<'a>(&self, body: &'a str) -> Expansion<'a> {
        expand(body, self.generator, &|query| Ok(self.answers.get(query).cloned()))
    }

    /// The names and values that the post's hashes cover. A linked post is covered as any link is, by its id.
    pub fn hashed(&self) -> impl Iterator<Item = [&str; 2]> {
        self.answers.iter().filter_map(|(query, answer)| match query {
            Query::Template(name) | Query::Include(name) | Query::Variable(name) | Query::Title(name) => {
                Some([name.as_str(), &*answer.value])
            }
            Query::Post(_) => None,
        })
    }

    /// Every file that gave an answer.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.answers.values().map(|answer| answer.file.as_str())
    }

    pub fn templates(&self) -> impl Iterator<Item = &Answer> {
        self.answers
            .iter()
            .filter(|(query, _)| matches!(query, Query::Template(_) | Query::Include(_)))
            .map(|(_, answer)| answer)
    }
}
