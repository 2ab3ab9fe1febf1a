//! Compares rows with their records: drift becomes a hold, and a hold whose cause is gone ends.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::runner::Runner;
use crate::io::journal::Journal;
use crate::io::wordpress::{ById, PAGE_SIZE, READS_AT_ONCE};
use crate::jobs::look_up::{self, by_type};
use crate::model::content::Post;
use crate::model::fields::{Field, Fields};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Binding, Evidence, Operation, Reason};
use crate::model::site::{Directory, Row};
use crate::model::verify::compare;
use crate::model::verify::drift::{ChangedRow, Ruling, TermNames};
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

    /// The cause of a hold may be gone by now.
    pub fn suspect_held_posts(&mut self, runner: &Runner) {
        let world = runner.journal.world();
        for (post, history) in world.ledger.sound_histories() {
            if history.is_held_by_site() && world.post(post).is_some() {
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
        runner.say(&format!("comparing {}", count(self.suspects.len(), "post")));
    }

    /// A page's permalink holds its ancestors' slugs, so a write that moves a page moves those below it.
    pub fn suspect_descendants(&mut self, runner: &Runner, applied: &Operation) {
        let moves = applied.sent.has(&Field::Slug) || applied.sent.has(&Field::Parent);
        if applied.kind.inserts() || applied.about.post_type == "post" || !moves {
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
        for (post_type, group) in by_type(&typed, |(_, post_type)| post_type) {
            let group = Vec::from_iter(group.into_iter().map(|(suspect, _)| *suspect));
            runner.client.account().await?;
            let checked = runner.client.check_type(post_type).await;
            if runner.or_set_aside(checked, group.iter().map(|(post, _)| *post))?.is_some() {
                for chunk in group.chunks(ROWS_AT_ONCE) {
                    review_rows(runner, directory, post_type, chunk).await?;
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
    let mut rows = read_bound(runner, post_type, posts).await?;
    let (content, Runner { journal, summary, .. }) = (runner.journal.content(), &mut *runner);
    let linked = content.posts.values().flat_map(Post::links).collect();
    let mut changed = Vec::new();
    for &(post, writing) in posts {
        let history = journal.ledger().history(post);
        let Some(binding) = history.binding() else { continue };
        let Some(row) = rows.remove(&binding.remote_id) else {
            journal.end_finding(post, Reason::Drift);
            journal.note_finding(post, Evidence::new(Reason::Deleted));
            continue;
        };
        let row = match row {
            Ok(row) => row,
            Err(problem) => {
                summary.problems.insert(post.clone(), problem);
                continue;
            }
        };
        let fields = compare::drifted(binding, history.accepted(), writing, &row.marks);
        journal.end_finding(post, Reason::Deleted);
        if fields.is_empty() {
            journal.end_finding(post, Reason::Drift);
            follow_permalink(journal, post, row, &linked);
        } else {
            changed.push(ChangedRow { post: post.clone(), row, fields });
        }
    }
    let wants: Vec<_> =
        changed.iter().filter_map(|it| Some((content.posts.get(&it.post)?, &it.fields))).collect();
    let names = async {
        look_up::names(directory, &runner.client, runner.journal.ledger(), &wants).await?;
        term_names(runner, &changed).await
    };
    let names = names.await;
    let has_terms = |it: &ChangedRow| it.fields.iter().any(|field| field.taxonomy().is_some());
    let with_terms = changed.iter().filter(|it| has_terms(it)).map(|it| &it.post);
    let names = runner.or_set_aside(names, with_terms)?.unwrap_or_else(|| {
        changed.retain(|it| !has_terms(it));
        TermNames::new()
    });
    for found in &changed {
        let Ruling { agreement, drift } =
            found.rule(&runner.journal.world(), &runner.composer(directory).await?, &names);
        if let Some((binding, detail)) = agreement {
            runner.journal.note_observation(&found.post, binding, None, detail);
        }
        drift.into_iter().for_each(|evidence| runner.journal.note_finding(&found.post, evidence));
    }
    Ok(())
}

/// A permalink can change with no write to its post, and the posts that link to it must follow.
fn follow_permalink(journal: &mut Journal, post: &PostId, row: Row, linked: &BTreeSet<&PostId>) {
    let history = journal.ledger().history(post);
    let Some(binding) = history.binding().filter(|binding| binding.link != row.link) else { return };
    if linked.contains(post) && !history.has_open_operation() && !history.is_held_by_site() {
        let binding = Binding { link: row.link, ..binding.clone() };
        journal.note_observation(post, binding, None, "its permalink has changed".to_owned());
    }
}

async fn read_bound(runner: &Runner<'_>, post_type: &str, posts: &[Suspect<'_>]) -> Result<ById<Row>> {
    let read_page = async |page: &[Suspect]| {
        let bound = || {
            page.iter().filter_map(|(post, writing)| Some((runner.journal.ledger().binding(post)?, *writing)))
        };
        let fields = bound().flat_map(|(binding, writing)| &binding.watched() | writing).collect();
        runner
            .client
            .posts_by_id(post_type, &Vec::from_iter(bound().map(|(it, _)| it.remote_id)), &fields)
            .await
    };
    let pages = stream::iter(posts.chunks(PAGE_SIZE)).map(read_page).buffered(READS_AT_ONCE);
    Ok(pages.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
}

/// The names of the terms that these rows had or have, for the evidence.
async fn term_names(runner: &Runner<'_>, changed: &[ChangedRow]) -> Result<TermNames> {
    let mut ids: BTreeMap<(&Field, &str), BTreeSet<RowId>> = BTreeMap::new();
    for ChangedRow { post, row, fields } in changed {
        let Some(binding) = runner.journal.ledger().binding(post) else { continue };
        let on_site = fields.iter().filter(|field| !row.value(field).is_null());
        for (field, taxonomy) in on_site.filter_map(|field| Some((field, field.taxonomy()?))) {
            let both = [&binding.stored, &row.marks].into_iter().flat_map(|marks| marks.get(field).ids());
            ids.entry((field, taxonomy)).or_default().extend(both);
        }
    }
    let (client, mut names) = (&runner.client, TermNames::new());
    for ((field, taxonomy), ids) in ids.into_iter().filter(|(_, ids)| !ids.is_empty()) {
        let terms = client.terms_by_id(&client.taxonomy(taxonomy).await?, &Vec::from_iter(ids)).await?;
        names.extend(terms.into_iter().map(|term| ((field.clone(), term.id), term.name)));
    }
    Ok(names)
}
