//! The rules that every save follows: `wp_insert_post`.

use chrono::{SubsecRound, TimeDelta};

use super::{DEFAULT_CATEGORY, Post, PostType, StandIn, Status, User, kses, slug};
use crate::support::clock::Time;

const TRASHED: &str = "__trashed";
const RESERVED_SLUGS: [&str; 6] = ["feed", "rdf", "rss", "rss2", "atom", "embed"];

impl StandIn {
    /// Stores the whole row, as a new one if its id is 0.
    pub(super) fn save(&mut self, mut post: Post, user: User, now: Time) -> u64 {
        let is_new = post.id == 0;
        // An update takes an id too, for its revision.
        self.last_id += 1;
        if is_new {
            post.id = self.last_id;
        }
        filter_text(&mut post, user);
        settle_dates(&mut post, is_new, now.trunc_subsecs(0));
        post.drop_withdrawn_order();
        self.settle_slug(&mut post);
        if post.post_type == PostType::Post && post.categories.is_empty() {
            post.categories.push(DEFAULT_CATEGORY);
        }
        if post.status == Status::Private {
            post.password.clear();
        }
        let id = post.id;
        self.store(post);
        id
    }

    fn settle_slug(&self, post: &mut Post) {
        post.slug = slug::sanitize(&post.slug);
        if post.status != Status::Trash {
            if let Some(slug) = post.slug_before_trash.take().filter(|slug| !slug.is_empty()) {
                post.slug = slug;
            }
        } else if post.slug_before_trash.is_none() {
            let trashed = format!("{}{TRASHED}", slug::truncate(&post.slug, slug::LONGEST - TRASHED.len()));
            post.slug_before_trash = Some(std::mem::replace(&mut post.slug, trashed));
        }
        if !post.shown_status().is_draft() {
            if post.slug.is_empty() {
                post.slug = slug_from_title(post);
            }
            post.slug = self.unique_slug(&post.slug, post, post.parent);
        }
    }

    /// `wanted`, or its first numbered form that `post` may have under `parent`. Drafts hold slugs too.
    pub(super) fn unique_slug(&self, wanted: &str, post: &Post, parent: u64) -> String {
        let rival = |other: &Post| match post.post_type {
            PostType::Post => other.post_type == PostType::Post,
            PostType::Page => other.post_type != PostType::Post && other.parent == parent,
            PostType::Attachment => true,
        };
        let taken = |slug: &str| self.with_slug(slug).any(|other| other.id != post.id && rival(other));
        // It would read as a year's archive, or as a page number.
        let is_number = post.post_type != PostType::Attachment
            && wanted.bytes().all(|byte| byte.is_ascii_digit())
            && (post.post_type == PostType::Page || self.post(post.id).is_none_or(|old| old.slug != wanted));
        if taken(wanted) || is_number || RESERVED_SLUGS.contains(&wanted) {
            slug::numbered(wanted, taken)
        } else {
            wanted.to_owned()
        }
    }
}

pub fn slug_from_title(post: &Post) -> String {
    Some(slug::sanitize(&post.title)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| post.id.to_string())
}

/// The stored text is filtered too, whatever the request changed.
fn filter_text(post: &mut Post, user: User) {
    post.title = post.title.trim_ascii().to_owned();
    if !user.can("unfiltered_html") {
        post.title = kses::filter(&post.title, kses::TITLE_TAGS);
        post.content = kses::filter(&post.content, kses::BODY_TAGS);
        post.excerpt = kses::filter(&post.excerpt, kses::BODY_TAGS);
    }
}

fn settle_dates(post: &mut Post, is_new: bool, now: Time) {
    post.date = if post.floating { now } else { post.date.trunc_subsecs(0) };
    post.floating &= post.status.is_draft();
    post.modified = if is_new { post.date } else { now };
    if matches!(post.shown_status(), Status::Publish | Status::Future) {
        post.status =
            if post.date - now >= TimeDelta::seconds(60) { Status::Future } else { Status::Publish };
    }
}
