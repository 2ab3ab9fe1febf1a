//! A post as its author means it. The checker reads this, and the engine reads the file made from it.

use std::collections::{BTreeMap, BTreeSet};

use slotpress::model::content::Timing;
use slotpress::model::ids::PostId;
use slotpress::sandbox::Status;
use slotpress::support::clock::Time;

pub const IMAGES: [&str; 2] = ["map.png", "chart.png"];

/// By id.
pub type Articles = BTreeMap<PostId, Article>;

#[derive(Clone, Debug, PartialEq)]
pub struct Article {
    /// The file's name without `.md`.
    pub name: String,
    pub has_id_key: bool,
    pub title: String,
    pub text: String,
    pub slug: String,
    pub timing: Timing,
    pub expires: Option<Time>,
    pub is_draft: bool,
    pub is_private: bool,
    pub is_protected: bool,
    /// A page has no terms, and only a page has a parent.
    pub is_page: bool,
    pub parent: Option<PostId>,
    pub tags: BTreeSet<String>,
    pub categories: BTreeSet<String>,
    pub image: Option<&'static str>,
    /// Another article's id.
    pub link: Option<PostId>,
}

impl Article {
    pub fn is_due(&self, now: Time) -> bool {
        self.has_come(now) && !self.is_down(now)
    }

    /// Whether it is no secret any more, though it may have expired.
    pub fn has_come(&self, now: Time) -> bool {
        !self.is_draft
            && self.timing != Timing::Undated
            && self.timing.instant().is_none_or(|slot| slot <= now)
    }

    /// Whether the file asks that the post is not live, whatever it has been.
    pub fn is_down(&self, now: Time) -> bool {
        self.is_draft || self.expires.is_some_and(|expires| expires <= now)
    }

    pub fn live_status(&self) -> Status {
        if self.is_private { Status::Private } else { Status::Publish }
    }

    pub fn terms(&self) -> impl Iterator<Item = &String> {
        self.tags.iter().chain(&self.categories)
    }

    /// The articles that its file names.
    pub fn needs(&self) -> impl Iterator<Item = &PostId> {
        self.parent.iter().chain(&self.link)
    }

    /// Without what makes no difference to a reader, and so needs no new approval.
    pub fn as_reviewed(&self) -> Self {
        let timing = self.timing.instant().map_or(self.timing, Timing::Date);
        let is_private = self.is_private && !self.is_draft;
        Self { name: String::new(), has_id_key: false, timing, is_private, ..self.clone() }
    }

    pub fn path(&self) -> String {
        format!("content/{}.md", self.name)
    }

    pub fn file(&self, id: &PostId, articles: &Articles) -> String {
        let Self { title, slug, .. } = self;
        let list = |key, names: &BTreeSet<_>| {
            (!names.is_empty()).then(|| format!("{key}: {:?}", Vec::from_iter(names)))
        };
        let lines = [
            Some(format!("---\ntitle: {title}\nslug: {slug}")),
            self.is_draft.then(|| "draft: true".to_owned()),
            (self.is_private && !self.is_draft).then(|| "status: private".to_owned()),
            self.is_protected.then(|| "protected: true".to_owned()),
            self.has_id_key.then(|| format!("id: {id}")),
            self.is_page.then(|| "type: page".to_owned()),
            self.parent.as_ref().map(|parent| format!("parent: {parent}")),
            self.expires.map(|time| format!("expires: {}", time.format("%F %T"))),
            list("tags", &self.tags),
            list("categories", &self.categories),
            match self.timing {
                Timing::Undated => None,
                Timing::Now => Some("slot: now".to_owned()),
                Timing::Slot(time) => Some(format!("slot: {}", time.format("%F %T"))),
                Timing::Date(time) => Some(format!("date: {}", time.format("%F %T"))),
            },
            Some(format!("---\n{}", self.body(articles))),
        ];
        lines.into_iter().flatten().map(|line| line + "\n").collect()
    }

    pub fn body(&self, articles: &Articles) -> String {
        let target = self.link.as_ref().map(|id| articles.get(id).map_or(id.as_str(), |target| &target.name));
        let image = self.image.map(|image| format!("\n\n![A picture]({image})"));
        let link = target.map(|name| format!("\n\n[More]({name}.md)"));
        [self.text.clone(), image.unwrap_or_default(), link.unwrap_or_default()].concat()
    }
}

pub fn files(articles: &Articles) -> impl Iterator<Item = (String, Vec<u8>)> {
    let posts = articles.iter().map(|(id, it)| (it.path(), it.file(id, articles).into()));
    posts.chain(IMAGES.map(|name| (format!("content/{name}"), [b"\x89PNG", name.as_bytes()].concat())))
}
