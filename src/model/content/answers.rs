//! Answers what a post's tags ask for: templates, variables, and other posts.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::destination::Finder;
use super::{MAX_POST_BYTES, layout, split};
use crate::model::document::Member;
use crate::model::tags::{self, Answer, Query};
use crate::support::files::{Files, read_text};
use crate::support::path::{join_path, without_extension};
use crate::support::problem::{Problem, Result};

const MAX_TEMPLATE_BYTES: u64 = 1 << 20;

/// The answers that many posts share, by file and key, so that each is read and held once.
#[derive(Default)]
pub struct Shared(Mutex<HashMap<[String; 2], Result<Option<Answer>>>>);

impl Shared {
    fn get(
        &self,
        file: &str,
        key: &str,
        read: impl FnOnce() -> Result<Option<String>>,
    ) -> Result<Option<Answer>> {
        let answer = || {
            let value = read().map_err(|problem| Problem {
                file: None,
                cause: format!("{file}: {}", problem.cause),
                ..problem
            })?;
            Ok(value.map(|value| Answer { value: value.into(), file: file.to_owned() }))
        };
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry([file, key].map(str::to_owned)).or_insert_with(answer).clone()
    }
}

impl Finder<'_> {
    pub fn answer(&self, query: &Query) -> Result<Option<Answer>> {
        let Self { files, post, .. } = *self;
        let shared = &self.library.answers;
        let key_of = |file: &str, key| shared.get(file, key, || front_matter(files, file, key));
        let text_of = |path: &str| {
            shared.get(path, "", || {
                files.kind(path).map(|_| read_text(files, path, MAX_TEMPLATE_BYTES)).transpose()
            })
        };
        match query {
            Query::Template(name) => text_of(&tags::template_path(name)),
            Query::Include(name) => {
                let path = self.jekylls(&format!("_includes/{name}")).filter(|_| layout::is_markdown(name));
                path.map_or(Ok(None), |path| text_of(&path))
            }
            Query::Variable(name) => match name.split_once('.') {
                Some(("page", key)) => key_of(post, key),
                Some(("site", key)) => self.site_variable(key),
                _ => Ok(None),
            },
            Query::Post(name) => self.destination_of(name),
            Query::Title(name) => {
                self.library.names.post(name, post)?.map_or(Ok(None), |path| key_of(&path, "title"))
            }
        }
    }

    /// A key of Jekyll's config, or for `data.FILE.KEY` of a file in `_data/`.
    fn site_variable(&self, name: &str) -> Result<Option<Answer>> {
        let (stem, key) = match name.strip_prefix("data.").and_then(|name| name.split_once('.')) {
            Some((file, key)) => (format!("_data/{file}"), key),
            None => ("_config".to_owned(), name),
        };
        let path = ["yml", "yaml"].iter().find_map(|extension| self.jekylls(&format!("{stem}.{extension}")));
        let Some(path) = path else { return Ok(None) };
        self.library.answers.get(&path, key, || {
            let text = read_text(self.files, &path, MAX_TEMPLATE_BYTES)?;
            value(&format!("---\n{}\n---\n", text.trim_start_matches("---")), key)
        })
    }

    /// Finds a file beside the post's `_posts/` folder, or beside the config.
    fn jekylls(&self, path: &str) -> Option<String> {
        let (top, _) = self.post.split_once("_posts/")?;
        let mut places = [top, ""].into_iter().filter_map(|top| join_path(top, path));
        places.find(|place| self.files.kind(place).is_some())
    }

    /// A post's path from the content folder. Any other page is taken to have its path as its address.
    fn destination_of(&self, name: &str) -> Result<Option<Answer>> {
        let names = &self.library.names;
        if let Some(file) = names.post(name, self.post)? {
            let inside = layout::inside_content(&file, self.config).replace('%', "%25");
            let value = format!("/{}", inside.replace('#', "%23").replace('?', "%3F"));
            return Ok(Some(Answer { value: value.into(), file }));
        }
        Ok(names.page(name, self.post)?.map(|file| {
            let page = if file.ends_with(name) { name } else { &file }.trim_start_matches("content/");
            let parts = without_extension(page).split('/').map(|part| part.trim_start_matches('_'));
            let parts = parts.filter(|part| !matches!(*part, "" | "index")).map(|part| format!("{part}/"));
            Answer { value: format!("/{}", String::from_iter(parts)).into(), file }
        }))
    }
}

fn front_matter(files: &dyn Files, path: &str, key: &str) -> Result<Option<String>> {
    value(&read_text(files, path, MAX_POST_BYTES)?, key)
}

/// The value of a key such as `author.name`, in the front matter of `text`. Hugo also looks under `params`.
fn value(text: &str, key: &str) -> Result<Option<String>> {
    let fields = split(text)?.fields(text)?;
    Ok(nested(&fields, key).or_else(|| nested(&fields, &format!("params.{key}"))).map(str::to_owned))
}

fn nested<'a>(members: &'a [Member], key: &str) -> Option<&'a str> {
    let (first, rest) = key.split_once('.').unwrap_or((key, ""));
    let member = members.iter().find(|member| member.key.eq_ignore_ascii_case(first))?;
    if rest.is_empty() { member.scalar() } else { nested(member.map()?, rest) }
}
