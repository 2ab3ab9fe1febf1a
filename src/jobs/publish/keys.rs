//! Settles operations through the companion plugin, which knows what became of each idempotency key.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::runner::{Leads, Runner};
use super::settle::Settler;
use crate::io::journal::Intent;
use crate::io::wordpress::{Client, Guard, KeyState, READS_AT_ONCE, Write};
use crate::model::config::Site;
use crate::model::ids::{PostId, RecordId};
use crate::model::ledger::{Attempt, Fate, Kind, Operation};
use crate::model::site::Row;
use crate::model::verify::proof;
use crate::model::verify::settle::Standpoint;
use crate::support::clock::Time;
use crate::support::problem::{ProblemKind, Result};

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);
/// How long to wait for another runner to send what it has recorded.
const PATIENCE_WITH_RIVALS: Duration = Duration::from_secs(3);
const LEAST_PATIENCE_WITH_SITE: Duration = Duration::from_secs(10);
const APPLIED: &str = "the plugin says that it was applied";

/// Operations' ids, which are their keys, each with its post.
pub type KeysByPost = BTreeMap<RecordId, PostId>;

#[derive(Default)]
pub struct PluginKeys {
    plugin: Plugin,
    /// Open operations that the plugin has never seen, and so makes safe to send again.
    replays: KeysByPost,
}

#[derive(Clone, Copy, Default)]
enum Plugin {
    #[default]
    NotAsked,
    Absent,
    Enforcing(Guard),
}

/// What to do about an open operation, given its key's state.
#[derive(Debug, PartialEq, Eq)]
enum Next {
    Replay,
    /// Ask again, for up to this long in all.
    Wait(Duration),
    /// The state has ended it.
    Nothing,
}

fn next(state: KeyState, operation: &Operation, site: &Site, now: Time) -> Next {
    let is_abandoned =
        |it: &Attempt| !it.outcomes.is_empty() || now >= it.at + site.timeout.min(site.settle / 2);
    match state {
        KeyState::Unseen if operation.open_attempts().all(is_abandoned) => Next::Replay,
        KeyState::Unseen => Next::Wait(PATIENCE_WITH_RIVALS),
        KeyState::Running => Next::Wait(site.timeout.max(LEAST_PATIENCE_WITH_SITE)),
        KeyState::Done { .. } | KeyState::Closed => Next::Nothing,
    }
}

impl PluginKeys {
    fn guard(&self) -> Option<Guard> {
        match self.plugin {
            Plugin::Enforcing(guard) => Some(guard),
            Plugin::NotAsked | Plugin::Absent => None,
        }
    }

    /// How long the plugin keeps a key, if it is enforcing.
    pub fn retention(&self) -> Option<Duration> {
        self.guard().map(|guard| guard.retention())
    }

    pub async fn prove_once(&mut self, client: &Client) -> Result<()> {
        if matches!(self.plugin, Plugin::NotAsked) { self.prove(client).await } else { Ok(()) }
    }

    async fn prove(&mut self, client: &Client) -> Result<()> {
        let guard = client.guard_if_working().await?;
        self.plugin = guard.map_or(Plugin::Absent, Plugin::Enforcing);
        Ok(())
    }

    pub fn replays(&self) -> BTreeSet<RecordId> {
        self.replays.keys().cloned().collect()
    }

    pub fn forget_replays(&mut self) {
        self.replays.clear();
    }

    pub fn take_replays_not_in(&mut self, intents: &[Intent<Write>]) -> KeysByPost {
        let used: BTreeSet<_> = intents.iter().map(|intent| &intent.operation.id).collect();
        self.replays.extract_if(.., |id, _| !used.contains(id)).collect()
    }

    /// Gives the ids of the operations that the plugin answers for. Reading must settle the others.
    pub async fn settle(
        &mut self,
        runner: &mut Runner<'_>,
        mut open: Vec<Operation>,
        standpoint: Standpoint,
        leads: &mut Leads,
    ) -> Result<BTreeSet<RecordId>> {
        // Keys are kept for each user, so another user's look-up would find nothing.
        let user = runner.client.account().await?;
        open.retain(|it| {
            user.is_known()
                && it.author == user.id
                && it.open_attempts().all(|attempt| standpoint.is_guarded(attempt))
        });
        if open.is_empty() || !standpoint.may_write {
            return Ok(BTreeSet::new());
        }
        self.prove(&runner.client).await?;
        let Some(guard) = self.guard() else { return Ok(BTreeSet::new()) };
        let mut answered_for: BTreeSet<_> = open.iter().map(|operation| operation.id.clone()).collect();
        loop {
            let look_ups =
                stream::iter(&open).map(|operation| runner.client.look_up_key(guard, &operation.id));
            let states: Vec<_> = match look_ups.buffered(READS_AT_ONCE).try_collect().await {
                Ok(states) => states,
                Err(problem) => {
                    let problem = runner.client.narrow(problem).await;
                    answered_for.retain(|id| open.iter().all(|operation| operation.id != *id));
                    return if problem.kind == ProblemKind::OnePost {
                        Ok(answered_for)
                    } else {
                        Err(problem)
                    };
                }
            };
            record(Settler { runner, leads }, open.iter().zip(states.iter().copied())).await?;
            let (now, mut waiting) = (runner.clock.now(), Vec::new());
            for (operation, state) in open.into_iter().zip(states) {
                match next(state, &operation, runner.journal.site(), now) {
                    Next::Replay => _ = self.replays.insert(operation.id, operation.post),
                    Next::Wait(patience) if now < standpoint.now + patience => waiting.push(operation),
                    Next::Wait(_) | Next::Nothing => {}
                }
            }
            if waiting.is_empty() {
                return Ok(answered_for);
            }
            open = waiting;
            runner.pause(BETWEEN_LOOKS).await;
        }
    }

    /// Makes sure that these operations have either run or never will. `None` if there was nothing to ask.
    pub async fn close(&self, runner: &mut Runner<'_>, keys: &KeysByPost) -> Result<Option<Leads>> {
        let Some(guard) = self.guard().filter(|_| !keys.is_empty()) else { return Ok(None) };
        let (ledger, mut leads) = (runner.journal.ledger(), Leads::default());
        let operations: Vec<_> =
            keys.iter().filter_map(|(id, post)| ledger.history(post).operation(id).cloned()).collect();
        let closings =
            stream::iter(&operations).map(|operation| runner.client.close_key(guard, &operation.id));
        let states: Result<Vec<_>> = match closings.buffered(READS_AT_ONCE).try_collect().await {
            Err(problem) => Err(runner.client.narrow(problem).await),
            states => states,
        };
        let Some(states) = runner.or_set_aside(states, keys.values())? else { return Ok(None) };
        record(Settler { runner, leads: &mut leads }, operations.iter().zip(states)).await?;
        Ok(Some(leads))
    }
}

/// Ends each operation whose key is done or closed.
async fn record(
    mut settler: Settler<'_, '_>,
    states: impl Iterator<Item = (&Operation, KeyState)>,
) -> Result<()> {
    let mut written = Vec::new();
    for (operation, state) in states {
        match (state, operation.kind) {
            (KeyState::Closed, _) => {
                settler.end_attempts(operation, Fate::Closed, "the plugin will never run it")
            }
            (KeyState::Done { id }, Kind::Term | Kind::Attach) => {
                settler.confirm(operation, proof::of_id(id), APPLIED)
            }
            (KeyState::Done { id }, Kind::Upload) => {
                let media = settler.runner.client.media(id).await;
                match settler.runner.or_set_aside(media, [&operation.post])? {
                    Some(Some(media)) => settler.confirm(operation, proof::of_media(&media), APPLIED),
                    Some(None) => settler.end_attempts(
                        operation,
                        Fate::Closed,
                        "it was applied, and has been deleted since",
                    ),
                    None => {}
                }
            }
            (KeyState::Done { id }, _) => written.push((operation, id)),
            (KeyState::Unseen | KeyState::Running, _) => {}
        }
    }
    for (operation, id, row) in settler.read_written(&written).await? {
        // A row that is gone reads as empty, and so shows as drift, then as deleted.
        settler.confirm_as(operation, &row.unwrap_or(Row { id, ..Row::default() }), APPLIED);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::config::Config;
    use crate::model::ids::RowId;
    use crate::model::testing::{at, operation};

    #[test]
    fn a_key_is_replayed_only_once_its_runner_has_given_up_and_the_plugin_has_not_seen_it() {
        let config = Config::parse("timezone = 'UTC'\nsites.blog.url = 'https://example.com'").unwrap();
        for (state, now, expected) in [
            (KeyState::Unseen, "07:30:59", Next::Wait(PATIENCE_WITH_RIVALS)),
            (KeyState::Unseen, "07:31:00", Next::Replay),
            (KeyState::Running, "09:00:00", Next::Wait(Duration::from_secs(60))),
            (KeyState::Done { id: RowId(7) }, "09:00:00", Next::Nothing),
            (KeyState::Closed, "09:00:00", Next::Nothing),
        ] {
            assert_eq!(next(state, &operation(Kind::Create, ""), &config.sites["blog"], at(now)), expected);
        }
    }
}
