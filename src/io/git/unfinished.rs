//! A note in git's folder of the commit that is being made, so that the next command can finish it if this
//! one is killed.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::support::hash::digest;
use crate::support::problem::{Context, Problem, Result};

#[derive(Serialize, Deserialize)]
pub struct Unfinished {
    /// The arguments of the command that began it.
    pub arguments: Vec<String>,
    pub message: String,
    /// The commit that it was to follow.
    pub head: Option<String>,
    pub files: BTreeMap<String, Planned>,
}

#[derive(Serialize, Deserialize)]
pub struct Planned {
    pub text: String,
    /// The digest of what the work tree had at this path.
    pub before: Option<String>,
}

/// What has become of a planned file in the work tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It had the planned text all along.
    Unchanged,
    Unwritten,
    /// The kill came in the middle of writing it.
    Torn,
    Written,
    /// A person has changed it since.
    Edited,
}

impl Planned {
    pub fn progress(&self, found: Option<&[u8]>) -> Progress {
        /// A kill stops a write only between pages, which are at least this large.
        const PAGE: usize = 4096;
        let (text, is_as_before) = (self.text.as_bytes(), found.map(digest) == self.before);
        match found {
            Some(found) if found == text && is_as_before => Progress::Unchanged,
            Some(found) if found == text => Progress::Written,
            Some(_) if is_as_before => Progress::Unwritten,
            Some(found) if found.len().is_multiple_of(PAGE) && text.starts_with(found) => Progress::Torn,
            Some(_) => Progress::Edited,
            None => Progress::Unwritten,
        }
    }
}

pub fn own_arguments() -> Vec<String> {
    std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect()
}

/// The place of the note. One process has it at a time, and the system frees it when that one dies.
pub struct Note {
    path: PathBuf,
    lock: File,
}

impl Note {
    pub fn claim(git_folder: &Path) -> Result<Self> {
        let lock = File::create(git_folder.join("slotpress-commit.guard"))
            .context("cannot write in git's folder")?;
        // A file system without locks is no reason to refuse a commit.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(
                Problem::new("another slotpress is making a commit in this clone").hint("let it finish")
            );
        }
        Ok(Self { path: git_folder.join("slotpress-commit.json"), lock })
    }

    pub fn read(&self) -> Result<Option<Unfinished>> {
        match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            // No file is touched until the note is whole, so one that was cut short means nothing.
            read => Ok(serde_json::from_slice(&read.context(self.path.display())?).ok()),
        }
    }

    pub fn write(&self, commit: &Unfinished) -> Result<()> {
        let json = serde_json::to_vec(commit).map_err(io::Error::from);
        json.and_then(|json| fs::write(&self.path, json)).context("cannot write in git's folder")
    }

    /// A note that stays by mistake does no harm: the next command finds its work done.
    pub fn remove(&self) {
        fs::remove_file(&self.path).ok();
    }
}

impl Drop for Note {
    // Closing is not enough while a child that is being started shares the handle.
    fn drop(&mut self) {
        self.lock.unlock().ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_persons_edit_is_told_from_a_write_that_was_cut_short() {
        for (before, found, progress) in [
            (None, None, Progress::Unwritten),
            (Some("old"), Some("old"), Progress::Unwritten),
            (Some("old"), Some(""), Progress::Torn),
            (Some("old"), Some("new text"), Progress::Written),
            (Some("new text"), Some("new text"), Progress::Unchanged),
            (Some("old"), Some("new"), Progress::Edited),
            (None, Some("new text, and more"), Progress::Edited),
        ] {
            let planned = Planned { text: "new text".to_owned(), before: before.map(digest) };
            assert_eq!(planned.progress(found.map(str::as_bytes)), progress);
        }
    }
}
