//! What the destination of a link or an image means: a file, another post, or an address.

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

use super::assets::is_media;
use super::names::Names;
use super::{answers, layout};
use crate::model::config::Config;
use crate::model::render::{Destination, Form, Usage, generator};
use crate::model::tags::template_path;
use crate::support::files::Files;
use crate::support::path::{extension, folder_of, join_path, name_of, without_extension};
use crate::support::problem::{Problem, Result};

#[derive(Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A URL or an address on the site, which is published as written.
    Address,
    /// Published as written, but with this warning, since it probably leads nowhere.
    Doubtful(Problem),
    /// A file to upload, by its path in the repository.
    File(String),
    /// Another Markdown file, which should be a post.
    Markdown { path: String, fragment: Option<String> },
}

/// What a local destination should lead to. It decides where to look, and whether a miss is an error.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sought {
    Image,
    Post,
    /// A file to download, or a page of the site that is not in git.
    Other,
}

/// What the posts of one version of the repository look up, and share.
pub struct Library<'a> {
    pub names: Names<'a>,
    pub answers: answers::Shared,
}

impl<'a> Library<'a> {
    pub fn new(files: &'a dyn Files, config: &'a Config) -> Self {
        Self { names: Names::new(files, config), answers: answers::Shared::default() }
    }
}

/// Works out what the destinations in one post refer to.
pub struct Finder<'a> {
    pub files: &'a dyn Files,
    pub config: &'a Config,
    pub library: &'a Library<'a>,
    /// The path of the post's file.
    pub post: &'a str,
}

impl Finder<'_> {
    /// `None` if it only might have named a file, and does not.
    pub fn meaning_in_body(
        &self,
        Destination { text, usage, form, .. }: &Destination,
    ) -> Result<Option<Meaning>> {
        match form {
            Form::Path => self.meaning(text, *usage).map(Some),
            Form::Wiki => self.by_name(text, *usage).map(Some),
            Form::Tentative => Ok(match self.meaning(text, *usage) {
                Err(missing) if text.contains(' ') && is_media(text) => Some(Meaning::Doubtful(missing)),
                Err(_) | Ok(Meaning::Doubtful(_)) => None,
                Ok(meaning) => Some(meaning),
            }),
        }
    }

    /// What `[[name]]` or `![[name]]` means.
    fn by_name(&self, text: &str, usage: Usage) -> Result<Meaning> {
        let (name, fragment) = text.split_once('#').unwrap_or((text, ""));
        let names = &self.library.names;
        if name.is_empty() {
            return Ok(Meaning::Address);
        }
        if usage == Usage::Link
            && let Some(path) = names.post(name, self.post)?
        {
            return Ok(Meaning::Markdown { path, fragment: (!fragment.is_empty()).then(|| fragment.into()) });
        }
        let file = if is_media(name) { names.file(name, self.post)? } else { None };
        let missing = || {
            let kind = if is_media(name) || usage == Usage::Image { "file" } else { "post" };
            Problem::new(format!("there is no {kind} `{name}`, so the wiki link is shown as it is written"))
                .hint("check the name, and that the file is committed")
        };
        Ok(file.map_or_else(|| Meaning::Doubtful(missing()), Meaning::File))
    }

    pub fn meaning(&self, destination: &str, usage: Usage) -> Result<Meaning> {
        let is_image = usage == Usage::Image;
        let text = destination.trim();
        if let Some(scheme) = scheme(text) {
            return match (scheme.len() == 1 || scheme.eq_ignore_ascii_case("file"), is_image) {
                (true, true) => Err(Problem::new(format!("the image `{text}` is on one person's computer"))
                    .hint("commit it beside the post")),
                _ => Ok(Meaning::Address),
            };
        }
        if text.is_empty() || text.starts_with(['#', '?']) || text.starts_with("//") {
            return Ok(Meaning::Address);
        }
        if text.contains("{{") || text.contains("{%") {
            return with_tag(text);
        }
        let (address, fragment) = text.split_once('#').unwrap_or((text, ""));
        let written = address.split('?').next().unwrap_or(address);
        let decoded =
            percent_decode_str(written).decode_utf8_lossy().replace('\\', "/").replace(['\n', '\t'], "");
        let is_markdown = layout::is_markdown(&decoded) && !is_image;
        let is_page =
            !is_image && !is_markdown && matches!(extension(&decoded).as_str(), "html" | "htm" | "php");
        let sought = match usage {
            Usage::Image => Sought::Image,
            Usage::Link if is_markdown => Sought::Post,
            Usage::Link => Sought::Other,
        };
        let found = self.find(&decoded, sought).or_else(|| {
            let spellings = [decoded.nfc().collect(), decoded.nfd().collect(), text.to_owned()];
            spellings.iter().find_map(|path| self.find(path, sought))
        });
        let path = match found.filter(|_| !is_page).ok_or_else(|| self.not_found(&decoded, sought)) {
            Ok(path) => path,
            Err(Ok(meaning)) => return Ok(meaning),
            Err(Err(missing)) => self
                .as_in_a_vault(&decoded, sought)?
                .or_else(|| self.seen_from_page(&decoded, sought))
                .or_else(|| self.by_old_address(&decoded, sought))
                .ok_or(missing)?,
        };
        Ok(match is_markdown {
            true => Meaning::Markdown { path, fragment: (!fragment.is_empty()).then(|| fragment.into()) },
            false => Meaning::File(path),
        })
    }

    /// Obsidian writes a path from the top of its vault, or a post's name alone. A file's name alone will not
    /// do, since every bundle may have a `cover.png`.
    fn as_in_a_vault(&self, path: &str, sought: Sought) -> Result<Option<String>> {
        if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Ok(None);
        }
        // Zola's content folder may be above ours.
        let content = self.config.content.as_str();
        let tops = [content].into_iter().chain(Some(folder_of(content)).filter(|above| !above.is_empty()));
        let mut places = tops.filter(|_| path.contains('/')).filter_map(|top| join_path(top, path));
        match places.find(|place| self.files.kind(place).is_some()) {
            None if sought == Sought::Post && without_extension(path) != "index" => {
                Ok(self.library.names.post(path, self.post)?.filter(|found| found.ends_with(path)))
            }
            found => Ok(found),
        }
    }

    /// Hugo and Zola serve `tea.md` at `tea/`, so a browser starts one folder further down, and finds the
    /// files of `static` at the top.
    fn seen_from_page(&self, path: &str, sought: Sought) -> Option<String> {
        let rest = path.trim_start_matches("../");
        let (ups, deepest) = ((path.len() - rest.len()) / "../".len(), self.post.split('/').count());
        (sought != Sought::Post && (1..=deepest).contains(&ups)).then_some(())?;
        let page = Some(without_extension(self.post)).filter(|_| !name_of(self.post).starts_with("index."));
        let below = page.and_then(|page| join_path(page, path)).filter(|it| self.files.kind(it).is_some());
        below.or_else(|| self.find(&format!("/{rest}"), sought))
    }

    /// A generator may serve an image at another path than its file has: below a base URL, or below its
    /// post's permalink. The image's name and its folder's are the same in both.
    fn by_old_address(&self, path: &str, sought: Sought) -> Option<String> {
        let (folder, name) = (name_of(folder_of(path)), name_of(path));
        let is_address = path.starts_with('/') || path.starts_with("../");
        if sought != Sought::Image || !is_address || matches!(folder, "" | "." | "..") {
            return None;
        }
        let end = format!("/{folder}/{name}");
        let is_served = |found: &String| {
            let mut folders = self.config.static_folder.iter().chain([&self.config.content]);
            folders.any(|top| top.is_empty() || found.starts_with(&format!("{top}/")))
        };
        let found = self.library.names.file(&end, self.post).ok()??;
        Some(found).filter(|found| format!("/{found}").ends_with(&end)).filter(is_served)
    }

    /// Looks for `path` in each folder that site generators would try, and gives the first match.
    fn find(&self, path: &str, sought: Sought) -> Option<String> {
        let is_markdown = sought == Sought::Post;
        let (content, beside) = (self.config.content.as_str(), folder_of(self.post));
        let static_folder = self.config.static_folder.as_deref();
        let (folders, path) = match path.strip_prefix("@/").or(path.strip_prefix('/')) {
            // Zola's `@/` starts at its content folder, which may be above ours.
            Some(path) if is_markdown => ([Some(content), Some(folder_of(content)), Some("")], path),
            Some(path) if path.split('/').any(|part| part == "..") => return None,
            Some(path) => ([static_folder, Some(content), None], path),
            None if is_markdown || path.split('/').any(|part| part == "..") => {
                ([Some(beside), None, None], path)
            }
            // Hexo keeps a post's files in a folder of the same name.
            None => ([Some(beside), Some(without_extension(self.post)), static_folder], path),
        };
        let mut places = folders.into_iter().flatten().filter_map(|folder| join_path(folder, path));
        places.find(|place| self.files.kind(place).is_some())
    }

    /// Decides whether a path that names no file is an error, a warning, or an address on the site.
    fn not_found(&self, path: &str, sought: Sought) -> Result<Meaning> {
        let must_exist = sought != Sought::Other;
        let is_rooted = path.starts_with('/');
        let hint = match &self.config.static_folder {
            _ if !is_rooted || layout::is_markdown(path) => {
                "check the spelling and its case, and that the file is committed".into()
            }
            Some(folder) => format!(
                "such paths start at the `static` folder, `{folder}/`; for a file on the site, give its full URL"
            ),
            None => "set `static` in slotpress.toml to the folder that such paths start from".to_owned(),
        };
        let missing = Problem::new(format!("there is no file `{path}`")).hint(hint);
        match (is_rooted, must_exist || is_media(path)) {
            (true, _) if path.contains("/wp-content/") => Ok(Meaning::Address),
            (true, false) => Ok(Meaning::Address),
            (true, true) if !must_exist => Ok(Meaning::Doubtful(missing)),
            (false, _)
                if join_path(folder_of(self.post), path).is_none() && (must_exist || is_media(path)) =>
            {
                Err(Problem::new(format!("`{path}` leaves the repository"))
                    .hint("commit the file beside the post"))
            }
            (_, true) => Err(missing),
            (false, false) => Ok(Meaning::Doubtful(
                Problem::new(format!(
                    "the link `{path}` is not to a post or a file, and is published as written"
                ))
                .hint("link to a post's `.md` file, or give a full URL"),
            )),
        }
    }
}

/// Whether an address that starts at the site's root is a file's too, whichever post has it.
pub fn names_file(files: &dyn Files, config: &Config, destination: &str, usage: Usage) -> bool {
    let library = &Library::new(files, config);
    matches!(Finder { files, config, library, post: "" }.meaning(destination, usage), Ok(Meaning::File(_)))
}

/// The renderer refuses most tags that are left, with a better message. It takes `{{ name }}` for prose.
fn with_tag(address: &str) -> Result<Meaning> {
    match generator::tags(address).map(|tag| &address[tag]).find(|tag| !generator::is_meant_to_run(tag)) {
        Some(variable) => Err(Problem::new(format!(
            "`{variable}` has no value, so `{address}` leads nowhere"
        ))
        .hint(format!(
            "write the path out; a folder's name can also go in {}",
            template_path(variable.trim_matches(['{', '}', '-', ' ']))
        ))),
        None => Ok(Meaning::Address),
    }
}

fn scheme(text: &str) -> Option<&str> {
    let (scheme, _) = text.split_once(':')?;
    let is_scheme = scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    (is_scheme && scheme.starts_with(|first: char| first.is_ascii_alphabetic())).then_some(scheme)
}
