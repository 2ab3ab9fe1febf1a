//! Reading posts, pages and attachments.

use super::paging::{Order, Paging};
use super::params::Filter;
use super::reply::{ApiResult, Reply};
use super::request::ApiRequest;
use super::router::Visit;
use super::{Post, PostType, StandIn, Status, User, ZONE};
use crate::support::clock::Time;

struct Query<'a> {
    post_type: PostType,
    statuses: Vec<&'a str>,
    include: Filter<u64>,
    exclude: Vec<u64>,
    slugs: Filter<String>,
    authors: Filter<u64>,
    parents: Filter<u64>,
    search: String,
    dated: (Time, Time),
    modified: (Time, Time),
}

impl StandIn {
    pub(super) fn get_post(
        &self,
        post_type: PostType,
        id: u64,
        request: &ApiRequest,
        visit: &Visit,
    ) -> ApiResult {
        let (edit_context, post) = (request.wants_edit_context()?, self.find(post_type, id)?);
        if !self.may_see(post, edit_context, visit.user) {
            return Err(visit.refuse(if edit_context { "rest_forbidden_context" } else { "rest_forbidden" }));
        }
        Ok(Reply::ok(self.view(post, edit_context, &request.fields(), visit)))
    }

    pub(super) fn list_posts(&self, post_type: PostType, request: &ApiRequest, visit: &Visit) -> ApiResult {
        let (query, paging) = (Query::read(post_type, request, visit)?, Paging::read(request)?);
        let order =
            request.one_of("orderby", &["id", "date", "modified", "slug", "title"])?.unwrap_or("date");
        let (edit_context, fields) = (request.wants_edit_context()?, request.fields());
        if edit_context {
            visit.require("rest_forbidden_context", |user| user.may_write(post_type))?;
        }
        let mut posts = self.candidates(&query);
        posts.retain(|post| query.matches(post));
        sort(&mut posts, order, paging.start);
        paging.order(&mut posts, Order::Descending);
        if paging.is_past_the_end(posts.len()) {
            return Err(Reply::error(400, "rest_post_invalid_page_number", "The page number is too large."));
        }
        Ok(paging.reply(&posts, |post| {
            self.may_see(post, edit_context, visit.user)
                .then(|| self.view(post, edit_context, &fields, visit))
        }))
    }

    /// The rows that may match, in order of id. A query by id or slug uses an index.
    fn candidates(&self, query: &Query) -> Vec<&Post> {
        let mut posts: Vec<&Post> = match (&query.include.0[..], &query.slugs.0[..]) {
            ([], []) => self.posts.values().collect(),
            ([], slugs) => slugs.iter().flat_map(|slug| self.with_slug(slug)).collect(),
            (ids, _) => ids.iter().filter_map(|&id| self.post(id)).collect(),
        };
        posts.sort_by_key(|post| post.id);
        posts.dedup_by_key(|post| post.id);
        posts
    }

    fn may_see(&self, post: &Post, edit_context: bool, user: Option<User>) -> bool {
        let may_edit = |post| user.is_some_and(|user| user.may_edit(post));
        if edit_context {
            return may_edit(post);
        }
        let deciding = self.ancestors(post.id).find(|post| post.status != Status::Inherit);
        deciding
            .is_none_or(|deciding| deciding.status == Status::Publish || may_edit(deciding) || may_edit(post))
    }
}

impl<'a> Query<'a> {
    fn read(post_type: PostType, request: &'a ApiRequest, visit: &Visit) -> ApiResult<Self> {
        let between = |after, before| -> ApiResult<(Time, Time)> {
            let after = request.time(after, &ZONE)?.unwrap_or(Time::MIN_UTC);
            Ok((after, request.time(before, &ZONE)?.unwrap_or(Time::MAX_UTC)))
        };
        Ok(Self {
            post_type,
            statuses: statuses(post_type, request, visit)?,
            include: request.id_filter("include")?,
            exclude: request.ids("exclude")?.unwrap_or_default(),
            slugs: request.slug_filter()?,
            authors: request.id_filter("author")?,
            parents: if post_type == PostType::Post {
                Filter(Vec::new())
            } else {
                request.id_filter("parent")?
            },
            search: request.search()?,
            dated: between("after", "before")?,
            modified: between("modified_after", "modified_before")?,
        })
    }

    fn matches(&self, post: &Post) -> bool {
        let within = |(after, before), time| after < time && time < before;
        let mentions = |word| {
            [&post.title, &post.excerpt, &post.content].iter().any(|text| text.to_lowercase().contains(word))
        };
        post.post_type == self.post_type
            && self.statuses.iter().any(|&name| {
                name == post.shown_status().name() || (name == "any" && post.status != Status::Trash)
            })
            && !self.exclude.contains(&post.id)
            && self.slugs.admits(&post.slug)
            && self.authors.admits(&post.author)
            && self.parents.admits(&post.parent)
            && within(self.dated, post.date)
            && within(self.modified, post.modified)
            && self.search.split_whitespace().all(mentions)
    }
}

/// The statuses asked for. Any but `publish` needs the right to edit, and WordPress refuses with a 400.
fn statuses<'a>(post_type: PostType, request: &'a ApiRequest, visit: &Visit) -> ApiResult<Vec<&'a str>> {
    let known: &[&str] = match post_type {
        PostType::Attachment => &["inherit", "private", "trash"],
        _ => &["publish", "future", "draft", "pending", "private", "trash", "auto-draft", "inherit", "any"],
    };
    let public = known[0];
    let names = request.words("status")?.filter(|names| !names.is_empty()).unwrap_or_else(|| vec![public]);
    let may_edit = visit.user.is_some_and(|user| user.may_write(post_type));
    if names.iter().any(|name| *name != public && !(may_edit && known.contains(name))) {
        return Err(Reply::invalid_param("status", "is forbidden"));
    }
    Ok(names)
}

/// The database orders ties afresh for each page, so only paging by id sees every row once.
fn sort(posts: &mut [&Post], order: &str, start: usize) {
    let tie = |post: &Post| fastrand::Rng::with_seed(post.id ^ (start as u64).rotate_left(32)).u64(..);
    match order {
        "date" => posts.sort_by_cached_key(|post| (post.date, tie(post))),
        "modified" => posts.sort_by_cached_key(|post| (post.modified, tie(post))),
        "slug" => posts.sort_by_cached_key(|post| (post.slug.clone(), tie(post))),
        "title" => posts.sort_by_cached_key(|post| (post.title.to_lowercase(), tie(post))),
        _ => {}
    }
}
