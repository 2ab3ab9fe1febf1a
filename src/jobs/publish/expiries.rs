//! What a run must read around the expiries that labels leave to the plugin.

use super::review::Reviewer;
use super::runner::Runner;
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::Binding;
use crate::model::site::Directory;
use crate::support::problem::{Problem, Result};

/// A file may have put its expiry off too late. Says whether the plugin has taken one of these rows down.
pub async fn finds_carried_out(runner: &mut Runner<'_>, rows: &[RowId]) -> Result<bool> {
    let mut posts = owners(runner, rows);
    posts.retain(|post| runner.journal.ledger().binding(post).is_some_and(Binding::is_live));
    let done = runner.summary.done.len();
    review(runner, &posts).await?;
    Ok(runner.summary.done.len() > done)
}

/// The plugin has not taken the expiries of these rows. Says whether a read finds something new about them, such
/// as that one is gone. If not, each of their posts gets an error.
pub async fn finds_why_refused(runner: &mut Runner<'_>, rows: &[RowId]) -> Result<bool> {
    let (posts, notes) = (owners(runner, rows), runner.journal.notes_made());
    review(runner, &posts).await?;
    if runner.journal.notes_made() > notes {
        return Ok(true);
    }
    let owners = runner.journal.ledger().owners();
    for row in rows {
        let why = Problem::new(format!("post {row} is unlike its record, or is not this user's to edit"));
        let problem = unsent(why).hint("run `slotpress reconcile`, and mend what it says of that post");
        let Some(&post) = owners.get(row) else { return Err(problem) };
        runner.summary.problems.entry(post.clone()).or_insert(problem);
    }
    Ok(false)
}

pub fn unsent(problem: Problem) -> Problem {
    Problem::new(format!("the plugin could not be told when posts expire: {}", problem.cause))
        .hint("run again; until then it keeps the times that it had")
}

fn owners(runner: &Runner, rows: &[RowId]) -> Vec<PostId> {
    let owners = runner.journal.ledger().owners();
    rows.iter().filter_map(|row| owners.get(row).copied()).cloned().collect()
}

async fn review(runner: &mut Runner<'_>, posts: &[PostId]) -> Result<()> {
    let mut reviewer = Reviewer::default();
    for post in posts {
        reviewer.suspect(post.clone(), runner.journal.ledger().history(post).drifted_fields());
    }
    reviewer.review(runner, &mut Directory::default()).await
}
