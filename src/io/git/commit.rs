//! Commits files on a person's behalf. It uses `git commit`, so that their hooks and signing apply.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::process::Git;
use super::tree::not_a_file;
use super::unfinished::{Note, Planned, Progress, Unfinished, own_arguments};
use super::work_tree::crosses_link;
use super::{Change, Repository};
use crate::support::files::FileKind;
use crate::support::hash::digest;
use crate::support::problem::{Context, Problem, Result};

const FAILED: &str = "git did not make the commit";
/// More than any file that slotpress commits.
const MAX_BYTES: u64 = 1 << 30;

/// A commit that an earlier command began, and this one finished.
pub struct Resumed {
    pub commit: String,
    pub message: String,
    /// Whether the earlier command had the same arguments.
    pub is_this_command: bool,
}

/// The files to commit. They are sorted, since git adds sorted paths to an index fastest.
type TextsByPath<'a> = BTreeMap<&'a str, &'a str>;

impl Repository {
    /// Writes `files` into the work tree and commits only them on the current branch. Other staged and
    /// unstaged work stays as it is, and a failure undoes everything. Returns the new HEAD, which is the
    /// old one if it had these files already. After a kill, [`Repository::resume_commit`] does the rest.
    pub fn commit_files(&self, files: &[Change], message: &str) -> Result<String> {
        let texts: TextsByPath = files.iter().map(|file| (file.path.as_str(), file.text.as_str())).collect();
        self.check_ready_to_commit()?;
        texts.keys().try_for_each(|path| self.check_writable(path))?;
        self.check_no_edit_is_lost(&texts)?;
        let note = self.note()?;
        let plan = |(path, text): (&&str, &&str)| {
            let before = fs::read(self.root().join(path)).ok().map(digest);
            (path.to_string(), Planned { text: text.to_string(), before })
        };
        note.write(&Unfinished {
            arguments: own_arguments(),
            message: message.to_owned(),
            head: self.target("HEAD").map(|head| head.to_string()),
            files: texts.iter().map(plan).collect(),
        })?;
        let committed = self.write_and_commit(&texts, &TextsByPath::new(), message);
        note.remove();
        committed
    }

    /// Finishes the commit of a command that was killed, if the work tree still has some of its files. A file
    /// that a person has edited since is committed as it was planned, and keeps the edit as a change.
    pub fn resume_commit(&self) -> Result<Option<Resumed>> {
        let note = self.note()?;
        let Some(unfinished) = note.read()? else { return Ok(None) };
        let head = self.target("HEAD");
        // The killed command's git may still be at work, and win the race to commit.
        let again =
            |problem| if self.target("HEAD") == head { Err(problem) } else { self.finish(&unfinished) };
        let commit = self.finish(&unfinished).or_else(again).map_err(|Problem { cause, file, .. }| {
            let hint =
                "mend that and try again, or remove or restore the files that `git status` shows for it";
            Problem {
                file,
                ..Problem::new(format!("an interrupted commit cannot be finished: {cause}")).hint(hint)
            }
        })?;
        note.remove();
        let Unfinished { arguments, message, .. } = unfinished;
        Ok(commit.map(|commit| Resumed { commit, message, is_this_command: arguments == own_arguments() }))
    }

    fn note(&self) -> Result<Note> {
        self.with_handle(|handle| Note::claim(handle.git_dir()))
    }

    fn finish(&self, Unfinished { message, head, files, .. }: &Unfinished) -> Result<Option<String>> {
        let progress = |(path, planned): (&String, &Planned)| {
            planned.progress(fs::read(self.root().join(path)).ok().as_deref())
        };
        let progress = Vec::from_iter(files.iter().map(progress));
        if !progress.iter().any(|it| matches!(it, Progress::Written | Progress::Torn)) {
            return Ok(None);
        }
        self.check_ready_to_commit()?;
        let (then, now) = (head.as_deref().and_then(|head| self.tree(head).ok()), self.tree("HEAD").ok());
        let (mut texts, mut beneath_edits) = (TextsByPath::new(), TextsByPath::new());
        for ((path, Planned { text, .. }), progress) in files.iter().zip(progress) {
            self.check_writable(path)?;
            let [then, now] = [&then, &now].map(|tree| tree.as_ref()?.read(path, MAX_BYTES).ok());
            let has_later_version = now != then && now.as_deref() != Some(text.as_bytes());
            match progress {
                Progress::Written => texts.insert(path, text),
                _ if has_later_version => None,
                Progress::Edited => beneath_edits.insert(path, text),
                Progress::Unchanged | Progress::Unwritten | Progress::Torn => texts.insert(path, text),
            };
        }
        self.write_and_commit(&texts, &beneath_edits, message).map(Some)
    }

    /// Commits both sets of files, but writes only `texts` into the work tree.
    fn write_and_commit(
        &self,
        texts: &TextsByPath,
        beneath_edits: &TextsByPath,
        message: &str,
    ) -> Result<String> {
        let mut undo = Undo::default();
        for (path, text) in texts {
            let written = undo.write(self.root().join(path), text).context("cannot write the file");
            written.map_err(|problem| problem.in_file(*path))?;
        }
        let mut entries = String::new();
        for (path, text) in beneath_edits {
            let store = self.git().args(["hash-object", "-w", "--stdin", "--path", path]).input(*text);
            entries += &format!("100644 {}\t{}\0", store.run(FAILED)?.trim(), self.full_path(path));
        }
        self.commit_paths(
            &texts.keys().flat_map(|path| [path, "\0"]).collect::<String>(),
            &entries,
            message,
        )?;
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
        let is_committed = |path: &str| {
            !edited.contains(&*self.full_path(path)) && head.iter().any(|head| head.kind(path).is_some())
        };
        match replaced.into_iter().find(|(path, _)| !is_committed(path)) {
            Some((path, _)) => Err(Problem::new("the file has uncommitted changes, which would be lost")
                .in_file(*path)
                .hint("commit or stash them first")),
            None => Ok(()),
        }
    }

    /// Commits only `paths`, from the work tree, and `entries` of an index, each ended by a NUL. It uses a
    /// scratch index, so that other staged work stays out.
    fn commit_paths(&self, paths: &str, entries: &str, message: &str) -> Result<()> {
        let scratch = self.with_handle(|handle| tempfile::tempdir_in(handle.git_dir())).context(FAILED)?;
        let index = scratch.path().join("index");
        let head = self.target("HEAD").map(|head| head.to_string());
        if let Some(head) = &head {
            // With `-m`, the copy keeps the real index's file times, so git need not hash every file again.
            let output = format!("--index-output={}", index.display());
            self.git().apart().args(["read-tree", "-m", "-i", &output, head]).run(FAILED)?;
        }
        let add = |git: &dyn Fn() -> Git| {
            let mut lists =
                [("--stdin", paths), ("--index-info", entries)].into_iter().filter(|it| !it.1.is_empty());
            lists.try_for_each(|(form, list)| {
                git().args(["update-index", "--add", "-z", form]).input(list).run(FAILED).map(drop)
            })
        };
        let in_scratch = || self.git().index_file(&index);
        add(&in_scratch)?;
        if !in_scratch().args(["diff", "--cached", "--quiet", "--no-ext-diff"]).output()?.succeeded() {
            let commit = ["commit", "--quiet", "--cleanup=whitespace", "--file=-"];
            in_scratch().args(commit).input(message).run(FAILED)?;
        }
        add(&|| self.git().apart()).or_else(|problem| self.move_head_back(head.as_deref()).and(Err(problem)))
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
        if before.as_deref() == Some(text.as_bytes()) {
            return Ok(());
        }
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
