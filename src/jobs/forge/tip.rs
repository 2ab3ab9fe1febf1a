//! A site's publishing branch as the remote has it now. A job's checkout is older, and may be of another
//! branch.

use std::sync::Arc;

use crate::io::git::{GitRemote, Remote, Repository};
use crate::io::wordpress::Client;
use crate::jobs::sync::{LocalClone, Sources};
use crate::jobs::workspace::Workspace;
use crate::model::config::Config;
use crate::model::plan::World;
use crate::support::clock::{Clock, Time};
use crate::support::files::Files;
use crate::support::problem::Result;
use crate::support::progress::Progress;

pub struct Tip {
    pub commit: String,
    /// Of one site.
    pub workspace: Workspace,
}

impl Tip {
    pub async fn fetch(repository: &Repository, site: &str, now: Time) -> Result<Self> {
        let snapshot = GitRemote::open(repository, site)?.fetch().await?;
        let workspace =
            Workspace::from_files(repository.clone(), snapshot.config, snapshot.files, Some(site), now)?;
        Ok(Self { commit: snapshot.commit, workspace })
    }

    /// The same site and config, with the files of another commit.
    pub(super) fn at(&self, commit: String, files: Arc<dyn Files>) -> Result<Self> {
        let Workspace { repository, config, now, .. } = &self.workspace;
        let site = Some(self.world().site.name.as_str());
        let workspace = Workspace::from_files(repository.clone(), config.clone(), files, site, *now)?;
        Ok(Self { commit, workspace })
    }

    pub fn world(&self) -> World<'_> {
        self.workspace.worlds().next().expect("the workspace was opened for one site")
    }

    /// For `sync`, `pull` and `rebind`, as if a person had this commit checked out.
    pub fn sources<'a>(
        &'a self,
        client: &'a Client,
        clock: &'a dyn Clock,
        by: &'a str,
        progress: &'a dyn Fn(Progress),
    ) -> Sources<'a> {
        let files = &*self.workspace.files;
        Sources { world: self.world(), repository: self, files, client, clock, by, progress }
    }
}

impl LocalClone for Tip {
    fn tree(&self, rev: &str) -> Result<Arc<dyn Files>> {
        self.workspace.repository.tree(if rev == "HEAD" { &self.commit } else { rev })
    }

    /// Only a post that both sides changed needs history, so a shallow checkout fetches it no sooner.
    fn commits_of(&self, path: &str) -> Box<dyn Iterator<Item = Result<String>>> {
        let Workspace { repository, config: Config { remote, .. }, .. } = &self.workspace;
        match remote.as_deref().map_or(Ok(()), |remote| repository.fetch_history(remote, &[&self.commit])) {
            Ok(()) => repository.commits_of(path),
            Err(problem) => Box::new(std::iter::once(Err(problem))),
        }
    }

    fn is_shallow(&self) -> bool {
        self.workspace.repository.is_shallow()
    }

    fn is_occupied(&self, path: &str) -> bool {
        let files = &self.workspace.files;
        files.kind(path).is_some() || files.list(path).is_ok_and(|below| !below.is_empty())
    }
}
