//! What the commands that talk to a forge share: finding it, and the page of the job.

use std::rc::Rc;
use std::sync::Arc;

use super::environment::variable;
use crate::io::forge::{Forge, ForgeKind};
use crate::io::git::Repository;
use crate::model::config::{self, Config};
use crate::support::clock::SystemClock;
use crate::support::files::Files;
use crate::support::problem::Result;

/// The forge that the config in `files` names. If that cannot be read, which is worth reporting there, only CI's
/// variables count: the remote may be on a host that the token is not meant for.
pub async fn find(repository: &Repository, files: Result<Arc<dyn Files>>) -> Result<Forge> {
    let find = async |config: &Config| Forge::find(config, repository, &variable, Rc::new(SystemClock)).await;
    let defaults = Config::parse("timezone = 'UTC'")?;
    match files.and_then(|files| files.kind(config::FILE).map(|_| Config::load(&*files)).transpose()) {
        Ok(config) => find(&config.unwrap_or(defaults)).await,
        Err(unreadable) => find(&Config { remote: None, ..defaults }).await.or(Err(unreadable)),
    }
}

pub fn job_page(forge: &Forge) -> Option<String> {
    let run = if forge.kind() == ForgeKind::Gitea { "GITHUB_RUN_NUMBER" } else { "GITHUB_RUN_ID" };
    variable("CI_JOB_URL").or_else(|| {
        let [server, project, run] = ["GITHUB_SERVER_URL", "GITHUB_REPOSITORY", run].map(variable);
        Some(format!("{}/{}/actions/runs/{}", server?.trim_end_matches('/'), project?, run?))
    })
}

/// Reads the outcome of a step, in the words of any CI.
pub fn is_failure(outcome: Option<&str>) -> bool {
    outcome.is_some_and(|outcome| outcome != "success")
}
