//! What `slotpress init` writes and says. Only `install` touches the disk.

mod answers;
mod install;
mod jobs;
mod schedule;
mod source;
mod steps;
#[cfg(test)]
mod tests;
mod workflows;

pub use answers::{Answers, existing_blog};
pub use install::{Installed, default_branch, exists, install};
pub use source::source;
pub use steps::steps_left;
pub use workflows::{Host, stale_workflows};

use crate::io::git::Change;
use crate::model::config::{self, Config};
use crate::model::ledger;
use crate::support::clock::Time;
use crate::support::files::Files;
use crate::support::problem::Result;
use workflows::file;

/// The choices that `init` has gathered, from which its files follow.
pub struct Setup {
    pub config: Config,
    /// The config's text, if the repository has none yet.
    pub new_config: Option<String>,
    /// The CI host to write workflows for, if any.
    pub host: Option<Host>,
    /// Where CI jobs get slotpress, if the person has said.
    pub source: Option<String>,
}

impl Setup {
    /// Every file that a repository with these `existing` ones should have.
    pub fn files(&self, existing: &dyn Files, now: Time) -> Result<Vec<Change>> {
        let mut files = Vec::new();
        if let Some(text) = &self.new_config {
            files.push(file(config::FILE, text));
            let entries = existing.list(&self.config.content)?;
            if !entries.iter().any(|entry| entry.path.ends_with(".md") || entry.path.ends_with(".markdown")) {
                let path = format!("{}/hello-from-git.md", self.config.content);
                files.push(file(path, include_str!("templates/sample.md")));
            }
        }
        files.push(file(format!("{}/README.md", ledger::file::ROOT), include_str!("templates/ledger.md")));
        if let Some(host) = self.host {
            files.extend(host.files(&self.config, now)?);
            files.extend(self.source.iter().map(|source| file(host.source_file(), format!("{source}\n"))));
        }
        Ok(files)
    }
}
