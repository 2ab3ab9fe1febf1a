//! Ends a pass: pushes what it has noted, and brings the plugin's labels up to date.

use super::runner::Runner;
use crate::io::journal::Saved;
use crate::model::plan::labels::Labels;
use crate::support::problem::Result;

/// Why a run would ask the site for its labels. Labels that differ from the record are always a reason.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ask {
    /// The plugin may be new, and a restore may have turned the labels back.
    Always,
    /// This pass has met the plugin.
    IfNoneOnRecord,
    IfChanged,
}

/// A label that cannot be set stops no post, and the next `reconcile` tries again.
pub async fn save_and_send(runner: &mut Runner<'_>, ask: Ask) -> Result<Saved> {
    let (world, on_record) = (runner.journal.world(), runner.journal.labels_on_record());
    let is_site_fit = runner.summary.halted.is_none() && runner.clocks.problem().is_none();
    if !is_site_fit || (on_record.is_none() && (ask == Ask::IfChanged || world.ledger.owners().is_empty())) {
        return runner.journal.save().await;
    }
    let labels = Labels::of(&world);
    let mark = labels.mark();
    if ask != Ask::Always && on_record == Some(&mark) {
        return runner.journal.save().await;
    }
    let (mark, changes) = match runner.client.label_marks().await {
        Ok(Some(on_site)) => (Some(mark), labels.changes(&world, &on_site)),
        Ok(None) => (None, Vec::new()),
        Err(problem) => {
            if on_record.is_some() {
                runner.say(&format!("wp-admin's labels stay as they are: {}", problem.cause));
            }
            return runner.journal.save().await;
        }
    };
    let Some(recorded) = runner.journal.save_with_labels(mark.as_deref(), changes).await? else {
        return Ok(Saved::Overtaken);
    };
    if let Err(problem) = runner.client.send_labels(&recorded).await {
        runner.say(&format!("wp-admin's labels are left to the next `reconcile`: {}", problem.cause));
    }
    Ok(Saved::Landed)
}
