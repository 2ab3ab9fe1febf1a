//! Reading posts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::pin::pin;

use futures_util::{StreamExt, TryStreamExt, stream};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::catalog::Shape;
use super::client::{Client, PAGE_SIZE};
use super::groups::ById;
use super::lists::Listing;
use super::plugin::ORDER;
use crate::model::fields::{Field, Fields, Marks, Status};
use crate::model::ids::RowId;
use crate::model::site::{Keeping, Row};
use crate::support::problem::{Problem, ProblemKind, Result};

/// Asking for every status fails for a visitor, so such a list is never silently partial.
const IN_EVERY_STATUS: [(&str, &str); 2] = [("context", "edit"), ("status", "any,trash")];

/// What [`Row`] holds besides its fields.
pub(super) const EXTRAS: [&str; 4] = ["id", "link", "modified_gmt", "slotpress_origin"];
const READ_EXTRAS: [&str; 6] =
    ["id", "link", "modified_gmt", "slotpress_origin", "password", "slotpress_state"];

/// The rows of a list that this user may edit.
pub struct Visible {
    pub rows: Vec<Row>,
    /// How many more match.
    pub hidden: usize,
}

impl Shape {
    pub fn read(&self, json: &Value) -> Row {
        let text = |key: &str| json[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let (mut values, keeping) = (self.values(json), Keeping::deserialize(&json[ORDER]).ok());
        if keeping.as_ref().is_some_and(Keeping::has_order) && json["status"] == Status::Draft.name() {
            values.insert(Field::Status, Status::Future.name().into());
        }
        let marks = Marks::of(&values);
        Row {
            id: RowId::of(&json["id"]).unwrap_or_default(),
            link: text("link").filter(|_| marks.status().is_live()),
            modified: text("modified_gmt"),
            has_password: text("password").is_some(),
            state: text("slotpress_state"),
            origin: json["slotpress_origin"].as_str().map(str::to_owned),
            keeping,
            values,
            marks,
        }
    }
}

pub fn edit_link(home: &Url, id: RowId) -> String {
    format!("{home}wp-admin/post.php?post={id}&action=edit")
}

impl Client {
    async fn rows_by_id(&self, route: &str, ids: &[RowId], selection: &str) -> Result<ById<Value>> {
        let [context, status] = IN_EVERY_STATUS;
        self.by_id(route, ids, &[context, ("_fields", selection)], &[status]).await
    }

    /// A post that is missing was deleted, or is no longer this user's to edit. One that the site cannot
    /// serve has a `OnePost` problem.
    pub async fn posts_by_id(&self, post_type: &str, ids: &[RowId], fields: &Fields) -> Result<ById<Row>> {
        let shape = match self.shape(post_type, fields).await {
            Err(problem) if problem.kind == ProblemKind::OnePost => {
                return Ok(ids.iter().map(|&id| (id, Err(problem.clone()))).collect());
            }
            shape => shape?,
        };
        let rows = self.rows_by_id(&shape.route, ids, &shape.selection(&READ_EXTRAS)).await?;
        Ok(rows.into_par_iter().map(|(id, row)| (id, row.map(|row| shape.read(&row)))).collect())
    }

    /// The posts with any of these slugs.
    pub async fn posts_by_slug(&self, post_type: &str, slugs: &[String], fields: &Fields) -> Result<Visible> {
        let shape = self.shape(post_type, fields).await?;
        self.on_route(&shape.route, self.with_slugs(&shape, slugs.iter().cloned().collect())).await
    }

    /// Looks up the slugs of each key. Gives groups that cover the keys, each with its rows or its problem.
    pub async fn posts_by_slugs_of<'k, K>(
        &self,
        post_type: &str,
        keys: &'k [K],
        slugs: impl Fn(&K) -> Vec<String>,
        fields: &Fields,
    ) -> Result<Vec<(&'k [K], Result<Visible>)>> {
        let shape = match self.shape(post_type, fields).await {
            Err(problem) if problem.kind == ProblemKind::OnePost => return Ok(vec![(keys, Err(problem))]),
            shape => shape?,
        };
        let read = async |keys: &[K]| self.with_slugs(&shape, keys.iter().flat_map(&slugs).collect()).await;
        self.in_groups(&shape.route, keys, read).await
    }

    async fn with_slugs(&self, shape: &Shape, slugs: BTreeSet<String>) -> Result<Visible> {
        let selection = shape.selection(&EXTRAS);
        let query = [&IN_EVERY_STATUS[..], &[("_fields", selection.as_str())]].concat();
        let listing = self.filtered(&shape.route, &query, "slug", &Vec::from_iter(slugs)).await?;
        let hidden = listing.total.map_or(0, |total| total.saturating_sub(listing.rows.len()));
        Ok(Visible { rows: listing.rows.iter().map(|row| shape.read(row)).collect(), hidden })
    }

    /// Every post of a type by id, and a problem for each that the site cannot serve. The `known` may be left out.
    ///
    /// A post that is deleted meanwhile moves another onto a page already read, so a list of several pages
    /// that is short of its stated total counts only once a second reading agrees with it.
    pub async fn all_posts(
        &self,
        post_type: &str,
        fields: &Fields,
        known: &[RowId],
    ) -> Result<(Visible, Vec<Problem>)> {
        const READINGS: usize = 6;
        let shape = self.shape(post_type, fields).await?;
        let selection = shape.selection(&["id", "link", "password"]);
        let query = [&IN_EVERY_STATUS[..], &[("_fields", selection.as_str())]].concat();
        let mut earlier: Option<Vec<RowId>> = None;
        for _ in 0..READINGS {
            let (Listing { rows, total, .. }, unread) = self.list_around(&shape.route, &query, known).await?;
            let posts = rows.iter().map(|row| shape.read(row));
            let posts: BTreeMap<_, _> = posts.map(|post| (post.id, post)).collect();
            let ids = Vec::from_iter(posts.keys().copied());
            let is_whole = total == Some(ids.len());
            let total = total.unwrap_or(ids.len());
            if total < PAGE_SIZE || is_whole || earlier.is_some_and(|earlier| ids.starts_with(&earlier)) {
                let hidden = total.saturating_sub(rows.len() + unread.len());
                return Ok((Visible { rows: posts.into_values().collect(), hidden }, unread));
            }
            earlier = Some(ids);
        }
        Err(Problem::new(format!("the list of every {post_type} kept changing while it was read"))
            .hint("try again once the site has finished deleting posts"))
    }

    /// Hands each page of a type's posts to `take`, with the number that the site says it has, for as long as
    /// `take` wants more. Nothing is done about a row that is hidden, skipped or cannot be served.
    pub async fn each_page_of_posts(
        &self,
        post_type: &str,
        fields: &Fields,
        mut take: impl FnMut(Vec<Row>, usize) -> ControlFlow<()>,
    ) -> Result<()> {
        let shape = self.shape(post_type, fields).await?;
        let selection = shape.selection(&READ_EXTRAS);
        let query = [&IN_EVERY_STATUS[..], &[("_fields", selection.as_str())]].concat();
        let first = self.page(&shape.route, &query, 1).await?;
        let Some(total) = first.total else { return Ok(()) };
        let later = self.later_pages(&first, &shape.route, &query);
        let mut pages = pin!(stream::iter([Ok(first.rows)]).chain(later));
        while let Some(rows) = pages.try_next().await?
            && take(rows.into_par_iter().map(|row| shape.read(&row)).collect(), total).is_continue()
        {}
        Ok(())
    }

    /// Less those that the site cannot serve.
    pub async fn drafts(&self, post_type: &str, fields: &Fields) -> Result<Vec<Row>> {
        self.posts_in(&[Status::Draft], post_type, fields, &[]).await
    }

    /// The posts with these statuses, less those that the site cannot serve. The `known` may be left out.
    pub async fn posts_in(
        &self,
        statuses: &[Status],
        post_type: &str,
        fields: &Fields,
        known: &[RowId],
    ) -> Result<Vec<Row>> {
        let shape = self.shape(post_type, fields).await?;
        let statuses = Vec::from_iter(statuses.iter().map(|status| status.name())).join(",");
        let query =
            [("context", "edit"), ("status", &statuses), ("_fields", &shape.selection(&["id", "password"]))];
        Ok(self
            .list_around(&shape.route, &query, known)
            .await?
            .0
            .rows
            .iter()
            .map(|row| shape.read(row))
            .collect())
    }

    /// The top-level pages or the posts that have any of these slugs, and perhaps others, without their text.
    pub async fn namesakes(&self, post_type: &str, slugs: &[String]) -> Result<Vec<Row>> {
        let fields = Fields::from([Field::Slug, Field::Status, Field::Parent]);
        // Sites have few top-level pages.
        if post_type != "page" || slugs.len() <= PAGE_SIZE {
            return Ok(self.posts_by_slug(post_type, slugs, &fields).await?.rows);
        }
        let shape = self.shape(post_type, &fields).await?;
        let selection = shape.selection(&EXTRAS);
        let query = [&IN_EVERY_STATUS[..], &[("parent", "0"), ("_fields", &selection)]].concat();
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
        Ok(rows.values().flatten().filter_map(address).collect())
    }
}
