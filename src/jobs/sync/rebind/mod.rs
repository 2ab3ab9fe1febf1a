//! `rebind`: makes the records agree with a site that was restored from a backup, or cloned afresh.
//!
//! Uploads and terms need no decision: the run that uses one reads it first, and finds it again by its hash or
//! its name.

mod bounds;
mod find;
mod lost;

use std::collections::{BTreeMap, BTreeSet};

use self::bounds::Bounds;
use self::find::{Found, Place};
use super::lookup::Ids;
use super::{Sources, reverts};
use crate::model::content::{Post, Timing};
use crate::model::fields::{Field, Fields, Status};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Binding, Decision};
use crate::model::site::{Revisions, Row};
use crate::model::verify::addresses::Moves;
use crate::model::verify::rollback::{self, Signs, Versions};
use crate::model::verify::{Pair, compare};
use crate::support::problem::{Problem, Result};

#[derive(Debug, Default)]
pub struct Rebound {
    pub decisions: Vec<Decision>,
    /// How many bindings hold as they are.
    pub kept: usize,
    pub fates: Vec<(PostId, Fate)>,
    pub problems: Vec<Problem>,
}

/// Something to say of a post. It may have several.
#[derive(Debug, PartialEq, Eq)]
pub enum Fate {
    Moved(RowId),
    /// The site has an earlier version of these fields, so git's is sent again.
    Resent(Fields),
    /// The site has a value of these fields that git never had, and keeps it.
    Differs(Fields),
    /// The site has an earlier version of these fields, which an editor may have chosen, and keeps it.
    Reverted(Fields),
    /// It is gone, and nothing shows that a restore lost it. Nothing is decided.
    Unexplained,
    /// The next run makes it anew.
    Forgotten,
    /// The site has lost it, and git has no file for it.
    Dropped,
    /// It is forgotten, and held, since somebody seems to have removed it on purpose.
    KeptDown,
    /// It had been taken down, and no run will do that again.
    LiveAgain,
}

impl Rebound {
    /// Whether a person must say what happened to some post.
    pub fn is_in_doubt(&self) -> bool {
        self.fates.iter().any(|(_, fate)| *fate == Fate::Unexplained)
    }
}

struct Rebinding<'a> {
    sources: &'a Sources<'a>,
    ids: Ids<'a>,
    moves: Moves,
    revisions: BTreeMap<&'a PostId, Revisions>,
    is_site_restored: bool,
    rebound: Rebound,
}

/// `is_restored` is a person's word that there was a restore, for a site that shows no sign of one.
pub async fn rebind(sources: &Sources<'_>, is_restored: bool) -> Result<Rebound> {
    sources.check_ledger()?;
    let (world, mut rebound) = (sources.world, Rebound::default());
    let mut ids = Ids::new(sources).await?;
    let found = find::all(sources, &mut rebound.problems).await?;
    // Bodies and parents are compared by the ids and addresses that the other posts have now.
    let moved = || {
        found.iter().filter_map(|it| if let Place::Moved(row) = &it.place { Some((it, row)) } else { None })
    };
    moved().for_each(|(it, row)| ids.ledger.assume(sources.decision(it.post, at(it.binding, row))));
    let filed = Vec::from_iter(moved().filter_map(|(it, row)| Some((world.post(it.post)?, row))));
    ids.learn(sources.client, &Vec::from_iter(filed.iter().map(|(post, _)| *post))).await?;
    let uncategorized = filed.iter().filter(|(post, _)| !post.terms.contains_key("categories"));
    ids.learn_defaults(sources.client, uncategorized.map(|(_, row)| *row)).await?;

    let kept = found.iter().filter_map(|it| Some((it.post, it.binding, it.kept_row()?)));
    let (moves, revisions) =
        (Moves::of(world.ledger, &world.site.url), reverts::revisions(sources, kept).await);
    let mut rebinding = Rebinding { sources, ids, moves, revisions, is_site_restored: false, rebound };
    let undone = BTreeSet::from_iter(found.iter().filter(|it| rebinding.is_undone(it)).map(|it| it.post));
    let bounds = Bounds::of(world.ledger, &found, |it| undone.contains(it.post));
    rebinding.is_site_restored = is_restored || !undone.is_empty();
    let head = sources.repository.tree("HEAD")?;
    for found in &found {
        match &found.place {
            Place::Kept(row) => rebinding.keep(found, row),
            Place::Moved(row) => {
                let file = world.post(found.post);
                match file.map_or(Ok(()), |post| sources.check_committed(&*head, post)) {
                    Ok(()) => rebinding.follow(found, file, row),
                    Err(problem) => rebinding.rebound.problems.push(problem),
                }
            }
            Place::Gone => {
                let was_deleted = bounds.prove_deletion(found, world.ledger.history(found.post));
                match was_deleted || rebinding.is_site_restored || world.is_removed(found.post) {
                    true => lost::forget(sources, found, was_deleted, &mut rebinding.rebound),
                    false => rebinding.rebound.fates.push((found.post.clone(), Fate::Unexplained)),
                }
            }
            Place::Usurped => lost::forget(sources, found, false, &mut rebinding.rebound),
        }
    }
    super::bind_terms_once(&mut rebinding.rebound.decisions);
    Ok(rebinding.rebound)
}

/// The binding, on this row.
fn at(binding: &Binding, row: &Row) -> Binding {
    let (link, modified) = (row.link.clone(), row.modified.clone());
    Binding { remote_id: row.id, origin: row.stamp(), link, modified, ..binding.clone() }
}

impl Rebinding<'_> {
    fn changed(&self, found: &Found, row: &Row) -> Fields {
        let history = self.sources.world.ledger.history(found.post);
        compare::drifted(found.binding, history.accepted(), &Fields::new(), &row.marks)
    }

    /// Whether the post shows by itself that the site was restored or cloned.
    fn is_undone(&self, found: &Found) -> bool {
        match &found.place {
            Place::Kept(row) => !self.turned_back(found, row, &self.changed(found, row)).is_empty(),
            Place::Moved(_) | Place::Usurped => true,
            Place::Gone => false,
        }
    }

    fn keep(&mut self, found: &Found, row: &Row) {
        let changed = self.changed(found, row);
        let resent = self.turned_back(found, row, &changed);
        self.note_if_live_again(found, row, &resent);
        let versions = Versions::of(self.sources.world.ledger.history(found.post), found.binding);
        let mut reverted = &versions.earlier_texts(row) - &resent;
        reverted.retain(|field| changed.contains(field));
        let changed = &changed - &reverted;
        if !reverted.is_empty() {
            self.rebound.fates.push((found.post.clone(), Fate::Reverted(reverted)));
        }
        if resent.is_empty() {
            self.rebound.kept += 1;
        } else {
            self.bind(
                found,
                row,
                at(found.binding, row),
                (&changed - &resent, resent),
                "the site has an earlier version",
            );
        }
    }

    /// On a clone, terms, images and links have other ids and addresses, so the row is compared with the file.
    fn follow(&mut self, found: &Found, file: Option<&Post>, row: &Row) {
        let (composer, now) = (self.ids.composer(), self.sources.world.now);
        let (binding, changed) = match file {
            Some(post) => {
                let mut pair = Pair::new(post, row, &composer, now);
                let mut about = found.binding.about.clone();
                if post.timing == Timing::Now && row.status().is_live() {
                    (pair.slot, about.slot) = (row.date(), row.date());
                }
                let (binding, differing) = pair.first_binding(&composer);
                // The slot stays as recorded, since the file's may be another post's.
                (Binding { about, ..binding }, differing)
            }
            None => (at(found.binding, row), Fields::new()),
        };
        let mut resent = self.turned_back(found, row, &changed);
        // Where the row is as last recorded, it is the file that has moved on.
        resent.extend(changed.iter().filter(|it| found.binding.stored.get(it) == row.marks.get(it)).cloned());
        self.rebound.fates.push((found.post.clone(), Fate::Moved(row.id)));
        self.note_if_live_again(found, row, &resent);
        self.bind(found, row, binding, (&changed - &resent, resent), "the site has it in another row");
    }

    fn turned_back(&self, found: &Found, row: &Row, changed: &Fields) -> Fields {
        let world = self.sources.world;
        let (history, file) = (world.ledger.history(found.post), world.post(found.post));
        let versions = Versions::of(history, found.binding);
        let is_recorded = |field: &Field| {
            versions.have_had(field, row.marks.get(field))
                || versions.marks(field).any(|mark| self.moves.explain(field, row, mark, file, world.ledger))
        };
        let signs =
            Signs { revisions: self.revisions.get(found.post), is_site_restored: self.is_site_restored };
        let mut fields = versions.turned_back(row, changed, signs, is_recorded);
        // A draft may be the restore's doing, but the trash is an editor's.
        if rollback::taken_down_as(history) == Some(Status::Trash) && row.status() != Status::Publish {
            fields.remove(&Field::Status);
        }
        if world.is_removed(found.post) { Fields::new() } else { fields }
    }

    fn note_if_live_again(&mut self, found: &Found, row: &Row, resent: &Fields) {
        let world = self.sources.world;
        let was_down = match world.post(found.post) {
            Some(post) => {
                post.goes_live_at(world.now)
                    && rollback::taken_down_as(world.ledger.history(found.post)).is_some()
            }
            None => !found.binding.status().is_released(),
        };
        if was_down && row.status() == Status::Publish && !resent.contains(&Field::Status) {
            self.rebound.fates.push((found.post.clone(), Fate::LiveAgain));
        }
    }

    fn bind(
        &mut self,
        found: &Found,
        row: &Row,
        binding: Binding,
        (differs, resent): (Fields, Fields),
        why: &str,
    ) {
        let decision = self.sources.decision(found.post, rollback::resending(binding, row, &resent));
        let reason = Some(why.to_owned());
        // On a row that was ours all along, a difference is an editor's change, which need not hold the post.
        let is_new_row = matches!(found.place, Place::Moved(_));
        let unmatched = differs.iter().filter(|_| is_new_row).cloned().collect();
        self.rebound.decisions.push(Decision { differs: unmatched, reason, ..decision });
        let fates = [
            (!resent.is_empty()).then_some(Fate::Resent(resent)),
            (!differs.is_empty()).then_some(Fate::Differs(differs)),
        ];
        self.rebound.fates.extend(fates.into_iter().flatten().map(|fate| (found.post.clone(), fate)));
    }
}
