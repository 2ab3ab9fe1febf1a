//! One request's worth of writes: wait for the slot, re-read, compare, send.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use crate::io::journal::Recorded;
use crate::io::wordpress::{Client, Outgoing, Reply, SitePost, Write};
use crate::model::fields::{self, Fields, Marks, status};
use crate::model::ledger::{Binding, Kind, Operation};
use crate::model::plan::compare;
use crate::support::clock::Clock;
use crate::support::interrupt::Interrupt;
use crate::support::problem::{Problem, Result};

/// How long before its slot a draft is re-read, so that the publish itself can leave on time.
const REREAD_LEAD: Duration = Duration::from_millis(250);

pub(super) struct Item {
    pub write: Recorded<Write>,
    /// For a write by id: the post as recorded, and the differences that a person has accepted.
    pub known: Option<(Binding, Marks)>,
    /// It may be what broke its last batch, by a fatal error or a firewall's rule.
    pub goes_alone: bool,
}

pub(super) enum Sent {
    Replied(Reply),
    AlreadySo(Box<SitePost>),
    /// The post is not as recorded, so it was left alone.
    Changed,
    Withheld(&'static str),
    Unread(Problem),
}

/// What became of one request's writes.
pub(super) struct Report {
    pub results: Vec<(Item, Sent)>,
    pub took: Duration,
}

#[derive(Clone)]
pub(super) struct Sender {
    pub client: Rc<Client>,
    pub clock: Rc<dyn Clock>,
    pub interrupt: Interrupt,
    pub is_halted: Rc<Cell<bool>>,
}

impl Sender {
    pub async fn send(self, batch: Vec<Item>) -> Report {
        let slot = batch.first().and_then(|item| item.write.not_before());
        if let Some(slot) = slot {
            self.interrupt.pause(self.clock.sleep_until(slot - REREAD_LEAD)).await;
        }
        let checks = self.check(&batch).await;
        if let Some(slot) = slot {
            self.interrupt.pause(self.clock.sleep_until(slot)).await;
        }
        let began = self.clock.now();
        let withhold = |item: &Item| match () {
            () if self.interrupt.is_raised() => Err(Sent::Withheld("interrupted")),
            () if self.is_halted.get() => Err(Sent::Withheld("the site is in trouble")),
            () if item.write.is_overdue(began) => Err(Sent::Withheld("its time to be sent had run out")),
            () => Ok(()),
        };
        let checks: Vec<_> =
            batch.iter().zip(checks).map(|(item, check)| withhold(item).and(check)).collect();
        let cleared = batch.iter().zip(&checks).filter_map(|(item, check)| {
            Some(Outgoing { write: &item.write, reread: check.as_ref().ok()?.as_ref() })
        });
        let mut replies = self.client.send(&cleared.collect::<Vec<_>>()).await.into_iter().map(Sent::Replied);
        let sent = checks.into_iter().filter_map(|check| check.err().or_else(|| replies.next()));
        let took = (self.clock.now() - began).to_std().unwrap_or_default();
        Report { results: batch.into_iter().zip(sent).collect(), took }
    }

    /// For each write, the post as it stands, or why it must not be sent.
    async fn check(&self, batch: &[Item]) -> Vec<Result<Option<SitePost>, Sent>> {
        let known = batch.iter().filter_map(|item| Some((item.write.operation(), &item.known.as_ref()?.0)));
        let ids: Vec<_> = known.clone().map(|(_, binding)| binding.remote_id).collect();
        let fields: Fields =
            known.clone().flat_map(|(it, binding)| compare::fields_to_read(it, Some(binding))).collect();
        let mut rows = match known.clone().next() {
            Some((first, _)) => self.client.posts_by_id(&first.about.post_type, &ids, &fields).await,
            None => Ok(Default::default()),
        };
        let check = |item: &Item| match (&item.known, &mut rows) {
            (None, _) => Ok(None),
            (_, Err(unreadable)) => Err(Sent::Unread(unreadable.clone())),
            (Some((binding, accepted)), Ok(rows)) => {
                let row = rows.remove(&binding.remote_id).ok_or(Sent::Changed)?;
                clear(item.write.operation(), binding, accepted, row)
            }
        };
        batch.iter().map(check).collect()
    }
}

fn clear(
    operation: &Operation,
    binding: &Binding,
    accepted: &Marks,
    row: SitePost,
) -> Result<Option<SitePost>, Sent> {
    let writing: Fields = operation.sent.fields().map(str::to_owned).collect();
    let drifted = compare::drifted(binding, accepted, &writing, &row.marks);
    match operation.kind {
        // It touches only the status, and is most needed when the rest has drifted.
        Kind::Unschedule if row.marks.get(fields::STATUS) == status::FUTURE => Ok(Some(row)),
        // Whoever took the post off the schedule may mean it to stay off.
        Kind::Unschedule => Err(Sent::Changed),
        _ if compare::is_already_so(&operation.sent, &row.marks) && drifted.is_subset(&writing) => {
            Err(Sent::AlreadySo(Box::new(row)))
        }
        _ if drifted.is_empty() => Ok(Some(row)),
        _ => Err(Sent::Changed),
    }
}
