//! Finds in git history the version of each edited post that its site has, for `plan` without `--base`.

use std::collections::BTreeMap;

use crate::io::git::Repository;
use crate::model::content::{self, Post};
use crate::model::ids::PostId;
use crate::model::ledger::{Action, file};
use crate::model::plan::World;
use crate::support::files::{Files, MemoryFiles};

/// How many old commits to search for and to read. Each costs a read of the content folder's tree.
const MAX_COMMITS: usize = 200;

/// Posts as they were last sent or bound, each with its Markdown file, by site name and post id.
pub type SentVersions = BTreeMap<(String, PostId), (Post, MemoryFiles)>;

/// Leaves out the posts that are unedited, and those whose old commit this clone lacks.
pub fn sent_versions(repository: &Repository, worlds: &[World]) -> SentVersions {
    let mut versions = SentVersions::new();
    for world in worlds {
        let owners = world.ledger.owners();
        for (commit, posts) in edited_by_commit(repository, world).into_iter().take(MAX_COMMITS) {
            let Ok(tree) = repository.tree(&commit) else { continue };
            for mut old in posts.into_iter().filter_map(|post| version(&*tree, world, post)) {
                // A file read alone cannot name its parent's id, but the records can.
                let parent = world.ledger.binding(&old.id).and_then(|it| it.file.parent());
                old.parent = parent.and_then(|row| Some((*owners.get(&row)?).to_owned()));
                // Keep just the file: holding each commit's tree would take more memory.
                let Ok(bytes) = tree.read(&old.path, content::MAX_POST_BYTES) else { continue };
                let file = MemoryFiles::from_iter([(old.path.as_str(), bytes)]);
                versions.insert((world.site.name.clone(), old.id.clone()), (old, file));
            }
        }
    }
    versions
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

/// The post in an old tree, even if its file has moved since, provided that its body is the one on record.
fn version(tree: &dyn Files, world: &World, post: &Post) -> Option<Post> {
    let body_hash = &world.ledger.binding(&post.id)?.about.body_hash;
    let read = |path: &str| content::read_alone(tree, world.config, path).filter(|old| old.id == post.id);
    let moved = || {
        let entries = tree.list(&world.config.content).ok()?;
        entries
            .iter()
            .filter(|entry| content::default_id(&entry.path, world.config) == *post.id)
            .find_map(|it| read(&it.path))
    };
    read(&post.path).or_else(moved).filter(|old| old.body_hash == *body_hash)
}
