//! Reading tags, categories and other terms.

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::catalog::Taxonomy;
use super::client::{Client, PAGE_SIZE, READS_AT_ONCE};
use crate::model::ids::RowId;
use crate::model::render;
use crate::model::site::SiteTerm;
use crate::support::problem::Result;

const QUERY: (&str, &str) = ("_fields", "id,name,slug,parent");

pub struct FoundTerms {
    pub terms: Vec<SiteTerm>,
    /// They are all that the taxonomy has.
    pub is_complete: bool,
}

fn read_all(rows: &[Value]) -> Vec<SiteTerm> {
    let read = |row: &Value| {
        let (name, parent) =
            (render::plain(row["name"].as_str()?), RowId::of(&row["parent"]).unwrap_or_default());
        Some(SiteTerm {
            id: RowId::of(&row["id"])?,
            name,
            slug: row["slug"].as_str().unwrap_or_default().to_owned(),
            parent,
        })
    };
    rows.iter().filter_map(read).collect()
}

impl Client {
    /// At least the terms with these names, by listing or by searching, whichever takes fewer requests.
    pub async fn terms_named(&self, taxonomy: &Taxonomy, names: &[&str]) -> Result<FoundTerms> {
        let first = self.on_route(&taxonomy.route, self.page(&taxonomy.route, &[QUERY], 1)).await?;
        if first.total.is_none_or(|total| total.div_ceil(PAGE_SIZE) <= names.len() + 1) {
            let all =
                self.on_route(&taxonomy.route, self.list_after(first, &taxonomy.route, &[QUERY])).await?;
            return Ok(FoundTerms { terms: read_all(&all.rows), is_complete: true });
        }
        let search = async |name: &&str| {
            // The site stores some characters as entities, so a search for them would miss.
            let words =
                name.split(['&', '<', '>', '\'', '"', '\\']).max_by_key(|part| part.len()).unwrap_or(name);
            Ok(self.list(&taxonomy.route, &[QUERY, ("search", words.trim())]).await?.rows)
        };
        let found: Result<Vec<_>> =
            stream::iter(names).map(search).buffered(READS_AT_ONCE).try_concat().await;
        Ok(FoundTerms { terms: read_all(&found?), is_complete: false })
    }

    /// Whether WordPress files a post without categories under this one. Only an administrator may read the
    /// setting, but that category alone cannot be deleted. `None` if this user may not edit categories.
    pub async fn is_default_category(&self, id: RowId) -> Result<Option<bool>> {
        let reply = self.ask(&format!("/wp/v2/categories/{id}"), &[("_fields", "id")]).await?;
        let allowed = reply.header(http::header::ALLOW).filter(|methods| methods.contains("POST"));
        Ok(allowed.map(|methods| !methods.contains("DELETE")))
    }

    pub async fn terms_by_id(&self, taxonomy: &Taxonomy, ids: &[RowId]) -> Result<Vec<SiteTerm>> {
        let ids = &Vec::from_iter(ids.iter().map(RowId::to_string));
        Ok(read_all(&self.list_any(&taxonomy.route, &[QUERY], "include", ids).await?.rows))
    }
}
