//! `import --bind`: ties the files that are already here to the site's posts, by type and slug.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;

use super::lookup::Ids;
use super::{Filter, LeftOut, Sources};
use crate::io::wordpress::{ById, PAGE_SIZE, READS_AT_ONCE};
use crate::jobs::look_up::by_type;
use crate::model::content::Post;
use crate::model::fields::{Fields, Status};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Decision, watched};
use crate::model::plan::{self, wanted};
use crate::model::site::Row;
use crate::model::site::slug;
use crate::model::verify::Pair;
use crate::support::problem::{Problem, Result};
use crate::support::text::{count, shell_word};

#[derive(Debug, Default)]
pub struct Bound {
    /// Each lists the fields that differ.
    pub decisions: Vec<Decision>,
    pub left_out: LeftOut,
    /// The ids of the files whose slugs no post has.
    pub unmatched: Vec<PostId>,
    /// How many of the site's posts have no file.
    pub unfiled: usize,
    pub problems: Vec<Problem>,
}

/// A file, and the id of its post.
type Match<'a> = (&'a Post, RowId);

/// The rows that were read in place of a list, and with which fields.
struct ReadAhead {
    fields: Fields,
    rows: ById<Row>,
}

pub async fn bind(sources: &Sources<'_>, filter: &Filter) -> Result<Bound> {
    sources.check_ledger()?;
    let (mut ids, mut bound) = (Ids::new(sources).await?, Bound::default());
    let mut matches = BTreeMap::new();
    for (post_type, posts) in by_type(unbound_files(sources, filter, &mut bound)?, |post| &post.post_type) {
        if let Some(unsupported) = sources.client.why_unsupported(post_type, &[]).await? {
            bound.problems.push(unsupported);
            continue;
        }
        let mut ahead = ReadAhead { fields: compared_fields(&posts, sources, &ids), rows: ById::new() };
        let keep = |rows: Vec<Row>| ahead.rows.extend(rows.into_iter().map(|row| (row.id, Ok(row))));
        let list = match posts.len() > PAGE_SIZE {
            true => sources.read_ahead(post_type, filter, &ahead.fields, posts.len() * 2, keep).await,
            false => None,
        };
        let rows = sources.unbound(post_type, list, filter, &mut bound.left_out, &mut bound.problems).await?;
        matches.insert(post_type, (pair_up(sources, posts, &rows, &mut ids, &mut bound), ahead));
    }
    // Only now is every post known that a body may link to.
    for (post_type, (matches, mut ahead)) in matches {
        sources.doing(&format!("comparing {}", count(matches.len(), "file")));
        let mut done = 0;
        for chunk in matches.chunks(PAGE_SIZE * READS_AT_ONCE) {
            compare_all(sources, post_type, chunk, &mut ahead, &mut ids, &mut bound).await?;
            done += chunk.len();
            sources.count(done, matches.len());
        }
    }
    super::bind_terms_once(&mut bound.decisions);
    Ok(bound)
}

/// A post with an open write is left to the next run, which looks for it by more than its slug.
fn unbound_files<'a>(sources: &Sources<'a>, filter: &Filter, bound: &mut Bound) -> Result<Vec<&'a Post>> {
    let (world, head) = (sources.world, sources.repository.tree("HEAD")?);
    let is_free =
        |id: &PostId| world.ledger.binding(id).is_none() && !world.ledger.history(id).has_open_operation();
    let broken = world.content.broken.iter().filter(|(id, _)| is_free(id));
    bound.problems.extend(broken.flat_map(|(_, problems)| problems.clone()));
    let is_asked_for = |post: &Post| filter.types.is_empty() || filter.types.contains(&post.post_type);
    // A binding records the file's slot, which must not be another post's.
    let mut conflicts = plan::conflicts(&world);
    let mut sound = Vec::new();
    for post in world.posts().filter(|post| is_free(&post.id) && is_asked_for(post)) {
        match conflicts.remove(&post.id).or_else(|| sources.check_committed(&*head, post).err()) {
            Some(problem) => bound.problems.push(problem),
            None => sound.push(post),
        }
    }
    Ok(sound)
}

/// Parents go first, since pages that share a slug are told apart by them.
fn pair_up<'a>(
    sources: &Sources<'a>,
    mut posts: Vec<&'a Post>,
    rows: &[Row],
    ids: &mut Ids,
    bound: &mut Bound,
) -> Vec<Match<'a>> {
    let parent_of = |post: &&'a Post| sources.world.post(post.parent.as_ref()?);
    posts.sort_by_cached_key(|&post| std::iter::successors(Some(post), parent_of).count());
    let (mut by_slug, mut files_with_slug) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, usize>::new());
    for row in rows {
        let slugs = HashSet::from(slug::for_file(row, &posts[0].post_type));
        slugs.into_iter().for_each(|slug| by_slug.entry(slug).or_default().push(row));
    }
    posts.iter().for_each(|post| *files_with_slug.entry(&post.slug).or_default() += 1);
    let (mut matches, mut taken) = (Vec::new(), HashSet::new());
    for &post in &posts {
        let parent = post.parent.as_ref().and_then(|parent| ids.ledger.binding(parent));
        let parent = parent.map(|parent| parent.remote_id);
        let is_sibling = |row: &Row| row.marks.parent() == parent;
        let namesakes = by_slug.get(&post.slug).into_iter().flatten().copied();
        let possible = namesakes.filter(|row| !taken.contains(&row.id));
        let possible = possible.filter(|row| files_with_slug[&post.slug] == 1 || is_sibling(row));
        match likeliest(post, possible.collect(), is_sibling).as_slice() {
            [] => bound.unmatched.push(post.id.clone()),
            [row] => {
                let binding =
                    Pair::new(post, row, &ids.composer(), sources.world.now).binding(Default::default());
                ids.ledger.assume(sources.decision(&post.id, binding));
                taken.insert(row.id);
                matches.push((post, row.id));
            }
            several => bound.problems.push(ambiguous(post, several)),
        }
    }
    bound.unfiled +=
        rows.iter().filter(|row| !taken.contains(&row.id) && row.status() != Status::Trash).count();
    matches
}

fn likeliest<'r>(post: &Post, mut rows: Vec<&'r Row>, is_sibling: impl Fn(&Row) -> bool) -> Vec<&'r Row> {
    let rank = |row: &Row| {
        (row.status() != Status::Trash, row.slug() == post.slug, is_sibling(row), row.status().is_live())
    };
    let best = rows.iter().map(|row| rank(row)).max();
    rows.retain(|row| Some(rank(row)) == best);
    rows
}

fn ambiguous(post: &Post, rows: &[&Row]) -> Problem {
    let ids = Vec::from_iter(rows.iter().map(|row| row.id.to_string())).join(", ");
    Problem::new(format!("several posts on the site have the slug `{}`: {ids}", post.slug))
        .in_file(&post.path)
        .hint(format!("choose with `slotpress resolve {} --adopt ID --reason TEXT`", shell_word(&post.id)))
}

fn compared_fields(posts: &[&Post], sources: &Sources, ids: &Ids) -> Fields {
    let file_marks = |post| wanted::file_marks(post, Some(sources.world.now), &ids.ledger);
    posts.iter().flat_map(|post| watched(&file_marks(post))).collect()
}

async fn compare_all(
    sources: &Sources<'_>,
    post_type: &str,
    matches: &[Match<'_>],
    ahead: &mut ReadAhead,
    ids: &mut Ids<'_>,
    bound: &mut Bound,
) -> Result<()> {
    let (posts, row_ids): (Vec<&Post>, Vec<RowId>) = matches.iter().copied().unzip();
    ids.learn(sources.client, &posts).await?;
    let (now, fields) = (sources.world.now, compared_fields(&posts, sources, ids));
    let mut rows = ById::from_iter(row_ids.iter().filter_map(|id| ahead.rows.remove_entry(id)));
    if rows.len() < row_ids.len() || !fields.is_subset(&ahead.fields) {
        rows = sources.client.posts_by_id(post_type, &row_ids, &fields).await?;
    }
    let uncategorized = matches.iter().filter(|(post, _)| !post.terms.contains_key("categories"));
    ids.learn_defaults(sources.client, uncategorized.filter_map(|(_, id)| rows.get(id)?.as_ref().ok()))
        .await?;
    let composer = ids.composer();
    let compare = |&(post, id): &Match| match (composer.directory.unsupported.get(&post.id), rows.get(&id)) {
        (Some(unsupported), _) => Err(unsupported.clone()),
        (None, None) => {
            Err(Problem::new(format!("its post, {id}, has just been deleted")).in_file(&post.path))
        }
        (None, Some(Err(unread))) => Err(unread.clone().in_file(&post.path)),
        (None, Some(Ok(row))) => Ok(Pair::new(post, row, &composer, now).first_binding(&composer)),
    };
    for (post, compared) in posts.iter().zip(matches.par_iter().map(compare).collect::<Vec<_>>()) {
        match compared {
            Ok((binding, differs)) => {
                let differs = Vec::from_iter(differs);
                bound.decisions.push(Decision { differs, ..sources.decision(&post.id, binding) });
            }
            Err(problem) => bound.problems.push(problem),
        }
    }
    Ok(())
}
