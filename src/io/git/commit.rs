//! Commits files on a person's behalf. It uses `git commit`, so that their hooks and signing apply.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::tree::not_a_file;
use super::work_tree::crosses_link;
use super::{Change, Repository};
use crate::support::files::FileKind;
use crate::support::problem::{Context, Problem, Result};

const FAILED: &str = "git did not make the commit";

/// The files to commit. They are sorted, since git adds sorted paths to an index fastest.
type TextsByPath<'a> = BTreeMap<&'a str, &'a str>;

impl Repository {
    /// Writes `files` into the work tree and commits only them on the current branch. Other staged and
    /// unstaged work stays as it is, and a failure undoes everything. Returns the new HEAD, which is the
    /// old one if it had these files already.
    pub fn commit_files(&self, files: &[Change], message: &str) -> Result<String> {
        let texts: TextsByPath = files.iter().map(|file| (file.path.as_str(), file.text.as_str())).collect();
        self.check_ready_to_commit()?;
        texts.keys().try_for_each(|path| self.check_writable(path))?;
        self.check_no_edit_is_lost(&texts)?;
        let mut undo = Undo::default();
        for (path, text) in &texts {
            let written = undo.write(self.root().join(path), text).context("cannot write the file");
            written.map_err(|problem| problem.in_file(*path))?;
        }
        self.commit_paths(&texts.keys().flat_map(|path| [path, "\0"]).collect::<String>(), message)?;
        undo.cancel();
        self.resolve("HEAD")
    }

    pub fn check_ready_to_commit(&self) -> Result<()> {
        if self.with_handle(|handle| handle.state().is_some()) {
            return Err(Problem::new("git is in the middle of a merge, rebase or the like")
                .hint("finish or abort it first; `git status` says how"));
        }
        if self.current_branch().is_none() {
            return Err(Problem::new("HEAD is detached, so the commit would be on no branch")
                .hint("run `git switch -c NAME` first"));
        }
        self.identity().map(drop)
    }

    fn check_writable(&self, path: &str) -> Result<()> {
        let is_valid =
            |name: &str| gix::validate::path::component(name.into(), None, Default::default()).is_ok();
        if path.contains('\0') || !path.split('/').all(is_valid) {
            return Err(Problem::new("git does not allow this path").in_file(path));
        }
        if crosses_link(self.root(), path) {
            return Err(not_a_file(path, Some(FileKind::Symlink)));
        }
        Ok(())
    }

    /// Refuses to overwrite a file that has uncommitted changes.
    fn check_no_edit_is_lost(&self, texts: &TextsByPath) -> Result<()> {
        let differs =
            |path, text: &str| fs::read(self.root().join(path)).is_ok_and(|old| old != text.as_bytes());
        let replaced: Vec<_> = texts.iter().filter(|(path, text)| differs(**path, text)).collect();
        if replaced.is_empty() {
            return Ok(());
        }
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"];
        let status = self.git().args(status).run(FAILED)?;
        let edited: HashSet<_> = status.split('\0').filter_map(|line| line.get(3..)).collect();
        let head = self.target("HEAD").map(|head| self.files_of(head)).transpose()?;
        let is_committed = |path| !edited.contains(path) && head.iter().any(|head| head.kind(path).is_some());
        match replaced.into_iter().find(|(path, _)| !is_committed(**path)) {
            Some((path, _)) => Err(Problem::new("the file has uncommitted changes, which would be lost")
                .in_file(*path)
                .hint("commit or stash them first")),
            None => Ok(()),
        }
    }

    /// Commits only `paths`, each ended by a NUL. It uses a scratch index, so that other staged work stays
    /// out.
    fn commit_paths(&self, paths: &str, message: &str) -> Result<()> {
        let scratch = self.with_handle(|handle| tempfile::tempdir_in(handle.git_dir())).context(FAILED)?;
        let index = scratch.path().join("index");
        let head = self.target("HEAD").map(|head| head.to_string());
        if let Some(head) = &head {
            // With `-m`, the copy keeps the real index's file times, so git need not hash every file again.
            let output = format!("--index-output={}", index.display());
            self.git().args(["read-tree", "-m", "-i", &output, head]).run(FAILED)?;
        }
        let add = || self.git().args(["update-index", "--add", "-z", "--stdin"]).input(paths);
        add().index_file(&index).run(FAILED)?;
        let in_scratch = || self.git().index_file(&index);
        if !in_scratch().args(["diff", "--cached", "--quiet", "--no-ext-diff"]).output()?.succeeded() {
            let commit = ["commit", "--quiet", "--cleanup=whitespace", "--file=-"];
            in_scratch().args(commit).input(message).run(FAILED)?;
        }
        add().run(FAILED).map(drop).or_else(|problem| self.move_head_back(head.as_deref()).and(Err(problem)))
    }

    fn move_head_back(&self, commit: Option<&str>) -> Result<String> {
        let args = commit.map_or(["-d", "HEAD"], |commit| ["HEAD", commit]);
        self.git().args(["update-ref"]).args(args).run("cannot take back the commit")
    }
}

/// Writes files, and puts the work tree back when it is dropped without [`Undo::cancel`].
#[derive(Default)]
struct Undo {
    /// Each file that was written, with what it held before.
    files: Vec<(PathBuf, Option<Vec<u8>>)>,
    /// The folders that were made, parents first.
    new_folders: Vec<PathBuf>,
}

impl Undo {
    fn write(&mut self, file: PathBuf, text: &str) -> io::Result<()> {
        let missing: Vec<&Path> = file.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            self.new_folders.push(folder.to_owned());
        }
        let before = file.exists().then(|| fs::read(&file)).transpose()?;
        self.files.push((file.clone(), before));
        fs::write(file, text)
    }

    fn cancel(mut self) {
        self.files.clear();
        self.new_folders.clear();
    }
}

impl Drop for Undo {
    // The failure that led here is the one to report, so each step only tries.
    fn drop(&mut self) {
        for (file, before) in &self.files {
            before.as_ref().map_or_else(|| fs::remove_file(file), |bytes| fs::write(file, bytes)).ok();
        }
        for folder in self.new_folders.iter().rev() {
            fs::remove_dir(folder).ok();
        }
    }
}
