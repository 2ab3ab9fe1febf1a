//! Turns a wave's steps into intents: the exact writes, and the records that must precede them.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Engine;
use super::agenda::MAX_WAVE;
use super::directory::fold;
use super::values::{Resolved, Resolver};
use crate::io::journal::Intent;
use crate::io::wordpress::Write;
use crate::model::content::Post;
use crate::model::fields::{self, Marks};
use crate::model::ledger::{About, FORMAT, Fate, Kind, NewTerm, Operation, UNSENT, UploadedFile};
use crate::model::plan::{Step, compare, wanted};
use crate::support::problem::{Problem, Result};

/// Why a step gives no write in this pass.
enum Obstacle {
    Problem(Problem),
    Later(String),
}

/// A step, with the values that it would send.
struct Draft<'a> {
    step: &'a Step,
    /// `None` if the step sends nothing from a file.
    post: Option<&'a Post>,
    resolved: Resolved,
    /// Of the resolved values.
    marks: Marks,
}

impl<'a> Draft<'a> {
    fn of(step: &'a Step, posts: &'a BTreeMap<String, Post>, resolver: &Resolver) -> Result<Self> {
        let post = posts.get(&step.post).filter(|_| step.kind != Kind::Unschedule);
        let resolved =
            post.map(|post| resolver.resolve(post, step.slot, &step.fields)).transpose()?.unwrap_or_default();
        Ok(Self { step, post, marks: Marks::of(&resolved.values), resolved })
    }
}

/// An upload or a term, which one post makes for all that need it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Shared {
    Upload(String),
    Term(NewTerm),
}

/// The post that is making each shared thing, and whether it is doing so in this wave.
type Makers = BTreeMap<Shared, (String, bool)>;

impl Shared {
    fn of(operation: &Operation) -> Option<Self> {
        let upload = operation.upload.as_ref().map(|file| Self::Upload(file.hash.clone()));
        upload.or_else(|| {
            operation.term.as_ref().map(|term| Self::Term(NewTerm { name: fold(&term.name), ..term.clone() }))
        })
    }
}

impl Engine<'_> {
    /// Each step gives intents, or waits on one in this wave, or has its post held or set aside.
    pub(super) async fn prepare(&mut self, steps: &[Step]) -> Result<Vec<Intent<Write>>> {
        if steps.is_empty() {
            return Ok(Vec::new());
        }
        let content = self.journal.content();
        let outdated = self.read_ahead(steps, &content.posts).await?;
        let (mut intents, mut makers) = (Vec::new(), None);
        let steps = Vec::from_iter(steps.iter().filter(|step| !outdated.contains(&step.post)));
        let (posts, resolver) = (&content.posts, self.resolver(self.client.account().await?.id));
        let drafts: Vec<_> = steps.par_iter().map(|step| Draft::of(step, posts, &resolver)).collect();
        for (step, draft) in steps.into_iter().zip(drafts) {
            match async { self.intents(draft?, &mut makers).await }.await {
                Ok(more) => intents.extend(more),
                Err(Obstacle::Problem(problem)) => {
                    drop(self.summary.problems.insert(step.post.clone(), problem))
                }
                Err(Obstacle::Later(why)) => drop(self.summary.left.insert(step.post.clone(), why)),
            }
        }
        intents.truncate(MAX_WAVE);
        Ok(intents)
    }

    async fn intents(
        &self,
        draft: Draft<'_>,
        makers: &mut Option<Makers>,
    ) -> Result<Vec<Intent<Write>>, Obstacle> {
        let (ledger, user) = (self.journal.ledger(), self.client.account().await?.id);
        let Draft { step, post, .. } = draft;
        let history = ledger.history(&step.post);
        let about =
            post.map(|post| wanted::about(post, step.slot)).or(history.about().cloned()).unwrap_or_default();
        let blank = self.blank_operation(step, about, user);
        let mut writes = self.uploads(step, &blank);
        if writes.is_empty() && step.is_public(history.binding()) {
            for term in &draft.resolved.new_terms {
                let write =
                    Write::Term { taxonomy: self.client.taxonomy(&term.taxonomy).await?, term: term.clone() };
                writes
                    .push((Operation { kind: Kind::Term, term: Some(term.clone()), ..blank.clone() }, write));
            }
        }
        if writes.is_empty() {
            writes.push(self.post_write(draft, blank).await?);
        } else {
            writes = claim_shared(writes, makers.get_or_insert_with(|| self.makers()))?;
        }
        writes.into_iter().map(|(operation, write)| self.intend(step, operation, write)).collect()
    }

    fn blank_operation(&self, step: &Step, about: About, author: u64) -> Operation {
        Operation {
            format: FORMAT,
            kind: step.kind,
            post: step.post.clone(),
            after: self.journal.ledger().history(&step.post).basis().to_owned(),
            source: self.journal.snapshot().commit.clone(),
            author,
            about,
            ..Operation::default()
        }
    }

    fn uploads(&self, step: &Step, blank: &Operation) -> Vec<(Operation, Write)> {
        let Some(binding) = self.journal.ledger().binding(&step.post) else { return Vec::new() };
        let uploads = step.uploads.iter().map(|asset| {
            let file = UploadedFile { path: asset.path.clone(), hash: asset.hash.clone() };
            let operation = Operation { kind: Kind::Upload, upload: Some(file.clone()), ..blank.clone() };
            let source = Arc::clone(&self.journal.snapshot().files);
            (operation, Write::Upload { file, source, post: binding.remote_id })
        });
        uploads.collect()
    }

    async fn post_write(&self, draft: Draft<'_>, blank: Operation) -> Result<(Operation, Write), Obstacle> {
        let Draft { step, post, resolved: Resolved { mut values, mut file, links, .. }, marks } = draft;
        let binding = self.journal.ledger().binding(&step.post);
        if step.kind == Kind::Create {
            // Sending an empty list would also take away the default category.
            values.retain(|field, _| fields::is_html(field) || !marks.get(field).is_empty());
            let meta = post.into_iter().flat_map(|post| post.meta.keys());
            meta.for_each(|key| file.set(&format!("{}{key}", fields::META_PREFIX), UNSENT));
        } else if file.get(fields::CONTENT) == UNSENT {
            return Err(Obstacle::Later("a post that it links to is no longer on the site".to_owned()));
        }
        let mut sent = marks.only(values.keys().map(String::as_str));
        if let Some(status) = step.status {
            values.insert(fields::STATUS.to_owned(), status.into());
            sent.set(fields::STATUS, status);
        }
        let file = file.iter().filter(|&(field, mark)| sent.get(field) != mark).collect();
        let id = binding.map(|binding| binding.remote_id);
        let operation = Operation { remote_id: id, file, links, sent, ..blank };
        let fields = compare::fields_to_read(&operation, binding);
        let shape = self.client.shape(&operation.about.post_type, &fields).await?;
        Ok((operation, Write::Post { id, values, shape }))
    }

    /// Gives the operation its id: that of the same intent's earlier attempts, if there were any.
    fn intend(&self, step: &Step, mut operation: Operation, write: Write) -> Result<Intent<Write>, Obstacle> {
        let history = self.journal.ledger().history(&step.post);
        let ours: Vec<_> =
            history.spent(&operation).filter(|it| self.pass.nonces.contains(&it.nonce)).collect();
        if ours.len() >= self.journal.site().attempts {
            let why = ours
                .iter()
                .flat_map(|attempt| &attempt.outcomes)
                .find_map(|outcome| outcome.detail.as_deref());
            let (kind, count) = (operation.kind.name(), ours.len());
            return Err(Obstacle::Later(format!(
                "its {kind} failed {count} times: {}",
                why.unwrap_or("no reply")
            )));
        }
        let fresh_id = || format!("{}{}", self.clock.nonce(), self.clock.nonce());
        operation.id = history.resumable(&operation).map_or_else(fresh_id, |earlier| earlier.id.clone());
        let not_before = step.not_before.filter(|&slot| slot > self.clock.now());
        Ok(Intent { operation, payload: write, not_before, not_after: step.not_after })
    }

    /// The uploads and terms that some post has open, or has been refused for its present content.
    fn makers(&self) -> Makers {
        let world = self.journal.world();
        let mut makers = Makers::new();
        for (id, history) in world.ledger.histories() {
            let tries = world.post(id).into_iter().flat_map(|post| history.tries(&post.content_hash));
            let refused = tries.filter(|it| {
                history.spent(it).next().is_some_and(|last| last.fate() == Some(Fate::Rejected))
            });
            let shared = history.open_operations().chain(refused).filter_map(Shared::of);
            makers.extend(shared.map(|shared| (shared, (id.to_owned(), false))));
        }
        makers
    }
}

/// Keeps the writes that no other post is making.
fn claim_shared(
    mut writes: Vec<(Operation, Write)>,
    makers: &mut Makers,
) -> Result<Vec<(Operation, Write)>, Obstacle> {
    for (operation, _) in &writes {
        let maker = Shared::of(operation).and_then(|shared| makers.get(&shared));
        if let Some((other, false)) = maker.filter(|(other, _)| *other != operation.post) {
            return Err(Obstacle::Later(format!("it needs the same {} as `{other}`", operation.kind.name())));
        }
    }
    writes.retain(|(operation, _)| {
        let earlier =
            Shared::of(operation).and_then(|shared| makers.insert(shared, (operation.post.clone(), true)));
        !earlier.is_some_and(|(_, is_in_wave)| is_in_wave)
    });
    Ok(writes)
}

impl From<Problem> for Obstacle {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}
