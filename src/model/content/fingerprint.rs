//! The hashes that the ledger keeps. Changing how they are made would rewrite every live post.
//!
//! So the encoding is spelled out here, and a field that is not set leaves no trace: a field added later
//! changes the hash of no post that does without it.

use std::fmt::Write;

use serde_json::Value as Json;

use super::{Featured, Post, Reference, Status, Timing};
use crate::support::hash::digest;

pub fn body_hash(body: &str) -> String {
    digest(body.trim())
}

pub fn source_hash(post: &Post) -> String {
    let targets = post.references.values().map(|reference| match reference {
        Reference::File(asset) => asset.hash.as_str(),
        Reference::Post { id, .. } => id.as_str(),
    });
    let parts = [post.body_hash.as_str()].into_iter().chain(post.indent.as_deref()).chain(targets);
    digest(Vec::from_iter(parts).join("\n"))
}

/// Leaves out the id and every path, so that moving a file changes nothing.
pub fn content_hash(post: &Post) -> String {
    let mut text = Encoding::default();
    text.put("title", [&post.title]);
    text.put("slug", [&post.slug]);
    text.put("type", (post.post_type != "post").then_some(&post.post_type));
    match post.timing {
        Timing::Undated => {}
        Timing::Now => text.put("slot", ["now"]),
        Timing::Slot(time) => text.put("slot", [time.timestamp().to_string()]),
        Timing::Date(time) => text.put("date", [time.timestamp().to_string()]),
    }
    match post.status {
        Status::Publish => {}
        Status::Private => text.put("status", ["private"]),
        Status::Pending => text.put("status", ["pending"]),
        Status::Draft => text.put("status", ["draft"]),
    }
    text.put("protected", post.is_protected.then_some("true"));
    text.put("sites", &post.sites);
    text.put("excerpt", &post.excerpt);
    text.put("author", &post.author);
    text.put("parent", &post.parent);
    text.put("sticky", post.sticky.then_some("true"));
    text.put("template", &post.template);
    text.put("comments", post.comments.map(|is_open| is_open.to_string()));
    text.put("pings", post.pings.map(|is_open| is_open.to_string()));
    for (taxonomy, terms) in &post.terms {
        terms.iter().for_each(|term| text.put("term", [taxonomy].into_iter().chain(&term.0)));
    }
    post.meta.iter().for_each(|(key, value)| text.put("meta", [key, &sorted_json(value)]));
    match &post.image {
        None => {}
        Some(Featured::File(asset)) => text.put("image", [&asset.hash]),
        Some(Featured::Media(id)) => text.put("media", [id.to_string()]),
    }
    text.put("body", [&post.body_hash]);
    text.put("indent", &post.indent);
    for (destination, reference) in &post.references {
        match reference {
            Reference::File(asset) => text.put("file", [destination, &asset.hash]),
            Reference::Post { id, .. } => text.put("link", [destination, id]),
        }
    }
    digest(text.0)
}

pub fn first_indent(body: &str) -> Option<&str> {
    body[..body.len() - body.trim_start().len()].rsplit('\n').next().filter(|indent| !indent.is_empty())
}

fn sorted_json(value: &Json) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    value.to_string()
}

/// Lines of `name 3:one 5:other`.
#[derive(Default)]
struct Encoding(String);

impl Encoding {
    fn put(&mut self, name: &str, values: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut values = values.into_iter().peekable();
        if values.peek().is_some() {
            self.0.push_str(name);
            for value in values {
                let value = value.as_ref();
                let _ = write!(self.0, " {}:{value}", value.len());
            }
            self.0.push('\n');
        }
    }
}
