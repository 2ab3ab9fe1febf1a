//! The drill's faults: `Script` tells the proxy which to inject, and `Wire` is the client's side of them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use http::{HeaderName, HeaderValue};
use serde::Serialize;

use super::jobs::{Injection, Job};
use crate::io::http::Http;
use crate::io::http::{Failure, Request, Response, Transport};
use crate::model::config::Site;
use crate::sandbox::{Call, Canned, Fault, Proxy};
use crate::support::clock::{Clock, SystemClock};

const KEY: HeaderName = HeaderName::from_static("idempotency-key");

/// A layer made faulty on purpose, to show that the drill can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Control {
    /// The client sends a create again, under a new id, after a time-out or a server error
    BlindRetries,
    /// The proxy passes on twice each create that meets no other fault
    RepeatingProxy,
}

/// The fault planned for each job's first create, by the job's id. Each is used once.
#[derive(Clone)]
pub struct Script {
    to_come: Arc<Mutex<BTreeMap<String, Injection>>>,
    control: Option<Control>,
}

impl Script {
    pub fn new(jobs: &[Job], control: Option<Control>) -> Self {
        let to_come = jobs.iter().map(|job| (job.id.clone(), job.injection)).collect();
        Self { to_come: Arc::new(Mutex::new(to_come)), control }
    }

    /// With `hides_plugin`, a site that has the plugin acts as one that has not.
    pub fn install(&self, proxy: &Proxy, hides_plugin: bool) {
        if hides_plugin {
            proxy.withhold(KEY);
        }
        let script = self.clone();
        proxy.set_rule(move |call| {
            // A fault in a batch would hit every job in it.
            let is_blocked = call.is_batch() || (hides_plugin && call.route.starts_with("/slotpress/"));
            if is_blocked {
                Some(Fault::Reply(Canned::error(404, "rest_no_route")))
            } else {
                script.fault_for(call)
            }
        });
    }

    fn fault_for(&self, call: &Call) -> Option<Fault> {
        let injection = self.to_come().remove(call.created_slug()?);
        let repeat = (self.control == Some(Control::RepeatingProxy)).then_some(Fault::Repeat);
        injection.and_then(Injection::fault).or(repeat)
    }

    fn to_come(&self) -> MutexGuard<'_, BTreeMap<String, Injection>> {
        self.to_come.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The real transport, with a short time-out for just the creates that the proxy will stall.
/// So the drill is quick, and a slow site adds no time-outs of its own.
pub struct Wire {
    pub patient: Http,
    impatient: Http,
    script: Script,
    /// How many stalled creates it gave up on.
    pub timeouts: Cell<usize>,
}

impl Wire {
    pub fn new(site: &Site, timeout: Duration, script: Script) -> Self {
        let impatient = Http::new(&site.url, timeout);
        Self { patient: Http::new(&site.url, site.timeout), impatient, script, timeouts: Cell::new(0) }
    }

    async fn send_create(&self, slug: &str, request: Request) -> Result<Response, Failure> {
        if !self.script.to_come().get(slug).is_some_and(|injection| injection.stalls()) {
            return self.patient.send(request).await;
        }
        let reply = self.impatient.send(request).await;
        self.timeouts.update(|count| count + usize::from(matches!(reply, Err(Failure::NoReply(_)))));
        reply
    }
}

#[async_trait(?Send)]
impl Transport for Wire {
    async fn send(&self, mut request: Request) -> Result<Response, Failure> {
        let call = Call::new(&request);
        let Some(slug) = call.created_slug() else { return self.patient.send(request).await };
        let reply = self.send_create(slug, request.clone()).await;
        let has_failed = !reply.as_ref().is_ok_and(|reply| !reply.status().is_server_error());
        if has_failed && self.script.control == Some(Control::BlindRetries) {
            let new_id = HeaderValue::try_from(SystemClock.random_hex()).expect("a nonce is hexadecimal");
            request.headers_mut().insert(KEY, new_id);
            return self.patient.send(request).await;
        }
        reply
    }
}
