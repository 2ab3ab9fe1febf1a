//! What a file's place and name say: whether it is a post, its id, its date.

use crate::model::config::{Config, IdSource};
use crate::model::tags::Generator;
use crate::support::files::composed;
use crate::support::path::{extension, folder_of, name_of, without_extension};

/// Folders at the top of a repository that hold tools and their output.
const TOOL_FOLDERS: [&str; 10] = [
    "ledger",
    "archetypes",
    "layouts",
    "public",
    "scaffolds",
    "shortcodes",
    "target",
    "templates",
    "themes",
    "vendor",
];
const PROJECT_FILES: [&str; 6] =
    ["AGENTS", "CHANGELOG", "CODE_OF_CONDUCT", "CONTRIBUTING", "LICENSE", "SECURITY"];

pub const HUGO_AND_ZOLA_CONFIGS: [&str; 9] = [
    "hugo.toml",
    "hugo.yaml",
    "hugo.json",
    "zola.toml",
    "config.toml",
    "config.yaml",
    "config/_default/hugo.toml",
    "config/_default/hugo.yaml",
    "config/_default/config.toml",
];

pub fn is_markdown(path: &str) -> bool {
    matches!(extension(path).as_str(), "md" | "markdown" | "mdown" | "mkd" | "mkdn")
}

/// Whether the file looks like a site generator's post, in a format that slotpress does not read.
pub fn is_other_format(path: &str) -> bool {
    match extension(path).as_str() {
        "mdx" | "rmd" | "qmd" | "adoc" | "asciidoc" | "rst" | "org" | "textile" => true,
        "html" => split_date(name_of(path)).is_some(),
        _ => false,
    }
}

/// Whether a file in the content folder is ignored: a hidden file, a tool's folder, a README or the like.
pub fn is_skipped(path: &str, config: &Config) -> bool {
    let inner = inside_content(path, config);
    let is_hidden =
        |part: &str| part.starts_with('.') || is_set_aside(part, config) || part == "node_modules";
    let is_tool = config.content.is_empty()
        && inner.split_once('/').is_some_and(|(top, _)| TOOL_FOLDERS.contains(&top));
    let stem = name_of(path).split('.').next().unwrap_or_default();
    inner.split('/').any(is_hidden)
        || is_tool
        || stem.eq_ignore_ascii_case("readme")
        || PROJECT_FILES.contains(&stem)
}

/// Whether a file or a folder with this name is skipped for its `_`.
pub fn is_set_aside(name: &str, config: &Config) -> bool {
    name.starts_with('_') && name != "_posts" && !config.include.contains(&composed(name))
}

/// Whether a file is a tool's own or its output, and so not what a post means by a name.
pub fn is_machinery(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.') || matches!(part, "node_modules" | "_site"))
        || path.split_once('/').is_some_and(|(top, _)| TOOL_FOLDERS.contains(&top))
}

pub fn generator(path: &str) -> Generator {
    match path.contains("source/_posts/") {
        true => Generator::Hexo,
        false if is_jekyll_post(path) => Generator::Jekyll,
        false => Generator::Other,
    }
}

pub fn inside_content<'a>(path: &'a str, config: &Config) -> &'a str {
    path.strip_prefix(&config.content).unwrap_or(path).trim_start_matches('/')
}

/// The id of a post without an `id` key. A bundle's `index.md` and `index.fr.md` go by their folder.
pub fn default_id(path: &str, config: &Config) -> String {
    let stem = without_extension(inside_content(path, config));
    let (folder, name) = (folder_of(stem), name_of(stem));
    let (word, language) = name.split_at(name.find('.').unwrap_or(name.len()));
    let is_bundle = word.eq_ignore_ascii_case("index") && !folder.is_empty();
    let whole = if is_bundle { format!("{folder}{language}") } else { stem.to_owned() };
    match config.ids {
        IdSource::Name => composed(name_of(&whole)),
        IdSource::Path => composed(&whole),
    }
}

/// Whether the path is that of a Jekyll post. It matters because Jekyll splits `tags: a b` at spaces, and
/// Hexo, whose posts are in `source/_posts`, does not.
pub fn is_jekyll_post(path: &str) -> bool {
    let in_posts = path.split('/').any(|part| part == "_posts") && !path.contains("source/_posts/");
    in_posts && split_date(name_of(path)).is_some()
}

/// The date that starts a name, with Zola's optional time, and the rest.
pub fn split_date(name: &str) -> Option<(&str, &str)> {
    let day =
        ["0000-00-00", "0000-0-00", "0000-00-0", "0000-0-0"].iter().find_map(|shape| after(name, shape))?;
    let rest = after(day, "T00:00:00").map_or(day, |time| {
        ["Z", "+00:00", "-00:00"].iter().find_map(|shape| after(time, shape)).unwrap_or(time)
    });
    let ends = rest.is_empty()
        || rest.starts_with(['-', '_', ' ', '.'])
        || !rest.starts_with(|next: char| next.is_ascii());
    ends.then(|| (&name[..name.len() - rest.len()], rest.trim_start_matches(['-', '_', ' ', '.'])))
}

/// What follows the start of `text` if that has this shape, in which `0` stands for any digit.
pub fn after<'a>(text: &'a str, shape: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(shape.len())?;
    let fits = |(byte, wanted): (u8, u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
    start.bytes().zip(shape.bytes()).all(fits).then_some(rest)
}

/// Puts the date of the file's name, or of its bundle's, before a slug that `dated_slugs` lists.
pub fn date_slug(slug: &mut String, path: &str, config: &Config) {
    if config.dated_slugs.contains(slug)
        && let Some((date, _)) = path.rsplit('/').take(2).find_map(split_date)
    {
        *slug = format!("{}-{slug}", date.split('T').next().unwrap_or(date));
    }
}

/// A name without its leading date, unless the date is all of it.
pub fn undated(name: &str) -> &str {
    split_date(name).map(|(_, rest)| rest).filter(|rest| !rest.is_empty()).unwrap_or(name)
}
