//! Finds a file by its name alone, or by the end of its path, as Obsidian and Hugo's `ref` do.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use super::layout;
use crate::model::config::Config;
use crate::support::files::{Files, composed};
use crate::support::path::{extension, folder_of, join_path, name_of, without_extension};
use crate::support::problem::{Problem, Result};

/// Each listing is made when it is first needed, so a blog that names no file this way pays nothing.
pub struct Names<'a> {
    files: &'a dyn Files,
    config: &'a Config,
    content: OnceLock<Listing>,
    repository: OnceLock<Listing>,
}

/// By the last part of each spelling, and by its last two: that spelling, and the file's path.
type Listing = HashMap<String, Vec<(String, String)>>;

impl<'a> Names<'a> {
    pub fn new(files: &'a dyn Files, config: &'a Config) -> Self {
        Self { files, config, content: OnceLock::new(), repository: OnceLock::new() }
    }

    /// The Markdown file in the content folder that `name` means in the file `from`.
    pub fn post(&self, name: &str, from: &str) -> Result<Option<String>> {
        let is_post = |path: &str| layout::is_markdown(path) && !layout::is_skipped(path, self.config);
        nearest(self.content(), name, from, is_post)
    }

    /// As [`Self::post`], for a page of any format anywhere in the repository.
    pub fn page(&self, name: &str, from: &str) -> Result<Option<String>> {
        nearest(self.repository(), name, from, is_page)
    }

    /// As [`Self::post`], for a file that is no page. One in the content folder comes first.
    pub fn file(&self, name: &str, from: &str) -> Result<Option<String>> {
        // Every bundle may have its own `cover.png`, which needs no search among the others.
        let beside = join_path(folder_of(from), name).filter(|_| !name.starts_with('/'));
        if let Some(path) = beside.filter(|path| !is_page(path) && self.files.kind(path).is_some()) {
            return Ok(Some(path));
        }
        match nearest(self.content(), name, from, |path| !is_page(path))? {
            None => nearest(self.repository(), name, from, |path| !is_page(path)),
            found => Ok(found),
        }
    }

    fn content(&self) -> &Listing {
        self.content.get_or_init(|| self.list(&self.config.content))
    }

    fn repository(&self) -> &Listing {
        self.repository.get_or_init(|| self.list(""))
    }

    fn list(&self, folder: &str) -> Listing {
        let mut listing = Listing::new();
        let entries = self.files.list(folder).unwrap_or_default();
        for entry in entries.iter().filter(|entry| !layout::is_machinery(&entry.path)) {
            for spelling in spellings(&entry.path) {
                for key in BTreeSet::from([name_of(&spelling), last_two(&spelling)]) {
                    listing.entry(key.to_owned()).or_default().push((spelling.clone(), entry.path.clone()));
                }
            }
        }
        listing
    }
}

fn last_two(path: &str) -> &str {
    path.rmatch_indices('/').nth(1).map_or(path, |(slash, _)| &path[slash + 1..])
}

fn is_page(path: &str) -> bool {
    layout::is_markdown(path) || layout::is_other_format(path) || extension(path) == "html"
}

fn folded(path: &str) -> String {
    composed(path).to_lowercase()
}

/// A page also goes without its extension, by its bundle's folder, and without its date.
fn spellings(path: &str) -> Vec<String> {
    let whole = folded(path);
    if !is_page(path) {
        return vec![whole];
    }
    let stem = without_extension(&whole);
    let page = if matches!(name_of(stem), "index" | "_index") { folder_of(stem) } else { stem };
    let undated = join_path(folder_of(page), layout::undated(name_of(page))).unwrap_or_default();
    let mut all = vec![whole.clone(), stem.to_owned(), page.to_owned(), undated];
    all.dedup();
    all
}

/// Of the files whose path ends in `name`, the one that is fewest folders up from `from`, and then down.
fn nearest(
    listing: &Listing,
    name: &str,
    from: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Option<String>> {
    let (wanted, here) = (folded(name.trim().trim_matches('/')), folder_of(from));
    let beside = join_path(&folded(here), &wanted).filter(|_| !name.starts_with('/'));
    // A page's `..` may count from its bundle, or from its address.
    let end = Vec::from_iter(wanted.split('/').filter(|part| !matches!(*part, "." | ".."))).join("/");
    let rank = |(spelling, path): &(String, String)| {
        let matches =
            spelling.strip_suffix(&end).is_some_and(|start| start.is_empty() || start.ends_with('/'));
        let is_undated = !folded(path).starts_with(spelling);
        let order = (is_undated, beside.as_ref() != Some(spelling), distance(here, folder_of(spelling)));
        (matches && is_wanted(path)).then(|| (order, !path.contains(name), path.clone()))
    };
    let mut ranked = Vec::from_iter(listing.get(last_two(&end)).into_iter().flatten().filter_map(rank));
    ranked.sort_unstable();
    match &ranked[..] {
        [(order, case, one), (next_order, next_case, other), ..]
            if (order, case) == (next_order, next_case) && one != other =>
        {
            Err(Problem::new(format!("`{name}` could be {one} or {other}"))
                .hint("put its folder before the name"))
        }
        _ => Ok(ranked.into_iter().next().map(|(.., path)| path)),
    }
}

/// How many folders lead up from one folder, and then down to the other.
fn distance(from: &str, folded_to: &str) -> (usize, usize) {
    let from = folded(from);
    let [from, to] = [&*from, folded_to].map(|it| Vec::from_iter(it.split('/').filter(|it| !it.is_empty())));
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    (from.len() - shared, to.len() - shared)
}
