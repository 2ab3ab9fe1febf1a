//! `pull`: takes what an editor changed into a post's file, and binds the file anew.

mod base;
mod case;
mod common;
mod front_matter;
mod merge;
mod sides;
mod sweep;
mod terms;

use std::collections::BTreeMap;

use self::case::{Case, command};
use self::merge::Merge;
use self::sweep::Change;
pub use self::sweep::bound_posts;
use super::lookup::{Ids, Names};
use super::proposal::Proposal;
use super::{Sources, Texts, keys};
use crate::io::wordpress::{PAGE_SIZE, READS_AT_ONCE};
use crate::jobs::look_up::{self, by_type};
use crate::model::content::{Content, Post};
use crate::model::fields::{self, Field, Fields};
use crate::model::ids::PostId;
use crate::model::ledger::{Binding, Decision, History};
use crate::model::plan::Composer;
use crate::model::plan::{self, Conflicts, World};
use crate::model::verify::Pair;
use crate::model::verify::identity::Identity;
use crate::support::problem::{Problem, Result};

pub struct Pull<'a> {
    pub posts: Vec<&'a PostId>,
    pub includes_private: bool,
    /// Nobody named these posts, so those are passed over in which no editor has changed anything.
    pub is_sweep: bool,
    /// A person has merged the file by hand with the site's version that has this token.
    pub resolved: Option<&'a str>,
}

#[derive(Debug, Default)]
pub struct Pulled {
    pub texts: Texts,
    pub decisions: Vec<Decision>,
    /// By post: the fields that were changed in WordPress, and those that the next run will send.
    pub fields: BTreeMap<PostId, (Fields, Fields)>,
    pub conflicts: Vec<Conflict>,
    /// The posts whose rows are gone, or have gone back to an earlier version.
    pub lost: Vec<(PostId, Problem)>,
    /// The posts that were left out, since private text would enter git.
    pub confidential: Vec<(PostId, Problem)>,
    pub problems: Vec<Problem>,
}

/// A file to write, and not to commit.
#[derive(Debug)]
pub struct Conflict {
    pub path: String,
    /// With git's markers.
    pub text: String,
    pub fields: Fields,
    /// The `pull` of this post alone.
    pub command: String,
    /// Says how to finish.
    pub problem: Problem,
}

pub async fn pull(sources: &Sources<'_>, request: &Pull<'_>) -> Result<Pulled> {
    let (client, mut pulled) = (sources.client, Pulled::default());
    let mut ids = Ids::new(sources).await?;
    let mut cases = read_cases(sources, request, &mut ids, &mut pulled).await?;
    if cases.is_empty() {
        return Ok(pulled);
    }
    if request.resolved.is_none() {
        let mut names = Names::new(sources).await?;
        names.learn(client, &Vec::from_iter(cases.iter().map(|case| &case.row))).await?;
        let posts = cases.iter().flat_map(|case| case.base.iter().map(|base| &base.post).chain([case.post]));
        ids.learn(client, &Vec::from_iter(posts)).await?;
        let owners = sources.world.ledger.owners();
        let merge = Merge {
            world: sources.world,
            files: sources.files,
            composer: ids.composer(),
            names: &names,
            owners: &owners,
        };
        cases.iter_mut().for_each(|case| merge.overlook_respelling(case));
        cases = cases.into_iter().filter_map(|case| pulled.take_merge(sources, &merge, case)).collect();
    }
    rebind_all(sources, request, cases, &mut ids, &mut pulled).await?;
    super::bind_terms_once(&mut pulled.decisions);
    Ok(pulled)
}

/// Loads the merged files back, and binds each as it then reads.
async fn rebind_all(
    sources: &Sources<'_>,
    request: &Pull<'_>,
    cases: Vec<Case<'_>>,
    ids: &mut Ids<'_>,
    pulled: &mut Pulled,
) -> Result<()> {
    let texts = cases.iter().map(|case| (case.post.path.as_str(), case.text.as_str())).collect();
    let files = &Proposal { base: sources.files, texts };
    let content = Content::load(files, sources.world.config)?;
    let merged: Vec<_> = cases.iter().filter_map(|case| content.posts.get(&case.post.id)).collect();
    ids.learn(sources.client, &merged).await?;
    // A binding records the file's slot, which must not be another post's.
    let conflicts = plan::conflicts(&World { content: &content, ..sources.world });
    let seen = cases.iter().map(|case| (&case.post.id, case.row.marks.only(&case.sides.theirs)));
    let mut saves = look_up::saves(sources.client, sources.world.ledger, seen).await;
    for case in &cases {
        let (id, composer) = (&case.post.id, Composer { files, ..ids.composer() });
        let history = sources.world.ledger.history(id);
        let rebound = sound(&content, &conflicts, id).and_then(|post| {
            let pair = Pair::new(post, &case.row, &composer, sources.world.now);
            case.sides.rebind(pair, &composer, request.resolved.is_some(), case.has_base_body())
        });
        match rebound {
            Ok((binding, _)) if changes_nothing(&binding, history) => {}
            Ok((binding, unsent)) => {
                let saves = saves.remove(id).unwrap_or_default();
                pulled.decisions.push(Decision { saves, ..sources.decision(id, binding) });
                pulled.fields.insert(id.clone(), (case.sides.theirs.clone(), unsent));
                pulled.texts.insert(case.post.path.clone(), case.text.clone());
            }
            Err(problem) => pulled.problems.push(case.by_hand(sources, problem)),
        }
    }
    Ok(())
}

fn sound<'a>(content: &'a Content, conflicts: &Conflicts, id: &PostId) -> Result<&'a Post> {
    match content.broken.get(id).into_iter().flatten().chain(conflicts.get(id)).next() {
        Some(problem) => Err(problem.clone()),
        None => content.posts.get(id).ok_or_else(|| Problem::new("it would no longer be a post")),
    }
}

/// Whether the new binding is the old one: all that differed was something that a file cannot say, such as
/// a parent that has no file.
fn changes_nothing(new: &Binding, history: &History) -> bool {
    let is_same =
        |old: &Binding| (&old.about, &old.file, &old.stored) == (&new.about, &new.file, &new.stored);
    !history.has_site_finding() && history.binding().is_some_and(is_same)
}

/// The posts that have something to pull, or a hold to end.
async fn read_cases<'a>(
    sources: &Sources<'a>,
    request: &Pull<'_>,
    ids: &mut Ids<'_>,
    pulled: &mut Pulled,
) -> Result<Vec<Case<'a>>> {
    let head = sources.repository.tree("HEAD")?;
    let check_committed = |post: &Post| match request.resolved {
        Some(_) => Ok(()),
        None => sources.check_committed(&*head, post),
    };
    let mut bound = Vec::new();
    for id in &request.posts {
        let checked = |it: (&'a Post, &'a Binding)| {
            if request.is_sweep { Ok(it) } else { check_committed(it.0).map(|()| it) }
        };
        match pullable(sources, id).and_then(checked) {
            Ok(found) => bound.push(found),
            Err(problem) => pulled.problems.push(problem),
        }
    }
    let mut cases = Vec::new();
    let typed = by_type(bound, |(_, binding)| &binding.about.post_type);
    // Only so many bodies are in memory at once.
    let chunks =
        typed.iter().flat_map(|(name, all)| all.chunks(PAGE_SIZE * READS_AT_ONCE).map(move |it| (*name, it)));
    for (post_type, bound) in chunks {
        let mut fields = keys::all_fields(sources.client, post_type).await?;
        for (post, binding) in bound {
            fields.extend(binding.watched());
            fields.extend(plan::wanted::fields_of(post).filter(Field::is_meta));
        }
        let wanted: Vec<_> = bound.iter().map(|(_, binding)| binding.remote_id).collect();
        let rows = sources.client.posts_by_id(post_type, &wanted, &fields).await?;
        let lacks_category = |it: &&Binding| !it.stored.get(&Field::Categories).is_set();
        let uncategorized = bound.iter().map(|(_, binding)| binding).copied().filter(lacks_category);
        let uncategorized = uncategorized.filter_map(|it| rows.get(&it.remote_id)?.as_ref().ok());
        ids.learn_defaults(sources.client, uncategorized).await?;
        let swept = bound.iter().filter(|_| request.is_sweep);
        let swept =
            swept.filter_map(|&(post, it)| Some((&post.id, it, rows.get(&it.remote_id)?.as_ref().ok()?)));
        let revisions = super::reverts::revisions(sources, swept).await;
        for &(post, binding) in bound {
            let row = match rows.get(&binding.remote_id).cloned() {
                Some(Err(unread)) => {
                    pulled.problems.push(unread.in_file(&post.path));
                    continue;
                }
                Some(Ok(row)) if !Identity::of(sources.world.ledger, &post.id).is_foreign(&row) => row,
                other => {
                    let lost = if other.is_some() { foreign } else { deleted };
                    pulled.lost.push((post.id.clone(), lost(sources, post, binding).in_file(&post.path)));
                    continue;
                }
            };
            let history = sources.world.ledger.history(&post.id);
            match request.is_sweep.then(|| Change::of(history, binding, &row, revisions.get(&post.id))) {
                Some(Change::NobodysEdit) => continue,
                Some(Change::Rollback) => {
                    pulled.lost.push((post.id.clone(), rolled_back(sources, post)));
                    continue;
                }
                // What the plugin gave the row would pass for an editor's, and undo git's later change.
                None if sweep::lacks_plugins_work(history, &row)
                    && post.content_hash != binding.about.content_hash =>
                {
                    pulled.problems.push(unrecorded(post));
                    continue;
                }
                Some(Change::MaybeAnEdit) | None => {}
            }
            match Case::open(sources, request, ids, post, binding, row) {
                Ok(None) => {}
                Ok(Some(case))
                    if request.resolved.is_none()
                        && !request.includes_private
                        && case.has_private_words() =>
                {
                    pulled.confidential.push((post.id.clone(), confidential(post)));
                }
                Ok(Some(case)) => match check_committed(post) {
                    Ok(()) => cases.push(case),
                    Err(problem) => pulled.problems.push(problem),
                },
                Err(problem) => pulled.problems.push(problem),
            }
        }
    }
    Ok(cases)
}

fn pullable<'a>(sources: &Sources<'a>, id: &PostId) -> Result<(&'a Post, &'a Binding)> {
    let (world, history) = (sources.world, sources.world.ledger.history(id));
    let errors = world.content.broken.get(id).into_iter().flatten();
    if let Some(problem) = world.ledger.damage(id).into_iter().chain(errors).next() {
        return Err(problem.clone());
    }
    let refuse = |cause: &str, hint| Problem::new(format!("`{id}` {cause}")).hint(hint);
    let post =
        world.post(id).ok_or_else(|| refuse("has no file for this site", "restore it from git history"))?;
    if history.has_open_operation() {
        return Err(refuse(
            "has a write whose outcome is not known yet",
            "run `slotpress reconcile`, then `git pull`",
        ));
    }
    let hint = "`git pull` first; if the site has a post with its slug, run `slotpress import --bind`";
    let binding = history.binding().ok_or_else(|| refuse("is not bound to a post on the site", hint))?;
    Ok((post, binding))
}

fn deleted(sources: &Sources, post: &Post, binding: &Binding) -> Problem {
    let cause =
        format!("post {} was deleted in WordPress, or this user may no longer edit it", binding.remote_id);
    Problem::new(cause).in_file(&post.path).hint(format!(
        "to leave it gone, remove the file; to publish it as a new post, keep the file. Either way, run\n    \
         {} --forget --reason TEXT",
        command(sources, "resolve", post)
    ))
}

fn foreign(sources: &Sources, post: &Post, binding: &Binding) -> Problem {
    let resolve = command(sources, "resolve", post);
    Problem::new(format!("id {} now belongs to another post, so nothing was pulled", binding.remote_id)).hint(
        format!(
            "to publish it as a new post, run\n    {resolve} --forget --reason TEXT\n  \
         or, if the site has it under some id,\n    {resolve} --adopt ID --reason TEXT"
        ),
    )
}

fn rolled_back(sources: &Sources, post: &Post) -> Problem {
    Problem::new("the site has an earlier version of it, as after a restored backup")
        .in_file(&post.path)
        .hint(format!(
            "to send git's version again, run `slotpress rebind`; to take the earlier one, run\n    {}",
            command(sources, "pull", post)
        ))
}

fn unrecorded(post: &Post) -> Problem {
    Problem::new("the plugin has published or taken down an earlier version, and no run has recorded that")
        .in_file(&post.path)
        .hint("run `slotpress reconcile`, then `git pull`")
}

fn confidential(post: &Post) -> Problem {
    Problem::new("the post is private or has a password, and its text would enter git")
        .in_file(&post.path)
        .hint("add --include-private if everyone who can read this repository may see it")
}

impl Pulled {
    /// The case with its merged text, if it merged cleanly. A conflict or a problem is kept here instead.
    fn take_merge<'a>(&mut self, sources: &Sources, merge: &Merge, case: Case<'a>) -> Option<Case<'a>> {
        match merge.file(&case) {
            Ok((text, conflicts)) if conflicts.is_empty() => return Some(Case { text, ..case }),
            Ok((text, conflicts)) => {
                let cause = format!("both git and WordPress changed its {}", fields::listed(&conflicts));
                let hint =
                    format!("settle what stands between the markers, and run\n    {}", case.finish(sources));
                let line = text.lines().position(|line| line.starts_with("<<<<<<<")).unwrap_or_default() + 1;
                let problem = Problem::new(cause).in_file(&case.post.path).at_line(line).hint(hint);
                let (path, command) = (case.post.path.clone(), command(sources, "pull", case.post));
                self.conflicts.push(Conflict { path, text, fields: conflicts, command, problem });
            }
            Err(problem) => self.problems.push(case.by_hand(sources, problem)),
        }
        None
    }
}
