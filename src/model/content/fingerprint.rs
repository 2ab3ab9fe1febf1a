//! The hashes that the ledger keeps. Changing how they are made would rewrite every live post.
//!
//! So the encoding is spelled out here, and a field that is not set leaves no trace: a field added later
//! changes the hash of no post that does without it.

use std::fmt::Write;

use serde_json::Value as Json;

use super::{Featured, FiledStatus, Post, Reference, Timing};
use crate::model::fields::plain_text;
use crate::model::render::Math;
use crate::support::hash::digest;

pub fn body_hash(body: &str) -> String {
    digest(body.trim())
}

/// The file's mark of its body: the Markdown, with the files, posts and templates that it refers to.
pub fn source_hash(post: &Post) -> String {
    let targets = post.references.values().map(|reference| match reference {
        Reference::File(asset) => asset.hash.as_str(),
        Reference::Post { id, .. } => id.as_str(),
    });
    let parts =
        [post.body_hash.as_str()].into_iter().chain(post.indent.as_deref()).chain(targets).chain(math(post));
    let mut added = Encoding::default();
    post.tag_inputs.hashed().for_each(|input| added.put("tag", input));
    added.put("lenient", &post.lenient);
    digest(Vec::from_iter(parts).join("\n") + &added.0)
}

/// The hash that approvals are given for. It leaves out the id and every path, so that moving a file
/// changes nothing.
pub fn content_hash(post: &Post) -> String {
    // No `..`, so that nothing can be added to a post without a choice of whether it needs approval.
    let Post {
        title,
        slug,
        post_type,
        timing,
        status,
        expires,
        is_protected,
        sites,
        excerpt,
        author,
        author_mapping: _,
        parent,
        settings,
        terms,
        meta,
        plugin_fields,
        image,
        image_alt,
        image_caption,
        body_hash,
        indent,
        formulas: _,
        references,
        tag_inputs,
        lenient: _,
        id: _,
        title_is_heading: _,
        inline_files: _,
        zipped_files: _,
        id_is_explicit: _,
        path: _,
        timing_line: _,
        filtered_tags: _,
        source_hash: _,
        content_hash: _,
    } = post;
    let mut text = Encoding::default();
    text.put("title", [title]);
    text.put("slug", [slug]);
    text.put("type", (post_type != "post").then_some(post_type));
    match timing {
        Timing::Undated => {}
        Timing::Now => text.put("slot", ["now"]),
        Timing::Slot(time) => text.put("slot", [time.timestamp().to_string()]),
        Timing::Date(time) => text.put("date", [time.timestamp().to_string()]),
    }
    text.put("status", (*status != FiledStatus::Publish).then(|| post.named_status().name()));
    text.put("expires", expires.map(|time| time.timestamp().to_string()));
    text.put("protected", is_protected.then_some("true"));
    text.put("sites", sites);
    text.put("excerpt", excerpt);
    text.put("author", author);
    text.put("user", post.mapped_author());
    text.put("parent", parent.as_deref());
    settings.iter().for_each(|(setting, value)| text.put(setting.describe().keys[0], [plain_text(value)]));
    for (taxonomy, terms) in terms {
        terms.iter().for_each(|term| text.put("term", [taxonomy].into_iter().chain(&term.0)));
    }
    meta.iter().for_each(|(key, value)| text.put("meta", [key, &sorted_json(value)]));
    plugin_fields
        .iter()
        .for_each(|(field, value)| text.put("field", [field.to_string(), sorted_json(value)]));
    text.put("image_alt", image_alt);
    text.put("image_caption", image_caption);
    match image {
        None => {}
        Some(Featured::File(asset)) => text.put("image", [&asset.hash]),
        Some(Featured::Media(id)) => text.put("media", [id.to_string()]),
    }
    text.put("body", [body_hash]);
    text.put("indent", indent);
    text.put("math", math(post));
    tag_inputs.hashed().for_each(|input| text.put("tag", input));
    for (destination, reference) in references {
        match reference {
            Reference::File(asset) => text.put("file", [destination, &asset.hash]),
            Reference::Post { id, .. } => text.put("link", [destination, id.as_str()]),
        }
    }
    digest(text.0)
}

/// TeX leaves no trace, and nor does MathML in a post without formulas.
fn math(post: &Post) -> Option<&'static str> {
    (post.math() == Math::MathMl).then_some("mathml")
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
