//! Opens the repository around the current folder, and tells the user what is committed to it.

use super::{environment, terminal};
use crate::io::git::{Change, Repository, Resumed};
use crate::jobs::draft::Draft;
use crate::jobs::plan::{self, Base};
use crate::jobs::workspace::Workspace;
use crate::model::config::Site;
use crate::model::ledger::Decision;
use crate::support::clock::{Clock, SystemClock};
use crate::support::problem::{Context, Result};

pub fn repository() -> Result<Repository> {
    Repository::discover(&std::env::current_dir().context("the current folder")?)
}

pub fn open(site: Option<&str>) -> Result<Workspace> {
    let workspace = Workspace::open(repository()?, site, SystemClock.now())?;
    workspace.loss_warning().iter().for_each(terminal::warning);
    Ok(workspace)
}

pub fn open_posts() -> Result<Workspace> {
    Workspace::of_posts(repository()?, SystemClock.now())
}

/// For `--base REV`: the work tree as it would be merged into `rev`, and the merge base of the two.
pub fn open_with_base(rev: &str, site: Option<&str>) -> Result<(Workspace, Base)> {
    plan::workspace_and_base(repository()?, rev, site, SystemClock.now())
}

pub fn warn_of_other_branches(workspace: &Workspace) {
    workspace.other_branch_warnings(workspace.site_names()).iter().for_each(terminal::warning);
}

/// Leaves out the sites of other branches, and says so. `base` is what the work tree is to be merged into.
pub fn keep_branch_at_hand(workspace: &mut Workspace, base: Option<&str>) {
    // GitLab's pipeline gives the base as a commit, which names no branch.
    let named = base.and_then(|_| environment::variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"));
    let targets = Vec::from_iter(base.into_iter().chain(named.as_deref()));
    for Site { name, branch, .. } in plan::keep_branch_at_hand(workspace, &targets) {
        terminal::progress(&format!("{name} publishes the branch `{branch}`: see `--site {name}`"));
    }
}

/// Commits decisions, each for its site, with any other files, and says so.
pub fn commit(
    workspace: &Workspace,
    decisions: &[(&str, Decision)],
    files: Vec<Change>,
    message: &str,
) -> Result<()> {
    let commit = workspace.commit(decisions, files, message)?;
    announce(&commit, message);
    workspace
        .other_branch_warnings(decisions.iter().map(|(site, _)| *site))
        .iter()
        .for_each(terminal::warning);
    Ok(())
}

/// Commits a draft that has only decisions, and warns of its problems.
pub fn commit_decisions(workspace: &Workspace, draft: &Draft) -> Result<()> {
    let decisions = Vec::from_iter(draft.decisions.iter().map(|(site, it)| (site.as_str(), it.clone())));
    commit(workspace, &decisions, Vec::new(), &draft.message)?;
    draft.problems.iter().for_each(terminal::warning);
    Ok(())
}

/// Finishes the commit of a command that was killed, if there is one. Says whether it was this very command.
pub fn resume_commit() -> Result<bool> {
    let Some(Resumed { commit, message, is_this_command }) = repository()?.resume_commit()? else {
        return Ok(false);
    };
    terminal::progress("finished a commit that was interrupted");
    announce(&commit, &message);
    Ok(is_this_command)
}

fn announce(commit: &str, message: &str) {
    let (short, subject) = (&commit[..commit.len().min(8)], message.lines().next().unwrap_or_default());
    terminal::print(&format!("Committed {short}: {subject}\nIt takes effect once pushed and merged.\n"));
}
