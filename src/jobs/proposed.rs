//! The posts that other branches propose, so that many writers do not take one slot.

use std::collections::BTreeSet;

use super::workspace::Workspace;
use crate::model::content::{Post, is_markdown, is_skipped, read_alone};
use crate::support::problem::Result;

/// A post that a branch adds, or gives another slot.
pub struct Proposed {
    pub branch: String,
    pub post: Post,
}

/// Each post and slot once. A branch that was squashed into this one adds nothing: its posts are here.
pub fn posts(workspace: &Workspace) -> Result<Vec<Proposed>> {
    let Workspace { repository, config, content, .. } = workspace;
    let is_post = |path: &&String| is_markdown(path) && !is_skipped(path, config);
    let (mut proposed, mut seen) = (Vec::new(), BTreeSet::new());
    for branch in repository.other_branches(&config.content)? {
        let (files, before) = (repository.tree(&branch.tip)?, repository.tree(&branch.fork)?);
        for path in branch.changes.added.iter().chain(&branch.changes.changed).filter(is_post) {
            let Some(post) = read_alone(&*files, config, path) else { continue };
            let (here, claim) = (content.posts.get(&post.id), post.timing.claim());
            let is_news = match before.kind(path).and_then(|_| read_alone(&*before, config, path)) {
                Some(old) => old.timing.claim() != claim && here.is_none_or(|it| it.timing.claim() != claim),
                None => here.is_none() && !content.broken.contains_key(&post.id),
            };
            if is_news && seen.insert((post.id.clone(), claim)) {
                proposed.push(Proposed { branch: branch.name.clone(), post });
            }
        }
    }
    Ok(proposed)
}
