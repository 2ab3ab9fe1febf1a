//! Force-pushes and reverts, which take records off a branch.

use std::rc::Rc;

use slotpress::model::ledger::file::Name;

use crate::repository::{Commit, Proposal};
use crate::world::World;

pub fn rewind(world: &World) {
    let commits = world.repository.borrow().commits.clone();
    // The first two are the empty repository and the first posts.
    let Some(dropped) = world.dice.any(2..commits.len()) else { return };
    let (target, tip) = (&commits[dropped - 1], &commits[commits.len() - 1]);
    let beside = reset(tip, target, true, |name| name.is_decision());
    let (what, proposal) = match (world.dice.chance(50), world.setup.has_ledger_branch) {
        // There is seldom a decision to lose, so that chance is always taken.
        (_, true) if !beside.undone.is_empty() => ("a force-push beside a ledger branch", beside),
        (true, _) => ("a revert", revert(&commits)),
        (false, false) => ("a force-push", reset(tip, target, true, |_| true)),
        (false, true) if world.dice.chance(50) => {
            ("a force-push to the ledger branch", reset(tip, target, false, |name| !name.is_decision()))
        }
        (false, true) => ("a force-push beside a ledger branch", beside),
    };
    if proposal != Proposal::default() {
        world.note(|| format!("a maintainer makes {what}"));
        world.count(format!("git {what}"));
        world.commit(proposal);
    }
}

/// Undoes the last commit of a runner, and leaves what people have merged since.
fn revert(commits: &[Rc<Commit>]) -> Proposal {
    let Some(last) = commits.iter().rfind(|it| it.proposal.message.is_some()) else {
        return Proposal::default();
    };
    let is_changed =
        |name: &Name| last.proposal.changes.iter().any(|(it, _)| Name::of(&it.path) == Some(*name));
    reset(&commits[commits.len() - 1], &commits[last.number - 1], false, is_changed)
}

/// Puts some of the ledger's files, and perhaps the posts, back as `target` has them.
fn reset(tip: &Commit, target: &Commit, moves_posts: bool, is_moved: impl Fn(&Name) -> bool) -> Proposal {
    let paths = tip.branches.0.keys().filter(|path| Name::of(path).is_some_and(|name| is_moved(&name)));
    // To go back to a commit that an earlier force-push dropped would be to go forward.
    let is_older = |path: &&String| {
        target.branches.0.get(*path).is_none_or(|text| text.len() < tip.branches.0[*path].len())
    };
    Proposal {
        undone: paths
            .filter(is_older)
            .map(|path| (path.clone(), target.branches.0.get(path).cloned()))
            .collect(),
        articles: moves_posts.then(|| Rc::clone(&target.articles)),
        ..Proposal::default()
    }
}
