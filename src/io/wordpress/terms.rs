//! Reading tags, categories and other terms.

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::catalog::Taxonomy;
use super::client::{Client, PAGE_SIZE, READS_AT_ONCE};
use crate::model::render;
use crate::support::problem::Result;

const QUERY: (&str, &str) = ("_fields", "id,name,parent");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SiteTerm {
    pub id: u64,
    /// Plain text.
    pub name: String,
    pub parent: u64,
}

fn read_all(rows: &[Value]) -> Vec<SiteTerm> {
    let read = |row: &Value| {
        let (name, parent) = (render::plain(row["name"].as_str()?), row["parent"].as_u64().unwrap_or(0));
        Some(SiteTerm { id: row["id"].as_u64()?, name, parent })
    };
    rows.iter().filter_map(read).collect()
}

impl Client {
    /// At least the terms with these names, by listing or by searching, whichever takes fewer requests.
    /// Says whether they are all that the taxonomy has.
    pub async fn terms_named(&self, taxonomy: &Taxonomy, names: &[&str]) -> Result<(Vec<SiteTerm>, bool)> {
        let first = self.page(&taxonomy.route, &[QUERY], 1).await?;
        if first.total.is_none_or(|total| total.div_ceil(PAGE_SIZE) <= names.len() + 1) {
            return Ok((read_all(&self.list_after(first, &taxonomy.route, &[QUERY]).await?.rows), true));
        }
        let search = async |name: &&str| {
            // The site stores some characters as entities, so a search for them would miss.
            let words =
                name.split(['&', '<', '>', '\'', '"', '\\']).max_by_key(|part| part.len()).unwrap_or(name);
            Ok(self.list(&taxonomy.route, &[QUERY, ("search", words.trim())]).await?.rows)
        };
        let found: Result<Vec<_>> =
            stream::iter(names).map(search).buffered(READS_AT_ONCE).try_concat().await;
        Ok((read_all(&found?), false))
    }

    pub async fn terms_by_id(&self, taxonomy: &Taxonomy, ids: &[String]) -> Result<Vec<SiteTerm>> {
        Ok(read_all(&self.list_any(&taxonomy.route, &[QUERY], "include", ids).await?.rows))
    }
}
