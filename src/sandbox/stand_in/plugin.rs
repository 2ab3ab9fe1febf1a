//! The companion plugin, for the stand-in. `plugin/` has the original.
//!
//! The stand-in answers one request at a time and never dies, so no key is ever seen running.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta};
use http::Method;
use serde_json::{Value, json};

use super::reply::{ApiResult, Reply};
use super::request::{ApiRequest, Route};
use super::router::{Admitted, Visit};
use super::{Post, StandIn, User};
use crate::support::clock::Time;
use crate::support::hash::digest;

const RETENTION: TimeDelta = TimeDelta::days(7);
/// Parameters that shape the reply and not the write.
const SHAPE: [&str; 8] =
    ["rest_route", "context", "_fields", "_embed", "_envelope", "_locale", "_method", "_wpnonce"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PluginMode {
    /// Not installed.
    #[default]
    Off,
    /// Counts repeats, and stops none.
    Monitor,
    Enforce,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Plugin {
    mode: PluginMode,
    /// Each record with the time when it expires.
    keys: BTreeMap<Key, (Record, Time)>,
    repeats: u64,
    probes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    user: u64,
    name: String,
}

#[derive(Clone, Debug)]
enum Record {
    Done { fingerprint: String, id: Option<u64>, reply: Reply },
    Closed,
}

impl StandIn {
    /// Installs, switches or removes the plugin. Its keys stay, as its table does.
    pub fn set_plugin(&mut self, mode: PluginMode) {
        self.plugin.mode = mode;
    }

    /// Answers a write that WordPress has admitted or refused.
    pub(super) fn guard(
        &mut self,
        write: ApiResult<Admitted>,
        request: &ApiRequest,
        visit: &Visit,
    ) -> ApiResult {
        let write = write.and_then(|write| self.check_state(request).map(|()| write));
        let run = |site: &mut Self| site.apply(write?, request, visit);
        match request.route() {
            Route::Posts(_) | Route::Post(..) | Route::Terms(_) if request.method != Method::DELETE => {
                self.once(request, visit, run)
            }
            _ => run(self),
        }
    }

    /// `None` for a route that is not the plugin's.
    pub(super) fn plugin_route(&mut self, request: &ApiRequest, visit: &Visit) -> Option<ApiResult> {
        let path = request.path.strip_prefix("/slotpress/v1/").filter(|_| self.has_plugin())?;
        let segments: Vec<&str> = path.trim_end_matches('/').split('/').collect();
        let user = visit.require("rest_forbidden", |_| true);
        Some(match (&request.method, &segments[..]) {
            (&Method::GET, ["status"]) => user.map(|_| self.plugin.status()),
            (&Method::GET, ["labels"]) => user.map(|_| self.list_labels()),
            (&Method::POST, ["labels"]) => user.and_then(|user| self.set_labels(request, user)),
            (&Method::POST, ["probe"]) => {
                user.and_then(|_| self.once(request, visit, |site| Ok(site.plugin.probe())))
            }
            (&Method::GET, ["keys", name]) | (&Method::POST, ["keys", name, "close"]) => {
                user.and_then(|user| {
                    self.plugin.key_state(user, name, request.method == Method::POST, visit.now)
                })
            }
            _ => return None,
        })
    }

    /// The field `slotpress_state`; `None` without the plugin.
    pub(super) fn plugin_state(&self, post: &Post) -> Option<String> {
        self.has_plugin().then(|| {
            let mut lasting = post.clone();
            lasting.modified = DateTime::UNIX_EPOCH;
            if post.floating {
                lasting.date = DateTime::UNIX_EPOCH;
            }
            digest(format!("{lasting:?}"))
        })
    }

    pub(super) fn has_plugin(&self) -> bool {
        self.plugin.mode != PluginMode::Off
    }

    fn check_state(&self, request: &ApiRequest) -> ApiResult<()> {
        let applies = self.plugin.enforcing() && request.key().is_some() && request.method != Method::DELETE;
        let (true, Route::Post(_, id), Some(expected)) =
            (applies, request.route(), request.header("slotpress-expect"))
        else {
            return Ok(());
        };
        match self.post(id).and_then(|post| self.plugin_state(post)) {
            Some(state) if state == expected.trim_matches('"') => Ok(()),
            _ => Err(refusal(412, "state_changed", "The post is not in the expected state.")),
        }
    }

    /// Calls `run` unless the request's key has been used or closed.
    fn once(
        &mut self,
        request: &ApiRequest,
        visit: &Visit,
        run: impl FnOnce(&mut Self) -> ApiResult,
    ) -> ApiResult {
        let (true, Some(user), Some(name)) =
            (self.has_plugin(), visit.user, request.header("idempotency-key"))
        else {
            return run(self);
        };
        let key = match Key::parse(user, name) {
            Err(_) if !self.plugin.enforcing() => return run(self),
            key => key?,
        };
        let fingerprint = fingerprint(request);
        if let Some(record) = self.plugin.record(&key, visit.now) {
            if self.plugin.enforcing() {
                return record.repeat(&fingerprint);
            }
            self.plugin.repeats += 1;
            return run(self);
        }

        let earlier = self.applied().len();
        let outcome = run(self);
        let id = self.applied().get(earlier).map(|write| write.id);
        if outcome.is_ok() || id.is_some() {
            let reply = outcome.clone().unwrap_or_else(|error| error);
            self.plugin.keep(key, Record::Done { fingerprint, id, reply }, visit.now);
        }
        outcome
    }
}

impl Plugin {
    fn enforcing(&self) -> bool {
        self.mode == PluginMode::Enforce
    }

    fn record(&self, key: &Key, now: Time) -> Option<&Record> {
        self.keys.get(key).filter(|(_, expires)| now <= *expires).map(|(record, _)| record)
    }

    fn keep(&mut self, key: Key, record: Record, now: Time) {
        self.keys.insert(key, (record, now + RETENTION));
    }

    fn status(&self) -> Reply {
        let retention = RETENTION.num_seconds();
        Reply::ok(match self.enforcing() {
            true => json!({"protocol": 1, "mode": "enforce", "retention": retention, "keeps_time": true}),
            false => {
                json!({"protocol": 1, "mode": "monitor", "retention": retention, "keeps_time": true, "repeats": self.repeats})
            }
        })
    }

    /// A token that is new every time, yet the same in every replay of a simulation.
    fn probe(&mut self) -> Reply {
        self.probes += 1;
        Reply::ok(json!({"token": digest(self.probes.to_be_bytes())}))
    }

    fn key_state(&mut self, user: User, name: &str, closing: bool, now: Time) -> ApiResult {
        if !self.enforcing() {
            return Err(refusal(
                409,
                "not_enforcing",
                "In monitor mode nothing can be promised about a key.",
            ));
        }
        let key = Key::parse(user, name)?;
        if closing && self.record(&key, now).is_none() {
            self.keep(key.clone(), Record::Closed, now);
        }
        let (state, id) = match self.record(&key, now) {
            Some(Record::Done { id, .. }) => ("done", *id),
            Some(Record::Closed) => ("closed", None),
            None => ("unseen", None),
        };
        Ok(Reply::ok(json!({"state": state, "id": id})))
    }
}

impl Key {
    fn parse(user: User, text: &str) -> ApiResult<Self> {
        let name = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
        let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if plain && (16..=64).contains(&name.len()) {
            Ok(Self { user: user.id(), name: name.to_owned() })
        } else {
            Err(refusal(400, "key_invalid", "A key is 16 to 64 letters, digits, hyphens and underscores."))
        }
    }
}

impl Record {
    fn repeat(&self, asked: &str) -> ApiResult {
        match self {
            Self::Done { fingerprint, reply, .. } if fingerprint == asked => {
                Ok(reply.clone().header("Idempotent-Replayed", "true"))
            }
            Self::Done { .. } => {
                Err(refusal(422, "key_reused", "This key was used with another route or body."))
            }
            Self::Closed => Err(refusal(410, "key_closed", "This key was closed before it ran.")),
        }
    }
}

/// Identifies what a request asks for, to catch a key reused for another write. Batching does not change it.
fn fingerprint(request: &ApiRequest) -> String {
    let mut params: Value = (request.query.iter().chain(&request.json))
        .filter(|(name, _)| !SHAPE.contains(&name.as_str()))
        .map(|(name, value)| (name.as_str(), value.clone()))
        .collect();
    params.sort_all_objects();
    let is_json = request.header("content-type").is_some_and(|kind| kind.contains("json"));
    let upload = digest(if is_json { &[] } else { &request.body[..] });
    digest(format!("{} {params} {upload}", request.path.trim_end_matches('/')))
}

fn refusal(status: u16, code: &str, message: &str) -> Reply {
    Reply::error(status, &format!("slotpress_{code}"), message)
}
