//! The second part of a simulation: faults stop, and people end every hold by the book.

use std::collections::BTreeSet;
use std::rc::Rc;

use slotpress::jobs::publish::Job;
use slotpress::model::content::Timing;
use slotpress::model::ids::PostId;
use slotpress::model::ledger::{Action, Kind, Reason};
use slotpress::model::plan::{self, Hold, Stop};
use slotpress::report::status::PostStatus;
use tokio::time::sleep;

use crate::checker::{Promise, Verdict, Violation, ensure};
use crate::people::operators::{self, Checkout};
use crate::people::{authors, editors};
use crate::runner::Runner;
use crate::storm::PUBLISH;
use crate::world::World;

/// One remedy can uncover the next hold, but not for ever.
const MAX_ROUNDS: usize = 10;

pub async fn settle(world: &Rc<World>) -> Verdict {
    world.is_calm.set(true);
    world.come_to_rest().await;
    world.note(|| "all is calm".to_owned());
    sleep(world.setup.settle * 3).await;
    if world.now() < authors::LAST_SLOT {
        run(world, PUBLISH).await?;
        check_schedule(world)?;
        sleep((authors::LAST_SLOT - world.now()).to_std().unwrap_or_default()).await;
    }
    if world.dice.chance(50) {
        editors::run_cron(world);
    }
    let mut answered = BTreeSet::new();
    for _ in 0..MAX_ROUNDS {
        catch_up(world).await?;
        if world.has_failed() || !remedy_all(world, &mut answered)? {
            return Ok(());
        }
    }
    Err(Violation::new(Promise::Remedies, format!("posts are still stopped after {MAX_ROUNDS} remedies")))
}

/// Only a post that is reported as impossible to unschedule may stay scheduled against git.
fn check_schedule(world: &World) -> Verdict {
    let checkout = Checkout::of(world);
    let view = checkout.view(world);
    let conflicts = plan::conflicts(&view);
    let is_given_up = |id: &&PostId| {
        matches!(view.verdict(id, &conflicts).stop, Some(Stop::Failed(tried, _) | Stop::Held(Hold::Budget(tried, _)))
            if tried.kind == Kind::Unschedule)
    };
    let given_up = view.ids().into_iter().filter(is_given_up).cloned().collect();
    world.checker.borrow().see_schedule(&world.site.borrow(), &given_up)
}

/// Runs until neither `publish` nor `reconcile` makes a commit.
async fn catch_up(world: &Rc<World>) -> Verdict {
    const MAX_RUNS: usize = 8;
    let mut idle_runs = 0;
    for job in [PUBLISH, Job::Reconcile].into_iter().cycle().take(MAX_RUNS) {
        let tip = world.repository.borrow().tip().number;
        run(world, job).await?;
        idle_runs = if world.repository.borrow().tip().number == tip { idle_runs + 1 } else { 0 };
        if idle_runs == 2 {
            return Ok(());
        }
    }
    Err(Violation::new(Promise::RunsEnd, "every further run makes a commit"))
}

async fn run(world: &Rc<World>, job: Job) -> Verdict {
    let ended = Runner::new(world, None).run(job).await.expect("nothing kills a runner now");
    let error = ended.map_or_else(Some, |summary| summary.error);
    ensure!(error.is_none(), RunsEnd, "a run failed without a fault: {error:?}");
    Ok(())
}

/// Checks every post, and answers what stops each. Says whether anything did.
fn remedy_all(world: &Rc<World>, answered: &mut BTreeSet<(String, Vec<String>)>) -> Verdict<bool> {
    let (checkout, tip) = (Checkout::of(world), world.repository.borrow().tip());
    let view = checkout.view(world);
    let conflicts = plan::conflicts(&view);
    let (mut is_any_stopped, mut idle) = (false, Vec::new());
    check_schedule(world)?;
    for id in view.ids() {
        let (status, verdict) = (PostStatus::of(&view, id, &conflicts), view.verdict(id, &conflicts));
        if status.stray.is_some() {
            world.count("stop stray");
        }
        let Some(stop) = verdict.stop.filter(|stop| !matches!(stop, Stop::Waiting(_))) else {
            idle.extend(tip.articles.contains_key(id).then_some(status));
            continue;
        };
        let reason = status.stop.map_or("broken", |explanation| explanation.reason);
        world.note(|| format!("{id} is stopped: {reason} {:?}", status.problems));
        world.count(format!("stop {reason}"));
        world.checker.borrow().see_stop(id, &stop)?;
        remedy(world, &checkout, id, &stop, answered)?;
        is_any_stopped = true;
    }
    for status in idle {
        // It may wait for a stopped post's draft, upload or term.
        let may_wait = is_any_stopped && (status.stop.is_some() || status.next.is_some());
        if !may_wait {
            let (checker, site) = (world.checker.borrow(), world.site.borrow());
            checker.see_result(&status.id, status.remote_id.map(|id| id.0), &site, world.now())?;
            world.count(format!("ends {}", status.state.name()));
        }
    }
    Ok(is_any_stopped)
}

fn remedy(
    world: &Rc<World>,
    checkout: &Checkout,
    id: &PostId,
    stop: &Stop,
    answered: &mut BTreeSet<(String, Vec<String>)>,
) -> Verdict {
    let history = checkout.ledger.history(id);
    let owners = checkout.ledger.owners();
    let findings = [Reason::Unproved, Reason::SlugTaken].into_iter().filter_map(|it| history.finding(it));
    let candidates = findings.flat_map(|finding| &finding.evidence.candidates);
    let free = world.dice.any(candidates.clone().map(|it| it.id).filter(|row| !owners.contains_key(row)));
    let actions = match stop {
        Stop::Held(Hold::Person(_)) => vec![Action::Release],
        Stop::Broken(problems) if problems[0].hint.as_ref().is_some_and(|hint| hint.contains("--forget")) => {
            vec![Action::Forget]
        }
        _ => plan::remedies(Some(stop), history).into_iter().map(|(action, _)| action).collect(),
    };
    // An operator does not call absent what the evidence shows to be there.
    let sound = actions.into_iter().filter(|&action| action != Action::Absent || free.is_none());
    if let Some(decision) =
        world.dice.any(sound.filter_map(|action| checkout.decide(world, id, action, free)))
    {
        let is_new =
            answered.insert((format!("{id} {:?} {free:?}", decision.action), decision.answers.clone()));
        ensure!(is_new, Remedies, "`{id}` is still held after --{}", decision.action.name());
        operators::merge(world, decision);
        return Ok(());
    }
    let is_slug_taken =
        matches!(stop, Stop::Held(Hold::Found(_, it)) if it.evidence.reason == Reason::SlugTaken);
    ensure!(is_slug_taken || matches!(stop, Stop::Broken(_)), Remedies, "nothing ends `{id}`'s {stop:?}");
    mend_file(world, id);
    Ok(())
}

/// Gives up whatever could clash: the slug, the claim on a slot, the link, and a likeness to a removed post.
fn mend_file(world: &World, id: &PostId) {
    authors::merge(world, |articles| {
        let Some(article) = articles.get_mut(id) else { return };
        (article.slug, article.link, article.has_id_key) = (format!("mended{}", world.serial()), None, true);
        if let Timing::Slot(time) = article.timing {
            article.timing = Timing::Date(time);
        }
    });
}
