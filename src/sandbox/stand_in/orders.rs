//! The plugin's orders to publish a draft at its date. `plugin/src/order.php` and `release.php` are the originals.
//!
//! A post under an order is stored as `future`, so that it counts as released, and the API shows it as a draft.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::reply::{ApiResult, Reply};
use super::request::ApiRequest;
use super::{DEFAULT_CATEGORY, Post, StandIn, Status, Taxonomy, User};
use crate::model::ledger::Order;
use crate::support::clock::Time;

#[derive(Clone, Debug, PartialEq)]
pub struct Handed {
    /// The key of the write that gave the order.
    pub key: String,
    order: Order,
    /// The categories that the write asked for.
    categories: Vec<u64>,
    seal: String,
    has_password: bool,
    state: State,
}

#[derive(Clone, Debug, PartialEq)]
enum State {
    Waiting,
    Void,
    /// With the ids along the path of each term.
    Done(Vec<Vec<u64>>),
}

impl Handed {
    fn seal_of(&self, post: &Post) -> String {
        let Post { author, date, slug, title, content, excerpt, parent, featured_media, .. } = post;
        let terms = post.tags.iter().chain(&post.categories).filter(|&&id| id != DEFAULT_CATEGORY);
        let terms = BTreeSet::from_iter(terms.filter(|_| self.order.reviews_terms));
        format!("{:?}", (author, date, slug, title, content, excerpt, parent, featured_media, terms))
    }

    fn stands(&self, post: &Post) -> bool {
        self.state == State::Waiting
            && post.status == Status::Future
            && !(self.has_password && post.password.is_empty())
            && self.seal == self.seal_of(post)
    }
}

impl Post {
    pub fn is_live(&self) -> bool {
        matches!(self.status, Status::Publish | Status::Private)
    }

    /// Whether it is handed over to the plugin, and neither published nor withdrawn since.
    pub fn is_handed_over(&self) -> bool {
        self.status == Status::Future
            && self.handed.as_ref().is_some_and(|it| !matches!(it.state, State::Done(_)))
    }

    /// The status as WordPress has it.
    pub fn shown_status(&self) -> Status {
        if self.is_handed_over() { Status::Draft } else { self.status }
    }

    /// Any other status ends an order.
    pub(super) fn drop_withdrawn_order(&mut self) {
        let is_kept = self.status == Status::Future;
        self.handed.take_if(|it| !is_kept && !matches!(it.state, State::Done(_)));
    }

    /// Seals the version that a write has just left.
    pub fn seal(&mut self) {
        if let Some(mut handed) = self.handed.take() {
            (handed.seal, handed.has_password) = (handed.seal_of(self), !self.password.is_empty());
            self.handed = Some(handed);
        }
    }
}

fn taxonomy(name: &str) -> Option<Taxonomy> {
    Taxonomy::ALL.into_iter().find(|it| [it.name(), it.rest_base()].contains(&name))
}

impl StandIn {
    /// The order in a write, still to be sealed. Without the plugin it is ignored, as any unknown member is.
    pub(super) fn order_in(&self, request: &ApiRequest, id: u64, user: User) -> ApiResult<Option<Handed>> {
        let Some(given) = request.param("slotpress_order").filter(|_| self.has_plugin()) else {
            return Ok(None);
        };
        let is_placed =
            id != 0 && request.text("status")? == Some("future") && request.text("date_gmt")?.is_some();
        let order = serde_json::from_value::<Order>(given.clone()).ok();
        let Some(order) = order.filter(|it| is_placed && ["publish", "private"].contains(&&*it.status))
        else {
            return Err(Reply::error(400, "rest_invalid_field", "That is no order."));
        };
        if !order.terms.iter().all(|term| taxonomy(&term.taxonomy).is_some_and(|it| user.may_create_term(it)))
        {
            return Err(Reply::error(403, "rest_cannot_create", "You may not create these terms."));
        }
        let (key, categories) = (request.key().unwrap_or_default().to_owned(), request.ids("categories")?);
        let (categories, seal) = (categories.unwrap_or_default(), String::new());
        Ok(Some(Handed { key, order, categories, seal, has_password: false, state: State::Waiting }))
    }

    /// The member `slotpress_order`; `None` without the plugin.
    pub(super) fn order_report(&self, post: &Post, link: String) -> Option<Value> {
        let mut report = match &post.handed {
            None => json!({"state": "none"}),
            Some(Handed { key, state: State::Done(made), .. }) => {
                json!({"state": "done", "id": key, "link": link, "made": made})
            }
            Some(it) => json!({"state": if it.stands(post) { "waiting" } else { "void" }, "id": it.key}),
        };
        if let Some(expiry) = self.expired.get(&post.id) {
            report["expired"] = expiry.timestamp().into();
        }
        self.has_plugin().then_some(report)
    }

    /// Carries out or declines all that is due, as the plugin does before any request is answered.
    pub fn keep_time(&mut self, now: Time) {
        if self.has_plugin() {
            self.release(now);
            self.expire(now);
        }
    }

    fn release(&mut self, now: Time) {
        let is_waiting = |post: &Post| post.handed.as_ref().is_some_and(|it| it.state == State::Waiting);
        let due = self
            .handed_over
            .iter()
            .filter_map(|id| self.post(*id))
            .filter(|post| is_waiting(post) && post.date <= now);
        let mut due = Vec::from_iter(due.cloned());
        due.sort_by_key(|post| (self.ancestors(post.id).count(), post.date));
        let releasable = self.releasable(&due, now);
        for mut post in due {
            let Some(mut handed) = post.handed.take() else { continue };
            let has_parent = post.parent == 0 || self.post(post.parent).is_some_and(Post::is_live);
            let may_go = has_parent && releasable.contains(&post.id);
            let made = may_go.then(|| self.give_terms(&mut post, &handed)).flatten();
            if made.is_some() {
                post.status =
                    if handed.order.status == "private" { Status::Private } else { Status::Publish };
            }
            handed.state = made.map_or(State::Void, State::Done);
            self.store(Post { handed: Some(handed), ..post });
        }
    }

    /// Those that are as they were handed over, and give no hidden post's address away.
    fn releasable(&self, due: &[Post], now: Time) -> BTreeSet<u64> {
        let has_been_live = |id: u64| {
            let is_done = |it: &Handed| matches!(it.state, State::Done(_));
            self.post(id).is_some_and(|post| post.is_live() || post.handed.as_ref().is_some_and(is_done))
        };
        let mut ids = BTreeSet::from_iter(due.iter().map(|post| post.id));
        loop {
            let may_go = |post: &&Post| {
                let is_known = |other: u64| has_been_live(other) || ids.contains(&other);
                let handed = post.handed.as_ref().filter(|it| it.stands(post));
                handed.is_some_and(|it| it.order.after.iter().all(|other| is_known(other.0)))
                    && self.unique_slug(&post.slug, post, post.parent) == post.slug
                    && self.expiry(post.id).is_none_or(|expiry| expiry > now)
            };
            let left = BTreeSet::from_iter(due.iter().filter(may_go).map(|post| post.id));
            if left == std::mem::replace(&mut ids, left.clone()) {
                return left;
            }
        }
    }

    /// `None` if the parent of one is gone.
    fn give_terms(&mut self, post: &mut Post, handed: &Handed) -> Option<Vec<Vec<u64>>> {
        let (mut made, mut tags, mut categories) = (Vec::new(), post.tags.clone(), post.categories.clone());
        for term in &handed.order.terms {
            let (taxonomy, mut id, mut ids) = (taxonomy(&term.taxonomy)?, term.parent.0, Vec::new());
            for name in &term.path {
                id = self.add_term_under(taxonomy, name, id)?;
                ids.push(id);
            }
            if taxonomy == Taxonomy::Category {
                categories.retain(|id| *id != DEFAULT_CATEGORY || handed.categories.contains(id));
            }
            if taxonomy == Taxonomy::Tag { &mut tags } else { &mut categories }.push(id);
            made.push(ids);
        }
        post.tags = self.existing_terms(Taxonomy::Tag, &tags);
        post.categories = self.existing_terms(Taxonomy::Category, &categories);
        Some(made)
    }
}
