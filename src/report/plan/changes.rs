//! How two versions of a post differ, apart from the body's words.

use std::collections::{BTreeMap, BTreeSet};

use chrono_tz::Tz;
use serde::Serialize;

use crate::model::content::{Featured, Post, Timing};
use crate::model::fields::{Field, plain_text};
use crate::model::plan::wanted;
use crate::support::hash::digest;
use crate::support::text::local_time;

/// `None` is a side that does not set it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

pub type Named = BTreeMap<String, String>;

impl Change {
    pub fn between(mut old: Named, mut new: Named) -> Vec<Self> {
        let names: BTreeSet<_> = old.keys().chain(new.keys()).cloned().collect();
        let pairs =
            names.into_iter().map(|name| Self { old: old.remove(&name), new: new.remove(&name), name });
        pairs.filter(|change| change.old != change.new).collect()
    }

    pub fn verb(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "added",
            (_, None) => "removed",
            _ => "replaced",
        }
    }

    pub fn values(&self) -> String {
        match (&self.old, &self.new) {
            (None, new) => new.clone().unwrap_or_default(),
            (Some(old), new) => format!("{old} → {}", new.as_deref().unwrap_or("(not set)")),
        }
    }
}

/// The front matter that has an effect and is not at its default, by key.
pub fn fields(post: &Post, zone: Tz) -> Named {
    let others = [
        ("type", Some(post.post_type.clone()).filter(|name| name != "post")),
        ("expires", post.expires.map(|time| local_time(time, zone))),
        ("image_alt", post.image_alt.clone()),
        ("image_caption", post.image_caption.clone()),
        ("protected", post.is_protected.then(|| "true".to_owned())),
        ("sites", Some(post.sites.join(", ")).filter(|sites| !sites.is_empty())),
    ];
    let others = others.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
    let shown = wanted::fields_of(post).filter_map(|field| {
        let value = shown(&field, post, zone)?;
        let key = match field {
            Field::Terms(_) | Field::Meta(_) | Field::Seo(_) | Field::Acf(_) => field.to_string(),
            Field::Date if !matches!(post.timing, Timing::Date(_)) => "slot".to_owned(),
            _ => field.describe().keys[0].to_owned(),
        };
        Some((key, value))
    });
    shown.chain(others).collect()
}

/// A field's value for a reviewer. The body has a comparison of its own.
fn shown(field: &Field, post: &Post, zone: Tz) -> Option<String> {
    match field {
        Field::Content => None,
        Field::Title => Some(post.title.clone()),
        Field::Excerpt => post.excerpt.clone(),
        Field::Slug => Some(post.slug.clone()),
        Field::Status => Some(post.named_status().name().to_owned()),
        Field::Date if post.timing == Timing::Now => Some("now".to_owned()),
        Field::Date => post.timing.instant().map(|time| local_time(time, zone)),
        Field::Author => {
            let user = post.mapped_author().map(|user| format!(" (as {user})")).unwrap_or_default();
            post.author.clone().map(|name| name + &user)
        }
        Field::Parent => post.parent.as_deref().map(str::to_owned),
        Field::Image => post.image.as_ref().map(|image| match image {
            Featured::File(asset) => asset.path.clone(),
            Featured::Media(id) => format!("media item {id}"),
        }),
        Field::Tags | Field::Categories | Field::Terms(_) => {
            let terms = post.terms.get(field.taxonomy()?)?;
            Some(Vec::from_iter(terms.iter().map(|term| term.0.join(" > "))).join(", "))
        }
        Field::Meta(key) => post.meta.get(&**key).map(ToString::to_string),
        Field::Seo(_) => post.plugin_fields.get(field).map(plain_text),
        Field::Acf(_) => post.plugin_fields.get(field).map(ToString::to_string),
        Field::Setting(setting) => {
            Some(plain_text(&setting.describe().notation.to_site(post.setting(*setting)?)))
        }
    }
}

/// The hashes of the post's images and linked files, by path.
pub fn files(post: &Post) -> Named {
    let templates = post.tag_inputs.templates().map(|it| (it.file.clone(), digest(&*it.value)));
    post.assets().map(|asset| (asset.path.clone(), asset.hash.clone())).chain(templates).collect()
}
