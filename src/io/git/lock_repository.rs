//! Lists, fetches and pushes the refs of the repository that runners share.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

use gix::ObjectId;

use super::Repository;
use super::marker::{BRANCH_MARKERS, MARKERS, SITE_MARKERS};
use super::process::{Git, Output};
use super::replies::{PushReply, RefListing, branch_ref};
use crate::support::problem::{Context, Problem, Result};

/// How long one call of `git` may wait for a remote.
const TIME_LIMIT: Duration = Duration::from_secs(300);

const NO_HOUSEKEEPING: [&str; 2] = ["maintenance.auto=false", "gc.auto=0"];

/// Settings for a push. Records are small, so looking for deltas takes longer than sending them whole.
const QUICK_PACK: [&str; 3] = ["pack.window=0", "pack.compression=1", "push.negotiate=false"];

/// The repository whose branches serve as the lock between runners: only the runner whose push of a record
/// lands may make that write. It is the configured remote or, with `remote = "none"`, this clone.
#[derive(Clone)]
pub struct LockRepository {
    pub repository: Repository,
    /// The name of the git remote; `None` for this clone itself.
    pub remote: Option<String>,
    pub time_limit: Duration,
    /// Commits that this clone is known to have with all their files, and need not fetch again.
    fetched: HashSet<ObjectId>,
}

/// Moves a ref only if it is still at `from`. With `from` equal to `to`, it only checks that the ref has not
/// moved.
#[derive(Clone)]
pub struct RefUpdate {
    /// The ref's full name.
    pub name: String,
    /// `None`: the ref must not exist.
    pub from: Option<ObjectId>,
    pub to: ObjectId,
}

/// How much history a shallow clone fetches with a commit. A full clone fetches all of it.
#[derive(Clone, Copy)]
pub enum Depth {
    TipOnly = 1,
    /// Usually enough to join a new tip to the local branch of that name.
    Joining = 32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PushMode {
    Real,
    /// Tests the credentials, and moves no ref.
    DryRun,
}

impl LockRepository {
    pub fn new(repository: &Repository, remote: Option<&str>) -> Self {
        let (repository, remote) = (repository.clone(), remote.map(str::to_owned));
        Self { repository, remote, time_limit: TIME_LIMIT, fetched: HashSet::new() }
    }

    /// The repository's name as git commands take it: the remote's, or `.` for this clone.
    pub fn name(&self) -> &str {
        self.remote.as_deref().unwrap_or(".")
    }

    pub fn check_exists(&self) -> Result<()> {
        let Some(name) = &self.remote else { return Ok(()) };
        let key = format!("remote.{name}.url");
        if self.repository.with_handle(|handle| handle.config_snapshot().string(key.as_str()).is_some()) {
            return Ok(());
        }
        Err(Problem::new(format!("this clone has no git remote called `{name}`")).hint(format!(
            "run `git remote add {name} URL`; if no other clone will ever publish, set `remote = \"none\"`"
        )))
    }

    pub fn git(&self) -> Git {
        self.repository.git().settings(&NO_HOUSEKEEPING).networked(self.time_limit)
    }

    fn unreachable(&self, output: &Output) -> Problem {
        let name = self.name();
        output
            .problem(&format!("cannot fetch from the git remote `{name}`"))
            .hint(format!("check the network and git's credentials with `git ls-remote {name}`"))
    }

    /// The default branch, every tip and the ledger's markers, in one round trip.
    pub fn list(&self) -> Result<RefListing> {
        let patterns = ["HEAD", "refs/heads/*", &format!("{BRANCH_MARKERS}*"), &format!("{SITE_MARKERS}*")];
        let output = self.git().args(["ls-remote", "--symref", "--", self.name()]).args(patterns).output()?;
        if output.succeeded() {
            Ok(RefListing::parse(&output.stdout))
        } else {
            Err(self.unreachable(&output))
        }
    }

    /// Fetches `tip` unless it is here, and notes it as the tip of `branch`.
    pub fn fetch_branch(&mut self, branch: &str, tip: ObjectId) -> Result<()> {
        let local = self.repository.target(&branch_ref(branch));
        if ![local, self.last_seen(branch), self.repository.target("HEAD")].contains(&Some(tip)) {
            self.fetch_commit(tip, if local.is_some() { Depth::Joining } else { Depth::TipOnly })?;
        }
        self.note_tip(branch, tip);
        Ok(())
    }

    /// Fetches a commit by its id, so that what arrives is what was listed, even if the branch has moved
    /// since.
    pub fn fetch_commit(&mut self, commit: ObjectId, depth: Depth) -> Result<()> {
        if self.remote.is_none() || self.fetched.contains(&commit) {
            return Ok(());
        }
        self.fetch_history(&[&commit.to_string()], depth as u32)?;
        self.fetched.insert(commit);
        Ok(())
    }

    /// Fetches commits or refs, and moves no ref here. `depth` counts only in a shallow clone.
    pub fn fetch_history(&self, sources: &[&str], depth: u32) -> Result<()> {
        let output = self
            .git()
            .args(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"])
            .args(self.repository.is_shallow().then(|| format!("--depth={depth}")))
            .args(["--", self.name()])
            .args(sources)
            .output()?;
        if output.succeeded() { Ok(()) } else { Err(self.unreachable(&output)) }
    }

    fn tracking_ref(&self, branch: &str) -> String {
        self.remote
            .as_ref()
            .map_or_else(|| branch_ref(branch), |name| format!("refs/remotes/{name}/{branch}"))
    }

    /// The tip of `branch` when this clone last heard of it.
    pub fn last_seen(&self, branch: &str) -> Option<ObjectId> {
        self.repository.target(&self.tracking_ref(branch))
    }

    /// Keeps the remote-tracking ref current for offline commands. No run depends on it.
    pub fn note_tip(&mut self, branch: &str, tip: ObjectId) {
        self.fetched.insert(tip);
        if self.remote.is_some() && self.last_seen(branch) != Some(tip) {
            let update = ["update-ref", "-m", "slotpress", &self.tracking_ref(branch), &tip.to_string()];
            self.repository.git().args(update).output().ok();
        }
    }

    /// Pushes `update` and `others` atomically: all of them take effect, or none.
    pub fn push(&self, update: &RefUpdate, others: &[RefUpdate], mode: PushMode) -> Result<PushReply> {
        if self.remote.is_none() && mode == PushMode::Real {
            let query = ["for-each-ref", "--format=%(worktreepath)", &update.name];
            let folder = self.repository.git().args(query).run("cannot list the work trees")?;
            if !folder.trim().is_empty() {
                return self.advance_checkout(Path::new(folder.trim_end_matches('\n')), update, others);
            }
        }
        let updates = || std::iter::once(update).chain(others);
        let lease = |update: &RefUpdate| {
            let from = update.from.map(|id| id.to_string()).unwrap_or_default();
            format!("--force-with-lease={}:{from}", update.name)
        };
        let output = self
            .git()
            .settings(&QUICK_PACK)
            .args([
                "push",
                "--porcelain",
                "--no-verify",
                "--no-thin",
                "--no-follow-tags",
                "--recurse-submodules=no",
            ])
            .args((!others.is_empty()).then_some("--atomic"))
            .args((mode == PushMode::DryRun).then_some("--dry-run"))
            .args(updates().map(lease))
            .args(["--", self.name()])
            .args(updates().map(|update| format!("{}:{}", update.to, update.name)))
            .output()?;
        let reply = PushReply::parse(&output, &update.name);
        let refusal = others.iter().find_map(|other| match PushReply::parse(&output, &other.name) {
            PushReply::Rejected(words) if reply == PushReply::Accepted => Some(words),
            _ => None,
        });
        Ok(refusal.map_or(reply, PushReply::AcceptedAlone))
    }

    /// Moves a branch that is checked out in `folder`. Its index has to move too, or the next
    /// `git commit` there would take the records out again.
    fn advance_checkout(&self, folder: &Path, update: &RefUpdate, others: &[RefUpdate]) -> Result<PushReply> {
        let path = self.repository.with_handle(|handle| handle.common_dir().join("slotpress-runner"));
        let lock = File::create(path).and_then(|file| file.lock().map(|()| file));
        let _one_runner_at_a_time = lock.context("cannot lock the repository")?;
        if others.iter().chain([update]).any(|it| self.repository.target(&it.name) != it.from) {
            return Ok(PushReply::Rejected("the branch has moved".to_owned()));
        }
        let output = fast_forward(folder, update.to)?;
        let landed = self.repository.target(&update.name) == Some(update.to) || output.succeeded();
        // The markers follow the branch. If the run dies in between, they lag, and the next run moves them.
        for marker in others.iter().filter(|it| landed && it.name.starts_with(MARKERS)) {
            self.note_marker(&marker.name, Some(marker.to));
        }
        Ok(if landed { PushReply::Accepted } else { PushReply::Rejected(output.stderr) })
    }
}

/// Moves the branch checked out in `folder` on to `commit`, unless that would lose a commit or an edit.
pub fn fast_forward(folder: &Path, commit: ObjectId) -> Result<Output> {
    Git::at(folder)
        .settings(&NO_HOUSEKEEPING)
        .settings(&["core.hooksPath=/dev/null"])
        .args(["merge", "--quiet", "--ff-only", "--no-squash", "--no-stat", "--no-autostash"])
        .args(["--no-overwrite-ignore", "--no-verify-signatures", &commit.to_string()])
        .output()
}
