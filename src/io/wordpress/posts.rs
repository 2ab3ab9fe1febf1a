//! Reading posts.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::Value;
use url::Url;

use super::catalog::Shape;
use super::client::{Client, Listing, PAGE_SIZE};
use crate::model::fields::{self, Fields, Marks, Values, status};
use crate::support::clock::Time;
use crate::support::problem::{Problem, Result};

/// Asking for every status fails for a visitor, so such a list is never silently partial.
const IN_EVERY_STATUS: [(&str, &str); 2] = [("context", "edit"), ("status", "any,trash")];

/// What [`SitePost`] holds besides its fields.
pub(super) const EXTRAS: [&str; 3] = ["id", "link", "modified_gmt"];
const READ_EXTRAS: [&str; 5] = ["id", "link", "modified_gmt", "password", "slotpress_state"];

/// A post as the site has it.
#[derive(Clone, Debug, Default)]
pub struct SitePost {
    pub id: u64,
    pub values: Values,
    pub marks: Marks,
    /// The permalink, if live.
    pub link: Option<String>,
    pub modified: Option<String>,
    pub has_password: bool,
    /// The plugin's token for this exact state.
    pub state: Option<String>,
}

impl SitePost {
    pub fn read(shape: &Shape, row: &Value) -> Self {
        let text = |key: &str| row[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let values = shape.values(row);
        let marks = Marks::of(&values);
        let status = marks.get(fields::STATUS);
        Self {
            id: row["id"].as_u64().unwrap_or_default(),
            link: text("link").filter(|_| status::is_live(status)),
            modified: text("modified_gmt"),
            has_password: text("password").is_some(),
            state: text("slotpress_state"),
            values,
            marks,
        }
    }

    /// Its words must not be copied into git unasked.
    pub fn is_confidential(&self) -> bool {
        self.has_password || self.status() == status::PRIVATE
    }

    pub fn slug(&self) -> &str {
        self.marks.get(fields::SLUG)
    }

    pub fn status(&self) -> &str {
        self.marks.get(fields::STATUS)
    }

    pub fn date(&self) -> Option<Time> {
        fields::parse_date(self.marks.get(fields::DATE))
    }

    /// Whether it looks like a draft that nobody has dated, whose date moves with every save.
    /// The API does not say, and derives `modified_gmt` from a UTC offset that may be an hour out.
    pub fn is_undated(&self, now: Time) -> bool {
        let times = self.date().zip(self.modified.as_deref().and_then(fields::parse_date));
        let floats = |(date, saved): (Time, Time)| date <= now && (date - saved).num_minutes().abs() <= 61;
        matches!(self.status(), status::DRAFT | status::PENDING) && times.is_none_or(floats)
    }
}

pub fn edit_link(home: &Url, id: u64) -> String {
    format!("{home}wp-admin/post.php?post={id}&action=edit")
}

impl Client {
    async fn rows_by_id(&self, route: &str, ids: &[u64], selection: &str) -> Result<Vec<Value>> {
        let ids: Vec<_> = ids.iter().map(u64::to_string).collect();
        let query = [&IN_EVERY_STATUS[..], &[("_fields", selection)]].concat();
        Ok(self.list_any(route, &query, "include", &ids).await?.rows)
    }

    /// A post that is missing was deleted, or is hidden from this user.
    pub async fn posts_by_id(
        &self,
        post_type: &str,
        ids: &[u64],
        fields: &Fields,
    ) -> Result<BTreeMap<u64, SitePost>> {
        let shape = self.shape(post_type, fields).await?;
        let rows = self.rows_by_id(&shape.route, ids, &shape.selection(&READ_EXTRAS)).await?;
        Ok(rows.into_par_iter().map(|row| SitePost::read(&shape, &row)).map(|post| (post.id, post)).collect())
    }

    /// The posts with any of these slugs, and how many more there are that this user may not see.
    pub async fn posts_by_slug(
        &self,
        post_type: &str,
        slugs: &[String],
        fields: &Fields,
    ) -> Result<(Vec<SitePost>, usize)> {
        let shape = self.shape(post_type, fields).await?;
        let selection = shape.selection(&EXTRAS);
        let query = [&IN_EVERY_STATUS[..], &[("_fields", selection.as_str())]].concat();
        let slugs = Vec::from_iter(slugs.iter().cloned().collect::<BTreeSet<_>>());
        let listing = self.list_any(&shape.route, &query, "slug", &slugs).await?;
        let hidden = listing.total.map_or(0, |total| total.saturating_sub(listing.rows.len()));
        Ok((listing.rows.iter().map(|row| SitePost::read(&shape, row)).collect(), hidden))
    }

    /// Every post of a type by id, and how many more there are that this user may not edit.
    ///
    /// A post that is deleted meanwhile moves another onto a page already read, so a list of several pages
    /// counts only once a second reading agrees with it.
    pub async fn all_posts(&self, post_type: &str, fields: &Fields) -> Result<(Vec<SitePost>, usize)> {
        const READINGS: usize = 6;
        let shape = self.shape(post_type, fields).await?;
        let selection = shape.selection(&["id", "link", "password"]);
        let query = [&IN_EVERY_STATUS[..], &[("_fields", selection.as_str())]].concat();
        let mut earlier: Option<Vec<u64>> = None;
        for _ in 0..READINGS {
            let Listing { rows, total } = self.list(&shape.route, &query).await?;
            let posts = rows.iter().map(|row| SitePost::read(&shape, row));
            let posts: BTreeMap<_, _> = posts.map(|post| (post.id, post)).collect();
            let ids = Vec::from_iter(posts.keys().copied());
            let total = total.unwrap_or(ids.len());
            if total < PAGE_SIZE || earlier.is_some_and(|earlier| ids.starts_with(&earlier)) {
                return Ok((posts.into_values().collect(), total.saturating_sub(rows.len())));
            }
            earlier = Some(ids);
        }
        Err(Problem::new(format!("the list of every {post_type} kept changing while it was read"))
            .hint("try again once the site has finished deleting posts"))
    }

    pub async fn drafts(&self, post_type: &str, fields: &Fields) -> Result<Vec<SitePost>> {
        let shape = self.shape(post_type, fields).await?;
        let query = [("context", "edit"), ("status", status::DRAFT), ("_fields", &shape.selection(&["id"]))];
        Ok(self
            .list(&shape.route, &query)
            .await?
            .rows
            .iter()
            .map(|row| SitePost::read(&shape, row))
            .collect())
    }

    /// The addresses that these posts will have once live.
    pub async fn future_links(&self, post_type: &str, ids: &[u64]) -> Result<BTreeMap<u64, String>> {
        let route = self.shape(post_type, &Fields::new()).await?.route;
        let rows = self.rows_by_id(&route, ids, "id,slug,link,permalink_template").await?;
        let address = |row: &Value| {
            let (template, slug) =
                (row["permalink_template"].as_str().or(row["link"].as_str())?, row["slug"].as_str()?);
            Some((row["id"].as_u64()?, template.replace("%postname%", slug).replace("%pagename%", slug)))
        };
        Ok(rows.iter().filter_map(address).collect())
    }
}
