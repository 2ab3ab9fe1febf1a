//! Reading who saved a post, and when. Nothing depends on the answer, so each read is tried once.

use std::collections::{BTreeMap, BTreeSet};

use http::Method;
use serde_json::Value;

use super::account::{AS_AUTHOR, USERS, WHO, author_in};
use super::client::{Client, Harmless, PAGE_SIZE, Query};
use crate::model::fields::Fields;
use crate::model::ids::{RowId, UserId};
use crate::model::site::{Revision, Revisions};

/// Each revision is a whole body.
const MAX_REVISIONS: usize = 30;

impl Client {
    /// A post's latest revisions, without autosaves; `None` if the site does not answer.
    pub async fn revisions(&self, post_type: &str, id: RowId, fields: &Fields) -> Option<Revisions> {
        let shape = self.shape(post_type, fields).await.ok()?;
        // Older versions of this route do not know nested names such as `title.raw`.
        let selection = shape.selection(&["id", "author", "modified_gmt", "slug"]).replace(".raw", "");
        let query = [("context", "edit"), ("per_page", &MAX_REVISIONS.to_string()), ("_fields", &selection)];
        let rows = self.rows_if_given(&format!("{}/{id}/revisions", shape.route), &query).await?;
        let saved = rows.iter().filter(|row| !row["slug"].as_str().is_some_and(|it| it.contains("autosave")));
        let revision = |row: &Value| Revision {
            author: UserId::of(&row["author"]).unwrap_or_default(),
            text: shape.read(row),
        };
        let mut newest_first = Vec::from_iter(saved.map(revision));
        newest_first.sort_by_key(|revision| std::cmp::Reverse(revision.text.id));
        Some(Revisions { newest_first, is_cut_short: rows.len() >= MAX_REVISIONS })
    }

    /// The display names of these users, as far as the site gives them.
    pub async fn user_names(&self, users: &BTreeSet<UserId>) -> BTreeMap<UserId, String> {
        let ids = Vec::from_iter(users.iter().take(PAGE_SIZE).map(UserId::to_string)).join(",");
        let query = [WHO, AS_AUTHOR, ("include", &ids), ("per_page", &PAGE_SIZE.to_string())];
        let rows = self.rows_if_given(USERS, &query).await.unwrap_or_default();
        rows.iter().filter_map(author_in).map(|author| (author.id, author.name)).collect()
    }

    /// A refusal gives no rows.
    async fn rows_if_given(&self, route: &str, query: Query<'_>) -> Option<Vec<Value>> {
        let read = Harmless { method: Method::GET, route, query, header: None, body: "" };
        let reply = self.exchange_harmless(&read).await.ok().filter(|reply| !reply.is_busy())?;
        Some(reply.json.and_then(|json| serde_json::from_value(json).ok()).unwrap_or_default())
    }
}
