//! Settles operations that were sent under the companion plugin, which knows what became of each key.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::{Engine, proof};
use crate::io::journal::Intent;
use crate::io::wordpress::{KeyState, READS_AT_ONCE, SitePost, Write};
use crate::model::ledger::{Attempt, Fate, Kind, Operation};
use crate::support::problem::Result;

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);
/// How long to wait for another runner to send what it has recorded.
const PATIENCE_WITH_RIVALS: Duration = Duration::from_secs(3);
const LEAST_PATIENCE_WITH_SITE: Duration = Duration::from_secs(10);
const APPLIED: &str = "the plugin says that it was applied";

impl Engine<'_> {
    /// Gives the ids of the operations that the plugin answers for. Reading must settle the others.
    pub(super) async fn settle_by_plugin(&mut self, mut open: Vec<Operation>) -> Result<BTreeSet<String>> {
        // Keys are kept for each user, so another user's look-up would find nothing.
        let user = self.client.account().await?.id;
        let (began, site) = (self.clock.now(), self.journal.site().clone());
        open.retain(|operation| {
            operation.author == user && operation.open_attempts().all(|it| self.is_guarded(it))
        });
        if open.is_empty() || !self.pass.may_write {
            return Ok(BTreeSet::new());
        }
        self.pass.guard = Some(self.client.prove_guard().await?);
        let Some(guard) = self.pass.guard.flatten() else { return Ok(BTreeSet::new()) };
        let answered_for = open.iter().map(|operation| operation.id.clone()).collect();
        loop {
            let look_ups = stream::iter(&open).map(|operation| self.client.look_up_key(guard, &operation.id));
            let states: Vec<_> = look_ups.buffered(READS_AT_ONCE).try_collect().await?;
            self.take_verdicts(open.iter().zip(states.iter().copied())).await?;
            let (now, mut waiting) = (self.clock.now(), Vec::new());
            let is_abandoned =
                |it: &Attempt| !it.outcomes.is_empty() || now >= it.at + site.timeout.min(site.settle / 2);
            for (operation, state) in open.into_iter().zip(states) {
                let patience = match state {
                    KeyState::Unseen if operation.open_attempts().all(is_abandoned) => {
                        self.pass.view.replays.insert(operation.id, operation.post);
                        continue;
                    }
                    KeyState::Unseen => PATIENCE_WITH_RIVALS,
                    KeyState::Running => site.timeout.max(LEAST_PATIENCE_WITH_SITE),
                    KeyState::Done { .. } | KeyState::Closed => continue,
                };
                waiting.extend((now < began + patience).then_some(operation));
            }
            if waiting.is_empty() {
                return Ok(answered_for);
            }
            open = waiting;
            self.pause(BETWEEN_LOOKS).await;
        }
    }

    /// A replay must land while its key is still remembered.
    pub(super) fn is_guarded(&self, attempt: &Attempt) -> bool {
        attempt.guarded_until.is_some_and(|until| self.clock.now() + self.journal.site().settle * 2 < until)
    }

    /// An open operation that this wave does not repeat could still arrive, so its key is closed.
    /// Says whether there was one, which changes the plan.
    pub(super) async fn close_unused_replays(&mut self, intents: &[Intent<Write>]) -> bool {
        let used: BTreeSet<_> = intents.iter().map(|intent| &intent.operation.id).collect();
        let unused: BTreeMap<_, _> =
            self.pass.view.replays.extract_if(.., |id, _| !used.contains(id)).collect();
        if let Err(unreadable) = self.close(&unused).await {
            self.summary.halted = Some(unreadable.cause);
        }
        !unused.is_empty()
    }

    /// Takes operations' ids, with their posts.
    pub(super) async fn close(&mut self, keys: &BTreeMap<String, String>) -> Result<()> {
        let Some(guard) = self.pass.guard.flatten().filter(|_| !keys.is_empty()) else { return Ok(()) };
        let ledger = self.journal.ledger();
        let operations: Vec<_> =
            keys.iter().filter_map(|(id, post)| ledger.history(post).operation(id).cloned()).collect();
        let closings = stream::iter(&operations).map(|operation| self.client.close_key(guard, &operation.id));
        let states: Vec<_> = closings.buffered(READS_AT_ONCE).try_collect().await?;
        self.take_verdicts(operations.iter().zip(states)).await?;
        self.review_suspects().await.map(drop)
    }

    async fn take_verdicts(&mut self, states: impl Iterator<Item = (&Operation, KeyState)>) -> Result<()> {
        let mut written = Vec::new();
        for (operation, state) in states {
            match (state, operation.kind) {
                (KeyState::Closed, _) => {
                    self.end_attempts(operation, Fate::Closed, "the plugin will never run it")
                }
                (KeyState::Done { id }, Kind::Term) => {
                    self.confirm_open(operation, proof::of_row(id), APPLIED)
                }
                (KeyState::Done { id }, Kind::Upload) => match self.client.media(id).await? {
                    Some(media) => self.confirm_open(operation, proof::of_media(&media), APPLIED),
                    None => self.end_attempts(
                        operation,
                        Fate::Closed,
                        "it was applied, and has been deleted since",
                    ),
                },
                (KeyState::Done { id }, _) => written.push((operation, id)),
                (KeyState::Unseen | KeyState::Running, _) => {}
            }
        }
        for (operation, row) in self.read_written(&written).await? {
            // A row that is gone reads as empty, and so shows as drift, then as deleted.
            let id = written.iter().find(|(it, _)| it.id == operation.id).map_or(0, |it| it.1);
            self.confirm_by_reading(
                operation,
                &row.unwrap_or(SitePost { id, ..SitePost::default() }),
                APPLIED,
            );
        }
        Ok(())
    }
}
