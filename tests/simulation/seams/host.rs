//! What a real site has around WordPress: a cache, a firewall, and plugins that filter lists or die.

use std::collections::{BTreeMap, BTreeSet};

use http::Method;
use serde_json::Value;
use slotpress::io::http::{Request, Response};
use slotpress::sandbox::{Canned, StandIn};

use super::call::Call;
use crate::sabotage::Sabotage;
use crate::world::World;

/// A fault that lasts until someone mends the site.
#[derive(Clone, Debug)]
pub enum Trouble {
    /// PHP dies on any reply that holds this row, after any write has been applied.
    Unservable(u64),
    /// The firewall refuses any request whose body has this text.
    RefusedText(String),
    /// The firewall refuses `/wp/v2/NAME`.
    BlockedRoute(&'static str),
}

#[derive(Default)]
pub struct Host {
    pub troubles: Vec<Trouble>,
    /// The rows that lists leave out, though their own routes answer.
    pub unlisted: BTreeSet<u64>,
    /// By address.
    cache: BTreeMap<String, Canned>,
}

impl Host {
    pub fn answer(&mut self, world: &World, site: &mut StandIn, request: &Request) -> Response {
        if let Some(trouble) = self.troubles.iter().find(|trouble| trouble.refuses(request)) {
            world.count(format!("host {}", trouble.name()));
            return Canned::html(403).into();
        }
        let address = request.uri().to_string();
        let is_cached = (world.setup.has_cache && request.method() == Method::GET)
            || (world.sabotage == Some(Sabotage::GreedyCache) && request.is_read());
        if let Some(stored) = self.cache.get(&address).filter(|_| is_cached) {
            return stored.clone().into();
        }
        let response = site.handle(&self.filtered(world, request), world.now());
        if let Some(trouble) = self.troubles.iter().find(|it| it.breaks(world, request, &response)) {
            world.count(format!("host {}", trouble.name()));
            return Canned::html(500).into();
        }
        if is_cached && response.status().is_success() {
            world.enforce(world.checker.borrow().see_cached(&rows_in(request, &response), site));
            let (status, headers) = (response.status(), response.headers().clone());
            self.cache.insert(address, Canned { status, headers, body: response.body().clone() });
        } else if world.setup.has_cache {
            world.count("host cache passed a request on");
        }
        response
    }

    /// The request as WordPress runs it, once themes and plugins have changed its query.
    fn filtered(&self, world: &World, request: &Request) -> Request {
        let mut request = request.clone();
        if !request.is_read() || !request.is_of_posts() || request.row().is_some() {
            return request;
        }
        if !self.unlisted.is_empty() {
            let hidden = self.unlisted.iter().map(u64::to_string).chain(request.param("exclude"));
            request.set_param("exclude", &Vec::from_iter(hidden).join(","));
            world.count("host filtered a list");
        }
        if let Some(size) = world.setup.page_size {
            request.set_param("per_page", &size.to_string());
            world.count("host forced a page size");
        }
        request
    }
}

impl Trouble {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Unservable(_) => "could not serve a row",
            Self::RefusedText(_) => "refused a body",
            Self::BlockedRoute(_) => "blocked a route",
        }
    }

    fn refuses(&self, request: &Request) -> bool {
        match self {
            Self::Unservable(_) => false,
            Self::RefusedText(text) => memchr::memmem::find(request.body(), text.as_bytes()).is_some(),
            Self::BlockedRoute(name) => request.route().starts_with(&format!("/wp/v2/{name}")),
        }
    }

    fn breaks(&self, world: &World, request: &Request, response: &Response) -> bool {
        let spreads = world.sabotage == Some(Sabotage::SpreadingFault) && request.is_of_posts();
        matches!(self, Self::Unservable(id) if spreads || rows_in(request, response).contains(id))
    }
}

/// The ids of the posts and pages in a reply.
fn rows_in(request: &Request, response: &Response) -> Vec<u64> {
    let body: Value = serde_json::from_slice(response.body()).unwrap_or_default();
    let rows = match body.as_array() {
        _ if request.is_batch() => {
            let items = request.json()["requests"].as_array().cloned().unwrap_or_default();
            let is_post = |item: &Value| {
                item["path"]
                    .as_str()
                    .is_some_and(|it| it.starts_with("/wp/v2/posts") || it.starts_with("/wp/v2/pages"))
            };
            let replies = items.iter().zip(body["responses"].as_array().into_iter().flatten());
            replies.filter(|(item, _)| is_post(item)).map(|(_, reply)| &reply["body"]).collect()
        }
        _ if !request.is_of_posts() => Vec::new(),
        Some(rows) => rows.iter().collect(),
        None => vec![&body],
    };
    rows.into_iter().filter_map(|row| row["id"].as_u64()).collect()
}
