//! What slotpress assumes of WordPress. Each test runs on the stand-in and on the real thing, so that the
//! stand-in cannot drift into a kinder server.

mod batch;
mod dates;
mod fields;
mod lists;
mod media;
mod server;
mod slugs;
mod terms;
mod users;

use serde_json::{Value, json};

use crate::support::{Client, Reply};

/// Creates a post whose title is its slug.
#[track_caller]
fn post(client: &Client, slug: &str, status: &str) -> Reply {
    client.create("posts", json!({"title": slug, "slug": slug, "status": status}))
}

fn batch(client: &Client, items: impl Into<Value>) -> Reply {
    client.post("/batch/v1", json!({"requests": items.into()}))
}

fn stored(client: &Client, id: u64) -> Reply {
    client.get(&format!("/wp/v2/posts/{id}?context=edit"))
}
