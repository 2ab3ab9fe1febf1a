//! Turns a wave's steps into intents: the exact writes, and the records that must precede them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::agenda::MAX_WAVE;
use super::keys::PluginKeys;
use super::runner::Runner;
use super::shared::Makers;
use super::slugs;
use crate::io::journal::Intent;
use crate::io::wordpress::Write;
use crate::jobs::look_up;
use crate::model::content::Post;
use crate::model::fields::{Field, Fields, Mark, Marks};
use crate::model::ids::{PostId, RecordId};
use crate::model::ledger::{FORMAT, Kind, Operation, UploadedFile};
use crate::model::plan::{Composed, Composer, Step, wanted};
use crate::model::site::Directory;
use crate::model::verify::{self, compare};
use crate::support::problem::{Problem, ProblemKind, Result};

#[derive(Default)]
pub struct Preparer {
    /// The hashes of the uploads that this run has made, or seen on the site.
    present_media: BTreeSet<String>,
}

/// Why a step gives no write in this pass.
enum Obstacle {
    Problem(Problem),
    Later(String),
}

/// A step, with the values that it would send.
struct ComposedStep<'a> {
    step: &'a Step,
    /// `None` if the step sends nothing from a file.
    post: Option<&'a Post>,
    composed: Composed,
    /// Of the composed values.
    marks: Marks,
}

impl<'a> ComposedStep<'a> {
    fn of(step: &'a Step, posts: &'a BTreeMap<PostId, Post>, composer: &Composer) -> Result<Self> {
        let post = posts.get(&step.post).filter(|_| step.kind != Kind::Unschedule);
        let composed = post.map(|post| composer.compose(post, step.slot, &step.fields));
        let composed = composed.transpose()?.unwrap_or_default();
        Ok(Self { step, post, marks: Marks::of(&composed.values), composed })
    }
}

impl Preparer {
    pub fn note_present(&mut self, hash: &str) {
        self.present_media.insert(hash.to_owned());
    }

    /// Each step gives intents, or waits on one in this wave, or has its post held or set aside.
    pub async fn prepare(
        &mut self,
        runner: &mut Runner<'_>,
        directory: &mut Directory,
        keys: &mut PluginKeys,
        steps: &[Step],
    ) -> Result<Vec<Intent<Write>>> {
        if steps.is_empty() {
            return Ok(Vec::new());
        }
        let content = runner.journal.content();
        let outdated = self.read_apart(runner, directory, keys, steps).await?;
        let steps = Vec::from_iter(steps.iter().filter(|step| !outdated.contains(&step.post)));
        let (posts, composer) = (&content.posts, runner.composer(directory).await?);
        let composed: Vec<_> =
            steps.par_iter().map(|step| ComposedStep::of(step, posts, &composer)).collect();
        let (mut intents, mut makers) = (Vec::new(), None);
        for (step, composed) in steps.into_iter().zip(composed) {
            match async { intents_of(runner, composed?, &mut makers).await }.await {
                Ok(more) => intents.extend(more),
                Err(Obstacle::Problem(problem)) => {
                    _ = runner.summary.problems.insert(step.post.clone(), problem)
                }
                Err(Obstacle::Later(why)) => _ = runner.summary.left.insert(step.post.clone(), why),
            }
        }
        intents.truncate(MAX_WAVE);
        Ok(intents)
    }

    /// As [`Self::read_ahead`]. If one route fails, steps that need the same routes are tried together, and
    /// only those that fail again are set aside.
    async fn read_apart(
        &mut self,
        runner: &mut Runner<'_>,
        directory: &mut Directory,
        keys: &mut PluginKeys,
        steps: &[Step],
    ) -> Result<BTreeSet<PostId>> {
        match self.read_ahead(runner, directory, keys, steps).await {
            Err(problem) if problem.kind == ProblemKind::OnePost => {}
            read => return read,
        }
        let (content, mut alike, mut outdated) =
            (runner.journal.content(), BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for step in steps {
            let needs = content.posts.get(&step.post).filter(|_| !step.kind.takes_down()).map(|post| {
                let files = Vec::from_iter(
                    files_sent(post, &step.fields)
                        .filter(|hash| runner.journal.ledger().media(hash).is_some()),
                );
                let taxonomies = Vec::from_iter(
                    post.terms.keys().filter(|it| step.fields.contains(&Field::of_taxonomy(it))),
                );
                (
                    &post.post_type,
                    taxonomies,
                    !files.is_empty(),
                    post.links().next().is_some(),
                    post.parent.is_some(),
                )
            });
            alike.entry(needs).or_default().push(step.clone());
        }
        for steps in alike.into_values() {
            let (read, posts) =
                (self.read_ahead(runner, directory, keys, &steps).await, steps.iter().map(|it| &it.post));
            outdated.extend(
                runner.or_set_aside(read, posts.clone())?.unwrap_or_else(|| posts.cloned().collect()),
            );
        }
        Ok(outdated)
    }

    /// Makes every read that the steps need, all at once. Gives the posts whose steps no longer stand,
    /// because a slug is taken or an upload is gone.
    async fn read_ahead(
        &mut self,
        runner: &mut Runner<'_>,
        directory: &mut Directory,
        keys: &mut PluginKeys,
        steps: &[Step],
    ) -> Result<BTreeSet<PostId>> {
        let (client, ledger, content) = (&*runner.client, runner.journal.ledger(), runner.journal.content());
        let writing = steps.iter().filter(|step| !step.kind.takes_down() && step.uploads.is_empty());
        let filed: Vec<_> = writing.filter_map(|step| Some((content.posts.get(&step.post)?, step))).collect();
        let wants: Vec<_> = filed.iter().map(|&(post, step)| (post, &step.fields)).collect();
        let needs_slug = |&&(post, step): &&(&Post, &Step)| {
            verify::slugs::needs_proof(step, post, ledger.history(&post.id), &runner.attempts)
        };
        let claimants: Vec<_> = filed.iter().filter(needs_slug).map(|(post, _)| *post).collect();
        let hashes = wants.iter().flat_map(|&(post, fields)| files_sent(post, fields));
        let unseen = hashes.filter(|hash| !self.present_media.contains(*hash));
        let media: BTreeMap<_, _> = unseen.filter_map(|hash| Some((hash, ledger.media(hash)?))).collect();
        let (account, guard, _, taken, learned, lost) = tokio::join!(
            client.account(),
            keys.prove_once(client),
            async { steps.len() > 1 && client.can_batch().await },
            slugs::find_taken(client, ledger, &claimants),
            look_up::names(directory, client, ledger, &wants),
            client.lost_uploads(&media),
        );
        // Bad credentials make the other reads fail too, less clearly.
        account?;
        let ((), taken, (), lost) = (guard?, taken?, learned?, BTreeSet::from_iter(lost?));
        self.present_media.extend(media.into_keys().filter(|hash| !lost.contains(hash)).map(str::to_owned));
        lost.iter().for_each(|hash| runner.journal.forget_media(hash));
        let lacking =
            wants.iter().filter(|(post, fields)| files_sent(post, fields).any(|hash| lost.contains(hash)));
        let outdated = taken.keys().chain(lacking.map(|(post, _)| &post.id)).cloned().collect();
        slugs::note_taken(runner, &claimants, taken);
        Ok(outdated)
    }
}

/// The hashes of the files that a write of these fields would point to.
fn files_sent<'a>(post: &'a Post, fields: &Fields) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_sent = fields.contains(&Field::Content) || fields.contains(&Field::Image);
    post.assets().filter(move |_| is_sent).map(|asset| asset.hash.as_str())
}

/// The uploads or new terms that a step needs first, else its own write.
async fn intents_of(
    runner: &Runner<'_>,
    composed: ComposedStep<'_>,
    makers: &mut Option<Makers>,
) -> Result<Vec<Intent<Write>>, Obstacle> {
    let ComposedStep { step, post, .. } = composed;
    let history = runner.journal.ledger().history(&step.post);
    let about = post.map(|post| wanted::about(post, step.slot)).or(history.about().cloned());
    let blank = Operation {
        format: FORMAT,
        kind: step.kind,
        post: step.post.clone(),
        after: history.basis().clone(),
        source: runner.journal.snapshot().commit.clone(),
        author: runner.client.account().await?.id,
        about: about.unwrap_or_default(),
        ..Operation::default()
    };
    let mut writes = uploads(runner, step, &blank);
    if writes.is_empty() && step.is_public(history.binding()) {
        for term in &composed.composed.new_terms {
            let taxonomy = runner.client.taxonomy(&term.taxonomy).await?;
            let operation = Operation { kind: Kind::Term, term: Some(term.clone()), ..blank.clone() };
            writes.push((operation, Write::Term { taxonomy, term: term.clone() }));
        }
    }
    if writes.is_empty() {
        writes.push(post_write(runner, composed, blank).await?);
    } else {
        let makers = makers.get_or_insert_with(|| Makers::of(&runner.journal.world()));
        writes = makers.claim(writes).map_err(Obstacle::Later)?;
    }
    writes.into_iter().map(|(operation, write)| intent(runner, step, operation, write)).collect()
}

fn uploads(runner: &Runner, step: &Step, blank: &Operation) -> Vec<(Operation, Write)> {
    let Some(binding) = runner.journal.ledger().binding(&step.post) else { return Vec::new() };
    let uploads = step.uploads.iter().map(|asset| {
        let file = UploadedFile { path: asset.path.clone(), hash: asset.hash.clone() };
        let operation = Operation { kind: Kind::Upload, upload: Some(file.clone()), ..blank.clone() };
        let source = Arc::clone(&runner.journal.snapshot().files);
        (operation, Write::Upload { file, source, post: binding.remote_id })
    });
    uploads.collect()
}

async fn post_write(
    runner: &Runner<'_>,
    composed: ComposedStep<'_>,
    blank: Operation,
) -> Result<(Operation, Write), Obstacle> {
    let ComposedStep { step, post, composed: Composed { mut values, mut file, links, .. }, marks } = composed;
    let binding = runner.journal.ledger().binding(&step.post);
    if step.kind == Kind::Create {
        // Sending an empty list would also take away the default category.
        values.retain(|field, _| field.is_html() || marks.get(field).is_set());
        let meta = post.into_iter().flat_map(|post| post.meta.keys());
        meta.for_each(|key| file.set(&Field::meta(key), Mark::Unsent));
    } else if *file.get(&Field::Content) == Mark::Unsent {
        return Err(Obstacle::Later("a post that it links to is no longer on the site".to_owned()));
    }
    let mut sent = marks.only(values.keys());
    if let Some(status) = step.status {
        values.insert(Field::Status, status.name().into());
        sent.set(&Field::Status, status.into());
    }
    let file = file.iter().filter(|&(field, mark)| sent.get(field) != mark).collect();
    let id = binding.map(|binding| binding.remote_id);
    let operation = Operation { remote_id: id, file, links, sent, ..blank };
    let fields = compare::fields_to_read(&operation, binding);
    let shape = runner.client.shape(&operation.about.post_type, &fields).await?;
    Ok((operation, Write::Post { id, values, shape }))
}

/// Gives the operation its id, which is that of earlier attempts at the same request if there were any.
fn intent(
    runner: &Runner,
    step: &Step,
    mut operation: Operation,
    write: Write,
) -> Result<Intent<Write>, Obstacle> {
    let history = runner.journal.ledger().history(&step.post);
    let ours = Vec::from_iter(
        history.attempts_in_budget(&operation).filter(|it| runner.attempts.contains(&it.nonce)),
    );
    if ours.len() >= runner.journal.site().attempts {
        let mut outcomes = ours.iter().flat_map(|attempt| &attempt.outcomes);
        let why = outcomes.find_map(|outcome| outcome.detail.as_deref()).unwrap_or("no reply");
        return Err(Obstacle::Later(format!(
            "its {} failed {} times: {why}",
            operation.kind.name(),
            ours.len()
        )));
    }
    let fresh_id = || RecordId::fresh_for_operation(&*runner.clock);
    operation.id = history.resumable(&operation).map_or_else(fresh_id, |earlier| earlier.id.clone());
    let not_before = step.not_before.filter(|&slot| slot > runner.clock.now());
    Ok(Intent { operation, payload: write, not_before, not_after: step.not_after })
}

impl From<Problem> for Obstacle {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}
