//! The merge base of a branch, for `--base`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use crate::io::git::Repository;
use crate::jobs::audit::without_runners_records;
use crate::jobs::workspace::Workspace;
use crate::model::config::{self, Config};
use crate::model::content::{Content, Post};
use crate::model::ids::PostId;
use crate::model::ledger::Decision;
use crate::model::ledger::file::{self, Name, Parsed};
use crate::model::plan::World;
use crate::support::clock::Time;
use crate::support::files::{Files, read_text};
use crate::support::problem::Result;

/// The repository at the merge base, and what the branch has done to the ledger since.
pub struct Base {
    pub commit: String,
    pub files: Arc<dyn Files>,
    /// Without sites, if the base has no config that can be read.
    pub config: Config,
    /// The posts at the base. Those in `untouched` were skipped for speed, and may be missing or broken here.
    pub content: Content,
    /// The ids of the posts that no changed file can affect.
    pub untouched: HashSet<PostId>,
    /// The decisions that the branch adds, by site name and post id, oldest first.
    pub added_decisions: BTreeMap<(String, PostId), Vec<Decision>>,
    /// Paths in the ledger that the change touches, other than by adding a decision or a run's own record.
    pub touched_records: Vec<String>,
}

impl Base {
    /// Whether the post is new since the base, or its content has changed, images included.
    pub fn differs(&self, post: &Post) -> bool {
        !self.untouched.contains(&post.id)
            && self.content.posts.get(&post.id).is_none_or(|old| old.content_hash != post.content_hash)
    }

    /// The base's files with today's records, or `None` if the site is new.
    pub fn world<'a>(&'a self, now: &World<'a>) -> Option<World<'a>> {
        let site =
            if now.config.sites.is_empty() { now.site } else { self.config.sites.get(&now.site.name)? };
        Some(World::new(&self.config, site, &self.content, now.ledger, now.now))
    }

    /// The decisions on this post that the branch adds.
    pub fn decisions(&self, world: &World, id: &PostId) -> &[Decision] {
        self.added_decisions.get(&(world.site.name.clone(), id.to_owned())).map_or(&[], Vec::as_slice)
    }
}

/// The work tree as it would be merged into `rev`, and the merge base of the two.
pub fn workspace_and_base(
    repository: Repository,
    rev: &str,
    site: Option<&str>,
    now: Time,
) -> Result<(Workspace, Base)> {
    let config = Config::load(&*repository.work_tree())?;
    let commit = repository.merge_base(rev, "HEAD")?;
    let mut files = repository.offline_files(&config)?;
    if repository.resolve(rev)? != commit {
        // `rev` has moved on since the branch began. Use its newer records: a post may have gone live.
        files = repository.with_records_of(rev, files)?;
    }
    let (workspace, changed) = rayon::join(
        || Workspace::from_files(repository.clone(), config, files, site, now),
        || repository.changed_since(&commit, ""),
    );
    let workspace = workspace?;
    let base = base(&workspace, commit, changed?)?;
    let touched_records = without_runners_records(&repository, rev, &workspace.config, base.touched_records)?;
    Ok((workspace, Base { touched_records, ..base }))
}

fn base(workspace: &Workspace, commit: String, changed: BTreeSet<String>) -> Result<Base> {
    let (tree, files) = (workspace.repository.tree(&commit)?, &*workspace.files);
    let without_sites = |_| Config { sites: BTreeMap::new(), ..workspace.config.clone() };
    let config = Config::load(&*tree).unwrap_or_else(without_sites);
    let untouched = untouched(workspace, &changed);
    let content = Content::load_without(&*tree, &config, &untouched.iter().map(|it| &*it.path).collect())?;
    let untouched = untouched.iter().map(|post| post.id.clone()).collect();
    let (mut added_decisions, mut touched_records) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for path in changed {
        let Some(name) = Name::of(&path) else { continue };
        match decision(files, &path, name).filter(|_| tree.kind(&path).is_none()) {
            Some(decision) => added_decisions
                .entry((name.site.to_owned(), decision.post.clone()))
                .or_default()
                .push(decision),
            None => touched_records.push(path),
        }
    }
    added_decisions.values_mut().for_each(|decisions| decisions.sort_by_key(|decision| decision.at));
    Ok(Base { commit, files: tree, config, content, untouched, added_decisions, touched_records })
}

/// The posts on which these changed paths can have no effect, so that their old versions need no reading.
fn untouched<'a>(workspace: &'a Workspace, changed: &BTreeSet<String>) -> Vec<&'a Post> {
    // A deleted file counts, since only the old versions could tell which posts used it.
    let affects_all = |path: &String| {
        path == config::FILE || path.ends_with("_index.md") || workspace.files.kind(path).is_none()
    };
    if changed.iter().any(affects_all) {
        return Vec::new();
    }
    let posts = &workspace.content.posts;
    let has_same_file = |id: &PostId| posts.get(id).is_some_and(|post| !changed.contains(&post.path));
    let is_untouched = |post: &&Post| {
        post.links().chain(&post.parent).chain([&post.id]).all(has_same_file)
            && post.assets().all(|asset| !changed.contains(&asset.path))
            && post.tag_inputs.files().all(|path| !changed.contains(path))
    };
    posts.values().filter(is_untouched).collect()
}

fn decision(files: &dyn Files, path: &str, name: Name) -> Option<Decision> {
    let text = name.is_decision().then(|| read_text(files, path, file::MAX_BYTES))?.ok()?;
    match name.parse(&text).ok()? {
        Parsed::Decision(decision) => Some(*decision),
        Parsed::Record(..) => None,
    }
}
