//! The companion plugin's routes. `docs/plugin.md` describes the protocol.

use std::time::Duration;

use http::Method;
use serde::Deserialize;
use serde_json::Value;

use super::client::{Client, Harmless};
use super::write::KEY_HEADER;
use crate::model::ids::{RecordId, RowId};
use crate::support::clock::Clock;
use crate::support::problem::{Context, ProblemKind, Result};

const PROTOCOL: u32 = 1;
/// The member in which a write gives an order, and a reply reports on it.
pub(super) const ORDER: &str = "slotpress_order";
pub(super) const ROOT: &str = "/slotpress/v1";

#[derive(Clone, Debug, Deserialize)]
pub struct PluginStatus {
    pub protocol: u32,
    pub mode: String,
    /// In seconds.
    pub retention: u64,
    /// It takes orders. Earlier versions do not say.
    #[serde(default)]
    pub keeps_time: bool,
}

/// Proof that the plugin has just answered a repeated request from its store.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    retention: Duration,
}

/// What the plugin knows of an operation's idempotency key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum KeyState {
    Unseen,
    Running,
    Done { id: RowId },
    Closed,
}

impl Guard {
    /// How long a key is kept from its first use.
    pub fn retention(&self) -> Duration {
        self.retention
    }
}

impl Client {
    pub async fn plugin_status(&self) -> Option<PluginStatus> {
        serde_json::from_value(self.get(&format!("{ROOT}/status"), &[]).await.ok()?).ok()
    }

    /// Tests that the plugin is there and answers a repeated request from its store. One that fails the test
    /// is treated as absent, which is always safe.
    ///
    /// A passing fault is an error instead: a write sent without the guard could cost a hold.
    pub async fn prove_guard(&self) -> Result<Option<Guard>> {
        self.keeps_time.set(false);
        let status = self.consult(Method::GET, "status", None).await?;
        let status = status.and_then(|json| serde_json::from_value::<PluginStatus>(json).ok());
        let Some(status) = status.filter(|it| it.protocol == PROTOCOL && it.mode == "enforce") else {
            return Ok(None);
        };
        let key = format!("probe-{}", self.clock.random_hex());
        let token = async || -> Result<_> {
            Ok(self
                .consult(Method::POST, "probe", Some(&key))
                .await?
                .and_then(|json| json.get("token").cloned()))
        };
        let first = token().await?;
        let is_enforcing = first.is_some() && first == token().await?;
        self.keeps_time.set(is_enforcing && status.keeps_time);
        Ok(is_enforcing
            .then_some(Guard { retention: Duration::from_secs(status.retention.min(u32::MAX.into())) }))
    }

    /// Whether the plugin that last proved its guard takes orders.
    pub fn plugin_keeps_time(&self) -> bool {
        self.keeps_time.get()
    }

    /// As [`Client::prove_guard`], but routes that keep failing while the site answers count as no plugin.
    /// Doing without it is safe, and their failure must not stop every post.
    pub async fn guard_if_working(&self) -> Result<Option<Guard>> {
        const ROUNDS: usize = 3;
        const PATIENCE: Duration = Duration::from_secs(90);
        let deadline = self.clock.own() + PATIENCE;
        for _ in (0..ROUNDS).take_while(|_| self.clock.own() < deadline) {
            let problem = match self.prove_guard().await {
                Ok(guard) => return Ok(guard),
                Err(problem) => self.narrow(problem).await,
            };
            if problem.kind != ProblemKind::OnePost {
                return Err(problem);
            }
        }
        Ok(None)
    }

    pub async fn look_up_key(&self, _: Guard, key: &RecordId) -> Result<KeyState> {
        serde_json::from_value(self.get(&format!("{ROOT}/keys/{key}"), &[]).await?)
            .context("the plugin's answer")
    }

    /// Gives the key's result, or makes sure that it never runs.
    pub async fn close_key(&self, _: Guard, key: &RecordId) -> Result<KeyState> {
        let state = self.consult(Method::POST, &format!("keys/{key}/close"), None).await?;
        serde_json::from_value(state.unwrap_or_default()).context("the plugin's answer")
    }

    /// `None` if the site turns the request down for good. Each of these routes is harmless to repeat.
    async fn consult(&self, method: Method, path: &str, key: Option<&str>) -> Result<Option<Value>> {
        let route = format!("{ROOT}/{path}");
        let header = key.map(|key| (KEY_HEADER, key));
        match self
            .send_with_retries(&Harmless { method, route: &route, query: &[], header, body: "" })
            .await?
        {
            reply if reply.is_success() => Ok(reply.json),
            reply if matches!(reply.status, 409 | 429 | 500..) => Err(self.unreadable(&route, &reply)),
            _ => Ok(None),
        }
    }
}
