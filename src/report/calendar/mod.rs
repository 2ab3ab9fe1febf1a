//! Taken and free slots, day by day.

mod ics;
mod page;
mod terminal;

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Datelike, NaiveDate};
use chrono_tz::Tz;
use serde::Serialize;

use super::status::PostStatus;
use crate::model::content::Post;
use crate::model::ids::PostId;
use crate::model::plan::{self, State, World, grid};
use crate::support::clock::Time;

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
}

/// A post at its time, or one of the config's daily `slots` that no post has taken.
#[derive(Debug, Serialize)]
struct Slot {
    slot: Time,
    /// The same instant in the team's zone.
    local: chrono::DateTime<chrono::FixedOffset>,
    site: String,
    /// `free`, `error` or the post's state.
    state: &'static str,
    id: Option<String>,
    title: Option<String>,
    note: Option<&'static str>,
    /// Tells this site's slots from those of another repository's site of the same name.
    #[serde(skip)]
    site_url: String,
}

const FREE: &str = "free";

impl Calendar {
    /// `worlds` is not empty. `broken` is what could be read of the files with errors.
    pub fn of(worlds: &[World], broken: &[Post], period: Period) -> Self {
        let World { config, now, .. } = worlds[0];
        let posts: Vec<_> = worlds.iter().flat_map(|world| posts(world, broken)).collect();
        let busy = posts.iter().map(|post| post.local.date_naive());
        let dates = period.dates(now.with_timezone(&config.timezone).date_naive(), busy);
        let free = worlds.iter().flat_map(|world| free_slots(world, broken, &dates));
        let mut days: BTreeMap<_, _> = dates.iter().map(|&date| (date, Vec::new())).collect();
        for slot in posts.into_iter().chain(free) {
            if let Some(day) = days.get_mut(&slot.local.date_naive()) {
                day.push(slot);
            }
        }
        days.values_mut().for_each(|slots| slots.sort_by_key(|slot| slot.slot));
        Self { zone: config.timezone, now, has_several_sites: worlds.len() > 1, days }
    }

    pub fn json(&self) -> impl Serialize + use<'_> {
        #[derive(Serialize)]
        struct Json<'a> {
            timezone: &'a str,
            slots: Vec<&'a Slot>,
        }
        Json { timezone: self.zone.name(), slots: self.slots().collect() }
    }

    fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.days.values().flatten()
    }

    fn today(&self) -> NaiveDate {
        self.now.with_timezone(&self.zone).date_naive()
    }

    fn totals(&self) -> String {
        let free = self.slots().filter(|slot| slot.state == FREE).count();
        let posts = crate::support::text::count(self.slots().count() - free, "post");
        format!("{posts}, {}; times are in {}", crate::support::text::count(free, "free slot"), self.zone)
    }

    /// The time of day, with the zone's abbreviation where a clock change makes it ambiguous.
    fn clock(&self, slot: &Slot) -> String {
        let is_ambiguous = slot.local.naive_local().and_local_timezone(self.zone).single().is_none();
        slot.slot.with_timezone(&self.zone).format(if is_ambiguous { "%R %Z" } else { "%R" }).to_string()
    }

    /// The site, if there are several, and whatever else is worth knowing.
    fn remarks(&self, slot: &Slot) -> String {
        let site = self.has_several_sites.then_some(slot.site.as_str());
        Vec::from_iter(site.into_iter().chain(slot.note)).join(", ")
    }
}

impl Period {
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
    fn free(world: &World, slot: Time) -> Self {
        let local = slot.with_timezone(&world.config.timezone).fixed_offset();
        let (site, site_url) = (world.site.name.clone(), world.site.url.to_string());
        Self { slot, local, site, state: FREE, id: None, title: None, note: None, site_url }
    }
}

fn free_slots(world: &World, broken: &[Post], dates: &BTreeSet<NaiveDate>) -> Vec<Slot> {
    let taken = grid::taken(world, broken);
    let slots = dates.iter().flat_map(|&date| grid::slots_on(date, world.config));
    slots
        .filter(|slot| *slot > world.now && !taken.contains(slot))
        .map(|slot| Slot::free(world, slot))
        .collect()
}

fn posts(world: &World, broken: &[Post]) -> Vec<Slot> {
    let conflicts = plan::conflicts(world);
    let broken: BTreeMap<_, _> = broken.iter().map(|post| (&post.id, post)).collect();
    let slot = |id: &PostId| {
        let status = PostStatus::of(world, id, &conflicts);
        let file = world.post(id).or(broken.get(id).copied());
        let time = file.and_then(|post| post.timing.instant()).or(status.slot)?;
        let note = match file {
            Some(post) if !post.is_for(&world.site.name) => return None,
            Some(post) if !post.goes_live() => Some("stays a draft"),
            Some(post) if post.timing.claim().is_none() && time > world.now => Some("claims no slot"),
            None if world.is_removed(id) && status.state == State::Draft => return None,
            None if world.is_removed(id) => Some("its file is gone"),
            _ => None,
        };
        let state = if status.problems.is_empty() { status.state.name() } else { "error" };
        let title = file.map(|post| post.title.clone()).or(status.title);
        Some(Slot { state, id: Some(status.id.to_string()), title, note, ..Slot::free(world, time) })
    };
    world.ids().into_iter().filter_map(slot).collect()
}
