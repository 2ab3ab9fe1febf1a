//! Ends a pass: pushes what it has noted, and brings the plugin's labels up to date.

use std::collections::BTreeSet;

use super::approvals::Approvals;
use super::expiries;
use super::runner::Runner;
use crate::io::journal::{Saved, UNSENT_LABELS};
use crate::model::config::Release;
use crate::model::content::Post;
use crate::model::plan::labels::{Label, Labels};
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

/// A label that cannot be set stops no post, and the next `reconcile` tries again. But where an expiry may be
/// at stake, the run reports an error, and every run tries again.
pub async fn save_and_send(runner: &mut Runner<'_>, ask: Ask) -> Result<Saved> {
    let on_record = runner.journal.labels_on_record().map(str::to_owned);
    let is_site_fit = runner.summary.halted.is_none() && runner.clocks.problem().is_none();
    let world = runner.journal.world();
    let expiring = Vec::from_iter(world.posts().filter(|post| world.coming_expiry(post).is_some()));
    let is_needless = expiring.is_empty() && (ask == Ask::IfChanged || world.ledger.owners().is_empty());
    let relies_on_plugin = |post: &&Post| world.ledger.history(&post.id).relies_on_plugin();
    let is_first_expiry = on_record.is_none() && expiring.iter().any(relies_on_plugin);
    if !is_site_fit || (on_record.is_none() && is_needless) {
        return runner.journal.save().await;
    }
    Approvals::confirm_expiries(runner).await;
    let world = runner.journal.world();
    let labels = Labels::of(&world);
    let mark = labels.mark();
    if ask != Ask::Always && on_record.as_ref() == Some(&mark) {
        return runner.journal.save().await;
    }
    let on_site = match runner.client.label_marks().await {
        Ok(Some(on_site)) => on_site,
        Ok(None) => return send(runner, None, Vec::new()).await,
        Err(_) if on_record.is_none() && !is_first_expiry => return runner.journal.save().await,
        Err(problem) if world.site.release == Release::Wordpress && on_record != Some(mark) => {
            return match send(runner, Some(UNSENT_LABELS), Vec::new()).await? {
                Saved::Landed => Err(expiries::unsent(problem)),
                overtaken => Ok(overtaken),
            };
        }
        Err(problem) => {
            runner.say(&format!("wp-admin's labels stay as they are: {}", problem.cause));
            return runner.journal.save().await;
        }
    };
    let changes = labels.changes(&world, &on_site);
    let replaced = Vec::from_iter(changes.iter().filter(|it| it.replaces_expiry(&on_site)).map(Label::row));
    let given = changes.iter().filter(|it| it.gives_expiry()).map(Label::row);
    let timed = BTreeSet::from_iter(given.chain(replaced.iter().copied()));
    if timed.is_empty() {
        return send(runner, Some(&mark), changes).await;
    }
    // The plan rests on records that have just changed, as after a lost race.
    if expiries::finds_carried_out(runner, &replaced).await? {
        return Ok(Saved::Overtaken);
    }
    let Some(recorded) = runner.journal.save_with_labels(Some(UNSENT_LABELS), changes).await? else {
        return Ok(Saved::Overtaken);
    };
    let mut refused = runner.client.send_labels(&recorded).await.map_err(expiries::unsent)?;
    refused.retain(|row| timed.contains(row));
    if refused.is_empty() {
        return send(runner, Some(&mark), Vec::new()).await;
    }
    match expiries::finds_why_refused(runner, &refused).await? {
        true => Ok(Saved::Overtaken),
        false => runner.journal.save().await,
    }
}

async fn send(runner: &mut Runner<'_>, mark: Option<&str>, changes: Vec<Label>) -> Result<Saved> {
    let Some(recorded) = runner.journal.save_with_labels(mark, changes).await? else {
        return Ok(Saved::Overtaken);
    };
    if let Err(problem) = runner.client.send_labels(&recorded).await {
        runner.say(&format!("wp-admin's labels are left to the next `reconcile`: {}", problem.cause));
    }
    Ok(Saved::Landed)
}
