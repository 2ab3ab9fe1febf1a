//! Settles writes with unknown outcomes by reading the site, whoever made them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::directory::fold;
use super::slugs::{candidate, cut, trashed};
use super::{Engine, by_type, proof};
use crate::io::journal::Conclusion;
use crate::io::wordpress::SitePost;
use crate::model::fields::{self, Fields, status};
use crate::model::ledger::{Action, Attempt, Candidate, Evidence, Fate, Kind, Operation, Proof, Reason};
use crate::model::plan::compare;
use crate::model::plan::reread::{Doubt, Reread};
use crate::support::problem::Result;

/// PHP may still be at work on a write that has just lost its reply.
const LATER_LOOKS: [Duration; 2] = [Duration::from_millis(500), Duration::from_millis(1500)];
const HIGHEST_SUFFIX: u32 = 5;

impl Engine<'_> {
    pub(super) async fn settle(&mut self, posts: &[String]) -> Result<()> {
        let posts = BTreeSet::from_iter(posts);
        if self.open_operations(&posts).is_empty() {
            return Ok(());
        }
        self.client.account().await?;
        let by_plugin = self.settle_by_plugin(self.open_operations(&posts)).await?;
        let mut looks = LATER_LOOKS.into_iter();
        loop {
            let open: Vec<_> =
                self.open_operations(&posts).into_iter().filter(|it| !by_plugin.contains(&it.id)).collect();
            self.look_for(&open).await?;
            let is_ours =
                |it: &Operation| it.open_attempts().any(|attempt| self.pass.nonces.contains(&attempt.nonce));
            let is_worth_waiting =
                self.open_operations(&posts).iter().any(|it| !by_plugin.contains(&it.id) && is_ours(it));
            match looks.next().filter(|_| is_worth_waiting) {
                Some(delay) => self.pause(delay).await,
                None => return Ok(()),
            }
        }
    }

    fn open_operations(&self, posts: &BTreeSet<&String>) -> Vec<Operation> {
        posts.iter().flat_map(|post| self.journal.ledger().history(post).open_operations()).cloned().collect()
    }

    async fn look_for(&mut self, open: &[Operation]) -> Result<()> {
        let of_kind =
            |is_kind: fn(Kind) -> bool| open.iter().filter(move |operation| is_kind(operation.kind));
        for (post_type, creates) in by_type(of_kind(|kind| kind == Kind::Create), |it| &it.about.post_type) {
            if self.has_type(post_type, creates.iter().map(|it| it.post.as_str())).await? {
                self.look_for_drafts(post_type, &creates).await?;
            }
        }
        let by_id: Vec<_> =
            of_kind(|kind| !kind.inserts()).filter_map(|it| Some((it, it.remote_id?))).collect();
        for (operation, row) in self.read_written(&by_id).await? {
            self.settle_by_reread(operation, row.as_ref());
        }
        let uploads: Vec<_> =
            open.iter().filter_map(|it| Some((it, it.upload.as_ref()?.hash.as_str()))).collect();
        let uploaded = self.client.uploads(&Vec::from_iter(uploads.iter().map(|(_, hash)| *hash))).await?;
        for (operation, hash) in uploads {
            self.settle_insert(operation, uploaded.get(hash).map(proof::of_media), Vec::new());
        }
        self.look_for_terms(open).await
    }

    /// Reads the row that each operation wrote, or may have.
    pub(super) async fn read_written<'o>(
        &mut self,
        written: &[(&'o Operation, u64)],
    ) -> Result<Vec<(&'o Operation, Option<SitePost>)>> {
        let mut found = Vec::new();
        for (post_type, group) in by_type(written, |(operation, _)| &operation.about.post_type) {
            if !self.has_type(post_type, group.iter().map(|(it, _)| it.post.as_str())).await? {
                continue;
            }
            let ledger = self.journal.ledger();
            let fields = group
                .iter()
                .flat_map(|(it, _)| compare::fields_to_read(it, ledger.binding(&it.post)))
                .collect();
            let mut rows = self
                .client
                .posts_by_id(post_type, &Vec::from_iter(group.iter().map(|it| it.1)), &fields)
                .await?;
            found.extend(group.into_iter().map(|(operation, id)| (*operation, rows.remove(id))));
        }
        Ok(found)
    }

    /// A type that the site has lost stops its own posts, and no others.
    pub(super) async fn has_type(
        &mut self,
        post_type: &str,
        posts: impl Iterator<Item = &str>,
    ) -> Result<bool> {
        let Some(problem) = self.client.misfit(post_type, &[]).await? else { return Ok(true) };
        self.summary.problems.extend(posts.map(|post| (post.to_owned(), problem.clone())));
        Ok(false)
    }

    fn settle_by_reread(&mut self, operation: &Operation, row: Option<&SitePost>) {
        let binding = self.journal.ledger().binding(&operation.post);
        let (Some(attempt), Some(binding)) = (operation.open_attempt(), binding) else { return };
        let doubt = Doubt { operation, attempt, binding, is_guarded: self.is_guarded(attempt) };
        let (has_drifted, may_be_undone) =
            match row.map(|row| (doubt.reread(&row.marks, row.modified.as_deref()), row)) {
                Some((Reread::Applied, row)) => {
                    return self.confirm_by_reading(operation, row, "a re-read shows it applied");
                }
                Some((Reread::Untouched { may_be_undone }, _)) => (false, may_be_undone),
                Some((Reread::Other { may_be_undone }, _)) => (true, may_be_undone),
                None => (true, false),
            };
        if has_drifted && self.is_at_rest(attempt) {
            self.suspect_write(operation);
        }
        if self.has_settled(attempt) {
            if may_be_undone {
                let subject = Some(attempt.nonce.clone());
                self.journal.find(&operation.post, Evidence { subject, ..Evidence::new(Reason::Undone) });
            }
            self.end_attempts(operation, Fate::Lapsed, "a re-read after settling does not show it");
        }
    }

    async fn look_for_drafts(&mut self, post_type: &str, creates: &[&Operation]) -> Result<()> {
        let slugs: Vec<_> = creates.iter().flat_map(|create| likely_slugs(&create.about.slug)).collect();
        let mut fields: Fields =
            creates.iter().flat_map(|create| compare::fields_to_read(create, None)).collect();
        fields.extend([fields::AUTHOR, fields::PARENT].map(str::to_owned));
        let (rows, _) = self.client.posts_by_slug(post_type, &slugs, &fields).await?;
        let world = self.journal.world();
        let mut owned: BTreeSet<_> = world.ledger.owners().into_keys().collect();
        let opened = world.ledger.histories().flat_map(|(_, history)| history.open_operations());
        let opened: Vec<_> =
            opened.filter(|it| it.kind == Kind::Create && it.about.post_type == post_type).collect();
        let open_sent: Vec<_> = opened.iter().map(|it| it.sent.clone()).collect();
        let opened = opened.iter().map(|it| (&it.about.post_type, &it.about.slug));
        let named = world.posts().map(|post| (&post.post_type, &post.slug)).chain(opened);
        let named: BTreeSet<_> =
            named.filter(|(its_type, _)| *its_type == post_type).map(|(_, slug)| slug.clone()).collect();
        for &create in creates {
            let is_free = |row: &&SitePost| {
                !owned.contains(&row.id) && (row.slug() == create.about.slug || !named.contains(row.slug()))
            };
            let found: Vec<_> = rows
                .iter()
                .filter(is_free)
                .filter_map(|row| Some((row, as_candidate(create, row)?)))
                .collect();
            let exact: Vec<_> = found.iter().filter(|(_, candidate)| candidate.differs.is_empty()).collect();
            // Two open creates of the same draft, as across a rename, cannot be told apart.
            let has_twin = open_sent.iter().filter(|&sent| *sent == create.sent).count() > 1;
            if let ([(row, _)], false) = (exact.as_slice(), has_twin) {
                owned.insert(row.id);
                self.confirm_by_reading(create, row, "a look-up found exactly this draft");
            } else {
                self.settle_insert(create, None, found.into_iter().map(|(_, candidate)| candidate).collect());
            }
        }
        Ok(())
    }

    async fn look_for_terms(&mut self, open: &[Operation]) -> Result<()> {
        let mut by_taxonomy: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (operation, term) in
            open.iter().filter_map(|operation| Some((operation, operation.term.as_ref()?)))
        {
            by_taxonomy.entry(&term.taxonomy).or_default().push((operation, term));
        }
        for (taxonomy, wanted) in by_taxonomy {
            let names: Vec<_> = wanted.iter().map(|(_, term)| term.name.as_str()).collect();
            let (terms, _) = self.client.terms_named(&self.client.taxonomy(taxonomy).await?, &names).await?;
            let ids: BTreeMap<_, _> =
                terms.iter().rev().map(|term| ((fold(&term.name), term.parent), term.id)).collect();
            for (operation, term) in wanted {
                let proof = ids.get(&(fold(&term.name), term.parent)).map(|&id| proof::of_row(id));
                self.settle_insert(operation, proof, Vec::new());
            }
        }
        Ok(())
    }

    /// An empty look-up proves nothing by itself: it takes time and a person's word as well.
    fn settle_insert(&mut self, operation: &Operation, proof: Option<Proof>, candidates: Vec<Candidate>) {
        let Some(attempt) = operation.open_attempt() else { return };
        let is_said_absent =
            self.journal.ledger().history(&operation.post).decided(Action::Absent, &attempt.nonce);
        let is_empty = candidates.iter().all(|candidate| candidate.status == status::TRASH);
        if let Some(proof) = proof {
            self.confirm_open(operation, proof, "a look-up found it");
        } else if is_said_absent && is_empty && self.has_settled(attempt) {
            self.journal.end_finding(&operation.post, Reason::Unproved);
            self.end_attempts(
                operation,
                Fate::Absent,
                "a person said so, and a look-up after settling found nothing",
            );
        } else if operation.kind == Kind::Create
            && (self.has_settled(attempt) || (self.is_at_rest(attempt) && !candidates.is_empty()))
        {
            let subject = Some(attempt.nonce.clone());
            self.journal
                .find(&operation.post, Evidence { subject, candidates, ..Evidence::new(Reason::Unproved) });
        }
    }

    /// Judged from the start of the pass, so that the read is sure to come after.
    ///
    /// What the plugin can answer for is left to a run that may close its key.
    fn has_settled(&self, attempt: &Attempt) -> bool {
        attempt.settles <= self.pass.started && (self.pass.may_write || !self.is_guarded(attempt))
    }

    /// Its runner has stopped waiting for it. Until then, a read may catch the write half done.
    fn is_at_rest(&self, attempt: &Attempt) -> bool {
        !attempt.outcomes.is_empty() || self.has_settled(attempt)
    }

    pub(super) fn end_attempts(&mut self, operation: &Operation, fate: Fate, why: &str) {
        for attempt in operation.open_attempts() {
            self.journal.infer(&Conclusion::new(operation, &attempt.nonce, fate).because(why));
        }
    }

    pub(super) fn confirm_open(&mut self, operation: &Operation, proof: Proof, why: &str) {
        let Some(attempt) = operation.open_attempt() else { return };
        self.take_note(operation, &proof);
        self.journal.infer(&Conclusion::confirmed(operation, &attempt.nonce, proof).because(why));
    }

    pub(super) fn confirm_by_reading(&mut self, operation: &Operation, row: &SitePost, why: &str) {
        self.confirm_open(operation, proof::by_reading(operation, row), why);
        let history = self.journal.ledger().history(&operation.post);
        let drifted =
            history.binding().map(|it| compare::drifted(it, history.accepted(), &Fields::new(), &row.marks));
        if drifted.is_some_and(|fields| !fields.is_empty()) {
            self.pass.view.suspects.entry(operation.post.clone()).or_default();
        }
    }
}

fn likely_slugs(slug: &str) -> impl Iterator<Item = String> {
    let start = cut(slug, 198).to_owned();
    [slug.to_owned(), trashed(slug)]
        .into_iter()
        .chain((2..=HIGHEST_SUFFIX).map(move |n| format!("{start}-{n}")))
}

/// A row that could be what a create made, with the fields in which it is not.
fn as_candidate(create: &Operation, row: &SitePost) -> Option<Candidate> {
    let mut expected = create.sent.clone();
    expected.set(fields::PARENT, create.sent.get(fields::PARENT));
    if !expected.has(fields::AUTHOR) {
        expected.set(fields::AUTHOR, create.author.to_string());
    }
    let mut differs = compare::not_as_sent(&expected, &row.marks);
    let is_as_sent = |field| !differs.iter().any(|other| other == field);
    let is_suffixed = compare::is_suffixed(&create.about.slug, row.slug());
    let is_renamed = is_suffixed || row.slug() == trashed(&create.about.slug);
    let is_likely =
        is_as_sent(fields::PARENT) && (is_as_sent(fields::SLUG) || (is_renamed && is_as_sent(fields::TITLE)));
    differs.retain(|field| !(is_suffixed && field == fields::SLUG));
    is_likely.then(|| candidate(row, differs))
}
