//! One pass of `publish` or `reconcile`: from a fetched tip until nothing is left to do, wave by wave.

mod planning;
mod sending;

use std::collections::BTreeSet;

use self::planning::Planned;
use super::agenda::{Agenda, LookAhead};
use super::approvals::Approvals;
use super::keys::{KeysByPost, PluginKeys};
use super::labels::{self, Ask};
use super::pace::Pace;
use super::review::Reviewer;
use super::runner::{Leads, Runner};
use super::send::Item;
use super::survey::Survey;
use super::{adopt, autosaves, dispatch, settle, shadows, slugs, strays, unfiled, unsent};
use crate::io::journal::Saved;
use crate::model::fields::Field;
use crate::model::ids::PostId;
use crate::model::site::{Directory, MediaItem};
use crate::model::verify::settle::Standpoint;
use crate::support::clock::Time;
use crate::support::problem::Result;

/// The fewest waves in a row that may move no post on before the run gives up.
const MIN_FRUITLESS_WAVES: usize = 3;

struct Pass<'r, 'a> {
    runner: &'r mut Runner<'a>,
    /// On the runner's clock, since the site's is not known yet.
    began: Time,
    may_write: bool,
    /// How often a plan was dropped because the site's clock turned out to differ.
    corrections: usize,
    keys: PluginKeys,
    parts: TipParts,
    /// The last wave's last writes. They are on record, and keep the site busy while the next wave is pushed.
    reserve: Vec<Item>,
}

/// The parts whose state rests on one fetched tip. They start afresh whenever a push is overtaken.
#[derive(Default)]
struct TipParts {
    agenda: Agenda,
    approvals: Approvals,
    directory: Directory,
    survey: Survey,
    reviewer: Reviewer,
    /// A post has changed its slug, and another may be held for the old one.
    has_freed_slug: bool,
}

impl TipParts {
    /// A ledger that is read again lacks what the run had told it without a record: which uploads are lost, and
    /// which reviews the forge has not confirmed. So both must be asked about again.
    fn forget_unrecorded(&mut self) {
        self.directory.media.clear();
        self.approvals = Approvals::default();
    }
}

/// How one round of the loop ended.
enum Round {
    /// A wave was sent, and it moved some post on or found out why it cannot.
    Progress,
    /// A wave was sent, and left every post where it was.
    Fruitless,
    /// Nothing was sent, but the plan has changed.
    Replan,
    /// The journal has moved to a newer tip.
    Overtaken,
    Done,
}

pub async fn publish(runner: &mut Runner<'_>, pace: &mut Pace, look_ahead: Option<LookAhead>) -> Result<()> {
    (runner.summary.problems, runner.summary.left, runner.summary.halted) = Default::default();
    let mut pass = Pass { may_write: true, ..Pass::begin(runner) };
    let worked = pass.rounds(pace, look_ahead).await;
    dispatch::give_up(pass.runner, pass.reserve);
    worked
}

pub async fn reconcile(runner: &mut Runner<'_>) -> Result<()> {
    let mut pass = Pass::begin(runner);
    loop {
        pass.inspect().await?;
        pass.parts.reviewer.suspect_every_post(pass.runner);
        pass.review(Leads::default()).await?;
        shadows::sweep(pass.runner).await?;
        strays::find(pass.runner).await?;
        pass.runner.check_may_go_on()?;
        if labels::save_and_send(pass.runner, Ask::Always).await? == Saved::Landed {
            pass.runner.summary.unfiled = unfiled::find(pass.runner).await;
            return Ok(());
        }
    }
}

impl<'r, 'a> Pass<'r, 'a> {
    fn begin(runner: &'r mut Runner<'a>) -> Self {
        runner.attempts.clear();
        runner.client.forget_failures();
        let (keys, parts, reserve) = Default::default();
        Self { began: runner.clocks.own(), runner, may_write: false, corrections: 0, keys, parts, reserve }
    }

    async fn rounds(&mut self, pace: &mut Pace, look_ahead: Option<LookAhead>) -> Result<()> {
        self.inspect().await?;
        let mut fruitless = 0;
        loop {
            self.runner.check_may_go_on()?;
            match self.round(pace, look_ahead).await? {
                Round::Progress => fruitless = 0,
                Round::Fruitless => fruitless += 1,
                Round::Replan => {}
                Round::Overtaken => self.inspect().await?,
                Round::Done => return self.runner.clocks.problem().map_or(Ok(()), Err),
            }
            if fruitless >= self.runner.journal.site().attempts.max(MIN_FRUITLESS_WAVES) {
                self.runner
                    .summary
                    .halted
                    .get_or_insert(format!("{fruitless} waves in a row changed nothing"));
            }
        }
    }

    async fn round(&mut self, pace: &mut Pace, look_ahead: Option<LookAhead>) -> Result<Round> {
        let began = self.runner.clocks.own();
        let planned = self.plan(pace, look_ahead).await?;
        if self.runner.summary.halted.is_some() {
            dispatch::give_up(self.runner, std::mem::take(&mut self.reserve));
        }
        match planned {
            Planned::Wave(steps, intents) => self.send_wave(&steps, intents, pace, began).await,
            // A reserve waits for one plan only.
            _ if !self.reserve.is_empty() => self.send_wave(&[], Vec::new(), pace, began).await,
            Planned::Outdated => Ok(Round::Replan),
            Planned::Nothing => {
                let ask = if self.keys.retention().is_some() { Ask::IfNoneOnRecord } else { Ask::IfChanged };
                Ok(match labels::save_and_send(self.runner, ask).await? {
                    Saved::Landed => Round::Done,
                    Saved::Overtaken => Round::Overtaken,
                })
            }
        }
    }

    /// Reads the site for every post that is in doubt or held, and for no other.
    async fn inspect(&mut self) -> Result<()> {
        self.runner.check_may_go_on()?;
        self.parts = TipParts::default();
        self.keys.forget_replays();
        if self.runner.summary.halted.is_some() {
            return Ok(());
        }
        let histories = self.runner.journal.ledger().sound_histories();
        let open = histories.filter(|(_, history)| history.has_open_operation());
        let open = open.map(|(post, _)| post.clone()).collect();
        self.parts.reviewer.suspect_held_posts(self.runner);
        let adopted = adopt::verify_all(self.runner, &mut self.parts.directory).await?;
        self.follow(adopted);
        let settled = self.settle(&open).await?;
        self.review(settled).await?;
        if self.may_write {
            self.parts.agenda.pass_over(unsent::unreadable(self.runner).await?);
        }
        autosaves::recheck(self.runner).await?;
        slugs::recheck_taken(self.runner).await
    }

    /// Asks the plugin about these posts' open writes, and reads the site for those that it cannot answer for.
    async fn settle(&mut self, posts: &BTreeSet<PostId>) -> Result<Leads> {
        let mut leads = Leads::default();
        let open = settle::open_operations(self.runner, posts);
        if open.is_empty() {
            return Ok(leads);
        }
        self.runner.client.account().await?;
        let standpoint = Standpoint {
            pass_began: self.began + self.runner.clocks.skew(),
            now: self.runner.clock.now(),
            settle: self.runner.journal.site().settle,
            may_write: self.may_write,
        };
        let by_plugin = self.keys.settle(self.runner, open, standpoint, &mut leads).await?;
        settle::by_reading(self.runner, posts, &by_plugin, standpoint, &mut leads).await?;
        Ok(leads)
    }

    async fn close(&mut self, keys: &KeysByPost) -> Result<()> {
        match self.keys.close(self.runner, keys).await? {
            Some(leads) => self.review(leads).await,
            None => Ok(()),
        }
    }

    async fn review(&mut self, leads: Leads) -> Result<()> {
        self.follow(leads);
        self.parts.reviewer.review(self.runner, &mut self.parts.directory).await
    }

    /// Tells each part what concerns it.
    fn follow(&mut self, Leads { suspects, applied }: Leads) {
        let TipParts { directory, survey, reviewer, has_freed_slug, .. } = &mut self.parts;
        let ledger = self.runner.journal.ledger();
        suspects.into_iter().for_each(|(post, writing)| reviewer.suspect(post, writing));
        for (operation, row) in applied {
            *has_freed_slug |= operation.kind.updates_post() && operation.sent.has(&Field::Slug);
            reviewer.suspect_descendants(self.runner, &operation);
            survey.note_applied(&operation);
            // The next step that needs a changed item reads it again.
            operation.media.iter().for_each(|file| _ = directory.media.remove(&file.hash));
            if let Some((file, binding)) = operation.upload.as_ref().zip(ledger.binding(&operation.post)) {
                let media = ledger.media(&file.hash).cloned();
                let item =
                    media.map(|media| MediaItem { media, attached_to: binding.remote_id, is_hidden: false });
                directory.media.insert(file.hash.clone(), item);
            }
            operation.term.iter().for_each(|term| directory.add_term(term, row));
        }
    }
}
