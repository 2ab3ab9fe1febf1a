//! A request from its departure to its arrival at the stand-in. The checker sees both.

use std::fmt;
use std::rc::Rc;

use serde_json::Value;
use slotpress::io::http::{Request, Response, is_read};

use crate::checker::Sent;
use crate::people::editors;
use crate::runner::Runner;

#[derive(Clone)]
pub struct Parcel {
    runner: Rc<Runner>,
    request: Request,
    writes: Vec<Sent>,
}

impl Parcel {
    pub fn new(runner: &Rc<Runner>, request: Request) -> Self {
        let mut parcel = Self { runner: Rc::clone(runner), request, writes: Vec::new() };
        let world = &runner.world;
        for key in parcel.keys() {
            let attempt = runner.attempts.borrow().get(key.as_str()).cloned();
            let sent = world.checker.borrow_mut().see_departure(
                attempt,
                runner.began,
                &runner.reads.borrow(),
                world.now(),
            );
            parcel.writes.extend(world.enforce(sent));
        }
        parcel
    }

    pub fn is_write(&self) -> bool {
        !self.writes.is_empty()
    }

    pub fn is_batch(&self) -> bool {
        self.query().starts_with("rest_route=/batch/")
    }

    /// A batch without its last write.
    pub fn cut_short(mut self) -> Self {
        if self.is_batch() {
            let mut body = self.body();
            body["requests"].as_array_mut().and_then(Vec::pop);
            *self.request.body_mut() = body.to_string().into();
        }
        self
    }

    pub fn arrive(&self) -> Response {
        let world = &self.runner.world;
        if !self.is_write() {
            self.note_reads();
            return world.site.borrow_mut().handle(&self.request, world.now());
        }
        if world.strikes(world.setup.meddling) {
            editors::edit(world);
        }
        let mut site = world.site.borrow_mut();
        let (before, known) = (Vec::from_iter(site.posts().cloned()), site.applied().len());
        let response = site.handle(&self.request, world.now());
        self.runner.note(|| format!("has {self} arrive: {}", response.status()));
        for applied in &site.applied()[known..] {
            world.note(|| {
                format!("the site applies {:?} to row {}: {:?}", applied.kind, applied.id, applied.status)
            });
            let sent = self.writes.iter().find(|sent| applied.key.as_deref() == Some(&*sent.attempt.key));
            let before = before.iter().find(|row| row.id == applied.id);
            world.enforce(world.checker.borrow_mut().see_write(sent, applied, before, &site, world.now()));
        }
        response
    }

    /// A read by id is the re-read that must precede a write.
    fn note_reads(&self) {
        let ids = self.query().split('&').filter_map(|pair| pair.strip_prefix("include="));
        for id in ids.flat_map(|ids| ids.split(',')).filter_map(|id| id.parse().ok()) {
            self.runner.reads.borrow_mut().insert(id, self.runner.world.checker.borrow_mut().tick());
        }
    }

    /// The key of each write; empty text for a write without one.
    fn keys(&self) -> Vec<String> {
        const HEADER: &str = "Idempotency-Key";
        if is_read(&self.request) || self.query().starts_with("rest_route=/slotpress/") {
            return Vec::new();
        }
        if !self.is_batch() {
            let key = self.request.headers().get(HEADER).and_then(|key| key.to_str().ok());
            return vec![key.unwrap_or_default().to_owned()];
        }
        let key = |item: &Value| item["headers"][HEADER].as_str().unwrap_or_default().to_owned();
        self.body()["requests"].as_array().into_iter().flatten().map(key).collect()
    }

    fn query(&self) -> &str {
        self.request.uri().query().unwrap_or_default()
    }

    fn body(&self) -> Value {
        serde_json::from_slice(self.request.body()).expect("a batch is JSON")
    }
}

impl fmt::Display for Parcel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let route = self.query().trim_start_matches("rest_route=").split('&').next().unwrap_or_default();
        write!(out, "{} {route}", if is_read(&self.request) { "GET" } else { "POST" })?;
        self.writes.iter().try_for_each(|sent| write!(out, " {:.6}", sent.attempt.key))
    }
}
