//! One request's worth of writes: wait for the slot, re-read, compare, send.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use super::races::Month;
use crate::io::journal::Recorded;
use crate::io::wordpress::{Client, Outgoing, Write, WriteResult};
use crate::model::fields::Fields;
use crate::model::ledger::Operation;
use crate::model::site::Row;
use crate::model::verify::compare;
use crate::model::verify::recheck::{Expectation, Recheck};
use crate::support::clock::Clock;
use crate::support::interrupt::Interrupt;
use crate::support::problem::Problem;

/// How long before its slot a draft is re-read, so that the publish itself can leave on time.
const REREAD_LEAD: Duration = Duration::from_millis(250);

pub struct Item {
    pub write: Recorded<Write>,
    /// For a write by id, what its row must hold.
    pub expectation: Option<Expectation>,
    /// This pass made its draft, so the re-read leaves out the excerpt, which is slow to read.
    pub is_fresh: bool,
    /// An upload, or a write that may have broken its last batch by a fatal error or a firewall's rule.
    pub goes_alone: bool,
    /// No other request may be under way beside its own.
    pub is_exclusive: bool,
    /// For an upload, the month of its folder, if that is certain.
    pub month: Option<Month>,
}

/// What happened to one item.
pub enum Delivery {
    Sent(WriteResult),
    /// Not sent, since the row has the values already.
    AlreadySo(Box<Row>),
    /// Not sent, since the row is not as recorded.
    Changed,
    /// Not sent, for this reason.
    Withheld(&'static str),
    /// Not sent, since the row could not be read first.
    Unread(Problem),
}

pub struct BatchReport {
    pub deliveries: Vec<(Item, Delivery)>,
    /// How long the write request took.
    pub took: Duration,
}

#[derive(Clone)]
pub struct Sender {
    pub client: Rc<Client>,
    pub clock: Rc<dyn Clock>,
    pub interrupt: Interrupt,
    /// Set when another batch of the wave has met trouble.
    pub is_halted: Rc<Cell<bool>>,
}

impl Item {
    pub fn operation(&self) -> &Operation {
        self.write.operation()
    }
}

impl Sender {
    pub async fn send(self, batch: Vec<Item>) -> BatchReport {
        let slot = batch.first().and_then(|item| item.write.not_before());
        if let Some(slot) = slot {
            self.interrupt.pause(self.clock.sleep_until(slot - REREAD_LEAD)).await;
        }
        let checks = self.recheck(&batch).await;
        if let Some(slot) = slot {
            self.interrupt.pause(self.clock.sleep_until(slot)).await;
        }
        let began = self.clock.now();
        let withhold = |item: &Item| match () {
            () if self.interrupt.is_raised() => Err(Delivery::Withheld("interrupted")),
            () if self.is_halted.get() => Err(Delivery::Withheld("the site is in trouble")),
            () if item.write.is_overdue(began) => Err(Delivery::Withheld("its time to be sent had run out")),
            () => Ok(()),
        };
        let checks: Vec<_> =
            batch.iter().zip(checks).map(|(item, check)| withhold(item).and(check)).collect();
        let outgoing = batch.iter().zip(&checks).filter_map(|(item, check)| {
            Some(Outgoing { write: &item.write, reread: check.as_ref().ok()?.as_ref() })
        });
        let mut results =
            self.client.send(&outgoing.collect::<Vec<_>>()).await.into_iter().map(Delivery::Sent);
        let deliveries = checks.into_iter().filter_map(|check| check.err().or_else(|| results.next()));
        let took = (self.clock.now() - began).to_std().unwrap_or_default();
        BatchReport { deliveries: batch.into_iter().zip(deliveries).collect(), took }
    }

    /// For each write, its row as it stands (none for an insert), or why it must not be sent.
    async fn recheck(&self, batch: &[Item]) -> Vec<Result<Option<Row>, Delivery>> {
        let by_id =
            batch.iter().filter_map(|item| Some((item.operation(), &item.expectation.as_ref()?.binding)));
        let ids: Vec<_> = by_id.clone().map(|(_, binding)| binding.remote_id).collect();
        let mut fields: Fields =
            by_id.clone().flat_map(|(it, binding)| compare::fields_to_read(it, Some(binding))).collect();
        let older = batch.iter().filter(|item| !item.is_fresh).flat_map(|item| &item.expectation);
        fields.extend(older.flat_map(|it| it.binding.watched()));
        let mut rows = match by_id.clone().next() {
            Some((first, _)) => self.client.posts_by_id(&first.about.post_type, &ids, &fields).await,
            None => Ok(Default::default()),
        };
        let check = |item: &Item| {
            let Some(expectation) = &item.expectation else { return Ok(None) };
            let rows = rows.as_mut().map_err(|unreadable| Delivery::Unread(unreadable.clone()))?;
            let row = rows
                .remove(&expectation.binding.remote_id)
                .ok_or(Delivery::Changed)?
                .map_err(Delivery::Unread)?;
            match expectation.recheck(item.operation(), &row) {
                Recheck::Send => Ok(Some(row)),
                Recheck::AlreadySo => Err(Delivery::AlreadySo(Box::new(row))),
                Recheck::Changed => Err(Delivery::Changed),
            }
        };
        batch.iter().map(check).collect()
    }
}
