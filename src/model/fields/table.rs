//! The one description of each field.

use serde_json::{Value, json};

use super::{Field, Notation, Seo, Setting};

pub struct Description {
    /// Its key in the REST API, and its name in the ledger and in messages.
    pub name: &'static str,
    /// Its spellings in front matter. `import` and `plan` use the first.
    pub keys: &'static [&'static str],
    pub notation: Notation,
    pub compare: Compare,
    pub watch: Watch,
    /// What is sent, for a type of post, when a file stops setting the field.
    pub cleared: fn(&str) -> Value,
    /// The built-in type of post that lacks the field. There its key is taken for a theme's.
    pub not_on: Option<&'static str>,
}

/// When two values of a field mean the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    /// They are equal. Null, `false`, `0` and empty text all mean "not set".
    Exact,
    /// As `Exact`, and this word means "not set" too.
    ExactOrDefault(&'static str),
    /// They have the same canonical form.
    Html,
    /// They are the same plain text, with or without character references.
    Text,
    /// They are equal but for the order of their members, and members that are not set.
    Members,
    /// They list the same ids, in any order.
    Ids,
    /// They are the same instant, though WordPress may print it shifted by a clock change.
    Instant,
}

/// When a change on the site counts as drift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watch {
    Always,
    /// While the file sets the field, and also when a write would replace a value that an editor filled in.
    WhileSetOrFilled,
    /// Only while the file sets the field. The site always has some value, which need not be anyone's work.
    WhileSet,
}

const FORMATS: [&str; 10] =
    ["standard", "aside", "audio", "chat", "gallery", "image", "link", "quote", "status", "video"];

const PLAIN: Description = Description {
    name: "",
    keys: &[],
    notation: Notation::Own,
    compare: Compare::Exact,
    watch: Watch::WhileSetOrFilled,
    cleared: |_| Value::Null,
    not_on: None,
};

const TERMS: Description = Description { compare: Compare::Ids, cleared: |_| json!([]), ..PLAIN };

const DISCUSSION: Description = Description {
    notation: Notation::OpenOrClosed,
    watch: Watch::WhileSet,
    // As on a new site: only an administrator may read the site's own default.
    cleared: |post_type| json!(if post_type == "page" { "closed" } else { "open" }),
    ..PLAIN
};

impl Field {
    #[rustfmt::skip]
    pub fn describe(&self) -> &'static Description {
        use Compare::{ExactOrDefault, Html, Instant, Members, Text};
        use Description as Row;
        use Watch::{Always, WhileSet};
        match self {
            Self::Title => &Row { name: "title", keys: &["title"], compare: Html, watch: Always, ..PLAIN },
            Self::Content => &Row { name: "content", compare: Html, watch: Always, ..PLAIN },
            Self::Excerpt => &Row {
                name: "excerpt", keys: &["excerpt", "description", "summary"], compare: Html,
                cleared: |_| json!(""), ..PLAIN
            },
            Self::Slug => &Row { name: "slug", keys: &["slug"], watch: Always, ..PLAIN },
            Self::Status => &Row { name: "status", keys: &["status"], watch: Always, ..PLAIN },
            Self::Date => &Row { name: "date_gmt", keys: &["date"], compare: Instant, watch: WhileSet, ..PLAIN },
            Self::Author => &Row { name: "author", keys: &["author", "authors"], watch: WhileSet, ..PLAIN },
            Self::Parent => &Row { name: "parent", keys: &["parent"], cleared: |_| json!(0), ..PLAIN },
            Self::Image => &Row {
                name: "featured_media", keys: &["image", "featured_image"], cleared: |_| json!(0), ..PLAIN
            },
            Self::Tags => &Row { name: "tags", keys: &["tags", "tag"], watch: Always, ..TERMS },
            Self::Categories => &Row {
                name: "categories", keys: &["categories", "category"], watch: Always, ..TERMS
            },
            Self::Terms(_) => &Row { name: "terms", keys: &["taxonomies"], ..TERMS },
            Self::Meta(_) => &Row { name: "meta", keys: &["meta"], ..PLAIN },
            Self::Seo(Seo::NoIndex) => &Row { name: "seo", keys: &["seo"], cleared: |_| json!(false), ..PLAIN },
            Self::Seo(_) => &Row { name: "seo", keys: &["seo"], compare: Text, cleared: |_| json!(""), ..PLAIN },
            Self::Acf(_) => &Row { name: "acf", keys: &["acf"], compare: Members, ..PLAIN },
            Self::Setting(Setting::Sticky) => &Row {
                name: "sticky", keys: &["sticky"], notation: Notation::Switch, cleared: |_| json!(false), ..PLAIN
            },
            Self::Setting(Setting::Template) => &Row {
                name: "template", keys: &["template"], notation: Notation::Template, cleared: |_| json!(""), ..PLAIN
            },
            Self::Setting(Setting::Comments) => &Row {
                name: "comment_status", keys: &["comments", "comment_status"], ..DISCUSSION
            },
            Self::Setting(Setting::Pings) => &Row { name: "ping_status", keys: &["pings", "ping_status"], ..DISCUSSION },
            Self::Setting(Setting::MenuOrder) => &Row {
                name: "menu_order", keys: &["menu_order"], notation: Notation::WholeNumber,
                cleared: |_| json!(0), not_on: Some("post"), ..PLAIN
            },
            Self::Setting(Setting::Format) => &Row {
                name: "format", keys: &["format", "post_format"], notation: Notation::OneOf(&FORMATS),
                compare: ExactOrDefault("standard"), cleared: |_| json!("standard"), not_on: Some("page"), ..PLAIN
            },
        }
    }
}
