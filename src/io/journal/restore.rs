//! Puts back what the branch has lost, before anything is planned on it.

use super::{MAX_LOST_RACES, MAX_UNANSWERED, back_off};
use crate::io::git::{Pushed, RESTORED, Remote, Snapshot};
use crate::support::clock::Clock;
use crate::support::problem::{Problem, Result};
use crate::support::text::count;

/// Commits the files that `snapshot` has lost, and gives a snapshot whose ledger is whole on the remote.
pub async fn make_whole(
    remote: &mut dyn Remote,
    mut snapshot: Snapshot,
    (site, agent): (&str, &str),
    clock: &dyn Clock,
) -> Result<Snapshot> {
    let (mut lost_races, mut unanswered) = (0, 0);
    while !snapshot.lost.is_empty() {
        let files = snapshot.lost.len();
        let message = format!(
            "{site}: restore {}\n\nThe marker has them, and the branch had lost them.\n\n{}\
             Agent: {agent}\n{RESTORED} {files}",
            count(files, "ledger file"),
            super::message::skip_ci(&snapshot.config)
        );
        let why = match remote.push(&snapshot.lost, &message).await? {
            Pushed::Landed => return Ok(Snapshot { lost: Vec::new(), ..snapshot }),
            Pushed::Lost | Pushed::Outdated => {
                lost_races += 1;
                "the branch keeps moving".to_owned()
            }
            Pushed::Unknown(why) => {
                unanswered += 1;
                why
            }
        };
        if lost_races > MAX_LOST_RACES || unanswered > MAX_UNANSWERED {
            let cause = format!("cannot restore the records that the branch has lost: {why}");
            return Err(Problem::new(cause).hint("run again: the marker still has them"));
        }
        back_off(clock, lost_races + 2 * unanswered).await;
        snapshot = remote.fetch().await?;
    }
    Ok(snapshot)
}
