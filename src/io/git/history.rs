//! What commits changed, and who made them.

use std::collections::BTreeSet;

use gix::ObjectId;
use gix::diff::tree::recorder::Change as TreeChange;
use gix::objs::TreeRefIter;

use super::repository::UNSHALLOW;
use super::tree::{prefix, subtree};
use super::{Identity, Repository};
use crate::support::problem::{Context, Problem, Result};

/// One commit's new trees are the next one's old trees.
const TREE_CACHE_BYTES: usize = 16 << 20;
const UNREADABLE: &str = "cannot read git's history";

/// The trailer of a commit in which a run put back what the branch had lost.
pub const RESTORED: &str = "Restored-Files:";

/// The paths at which two commits differ, each list sorted. A renamed file is removed and added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangedPaths {
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
}

/// A commit that added or changed a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileCommit {
    pub commit: String,
    pub author: Identity,
}

/// A commit, and how it differs from its parents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Revision {
    pub commit: String,
    pub parents: Vec<String>,
    pub author: Identity,
    /// Whether a run made it to put back lost files.
    pub restores: bool,
    /// The changes against the first parent, sorted by path. For a merge, they are followed by the files of
    /// each other parent that it changed or dropped.
    pub files: Vec<FileChange>,
}

/// One file before and after a commit. `None` is a side that lacks the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange<Content = Vec<u8>> {
    pub path: String,
    pub old: Option<Content>,
    pub new: Option<Content>,
}

impl Repository {
    /// How the files below `folder` differ between two commits.
    pub fn changes(&self, from: &str, to: &str, folder: &str) -> Result<ChangedPaths> {
        let (from, to) = (self.commit_id(from)?, self.commit_id(to)?);
        let mut changes = ChangedPaths::default();
        for file in self.with_handle(|handle| diff(handle, Some(from), to, &Scope::of(self, folder)))? {
            match file {
                FileChange { old: None, path, .. } => changes.added.push(path),
                FileChange { new: None, path, .. } => changes.removed.push(path),
                FileChange { path, .. } => changes.changed.push(path),
            }
        }
        Ok(changes)
    }

    /// The paths below `folder` at which the work tree, untracked files included, differs from `rev`.
    pub fn changed_since(&self, rev: &str, folder: &str) -> Result<BTreeSet<String>> {
        let (commit, below) = (self.resolve(rev)?, self.pathspec(folder));
        let list = |command: &[&str]| self.git().args(command).args(["-z", "--", &below]).run(UNREADABLE);
        let tracked =
            list(&["--no-optional-locks", "diff", "--name-only", "--no-renames", "--relative", &commit])?;
        let untracked = list(&["ls-files", "--others", "--exclude-standard"])?;
        Ok((tracked + &untracked).split_terminator('\0').map(str::to_owned).collect())
    }

    /// Whether a commit by `email` that this clone has, or once had on a branch, holds `path` as `rev` does.
    pub fn has_written(&self, email: &str, rev: &str, path: &str) -> Result<bool> {
        let Some(blob) = self.tree(rev)?.object_id(path) else { return Ok(false) };
        let commits = self
            .git()
            .args(["rev-list", "--all", "--reflog", "--full-history", "--no-merges", "--fixed-strings", "-i"])
            .args([format!("--author=<{email}>"), "--".to_owned(), self.pathspec(path)])
            .run(UNREADABLE)?;
        let has_it = |commit| self.tree(commit).ok()?.object_id(path).filter(|id| *id == blob);
        Ok(commits.lines().any(|commit| has_it(commit).is_some()))
    }

    /// Who last changed any of `paths`, as of HEAD; `None` if none was ever committed.
    pub fn last_author(&self, paths: &[&str]) -> Result<Option<Identity>> {
        Ok(self.last_change("HEAD", paths)?.map(|change| change.author))
    }

    /// The last commit up to `rev` that changed any of `paths`.
    pub fn last_change(&self, rev: &str, paths: &[&str]) -> Result<Option<FileCommit>> {
        let paths = paths.iter().map(|path| self.pathspec(path));
        let last = self
            .git()
            .args(["rev-list", "--ignore-missing", "--max-count=1", "--end-of-options", rev, "--"])
            .args(paths)
            .run(UNREADABLE)?;
        let Some(commit) = last.lines().next() else { return Ok(None) };
        // The oldest commit of a shallow clone seems to add every file.
        if self.is_shallow() && self.commit_id(&format!("{commit}^")).is_err() {
            return Err(
                Problem::new("this shallow clone cannot tell who last changed the file").hint(UNSHALLOW)
            );
        }
        let id = self.commit_id(commit)?;
        let author = self.with_handle(|handle| author(handle, id))?;
        Ok(Some(FileCommit { commit: commit.to_owned(), author }))
    }

    /// The commits up to HEAD that added or changed `path`, newest first. History is read as needed.
    pub fn versions_of(&self, path: &str) -> impl Iterator<Item = Result<FileCommit>> + use<> {
        let (repository, path) = (self.clone(), path.to_owned());
        let mut skip = self.target("HEAD").map(|_| 0);
        let pages = std::iter::from_fn(move || {
            let start = skip.take()?;
            let count = 1 + 8 * start;
            let page = repository.log(&path, start, count);
            skip = page.as_ref().is_ok_and(|page| page.len() == count).then_some(start + count);
            Some(page)
        });
        pages.flat_map(|page| match page {
            Ok(page) => page.into_iter().flatten().map(Ok).collect(),
            Err(problem) => vec![Err(problem)],
        })
    }

    /// One item for each commit that touched `path`: `None` where it removed the file.
    fn log(&self, path: &str, skip: usize, count: usize) -> Result<Vec<Option<FileCommit>>> {
        let log = self
            .git()
            .args(["rev-list", &format!("--skip={skip}"), &format!("--max-count={count}"), "HEAD", "--"])
            .args([self.pathspec(path)])
            .run(UNREADABLE)?;
        let version = |commit: &str| {
            let id = self.commit_id(commit)?;
            let author = self.with_handle(|handle| author(handle, id))?;
            Ok(self.files_of(id)?.kind(path).map(|_| FileCommit { commit: commit.to_owned(), author }))
        };
        log.lines().map(version).collect()
    }

    /// The commits that `tips` reach and `known` do not, with what each changed below `folder`.
    ///
    /// Parents come before their children; otherwise the oldest is first.
    pub fn history(
        &self,
        tips: &[String],
        known: &[String],
        folder: &str,
    ) -> Result<impl Iterator<Item = Result<Revision>> + use<>> {
        let listed = self.list_commits(tips, known)?;
        let (mut handle, scope) = (self.detached_handle()?, Scope::of(self, folder));
        handle.object_cache_size(TREE_CACHE_BYTES);
        Ok(listed.into_iter().map(move |(commit, parents)| revision(&handle, commit, &parents, &scope)))
    }

    /// The commit of every ref in this clone.
    pub fn all_tips(&self) -> Result<Vec<String>> {
        let tips = self.git().args(["rev-list", "--no-walk", "--all"]).run(UNREADABLE)?;
        Ok(tips.lines().map(str::to_owned).collect())
    }

    /// The commits that `tips` reach and `known` do not, oldest first, each with its parents.
    fn list_commits(&self, tips: &[String], known: &[String]) -> Result<Vec<(ObjectId, Vec<ObjectId>)>> {
        let wanted = tips.iter().map(|tip| Ok(format!("{}\n", self.resolve(tip)?)));
        let unwanted = known.iter().map(|tip| Ok(format!("^{}\n", self.resolve(tip)?)));
        let range = wanted.chain(unwanted).collect::<Result<String>>()?;
        let list = ["rev-list", "--date-order", "--reverse", "--parents", "--stdin"];
        let parse = |id: &str| ObjectId::from_hex(id.as_bytes()).context(UNREADABLE);
        let parse_line = |line: &str| {
            let (commit, parents) = line.split_once(' ').unwrap_or((line, ""));
            Ok((parse(commit)?, parents.split_whitespace().map(parse).collect::<Result<_>>()?))
        };
        self.git().args(list).input(range).run(UNREADABLE)?.lines().map(parse_line).collect()
    }
}

/// The folder of the blog's in which commits are compared.
struct Scope {
    full_path: String,
    /// What its files' paths start with, from the blog's folder.
    prefix: String,
}

impl Scope {
    fn of(repository: &Repository, folder: &str) -> Self {
        Self { full_path: repository.full_path(folder), prefix: prefix(folder) }
    }
}

fn revision(
    handle: &gix::Repository,
    commit: ObjectId,
    parents: &[ObjectId],
    scope: &Scope,
) -> Result<Revision> {
    let mut changes = diff(handle, parents.first().copied(), commit, scope)?;
    for &merged in parents.iter().skip(1) {
        changes.extend(diff(handle, Some(merged), commit, scope)?.into_iter().filter(|it| it.old.is_some()));
    }
    let read = |id: Option<ObjectId>| {
        id.map(|id| handle.find_blob(id).map(|blob| blob.data.clone())).transpose().context(UNREADABLE)
    };
    let files = changes
        .into_iter()
        .map(|file| Ok(FileChange { path: file.path, old: read(file.old)?, new: read(file.new)? }));
    Ok(Revision {
        commit: commit.to_string(),
        parents: parents.iter().map(ObjectId::to_string).collect(),
        author: author(handle, commit)?,
        restores: restores(handle, commit)?,
        files: files.collect::<Result<_>>()?,
    })
}

fn restores(handle: &gix::Repository, commit: ObjectId) -> Result<bool> {
    let message = handle.find_commit(commit).context(UNREADABLE)?.message_raw_sloppy().to_string();
    Ok(message.lines().next_back().is_some_and(|line| line.starts_with(RESTORED)))
}

fn author(handle: &gix::Repository, commit: ObjectId) -> Result<Identity> {
    let commit = handle.find_commit(commit).context(UNREADABLE)?;
    let author = commit.author().context(UNREADABLE)?;
    Ok(Identity { name: author.name.to_string(), email: author.email.to_string() })
}

/// The files and symlinks in `scope` whose content differs, sorted by path.
fn diff(
    handle: &gix::Repository,
    from: Option<ObjectId>,
    to: ObjectId,
    scope: &Scope,
) -> Result<Vec<FileChange<ObjectId>>> {
    let [old, new] =
        [from, Some(to)].map(|commit| subtree(handle, commit, &scope.full_path).context(UNREADABLE));
    let (old, new) = (old?, new?);
    let [old, new] = [&old, &new].map(|tree| TreeRefIter::from_bytes(&tree.data, handle.object_hash()));
    let mut recorder = gix::diff::tree::Recorder::default();
    gix::diff::tree(old, new, gix::diff::tree::State::default(), &handle.objects, &mut recorder)
        .context(UNREADABLE)?;
    let mut files: Vec<_> =
        recorder.records.into_iter().filter_map(|change| file(&scope.prefix, change)).collect();
    files.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(files)
}

fn file(prefix: &str, change: TreeChange) -> Option<FileChange<ObjectId>> {
    let blob = |mode: gix::objs::tree::EntryMode, id| mode.is_blob_or_symlink().then_some(id);
    let (path, old, new) = match change {
        TreeChange::Addition { path, entry_mode, oid, .. } => (path, None, blob(entry_mode, oid)),
        TreeChange::Deletion { path, entry_mode, oid, .. } => (path, blob(entry_mode, oid), None),
        TreeChange::Modification { path, previous_entry_mode, previous_oid, entry_mode, oid } => {
            (path, blob(previous_entry_mode, previous_oid), blob(entry_mode, oid))
        }
    };
    (old != new).then(|| FileChange { path: format!("{prefix}{path}"), old, new })
}
