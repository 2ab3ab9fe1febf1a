//! What the other posts say of those that are gone: whether a restore can have lost them.

use super::find::Found;
use crate::model::ids::RowId;
use crate::model::ledger::{History, Ledger, Reason};
use crate::support::clock::Time;

pub struct Bounds {
    newest_kept_id: Option<RowId>,
    /// The backup is no older than this.
    last_surviving_write: Option<Time>,
    /// The restore came after this.
    last_undone_write: Option<Time>,
}

impl Bounds {
    pub fn of(ledger: &Ledger, found: &[Found], is_undone: impl Fn(&Found) -> bool) -> Self {
        let kept = || found.iter().filter_map(|it| Some((it, it.kept_row()?)));
        let surviving = kept().filter(|(it, _)| !is_undone(it)).flat_map(|(it, row)| {
            let writes = ledger.history(it.post).operations().filter(|it| it.kind.updates_post());
            writes.filter(|write| write.modified.is_some() && write.modified == row.modified)
        });
        let undone = found.iter().filter(|it| is_undone(it));
        let last_undone_write = undone.filter_map(|it| last_write(ledger.history(it.post))).max();
        // A later one may have been made after the restore.
        let surviving = surviving
            .filter_map(|write| Some(write.attempts.last()?.at))
            .filter(|&at| Some(at) < last_undone_write);
        Self {
            newest_kept_id: kept().map(|(_, row)| row.id).max(),
            last_surviving_write: surviving.max(),
            last_undone_write,
        }
    }

    /// Whether no restore can have lost this post, so that somebody deleted it.
    pub fn prove_deletion(&self, found: &Found, history: &History) -> bool {
        let seen_gone = history.finding(Reason::Deleted).map(|finding| finding.at);
        // A restore loses only the newest ids.
        Some(found.binding.remote_id) < self.newest_kept_id
            || Some(history.bound_since()) < self.last_surviving_write
            || seen_gone.is_some_and(|at| Some(at) < self.last_undone_write)
    }
}

fn last_write(history: &History) -> Option<Time> {
    history.operations().filter(|it| it.is_confirmed()).filter_map(|it| Some(it.attempts.last()?.at)).max()
}
