//! Compares rows with their records: drift becomes a hold, and a hold whose cause is gone ends.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::media;
use super::runner::Runner;
use crate::io::journal::Journal;
use crate::io::wordpress::{ById, PAGE_SIZE, READS_AT_ONCE};
use crate::jobs::look_up::{self, by_type};
use crate::model::config::Release;
use crate::model::content::Post;
use crate::model::fields::{Field, Fields, Status};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Binding, Evidence, Operation, Reason};
use crate::model::plan::wanted;
use crate::model::site::{Directory, Row};
use crate::model::verify::addresses::Moves;
use crate::model::verify::drift::{ChangedRow, Ruling, TermNames};
use crate::model::verify::identity::Identity;
use crate::model::verify::{self, compare, keeping};
use crate::support::problem::Result;
use crate::support::text::count;

/// Only so many bodies are in memory at once.
const ROWS_AT_ONCE: usize = PAGE_SIZE * READS_AT_ONCE * 2;

#[derive(Default)]
pub struct Reviewer {
    /// The posts to review, each with the fields that a write would touch.
    suspects: BTreeMap<PostId, Fields>,
}

type Suspect<'a> = (&'a PostId, &'a Fields);

impl Reviewer {
    pub fn suspect(&mut self, post: PostId, writing: Fields) {
        self.suspects.entry(post).or_default().extend(writing);
    }

    /// The cause of a hold may be gone by now. And some rows must be verified before anything is written.
    pub fn suspect_held_posts(&mut self, runner: &Runner) {
        let world = runner.journal.world();
        for (post, history) in world.ledger.sound_histories() {
            if world.post(post).is_some_and(|file| world.needs_second_look(post) || world.needs_review(file))
                || world.may_have_been_switched(post)
            {
                self.suspect(post.clone(), history.drifted_fields());
            }
        }
    }

    /// Every post that has a file, and no write under way.
    pub fn suspect_every_post(&mut self, runner: &Runner) {
        let world = runner.journal.world();
        for Post { id, .. } in world.posts() {
            let history = world.ledger.history(id);
            if !history.has_open_operation() && world.ledger.damage(id).is_none() {
                self.suspect(id.clone(), history.drifted_fields());
            }
        }
        runner.doing(&format!("comparing {}", count(self.suspects.len(), "post")));
    }

    /// A page's permalink holds its ancestors' slugs, so a write that moves a page moves those below it.
    pub fn suspect_descendants(&mut self, runner: &Runner, applied: &Operation) {
        let moves = applied.sent.has(&Field::Slug) || applied.sent.has(&Field::Parent);
        if !applied.kind.updates_post() || applied.about.post_type == "post" || !moves {
            return;
        }
        let world = runner.journal.world();
        let is_descendant = |post: &&Post| {
            let mut ancestors = successors(post.parent.as_ref(), |id| world.post(id)?.parent.as_ref());
            ancestors.any(|id| *id == applied.post)
        };
        world.posts().filter(is_descendant).for_each(|post| self.suspect(post.id.clone(), Fields::new()));
    }

    pub async fn review(&mut self, runner: &mut Runner<'_>, directory: &mut Directory) -> Result<()> {
        let suspects = std::mem::take(&mut self.suspects);
        let ledger = runner.journal.ledger();
        let typed: Vec<_> = suspects
            .iter()
            .filter_map(|it| Some((it, ledger.binding(it.0)?.about.post_type.clone())))
            .collect();
        let mut done = 0;
        for (post_type, group) in by_type(&typed, |(_, post_type)| post_type) {
            let group = Vec::from_iter(group.into_iter().map(|(suspect, _)| *suspect));
            runner.client.account().await?;
            let checked = runner.client.check_type(post_type).await;
            if runner.or_set_aside(checked, group.iter().map(|(post, _)| *post))?.is_some() {
                for chunk in group.chunks(ROWS_AT_ONCE) {
                    review_rows(runner, directory, post_type, chunk).await?;
                    done += chunk.len();
                    if typed.len() > ROWS_AT_ONCE {
                        runner.count(done, typed.len());
                    }
                }
            }
        }
        Ok(())
    }
}

async fn review_rows(
    runner: &mut Runner<'_>,
    directory: &mut Directory,
    post_type: &str,
    posts: &[Suspect<'_>],
) -> Result<()> {
    let content = runner.journal.content();
    let assets = posts.iter().filter_map(|(post, _)| content.posts.get(*post)).flat_map(Post::assets);
    let hashes =
        Vec::from_iter(assets.map(|it| &*it.hash).filter(|hash| !directory.media.contains_key(*hash)));
    let (rows, sightings) = tokio::join!(
        read_bound(runner, post_type, posts),
        media::read(&runner.client, runner.journal.ledger(), &hashes)
    );
    let mut rows = rows?;
    // A post's text can be reviewed on a site whose media cannot be read.
    media::take_in(sightings.unwrap_or_default(), &mut runner.journal, directory);
    let linked = content.posts.values().flat_map(Post::links).collect();
    let ids = posts.iter().filter_map(|(post, _)| Some(runner.journal.ledger().binding(post)?.remote_id));
    let (mut seen, mut changed) = (BTreeSet::new(), Vec::new());
    let shared = BTreeSet::from_iter(ids.filter(|&id| !seen.insert(id)));
    for &(post, writing) in posts {
        let Some(binding) = runner.journal.ledger().binding(post) else { continue };
        // After a restore, two posts can be bound to one id, and each needs the row.
        let row = match shared.contains(&binding.remote_id) {
            true => rows.get(&binding.remote_id).cloned().transpose(),
            false => rows.remove(&binding.remote_id).transpose(),
        };
        let Some(row) = runner.or_set_aside(row, [post])? else { continue };
        let Some(mut row) = own_row(&mut runner.journal, post, row) else { continue };
        note_plugins_work(runner, post, &mut row);
        let history = runner.journal.ledger().history(post);
        let Some(binding) = history.binding() else { continue };
        let fields = compare::drifted(binding, history.accepted(), writing, &row.marks);
        changed.push(ChangedRow { post: post.clone(), row, fields });
    }
    forgive_the_sites_own_changes(runner, directory, &mut changed).await?;
    changed.iter_mut().for_each(|found| update_binding(runner, found, &linked));
    let drifted = changed.iter().filter(|it| !it.fields.is_empty());
    let wants: Vec<_> = drifted.filter_map(|it| Some((content.posts.get(&it.post)?, &it.fields))).collect();
    let names = async {
        look_up::names(directory, &runner.client, runner.journal.ledger(), &wants).await?;
        term_names(runner, &changed).await
    };
    let names = names.await;
    let has_terms = |it: &ChangedRow| it.fields.iter().any(|field| field.taxonomy().is_some());
    let with_terms = changed.iter().filter(|it| has_terms(it)).map(|it| &it.post);
    // The drift goes on record even so, or every run would record the same write only to find it again.
    let names = runner.or_set_aside(names, with_terms)?.unwrap_or_else(|| {
        let ids = term_ids(runner, &changed).into_iter();
        ids.flat_map(|((field, _), ids)| {
            ids.into_iter().map(|id| ((field.clone(), id), format!("(term {id})")))
        })
        .collect()
    });
    let seen = changed.iter().map(|it| (&it.post, it.row.marks.only(&it.fields)));
    let mut saves = look_up::saves(&runner.client, runner.journal.ledger(), seen).await;
    for found in &changed {
        let Ruling { agreement, drift } = match found.fields.is_empty() {
            true => Ruling::default(),
            false => found.rule(&runner.journal.world(), &runner.composer(directory).await?, &names),
        };
        let journal = &mut runner.journal;
        agreement
            .into_iter()
            .for_each(|(binding, detail)| journal.note_observation(&found.post, binding, None, detail));
        let drift = drift.map(|it| Evidence { saves: saves.remove(&found.post).unwrap_or_default(), ..it });
        set_finding(journal, &found.post, Reason::Drift, drift);
        let lacks_password =
            content.posts.get(&found.post).is_some_and(wanted::needs_password) && !found.row.has_password;
        set_finding(
            journal,
            &found.post,
            Reason::Unprotected,
            lacks_password.then(|| Evidence::new(Reason::Unprotected)),
        );
    }
    Ok(())
}

fn set_finding(journal: &mut Journal, post: &PostId, reason: Reason, evidence: Option<Evidence>) {
    match evidence {
        Some(evidence) => journal.note_finding(post, evidence),
        None => journal.end_finding(post, reason),
    }
}

/// The row, if it is there and is the post's. Nothing of a stranger's row is recorded but its id.
fn own_row(journal: &mut Journal, post: &PostId, row: Option<Row>) -> Option<Row> {
    let lost = match &row {
        None => Some(Reason::Deleted),
        Some(row) => Identity::of(journal.ledger(), post).is_foreign(row).then_some(Reason::Foreign),
    };
    lost.iter().for_each(|_| journal.end_finding(post, Reason::Drift));
    for reason in [Reason::Deleted, Reason::Foreign] {
        set_finding(journal, post, reason, lost.filter(|&lost| lost == reason).map(Evidence::new));
    }
    row.filter(|_| lost.is_none())
}

/// Records what the plugin has done, or will not do, so that none of it passes for an editor's work.
fn note_plugins_work(runner: &mut Runner, post: &PostId, row: &mut Row) {
    let (binding, now) = (runner.journal.ledger().binding(post), runner.clock.now());
    if binding.is_some_and(|binding| keeping::was_never_released(binding, row, now)) {
        row.marks.set(&Field::Status, Status::Future.into());
    }
    while let Some(turn) = keeping::next_turn(runner.journal.ledger().history(post), row) {
        runner.summary.done.extend(turn.in_place_of.map(|kind| (post.clone(), kind)));
        runner.journal.note_observation(post, turn.binding, None, turn.detail.to_owned());
    }
}

async fn forgive_the_sites_own_changes(
    runner: &mut Runner<'_>,
    directory: &mut Directory,
    changed: &mut [ChangedRow],
) -> Result<()> {
    if changed.iter().all(|it| it.fields.is_empty()) {
        return Ok(());
    }
    let ledger = runner.journal.ledger();
    let had_no_category = |it: &&ChangedRow| {
        let stored = ledger.binding(&it.post).map(|binding| binding.stored.get(&Field::Categories));
        it.fields.contains(&Field::Categories) && stored.is_some_and(|mark| mark.ids().next().is_none())
    };
    let rows = changed.iter().filter(had_no_category).map(|it| &it.row);
    look_up::default_categories(directory, &runner.client, ledger, rows).await?;
    let moves = Moves::of(ledger, &runner.journal.site().url);
    for found in changed {
        if let Some((binding, detail)) = found.take_harmless(&runner.journal.world(), directory, &moves) {
            let binding = Binding { link: found.link(&binding), ..binding };
            runner.journal.note_observation(&found.post, binding, None, detail);
        }
    }
    Ok(())
}

/// Records what has changed about a row beside its fields: its address, its password and its images.
fn update_binding(runner: &mut Runner, found: &mut ChangedRow, linked: &BTreeSet<&PostId>) {
    let (world, post) = (runner.journal.world(), &found.post);
    let history = world.ledger.history(post);
    // An observation would end the hold on an altered write.
    let is_at_rest = !history.has_open_operation() && history.altered().is_none();
    let Some((file, binding)) = world.post(post).zip(history.binding()).filter(|_| is_at_rest) else {
        return;
    };
    let (link, has_password) = (found.link(binding), found.row.has_password);
    let (binding, detail) = match verify::media::mended(file, &found.row, history, world.ledger) {
        Some((mended, path)) => {
            let detail = format!("the site no longer has {path} where the post shows it");
            found.fields.retain(|field| {
                !mended.is_unsent(field) || mended.stored.get(field) != found.row.marks.get(field)
            });
            runner.summary.to_mend.insert(post.clone(), detail.clone());
            (mended, detail)
        }
        None if let Some(binding) = crate::model::plan::seo::within_reach(history, &found.row) => {
            let detail = "the site now gives access to its SEO fields".to_owned();
            runner.summary.to_mend.insert(post.clone(), detail.clone());
            (binding, detail)
        }
        None if binding.is_from_elsewhere(world.site.url.as_str()) => {
            (binding.clone(), format!("it is at {}", world.site.url))
        }
        None if link != binding.link && linked.contains(post) => {
            (binding.clone(), "its permalink has changed".to_owned())
        }
        None if file.is_protected && has_password != binding.has_password => {
            (binding.clone(), format!("it has {} password", if has_password { "a" } else { "no" }))
        }
        None => return,
    };
    runner.journal.note_observation(post, Binding { link, has_password, ..binding }, None, detail);
}

async fn read_bound(runner: &Runner<'_>, post_type: &str, posts: &[Suspect<'_>]) -> Result<ById<Row>> {
    let read_page = async |page: &[Suspect]| {
        let bound = || {
            page.iter().filter_map(|(post, writing)| Some((runner.journal.ledger().binding(post)?, *writing)))
        };
        let mut fields: Fields =
            bound().flat_map(|(binding, writing)| &binding.watched() | writing).collect();
        // The plugin may have made a draft of a live post, and more is watched on a draft.
        if runner.journal.site().release == Release::Wordpress {
            fields.extend([Field::Author, Field::Excerpt, Field::Image]);
        }
        runner
            .client
            .posts_by_id(post_type, &Vec::from_iter(bound().map(|(it, _)| it.remote_id)), &fields)
            .await
    };
    let pages = stream::iter(posts.chunks(PAGE_SIZE)).map(read_page).buffered(READS_AT_ONCE);
    Ok(pages.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
}

/// The terms that these rows had or have, by field and taxonomy.
fn term_ids<'c>(
    runner: &Runner<'_>,
    changed: &'c [ChangedRow],
) -> BTreeMap<(&'c Field, &'c str), BTreeSet<RowId>> {
    let mut ids: BTreeMap<_, BTreeSet<RowId>> = BTreeMap::new();
    for ChangedRow { post, row, fields } in changed {
        let Some(binding) = runner.journal.ledger().binding(post) else { continue };
        let on_site = fields.iter().filter(|field| !row.value(field).is_null());
        for (field, taxonomy) in on_site.filter_map(|field| Some((field, field.taxonomy()?))) {
            let both = [&binding.stored, &row.marks].into_iter().flat_map(|marks| marks.get(field).ids());
            ids.entry((field, taxonomy)).or_default().extend(both);
        }
    }
    ids
}

/// Their names, for the evidence.
async fn term_names(runner: &Runner<'_>, changed: &[ChangedRow]) -> Result<TermNames> {
    let (client, mut names) = (&runner.client, TermNames::new());
    for ((field, taxonomy), ids) in term_ids(runner, changed).into_iter().filter(|(_, ids)| !ids.is_empty()) {
        let terms = client.terms_by_id(&client.taxonomy(taxonomy).await?, &Vec::from_iter(ids)).await?;
        names.extend(terms.into_iter().map(|term| ((field.clone(), term.id), term.name)));
    }
    Ok(names)
}
