//! The writes that are queued or under way, and which of them may go together.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::pace::Pace;
use super::runner::Runner;
use super::send::{BatchReport, Delivery, Item, Sender};
use crate::io::wordpress::WriteResult;
use crate::model::ledger::Kind;

pub struct Traffic {
    sender: Sender,
    queue: VecDeque<Item>,
    under_way: FuturesUnordered<LocalBoxFuture<'static, BatchReport>>,
    /// The writes that are queued or under way.
    unfinished: usize,
    can_batch: bool,
    /// The last request that was started needs the site to itself.
    is_exclusive: bool,
}

impl Traffic {
    pub fn new(Runner { client, clock, interrupt, .. }: &Runner) -> Self {
        let (client, clock, interrupt) = (Rc::clone(client), Rc::clone(clock), interrupt.clone());
        let sender = Sender { client, clock, interrupt, is_halted: Rc::default() };
        let (queue, under_way, unfinished, can_batch, is_exclusive) = Default::default();
        Self { sender, queue, under_way, unfinished, can_batch, is_exclusive }
    }

    pub async fn add(&mut self, mut items: Vec<Item>) {
        self.can_batch = self.can_batch
            || (items.iter().filter(|item| !item.goes_alone).count() > 1
                && self.sender.client.can_batch().await);
        items.sort_by(|a, b| lane(a).cmp(&lane(b)));
        self.unfinished += items.len();
        self.queue.extend(items);
    }

    pub fn unfinished(&self) -> usize {
        self.unfinished
    }

    /// While it is halted, a batch that has been re-read but not yet sent is withheld.
    pub fn set_halted(&self, is_halted: bool) {
        self.sender.is_halted.set(is_halted);
    }

    /// Starts as many batches as the pace allows, while more than `reserve` writes are queued.
    pub fn start_more(&mut self, pace: &Pace, reserve: usize) {
        while self.under_way.len() < pace.requests
            && self.queue.len() > reserve
            && let Some(next) = self.queue.front()
            && (self.under_way.is_empty() || !(self.is_exclusive || is_exclusive(next, pace)))
        {
            self.is_exclusive = is_exclusive(next, pace);
            let limit = if self.can_batch && !next.goes_alone { pace.batch_items } else { 1 };
            let batch = take_batch(&mut self.queue, limit, pace.batch_bytes);
            self.under_way.push(self.sender.clone().send(batch).boxed_local());
        }
    }

    /// `None` if no batch is under way.
    pub async fn next_report(&mut self) -> Option<BatchReport> {
        let report = self.under_way.next().await?;
        self.unfinished -= report.deliveries.len();
        Some(report)
    }

    /// Keeps sending until `work` is done. Nobody judges the reports meanwhile, so no batch is started after
    /// one that failed or took longer than `slow`.
    pub async fn during<T>(
        &mut self,
        work: impl Future<Output = T>,
        pace: &Pace,
        slow: Duration,
    ) -> (T, Vec<BatchReport>) {
        let is_stored = |(_, it): &(Item, Delivery)| matches!(it, Delivery::Sent(WriteResult::Stored(_)));
        let (mut work, mut reports, mut is_well) = (std::pin::pin!(work), Vec::new(), true);
        loop {
            tokio::select! {
                biased;
                done = &mut work => return (done, reports),
                Some(report) = self.next_report() => {
                    is_well &= report.took <= slow && report.deliveries.iter().all(is_stored);
                    reports.push(report);
                    if is_well {
                        self.start_more(pace, 0);
                    }
                }
            }
        }
    }

    pub fn into_unsent(self) -> Vec<Item> {
        self.queue.into()
    }
}

/// Uploads that find no folder for their month race to make it, and the losers fail.
fn is_exclusive(item: &Item, pace: &Pace) -> bool {
    let has_folder = item.month.is_some_and(|month| pace.folders.contains(&month));
    item.is_exclusive || (item.operation().kind == Kind::Upload && !has_folder)
}

/// Writes in one lane can share a request. Lanes are sent in this order.
fn lane(item: &Item) -> impl Ord + '_ {
    let kind = item.operation().kind;
    let post_type = if kind.writes_post() { item.operation().about.post_type.as_str() } else { "" };
    (
        item.write.not_before(),
        !kind.takes_down(),
        kind == Kind::Term,
        item.goes_alone,
        kind == Kind::Create,
        post_type,
        item.is_exclusive,
    )
}

/// The first item, and those behind it that can share its request.
fn take_batch(queue: &mut VecDeque<Item>, max_items: usize, max_bytes: usize) -> Vec<Item> {
    let mut bytes = 0;
    let fits = |item: &&Item| {
        bytes += item.write.payload().size();
        lane(item) == lane(&queue[0]) && bytes <= max_bytes
    };
    let count = queue.iter().take(max_items).take_while(fits).count();
    queue.drain(..count.max(1)).collect()
}
