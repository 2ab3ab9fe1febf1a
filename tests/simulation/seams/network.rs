//! The way to the site, on which requests and replies are lost, delayed, repeated and turned away.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use http::header::RETRY_AFTER;
use slotpress::io::http::{Failure, Request, Response, Transport};
use slotpress::sandbox::Canned;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::site::Parcel;
use crate::checker::Mishap;
use crate::runner::Runner;

const LATENCY: Duration = Duration::from_millis(80);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Fault {
    NoConnection,
    Throttled,
    TooLarge,
    Lost,
    ReplyLost,
    /// PHP dies part of the way through a batch.
    CutShort,
    /// Arrives within `settle`, perhaps after the runner has given up.
    Slow,
    /// Arrives after `settle`.
    Late,
    /// Arrives twice. Only the plugin can make that harmless.
    Repeated,
}

/// With more, a runner takes the plugin's routes to be broken, and the site is to it one without the plugin.
const MAX_FAULTS_IN_PROOFS: usize = 2;

/// One runner's, with the number of faults that its tests of the plugin have met.
pub struct Network(Rc<Runner>, Cell<usize>);

#[async_trait(?Send)]
impl Transport for Network {
    async fn send(&self, request: Request) -> Result<Response, Failure> {
        let Self(runner, _) = self;
        runner.step().await;
        let parcel = Parcel::new(runner, request);
        let fault = self.draw_fault(&parcel);
        if fault.is_some() {
            parcel.note_mishap(if fault == Some(Fault::TooLarge) {
                Mishap::TurnedAway
            } else {
                Mishap::Network
            });
        }
        if fault.is_some() || parcel.is_write() {
            runner.note(|| format!("sends {parcel}, fault {fault:?}"));
        }
        let reply = timeout(runner.world.setup.timeout, self.carry(parcel, fault)).await;
        runner.step().await;
        reply.unwrap_or_else(|_| Err(Failure::NoReply("timed out".to_owned())))
    }
}

impl Network {
    pub fn new(runner: &Rc<Runner>) -> Self {
        Self(Rc::clone(runner), Cell::new(0))
    }

    fn draw_fault(&self, parcel: &Parcel) -> Option<Fault> {
        let (world, setup) = (&self.0.world, &self.0.world.setup);
        let is_possible = |fault: &Fault| match fault {
            Fault::Repeated => setup.has_plugin,
            Fault::TooLarge => parcel.is_write() && (parcel.is_batch() || !setup.has_plugin),
            _ => true,
        };
        let rate = if parcel.is_write() { setup.write_faults } else { setup.read_faults };
        let fault = world.strikes(rate).then(|| world.dice.pick(&setup.network)).filter(is_possible)?;
        if setup.has_plugin
            && parcel.is_proof_of_plugin()
            && self.1.replace(self.1.get() + 1) >= MAX_FAULTS_IN_PROOFS
        {
            return None;
        }
        world.count(format!("request {fault:?}"));
        Some(fault)
    }

    async fn carry(&self, parcel: Parcel, fault: Option<Fault>) -> Result<Response, Failure> {
        let (dice, setup) = (&self.0.world.dice, &self.0.world.setup);
        // A request may leave as late as half of `settle` after its record.
        let slow = || dice.up_to(dice.pick(&[LATENCY * 30, setup.timeout, setup.settle / 2 - LATENCY * 30]));
        let late = || setup.settle + dice.up_to(setup.settle * 3);
        let reply = match fault {
            _ if parcel.is_batch() && !setup.has_batches => return Ok(Canned::html(403).into()),
            Some(Fault::NoConnection) => return Err(Failure::NotSent("connection refused".to_owned())),
            Some(Fault::TooLarge) => return Ok(Canned::html(413).into()),
            Some(Fault::Throttled) => {
                return Ok(Canned::html(429).header(RETRY_AFTER, dice.pick(&[0, 2, 30, 300]).into()).into());
            }
            Some(Fault::Lost) => None,
            Some(Fault::ReplyLost) => Some(self.deliver(parcel, dice.up_to(LATENCY))).filter(|_| false),
            Some(Fault::CutShort) => Some(self.deliver(parcel.cut_short(), LATENCY)).filter(|_| false),
            Some(Fault::Slow) => Some(self.deliver(parcel, slow())).filter(|_| dice.chance(50)),
            Some(Fault::Late) => Some(self.deliver(parcel, late())).filter(|_| dice.chance(50)),
            Some(Fault::Repeated) => {
                drop(self.deliver(parcel.clone(), dice.pick(&[Duration::ZERO, slow(), late()])));
                Some(self.deliver(parcel, dice.up_to(LATENCY)))
            }
            None => Some(self.deliver(parcel, dice.up_to(LATENCY))),
        };
        match reply {
            Some(reply) => reply.await.map_err(|_| Failure::NoReply("the site crashed".to_owned())),
            None => self.failure().await,
        }
    }

    /// The site gets the request even if the runner has gone by then.
    fn deliver(&self, parcel: Parcel, delay: Duration) -> oneshot::Receiver<Response> {
        let (sender, receiver) = oneshot::channel();
        let way_back = self.0.world.dice.up_to(LATENCY);
        self.0.world.spawn(async move {
            sleep(delay).await;
            let response = parcel.arrive();
            sleep(way_back).await;
            drop(sender.send(response));
        });
        receiver
    }

    /// What a runner gets in place of the site's reply.
    async fn failure(&self) -> Result<Response, Failure> {
        let dice = &self.0.world.dice;
        sleep(dice.up_to(LATENCY * 2)).await;
        match dice.below(4) {
            0 => std::future::pending().await,
            1 => Err(Failure::NoReply("connection reset".to_owned())),
            _ => Ok(Canned::html(dice.pick(&[500, 502, 503, 504])).into()),
        }
    }
}
