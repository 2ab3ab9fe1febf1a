//! The fields of a create or an update.

use chrono::Utc;
use serde_json::{Map, Value};

use super::reply::{ApiResult, Reply};
use super::request::ApiRequest;
use super::router::Visit;
use super::{Post, PostType, Status, User, ZONE, registry, slug};
use crate::support::clock::Time;

/// `None` leaves a field as it is. A field that the post type lacks is ignored, as any unknown one is.
#[derive(Default)]
pub struct Changes {
    pub title: Option<String>,
    pub content: Option<String>,
    pub excerpt: Option<String>,
    pub slug: Option<String>,
    pub status: Option<Status>,
    /// `Some(None)` clears the date, so that it again moves with every save.
    pub date: Option<Option<Time>>,
    pub author: Option<u64>,
    pub parent: Option<u64>,
    pub menu_order: Option<i64>,
    pub format: Option<String>,
    pub sticky: Option<bool>,
    pub template: Option<String>,
    pub comment_status: Option<String>,
    pub ping_status: Option<String>,
    pub featured_media: Option<u64>,
    pub password: Option<String>,
    pub tags: Option<Vec<u64>>,
    pub categories: Option<Vec<u64>>,
    pub meta: Option<Map<String, Value>>,
    pub alt_text: Option<String>,
}

impl Changes {
    pub fn read(request: &ApiRequest, post_type: PostType, current: Option<&Post>) -> ApiResult<Self> {
        let raw_text = |name| request.raw_text(name).map(|text| text.map(str::to_owned));
        let text = |name| request.text(name).map(|text| text.map(str::to_owned));
        let open_or_closed =
            |name| request.one_of(name, &["open", "closed"]).map(|text| text.map(str::to_owned));
        let shared = Self {
            title: raw_text("title")?,
            slug: request.text("slug")?.map(slug::sanitize),
            date: date(request)?,
            author: request.id("author")?.filter(|&id| id != 0),
            comment_status: open_or_closed("comment_status")?,
            ping_status: open_or_closed("ping_status")?,
            ..Self::default()
        };
        if post_type == PostType::Attachment {
            let (content, excerpt) = (raw_text("description")?, raw_text("caption")?);
            return Ok(Self {
                content,
                excerpt,
                status: request
                    .text("status")?
                    .map(|name| if name == "private" { Status::Private } else { Status::Inherit }),
                parent: request.id("post")?,
                alt_text: text("alt_text")?,
                ..shared
            });
        }
        let shared = Self {
            content: raw_text("content")?,
            excerpt: raw_text("excerpt")?,
            status: status(request, current)?,
            template: template(request, current)?,
            featured_media: request.id("featured_media")?,
            password: text("password")?,
            meta: request.object("meta")?,
            ..shared
        };
        if post_type == PostType::Page {
            return Ok(Self {
                parent: request.id("parent")?,
                menu_order: request.integer("menu_order")?,
                ..shared
            });
        }
        let (tags, categories) = (request.ids("tags")?, request.ids("categories")?);
        let format = request.one_of("format", &registry::FORMATS)?.map(str::to_owned);
        Ok(Self { sticky: request.flag("sticky")?, format, tags, categories, ..shared })
    }

    /// The user, if they may make these changes to `post`.
    pub fn allowed_on(&self, post: &Post, visit: &Visit) -> ApiResult<User> {
        let user = visit.require("rest_cannot_edit", |user| user.may_edit(post))?;
        self.check_privileges(Some(post), visit).map(|()| user)
    }

    /// Only an editor gives a post to someone else, or pins it. `current` is `None` for a create.
    pub fn check_privileges(&self, current: Option<&Post>, visit: &Visit) -> ApiResult<()> {
        if let Some(author) = self.author {
            visit.require("rest_cannot_edit_others", |user| {
                user.id() == author || user.can("edit_others_posts")
            })?;
        }
        if self.sticky.is_some_and(|sticky| sticky != current.is_some_and(|post| post.sticky)) {
            visit.require("rest_cannot_assign_sticky", |user| user.can("edit_others_posts"))?;
        }
        Ok(())
    }
}

/// `date` wins over `date_gmt`.
fn date(request: &ApiRequest) -> ApiResult<Option<Option<Time>>> {
    let given = request.time("date", &ZONE)?.or(request.time("date_gmt", &Utc)?);
    let cleared = ["date", "date_gmt"].iter().any(|name| request.param(name) == Some(&Value::Null));
    Ok(if cleared { Some(None) } else { given.map(Some) })
}

fn status(request: &ApiRequest, current: Option<&Post>) -> ApiResult<Option<Status>> {
    let Some(name) = request.text("status")? else { return Ok(None) };
    let mut allowed = Status::WRITABLE.into_iter().chain(current.map(|post| post.status));
    let unknown =
        || Reply::invalid_param("status", "is not one of publish, future, draft, pending, and private");
    allowed.find(|status| status.name() == name).map(Some).ok_or_else(unknown)
}

fn template(request: &ApiRequest, current: Option<&Post>) -> ApiResult<Option<String>> {
    let allowed = [&registry::TEMPLATES[..], &["", current.map_or("", |post| &post.template)]].concat();
    Ok(request.one_of("template", &allowed)?.map(str::to_owned))
}
