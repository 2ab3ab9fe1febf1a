//! What `slotpress init` writes and says. Only `install` touches the disk.

mod answers;
mod install;
mod jobs;
mod pins;
mod reach;
mod schedule;
mod source;
mod steps;
#[cfg(test)]
mod tests;
mod timetable;
mod workflows;

pub use answers::{Answers, existing_blog};
pub use install::{Installed, default_branch, exists, install};
pub use jobs::within;
pub use reach::unreached_times;
pub use source::source;
pub use steps::steps_left;
pub use timetable::Timetable;
pub use workflows::{Host, stale_workflows};

use crate::io::git::Change;
use crate::model::config::{self, Config};
use crate::model::ledger;
use crate::support::clock::Time;
use crate::support::files::{Files, read_text};
use crate::support::problem::Result;
use workflows::file;

/// The choices that `init` has gathered, from which its files follow.
pub struct Setup {
    pub config: Config,
    /// The blog's folder in the repository; empty at the top.
    pub folder: String,
    /// The config's text, if the repository has none yet.
    pub new_config: Option<String>,
    /// The CI host to write workflows for, if any.
    pub host: Option<Host>,
    /// Where CI jobs get slotpress, if the person has said.
    pub source: Option<String>,
}

impl Setup {
    /// Whether jobs build slotpress and do not download it, if a source is named.
    fn builds(&self, top: &dyn Files) -> Option<bool> {
        let committed = read_text(top, &self.host?.source_file(), 1 << 20).ok();
        committed.as_ref().or(self.source.as_ref()).map(|source| !source.contains("#sha256="))
    }

    /// Every file that a repository with these files at its `top` should have, by its path from there.
    pub fn files(&self, top: &dyn Files, now: Time) -> Result<Vec<Change>> {
        let inside = |path: &str| within(&self.folder, path);
        let mut files = Vec::new();
        if let Some(text) = &self.new_config {
            files.push(file(inside(config::FILE), text));
            let content = inside(&self.config.content);
            let entries = top.list(&content)?;
            if !entries.iter().any(|entry| entry.path.ends_with(".md") || entry.path.ends_with(".markdown")) {
                files.push(file(format!("{content}/hello-from-git.md"), include_str!("templates/sample.md")));
            }
        }
        let ledger = inside(ledger::file::ROOT);
        files.push(file(format!("{ledger}/README.md"), include_str!("templates/ledger.md")));
        if let Some(host) = self.host {
            files.extend(host.files(top, self, now)?);
            files.extend(self.source.iter().map(|source| file(host.source_file(), format!("{source}\n"))));
        }
        Ok(files)
    }
}
