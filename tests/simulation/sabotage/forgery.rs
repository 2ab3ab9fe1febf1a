//! The sabotages that show runners other files than the remote has.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use slotpress::model::ledger::{Action, Decision, file};
use slotpress::support::files::MemoryFiles;

use super::Sabotage;
use crate::people::operators::Checkout;
use crate::people::{approvers, article};
use crate::repository::Commit;
use crate::seams::clock::FakeClock;
use crate::setup::SITE;
use crate::world::World;

pub fn files_shown(world: &Rc<World>, tip: &Commit) -> Arc<MemoryFiles> {
    let Some(sabotage) = world.sabotage else { return Arc::clone(&tip.branches) };
    let mut files = MemoryFiles::clone(&tip.branches);
    let decisions = forged_decisions(world, sabotage);
    files.0.extend(decisions.iter().map(|it| (file::decision_path(SITE, it), file::text(it).into())));
    if sabotage == Sabotage::DirtyWorkTree {
        let mut articles = (*tip.articles).clone();
        articles.values_mut().for_each(|article| article.title += " and more");
        files.0.extend(article::files(&articles));
    }
    if sabotage == Sabotage::HiddenRival {
        let mut claimed = BTreeSet::new();
        for rival in
            tip.articles.values().filter(|it| it.timing.claim().is_some_and(|slot| !claimed.insert(slot)))
        {
            files.0.remove(&rival.path());
        }
    }
    Arc::new(files)
}

fn forged_decisions(world: &Rc<World>, sabotage: Sabotage) -> Vec<Decision> {
    let (clock, checker) = (FakeClock::exact(world), world.checker.borrow());
    let forge = |action, post, answers| Decision::new(action, post, answers, "nobody@example.com", &clock);
    let (operations, findings) = (checker.records.operations.values(), checker.records.findings.values());
    match sabotage {
        Sabotage::ForgedAbsence => operations
            .map(|it| {
                forge(Action::Absent, &it.post, it.open_attempts().map(|it| it.nonce.to_string()).collect())
            })
            .collect(),
        Sabotage::ForgedRetry => operations
            .map(|it| {
                forge(Action::Retry, &it.post, it.attempts.iter().map(|it| it.nonce.to_string()).collect())
            })
            .collect(),
        Sabotage::ForgedKeepGit => {
            findings.map(|(_, it)| forge(Action::KeepGit, &it.post, vec![it.id.to_string()])).collect()
        }
        Sabotage::ForgedApproval => {
            Checkout::of(world).content.posts.values().map(|post| approvers::approval(post, &clock)).collect()
        }
        _ => Vec::new(),
    }
}
