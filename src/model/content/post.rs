//! A validated post: everything in a file that has an effect, but for the text of its body.

use std::collections::{BTreeMap, BTreeSet};

use super::{MAX_POST_BYTES, Split, body_hash, heading, split};
use crate::model::config::Mapping;
use crate::model::fields::{Field, Setting, Status};
use crate::model::ids::{PostId, RowId};
use crate::model::render::Math;
use crate::model::tags::Inputs;
use crate::support::clock::Time;
use crate::support::files::{Files, read_text};
use crate::support::problem::{Problem, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Post {
    pub id: PostId,
    /// The file has an `id` key.
    pub id_is_explicit: bool,
    pub path: String,
    /// Plain text.
    pub title: String,
    /// The title is the heading that the file's text starts with, which is then no part of the body.
    pub title_is_heading: bool,
    /// In WordPress's own form.
    pub slug: String,
    /// `post`, `page` or a custom type's name.
    pub post_type: String,
    pub timing: Timing,
    /// The line of the key that set `timing`.
    pub timing_line: usize,
    pub status: FiledStatus,
    /// When a live post is taken down.
    pub expires: Option<Time>,
    /// It has a password on the site, which git never holds.
    pub is_protected: bool,
    /// Empty means every site.
    pub sites: Vec<String>,
    /// Plain text.
    pub excerpt: Option<String>,
    /// A login, a user's slug or a display name.
    pub author: Option<String>,
    /// What the config's `authors` says of that name.
    pub author_mapping: Option<Mapping>,
    /// Another post's id.
    pub parent: Option<PostId>,
    /// The settings that are not at their defaults, in the order of [`Setting`], as front matter spells them.
    pub settings: Vec<(Setting, serde_json::Value)>,
    /// By taxonomy: `tags`, `categories` or a custom one's name. Sorted, without repeats or empty lists.
    pub terms: BTreeMap<String, Vec<Term>>,
    pub meta: BTreeMap<String, serde_json::Value>,
    /// What is set under `seo` and `acf`. Text is plain.
    pub plugin_fields: BTreeMap<Field, serde_json::Value>,
    pub image: Option<Featured>,
    /// Plain text for the featured image's media item.
    pub image_alt: Option<String>,
    pub image_caption: Option<String>,
    /// The hashes of the files that go into the body itself, unless the site has taken them as they are.
    pub inline_files: BTreeSet<String>,
    /// The hashes of the files that are uploaded inside a ZIP archive.
    pub zipped_files: BTreeSet<String>,
    /// The body's HTML elements that WordPress strips for a user without `unfiltered_html`.
    pub filtered_tags: BTreeSet<String>,
    /// What the body's formulas are published as; `None` if it has none.
    pub formulas: Option<Math>,
    /// The indent of the body's first line. `body_hash` ignores it, yet it can turn that line into code.
    pub indent: Option<String>,
    /// What each local destination in the body means, by its text as the renderer reports it.
    pub references: BTreeMap<String, Reference>,
    /// The destinations that are shown as written if they name nothing: wiki links, paths with a bare space,
    /// and those in block markup.
    pub lenient: BTreeSet<String>,
    /// The templates and values that the body's tags use.
    pub tag_inputs: Inputs,
    /// Of the body's text alone, without outer blank space.
    pub body_hash: String,
    /// Of the body, and of the files and posts that it refers to.
    pub source_hash: String,
    /// Of all that a reviewer saw: the effective front matter, the body and the images' bytes.
    pub content_hash: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Undated,
    /// `slot: now`; the first record fixes the instant.
    Now,
    /// Claims the instant, in whole seconds.
    Slot(Time),
    Date(Time),
}

/// What the post becomes when its time comes. `Draft` and `Pending` also take a live post down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FiledStatus {
    Publish,
    Private,
    Pending,
    Draft,
}

/// A term's name in plain text, after those of its ancestors.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term(pub Vec<String>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Featured {
    File(Asset),
    /// Already in the site's media library.
    Media(RowId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    File(Asset),
    Post { id: PostId, fragment: Option<String> },
}

/// A file in the repository that a post shows or links to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Asset {
    pub path: String,
    pub hash: String,
    /// Neither stock WordPress nor the config's `upload_types` has its type.
    pub is_refused: bool,
}

impl From<FiledStatus> for Status {
    fn from(filed: FiledStatus) -> Self {
        match filed {
            FiledStatus::Publish => Self::Publish,
            FiledStatus::Private => Self::Private,
            FiledStatus::Pending => Self::Pending,
            FiledStatus::Draft => Self::Draft,
        }
    }
}

impl Timing {
    pub fn instant(self) -> Option<Time> {
        match self {
            Self::Slot(time) | Self::Date(time) => Some(time),
            Self::Undated | Self::Now => None,
        }
    }

    /// The slot that no other post may have.
    pub fn claim(self) -> Option<Time> {
        match self {
            Self::Slot(time) => Some(time),
            _ => None,
        }
    }
}

impl Post {
    /// Markdown with `\n` line ends, read again: bodies would be most of a large blog's memory.
    pub fn body_in(&self, files: &dyn Files) -> Result<String> {
        let text = read_text(files, &self.path, MAX_POST_BYTES)?;
        let body = &text[self.split(&text)?.body];
        let changed = || Problem::new("the file changed while it was being read").in_file(&self.path);
        (body_hash(body) == self.body_hash).then(|| body.to_owned()).ok_or_else(changed)
    }

    /// Where the front matter and the body are in the text of this post's file.
    pub fn split(&self, text: &str) -> Result<Split> {
        Ok(self.without_title(split(text)?, text))
    }

    pub(super) fn without_title(&self, mut split: Split, text: &str) -> Split {
        if self.title_is_heading {
            split.body.start += heading::first(&text[split.body.clone()]).map_or(0, |heading| heading.end);
        }
        split
    }

    /// The user that the config gives for the author, whatever users the site has.
    pub fn mapped_author(&self) -> Option<&str> {
        self.author_mapping.as_ref()?.user()
    }

    pub fn math(&self) -> Math {
        self.formulas.unwrap_or_default()
    }

    /// The body with its tags expanded, which is what the renderer takes.
    pub fn markdown_in(&self, files: &dyn Files) -> Result<String> {
        Ok(self.tag_inputs.expand(&self.body_in(files)?).markdown.into_owned())
    }

    /// The status that the file names. A live one applies only once the post is due.
    pub fn named_status(&self) -> Status {
        self.status.into()
    }

    /// Whether the file asks for the post to go live at its time.
    pub fn goes_live(&self) -> bool {
        self.named_status().is_live()
    }

    pub fn has_expired(&self, now: Time) -> bool {
        self.goes_live() && self.expires.is_some_and(|expires| expires <= now)
    }

    /// As [`Self::named_status`], but a draft once it has expired.
    pub fn status_at(&self, now: Time) -> Status {
        if self.has_expired(now) { Status::Draft } else { self.named_status() }
    }

    pub fn goes_live_at(&self, now: Time) -> bool {
        self.status_at(now).is_live()
    }

    pub fn setting(&self, wanted: Setting) -> Option<&serde_json::Value> {
        self.settings.iter().find(|(setting, _)| *setting == wanted).map(|(_, value)| value)
    }

    pub fn is_for(&self, site: &str) -> bool {
        self.sites.is_empty() || self.sites.iter().any(|name| name == site)
    }

    /// The featured image and the body's files.
    pub fn assets(&self) -> impl Iterator<Item = &Asset> {
        let featured = self.image.iter().filter_map(|image| match image {
            Featured::File(asset) => Some(asset),
            Featured::Media(_) => None,
        });
        featured.chain(self.references.values().filter_map(|reference| match reference {
            Reference::File(asset) => Some(asset),
            Reference::Post { .. } => None,
        }))
    }

    /// The files that the site must have in its media library.
    pub fn uploads(&self) -> impl Iterator<Item = &Asset> {
        self.assets().filter(|asset| self.needs_upload(asset))
    }

    pub fn needs_upload(&self, asset: &Asset) -> bool {
        !asset.is_refused || self.zipped_files.contains(&asset.hash)
    }

    /// The post's file, its assets and its templates.
    pub fn own_files(&self) -> impl Iterator<Item = &str> {
        let templates = self.tag_inputs.templates().map(|template| &template.file);
        [&self.path].into_iter().chain(self.assets().map(|it| &it.path)).chain(templates).map(String::as_str)
    }

    /// The ids of the posts that the body links to.
    pub fn links(&self) -> impl Iterator<Item = &PostId> {
        self.references.values().filter_map(|reference| match reference {
            Reference::Post { id, .. } => Some(id),
            Reference::File(_) => None,
        })
    }
}
