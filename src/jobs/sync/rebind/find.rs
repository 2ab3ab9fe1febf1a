//! Reads where each bound post is on the site now.

use std::collections::{BTreeMap, BTreeSet};

use crate::io::wordpress::{PAGE_SIZE, READS_AT_ONCE};
use crate::jobs::look_up::by_type;
use crate::jobs::sync::Sources;
use crate::model::fields::{Field, Fields};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Binding, watched};
use crate::model::plan::{World, wanted};
use crate::model::site::{Row, slug};
use crate::model::verify::identity::{Identity, RowIndex};
use crate::model::verify::relocate::{ENOUGH_SHARED, Seeker, Whereabouts, relocate};
use crate::support::problem::{Problem, ProblemKind, Result};
use crate::support::text::{count, shell_word};

pub struct Found<'a> {
    pub post: &'a PostId,
    pub binding: &'a Binding,
    pub place: Place,
}

pub enum Place {
    Kept(Row),
    Moved(Row),
    /// Its id names nothing.
    Gone,
    /// Its id names another post.
    Usurped,
}

impl Found<'_> {
    pub fn kept_row(&self) -> Option<&Row> {
        if let Place::Kept(row) = &self.place { Some(row) } else { None }
    }
}

type Bound<'a> = (&'a PostId, &'a Binding);

/// A post whose place is in any doubt is left out, with a problem.
pub async fn all<'a>(sources: &Sources<'a>, problems: &mut Vec<Problem>) -> Result<Vec<Found<'a>>> {
    let (ledger, mut found) = (sources.world.ledger, Vec::new());
    let bound = ledger.histories().filter_map(|(post, history)| Some((post, history.binding()?)));
    for (post_type, bound) in by_type(bound, |(_, binding)| &binding.about.post_type) {
        sources.doing(&format!("looking for {}", count(bound.len(), post_type)));
        match of_type(sources, post_type, &bound, problems).await {
            Err(problem) if problem.kind == ProblemKind::OnePost => problems.push(problem),
            of_type => found.extend(of_type?),
        }
    }
    // A decision takes no effect while a write is open.
    let unsettled = found.extract_if(.., |it| ledger.history(it.post).has_open_operation());
    problems.extend(unsettled.map(|it| {
        Problem::new(format!("`{}` has a write whose outcome is not known yet", it.post))
            .hint("run `slotpress reconcile` and `git pull`, then this again")
    }));
    Ok(found)
}

async fn of_type<'a>(
    sources: &Sources<'a>,
    post_type: &str,
    bound: &[Bound<'a>],
    problems: &mut Vec<Problem>,
) -> Result<Vec<Found<'a>>> {
    let (world, client) = (sources.world, sources.client);
    client.check_type(post_type).await?;
    let filed = bound.iter().filter_map(|(post, _)| world.post(post));
    let filed = filed.flat_map(|post| watched(&wanted::file_marks(post, Some(world.now), world.ledger)));
    let fields: Fields = bound.iter().flat_map(|(_, binding)| binding.watched()).chain(filed).collect();
    let (mut found, mut missing, mut owned) = (Vec::new(), Vec::new(), BTreeSet::new());
    for chunk in bound.chunks(PAGE_SIZE * READS_AT_ONCE) {
        let ids = Vec::from_iter(chunk.iter().map(|(_, binding)| binding.remote_id));
        let rows = client.posts_by_id(post_type, &ids, &fields).await?;
        for &(post, binding) in chunk {
            match rows.get(&binding.remote_id) {
                None => missing.push(Found { post, binding, place: Place::Gone }),
                Some(Ok(row)) if Identity::of(world.ledger, post).is_foreign(row) => {
                    missing.push(Found { post, binding, place: Place::Usurped })
                }
                Some(Ok(row)) => found.push(Found { post, binding, place: Place::Kept(row.clone()) }),
                Some(Err(unread)) => {
                    owned.insert(binding.remote_id);
                    problems.push(unread.clone());
                }
            }
        }
    }
    // On a clone, the id may have gone to a post that merely has the same title.
    let is_doubtful = |it: &mut Found| match &it.place {
        Place::Kept(row) if slug::untrashed(row.slug()) != it.binding.stored.slug() => {
            identity(&world, it.post).shared_with(row) < ENOUGH_SHARED
        }
        _ => false,
    };
    missing.extend(found.extract_if(.., is_doubtful));
    owned.extend(found.iter().map(|it| it.binding.remote_id));
    if !missing.is_empty() {
        found.extend(search(sources, post_type, missing, (&owned, &fields), problems).await?);
    }
    Ok(found)
}

/// Looks for these posts among the rows that are not `owned`.
async fn search<'a>(
    sources: &Sources<'a>,
    post_type: &str,
    missing: Vec<Found<'a>>,
    (owned, fields): (&BTreeSet<RowId>, &Fields),
    problems: &mut Vec<Problem>,
) -> Result<Vec<Found<'a>>> {
    let (world, client) = (sources.world, sources.client);
    let (listed, mut unread) = client
        .all_posts(
            post_type,
            &Fields::from([Field::Slug, Field::Title]),
            &Vec::from_iter(owned.iter().copied()),
        )
        .await?;
    let recorded = world.ledger.histories().filter_map(|(_, history)| history.binding());
    let old_slugs: BTreeMap<_, _> = recorded.map(|it| (it.remote_id, it.stored.slug())).collect();
    let seekers = Vec::from_iter(missing.iter().map(|it| Seeker {
        identity: identity(&world, it.post),
        parent: it.binding.stored.parent().and_then(|id| old_slugs.get(&id).copied()),
    }));
    let index = RowIndex::of(listed.rows.iter().filter(|row| !owned.contains(&row.id)));
    let alike = BTreeSet::from_iter(seekers.iter().flat_map(|it| index.like(&it.identity).into_keys()));
    let mut rows = BTreeMap::new();
    for (id, row) in client.posts_by_id(post_type, &Vec::from_iter(alike), fields).await? {
        match row {
            Ok(row) => drop(rows.insert(id, row)),
            Err(problem) => unread.push(problem),
        }
    }
    let kept = old_slugs.iter().filter(|(id, _)| owned.contains(id)).map(|(&id, &slug)| (id, slug));
    let slugs = listed.rows.iter().map(|row| (row.id, row.slug())).chain(kept).collect();
    let answers = relocate(&seekers, &Vec::from_iter(rows.values()), &slugs);
    let claimed = BTreeSet::from_iter(
        answers.iter().filter_map(|it| if let Whereabouts::At(id) = it { Some(*id) } else { None }),
    );
    let mut found = Vec::new();
    for (it, answer) in missing.into_iter().zip(answers) {
        let (own_id, is_kept) = (it.binding.remote_id, matches!(it.place, Place::Kept(_)));
        match (answer, unread.first()) {
            (Whereabouts::At(id), _) => {
                found.extend(rows.remove(&id).map(|row| Found { place: Place::Moved(row), ..it }))
            }
            (Whereabouts::Unsure(ids), _) => problems.push(unsure(it.post, &ids)),
            (Whereabouts::Nowhere, _) if is_kept && !claimed.contains(&own_id) => found.push(it),
            (Whereabouts::Nowhere, Some(problem)) => problems.push(Problem {
                cause: format!("`{}` may be a {post_type} that cannot be read: {}", it.post, problem.cause),
                ..problem.clone()
            }),
            (Whereabouts::Nowhere, None) if is_kept => found.push(Found { place: Place::Usurped, ..it }),
            (Whereabouts::Nowhere, None) => found.push(it),
        }
    }
    Ok(found)
}

/// The site that was cloned may be ahead of these records, so the file counts too.
fn identity(world: &World, post: &PostId) -> Identity {
    let filed = world.post(post).map(|post| wanted::file_marks(post, None, world.ledger)).unwrap_or_default();
    Identity::of(world.ledger, post).with(&filed.only(&[Field::Slug, Field::Title]))
}

fn unsure(post: &PostId, ids: &[RowId]) -> Problem {
    let ids = Vec::from_iter(ids.iter().map(RowId::to_string)).join(", ");
    Problem::new(format!("there is no telling which of these posts on the site is `{post}`: {ids}")).hint(format!(
        "trash the copies and run this again; or, after `slotpress reconcile`, choose with\n    slotpress resolve {} --adopt ID --reason TEXT",
        shell_word(post)
    ))
}
