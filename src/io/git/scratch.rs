//! A throwaway clone and its bare remote, on which the user's git set-up has no effect.

use std::path::{Path, PathBuf};

use super::process::Git;
use super::repository::Settings;
use super::{Change, Repository};
use crate::support::problem::Result;

const FAILED: &str = "git failed in the scratch repository";

#[derive(Clone)]
pub struct ScratchClone {
    pub repository: Repository,
    remote: PathBuf,
}

impl ScratchClone {
    /// Makes `blog` and `remote.git` in `folder`, both empty and on `main`.
    pub fn create(folder: &Path) -> Result<Self> {
        let (root, remote) = (folder.join("blog"), folder.join("remote.git"));
        for (path, bare) in [(&root, None), (&remote, Some("--bare"))] {
            let init = ["init", "--template=", "--initial-branch=main"];
            Git::at(folder).isolated().args(init).args(bare).args([path]).run(FAILED)?;
            // It runs in the background, and would race with the removal of the folder.
            git(path, &["config", "maintenance.auto", "false"])?;
        }
        git(&root, &["remote", "add", "origin", "../remote.git"])?;
        Ok(Self { repository: Repository::open(root, "", Settings::Isolated)?, remote })
    }

    /// Commits files and gets them onto the remote, as a merged pull request does.
    pub fn merge(&self, files: &[Change], message: &str) -> Result<()> {
        self.repository.commit_files(files, message)?;
        git(self.repository.root(), &["push", "--set-upstream", "origin", "main"]).map(drop)
    }

    /// Brings the work tree up to what a run has pushed from this clone.
    pub fn catch_up(&self) -> Result<()> {
        git(self.repository.root(), &["merge", "--ff-only", "origin/main"]).map(drop)
    }

    /// Whether the ledger on the remote holds `text` at this moment.
    pub fn remote_ledger_has(&self, text: &str) -> bool {
        git(&self.remote, &["grep", "--quiet", "--fixed-strings", "-e", text, "main", "--", "ledger"]).is_ok()
    }

    /// The remote's commits, oldest first: id, author and subject.
    pub fn log(&self) -> Result<String> {
        git(&self.remote, &["log", "--reverse", "--format=%h  %<(9)%an  %s"])
    }
}

fn git(folder: &Path, args: &[&str]) -> Result<String> {
    Git::at(folder).isolated().args(args).run(FAILED)
}
