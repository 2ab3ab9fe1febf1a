//! Records and sends a wave, judges each reply, and stops early when the site is in trouble.

use std::time::Duration;

use chrono::{SubsecRound, TimeDelta};

use super::instalments::Instalments;
use super::keys::KeysByPost;
use super::pace::Pace;
use super::runner::{Leads, Runner};
use super::send::{BatchReport, Delivery, Item};
use super::traffic::Traffic;
use super::{outcome, races};
use crate::io::journal::{Conclusion, Recorded};
use crate::io::wordpress::{Write, WriteResult, read_media};
use crate::model::fields::Fields;
use crate::model::ids::RowId;
use crate::model::ledger::{Fate, Kind, Operation, Proof};
use crate::model::verify::proof;
use crate::model::verify::recheck::Expectation;
use crate::support::problem::{Problem, ProblemKind};

/// This many requests in a row with no usable reply are an outage.
const UNKNOWNS_FOR_OUTAGE: usize = 3;

/// Why the rest of a wave is not sent.
pub enum Halt {
    /// The site asked for a pause, or for smaller requests.
    Pause,
    Outage,
    Error(Problem),
}

#[derive(Default)]
pub struct WaveReport {
    /// Some write was confirmed or rejected for good, or the next batches will be smaller.
    pub has_progress: bool,
    pub halt: Option<Halt>,
    /// Operations whose rows had changed, and of which an earlier attempt may still arrive.
    pub outdated: KeysByPost,
    /// The last writes, which are on record and are kept to be sent during the next wave's first push.
    pub reserve: Vec<Item>,
}

/// The state of one wave while it is sent.
struct Dispatcher<'r, 'a> {
    runner: &'r mut Runner<'a>,
    pace: &'r mut Pace,
    /// About how many writes the run will have confirmed in the end.
    expected: usize,
    report: WaveReport,
    leads: Leads,
    unknowns_in_a_row: usize,
    /// After an unknown outcome, no request starts until a read shows that the site answers.
    must_probe: bool,
    /// The next wave waits for a back-off.
    must_back_off: bool,
    was_slow: bool,
}

/// Sends the last wave's `reserve` too.
pub async fn send(
    runner: &mut Runner<'_>,
    pace: &mut Pace,
    instalments: &mut Instalments,
    reserve: Vec<Item>,
    expected: usize,
) -> (WaveReport, Leads) {
    let mut dispatcher = Dispatcher {
        runner,
        pace,
        expected,
        report: WaveReport::default(),
        leads: Leads::default(),
        unknowns_in_a_row: 0,
        must_probe: false,
        must_back_off: false,
        was_slow: false,
    };
    let has_reserve = !reserve.is_empty();
    dispatcher.drain(instalments, reserve).await;
    let Dispatcher { runner, pace, report, leads, must_back_off, was_slow, .. } = dispatcher;
    if must_back_off {
        pace.back_off(runner.clock.now(), runner.clock.random());
    } else if !was_slow && (has_reserve || instalments.recorded() > 0) {
        pace.recover();
    }
    (report, leads)
}

/// Notes that these writes will never leave.
pub fn give_up(runner: &mut Runner, unsent: Vec<Item>) {
    for item in unsent {
        runner.journal.note_own_outcome(conclusion(&item, Fate::NotSent, "the wave was cut short"));
    }
}

impl Dispatcher<'_, '_> {
    /// The writes, less the uploads that the site already has.
    async fn items(&mut self, wave: Vec<Recorded<Write>>) -> Vec<Item> {
        let hashes: Vec<_> =
            wave.iter().filter_map(|write| Some(write.operation().upload.as_ref()?.hash.as_str())).collect();
        let uploaded = self.runner.client.uploads(&hashes).await;
        let mut items = Vec::new();
        for write in wave {
            let operation = write.operation();
            if let (Some(_), Err(problem)) = (&operation.upload, &uploaded) {
                self.record(Conclusion::new(operation, write.nonce(), Fate::NotSent).because(&problem.cause));
                self.note_unread(operation, problem.clone());
                continue;
            }
            if let Some(media) =
                operation.upload.as_ref().and_then(|file| uploaded.as_ref().ok()?.get(&file.hash))
            {
                let found = Conclusion::confirmed(operation, write.nonce(), proof::of_media(media));
                self.record(found.because("the site already had this file, so nothing was sent"));
                continue;
            }
            let history = self.runner.journal.ledger().history(&operation.post);
            let mut world = self.runner.journal.world();
            world.horizon = write.not_before().unwrap_or(world.now).max(world.now);
            items.push(Item {
                expectation: operation
                    .kind
                    .updates_post()
                    .then(|| Expectation::of(&world, &operation.post))
                    .flatten(),
                is_fresh: history
                    .operations()
                    .filter(|it| it.kind == Kind::Create)
                    .flat_map(|create| &create.attempts)
                    .any(|attempt| self.runner.attempts.contains(&attempt.nonce)),
                goes_alone: matches!(operation.kind, Kind::Upload | Kind::Attach)
                    || history.has_lost_a_reply(),
                // Terms made at the same moment can get the same slug.
                is_exclusive: operation.kind == Kind::Term
                    || races::changes_shared_option(operation, history.binding()),
                month: races::upload_month(history.binding(), self.runner.clock.now()),
                write,
            });
        }
        items
    }

    async fn drain(&mut self, instalments: &mut Instalments, reserve: Vec<Item>) {
        let mut traffic = Traffic::new(self.runner);
        traffic.add(reserve).await;
        if instalments.has_more() {
            traffic.start_more(self.pace, 0);
            self.record_more(instalments, &mut traffic).await;
        }
        let is_cut_short = loop {
            traffic.set_halted(self.report.halt.is_some());
            if self.report.halt.is_none() && !self.must_probe {
                traffic.start_more(self.pace, self.reserve(instalments, traffic.unfinished()));
                if !self.must_back_off && instalments.is_next_due(self.runner, traffic.unfinished()) {
                    self.record_more(instalments, &mut traffic).await;
                    continue;
                }
            }
            match traffic.next_report().await {
                Some(batch) => self.take_in(batch),
                None if self.report.halt.is_some() => break true,
                None if !self.must_probe || traffic.unfinished() == 0 => break false,
                None if self.runner.client.is_answering().await => self.must_probe = false,
                None => self.halt(Halt::Outage),
            }
        };
        self.pace.speed = instalments.speed(self.runner, traffic.unfinished());
        match is_cut_short {
            true => give_up(self.runner, traffic.into_unsent()),
            false => self.report.reserve = traffic.into_unsent(),
        }
    }

    /// How many writes to leave unsent. None, unless all has gone well and another wave is to follow.
    fn reserve(&self, instalments: &Instalments, unfinished: usize) -> usize {
        let has_sequel = self.runner.summary.done.len() + unfinished < self.expected;
        let is_well = !self.must_back_off && !self.was_slow;
        if has_sequel && is_well { instalments.reserve(self.runner, unfinished) } else { 0 }
    }

    /// Pushes the next instalment while the last is being sent.
    async fn record_more(&mut self, instalments: &mut Instalments, traffic: &mut Traffic) {
        let slow = self.slow();
        let recording = instalments.record_next(self.runner, traffic.unfinished());
        let (recorded, reports) = traffic.during(recording, self.pace, slow).await;
        reports.into_iter().for_each(|batch| self.take_in(batch));
        instalments.begin(self.runner, traffic.unfinished());
        let writes = match recorded {
            Ok(writes) => writes,
            Err(problem) => return self.halt(Halt::Error(problem)),
        };
        // Uploads are looked up first, and a request that is under way may need the site to itself.
        if writes.iter().any(|write| write.operation().kind == Kind::Upload) {
            traffic.set_halted(self.report.halt.is_some());
            while let Some(batch) = traffic.next_report().await {
                self.take_in(batch);
            }
        }
        traffic.add(self.items(writes).await).await;
    }

    /// After a request that takes longer, the next might time out.
    fn slow(&self) -> Duration {
        self.runner.journal.site().timeout / 4
    }

    /// A read that had to precede this write has failed.
    fn note_unread(&mut self, operation: &Operation, problem: Problem) {
        if problem.kind != ProblemKind::OnePost {
            return self.halt(Halt::Error(problem));
        }
        self.report.has_progress |=
            self.runner.summary.problems.insert(operation.post.clone(), problem).is_none();
    }

    /// The gravest reason stands.
    fn halt(&mut self, halt: Halt) {
        if !matches!(
            (&self.report.halt, &halt),
            (Some(Halt::Error(_)), _) | (Some(Halt::Outage), Halt::Pause)
        ) {
            self.report.halt = Some(halt);
        }
    }

    fn record(&mut self, conclusion: Conclusion) {
        self.report.has_progress |= matches!(conclusion.fate, Fate::Confirmed | Fate::RejectedForGood);
        self.runner.journal.note_own_outcome(conclusion);
    }

    fn take_in(&mut self, BatchReport { deliveries, took }: BatchReport) {
        let sent = || deliveries.iter().filter(|(_, delivery)| matches!(delivery, Delivery::Sent(_)));
        let (items, bytes) = (sent().count(), sent().map(|(item, _)| item.write.payload().size()).sum());
        if sent().any(|(_, delivery)| matches!(delivery, Delivery::Sent(WriteResult::Unknown(_)))) {
            self.unknowns_in_a_row += 1;
            (self.must_probe, self.must_back_off) = (true, true);
        } else if items > 0 {
            self.unknowns_in_a_row = 0;
        }
        if self.unknowns_in_a_row >= UNKNOWNS_FOR_OUTAGE {
            self.halt(Halt::Outage);
        }
        if took > self.slow() {
            self.was_slow = true;
            self.pace.ease(items);
        }
        for (item, delivery) in deliveries {
            let conclusion = match delivery {
                Delivery::Sent(WriteResult::TooLarge(why)) if items > 1 => {
                    self.pace.split(items, bytes);
                    self.report.has_progress = true;
                    self.halt(Halt::Pause);
                    conclusion(&item, Fate::NotSent, format!("its batch was turned away: {why}"))
                }
                Delivery::Sent(result) => self.conclude(&item, &result),
                Delivery::AlreadySo(row) if !self.is_replay(&item) => {
                    let proof = proof::by_reading(item.operation(), &row);
                    self.confirm(&item, proof).because("the site already showed this, so nothing was sent")
                }
                Delivery::AlreadySo(_) | Delivery::Changed => {
                    self.note_changed(&item, self.is_replay(&item));
                    conclusion(&item, Fate::NotSent, outcome::CHANGED)
                }
                Delivery::Withheld(why) => conclusion(&item, Fate::NotSent, why),
                Delivery::Unread(problem) => {
                    let conclusion = conclusion(&item, Fate::NotSent, &problem.cause);
                    self.note_unread(item.operation(), problem);
                    conclusion
                }
            };
            self.record(conclusion);
        }
        self.runner.count(self.runner.summary.done.len(), self.expected);
    }

    fn conclude(&mut self, item: &Item, result: &WriteResult) -> Conclusion {
        let operation = item.operation();
        let Some((fate, why)) = outcome::of_failure(result, operation) else {
            return self.conclude_applied(item, result);
        };
        let mut retry_at = None;
        match result {
            WriteResult::RefusedForNow { retry_after, .. } => {
                self.must_back_off = true;
                self.halt(Halt::Pause);
                retry_at = retry_after.map(|wait| self.runner.clock.now() + wait);
                self.pace.resume_at = self.pace.resume_at.max(retry_at);
            }
            WriteResult::Unauthorized(why) => self.halt(Halt::Error(self.runner.client.anonymous(why))),
            WriteResult::Outdated => self.note_changed(item, true),
            _ => {}
        }
        // Records hold whole seconds.
        let retry_at = retry_at.map(|time| time.trunc_subsecs(0) + TimeDelta::seconds(1));
        Conclusion { retry_at, ..conclusion(item, fate, why) }
    }

    fn conclude_applied(&mut self, item: &Item, result: &WriteResult) -> Conclusion {
        let operation = item.operation();
        let proof = match (result, item.write.payload()) {
            (&WriteResult::TermExists(id), _) => {
                return self.confirm(item, proof::of_id(id)).because("the site already had this term");
            }
            (WriteResult::Stored(json), Write::Post { values, shape, .. }) => {
                let row = shape.read(json);
                // The reply has the request's own copy of the sticky flags. Only a later read shows that they lasted.
                let is_sticky_sent = values.contains_key(&races::STICKY);
                if is_sticky_sent
                    || item.expectation.as_ref().is_some_and(|it| it.has_side_effects(operation, &row.marks))
                {
                    self.leads.suspect(&operation.post, Fields::new());
                }
                Some(proof::by_reply(operation, values, &row))
            }
            (WriteResult::Stored(json), Write::Upload { .. }) => {
                self.pace.folders.extend(item.month);
                read_media(json).as_ref().map(proof::of_media)
            }
            (
                WriteResult::Stored(json),
                Write::Term { .. } | Write::Attach { .. } | Write::Describe { .. },
            ) => RowId::of(&json["id"]).map(proof::of_id),
            _ => None,
        };
        match proof {
            Some(proof) => self.confirm(item, proof),
            None => conclusion(item, Fate::Unknown, "the reply has no address"),
        }
    }

    fn confirm(&mut self, item: &Item, proof: Proof) -> Conclusion {
        self.runner.note_applied(item.operation(), proof.remote_id, &mut self.leads);
        Conclusion::confirmed(item.operation(), item.write.nonce(), proof)
    }

    /// Whether an earlier attempt at the same operation is still open, which only the plugin allows.
    fn is_replay(&self, item: &Item) -> bool {
        let recorded =
            self.runner.journal.ledger().history(&item.operation().post).operation(&item.operation().id);
        recorded.is_some_and(|it| it.open_attempts().count() > 1)
    }

    fn note_changed(&mut self, item: &Item, may_still_arrive: bool) {
        let operation = item.operation();
        self.leads.suspect(&operation.post, operation.sent_fields());
        self.report.outdated.extend(may_still_arrive.then(|| (operation.id.clone(), operation.post.clone())));
    }
}

fn conclusion(item: &Item, fate: Fate, why: impl Into<String>) -> Conclusion {
    Conclusion::new(item.operation(), item.write.nonce(), fate).because(why)
}
