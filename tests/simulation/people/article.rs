//! A post as its author means it. The checker reads this, and the engine reads the file made from it.

use std::collections::BTreeMap;

use slotpress::model::content::Timing;
use slotpress::model::ids::PostId;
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
    pub is_draft: bool,
    pub tag: Option<&'static str>,
    pub image: Option<&'static str>,
    /// Another article's id.
    pub link: Option<PostId>,
}

impl Article {
    pub fn is_due(&self, now: Time) -> bool {
        !self.is_draft
            && self.timing != Timing::Undated
            && self.timing.instant().is_none_or(|slot| slot <= now)
    }

    fn file(&self, id: &PostId, articles: &Articles) -> String {
        let Self { title, slug, is_draft, text, .. } = self;
        let target = self.link.as_ref().map(|id| articles.get(id).map_or(id.as_str(), |target| &target.name));
        let lines = [
            Some(format!("---\ntitle: {title}\nslug: {slug}")),
            is_draft.then(|| "draft: true".to_owned()),
            self.has_id_key.then(|| format!("id: {id}")),
            self.tag.map(|tag| format!("tags: [{tag}]")),
            match self.timing {
                Timing::Undated => None,
                Timing::Now => Some("slot: now".to_owned()),
                Timing::Slot(time) => Some(format!("slot: {}", time.format("%F %T"))),
                Timing::Date(time) => Some(format!("date: {}", time.format("%F %T"))),
            },
            Some(format!("---\n{text}")),
            self.image.map(|image| format!("\n![A picture]({image})")),
            target.map(|name| format!("\n[More]({name}.md)")),
        ];
        lines.into_iter().flatten().map(|line| line + "\n").collect()
    }
}

pub fn files(articles: &Articles) -> impl Iterator<Item = (String, Vec<u8>)> {
    let posts =
        articles.iter().map(|(id, it)| (format!("content/{}.md", it.name), it.file(id, articles).into()));
    let images = articles.values().filter_map(|article| article.image);
    posts.chain(images.map(|name| (format!("content/{name}"), [b"\x89PNG", name.as_bytes()].concat())))
}
