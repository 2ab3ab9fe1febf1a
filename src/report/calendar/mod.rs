//! Taken and free slots, day by day.

mod ics;
mod page;
mod terminal;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::{Datelike, NaiveDate};
use chrono_tz::Tz;
use serde::Serialize;

use super::label::Label;
use super::status::{Editorial, PostStatus};
use crate::jobs::proposed::Proposed;
use crate::model::content::Post;
use crate::model::ids::PostId;
use crate::model::plan::{self, State, World, grid};
use crate::support::clock::Time;
use crate::support::text::{count, visible};

/// How many days of free slots are shown when no period is asked for.
const DEFAULT_DAYS: usize = 14;

#[derive(Clone, Copy, Debug)]
pub enum Period {
    /// The month that starts on this day.
    Month(NaiveDate),
    /// This many days, from today on.
    Days(usize),
    /// The next days, and every later day that has a post.
    Upcoming,
    /// The whole of every month that `Upcoming` touches.
    UpcomingMonths,
}

#[derive(Debug)]
pub struct Calendar {
    zone: Tz,
    now: Time,
    has_several_sites: bool,
    days: BTreeMap<NaiveDate, Vec<Slot>>,
    /// The drafts that have no time. A calendar of a chosen period has none.
    untimed: Vec<Subject>,
}

/// A post at its time, or one of the config's daily `slots` that no post has taken.
#[derive(Debug, Serialize)]
struct Slot {
    slot: Time,
    /// The same instant in the team's zone.
    local: chrono::DateTime<chrono::FixedOffset>,
    #[serde(flatten)]
    subject: Subject,
}

/// A post on one site, or the lack of one.
#[derive(Clone, Debug, Serialize)]
struct Subject {
    site: String,
    /// `free`, `proposed`, `error` or the post's state.
    state: &'static str,
    id: Option<String>,
    title: Option<String>,
    note: Option<&'static str>,
    /// The other branch that claims the slot.
    branch: Option<String>,
    #[serde(flatten)]
    editorial: Editorial,
    /// `None` for a free or a proposed slot.
    #[serde(skip)]
    label: Option<Label>,
    /// It stands at its expiry, which takes no slot.
    #[serde(skip)]
    is_expiry: bool,
    /// Tells this site's slots from those of another repository's site of the same name.
    #[serde(skip)]
    site_url: String,
}

const FREE: &str = "free";
const PROPOSED: &str = "proposed";

impl Calendar {
    /// `worlds` is not empty. `broken` is what could be read of the files with errors.
    pub fn of(worlds: &[World], broken: &[Post], proposed: &[Proposed], period: Period) -> Self {
        let World { config, now, .. } = worlds[0];
        let (mut timed, mut untimed) = (Vec::new(), Vec::new());
        for (time, post) in worlds.iter().flat_map(|world| posts(world, broken)) {
            let expiry = post.editorial.expires.filter(|_| time.is_some() || post.editorial.is_live);
            let ending =
                |at| Slot::new(at, config.timezone, Subject { is_expiry: true, note: None, ..post.clone() });
            timed.extend(expiry.map(ending));
            match time {
                Some(time) => timed.push(Slot::new(time, config.timezone, post)),
                None if post.editorial.is_live || !period.is_upcoming() => {}
                None => untimed.push(post),
            }
        }
        timed.extend(worlds.iter().flat_map(|world| claims(world, proposed)));
        let busy = timed.iter().map(|post| post.local.date_naive());
        let dates = period.dates(now.with_timezone(&config.timezone).date_naive(), busy);
        let free = worlds.iter().flat_map(|world| free_slots(world, broken, proposed, &dates));
        let mut days: BTreeMap<_, _> = dates.iter().map(|&date| (date, Vec::new())).collect();
        for slot in timed.into_iter().chain(free) {
            if let Some(day) = days.get_mut(&slot.local.date_naive()) {
                day.push(slot);
            }
        }
        days.values_mut().for_each(|slots| slots.sort_by_key(|slot| slot.slot));
        Self { zone: config.timezone, now, has_several_sites: worlds.len() > 1, days, untimed }
    }

    pub fn json(&self) -> impl Serialize + use<'_> {
        #[derive(Serialize)]
        struct Json<'a> {
            timezone: &'a str,
            slots: Vec<&'a Slot>,
            expiries: Vec<&'a Slot>,
            untimed: &'a [Subject],
        }
        let (expiries, slots) = self.slots().partition(|slot| slot.subject.is_expiry);
        Json { timezone: self.zone.name(), slots, expiries, untimed: &self.untimed }
    }

    /// For people: a post or a free slot shows once, with all the sites on which it stands alike.
    pub fn merged(mut self) -> Self {
        if self.has_several_sites {
            for slots in self.days.values_mut() {
                merge(slots, |slot| (Some(slot.slot), &mut slot.subject));
            }
            merge(&mut self.untimed, |post| (None, post));
        }
        self
    }

    fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.days.values().flatten()
    }

    fn today(&self) -> NaiveDate {
        self.now.with_timezone(&self.zone).date_naive()
    }

    fn totals(&self) -> String {
        let free = self.slots().filter(|slot| slot.subject.id.is_none()).count();
        let posts = BTreeSet::from_iter(self.slots().flat_map(|slot| &slot.subject.id)).len();
        format!("{}, {}; times are in {}", count(posts, "post"), count(free, "free slot"), self.zone)
    }

    /// The time of day, with the zone's abbreviation where a clock change makes it ambiguous.
    fn clock(&self, slot: &Slot) -> String {
        let is_ambiguous = slot.local.naive_local().and_local_timezone(self.zone).single().is_none();
        slot.slot.with_timezone(&self.zone).format(if is_ambiguous { "%R %Z" } else { "%R" }).to_string()
    }

    /// The sites, if there are several, and whatever else is worth knowing.
    fn remarks(&self, subject: &Subject) -> String {
        let site = self.has_several_sites.then_some(subject.site.as_str());
        let is_unsaid = subject.editorial.private && subject.label != Some(Label::Private);
        let private = is_unsaid.then_some("private");
        let held = (subject.is_expiry && subject.label == Some(Label::Held)).then_some("held");
        let slot = (!subject.is_expiry && subject.label == Some(Label::Expired)).then_some("its slot");
        let branch = subject.branch.as_ref().map(|branch| format!("on {}", visible(branch)));
        Vec::from_iter([site, private, held, slot, subject.note, branch.as_deref()].into_iter().flatten())
            .join(", ")
    }
}

/// Folds each item into an earlier one that differs only in its site.
fn merge<T>(items: &mut Vec<T>, parts: impl Fn(&mut T) -> (Option<Time>, &mut Subject)) {
    let mut places = HashMap::new();
    for mut item in std::mem::take(items) {
        let (time, subject) = parts(&mut item);
        let place =
            *places.entry((time, subject.id.clone(), subject.word(), subject.note)).or_insert(items.len());
        match items.get_mut(place) {
            Some(earlier) => parts(earlier).1.site.extend([", ", &subject.site]),
            None => items.push(item),
        }
    }
}

impl Period {
    fn is_upcoming(self) -> bool {
        matches!(self, Self::Upcoming | Self::UpcomingMonths)
    }

    fn dates(self, today: NaiveDate, busy: impl Iterator<Item = NaiveDate>) -> BTreeSet<NaiveDate> {
        let upcoming = today.iter_days().take(DEFAULT_DAYS).chain(busy.filter(|&day| day > today));
        match self {
            Self::Month(first) => days_of(first).collect(),
            Self::Days(days) => today.iter_days().take(days).collect(),
            Self::Upcoming => upcoming.collect(),
            Self::UpcomingMonths => months_of(upcoming).into_iter().flat_map(days_of).collect(),
        }
    }
}

/// The first day of each month that these days fall in.
fn months_of(days: impl Iterator<Item = NaiveDate>) -> BTreeSet<NaiveDate> {
    days.filter_map(|day| day.with_day(1)).collect()
}

fn days_of(first: NaiveDate) -> impl Iterator<Item = NaiveDate> {
    first.iter_days().take_while(move |day| day.month() == first.month())
}

impl Slot {
    fn new(slot: Time, zone: Tz, subject: Subject) -> Self {
        Self { slot, local: slot.with_timezone(&zone).fixed_offset(), subject }
    }
}

impl Subject {
    fn free(world: &World) -> Self {
        let (site, site_url) = (world.site.name.clone(), world.site.url.to_string());
        let (id, title, note, branch, editorial, label, is_expiry) = Default::default();
        Self { site, state: FREE, id, title, note, branch, editorial, label, is_expiry, site_url }
    }

    fn name(&self) -> Option<&str> {
        self.title.as_deref().or(self.id.as_deref())
    }

    fn word(&self) -> &'static str {
        match self.label {
            Some(label) if self.is_expiry && label != Label::Expired => "expires",
            label => label.map_or(self.state, Label::name),
        }
    }
}

/// The slots that other branches claim on this site.
fn claims(world: &World, proposed: &[Proposed]) -> Vec<Slot> {
    let slot = |Proposed { branch, post }: &Proposed| {
        let time = post.timing.claim().filter(|_| post.is_for(&world.site.name))?;
        let (id, title, branch) = (Some(post.id.to_string()), Some(post.title.clone()), Some(branch.clone()));
        let editorial = Editorial { author: post.author.clone(), ..Editorial::default() };
        let subject = Subject { state: PROPOSED, id, title, branch, editorial, ..Subject::free(world) };
        Some(Slot::new(time, world.config.timezone, subject))
    };
    proposed.iter().filter_map(slot).collect()
}

fn free_slots(
    world: &World,
    broken: &[Post],
    proposed: &[Proposed],
    dates: &BTreeSet<NaiveDate>,
) -> Vec<Slot> {
    let mut taken = grid::taken(world, broken);
    taken.extend(claims(world, proposed).iter().map(|claim| claim.slot));
    let slots = dates.iter().flat_map(|&date| grid::slots_on(date, world.config));
    slots
        .filter(|slot| *slot > world.now && !taken.contains(slot))
        .map(|slot| Slot::new(slot, world.config.timezone, Subject::free(world)))
        .collect()
}

/// Each with its time, if it has one.
fn posts(world: &World, broken: &[Post]) -> Vec<(Option<Time>, Subject)> {
    let conflicts = plan::conflicts(world);
    let broken: BTreeMap<_, _> = broken.iter().map(|post| (&post.id, post)).collect();
    let slot = |id: &PostId| {
        let status = PostStatus::of(world, id, &conflicts);
        let file = world.post(id).or(broken.get(id).copied());
        let time = file.and_then(|post| post.timing.instant()).or(status.slot);
        let note = match file {
            Some(post) if !post.is_for(&world.site.name) => return None,
            Some(post) if !post.goes_live() && time.is_some() => Some("stays a draft"),
            Some(post) if grid::occupied_by(world, post).is_some() => None,
            Some(post) if post.timing.claim().is_none() && time > Some(world.now) => Some("claims no slot"),
            None if world.is_removed(id) && status.state == State::Draft => return None,
            None if world.is_removed(id) => Some("its file is gone"),
            _ => None,
        };
        let state = if status.problems.is_empty() { status.state.name() } else { "error" };
        let label = Some(status.label_or_error());
        let title = file.map(|post| post.title.clone()).or(status.title);
        let editorial = Editorial { author: file.and_then(|post| post.author.clone()), ..status.editorial };
        let id = Some(status.id.to_string());
        Some((time, Subject { state, id, title, note, editorial, label, ..Subject::free(world) }))
    };
    world.ids().into_iter().filter_map(slot).collect()
}
