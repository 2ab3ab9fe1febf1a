//! What the stand-in stores.

use std::collections::BTreeMap;

use serde_json::Value;

use super::User;
use super::orders::Handed;
use crate::support::clock::Time;

/// A post, a page or an attachment.
#[derive(Clone, Debug, PartialEq)]
pub struct Post {
    pub id: u64,
    pub post_type: PostType,
    pub status: Status,
    pub slug: String,
    pub title: String,
    pub content: String,
    pub excerpt: String,
    pub date: Time,
    /// An undated draft: every save moves its date to now.
    pub floating: bool,
    pub modified: Time,
    pub author: u64,
    /// A page's parent, or the post that an attachment belongs to; 0 for none.
    pub parent: u64,
    pub menu_order: i64,
    pub format: String,
    pub sticky: bool,
    pub template: String,
    pub comment_status: String,
    pub ping_status: String,
    pub featured_media: u64,
    pub password: String,
    pub tags: Vec<u64>,
    pub categories: Vec<u64>,
    pub meta: BTreeMap<String, Value>,
    /// Only an attachment has one.
    pub file: Option<File>,
    /// The plugin's order for it, which stays once it is done.
    pub handed: Option<Handed>,
    pub(super) slug_before_trash: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Under the uploads folder, such as `2027/03/chart.png`.
    pub path: String,
    pub mime_type: String,
    pub alt_text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum PostType {
    Post,
    Page,
    Attachment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Publish,
    Future,
    Draft,
    Pending,
    Private,
    Trash,
    /// An attachment, which is as visible as its parent.
    Inherit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    pub id: u64,
    pub taxonomy: Taxonomy,
    /// As stored, so `A &amp; B`.
    pub name: String,
    pub slug: String,
    pub parent: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Taxonomy {
    Category,
    #[strum(serialize = "post_tag")]
    Tag,
}

impl Post {
    /// An empty draft that has no id yet.
    pub(super) fn new(post_type: PostType, author: User, now: Time) -> Self {
        let open_if = |open| if open { "open" } else { "closed" }.to_owned();
        Self {
            id: 0,
            post_type,
            status: if post_type == PostType::Attachment { Status::Inherit } else { Status::Draft },
            slug: String::new(),
            title: String::new(),
            content: String::new(),
            excerpt: String::new(),
            date: now,
            floating: true,
            modified: now,
            author: author.id(),
            parent: 0,
            menu_order: 0,
            format: "standard".to_owned(),
            sticky: false,
            template: String::new(),
            comment_status: open_if(post_type != PostType::Page),
            ping_status: open_if(post_type == PostType::Post),
            featured_media: 0,
            password: String::new(),
            tags: Vec::new(),
            categories: Vec::new(),
            meta: BTreeMap::new(),
            file: None,
            handed: None,
            slug_before_trash: None,
        }
    }
}

impl PostType {
    pub const ALL: [Self; 3] = [Self::Post, Self::Page, Self::Attachment];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn rest_base(self) -> &'static str {
        match self {
            Self::Post => "posts",
            Self::Page => "pages",
            Self::Attachment => "media",
        }
    }
}

impl Status {
    /// The statuses that a request may set.
    pub(super) const WRITABLE: [Self; 5] =
        [Self::Publish, Self::Future, Self::Draft, Self::Pending, Self::Private];

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// A draft or a pending post. It may have no fixed date, and its slug may be empty or another row's.
    pub(super) fn is_draft(self) -> bool {
        matches!(self, Self::Draft | Self::Pending)
    }
}

impl Taxonomy {
    pub const ALL: [Self; 2] = [Self::Category, Self::Tag];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn rest_base(self) -> &'static str {
        match self {
            Self::Category => "categories",
            Self::Tag => "tags",
        }
    }
}
