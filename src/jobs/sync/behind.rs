//! Whether this clone has all the records. To one that lacks some, a run's work looks like an editor's, and a
//! colleague's merged post like one that is new on the site.

use crate::io::git::{GitRemote, Remote};
use crate::jobs::workspace::Workspace;
use crate::model::ledger::file::ROOT;
use crate::support::problem::{Problem, Result};
use crate::support::text::count;

/// Gives a warning if the remote cannot be asked.
pub async fn check_up_to_date(workspace: &Workspace, site: &str) -> Result<Option<Problem>> {
    let listed = async {
        GitRemote::open(&workspace.repository, site)?.fetch().await?.files.list(&format!("{ROOT}/{site}"))
    };
    let records = match listed.await {
        Ok(records) => records,
        Err(problem) => {
            let cause = format!("cannot tell whether this clone is up to date: {}", problem.cause);
            return Ok(Some(Problem::new(cause)));
        }
    };
    // A finding changes no binding.
    let counting = records.iter().filter(|record| !record.path.ends_with(".finding.toml"));
    match counting.filter(|record| workspace.files.kind(&record.path).is_none()).count() {
        0 => Ok(None),
        missing => Err(Problem::new(format!(
            "this clone lacks {} that the remote has",
            count(missing, "ledger file")
        ))
        .hint("`git pull` first; on another branch, merge the publishing branch into it")),
    }
}
