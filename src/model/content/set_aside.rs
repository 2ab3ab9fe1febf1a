//! Folders that start with `_`, whose posts slotpress skips, and Hugo and Zola publish.

use std::collections::BTreeSet;

use super::layout::{self, HUGO_AND_ZOLA_CONFIGS};
use crate::model::config::{self, Config};
use crate::support::files::{FileEntry, Files};
use crate::support::path::{folder_of, name_of};
use crate::support::problem::Problem;
use crate::support::text::count;

/// Says which line would bring them in, if the blog is Hugo's or Zola's.
pub fn warning(files: &dyn Files, config: &Config, entries: &[FileEntry]) -> Option<Problem> {
    let (mut names, mut posts) = (BTreeSet::new(), 0);
    for FileEntry { path, .. } in entries {
        let folders = folder_of(layout::inside_content(path, config)).split('/');
        let folders = Vec::from_iter(folders.filter(|name| layout::is_set_aside(name, config)));
        let is_post = || layout::is_markdown(path) && !name_of(path).starts_with(['.', '_']);
        if !folders.is_empty() && !folders.iter().any(|name| name.starts_with("_draft")) && is_post() {
            names.extend(folders);
            posts += 1;
        }
    }
    (posts > 0 && HUGO_AND_ZOLA_CONFIGS.iter().any(|path| files.kind(path).is_some())).then(|| {
        let names = toml::Value::from(Vec::from_iter(config.include.iter().map(String::as_str).chain(names)));
        Problem::new(format!("skipped, in folders that start with `_`: {}", count(posts, "Markdown file")))
            .hint(format!("if they are posts, write `include = {names}` in {}", config::FILE))
    })
}
