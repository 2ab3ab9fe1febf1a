//! Writes a setup's files into the work tree, and overwrites none.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::Setup;
use crate::io::git::{Change, Repository};
use crate::support::clock::Time;
use crate::support::files::{FileKind, Files};
use crate::support::problem::{Context, Problem, Result};

pub struct Installed {
    pub new: Vec<Change>,
    /// What would have been written where a file exists already.
    pub kept: Vec<Change>,
}

/// `repository` is seen from its top, where the paths of a setup start.
pub fn install(repository: &Repository, setup: &Setup, now: Time) -> Result<Installed> {
    let wanted = setup.files(&*repository.work_tree(), now)?;
    let (kept, new): (Vec<_>, Vec<_>) = wanted.into_iter().partition(|file| exists(repository, &file.path));
    new.iter().try_for_each(|file| refuse_link(&*repository.work_tree(), &file.path))?;
    new.iter().try_for_each(|file| create(repository.root(), file))?;
    Ok(Installed { new, kept })
}

/// Only a clone knows its remote's default branch. Elsewhere, try the usual names, then the current branch.
pub fn default_branch(repository: &Repository) -> Option<String> {
    let usual = || ["main", "master"].into_iter().find(|name| repository.origin_has(name)).map(str::to_owned);
    repository.origin_head().or_else(usual).or_else(|| repository.current_branch())
}

/// Also true of an ignored file and of a broken symlink.
pub fn exists(repository: &Repository, path: &str) -> bool {
    repository.root().join(path).symlink_metadata().is_ok()
}

fn refuse_link(files: &dyn Files, path: &str) -> Result<()> {
    if files.kind(path) != Some(FileKind::Symlink) {
        return Ok(());
    }
    Err(Problem::new("a folder on the way to this file is a symlink, which git does not follow")
        .in_file(path)
        .hint("make it a real folder"))
}

fn create(root: &Path, file: &Change) -> Result<()> {
    let path = root.join(&file.path);
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(root))?;
        fs::File::create_new(&path)?.write_all(file.text.as_bytes())
    };
    write().context("cannot write the file").map_err(|problem| problem.in_file(&file.path))
}
