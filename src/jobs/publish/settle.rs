//! Reads the site for writes whose outcomes are unknown, whoever made them, and records what that settles.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::runner::{Leads, Runner};
use crate::io::journal::Conclusion;
use crate::jobs::look_up::by_type;
use crate::model::fields::{Field, Fields};
use crate::model::ids::{PostId, RecordId, RowId};
use crate::model::ledger::{Action, Fate, Kind, Operation, Proof, Reason};
use crate::model::site::{Row, fold};
use crate::model::verify::identity::Identity;
use crate::model::verify::settle::{
    Doubt, DraftSearch, Ending, Search, Settlement, Standpoint, likely_slugs,
};
use crate::model::verify::{compare, proof};
use crate::support::problem::Result;

/// The pauses before further reads: PHP may still be at work on a write that has just lost its reply.
const LATER_LOOKS: [Duration; 2] = [Duration::from_millis(500), Duration::from_millis(1500)];

pub fn open_operations(runner: &Runner, posts: &BTreeSet<PostId>) -> Vec<Operation> {
    posts.iter().flat_map(|post| runner.journal.ledger().history(post).open_operations()).cloned().collect()
}

/// Settles these posts' open operations, but for those that the plugin answers for.
pub async fn by_reading(
    runner: &mut Runner<'_>,
    posts: &BTreeSet<PostId>,
    by_plugin: &BTreeSet<RecordId>,
    standpoint: Standpoint,
    leads: &mut Leads,
) -> Result<()> {
    let still_open = |runner: &Runner| {
        Vec::from_iter(open_operations(runner, posts).into_iter().filter(|it| !by_plugin.contains(&it.id)))
    };
    let mut pauses = LATER_LOOKS.into_iter();
    loop {
        let open = still_open(runner);
        Settler { runner, leads }.look_for(&open, standpoint).await?;
        let is_ours = |it: &Operation| {
            !runner.summary.problems.contains_key(&it.post)
                && it.open_attempts().any(|attempt| runner.attempts.contains(&attempt.nonce))
        };
        match pauses.next().filter(|_| still_open(runner).iter().any(is_ours)) {
            Some(pause) => runner.pause(pause).await,
            None => return Ok(()),
        }
    }
}

/// Records the ends of open operations.
pub struct Settler<'r, 'a> {
    pub runner: &'r mut Runner<'a>,
    pub leads: &'r mut Leads,
}

impl Settler<'_, '_> {
    async fn look_for(&mut self, open: &[Operation], standpoint: Standpoint) -> Result<()> {
        let doubts = Vec::from_iter(open.iter().filter_map(|operation| Doubt::of(operation, standpoint)));
        let creates = doubts.iter().filter(|doubt| doubt.operation.kind == Kind::Create).copied();
        for (post_type, creates) in by_type(creates, |doubt| &doubt.operation.about.post_type) {
            self.look_for_drafts(post_type, &creates).await?;
        }
        let by_id =
            open.iter().filter(|it| it.kind.updates_post()).filter_map(|it| Some((it, it.remote_id?)));
        for (operation, _, row) in self.read_written(&Vec::from_iter(by_id)).await? {
            let ledger = self.runner.journal.ledger();
            let (binding, identity) =
                (ledger.binding(&operation.post), Identity::of(ledger, &operation.post));
            let row = row.filter(|row| !identity.is_foreign(row));
            if let Some((doubt, binding)) = Doubt::of(operation, standpoint).zip(binding) {
                self.record(operation, doubt.settle_by_id(binding, row.as_ref()), row.as_ref());
            }
        }
        self.look_for_uploads(&doubts).await?;
        self.look_for_attachments(&doubts).await?;
        self.look_for_terms(&doubts).await
    }

    /// Reads the row that each operation wrote, or may have. It is `None` if it is gone.
    pub async fn read_written<'o>(
        &mut self,
        written: &[(&'o Operation, RowId)],
    ) -> Result<Vec<(&'o Operation, RowId, Option<Row>)>> {
        let mut found = Vec::new();
        for (post_type, group) in by_type(written, |(operation, _)| &operation.about.post_type) {
            let (client, ledger) = (&self.runner.client, self.runner.journal.ledger());
            let fields =
                group.iter().flat_map(|(it, _)| compare::fields_to_read(it, ledger.binding(&it.post)));
            let read = async {
                client.check_type(post_type).await?;
                client
                    .posts_by_id(post_type, &Vec::from_iter(group.iter().map(|it| it.1)), &fields.collect())
                    .await
            };
            let read = read.await;
            let Some(mut rows) = self.runner.or_set_aside(read, group.iter().map(|(it, _)| &it.post))? else {
                continue;
            };
            for &(operation, id) in group {
                let row = self.runner.or_set_aside(rows.remove(&id).transpose(), [&operation.post])?;
                found.extend(row.map(|row| (operation, id, row)));
            }
        }
        Ok(found)
    }

    async fn look_for_drafts(&mut self, post_type: &str, creates: &[Doubt<'_>]) -> Result<()> {
        let operations = || creates.iter().map(|doubt| doubt.operation);
        let slugs = |doubt: &Doubt| likely_slugs(&doubt.operation.about.slug).collect();
        let mut fields: Fields =
            operations().flat_map(|create| compare::fields_to_read(create, None)).collect();
        fields.extend([Field::Author, Field::Parent]);
        let client = &self.runner.client;
        let read = async {
            client.check_type(post_type).await?;
            client.posts_by_slugs_of(post_type, creates, slugs, &fields).await
        };
        let read = read.await;
        let Some(groups) = self.runner.or_set_aside(read, operations().map(|it| &it.post))? else {
            return Ok(());
        };
        let renamed = self.drafts_with_their_titles(post_type, creates, &fields).await;
        let Some(renamed) = self.runner.or_set_aside(renamed, operations().map(|it| &it.post))? else {
            return Ok(());
        };
        let rows = groups.iter().flat_map(|(_, found)| found).flat_map(|found| &found.rows);
        let mut search = DraftSearch::new(&self.runner.journal.world(), post_type, rows.chain(&renamed));
        for (group, found) in groups {
            if let Some(mut found) =
                self.runner.or_set_aside(found, group.iter().map(|it| &it.operation.post))?
            {
                let known = BTreeSet::from_iter(found.rows.iter().map(|row| row.id));
                found.rows.extend(renamed.iter().filter(|row| !known.contains(&row.id)).cloned());
                group
                    .iter()
                    .for_each(|doubt| self.settle_insert(doubt, search.claim(doubt.operation, &found.rows)));
            }
        }
        Ok(())
    }

    /// A site can respell a slug, so before a create is called absent it is also looked for by its title.
    async fn drafts_with_their_titles(
        &self,
        post_type: &str,
        creates: &[Doubt<'_>],
        fields: &Fields,
    ) -> Result<Vec<Row>> {
        if !creates.iter().any(Doubt::has_settled) {
            return Ok(Vec::new());
        }
        let titles =
            BTreeSet::from_iter(creates.iter().map(|it| it.operation.sent.get(&Field::Title).text()));
        let drafts = self.runner.client.drafts(post_type, &[Field::Title].into()).await?;
        let namesakes = drafts.iter().filter(|it| titles.contains(it.marks.get(&Field::Title).text()));
        let ids = Vec::from_iter(namesakes.map(|draft| draft.id));
        self.runner.client.posts_by_id(post_type, &ids, fields).await?.into_values().collect()
    }

    async fn look_for_uploads(&mut self, doubts: &[Doubt<'_>]) -> Result<()> {
        let uploads: Vec<_> =
            doubts.iter().filter_map(|it| Some((it, it.operation.upload.as_ref()?.hash.as_str()))).collect();
        let found = self.runner.client.uploads(&Vec::from_iter(uploads.iter().map(|(_, hash)| *hash))).await;
        let Some(found) =
            self.runner.or_set_aside(found, uploads.iter().map(|(it, _)| &it.operation.post))?
        else {
            return Ok(());
        };
        for (doubt, hash) in uploads {
            self.settle_insert(doubt, found.get(hash).map(proof::of_media).into());
        }
        Ok(())
    }

    async fn look_for_attachments(&mut self, doubts: &[Doubt<'_>]) -> Result<()> {
        for doubt in doubts.iter().filter(|it| it.operation.kind == Kind::Attach) {
            let Some(file) = doubt.operation.media.as_ref().filter(|_| doubt.operation.texts.is_empty())
            else {
                let item = super::describe::shown_by(&self.runner.client, doubt.operation).await?;
                self.record(doubt.operation, doubt.settle_media_write(item), None);
                continue;
            };
            let found =
                super::media::read(&self.runner.client, self.runner.journal.ledger(), &[&file.hash]).await;
            let item = found.and_then(|mut found| found.remove(&file.hash).unwrap_or(Ok(None)));
            if let Some(item) = self.runner.or_set_aside(item, [&doubt.operation.post])? {
                self.record(doubt.operation, doubt.settle_attach(item.as_ref()), None);
            }
        }
        Ok(())
    }

    async fn look_for_terms(&mut self, doubts: &[Doubt<'_>]) -> Result<()> {
        let mut by_taxonomy: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (doubt, term) in doubts.iter().filter_map(|it| Some((it, it.operation.term.as_ref()?))) {
            by_taxonomy.entry(&term.taxonomy).or_default().push((doubt, term));
        }
        for (taxonomy, wanted) in by_taxonomy {
            let (client, names) =
                (&self.runner.client, Vec::from_iter(wanted.iter().map(|(_, it)| &*it.name)));
            let found = async { client.terms_named(&client.taxonomy(taxonomy).await?, &names).await }.await;
            let Some(found) =
                self.runner.or_set_aside(found, wanted.iter().map(|(it, _)| &it.operation.post))?
            else {
                continue;
            };
            let ids: BTreeMap<_, _> =
                found.terms.iter().rev().map(|term| ((fold(&term.name), term.parent), term.id)).collect();
            for (doubt, term) in wanted {
                let id = ids.get(&(fold(&term.name), term.parent));
                self.settle_insert(doubt, id.map(|&id| proof::of_id(id)).into());
            }
        }
        Ok(())
    }

    fn settle_insert(&mut self, doubt: &Doubt, search: Search) {
        let history = self.runner.journal.ledger().history(&doubt.operation.post);
        let row = if let Search::Draft(row) = search { Some(row) } else { None };
        let settlement = doubt.settle_insert(search, history.decided(Action::Absent, &doubt.attempt.nonce));
        self.record(doubt.operation, settlement, row);
    }

    /// `row` is the post that the settlement rests on, if one was read.
    fn record(&mut self, operation: &Operation, settlement: Settlement, row: Option<&Row>) {
        let Settlement { ending, finding, is_changed } = settlement;
        if is_changed {
            self.leads.suspect(&operation.post, operation.sent_fields());
        }
        finding.into_iter().for_each(|evidence| self.runner.journal.note_finding(&operation.post, evidence));
        match ending {
            Some((Ending::Applied(proof), why)) => {
                self.confirm(operation, proof, why);
                row.into_iter().for_each(|row| self.suspect_if_drifted(&operation.post, row));
            }
            Some((Ending::Lapsed, why)) => self.end_attempts(operation, Fate::Lapsed, why),
            Some((Ending::Absent, why)) => {
                self.runner.journal.end_finding(&operation.post, Reason::Unproved);
                self.end_attempts(operation, Fate::Absent, why);
            }
            None => {}
        }
    }

    pub fn end_attempts(&mut self, operation: &Operation, fate: Fate, why: &str) {
        for attempt in operation.open_attempts() {
            self.runner
                .journal
                .note_inferred_outcome(&Conclusion::new(operation, &attempt.nonce, fate).because(why));
        }
    }

    pub fn confirm(&mut self, operation: &Operation, proof: Proof, why: &str) {
        let Some(attempt) = operation.open_attempt() else { return };
        self.runner.note_applied(operation, proof.remote_id, self.leads);
        self.runner
            .journal
            .note_inferred_outcome(&Conclusion::confirmed(operation, &attempt.nonce, proof).because(why));
    }

    /// For a row that the plugin or a person has named as the operation's, whatever it holds by now.
    pub fn confirm_as(&mut self, operation: &Operation, row: &Row, why: &str) {
        self.confirm(operation, proof::by_reading(operation, row), why);
        self.suspect_if_drifted(&operation.post, row);
    }

    fn suspect_if_drifted(&mut self, post: &PostId, row: &Row) {
        let history = self.runner.journal.ledger().history(post);
        let drifted = |binding| compare::drifted(binding, history.accepted(), &Fields::new(), &row.marks);
        if history.binding().is_some_and(|binding| !drifted(binding).is_empty()) {
            self.leads.suspect(post, Fields::new());
        }
    }
}
