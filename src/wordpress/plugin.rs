//! The companion plugin's routes. `docs/plugin.md` describes the protocol.

use std::time::Duration;

use bytes::Bytes;
use serde::Deserialize;
use serde_json::Value;

use super::client::Client;
use super::write::KEY_HEADER;
use crate::problem::{Context, Problem, Result};

const PROTOCOL: u32 = 1;
const ROOT: &str = "/slotpress/v1";

#[derive(Clone, Debug, Deserialize)]
pub struct PluginStatus {
    pub protocol: u32,
    pub mode: String,
    /// In seconds.
    pub retention: u64,
}

/// Proof that the plugin has just answered a repeated request from its store.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    retention: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum KeyState {
    Unseen,
    Running,
    Done { id: u64 },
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

    /// A plugin that cannot prove itself is treated as absent, which is always safe.
    pub async fn prove_guard(&self) -> Option<Guard> {
        let status =
            self.plugin_status().await.filter(|it| it.protocol == PROTOCOL && it.mode == "enforce")?;
        let key = format!("probe-{}", self.clock.nonce());
        let token = async || {
            let request = self.json_request(&format!("{ROOT}/probe"), &[]).header(KEY_HEADER, &key);
            self.call(request).await.ok()?.get("token").cloned()
        };
        (token().await? == token().await?)
            .then_some(Guard { retention: Duration::from_secs(status.retention.min(u32::MAX.into())) })
    }

    pub async fn look_up_key(&self, _: Guard, key: &str) -> Result<KeyState> {
        serde_json::from_value(self.get(&format!("{ROOT}/keys/{key}"), &[]).await?)
            .context("the plugin's answer")
    }

    /// Gives the key's result, or makes sure that it never runs.
    pub async fn close_key(&self, _: Guard, key: &str) -> Result<KeyState> {
        let state = self.call(self.json_request(&format!("{ROOT}/keys/{key}/close"), &[])).await?;
        serde_json::from_value(state).context("the plugin's answer")
    }

    async fn call(&self, request: http::request::Builder) -> Result<Value> {
        let answer = self.exchange(request, Bytes::from_static(b"{}")).await;
        let json = answer.ok().filter(|answer| answer.is_success()).and_then(|answer| answer.json);
        json.ok_or_else(|| Problem::new("the plugin did not answer"))
    }
}
