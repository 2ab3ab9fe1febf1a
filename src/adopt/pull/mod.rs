//! `pull`: takes what an editor changed into a post's file, and binds the file anew.

mod base;
mod front_matter;
mod merge;
mod sides;
mod terms;

use std::collections::BTreeMap;

use self::merge::Merge;
use self::sides::Sides;
use super::comparison::Pair;
use super::lookup::{Ids, Names};
use super::{Sources, Texts, keys};
use crate::content::{Content, MAX_POST_BYTES, Post};
use crate::engine::by_type;
use crate::fields::{self, Fields};
use crate::files::Files;
use crate::hash::digest;
use crate::ledger::{Binding, Decision};
use crate::problem::{Problem, Result};
use crate::report::text::shell_word;
use crate::wordpress::{SitePost, edit_link};

pub struct Pull<'a> {
    pub posts: Vec<&'a str>,
    pub includes_private: bool,
    /// A person has merged the file by hand with the site's version that has this token.
    pub resolved: Option<&'a str>,
}

#[derive(Debug, Default)]
pub struct Pulled {
    pub texts: Texts,
    pub decisions: Vec<Decision>,
    /// By post: the fields that were changed in WordPress, and those that the next run will send.
    pub fields: BTreeMap<String, (Fields, Fields)>,
    pub conflicts: Vec<Conflict>,
    pub problems: Vec<Problem>,
}

/// A file to write, and not to commit.
#[derive(Debug)]
pub struct Conflict {
    pub path: String,
    /// With git's markers.
    pub text: String,
    /// Says how to finish.
    pub problem: Problem,
}

/// One post on its way.
struct Case<'a> {
    post: &'a Post,
    row: SitePost,
    sides: Sides,
    /// The file as it is on the disk.
    text: String,
    /// The post whose body the editor started from, if the body must be merged and that can be found.
    base: Option<Post>,
}

pub async fn pull(sources: &Sources<'_>, request: &Pull<'_>) -> Result<Pulled> {
    let (client, mut pulled) = (sources.client, Pulled::default());
    let mut ids = Ids::new(sources).await?;
    let mut cases = read_cases(sources, request, &ids, &mut pulled).await?;
    if cases.is_empty() {
        return Ok(pulled);
    }
    if request.resolved.is_none() {
        let mut names = Names::new(client).await?;
        names.learn(client, &Vec::from_iter(cases.iter().map(|case| &case.row))).await?;
        let posts = cases.iter().flat_map(|case| case.base.iter().chain([case.post]));
        ids.learn(client, &Vec::from_iter(posts)).await?;
        let owners = sources.world.ledger.owners();
        let merge = Merge { world: sources.world, resolver: ids.resolver(), names: &names, owners: &owners };
        cases.retain_mut(|case| pulled.take_merge(sources, &merge, case));
    }
    let content =
        sources.load_with(&cases.iter().map(|case| (case.post.path.clone(), case.text.clone())).collect())?;
    ids.learn(client, &Vec::from_iter(cases.iter().filter_map(|case| content.posts.get(&case.post.id))))
        .await?;
    for case in cases {
        match rebind(sources, &case, &content, &ids, request.resolved.is_some()) {
            Ok((binding, unsent)) => {
                pulled.decisions.push(sources.decision(&case.post.id, binding));
                pulled.fields.insert(case.post.id.clone(), (case.sides.theirs, unsent));
                pulled.texts.insert(case.post.path.clone(), case.text);
            }
            Err(problem) => pulled.problems.push(case.by_hand(sources, problem)),
        }
    }
    Ok(pulled)
}

/// The posts that have something to pull, or a hold to end.
async fn read_cases<'a>(
    sources: &Sources<'a>,
    request: &Pull<'_>,
    ids: &Ids,
    pulled: &mut Pulled,
) -> Result<Vec<Case<'a>>> {
    let head = sources.repository.tree("HEAD")?;
    let mut bound = Vec::new();
    for id in &request.posts {
        match pullable(sources, id, request.resolved.is_none().then_some(&*head)) {
            Ok(found) => bound.push(found),
            Err(problem) => pulled.problems.push(problem),
        }
    }
    let mut cases = Vec::new();
    for (post_type, bound) in by_type(bound, |(_, binding)| &binding.about.post_type) {
        let mut fields = keys::all_fields(sources.client, post_type).await?;
        for (post, binding) in &bound {
            fields.extend(binding.watched());
            fields.extend(post.meta.keys().map(|key| format!("{}{key}", fields::META_PREFIX)));
        }
        let wanted: Vec<_> = bound.iter().map(|(_, binding)| binding.remote_id).collect();
        let mut rows = sources.client.posts_by_id(post_type, &wanted, &fields).await?;
        for (post, binding) in bound {
            let row = rows.remove(&binding.remote_id).ok_or_else(|| deleted(sources, post, binding));
            match row.and_then(|row| Case::open(sources, request, ids, post, binding, row)) {
                Ok(case) => cases.extend(case),
                Err(problem) => pulled.problems.push(problem),
            }
        }
    }
    Ok(cases)
}

/// With `head`, the file must be as committed.
fn pullable<'a>(
    sources: &Sources<'a>,
    id: &str,
    head: Option<&dyn Files>,
) -> Result<(&'a Post, &'a Binding)> {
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
    head.map_or(Ok(()), |head| sources.check_committed(head, post))?;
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

fn command(sources: &Sources, name: &str, post: &Post) -> String {
    let has_several_sites = sources.world.config.sites.len() > 1;
    let site = if has_several_sites { format!(" --site {}", sources.world.site.name) } else { String::new() };
    format!(
        "slotpress {name} {}{site}",
        shell_word(if post.id.starts_with('-') { &post.path } else { &post.id })
    )
}

impl<'a> Case<'a> {
    fn open(
        sources: &Sources,
        request: &Pull,
        ids: &Ids,
        post: &'a Post,
        binding: &Binding,
        row: SitePost,
    ) -> Result<Option<Self>> {
        let (resolver, history) = (ids.resolver(), sources.world.ledger.history(&post.id));
        let sides = Sides::of(Pair::new(post, &row, &resolver, sources.world.now), binding, &resolver);
        if sides.theirs.is_empty() && !history.is_held_by_site() && request.resolved.is_none() {
            return Ok(None);
        }
        let refuse = |cause, hint| Err(Problem::new(cause).in_file(&post.path).hint(hint));
        let Ok(text) = String::from_utf8(sources.files.read(&post.path, MAX_POST_BYTES)?) else {
            return refuse(
                "the file is UTF-16, which `pull` cannot edit",
                "save it as UTF-8, and commit that",
            );
        };
        let mut case = Self { post, row, sides, text, base: None };
        let has_words =
            case.sides.theirs.iter().any(|field| fields::is_html(field) || fields::is_meta(field));
        match request.resolved {
            Some(token) if token == case.token() => {}
            Some(_) => {
                let hint = "set your merge aside (`git stash`), and pull again without --resolved";
                return refuse("the post has changed in WordPress since that conflict", hint);
            }
            None if has_words && case.row.is_confidential && !request.includes_private => {
                let hint = "add --include-private if everyone who can read this repository may see it";
                return refuse("the post is private or has a password, and its text would enter git", hint);
            }
            None if case.sides.theirs.contains(fields::CONTENT) => {
                case.base = base::find(sources, post, &case.sides)?
            }
            None => {}
        }
        Ok(Some(case))
    }

    /// Names the site's version, so that a merge by hand never passes over a later edit.
    fn token(&self) -> String {
        let marks =
            self.row.marks.iter().filter(|(field, _)| *field != fields::DATE && !fields::is_meta(field));
        let marks: Vec<_> = marks.map(|(_, mark)| mark).chain(self.row.modified.as_deref()).collect();
        digest(marks.join("\n"))[..8].to_owned()
    }

    fn finish(&self, sources: &Sources) -> String {
        format!("{} --resolved {}", command(sources, "pull", self.post), self.token())
    }

    fn by_hand(&self, sources: &Sources, problem: Problem) -> Problem {
        let link = edit_link(sources.client.home(), self.row.id);
        let hint =
            format!("see the post at {link}, edit the file yourself, and run\n    {}", self.finish(sources));
        Problem::new(format!("WordPress's version does not fit the file: {}", problem.cause))
            .in_file(&self.post.path)
            .hint(hint)
    }
}

impl Pulled {
    /// Says whether the case merged cleanly, and so goes on.
    fn take_merge(&mut self, sources: &Sources, merge: &Merge, case: &mut Case) -> bool {
        match merge.file(case) {
            Ok((text, conflicts)) if conflicts.is_empty() => {
                case.text = text;
                return true;
            }
            Ok((text, conflicts)) => {
                let cause =
                    format!("both git and WordPress changed its {}", Vec::from_iter(conflicts).join(", "));
                let hint =
                    format!("settle what stands between the markers, and run\n    {}", case.finish(sources));
                let line = text.lines().position(|line| line.starts_with("<<<<<<<")).unwrap_or_default() + 1;
                let problem = Problem::new(cause).in_file(&case.post.path).at_line(line).hint(hint);
                self.conflicts.push(Conflict { path: case.post.path.clone(), text, problem });
            }
            Err(problem) => self.problems.push(case.by_hand(sources, problem)),
        }
        false
    }
}

/// The binding of the file as loaded back, and the fields that the next run will send.
fn rebind(
    sources: &Sources,
    case: &Case,
    content: &Content,
    ids: &Ids,
    is_by_hand: bool,
) -> Result<(Binding, Fields)> {
    let Some(post) = content.posts.get(&case.post.id) else {
        let mut errors = content.broken.get(&case.post.id).into_iter().flatten();
        return Err(errors.next().cloned().unwrap_or_else(|| Problem::new("it would no longer be a post")));
    };
    let resolver = ids.resolver();
    case.sides.rebind(Pair::new(post, &case.row, &resolver, sources.world.now), &resolver, is_by_hand)
}
