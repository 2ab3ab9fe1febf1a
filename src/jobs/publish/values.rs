//! A file's fields as the values to send, given what the site calls the things that it names.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::directory::Directory;
use crate::io::wordpress::SitePost;
use crate::model::content::{Featured, Post, Reference};
use crate::model::fields::{self, Fields, Marks, Values};
use crate::model::ledger::{Binding, Ledger, NewTerm, UNSENT};
use crate::model::plan::wanted::{self, WITHOUT_NEW_TERMS};
use crate::model::render::{self, Target};
use crate::support::clock::Time;
use crate::support::files::Files;
use crate::support::problem::Result;

#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub files: &'a dyn Files,
    pub ledger: &'a Ledger,
    pub directory: &'a Directory,
    /// The id of the user that we write as.
    pub user: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Resolved {
    pub values: Values,
    /// The file's marks for these fields, altered where a value is incomplete.
    pub file: Marks,
    pub links: BTreeMap<String, String>,
    /// Left out of the values, since they do not exist yet.
    pub new_terms: Vec<NewTerm>,
}

impl Resolver<'_> {
    /// A field that the file does not set gets the value that clears it.
    pub fn resolve(&self, post: &Post, slot: Option<Time>, fields: &Fields) -> Result<Resolved> {
        if let Some(misfit) = self.directory.misfit(&post.id) {
            return Err(misfit.clone());
        }
        let mut plain = wanted::plain_values(post, slot, self.ledger);
        let file = wanted::file_marks(post, slot, self.ledger).only(fields.iter().map(String::as_str));
        let mut resolved = Resolved { file, ..Resolved::default() };
        for field in fields {
            let value = match (field.as_str(), fields::taxonomy(field)) {
                (_, Some(taxonomy)) => self.terms(post, taxonomy, &mut resolved),
                (fields::CONTENT, _) => self.content(post, &post.body_in(self.files)?, &mut resolved),
                (fields::IMAGE, _) => self.image(post, &mut resolved),
                (fields::AUTHOR, _) => match &post.author {
                    Some(name) => {
                        self.directory.author(name).map_err(|problem| problem.in_file(&post.path))?.into()
                    }
                    None => self.user.into(),
                },
                _ => plain.remove(field).unwrap_or_else(|| cleared(field, post)),
            };
            resolved.values.insert(field.clone(), value);
        }
        Ok(resolved)
    }

    /// Where a destination in the body points on the site, if that is known yet.
    pub fn target(&self, post: &Post, destination: &str) -> Option<Target> {
        match post.references.get(destination)? {
            Reference::File(asset) => {
                let media = self.ledger.media(&asset.hash)?;
                // As in `menu.pdf#page=2`, unless the `#` is part of the file's name.
                let fragment = destination.rfind('#').map(|start| &destination[start..]);
                let fragment =
                    fragment.filter(|fragment| !asset.path.ends_with(fragment)).unwrap_or_default();
                Some(Target { url: format!("{}{fragment}", media.url), media_id: Some(media.id) })
            }
            Reference::Post { id, fragment } => {
                let address = self.directory.address(self.ledger, id)?;
                let url = fragment
                    .as_ref()
                    .map_or_else(|| address.to_owned(), |anchor| format!("{address}#{anchor}"));
                Some(Target { url, media_id: None })
            }
        }
    }

    fn content(&self, post: &Post, body: &str, resolved: &mut Resolved) -> Value {
        if post.references.keys().any(|destination| self.target(post, destination).is_none()) {
            resolved.file.set(fields::CONTENT, UNSENT);
        }
        let address = |id: &str| Some((id.to_owned(), self.directory.address(self.ledger, id)?.to_owned()));
        resolved.links = post.links().filter_map(address).collect();
        render::blocks(body, &|destination| self.target(post, destination)).into()
    }

    fn image(&self, post: &Post, resolved: &mut Resolved) -> Value {
        let id = match &post.image {
            Some(Featured::File(asset)) => self.ledger.media(&asset.hash).map(|media| media.id),
            Some(Featured::Media(id)) => Some(*id),
            None => Some(0),
        };
        if id.is_none() {
            resolved.file.set(fields::IMAGE, UNSENT);
        }
        id.unwrap_or(0).into()
    }

    fn terms(&self, post: &Post, taxonomy: &str, resolved: &mut Resolved) -> Value {
        let (mut ids, known_new) = (Vec::new(), resolved.new_terms.len());
        for term in post.terms.get(taxonomy).into_iter().flatten() {
            match self.directory.term(taxonomy, term) {
                Ok(id) => ids.push(id),
                Err(new_term) => resolved.new_terms.push(new_term),
            }
        }
        if resolved.new_terms.len() > known_new {
            let field = fields::of_taxonomy(taxonomy);
            resolved.file.set(&field, format!("{}{WITHOUT_NEW_TERMS}", resolved.file.get(&field)));
        }
        ids.into()
    }
}

/// Ties a file, with these marks, to a post found by reading. It says nothing yet of what the site stores.
pub fn binding_to(row: &SitePost, post: &Post, slot: Option<Time>, file: Marks) -> Binding {
    Binding {
        remote_id: row.id,
        link: row.link.clone(),
        modified: row.modified.clone(),
        about: wanted::about(post, slot),
        file: file.without_empty(),
        ..Binding::default()
    }
}

fn cleared(field: &str, post: &Post) -> Value {
    match field {
        fields::EXCERPT | fields::TEMPLATE => json!(""),
        fields::PARENT => json!(0),
        fields::STICKY => json!(false),
        // As on a new site: only an administrator may read the site's own default.
        fields::COMMENTS | fields::PINGS => json!(if post.post_type == "page" { "closed" } else { "open" }),
        _ => Value::Null,
    }
}
