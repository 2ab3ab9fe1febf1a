//! An in-memory WordPress: a deterministic state machine, without I/O.
//!
//! It is a stock site in America/New_York with `/%postname%/` permalinks, behind nginx, whose cron runs only
//! when told to. Where it cannot match WordPress it is stricter, so that what passes here passes there.

mod batch;
mod changes;
mod kses;
mod labels;
mod list;
mod media;
mod orders;
mod paging;
mod params;
mod plugin;
mod posts;
mod registry;
mod reply;
pub(super) mod request;
mod router;
mod rows;
mod save;
mod slug;
mod terms;
#[cfg(test)]
mod tests;
mod users;
mod view;

use std::collections::{BTreeMap, BTreeSet};

pub use plugin::PluginMode;
pub use request::WriteKind;
pub use rows::{File, Post, PostType, Status, Taxonomy, Term};
pub use users::User;

use self::labels::Label;
use self::plugin::Plugin;
use crate::support::clock::Time;

const ZONE: chrono_tz::Tz = chrono_tz::America::New_York;
const DEFAULT_CATEGORY: u64 = 1;

#[derive(Clone, Debug)]
pub struct StandIn {
    /// Posts, pages and attachments, which share their ids and their slugs.
    posts: BTreeMap<u64, Post>,
    /// The slug and id of each row in `posts`, for look-ups by slug.
    slugs: BTreeSet<(String, u64)>,
    /// The rows that have ever had an order, so that no request looks through them all.
    handed_over: BTreeSet<u64>,
    labels: BTreeMap<u64, Label>,
    /// The expiry that the plugin has carried out on a row, until the row gets another status.
    expired: BTreeMap<u64, Time>,
    last_id: u64,
    terms: BTreeMap<u64, Term>,
    last_term_id: u64,
    /// The bytes at each path under the uploads folder.
    uploads: BTreeMap<String, bytes::Bytes>,
    tokens: BTreeMap<String, User>,
    applied: Vec<Applied>,
    plugin: Plugin,
}

/// A write that came through the API and changed a row, even if its reply was an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Applied {
    /// The `Idempotency-Key`.
    pub key: Option<String>,
    pub kind: WriteKind,
    /// The id of the post, attachment or term.
    pub id: u64,
    pub at: Time,
    /// The post's status afterwards; `None` for a term or a deleted row.
    pub status: Option<Status>,
}

impl Default for StandIn {
    fn default() -> Self {
        Self::new()
    }
}

impl StandIn {
    /// A site with three [`User`]s, the default category and no posts.
    pub fn new() -> Self {
        let mut site = Self {
            posts: BTreeMap::new(),
            slugs: BTreeSet::new(),
            handed_over: BTreeSet::new(),
            labels: BTreeMap::new(),
            expired: BTreeMap::new(),
            last_id: 0,
            terms: BTreeMap::new(),
            last_term_id: 0,
            uploads: BTreeMap::new(),
            tokens: BTreeMap::new(),
            applied: Vec::new(),
            plugin: Plugin::default(),
        };
        site.add_term(Taxonomy::Category, "Uncategorized");
        site
    }

    /// Accepts `Authorization: Bearer TOKEN` for `user`, as a site with a token plugin does.
    pub fn accept_token(&mut self, token: &str, user: User) {
        self.tokens.insert(token.to_owned(), user);
    }

    /// Posts and pages in every status, by id.
    pub fn posts(&self) -> impl Iterator<Item = &Post> {
        self.posts.values().filter(|post| post.post_type != PostType::Attachment)
    }

    pub fn media(&self) -> impl Iterator<Item = &Post> {
        self.posts.values().filter(|post| post.post_type == PostType::Attachment)
    }

    /// A post, page or attachment.
    pub fn post(&self, id: u64) -> Option<&Post> {
        self.posts.get(&id)
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.values()
    }

    /// The writes that came through the API, oldest first. Direct changes, such as `edit`, are not listed.
    pub fn applied(&self) -> &[Applied] {
        &self.applied
    }

    /// Writes a new post as an editor does in wp-admin, and returns its id.
    pub fn insert(&mut self, post_type: PostType, now: Time, write: impl FnOnce(&mut Post)) -> u64 {
        let mut post = Post::new(post_type, User::Editor, now);
        write(&mut post);
        post.floating &= post.date == now;
        self.save(Post { id: 0, ..post }, User::Editor, now)
    }

    /// Saves a change as an editor does, under the rules on slugs and dates. False without such a row.
    pub fn edit(&mut self, id: u64, now: Time, change: impl FnOnce(&mut Post)) -> bool {
        let Some(mut post) = self.post(id).cloned() else { return false };
        let date = post.date;
        change(&mut post);
        post.floating &= post.date == date;
        self.save(Post { id, ..post }, User::Editor, now);
        true
    }

    /// Changes a row as SQL would: no rule applies, and `modified` stays. False without such a row.
    pub fn overwrite(&mut self, id: u64, change: impl FnOnce(&mut Post)) -> bool {
        let Some(mut post) = self.post(id).cloned() else { return false };
        change(&mut post);
        self.store(Post { id, ..post });
        true
    }

    /// Deletes a row for good. Its children move up to its parent.
    pub fn remove(&mut self, id: u64) -> Option<Post> {
        let removed = self.posts.remove(&id)?;
        self.slugs.remove(&(removed.slug.clone(), id));
        if let Some(file) = &removed.file {
            self.uploads.remove(&file.path);
        }
        for post in self.posts.values_mut() {
            if post.parent == id {
                post.parent = removed.parent;
            }
            if post.featured_media == id {
                post.featured_media = 0;
            }
        }
        Some(removed)
    }

    /// Deletes a term, which leaves its posts without changing their `modified`.
    pub fn remove_term(&mut self, id: u64) -> Option<Term> {
        for post in self.posts.values_mut() {
            post.tags.retain(|&term| term != id);
            post.categories.retain(|&term| term != id);
        }
        self.terms.remove(&id)
    }

    /// Publishes the scheduled posts that are due. Until then they have missed their schedule.
    pub fn run_cron(&mut self, now: Time) {
        let scheduled = self.posts.values_mut().filter(|post| post.shown_status() == Status::Future);
        for post in scheduled.filter(|post| post.date <= now) {
            post.status = Status::Publish;
        }
    }

    fn store(&mut self, post: Post) {
        self.handed_over.extend(post.handed.as_ref().map(|_| post.id));
        let (entry, status) = ((post.slug.clone(), post.id), post.status);
        if let Some(old) = self.posts.insert(post.id, post) {
            if old.status != status {
                self.expired.remove(&old.id);
            }
            self.slugs.remove(&(old.slug, old.id));
        }
        self.slugs.insert(entry);
    }

    fn with_slug(&self, slug: &str) -> impl Iterator<Item = &Post> + use<'_> {
        let entries = self.slugs.range((slug.to_owned(), 0)..=(slug.to_owned(), u64::MAX));
        entries.filter_map(|(_, id)| self.post(*id))
    }
}
