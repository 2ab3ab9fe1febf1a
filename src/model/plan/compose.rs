//! A file's fields as the values to send, given what the site calls the things that it names.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::wanted::{self, Filed};
use crate::model::content::{Asset, Featured, MAX_ASSET_BYTES, Post, Reference};
use crate::model::convert;
use crate::model::fields::{Field, Fields, Mark, Marks, Values};
use crate::model::ids::{PostId, UserId};
use crate::model::ledger::{BoundTerm, Ledger, NewTerm};
use crate::model::render::{self, Shown, Target};
use crate::model::site::{Directory, Unmatched};
use crate::support::clock::Time;
use crate::support::files::Files;
use crate::support::problem::Result;

#[derive(Clone, Copy)]
pub struct Composer<'a> {
    pub files: &'a dyn Files,
    pub ledger: &'a Ledger,
    pub directory: &'a Directory,
    /// The user that we write as.
    pub user: UserId,
    /// The targets of the links that are shown as plain text.
    pub unlinked: &'a BTreeSet<PostId>,
    /// The body of the post's row, if that is at hand. Else the directory's counts.
    pub row_body: Option<&'a str>,
}

/// What a write of some fields of one file would send.
#[derive(Clone, Debug, Default)]
pub struct Composed {
    pub values: Values,
    /// The file's marks for these fields. Where a value is incomplete, its mark says so.
    pub file: Marks,
    /// The address that the body gives for each post it links to; empty where it shows plain text.
    pub links: BTreeMap<PostId, String>,
    /// Left out of the values, since they do not exist yet.
    pub new_terms: Vec<NewTerm>,
    /// The names of terms that the ledger has not tied to these ids yet.
    pub bound_terms: Vec<BoundTerm>,
}

impl<'a> Composer<'a> {
    pub fn new(files: &'a dyn Files, ledger: &'a Ledger, directory: &'a Directory, user: UserId) -> Self {
        static NONE: BTreeSet<PostId> = BTreeSet::new();
        Self { files, ledger, directory, user, unlinked: &NONE, row_body: None }
    }

    /// A field that the file does not set gets the value that clears it.
    pub fn compose(&self, post: &Post, slot: Option<Time>, fields: &Fields) -> Result<Composed> {
        if let Some(problem) = self.directory.unsupported.get(&post.id) {
            return Err(problem.clone());
        }
        let file = wanted::file_marks(post, slot, self.ledger).only(fields);
        let mut composed = Composed { file, ..Composed::default() };
        for field in fields {
            let value = match wanted::filed(field, post, slot, self.ledger) {
                Filed::Value(value) => Some(value),
                Filed::Source(_) | Filed::Nothing => self.derive(field, post, &mut composed)?,
            };
            let cleared = || (field.describe().cleared)(&post.post_type);
            composed.values.insert(field.clone(), value.unwrap_or_else(cleared));
        }
        Ok(composed)
    }

    /// The value of a field that a file does not spell as the site does. `None` clears it.
    fn derive(&self, field: &Field, post: &Post, composed: &mut Composed) -> Result<Option<Value>> {
        Ok(match field {
            Field::Content => Some(self.content(post, &post.markdown_in(self.files)?, composed)?),
            Field::Author => Some(match &post.author {
                Some(name) => {
                    let user = self.directory.author(name, post.author_mapping.as_ref());
                    user.map_err(|problem| problem.in_file(&post.path))?.into()
                }
                None => self.user.into(),
            }),
            Field::Image => self.image(post, composed),
            Field::Tags | Field::Categories | Field::Terms(_) => {
                field.taxonomy().map(|taxonomy| self.terms(post, field, taxonomy, composed)).transpose()?
            }
            Field::Meta(key) => post.meta.get(&**key).cloned(),
            Field::Acf(_) => post.plugin_fields.get(field).cloned(),
            Field::Title
            | Field::Excerpt
            | Field::Slug
            | Field::Status
            | Field::Date
            | Field::Parent
            | Field::Seo(_)
            | Field::Setting(_) => None,
        })
    }

    /// Where a destination in the body points on the site, if that is known yet.
    pub fn target(&self, post: &Post, destination: &str) -> Option<Target> {
        match post.references.get(destination)? {
            Reference::File(asset) => self.file_target(post, asset, destination),
            Reference::Post { id, .. } if self.unlinked.contains(id) => Some(Target::withheld()),
            Reference::Post { id, fragment } => {
                let address = self.directory.address(self.ledger, id)?;
                let url = fragment
                    .as_ref()
                    .map_or_else(|| address.to_owned(), |anchor| format!("{address}#{anchor}"));
                Some(Target::new(url, None))
            }
        }
    }

    fn file_target(&self, post: &Post, asset: &Asset, destination: &str) -> Option<Target> {
        // As in `menu.pdf#page=2`, unless the `#` is part of the file's name.
        let fragment = destination.rfind('#').map(|start| &destination[start..]);
        let fragment = fragment.filter(|fragment| !asset.path.ends_with(fragment)).unwrap_or_default();
        let inline = || Some(self.inline(post, asset)? + fragment);
        match self.ledger.media(&asset.hash) {
            Some(media) if media.is_archive_of(&asset.path) => {
                let shown = inline().map_or(Shown::Never, Shown::Inline);
                Some(Target { shown, ..Target::new(media.url.clone(), None) })
            }
            Some(media) => Some(Target::new(media.url.clone() + fragment, Some(media.id.0))),
            None if post.needs_upload(asset) => None,
            None => Some(Target::new(inline()?, None)),
        }
    }

    fn inline(&self, post: &Post, asset: &Asset) -> Option<String> {
        let read = || self.files.read(&asset.path, MAX_ASSET_BYTES).ok();
        let bytes = post.inline_files.contains(&asset.hash).then(read)??;
        let kind = mime_guess::from_path(&asset.path).first_or_octet_stream();
        Some(format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes)))
    }

    fn content(&self, post: &Post, body: &str, composed: &mut Composed) -> Result<Value> {
        if post.references.keys().any(|destination| self.target(post, destination).is_none()) {
            composed.file.set(&Field::Content, Mark::Unsent);
        }
        let address = |id: &PostId| match self.unlinked.contains(id) {
            true => Some((id.clone(), String::new())),
            false => Some((id.clone(), self.directory.address(self.ledger, id)?.to_owned())),
        };
        composed.links = post.links().filter_map(address).collect();
        let resolve = |destination: &str| self.target(post, destination);
        let present = match self.row_body {
            Some(present) => Some(present).filter(|_| self.ledger.history(&post.id).has_body_from_site()),
            None => {
                self.directory.bodies.get(&post.id).map(Result::as_deref).transpose().map_err(Clone::clone)?
            }
        };
        Ok(present
            .map_or_else(
                || render::blocks_with(post.math(), body, &resolve),
                |it| convert::keeping(it, body, &resolve, post.math()),
            )
            .into())
    }

    fn image(&self, post: &Post, composed: &mut Composed) -> Option<Value> {
        let asset = match wanted::featured(post, self.ledger)? {
            Featured::File(asset) => asset,
            Featured::Media(id) => return Some((*id).into()),
        };
        let media = self.ledger.media(&asset.hash);
        if media.is_none() {
            composed.file.set(&Field::Image, Mark::Unsent);
        }
        media.map(|media| media.id.into())
    }

    fn terms(&self, post: &Post, field: &Field, taxonomy: &str, composed: &mut Composed) -> Result<Value> {
        let (mut ids, known_new) = (Vec::new(), composed.new_terms.len());
        for term in post.terms.get(taxonomy).into_iter().flatten() {
            match self.directory.follow(taxonomy, term) {
                Ok(path) => {
                    ids.extend(path.last().map(|term| term.id));
                    composed
                        .bound_terms
                        .extend(path.into_iter().filter(|term| !self.ledger.terms().has(term)));
                }
                Err(Unmatched::New(term)) => composed.new_terms.push(term),
                Err(Unmatched::Ambiguous(problem)) => return Err(problem.in_file(&post.path)),
            }
        }
        if composed.new_terms.len() > known_new {
            composed.file.set(field, Mark::WithoutNewTerms(composed.file.get(field).text().into()));
        }
        Ok(ids.into())
    }
}
