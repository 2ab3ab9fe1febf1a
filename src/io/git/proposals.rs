//! The branches from which slotpress opens pull requests. Nothing here touches the work tree or its branch.

use std::sync::Arc;

use gix::ObjectId;

use super::lock_repository::{Depth, LockRepository, PushMode, RefUpdate};
use super::overlay::Overlay;
use super::replies::{PushReply, RefListing, branch_ref};
use super::{Change, Repository};
use crate::model::config::Config;
use crate::support::files::Files;
use crate::support::problem::{Context, Problem, ProblemKind, Result};

const UNREADABLE: &str = "cannot read the proposed commit";
/// The trailer of a commit that slotpress may replace: a fingerprint, the commit's tree and its parent. A
/// person who amends or rebases the commit keeps its message, which is then untrue.
const TRAILER: &str = "Slotpress-Proposal: ";

pub struct Proposals {
    remote: LockRepository,
    /// A push is refused if its branch has moved since this was read.
    listing: RefListing,
}

/// A branch's only commit, just as slotpress made it.
pub struct Untouched {
    pub fingerprint: String,
    pub parent: String,
}

impl Proposals {
    pub fn open(repository: &Repository, config: &Config) -> Result<Self> {
        let name = config.remote.as_deref().ok_or_else(|| {
            Problem::new("a pull request needs a git remote").hint("take out `remote = \"none\"`")
        })?;
        let remote = LockRepository::new(repository, Some(name));
        Ok(Self { listing: remote.list()?, remote })
    }

    pub fn tip(&self, branch: &str) -> Option<String> {
        self.listing.tip(branch).map(|tip| tip.to_string())
    }

    /// `None` if there is no such branch, or a person has changed it.
    pub fn untouched(&mut self, branch: &str) -> Result<Option<Untouched>> {
        let Some(tip) = self.listing.tip(branch) else { return Ok(None) };
        self.remote.fetch_commit(tip, Depth::Joining)?;
        let (message, shape) = self.read(tip)?;
        let trailer = message.lines().find_map(|line| line.strip_prefix(TRAILER)?.split_once(' '));
        Ok(trailer.filter(|(_, stated)| *stated == shape).and_then(|(fingerprint, _)| {
            Some(Untouched {
                fingerprint: fingerprint.to_owned(),
                parent: shape.split_once(' ')?.1.to_owned(),
            })
        }))
    }

    /// The message, and the ids of the tree and the parents.
    fn read(&self, commit: ObjectId) -> Result<(String, String)> {
        self.remote.repository.with_handle(|handle| {
            let commit = handle.find_commit(commit).context(UNREADABLE)?;
            let ids = [commit.tree_id().context(UNREADABLE)?].into_iter().chain(commit.parent_ids());
            let shape = Vec::from_iter(ids.map(|id| id.to_string())).join(" ");
            Ok((commit.message_raw_sloppy().to_string(), shape))
        })
    }

    /// With a `fingerprint`, the commit is marked as one that slotpress may replace.
    pub fn commit(
        &self,
        parent: &str,
        changes: &[Change],
        message: &str,
        fingerprint: Option<&str>,
    ) -> Result<String> {
        let repository = &self.remote.repository;
        let parent = repository.commit_id(parent)?;
        let build = |message: &str| repository.build_commit(Some(parent), changes, message, None);
        let plain = build(message)?;
        let Some(fingerprint) = fingerprint else { return Ok(plain.to_string()) };
        let shape = self.read(plain)?.1;
        Ok(build(&format!("{}\n\n{TRAILER}{fingerprint} {shape}", message.trim_end()))?.to_string())
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool> {
        let repository = &self.remote.repository;
        repository.fetch_history(self.remote.name(), &[older, newer])?;
        Ok(repository.git().args(["merge-base", "--is-ancestor", older, newer]).output()?.succeeded())
    }

    /// A commit that has `head` and `base`, or `None` if they conflict.
    pub fn merge(&self, head: &str, base: &str, message: &str) -> Result<Option<String>> {
        const FAILED: &str = "cannot merge the publishing branch into the proposal";
        if self.is_ancestor(base, head)? {
            return Ok(Some(head.to_owned()));
        }
        let repository = &self.remote.repository;
        let merged = repository.git().args(["merge-tree", "--write-tree", head, base]).output()?;
        match merged.code {
            Some(0) => {}
            Some(1) => return Ok(None),
            _ => return Err(merged.problem(FAILED).hint("that takes git 2.38 or later")),
        }
        let nobody = ["user.name=slotpress", "user.email=slotpress@invalid"];
        let git = repository.git().settings(if repository.identity().is_ok() { &[] } else { &nobody });
        let commit = git.args(["commit-tree", merged.stdout.trim(), "-p", head, "-p", base, "-m", message]);
        Ok(Some(commit.run(FAILED)?.trim().to_owned()))
    }

    /// The files of `commit`, with the records that `published` has from other refs.
    pub fn files(&self, commit: &str, published: Arc<dyn Files>) -> Result<Arc<dyn Files>> {
        Ok(Arc::new(Overlay::of_ledger(self.remote.repository.tree(commit)?, published)))
    }

    pub fn push(&self, branch: &str, commit: &str) -> Result<()> {
        let (from, to) = (self.listing.tip(branch), self.remote.repository.commit_id(commit)?);
        let update = RefUpdate { name: branch_ref(branch), from, to };
        let (words, kind) = match self.remote.push(&update, &[], PushMode::Real)? {
            PushReply::Accepted | PushReply::AcceptedAlone(_) => return Ok(()),
            PushReply::Rejected(words) | PushReply::Denied(words) => (words, ProblemKind::WholeSite),
            PushReply::Silence(words) => (words, ProblemKind::Passing),
        };
        match self.remote.list()?.tip(branch) {
            now if now == Some(to) => Ok(()),
            now if now != from => Err(Problem::new(format!("someone else has just pushed to `{branch}`"))
                .hint("the next run takes it from there")
                .of_kind(ProblemKind::Passing)),
            _ => Err(Problem::new(format!("the git remote did not take the branch `{branch}`: {words}"))
                .hint("let the job's git credentials push to `slotpress/*`")
                .of_kind(kind)),
        }
    }

    /// Leaves a branch that has moved since it was listed. A failure costs only tidiness.
    pub fn delete(&self, branch: &str) {
        let Some(tip) = self.tip(branch) else { return };
        let name = branch_ref(branch);
        let push = ["push", "--no-verify", &format!("--force-with-lease={name}:{tip}"), "--"];
        self.remote.git().args(push).args([self.remote.name(), &format!(":{name}")]).output().ok();
    }
}

impl Repository {
    /// Makes a shallow clone a full one, with the history of `wanted`: commits or refspecs.
    pub fn fetch_history(&self, remote: &str, wanted: &[&str]) -> Result<()> {
        if !self.is_shallow() {
            return Ok(());
        }
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--unshallow", "--", remote];
        let git = LockRepository::new(self, Some(remote)).git();
        git.args(fetch).args(wanted).run("cannot fetch the history that this shallow clone lacks").map(drop)
    }
}
