//! Which sites a plan or a calendar is about, when they publish different branches.

use crate::jobs::workspace::Workspace;
use crate::model::config::Site;

/// Keeps the sites that publish the branch at hand, and returns the others.
///
/// That branch is the first of these that some site publishes: the `targets` of a merge, the branch checked
/// out, and, only if there is no merge in question, the config's own. If none is, every site stays.
pub fn keep_branch_at_hand(workspace: &mut Workspace, targets: &[&str]) -> Vec<Site> {
    let Workspace { repository, config, ledgers, .. } = workspace;
    let remote = format!("{}/", config.remote.as_deref().unwrap_or("origin"));
    let short = |rev: &&str| {
        let prefixes = ["refs/heads/", "refs/remotes/", "remotes/", &remote];
        prefixes.iter().fold(*rev, |rev, prefix| rev.strip_prefix(prefix).unwrap_or(rev)).to_owned()
    };
    let usual = targets.is_empty().then(|| config.branch.clone());
    let mut candidates = targets.iter().map(short).chain(repository.current_branch()).chain(usual);
    let Some(branch) = candidates.find(|branch| ledgers.iter().any(|(site, _)| site.branch == *branch))
    else {
        return Vec::new();
    };
    ledgers.extract_if(.., |(site, _)| site.branch != branch).map(|(site, _)| site).collect()
}
