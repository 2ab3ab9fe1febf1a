//! Reading what editors have typed and not saved.

use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::client::{Client, READS_AT_ONCE};
use super::groups::ById;
use crate::model::fields::Fields;
use crate::model::ids::{RowId, UserId};
use crate::model::site::Autosave;
use crate::support::problem::Result;

impl Client {
    /// The autosaves of those posts that have any. A site that keeps them from us has none that we could
    /// spare, so only a passing fault is a post's error.
    pub async fn autosaves(
        &self,
        post_type: &str,
        ids: &[RowId],
        fields: &Fields,
    ) -> Result<ById<Vec<Autosave>>> {
        let shape = self.shape(post_type, fields).await?;
        // Older versions of this route do not know nested names such as `title.raw`.
        let selection = shape.selection(&["id", "author", "modified_gmt"]).replace(".raw", "");
        let mut ids = ids.to_vec();
        // Each post costs a request, so for many it pays to ask first which have no revision at all.
        if ids.len() > READS_AT_ONCE {
            let unrevised = self.unrevised(&shape.route, &ids).await;
            ids.retain(|id| !unrevised.contains(id));
        }
        let read = async |id: RowId| {
            let route = format!("{}/{id}/autosaves", shape.route);
            let reply = self.ask(&route, &[("context", "edit"), ("_fields", &selection)]).await?;
            if reply.is_busy() {
                return Err(self.unreadable(&route, &reply));
            }
            let autosave = |json: &Value| {
                Some(Autosave { author: UserId::of(&json["author"])?, text: shape.read(json) })
            };
            let rows = reply.json.iter().filter_map(Value::as_array).flatten();
            Ok(Vec::from_iter(rows.filter_map(autosave)))
        };
        let mut found: ById<_> =
            stream::iter(ids).map(async |id| (id, read(id).await)).buffered(READS_AT_ONCE).collect().await;
        found.retain(|_, autosaves| !autosaves.as_ref().is_ok_and(Vec::is_empty));
        Ok(found)
    }

    /// The posts that the site says have no revisions, of which autosaves are one kind.
    async fn unrevised(&self, route: &str, ids: &[RowId]) -> Vec<RowId> {
        let ids = Vec::from_iter(ids.iter().map(RowId::to_string));
        let query = [("context", "edit"), ("status", "any"), ("_fields", "id,_links")];
        let rows = self
            .list_any(route, &query, "include", &ids)
            .await
            .map(|listing| listing.rows)
            .unwrap_or_default();
        let unrevised = rows.iter().filter(|row| row["_links"]["version-history"][0]["count"] == 0);
        unrevised.filter_map(|row| RowId::of(&row["id"])).collect()
    }
}
