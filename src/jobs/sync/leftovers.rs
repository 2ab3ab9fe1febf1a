//! Bindings that are in the work tree and in no commit, with no note of an unfinished commit to account for
//! them, as after `git reset`. They count as made, so nothing else would ever commit them.

use super::Texts;
use crate::io::git::Repository;
use crate::model::content::MAX_POST_BYTES;
use crate::model::ledger::{Action, file};
use crate::model::plan::World;
use crate::support::problem::{Problem, Result};

/// The uncommitted bindings with their posts' files, and a problem for each whose file has changed since.
pub fn leftovers(repository: &Repository, world: &World) -> Result<(Texts, Vec<Problem>)> {
    let (head, files) = (repository.tree("HEAD").ok(), repository.work_tree());
    let (mut texts, mut problems) = (Texts::new(), Vec::new());
    let decisions = world.ledger.histories().flat_map(|(_, history)| history.decisions());
    for decision in decisions.filter(|decision| decision.action == Action::Bind) {
        let path = file::decision_path(&world.site.name, decision);
        if head.as_ref().is_some_and(|head| head.kind(&path).is_some()) || files.kind(&path).is_none() {
            continue;
        }
        let bound = decision.binding.as_ref().map(|binding| &binding.about.content_hash);
        match world.post(&decision.post).filter(|post| Some(&post.content_hash) == bound) {
            Some(post) => {
                for path in [path, post.path.clone()] {
                    let text = String::from_utf8(files.read(&path, MAX_POST_BYTES)?);
                    texts.extend(text.ok().map(|text| (path, text)));
                }
            }
            None => problems.push(
                Problem::new("this binding is not committed, and its post's file has changed or gone since")
                    .in_file(path)
                    .hint("commit both yourself, or remove the binding and run this again"),
            ),
        }
    }
    Ok((texts, problems))
}
