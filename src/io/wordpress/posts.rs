//! Reading posts.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::Value;
use url::Url;

use super::catalog::Shape;
use super::client::{Client, Listing, PAGE_SIZE};
use crate::model::fields::{Fields, Marks, Status};
use crate::model::ids::RowId;
use crate::model::site::Row;
use crate::support::problem::{Problem, Result};

/// Asking for every status fails for a visitor, so such a list is never silently partial.
const IN_EVERY_STATUS: [(&str, &str); 2] = [("context", "edit"), ("status", "any,trash")];

/// What [`Row`] holds besides its fields.
pub(super) const EXTRAS: [&str; 3] = ["id", "link", "modified_gmt"];
const READ_EXTRAS: [&str; 5] = ["id", "link", "modified_gmt", "password", "slotpress_state"];

/// The rows of a list that this user may edit.
pub struct Visible {
    pub rows: Vec<Row>,
    /// How many more match.
    pub hidden: usize,
}

impl Shape {
    pub fn read(&self, json: &Value) -> Row {
        let text = |key: &str| json[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let values = self.values(json);
        let marks = Marks::of(&values);
        Row {
            id: RowId::of(&json["id"]).unwrap_or_default(),
            link: text("link").filter(|_| marks.status().is_live()),
            modified: text("modified_gmt"),
            has_password: text("password").is_some(),
            state: text("slotpress_state"),
            values,
            marks,
        }
    }
}

pub fn edit_link(home: &Url, id: RowId) -> String {
    format!("{home}wp-admin/post.php?post={id}&action=edit")
}

impl Client {
    async fn rows_by_id(&self, route: &str, ids: &[RowId], selection: &str) -> Result<Vec<Value>> {
        let ids: Vec<_> = ids.iter().map(RowId::to_string).collect();
        let query = [&IN_EVERY_STATUS[..], &[("_fields", selection)]].concat();
        Ok(self.list_any(route, &query, "include", &ids).await?.rows)
    }

    /// A post that is missing was deleted, or is hidden from this user.
    pub async fn posts_by_id(
        &self,
        post_type: &str,
        ids: &[RowId],
        fields: &Fields,
    ) -> Result<BTreeMap<RowId, Row>> {
        let shape = self.shape(post_type, fields).await?;
        let rows = self.rows_by_id(&shape.route, ids, &shape.selection(&READ_EXTRAS)).await?;
        Ok(rows.into_par_iter().map(|row| shape.read(&row)).map(|post| (post.id, post)).collect())
    }

    /// The posts with any of these slugs.
    pub async fn posts_by_slug(&self, post_type: &str, slugs: &[String], fields: &Fields) -> Result<Visible> {
        let shape = self.shape(post_type, fields).await?;
        let selection = shape.selection(&EXTRAS);
        let query = [&IN_EVERY_STATUS[..], &[("_fields", selection.as_str())]].concat();
        let slugs = Vec::from_iter(slugs.iter().cloned().collect::<BTreeSet<_>>());
        let listing = self.list_any(&shape.route, &query, "slug", &slugs).await?;
        let hidden = listing.total.map_or(0, |total| total.saturating_sub(listing.rows.len()));
        Ok(Visible { rows: listing.rows.iter().map(|row| shape.read(row)).collect(), hidden })
    }

    /// Every post of a type by id.
    ///
    /// A post that is deleted meanwhile moves another onto a page already read, so a list of several pages
    /// counts only once a second reading agrees with it.
    pub async fn all_posts(&self, post_type: &str, fields: &Fields) -> Result<Visible> {
        const READINGS: usize = 6;
        let shape = self.shape(post_type, fields).await?;
        let selection = shape.selection(&["id", "link", "password"]);
        let query = [&IN_EVERY_STATUS[..], &[("_fields", selection.as_str())]].concat();
        let mut earlier: Option<Vec<RowId>> = None;
        for _ in 0..READINGS {
            let Listing { rows, total } = self.list(&shape.route, &query).await?;
            let posts = rows.iter().map(|row| shape.read(row));
            let posts: BTreeMap<_, _> = posts.map(|post| (post.id, post)).collect();
            let ids = Vec::from_iter(posts.keys().copied());
            let total = total.unwrap_or(ids.len());
            if total < PAGE_SIZE || earlier.is_some_and(|earlier| ids.starts_with(&earlier)) {
                return Ok(Visible {
                    rows: posts.into_values().collect(),
                    hidden: total.saturating_sub(rows.len()),
                });
            }
            earlier = Some(ids);
        }
        Err(Problem::new(format!("the list of every {post_type} kept changing while it was read"))
            .hint("try again once the site has finished deleting posts"))
    }

    pub async fn drafts(&self, post_type: &str, fields: &Fields) -> Result<Vec<Row>> {
        let shape = self.shape(post_type, fields).await?;
        let query =
            [("context", "edit"), ("status", Status::Draft.name()), ("_fields", &shape.selection(&["id"]))];
        Ok(self.list(&shape.route, &query).await?.rows.iter().map(|row| shape.read(row)).collect())
    }

    /// The addresses that these posts will have once live.
    pub async fn future_links(&self, post_type: &str, ids: &[RowId]) -> Result<BTreeMap<RowId, String>> {
        let route = self.shape(post_type, &Fields::new()).await?.route;
        let rows = self.rows_by_id(&route, ids, "id,slug,link,permalink_template").await?;
        let address = |row: &Value| {
            let (template, slug) =
                (row["permalink_template"].as_str().or(row["link"].as_str())?, row["slug"].as_str()?);
            Some((RowId::of(&row["id"])?, template.replace("%postname%", slug).replace("%pagename%", slug)))
        };
        Ok(rows.iter().filter_map(address).collect())
    }
}
