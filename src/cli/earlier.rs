//! Earlier versions from git, for `plan` and `preview` to compare the work tree with.

use std::collections::{BTreeMap, BTreeSet};

use super::workspace::{self, Workspace};
use crate::io::git::Repository;
use crate::model::config::{self, Config};
use crate::model::content::{self, Content, Post};
use crate::model::fields;
use crate::model::ledger::file::{self, Name, Parsed};
use crate::model::ledger::{Action, Decision};
use crate::model::plan::World;
use crate::report::plan::{Base, Recorded};
use crate::support::files::{Files, MemoryFiles, read_text};
use crate::support::problem::Result;

/// Each costs a read of the content folder's tree.
const MAX_COMMITS: usize = 200;

/// The work tree as it would be merged into `rev`, and the merge base of the two.
pub fn workspace_and_base(rev: &str, site: Option<&str>) -> Result<(Workspace, Base)> {
    let repository = workspace::repository()?;
    let config = Config::load(&*repository.work_tree())?;
    let commit = repository.merge_base(rev, "HEAD")?;
    let mut files = repository.offline_files(&config)?;
    if repository.resolve(rev)? != commit {
        // Runs have gone on since the branch began, and a post may have gone live.
        files = repository.with_records_of(rev, files)?;
    }
    let (workspace, changed) = rayon::join(
        || Workspace::of(repository.clone(), config, files, site),
        || repository.changed_since(&commit, ""),
    );
    let workspace = workspace?;
    base(&workspace, commit, changed?).map(|base| (workspace, base))
}

fn base(workspace: &Workspace, commit: String, changed: BTreeSet<String>) -> Result<Base> {
    let (tree, files) = (workspace.repository.tree(&commit)?, &*workspace.files);
    let without_sites = |_| Config { sites: BTreeMap::new(), ..workspace.config.clone() };
    let config = Config::load(&*tree).unwrap_or_else(without_sites);
    let untouched = untouched(workspace, &changed);
    let mut content =
        Content::load_without(&*tree, &config, &untouched.iter().map(|it| &*it.path).collect())?;
    content.refuse_early_links(workspace.now);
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
    // Only the old versions could tell which posts used a file that is gone.
    let affects_all = |path: &String| {
        path == config::FILE || path.ends_with("_index.md") || workspace.files.kind(path).is_none()
    };
    if changed.iter().any(affects_all) {
        return Vec::new();
    }
    let posts = &workspace.content.posts;
    let has_same_file = |id: &str| posts.get(id).is_some_and(|post| !changed.contains(&post.path));
    let is_untouched = |post: &&Post| {
        post.links().chain(post.parent.as_deref()).chain([&*post.id]).all(has_same_file)
            && post.assets().all(|asset| !changed.contains(&asset.path))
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

/// The versions that the sites have of the posts that were edited since, where this clone has them.
pub fn recorded(repository: &Repository, worlds: &[World]) -> Recorded {
    let mut recorded = Recorded::new();
    for world in worlds {
        let owners = world.ledger.owners();
        for (commit, posts) in edited_by_commit(repository, world).into_iter().take(MAX_COMMITS) {
            let Ok(tree) = repository.tree(&commit) else { continue };
            for mut old in posts.into_iter().filter_map(|post| version(&*tree, world, post)) {
                // A file read alone cannot name its parent's id, but the records can.
                let parent =
                    world.ledger.binding(&old.id).and_then(|it| it.file.get(fields::PARENT).parse().ok());
                old.parent = parent.and_then(|row| Some((*owners.get(&row)?).to_owned()));
                // A tree for each commit would take more memory than the files do.
                let Ok(bytes) = tree.read(&old.path, content::MAX_POST_BYTES) else { continue };
                let file = MemoryFiles::from_iter([(old.path.as_str(), bytes)]);
                recorded.insert((world.site.name.clone(), old.id.clone()), (old, file));
            }
        }
    }
    recorded
}

/// The edited posts, by the commit that holds the version that the site has.
fn edited_by_commit<'a>(repository: &Repository, world: &World<'a>) -> BTreeMap<String, Vec<&'a Post>> {
    let (mut by_commit, mut searches) = (BTreeMap::<_, Vec<_>>::new(), 0..MAX_COMMITS);
    for post in world.posts() {
        let history = world.ledger.history(&post.id);
        let Some(hash) = history.binding().map(|binding| &binding.about.content_hash) else { continue };
        if *hash == post.content_hash {
            continue;
        }
        let sent = history.operations().rfind(|operation| operation.about.content_hash == *hash);
        // `import` and `pull` commit a file together with its binding.
        let mut bound = || {
            let decision = history.decisions().iter().rfind(|decision| decision.action == Action::Bind)?;
            searches.next()?;
            Some(
                repository.versions_of(&file::decision_path(&world.site.name, decision)).next()?.ok()?.commit,
            )
        };
        if let Some(commit) = sent.map(|operation| operation.source.clone()).or_else(&mut bound) {
            by_commit.entry(commit).or_default().push(post);
        }
    }
    by_commit
}

fn version(tree: &dyn Files, world: &World, post: &Post) -> Option<Post> {
    let body_hash = &world.ledger.binding(&post.id)?.about.body_hash;
    let read = |path: &str| content::read_alone(tree, world.config, path).filter(|old| old.id == post.id);
    let moved = || {
        let entries = tree.list(&world.config.content).ok()?;
        entries
            .iter()
            .filter(|entry| content::default_id(&entry.path, world.config) == post.id)
            .find_map(|it| read(&it.path))
    };
    read(&post.path).or_else(moved).filter(|old| old.body_hash == *body_hash)
}
