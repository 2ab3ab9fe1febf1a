//! Creating, updating and deleting posts, pages and attachments.

use serde_json::{Map, Value, json};

use super::changes::Changes;
use super::reply::{ApiResult, Reply};
use super::request::ApiRequest;
use super::router::Visit;
use super::{Post, PostType, StandIn, Status, Taxonomy, User, registry};

impl StandIn {
    pub(super) fn find(&self, post_type: PostType, id: u64) -> ApiResult<&Post> {
        self.post(id).filter(|post| post.post_type == post_type).ok_or_else(no_such_post)
    }

    fn row(&self, id: u64) -> ApiResult<Post> {
        self.post(id).cloned().ok_or_else(no_such_post)
    }

    pub(super) fn may_create(
        &self,
        post_type: PostType,
        changes: &Changes,
        request: &ApiRequest,
        visit: &Visit,
    ) -> ApiResult<User> {
        if request.id("id")?.is_some_and(|id| id != 0) {
            return Err(Reply::error(400, "rest_post_exists", "Cannot create existing post."));
        }
        changes.check_privileges(None, visit)?;
        let user = visit.require("rest_cannot_create", |user| user.may_write(post_type))?;
        if let (PostType::Attachment, Some(owner @ 1..)) = (post_type, changes.parent) {
            visit.require("rest_cannot_edit", |user| {
                self.post(owner).is_some_and(|post| user.may_edit(post))
            })?;
        }
        Ok(user)
    }

    pub(super) fn create(
        &mut self,
        post_type: PostType,
        changes: Changes,
        user: User,
        request: &ApiRequest,
        visit: &Visit,
    ) -> ApiResult {
        let mut post = Post::new(post_type, user, visit.now);
        if post_type == PostType::Attachment {
            self.receive_file(&mut post, request, visit.now)?;
        }
        let (id, body) = self.write(post, changes, user, request, visit)?;
        let location = format!("{}/wp-json/wp/v2/{}/{id}", visit.home, post_type.rest_base());
        Ok(Reply::new(201, body).header("Location", location))
    }

    pub(super) fn update(
        &mut self,
        id: u64,
        changes: Changes,
        user: User,
        request: &ApiRequest,
        visit: &Visit,
    ) -> ApiResult {
        self.write(self.row(id)?, changes, user, request, visit).map(|(_, body)| Reply::ok(body))
    }

    pub(super) fn delete(&mut self, id: u64, user: User, request: &ApiRequest, visit: &Visit) -> ApiResult {
        let post = self.row(id)?;
        let body = if request.flag("force")? == Some(true) {
            let previous = self.view(&post, true, &[], visit);
            self.remove(id);
            json!({"deleted": true, "previous": previous})
        } else if post.post_type == PostType::Attachment {
            return Err(Reply::error(501, "rest_trash_not_supported", "The post does not support trashing."));
        } else if post.status == Status::Trash {
            return Err(Reply::error(410, "rest_already_trashed", "The post has already been deleted."));
        } else {
            self.save(Post { status: Status::Trash, ..post }, user, visit.now);
            self.view(&self.row(id)?, true, &[], visit)
        };
        self.log(id, request, visit);
        Ok(Reply::ok(body))
    }

    /// The row is saved before its terms and meta are looked at, so an error in those leaves it written.
    fn write(
        &mut self,
        mut post: Post,
        mut changes: Changes,
        user: User,
        request: &ApiRequest,
        visit: &Visit,
    ) -> ApiResult<(u64, Value)> {
        self.check(&post, &changes)?;
        let order = self.order_in(request, post.id, user)?;
        let is_ordered = order.is_some();
        post.handed = order.or(post.handed);
        self.change_row(&mut post, &mut changes);
        if post.post_type == PostType::Post
            && [&post.title, &post.content, &post.excerpt].iter().all(|text| text.trim().is_empty())
        {
            return Err(Reply::error(400, "empty_content", "Content, title, and excerpt are empty."));
        }
        let id = self.save(post, user, visit.now);
        self.log(id, request, visit);

        let mut post = self.row(id)?;
        let outcome = self.change_attached(&mut post, changes);
        if is_ordered {
            post.seal();
        }
        let body = self.view(&post, true, &request.fields(), visit);
        self.store(post);
        outcome.map(|()| (id, body))
    }

    fn check(&self, post: &Post, changes: &Changes) -> ApiResult<()> {
        if changes.author.is_some_and(|id| User::with_id(id).is_none()) {
            return Err(Reply::error(400, "rest_invalid_author", "Invalid author ID."));
        }
        let (locks, pins) =
            (changes.password.as_ref().is_some_and(|word| !word.is_empty()), changes.sticky == Some(true));
        if (locks && (pins || post.sticky)) || (pins && !post.password.is_empty()) {
            return Err(Reply::error(
                400,
                "rest_invalid_field",
                "A post can not be sticky and have a password.",
            ));
        }
        if changes.parent.is_some_and(|id| id != 0 && self.post(id).is_none()) {
            return Err(Reply::error(400, "rest_post_invalid_id", "Invalid post parent ID."));
        }
        Ok(())
    }

    fn change_row(&self, post: &mut Post, changes: &mut Changes) {
        set(&mut post.title, changes.title.take());
        set(&mut post.content, changes.content.take());
        set(&mut post.excerpt, changes.excerpt.take());
        set(&mut post.status, changes.status);
        set(&mut post.author, changes.author);
        set(&mut post.menu_order, changes.menu_order);
        set(&mut post.format, changes.format.take());
        set(&mut post.comment_status, changes.comment_status.take());
        set(&mut post.ping_status, changes.ping_status.take());
        set(&mut post.password, changes.password.take());
        set(&mut post.date, changes.date.flatten());
        set(&mut post.floating, changes.date.map(|date| date.is_none()));
        if let Some(parent) = changes.parent {
            let is_loop = parent == post.id || self.ancestors(parent).any(|ancestor| ancestor.id == post.id);
            post.parent = if is_loop { 0 } else { parent };
        }
        if let Some(slug) = changes.slug.take() {
            // A draft's slug is checked only when it is sent, among the children of the parent that is sent.
            let is_checked = post.shown_status().is_draft()
                && (post.id != 0 || changes.status.is_some())
                && !slug.is_empty();
            post.slug =
                if is_checked { self.unique_slug(&slug, post, changes.parent.unwrap_or(0)) } else { slug };
        }
    }

    /// What WordPress keeps outside the row. Unknown ids are dropped in silence.
    fn change_attached(&self, post: &mut Post, changes: Changes) -> ApiResult<()> {
        set(&mut post.sticky, changes.sticky);
        set(&mut post.template, changes.template);
        let is_image =
            |id| self.post(id).and_then(|media| media.file.as_ref()).is_some_and(|file| file.is_image());
        match changes.featured_media {
            Some(id) if is_image(id) => post.featured_media = id,
            Some(id) if id == 0 || self.post(id).is_some() => post.featured_media = 0,
            _ => {}
        }
        set(&mut post.tags, changes.tags.map(|ids| self.existing_terms(Taxonomy::Tag, &ids)));
        set(
            &mut post.categories,
            changes.categories.map(|ids| self.existing_terms(Taxonomy::Category, &ids)),
        );
        if let Some(file) = &mut post.file {
            set(&mut file.alt_text, changes.alt_text);
        }
        change_meta(post, &changes.meta.unwrap_or_default())
    }

    /// The row `id` and those above it, nearest first.
    pub(super) fn ancestors(&self, id: u64) -> impl Iterator<Item = &Post> {
        std::iter::successors(self.post(id), |post| self.post(post.parent)).take(self.posts.len())
    }
}

/// Keys that nothing has registered are dropped in silence.
fn change_meta(post: &mut Post, meta: &Map<String, Value>) -> ApiResult<()> {
    for (key, meta_type) in registry::META {
        let Some(value) = meta.get(key) else { continue };
        let wrong_type =
            || Reply::error(400, "rest_invalid_type", &format!("meta.{key} is not of the right type."));
        post.meta.insert(key.to_owned(), meta_type.coerce(value).ok_or_else(wrong_type)?);
    }
    Ok(())
}

fn set<T>(field: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *field = value;
    }
}

fn no_such_post() -> Reply {
    Reply::error(404, "rest_post_invalid_id", "Invalid post ID.")
}
