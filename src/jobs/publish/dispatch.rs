//! Sends a recorded wave in batches, a few at a time, and stops early when the site is in trouble.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use chrono::{SubsecRound, TimeDelta};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::pace::Pace;
use super::send::{Item, Report, Sender, Sent};
use super::{Engine, proof};
use crate::io::journal::{Conclusion, Recorded};
use crate::io::wordpress::{Reply, SiteMedia, SitePost, Write};
use crate::model::fields::{self, Marks};
use crate::model::ledger::{Binding, Fate, Kind, Operation, Proof};
use crate::model::plan::compare;
use crate::support::problem::Problem;

const UNKNOWNS_FOR_OUTAGE: usize = 3;

pub(super) enum Halt {
    /// The site asked for a pause, or for smaller requests.
    Pause,
    Outage,
    Error(Problem),
}

#[derive(Default)]
pub(super) struct Tally {
    pub is_progress: bool,
    pub halt: Option<Halt>,
    /// Operations that found their post changed, and of which a copy may still arrive; with their posts.
    pub outdated: BTreeMap<String, String>,
    unknowns_in_a_row: usize,
    has_rival_uploads: bool,
    needs_read: bool,
    needs_rest: bool,
    was_slow: bool,
}

impl Tally {
    /// The gravest reason stands.
    fn stop(&mut self, halt: Halt) {
        if !matches!((&self.halt, &halt), (Some(Halt::Error(_)), _) | (Some(Halt::Outage), Halt::Pause)) {
            self.halt = Some(halt);
        }
    }
}

impl Engine<'_> {
    pub(super) async fn dispatch(&mut self, wave: Vec<Recorded<Write>>) -> Tally {
        let mut tally = Tally::default();
        let mut queue = self.queue(wave, &mut tally).await;
        let can_batch =
            queue.iter().filter(|item| !item.goes_alone).count() > 1 && self.client.can_batch().await;
        tally.has_rival_uploads = queue.iter().filter(|item| item.kind() == Kind::Upload).count() > 1;
        let sender = self.sender();
        let mut under_way = FuturesUnordered::new();
        loop {
            sender.is_halted.set(tally.halt.is_some());
            while tally.halt.is_none()
                && !tally.needs_read
                && under_way.len() < self.pace.requests
                // Terms made at the same moment can get the same slug.
                && queue.front().is_some_and(|next| next.kind() != Kind::Term || under_way.is_empty())
            {
                under_way.push(sender.clone().send(take_batch(&mut queue, &self.pace, can_batch)));
            }
            match under_way.next().await {
                Some(report) => self.absorb(report, &mut tally),
                None if tally.halt.is_some() || queue.is_empty() => break,
                None if self.client.is_answering().await => tally.needs_read = false,
                None => tally.stop(Halt::Outage),
            }
        }
        for item in queue {
            self.journal.report(item.conclusion(Fate::NotSent).because("the wave was cut short"));
        }
        if tally.needs_rest {
            self.pace.rest(self.clock.now(), self.clock.random());
        } else if !tally.was_slow {
            self.pace.recover();
        }
        tally
    }

    fn sender(&self) -> Sender {
        Sender {
            client: Rc::clone(&self.client),
            clock: Rc::clone(&self.clock),
            interrupt: self.interrupt.clone(),
            is_halted: Rc::default(),
        }
    }

    /// The writes in the order of sending, less the uploads that the site already has.
    async fn queue(&mut self, wave: Vec<Recorded<Write>>, tally: &mut Tally) -> VecDeque<Item> {
        let hashes: Vec<_> =
            wave.iter().filter_map(|write| Some(write.operation().upload.as_ref()?.hash.as_str())).collect();
        let uploaded = self.client.uploads(&hashes).await.unwrap_or_else(|unreadable| {
            tally.stop(Halt::Error(unreadable));
            Default::default()
        });
        let mut items = Vec::new();
        for write in wave {
            let operation = write.operation();
            if let Some(media) = operation.upload.as_ref().and_then(|file| uploaded.get(&file.hash)) {
                let found = Conclusion::confirmed(operation, write.nonce(), proof::of_media(media));
                self.journal.report(found.because("the site already had this file, so nothing was sent"));
                tally.is_progress = true;
                continue;
            }
            let history = self.journal.ledger().history(&operation.post);
            let binding = history.binding().filter(|_| !operation.kind.inserts());
            items.push(Item {
                known: binding.map(|binding| (binding.clone(), history.accepted().clone())),
                goes_alone: operation.kind == Kind::Upload || history.has_lost_a_reply(),
                write,
            });
        }
        items.sort_by(|a, b| a.lane().cmp(&b.lane()));
        items.into()
    }

    fn absorb(&mut self, report: Report, tally: &mut Tally) {
        let replied = || report.results.iter().filter(|(_, sent)| matches!(sent, Sent::Replied(_)));
        let (items, bytes) =
            (replied().count(), replied().map(|(item, _)| item.write.payload().size()).sum());
        if replied().any(|(_, sent)| matches!(sent, Sent::Replied(Reply::Unknown(_)))) {
            (tally.unknowns_in_a_row, tally.needs_read, tally.needs_rest) =
                (tally.unknowns_in_a_row + 1, true, true);
        } else if items > 0 {
            tally.unknowns_in_a_row = 0;
        }
        if tally.unknowns_in_a_row >= UNKNOWNS_FOR_OUTAGE {
            tally.stop(Halt::Outage);
        }
        if report.took > self.journal.site().timeout / 4 {
            tally.was_slow = true;
            self.pace.ease(items);
        }
        for (item, sent) in report.results {
            let conclusion = match sent {
                Sent::Replied(Reply::TooLarge(why)) if items > 1 => {
                    self.pace.split(items, bytes);
                    tally.is_progress = true;
                    tally.stop(Halt::Pause);
                    item.conclusion(Fate::NotSent).because(format!("its batch was turned away: {why}"))
                }
                Sent::Replied(reply) => self.conclude(&item, reply, tally),
                Sent::AlreadySo(_) | Sent::Changed if self.is_replay(&item) => self.outdate(&item, tally),
                Sent::AlreadySo(row) => {
                    let proof = proof::by_reading(item.write.operation(), &row);
                    self.confirm(&item, proof).because("the site already showed this, so nothing was sent")
                }
                Sent::Changed => self.suspect(&item),
                Sent::Withheld(why) => item.conclusion(Fate::NotSent).because(why),
                Sent::Unread(problem) => {
                    let conclusion = item.conclusion(Fate::NotSent).because(&problem.cause);
                    tally.stop(Halt::Error(problem));
                    conclusion
                }
            };
            tally.is_progress |= matches!(conclusion.fate, Fate::Confirmed | Fate::Rejected);
            self.journal.report(conclusion);
        }
    }

    fn conclude(&mut self, item: &Item, reply: Reply, tally: &mut Tally) -> Conclusion {
        let operation = item.write.operation();
        match reply {
            Reply::Stored(row) => match (item.write.payload(), SiteMedia::read(&row)) {
                (Write::Post { values, shape, .. }, _) => {
                    let row = SitePost::read(shape, &row);
                    if item.known.as_ref().is_some_and(|known| has_side_effects(operation, known, &row)) {
                        self.pass.view.suspects.entry(operation.post.clone()).or_default();
                    }
                    self.confirm(item, proof::by_reply(operation, values, &row))
                }
                (Write::Upload { .. }, Some(media)) => self.confirm(item, proof::of_media(&media)),
                (Write::Upload { .. }, None) => {
                    item.conclusion(Fate::Unknown).because("the reply has no address")
                }
                (Write::Term { .. }, _) => {
                    self.confirm(item, proof::of_row(row["id"].as_u64().unwrap_or_default()))
                }
            },
            Reply::TermExists(id) if operation.kind == Kind::Term => {
                self.confirm(item, proof::of_row(id)).because("the site already had this term")
            }
            Reply::TermExists(_) => item.conclusion(Fate::Unknown).because("400 term_exists"),
            Reply::Refused { why, retry_after } => {
                tally.needs_rest = true;
                tally.stop(Halt::Pause);
                let retry_at = retry_after.map(|wait| self.clock.now() + wait);
                self.pace.resume_at = self.pace.resume_at.max(retry_at);
                let retry_at = retry_at.map(|time| time.trunc_subsecs(0) + TimeDelta::seconds(1));
                Conclusion { retry_at, ..item.conclusion(Fate::Refused).because(why) }
            }
            Reply::Unauthorized(why) => {
                tally.stop(Halt::Error(self.client.anonymous(&why)));
                item.conclusion(Fate::Refused).because(why)
            }
            Reply::TooLarge(why) => {
                item.conclusion(Fate::Rejected).because(format!("too large for the site: {why}"))
            }
            // The first uploads of a month race to make its folder, and the loser gets an error.
            Reply::Rejected(why) if tally.has_rival_uploads && self.is_first_upload_attempt(operation) => {
                item.conclusion(Fate::Refused).because(why)
            }
            Reply::Rejected(why) => item.conclusion(Fate::Rejected).because(why),
            Reply::Outdated => Conclusion { fate: Fate::Refused, ..self.outdate(item, tally) },
            Reply::KeyClosed => item.conclusion(Fate::Closed).because("another run closed its key"),
            // WordPress has finished with the request, and a key that it did store will match the file.
            Reply::Erred(why) if operation.is_meta_only() => item.conclusion(Fate::Rejected).because(why),
            Reply::Erred(why) | Reply::Unknown(why) => item.conclusion(Fate::Unknown).because(why),
        }
    }

    fn is_first_upload_attempt(&self, operation: &Operation) -> bool {
        operation.kind == Kind::Upload
            && self.journal.ledger().history(&operation.post).spent(operation).count() == 1
    }

    fn confirm(&mut self, item: &Item, proof: Proof) -> Conclusion {
        self.take_note(item.write.operation(), &proof);
        Conclusion::confirmed(item.write.operation(), item.write.nonce(), proof)
    }

    /// What the run itself keeps of a confirmed write.
    pub(super) fn take_note(&mut self, operation: &Operation, proof: &Proof) {
        self.summary.done.push((operation.post.clone(), operation.kind));
        self.pass.view.has_freed_slug |= !operation.kind.inserts() && operation.sent.has(fields::SLUG);
        self.pass.view.present_media.extend(operation.upload.as_ref().map(|file| file.hash.clone()));
        self.suspect_descendants(operation);
        if let Some(term) = &operation.term {
            self.pass.view.directory.add_term(term, proof.remote_id);
        }
    }

    fn is_replay(&self, item: &Item) -> bool {
        let Operation { post, id, .. } = item.write.operation();
        self.journal.ledger().history(post).operation(id).is_some_and(|it| it.open_attempts().count() > 1)
    }

    fn outdate(&mut self, item: &Item, tally: &mut Tally) -> Conclusion {
        let operation = item.write.operation();
        tally.outdated.insert(operation.id.clone(), operation.post.clone());
        self.suspect(item)
    }

    fn suspect(&mut self, item: &Item) -> Conclusion {
        self.suspect_write(item.write.operation());
        item.conclusion(Fate::NotSent).because("the post on the site is not as recorded")
    }
}

/// Whether fields that were not sent came back changed, by a filter or by an editor a moment ago.
fn has_side_effects(operation: &Operation, (binding, accepted): &(Binding, Marks), row: &SitePost) -> bool {
    compare::drifted(binding, accepted, &Default::default(), &row.marks)
        .iter()
        .any(|field| !operation.sent.has(field))
}

impl Item {
    fn kind(&self) -> Kind {
        self.write.operation().kind
    }

    /// Writes in one lane can share a request.
    fn lane(&self) -> impl Ord + '_ {
        let kind = self.kind();
        let post_type = if kind.writes_post() { self.write.operation().about.post_type.as_str() } else { "" };
        (self.write.not_before(), kind == Kind::Term, self.goes_alone, kind == Kind::Create, post_type)
    }

    fn conclusion(&self, fate: Fate) -> Conclusion {
        Conclusion::new(self.write.operation(), self.write.nonce(), fate)
    }
}

fn take_batch(queue: &mut VecDeque<Item>, pace: &Pace, can_batch: bool) -> Vec<Item> {
    let limit = if can_batch && !queue[0].goes_alone { pace.batch_items } else { 1 };
    let mut bytes = 0;
    let fits = |item: &&Item| {
        bytes += item.write.payload().size();
        item.lane() == queue[0].lane() && bytes <= pace.batch_bytes
    };
    let count = queue.iter().take(limit).take_while(fits).count();
    queue.drain(..count.max(1)).collect()
}
