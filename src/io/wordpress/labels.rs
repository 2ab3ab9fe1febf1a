//! The plugin's labels, which tell wp-admin what is managed in git. `docs/plugin.md` describes the route.

use futures_util::{StreamExt, TryStreamExt, stream};
use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::{Client, Harmless, PAGE_SIZE, READS_AT_ONCE};
use super::plugin::ROOT;
use crate::io::journal::RecordedLabels;
use crate::model::ids::RowId;
use crate::model::plan::labels::{Label, LabelMarks};
use crate::support::problem::{Problem, Result};

#[derive(Deserialize)]
struct Listed {
    marks: LabelMarks,
}

impl Client {
    /// `None` on a site that keeps no labels. No post waits for the answer, so it is asked for once.
    pub async fn label_marks(&self) -> Result<Option<LabelMarks>> {
        let route = &format!("{ROOT}/labels");
        let read = Harmless { method: Method::GET, route, query: &[], header: None, body: "" };
        let reply = self.exchange_harmless(&read).await.map_err(|failure| self.unreachable(&failure))?;
        // Any other refusal may be a firewall's, in front of a plugin that still has its labels.
        if reply.error_code() == Some("rest_no_route") {
            return Ok(None);
        }
        let listed = reply.json.as_ref().and_then(|json| Listed::deserialize(json).ok());
        listed.map(|listed| Some(listed.marks)).ok_or_else(|| self.unreadable(route, &reply))
    }

    /// Gives the rows that the plugin skipped. Setting a label twice does no harm, so a lost reply gets another try.
    pub async fn send_labels(&self, labels: &RecordedLabels) -> Result<Vec<RowId>> {
        let requests =
            stream::iter(labels.changes().chunks(PAGE_SIZE)).map(|chunk| self.send_some_labels(chunk));
        requests.buffered(READS_AT_ONCE).try_concat().await
    }

    async fn send_some_labels(&self, labels: &[Label]) -> Result<Vec<RowId>> {
        let (route, header) = (&format!("{ROOT}/labels"), Some(("Content-Type", "application/json")));
        let body = &json!({ "labels": labels }).to_string();
        let reply = self
            .send_with_retries(&Harmless { method: Method::POST, route, query: &[], header, body })
            .await?;
        if !reply.is_success() {
            return Err(Problem::new(format!("the site refused them: {}", self.describe(&reply))));
        }
        let rows = reply.json.iter().filter_map(|json| json["skipped"].as_array()).flatten();
        Ok(rows.filter_map(RowId::of).collect())
    }
}
