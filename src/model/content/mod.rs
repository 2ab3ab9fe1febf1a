//! Loads a repository's Markdown files as validated posts.
//!
//! `layout` picks the files, `source` reads each by itself, and `relations` checks them against each other.

mod answers;
mod assets;
mod cover;
mod destination;
mod few;
mod fingerprint;
mod formulas;
mod header;
mod heading;
mod idle_keys;
mod keys;
mod layout;
mod names;
mod order;
mod plugin_fields;
mod post;
mod refused;
mod relations;
mod schedule;
mod sections;
mod set_aside;
mod settings;
mod slug;
mod source;
mod split;
mod submodules;
mod terms;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashSet};

pub use cover::{ALT_KEYS, CAPTION_KEYS, THEMES_COVER_KEYS};
pub use destination::names_file;
pub use fingerprint::body_hash;
pub use header::{object, one_line};
pub use layout::{HUGO_AND_ZOLA_CONFIGS, default_id, is_markdown, is_skipped, undated};
pub use post::{Asset, Featured, FiledStatus, Post, Reference, Term, Timing};
use rayon::iter::Either;
use rayon::prelude::*;
pub use schedule::DRAFT_SWITCHES;
pub use slug::{is_reserved as is_reserved_slug, slugify};
pub use split::{Split, Syntax, split};

use self::assets::Assets;
use self::destination::{Finder, Library};
use self::fingerprint::{content_hash, source_hash};
use self::source::Source;
use crate::model::config::Config;
use crate::model::ids::PostId;
use crate::model::tags::UnknownTag;
use crate::support::files::{FILES_PER_TASK, FileEntry, Files};
use crate::support::problem::{Problem, Result};
use crate::support::text::some_of;

/// The largest image or linked file.
pub const MAX_ASSET_BYTES: u64 = 256 << 20;

/// The largest Markdown file.
pub const MAX_POST_BYTES: u64 = 8 << 20;

/// All the posts in one version of the repository.
#[derive(Clone, Debug, Default)]
pub struct Content {
    /// The posts without errors, by id.
    pub posts: BTreeMap<PostId, Post>,
    /// The errors of the other posts, by id. If a file's `id` cannot be read, its name gives the id.
    pub broken: BTreeMap<PostId, Vec<Problem>>,
    /// Problems that stop no post.
    pub warnings: Vec<Problem>,
    /// Those of `warnings` that say where posts may be hidden from every run.
    pub submodules: Vec<Problem>,
    pub links: Vec<Link>,
    /// The tags without a template, each with the path of a post that it stops.
    pub unknown_tags: Vec<(String, UnknownTag)>,
}

/// Where one post links to another, by their ids.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub from: PostId,
    pub to: PostId,
    pub line: usize,
}

/// Reads one file without loading the others, as far as its errors allow. The post lacks what depends on
/// other files: its parent, its links to posts, and every hash but the body's.
pub fn read_alone(files: &dyn Files, config: &Config, path: &str) -> Option<Post> {
    let entry = |path: String| Some(FileEntry { kind: files.kind(&path)?, path });
    let library = &Library::new(files, config);
    let finder = Finder { files, config, library, post: path };
    let mut sources = [source::read(&entry(path.to_owned())?, &finder, &Assets::new(files, config))?];
    let folders = path.match_indices('/').map(|(slash, _)| &path[..=slash]).chain([""]);
    let indexes: Vec<_> = folders.filter_map(|folder| entry(format!("{folder}_index.md"))).collect();
    sections::make_drafts(&mut sources, &sections::draft_folders(files, &indexes));
    sources[0].post.take().map(|post| *post)
}

impl Content {
    /// Fails only if the files cannot be listed; a bad post lands in `broken`.
    pub fn load(files: &dyn Files, config: &Config) -> Result<Self> {
        Self::load_without(files, config, &HashSet::new())
    }

    /// Like [`Content::load`], but saves time by not reading the `skipped` paths. One that another post
    /// needs, as a link's target or a parent, is read after all, and may land in `broken` for lack of its own
    /// targets.
    pub fn load_without(files: &dyn Files, config: &Config, skipped: &HashSet<&str>) -> Result<Self> {
        let entries = files.list(&config.content)?;
        let draft_folders = sections::draft_folders(files, &entries);
        let visible = entries.iter().filter(|entry| !layout::is_skipped(&entry.path, config));
        let (markdown, others): (Vec<_>, Vec<_>) =
            visible.partition(|entry| layout::is_markdown(&entry.path));

        let (assets, library) = (Assets::new(files, config), &Library::new(files, config));
        let read = |entry: &FileEntry| {
            source::read(entry, &Finder { files, config, library, post: &entry.path }, &assets)
        };
        let (skipped, wanted): (Vec<&FileEntry>, Vec<_>) =
            markdown.into_iter().partition(|entry| skipped.contains(entry.path.as_str()));
        let (mut sources, plain): (Vec<_>, Vec<_>) = wanted
            .par_iter()
            .with_max_len(FILES_PER_TASK)
            .partition_map(|entry| read(entry).map_or(Either::Right(entry.path.as_str()), Either::Left));
        sources.par_extend(relations::needed(&sources, skipped).into_par_iter().filter_map(read));
        sections::make_drafts(&mut sources, &draft_folders);
        let mut content = Self { links: relations::connect(&mut sources, config), ..Self::default() };

        let unread =
            others.iter().map(|entry| entry.path.as_str()).filter(|path| layout::is_other_format(path));
        content.warnings.extend(idle_keys::warnings(&sources));
        content.summarize("not posts, since they have no front matter", plain);
        content.summarize("not posts, since they are not Markdown", unread);
        content
            .summarize("folders of drafts, since their `_index.md` says so", draft_folders.iter().copied());
        content.warnings.extend(set_aside::warning(files, config, &entries));
        content.submodules = submodules::warnings(files, config, &entries);
        content.warnings.extend_from_slice(&content.submodules);
        if entries.is_empty() && content.submodules.is_empty() {
            let warning = Problem::new(format!("there are no files in `{}/`", config.content));
            content
                .warnings
                .push(warning.hint("run `slotpress new TITLE`, or set `content` in slotpress.toml"));
        }
        sources.into_iter().for_each(|source| content.add(source));
        content.posts.par_iter_mut().for_each(|(_, post)| {
            (post.source_hash, post.content_hash) = (source_hash(post), content_hash(post));
        });
        Ok(content)
    }

    /// A post may be live with its lenient destinations as plain text, from a release that did not look them
    /// up. If it `is_live_as` that, by its source hash, it stays so until its body changes.
    pub fn leave_as_published(&mut self, is_live_as: impl Fn(&PostId, &str) -> bool) {
        for post in self.posts.values_mut().filter(|post| !post.lenient.is_empty()) {
            let mut former = Post { lenient: BTreeSet::new(), ..post.clone() };
            former.references.retain(|destination, _| !post.lenient.contains(destination));
            former.source_hash = source_hash(&former);
            if is_live_as(&post.id, &former.source_hash) {
                *post = former;
            }
        }
    }

    /// Adds one warning that lists `names`, in place of a warning for each.
    fn summarize<'a>(&mut self, what: &str, names: impl IntoIterator<Item = &'a str>) {
        const SHOWN: usize = 20;
        let shown = some_of(names, SHOWN);
        if !shown.is_empty() {
            self.warnings.push(Problem::new(format!("{what}: {shown}")));
        }
    }

    /// Files a post under `posts` or, if it has errors, under `broken`.
    fn add(&mut self, source: Source) {
        let placed = |problems: Vec<Problem>| -> BTreeSet<_> {
            problems.into_iter().map(|problem| problem.in_file(&source.path)).collect()
        };
        self.warnings.extend(placed(source.notes.warnings));
        self.unknown_tags.extend(source.unknown_tags.into_iter().map(|tag| (source.path.clone(), tag)));
        match source.post {
            Some(post) if source.notes.errors.is_empty() => {
                self.posts.insert(source.id, *post);
            }
            _ => self.broken.entry(source.id).or_default().extend(placed(source.notes.errors)),
        }
    }
}
