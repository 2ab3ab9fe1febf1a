//! The companion plugin: its protocol on both kinds of site, and its deaths and races on real WordPress.

mod admin;
mod deaths;
mod keys;
pub mod orders;
mod races;
mod state;
mod upkeep;

use serde_json::{Value, json};
use slotpress::sandbox::PluginMode;

use crate::support::{Client, Reply, Site, png};

const KEY: &str = "key-0123456789_abc";
const OTHER_KEY: &str = "other-0123456789";
const POSTS: &str = "/wp/v2/posts";

/// Installs, switches or removes the plugin, and returns an editor.
pub fn install(site: &Site, mode: PluginMode) -> Client {
    match site {
        Site::StandIn(served) => served.site().set_plugin(mode),
        Site::Real(real) if mode == PluginMode::Off => real.remove_plugin("slotpress"),
        Site::Real(real) => {
            real.install_plugin("slotpress", &slotpress::jobs::plugin::single_file());
            match mode {
                PluginMode::Monitor => configure(site, "'SLOTPRESS_MODE', 'monitor'"),
                _ => real.install_plugin("config", ""),
            }
        }
    }
    site.editor()
}

fn enforce(site: &Site) -> Client {
    install(site, PluginMode::Enforce)
}

/// As [`enforce`], and requests can ask for the faults of `faults.php`.
fn enforce_with_faults(site: &Site) -> Client {
    site.wordpress().install_plugin("faults", include_str!("faults.php"));
    enforce(site)
}

fn configure(site: &Site, constant: &str) {
    site.wordpress().install_plugin("config", &format!("<?php define({constant});"));
}

fn keyed(client: &Client, key: &str) -> Client {
    client.clone().header("idempotency-key", key)
}

fn draft() -> Value {
    json!({"title": "Tea, 100% \\ 'é' 😀", "content": "<p>All on tea.</p>", "status": "draft"})
}

fn look_up(client: &Client, key: &str) -> Value {
    client.get(&format!("/slotpress/v1/keys/{key}")).is(200).body
}

fn close(client: &Client, key: &str) -> Value {
    client.post(&format!("/slotpress/v1/keys/{key}/close"), json!({})).is(200).body
}

fn done(id: u64) -> Value {
    json!({"state": "done", "id": id})
}

fn without_row(state: &str) -> Value {
    json!({"state": state, "id": null})
}

fn replayed(reply: &Reply) -> bool {
    reply.headers.get("idempotent-replayed").is_some_and(|value| value == "true")
}

fn state_of(client: &Client, id: u64) -> String {
    let reply = client.get(&format!("{POSTS}/{id}?context=edit&_fields=slotpress_state")).is(200);
    reply.body["slotpress_state"].as_str().unwrap().to_owned()
}

/// Updates a post on condition that it is in `state`.
fn update_from(client: &Client, id: u64, state: &str, fields: Value) -> Reply {
    client.clone().header("slotpress-expect", state).post(&format!("{POSTS}/{id}"), fields)
}

/// What a guarded create can make.
#[derive(Clone, Copy, Debug)]
enum Kind {
    Post,
    Page,
    Media,
    Tag,
    Category,
}

impl Kind {
    const ALL: [Self; 5] = [Self::Post, Self::Page, Self::Media, Self::Tag, Self::Category];

    fn collection(self) -> &'static str {
        match self {
            Self::Post => "posts",
            Self::Page => "pages",
            Self::Media => "media",
            Self::Tag => "tags",
            Self::Category => "categories",
        }
    }

    /// Creates one that is called `name`, which is also the key.
    fn create(self, client: &Client, name: &str) -> Reply {
        let (client, route) = (keyed(client, name), format!("/wp/v2/{}", self.collection()));
        match self {
            Self::Post | Self::Page => client.post(&route, json!({"title": name, "status": "draft"})),
            Self::Media => client.upload("chart.png", &format!("title={name}"), png(0)),
            Self::Tag | Self::Category => client.post(&route, json!({"name": name})),
        }
    }

    /// The ids of those that are called `name`.
    fn named(self, client: &Client, name: &str) -> Vec<Value> {
        let status = if matches!(self, Self::Post | Self::Page) { "&status=draft" } else { "" };
        client.get(&format!("/wp/v2/{}?search={name}&_fields=id{status}", self.collection())).each("id")
    }

    fn name(self, number: usize) -> String {
        format!("{}-{number:012}", self.collection())
    }
}
