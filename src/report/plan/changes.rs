//! How two versions of a post differ, apart from the body's words.

use std::collections::{BTreeMap, BTreeSet};

use chrono_tz::Tz;
use serde::Serialize;

use crate::model::content::{Featured, Post, Timing};
use crate::model::plan::wanted;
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
    let switch = |is_open: bool| if is_open { "open" } else { "closed" }.to_owned();
    let image = |image: &Featured| match image {
        Featured::File(asset) => asset.path.clone(),
        Featured::Media(id) => format!("media item {id}"),
    };
    let timing = match post.timing {
        Timing::Undated => ("slot", None),
        Timing::Now => ("slot", Some("now".to_owned())),
        Timing::Slot(time) => ("slot", Some(local_time(time, zone))),
        Timing::Date(time) => ("date", Some(local_time(time, zone))),
    };
    let plain = [
        ("title", Some(post.title.clone())),
        ("slug", Some(post.slug.clone())),
        ("type", Some(post.post_type.clone()).filter(|name| name != "post")),
        timing,
        ("status", Some(wanted::named_status(post).to_owned())),
        ("protected", post.is_protected.then(|| "true".to_owned())),
        ("sites", Some(post.sites.join(", ")).filter(|sites| !sites.is_empty())),
        ("excerpt", post.excerpt.clone()),
        ("author", post.author.clone()),
        ("parent", post.parent.clone()),
        ("sticky", post.sticky.then(|| "true".to_owned())),
        ("template", post.template.clone()),
        ("comments", post.comments.map(switch)),
        ("pings", post.pings.map(switch)),
        ("image", post.image.as_ref().map(image)),
    ];
    let terms = post.terms.iter().map(|(taxonomy, terms)| {
        let names = Vec::from_iter(terms.iter().map(|term| term.0.join(" > ")));
        (crate::model::fields::of_taxonomy(taxonomy), names.join(", "))
    });
    let meta = post.meta.iter().map(|(key, value)| (format!("meta.{key}"), value.to_string()));
    let plain = plain.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
    plain.chain(terms).chain(meta).collect()
}

/// The hashes of the post's images and linked files, by path.
pub fn files(post: &Post) -> Named {
    post.assets().map(|asset| (asset.path.clone(), asset.hash.clone())).collect()
}
