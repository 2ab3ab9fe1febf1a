//! Turns a wave's steps into intents: the exact writes, and the records that must precede them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::pace::INSTALMENT;
use super::runner::Runner;
use super::send::Item;
use super::shared::Makers;
use super::{describe, hand_over};
use crate::io::journal::Intent;
use crate::io::wordpress::Write;
use crate::model::content::{MAX_ASSET_BYTES, Post};
use crate::model::fields::{Field, Mark, Marks};
use crate::model::ids::{PostId, RecordId};
use crate::model::ledger::{FORMAT, Kind, Operation, UploadedFile};
use crate::model::plan::media_texts::{self, Description, Wanted};
use crate::model::plan::sharing::{self, Merged};
use crate::model::plan::{Composed, Composer, Step, wanted};
use crate::model::site::Directory;
use crate::model::verify::media::Attachment;
use crate::model::verify::{self, compare};
use crate::support::problem::{Problem, Result};

/// A wave takes no more steps once its bodies fill this much memory.
const MAX_WAVE_BYTES: usize = 32_000_000;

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
    merged: Merged,
    /// The texts of its images, if the step concerns those.
    texts: Option<Wanted>,
}

impl<'a> ComposedStep<'a> {
    fn of(step: &'a Step, posts: &'a BTreeMap<PostId, Post>, composer: &Composer) -> Result<Self> {
        let post = posts.get(&step.post).filter(|_| step.kind != Kind::Unschedule);
        // A download comes before the record, so that a slow or failed one costs no attempt.
        for asset in step.uploads.iter().filter(|asset| composer.files.pointer(&asset.path).is_some()) {
            composer.files.read(&asset.path, MAX_ASSET_BYTES)?;
        }
        let composed = post.map(|post| {
            Composer { unlinked: &step.unlinked, ..*composer }.compose(post, step.slot, &step.fields)
        });
        let mut composed = composed.transpose()?.unwrap_or_default();
        let merged = sharing::merge(step, composer.ledger.history(&step.post), &mut composed);
        let texts = post.map(|post| Wanted::of(post, step, composer.files)).transpose()?.flatten();
        Ok(Self { step, post, marks: Marks::of(&composed.values), composed, merged, texts })
    }
}

/// Each step gives intents, or waits on one in this wave or for room in the next, or has its post set aside.
pub async fn intents(
    runner: &mut Runner<'_>,
    directory: &Directory,
    steps: &[&Step],
    reserve: &[Item],
) -> Result<Vec<Intent<Write>>> {
    let (content, mut intents) = (runner.journal.content(), Vec::<Intent<Write>>::new());
    let mut makers = (!reserve.is_empty()).then(|| Makers::of(&runner.journal.world(), reserve));
    for steps in steps.chunks(INSTALMENT) {
        if intents.iter().map(|intent| intent.payload.size()).sum::<usize>() > MAX_WAVE_BYTES {
            break;
        }
        let (posts, composer) = (&content.posts, runner.composer(directory).await?);
        let composed: Vec<_> =
            steps.par_iter().map(|step| ComposedStep::of(step, posts, &composer)).collect();
        let wants = composed.iter().flatten().filter_map(|it| Some((it.post?, it.step, it.texts.as_ref()?)));
        let mut descriptions = describe::find(runner, &Vec::from_iter(wants)).await?;
        for (step, composed) in steps.iter().zip(composed) {
            let described = descriptions.remove(&step.post).unwrap_or(Ok(Vec::new()));
            match async { intents_of(runner, directory, composed?, described?, &mut makers).await }.await {
                Ok(more) => intents.extend(more),
                Err(Obstacle::Problem(problem)) => {
                    _ = runner.summary.problems.insert(step.post.clone(), problem)
                }
                Err(Obstacle::Later(why)) => _ = runner.summary.left.insert(step.post.clone(), why),
            }
        }
    }
    let mut recorded = BTreeSet::new();
    intents.iter_mut().for_each(|it| it.operation.terms.retain(|term| recorded.insert(term.clone())));
    Ok(intents)
}

/// The uploads, new terms or changes to media items that a step needs first, else its own write.
async fn intents_of(
    runner: &Runner<'_>,
    directory: &Directory,
    composed: ComposedStep<'_>,
    descriptions: Vec<Description>,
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
        site: Some(runner.journal.site().url.to_string()),
        author: runner.client.account().await?.id,
        about: about.unwrap_or_default(),
        plugin_keeps_time: hand_over::plugin_keeps_time(runner),
        ..Operation::default()
    };
    let mut writes = uploads(runner, &composed, &blank);
    let order = hand_over::order(runner, post, step, directory).map_err(Obstacle::Later)?;
    if step.makes_terms && order.is_none() {
        for term in &composed.composed.new_terms {
            let taxonomy = runner.client.taxonomy(&term.taxonomy).await?;
            let operation = Operation { kind: Kind::Term, term: Some(term.clone()), ..blank.clone() };
            writes.push((operation, Write::Term { taxonomy, term: term.clone() }));
        }
    }
    if let Some(post) = post
        .filter(|_| writes.is_empty() && step.is_public(history.binding()) && step.kind != Kind::Unpublish)
    {
        let attachments = verify::media::attachments(post, &runner.journal.world(), directory);
        writes.extend(attachments.into_iter().map(|attachment| attach(attachment, &blank)));
    }
    if writes.is_empty() {
        writes.extend(descriptions.into_iter().map(|description| describing(description, &blank)));
    }
    if writes.is_empty() {
        writes.push(post_write(runner, composed, Operation { order, ..blank }).await?);
    } else {
        let makers = makers.get_or_insert_with(|| Makers::of(&runner.journal.world(), &[]));
        writes = makers.claim(writes).map_err(Obstacle::Later)?;
    }
    writes.into_iter().map(|(operation, write)| intent(runner, step, operation, write)).collect()
}

fn uploads(runner: &Runner, composed: &ComposedStep, blank: &Operation) -> Vec<(Operation, Write)> {
    let ComposedStep { step, texts, .. } = composed;
    let Some(binding) = runner.journal.ledger().binding(&step.post) else { return Vec::new() };
    let uploads = step.uploads.iter().map(|asset| {
        let file =
            UploadedFile { path: asset.path.clone(), hash: asset.hash.clone(), zipped: asset.is_refused };
        let texts = texts.as_ref().map(|texts| texts.for_upload(&asset.hash)).unwrap_or_default();
        let (upload, marks) = (Some(file.clone()), media_texts::marks(&texts));
        let operation = Operation { kind: Kind::Upload, upload, texts: marks, ..blank.clone() };
        let source = Arc::clone(&runner.journal.snapshot().files);
        (operation, Write::Upload { file, source, post: binding.remote_id, texts })
    });
    uploads.collect()
}

fn attach(Attachment { file, item, shown_with }: Attachment, blank: &Operation) -> (Operation, Write) {
    let sent = verify::media::attached_marks(shown_with);
    let operation =
        Operation { kind: Kind::Attach, remote_id: Some(item), media: Some(file), sent, ..blank.clone() };
    (operation, Write::Attach { item, shown_with })
}

fn describing(Description { item, file, texts }: Description, blank: &Operation) -> (Operation, Write) {
    let (remote_id, marks) = (Some(item), media_texts::marks(&texts));
    let operation = Operation { kind: Kind::Attach, remote_id, media: file, texts: marks, ..blank.clone() };
    (operation, Write::Describe { item, texts })
}

async fn post_write(
    runner: &Runner<'_>,
    composed: ComposedStep<'_>,
    blank: Operation,
) -> Result<(Operation, Write), Obstacle> {
    let ComposedStep {
        step,
        post,
        composed: Composed { mut values, mut file, links, bound_terms: terms, .. },
        marks,
        merged: Merged { theirs, ours },
        ..
    } = composed;
    let binding = runner.journal.ledger().binding(&step.post);
    if step.kind == Kind::Create {
        // Sending an empty list would also take away the default category.
        values.retain(|field, _| field.is_html() || marks.get(field).is_set());
        let meta = post.into_iter().flat_map(wanted::fields_of).filter(Field::is_meta);
        meta.for_each(|field| file.set(&field, Mark::Unsent));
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
    let operation = Operation { remote_id: id, file, links, terms, sent, theirs, ours, ..blank };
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
    // Even a moment in public would set off feeds and newsletters.
    let goes_live = runner.journal.world().post(&step.post).filter(|_| operation.kind == Kind::Publish);
    let not_after = step.not_after.or(goes_live.and_then(|post| post.expires));
    Ok(Intent { operation, payload: write, not_before, not_after })
}

impl From<Problem> for Obstacle {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}
