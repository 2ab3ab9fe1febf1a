//! Every read that a wave needs before it is recorded, made at once.

use std::collections::{BTreeMap, BTreeSet};

use super::keys::PluginKeys;
use super::runner::{Leads, Runner};
use super::{autosaves, bodies, media, shadows, slugs};
use crate::io::wordpress::Client;
use crate::jobs::look_up::{self, by_type};
use crate::model::content::Post;
use crate::model::fields::{Field, Fields};
use crate::model::ids::PostId;
use crate::model::ledger::{Kind, Ledger, Operation};
use crate::model::plan::{Step, World};
use crate::model::site::Directory;
use crate::model::verify;
use crate::support::problem::{ProblemKind, Result};

/// What has been read since the tip was fetched, and need not be read again.
#[derive(Default)]
pub struct Survey {
    /// The posts whose rows have been seen to be ours, or have been handed over for review.
    verified: BTreeSet<PostId>,
    /// The posts whose media items have been handed over for review.
    media_reviewed: BTreeSet<PostId>,
    /// The posts whose autosaves have been read, or that are too new to have any.
    autosaves_read: BTreeSet<PostId>,
    /// The posts whose slug a row of the rival type has, and whose address is still to be compared.
    may_be_shadowed: BTreeSet<PostId>,
}

#[derive(Default)]
pub struct Surveyed {
    /// The posts whose steps no longer stand, since they are now held or set aside, or lack an upload.
    pub outdated: BTreeSet<PostId>,
    /// The rows that the steps rest on, and that are not as recorded. Review them, and plan again.
    pub leads: Leads,
}

impl Survey {
    pub fn note_applied(&mut self, operation: &Operation) {
        if operation.kind.writes_post() {
            self.verified.insert(operation.post.clone());
            self.autosaves_read.insert(operation.post.clone());
        }
    }

    /// Whether the post's next survey must see the drafts of all other posts.
    pub fn may_be_shadowed(&self, post: &PostId) -> bool {
        self.may_be_shadowed.contains(post)
    }

    /// These posts were left for a later wave, by which time an editor may have begun to type.
    pub fn postpone<'p>(&mut self, posts: impl Iterator<Item = &'p PostId>) {
        posts.for_each(|post| _ = self.autosaves_read.remove(post));
    }

    /// If one route fails, steps that need the same routes are tried together, and only those that fail again
    /// are set aside.
    pub async fn read(
        &mut self,
        runner: &mut Runner<'_>,
        directory: &mut Directory,
        keys: &mut PluginKeys,
        steps: &[Step],
    ) -> Result<Surveyed> {
        directory.bodies.clear();
        if steps.is_empty() {
            return Ok(Surveyed::default());
        }
        match self.read_together(runner, directory, keys, steps).await {
            Err(problem) if problem.kind == ProblemKind::OnePost => {}
            surveyed => return surveyed,
        }
        let (content, mut alike) = (runner.journal.content(), BTreeMap::<_, Vec<_>>::new());
        for step in steps {
            let post = content.posts.get(&step.post).filter(|_| !step.kind.takes_down());
            let routes = post.map(|post| Routes::of(post, step, runner.journal.ledger()));
            alike.entry(routes).or_default().push(step.clone());
        }
        let mut all = Surveyed::default();
        for steps in alike.into_values() {
            let surveyed = self.read_together(runner, directory, keys, &steps).await;
            let posts = steps.iter().map(|step| &step.post);
            match runner.or_set_aside(surveyed, posts.clone())? {
                Some(Surveyed { outdated, leads }) => {
                    all.outdated.extend(outdated);
                    all.leads.suspects.extend(leads.suspects);
                }
                None => all.outdated.extend(posts.cloned()),
            }
        }
        Ok(all)
    }

    async fn read_together(
        &mut self,
        runner: &mut Runner<'_>,
        directory: &mut Directory,
        keys: &mut PluginKeys,
        steps: &[Step],
    ) -> Result<Surveyed> {
        let (client, world, content) = (&*runner.client, runner.journal.world(), runner.journal.content());
        let ledger = world.ledger;
        let writing = steps.iter().filter(|step| !step.kind.takes_down() && step.uploads.is_empty());
        let filed: Vec<_> = writing.filter_map(|step| Some((content.posts.get(&step.post)?, step))).collect();
        // New terms are made beside the uploads.
        let with_uploads = steps.iter().filter(|step| step.makes_terms && !step.uploads.is_empty());
        let with_uploads = with_uploads.filter_map(|step| Some((content.posts.get(&step.post)?, step)));
        let wants = filed.iter().copied().chain(with_uploads).map(|(post, step)| (post, &step.fields));
        let wants = Vec::from_iter(wants);
        let needs_slug = |&&(post, step): &&(&Post, &Step)| {
            let is_undecided = self.may_be_shadowed.contains(&post.id) && step.kind != Kind::Create;
            is_undecided || verify::slugs::needs_proof(step, post, ledger.history(&post.id), &runner.attempts)
        };
        let claimants: Vec<_> = filed.iter().filter(needs_slug).map(|(post, _)| *post).collect();
        let showing = Vec::from_iter(filed.iter().copied().filter(|(_, step)| shows_references(step)));
        // An item of another page that cannot be read must not stop this one.
        let inherited = |post| verify::media::inherited_files(post, ledger).map(|file| &*file.hash);
        let hashes = showing.iter().flat_map(|&(post, _)| files_of(post, ledger).chain(inherited(post)));
        let hashes = Vec::from_iter(hashes.filter(|hash| !directory.media.contains_key(*hash)));
        let relied_on = filed.iter().flat_map(|&(post, step)| relied_on(post, step));
        // An upload is attached to its post's row, and is listed at once if that is a stranger's live post.
        let uploading = steps.iter().filter(|step| !step.uploads.is_empty()).map(|step| &step.post);
        let relied_on = relied_on.chain(uploading.clone());
        // A row with a write under way cannot be compared with its records, and so stays unverified.
        let is_at_rest = |id: &&PostId| !ledger.history(id).has_open_post_write();
        let unverified =
            BTreeSet::from_iter(relied_on.filter(|id| !self.verified.contains(*id)).filter(is_at_rest));
        let by_id = steps
            .iter()
            .filter(|step| step.kind.updates_post() && step.uploads.is_empty())
            .map(|step| &step.post);
        let by_id = Vec::from_iter(by_id.filter(|id| !self.autosaves_read.contains(*id)));
        let (account, guard, _, taken, shadows, learned, sightings, unlike, unsaved) = tokio::join!(
            client.account(),
            keys.prove_once(client),
            async { steps.len() > 1 && client.can_batch().await },
            slugs::find_taken(client, ledger, &claimants),
            shadows::find(client, ledger, &claimants),
            look_up::names(directory, client, ledger, &wants),
            media::read(client, ledger, &hashes),
            not_as_recorded(client, ledger, &unverified),
            autosaves::find(client, ledger, &by_id, world.now),
        );
        // Bad credentials make the other reads fail too, less clearly.
        account?;
        // The rows of a type that cannot be read stay unverified, and so must take no upload.
        for post in uploading.filter_map(|id| content.posts.get(id)) {
            client.check_type(&post.post_type).await?;
        }
        directory.bodies.extend(bodies::read(client, ledger, steps).await?);
        let ((), (), shadows, mut leads) = (guard?, learned?, shadows?, unlike?);
        let (taken, sightings, mut unsaved) =
            (slugs::with_shared(taken?, shadows.shared), sightings?, unsaved?);
        self.note_rivals(&world, &claimants, shadows.undecided);
        self.verified.extend(unverified.into_iter().cloned());
        self.autosaves_read.extend(by_id.iter().map(|&id| id.clone()));

        // Only a write of text is worth delaying for an autosave that cannot be read.
        let writing_text = filed.iter().filter(|(_, step)| step.fields.iter().any(Field::is_html));
        let writing_text = BTreeSet::from_iter(writing_text.map(|(post, _)| &post.id));
        unsaved.retain(|post, work| work.is_ok() || writing_text.contains(post));

        let lost = BTreeSet::from_iter(
            sightings.iter().filter(|(_, it)| matches!(it, Ok(None))).map(|(hash, _)| hash.clone()),
        );
        let has_lost = |post: &Post| post.assets().any(|asset| lost.contains(&asset.hash));
        let lacking = showing.iter().map(|&(post, _)| post).filter(|post| has_lost(post));
        let held_for_text = writing_text.into_iter().filter(|post| unsaved.contains_key(*post));
        let posts = lacking.map(|post| &post.id).chain(held_for_text);
        let unread = Vec::from_iter(showing.iter().filter_map(|&(post, _)| {
            let problem = files_of(post, ledger).find_map(|hash| sightings.get(hash)?.as_ref().err())?;
            Some((&post.id, problem.clone()))
        }));
        let outdated =
            posts.chain(taken.keys()).chain(unread.iter().map(|(post, _)| *post)).cloned().collect();
        for (post, problem) in unread {
            runner.or_set_aside::<()>(Err(problem), [post])?;
        }
        media::take_in(sightings, &mut runner.journal, directory);
        slugs::note_taken(runner, &claimants, taken);
        autosaves::note(runner, &by_id, unsaved);

        // A lost item is mended in every post that shows it, and a moved one in each that is about to go live.
        let world = runner.journal.world();
        let has_moved =
            |post: &Post| post.assets().any(|it| world.ledger.dead_addresses(&it.hash).next().is_some());
        let going_live =
            showing.iter().filter(|(post, step)| !step.fields.contains(&Field::Content) && has_moved(post));
        let others = world.posts().take_while(|_| !lost.is_empty()).filter(|post| has_lost(post));
        for Post { id, .. } in going_live.map(|&(post, _)| post).chain(others) {
            let history = world.ledger.history(id);
            if history.binding().is_some()
                && !history.has_open_operation()
                && self.media_reviewed.insert(id.clone())
            {
                leads.suspect(id, Fields::new());
            }
        }
        Ok(Surveyed { outdated, leads })
    }

    /// A post and a page of this repository may also get their drafts in one wave, and so miss each other.
    fn note_rivals(&mut self, world: &World, claimants: &[&Post], undecided: BTreeSet<PostId>) {
        let pages =
            world.posts().take_while(|_| !claimants.is_empty()).filter(|post| post.post_type == "page");
        let pages = BTreeSet::from_iter(pages.map(|page| &page.slug));
        for post in claimants {
            let is_new = world.ledger.binding(&post.id).is_none();
            if undecided.contains(&post.id)
                || (is_new && post.post_type == "post" && pages.contains(&post.slug))
            {
                self.may_be_shadowed.insert(post.id.clone());
            } else {
                self.may_be_shadowed.remove(&post.id);
            }
        }
    }
}

/// What decides the routes that a step's reads use.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Routes<'a> {
    post_type: &'a str,
    taxonomies: Vec<&'a String>,
    reads_media: bool,
    reads_other_posts: bool,
}

impl<'a> Routes<'a> {
    fn of(post: &'a Post, step: &Step, ledger: &Ledger) -> Self {
        Self {
            post_type: &post.post_type,
            taxonomies: post
                .terms
                .keys()
                .filter(|it| step.fields.contains(&Field::of_taxonomy(it)))
                .collect(),
            reads_media: shows_references(step) && post.assets().any(|it| ledger.media(&it.hash).is_some()),
            reads_other_posts: post.links().next().is_some() || post.parent.is_some(),
        }
    }
}

/// Whether a step sends the post's images and links, or shows them to visitors for the first time.
fn shows_references(step: &Step) -> bool {
    matches!(step.kind, Kind::Publish | Kind::Schedule)
        || [Field::Content, Field::Image].iter().any(|field| step.fields.contains(field))
}

/// The hashes of the files that a post shows, or has shown.
fn files_of<'a>(post: &'a Post, ledger: &'a Ledger) -> impl Iterator<Item = &'a str> {
    let dropped = verify::media::dropped_files(post, ledger);
    post.assets().map(|asset| &*asset.hash).chain(dropped.map(|file| &*file.hash))
}

/// The other posts whose addresses a step gives away.
fn relied_on<'a>(post: &'a Post, step: &'a Step) -> impl Iterator<Item = &'a PostId> {
    let links = post.links().filter(|id| shows_references(step) && !step.unlinked.contains(*id));
    let sends_parent =
        step.fields.contains(&Field::Parent) || matches!(step.kind, Kind::Publish | Kind::Schedule);
    links.chain(post.parent.iter().filter(move |_| sends_parent))
}

/// A first look, without bodies, for rows that are gone or have another slug, title, status or address.
async fn not_as_recorded(client: &Client, ledger: &Ledger, posts: &BTreeSet<&PostId>) -> Result<Leads> {
    let (fields, mut leads) = (Fields::from([Field::Slug, Field::Title, Field::Status]), Leads::default());
    let bound = posts.iter().filter_map(|&post| Some((post, ledger.binding(post)?)));
    for (post_type, bound) in by_type(bound, |(_, binding)| &binding.about.post_type) {
        if client.why_unsupported(post_type, &[]).await?.is_some() {
            continue;
        }
        let rows = client
            .posts_by_id(post_type, &Vec::from_iter(bound.iter().map(|(_, it)| it.remote_id)), &fields)
            .await?;
        for (post, binding) in bound {
            let is_as_recorded =
                rows.get(&binding.remote_id).and_then(|row| row.as_ref().ok()).is_some_and(|row| {
                    let is_stamped_alike = row.origin.is_none() || row.stamp() == binding.origin;
                    row.marks == binding.stored.only(&fields) && row.link == binding.link && is_stamped_alike
                });
            if !is_as_recorded {
                leads.suspect(post, Fields::new());
            }
        }
    }
    Ok(leads)
}
