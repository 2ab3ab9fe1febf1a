//! A request from its departure to its arrival at the site. The checker sees both.

use std::fmt;
use std::rc::Rc;

use slotpress::io::http::{Request, Response};

use super::call::Call;
use crate::checker::{Mishap, Sent};
use crate::people::editors;
use crate::runner::Runner;
use crate::sabotage::tampering;

#[derive(Clone)]
pub struct Parcel {
    runner: Rc<Runner>,
    request: Request,
    writes: Vec<Sent>,
}

impl Parcel {
    pub fn new(runner: &Rc<Runner>, mut request: Request) -> Self {
        let world = &runner.world;
        let depart = |key: &String| {
            let attempt = runner.attempts.borrow().get(key.as_str()).cloned();
            if attempt.is_none() {
                runner.note(|| format!("sends {} with the unknown key `{key}`", request.uri()));
            }
            if attempt.as_ref().is_some_and(|(_, recorded)| *recorded < runner.wave_began.get()) {
                world.count("wave sent a reserve");
            }
            let mut checker = world.checker.borrow_mut();
            world.enforce(checker.see_departure(attempt, runner.began, &runner.reads.borrow(), world.now()))
        };
        let writes = request.keys().iter().filter_map(depart).collect();
        tampering::change_request(world, &mut request);
        for (_, post, expires) in request.expiries() {
            let commit = Rc::clone(&world.repository.borrow().commits[runner.base.get()]);
            world.enforce(world.checker.borrow().see_expiry_leave(&post, expires, &commit));
        }
        Self { runner: Rc::clone(runner), request, writes }
    }

    pub fn is_write(&self) -> bool {
        !self.writes.is_empty()
    }

    pub fn is_batch(&self) -> bool {
        self.request.is_batch()
    }

    pub fn is_proof_of_plugin(&self) -> bool {
        self.request.is_proof_of_plugin()
    }

    /// A batch without its last write.
    pub fn cut_short(mut self) -> Self {
        if self.is_batch() {
            let mut body = self.request.json();
            body["requests"].as_array_mut().and_then(Vec::pop);
            *self.request.body_mut() = body.to_string().into();
        }
        self
    }

    pub fn note_mishap(&self, mishap: Mishap) {
        self.writes.iter().for_each(|sent| self.runner.world.checker.borrow_mut().see_mishap(sent, mishap));
    }

    pub fn arrive(&self) -> Response {
        let world = &self.runner.world;
        if self.is_write() && world.strikes(world.setup.meddling) {
            editors::edit(world);
        }
        editors::keep_time(world);
        self.note_reads();
        let before = if self.request.is_read() { Vec::new() } else { world.rows() };
        let mut site = world.site.borrow_mut();
        let known = site.applied().len();
        let mut response = world.host.borrow_mut().answer(world, &mut site, &self.request);
        if self.is_write() || !response.status().is_success() {
            self.runner.note(|| format!("has {self} arrive: {}", response.status()));
        }
        for applied in &site.applied()[known..] {
            world.note(|| {
                format!("the site applies {:?} to row {}: {:?}", applied.kind, applied.id, applied.status)
            });
            let sent = self.writes.iter().find(|sent| applied.key.as_deref() == Some(&*sent.attempt.key));
            let before = before.iter().find(|row| row.id == applied.id);
            world.enforce(world.checker.borrow_mut().see_write(sent, applied, before, &site, world.now()));
        }
        for (id, post, expires) in self.request.expiries() {
            if let Some(row) = site.post(id).filter(|_| site.expiry(id) == Some(expires)) {
                world.note(|| format!("the plugin will take row {id} down at {expires}"));
                world.enforce(world.checker.borrow_mut().see_expiry_stored(&post, expires, row));
            }
        }
        tampering::change_reply(world, &self.request, &mut response);
        response
    }

    /// A read by id is the re-read that must precede a write. One that a cache answers counts too, so that
    /// what it hides is not taken for a change that came after it.
    fn note_reads(&self) {
        if !self.request.is_read() || !self.request.is_of_posts() {
            return;
        }
        let listed = self.request.param("include").unwrap_or_default();
        for id in listed.split(',').filter_map(|id| id.parse().ok()).chain(self.request.row()) {
            self.runner.reads.borrow_mut().insert(id, self.runner.world.checker.borrow_mut().tick());
        }
    }
}

impl fmt::Display for Parcel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", if self.request.is_read() { "read" } else { "POST" }, self.request.route())?;
        self.writes.iter().try_for_each(|sent| write!(out, " {:.6}", sent.attempt.key))
    }
}
