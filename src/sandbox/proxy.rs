//! A loopback proxy that records every call and injects faults.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::thread::sleep;
use std::time::Duration;

use http::HeaderName;
use http::header::AUTHORIZATION;
use tokio::runtime::Handle;

use super::loopback::{Loopback, lock};
use super::upstream::{HostHeader, Upstream};
use super::{Call, Canned, Fault, Write, WriteKind};
use crate::io::http::{Request, Response};
use crate::support::problem::Result;

const NOTICE: &str = "<br />\n<b>Warning</b>:  Undefined array key \"id\" in <b>plugin.php</b><br />\n";
const BOM: &str = "\u{feff}";

type Rule = dyn Fn(&Call) -> Option<Fault> + Send + Sync;
type Watcher = dyn Fn(&Call) + Send + Sync;

/// Runs on threads of its own, so it can be driven from anywhere. Stops on drop.
pub struct Proxy {
    relay: Arc<Relay>,
    server: Loopback,
}

struct Relay {
    upstream: Upstream,
    state: Mutex<State>,
    call_ended: Condvar,
}

#[derive(Default)]
struct State {
    rule: Option<Arc<Rule>>,
    watchers: Vec<Arc<Watcher>>,
    latency: Duration,
    withheld: Vec<HeaderName>,
    calls: Vec<Call>,
    /// Indices into `calls`.
    parked: Vec<usize>,
    in_flight: usize,
}

impl Proxy {
    /// Stands before the site at `upstream`, which sees its own `Host`.
    pub fn start(upstream: &str) -> Result<Self> {
        Self::before(Upstream::new(upstream, HostHeader::OfSite)?)
    }

    /// Passes the client's `Host` on, so that a site which follows it links to the proxy.
    pub fn keeping_host(upstream: &str) -> Result<Self> {
        Self::before(Upstream::new(upstream, HostHeader::OfProxy)?)
    }

    fn before(upstream: Upstream) -> Result<Self> {
        let relay = Arc::new(Relay { upstream, state: Mutex::default(), call_ended: Condvar::new() });
        let shared = relay.clone();
        Ok(Self { relay, server: Loopback::start(move |request| shared.serve(request))? })
    }

    /// Such as `http://127.0.0.1:8080`. It stands for the whole upstream address, folder included.
    pub fn url(&self) -> &str {
        self.server.url()
    }

    /// Asks `rule` about every call from now on. It may block, which holds up only that call.
    pub fn set_rule(&self, rule: impl Fn(&Call) -> Option<Fault> + Send + Sync + 'static) {
        lock(&self.relay.state).rule = Some(Arc::new(rule));
    }

    /// Applies `fault` to the next call that holds a write of this kind.
    pub fn once(&self, kind: WriteKind, fault: Fault) {
        let used = AtomicBool::new(false);
        self.set_rule(move |call| {
            (call.has(kind) && !used.swap(true, Ordering::SeqCst)).then(|| fault.clone())
        });
    }

    /// Removes the rule.
    pub fn heal(&self) {
        lock(&self.relay.state).rule = None;
    }

    /// Shows `watcher` each call as it arrives, whatever the rule is.
    pub fn watch(&self, watcher: impl Fn(&Call) + Send + Sync + 'static) {
        lock(&self.relay.state).watchers.push(Arc::new(watcher));
    }

    /// Delays every call, to imitate a distant site.
    pub fn set_latency(&self, latency: Duration) {
        lock(&self.relay.state).latency = latency;
    }

    /// Keeps a header from the site. The record of each call still has it.
    pub fn withhold(&self, header: HeaderName) {
        lock(&self.relay.state).withheld.push(header);
    }

    /// Hands the parked calls to the site, oldest first, and waits for its replies.
    pub fn deliver(&self) {
        let parked = std::mem::take(&mut lock(&self.relay.state).parked);
        for index in parked {
            self.relay.forward(index, self.server.runtime());
        }
    }

    /// Waits until every call has run its course, delays included. Parked calls stay parked.
    pub fn wait_idle(&self) {
        drop(self.relay.call_ended.wait_while(lock(&self.relay.state), |state| state.in_flight > 0));
    }

    /// In order of arrival.
    pub fn calls(&self) -> Vec<Call> {
        lock(&self.relay.state).calls.clone()
    }

    pub fn writes(&self) -> Vec<Write> {
        lock(&self.relay.state).calls.iter().flat_map(|call| call.writes.clone()).collect()
    }

    pub fn writes_of(&self, kind: WriteKind) -> Vec<Write> {
        self.writes().into_iter().filter(|write| write.kind == kind).collect()
    }
}

impl Relay {
    fn serve(&self, mut request: Request) -> Option<Response> {
        if let Some(secret) = request.headers_mut().get_mut(AUTHORIZATION) {
            secret.set_sensitive(true);
        }
        let call = Call::new(&request);
        let mut state = lock(&self.state);
        let (index, rule, watchers, latency) =
            (state.calls.len(), state.rule.clone(), state.watchers.clone(), state.latency);
        state.calls.push(call.clone());
        state.in_flight += 1;
        drop(state);
        let _in_flight = InFlight(self);

        watchers.iter().for_each(|watcher| watcher(&call));
        sleep(latency);
        let fault = rule.and_then(|rule| rule(&call));
        lock(&self.state).calls[index].fault = fault.clone();
        self.inject(fault, index)
    }

    fn inject(&self, fault: Option<Fault>, index: usize) -> Option<Response> {
        let forward = || self.forward(index, &Handle::current());
        let instead = |canned: Canned| {
            forward();
            canned.into()
        };
        Some(match fault {
            None | Some(Fault::StripAuthorization) => forward(),
            Some(Fault::DropReply) => {
                forward();
                return None;
            }
            Some(Fault::LoseReply) => instead(Canned::html(504)),
            Some(Fault::ReplaceReply(canned)) => instead(canned),
            Some(Fault::DelayReply(delay)) => {
                let response = forward();
                sleep(delay);
                response
            }
            Some(Fault::DelayHandler(delay)) => {
                sleep(delay);
                forward()
            }
            Some(Fault::Park) => {
                lock(&self.state).parked.push(index);
                Canned::html(504).into()
            }
            Some(Fault::Swallow) => Canned::html(504).into(),
            Some(Fault::Reply(canned)) => canned.into(),
            Some(Fault::Repeat) => {
                forward();
                forward()
            }
            Some(Fault::Notice) => prefixed(NOTICE, forward()),
            Some(Fault::Bom) => prefixed(BOM, forward()),
        })
    }

    /// A 502 when the site gives no reply, as from any gateway.
    fn forward(&self, index: usize, runtime: &Handle) -> Response {
        let mut call = {
            let recorded = &mut lock(&self.state).calls[index];
            recorded.note_forwarded();
            recorded.clone()
        };
        if call.fault == Some(Fault::StripAuthorization) {
            call.headers.remove(AUTHORIZATION);
        }
        for header in &lock(&self.state).withheld {
            call.headers.remove(header);
        }
        let Some(response) = self.upstream.send(&call, runtime) else {
            return Canned::html(502).into();
        };
        lock(&self.state).calls[index].note_answered(&response);
        response
    }
}

/// Counts a call as ended even if a rule panics.
struct InFlight<'a>(&'a Relay);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).in_flight -= 1;
        self.0.call_ended.notify_all();
    }
}

fn prefixed(noise: &str, response: Response) -> Response {
    response.map(|body| [noise.as_bytes(), &body].concat().into())
}
