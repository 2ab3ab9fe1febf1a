//! Warns of the slots and expiries that no scheduled job would be waiting for.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use chrono_tz::Tz;

use super::{Timetable, schedule};
use crate::jobs::workspace::Workspace;
use crate::model::config::Release;
use crate::model::content::{FiledStatus, Post};
use crate::model::plan::World;
use crate::support::clock::Time;
use crate::support::files::Files;
use crate::support::problem::Problem;
use crate::support::text::{count, local_time};

/// The others are only counted.
const SHOWN: usize = 10;
/// How far to look for the job that comes late.
const WEEK: i64 = 7 * 24 * 60;

const JOIN_THE_GRID: &str = "choose a time from `slots`, or add this one there and write the workflows anew";
const GET_THE_PLUGIN: &str = "the plugin would keep this time, but no run has seen it on the site yet";

/// A time at which a job must act.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Moment<'a> {
    time: Time,
    path: &'a str,
    /// Where the slot is in the file. An expiry has none.
    slot_line: Option<usize>,
    hint: &'static str,
}

/// `top` has the files from the top of the repository.
pub fn unreached_times(workspace: &Workspace, top: &dyn Files) -> Vec<Problem> {
    let Workspace { repository, config, now, .. } = workspace;
    let Some(timetable) = Timetable::of(top, repository.folder()) else { return Vec::new() };
    let mut missed = BTreeSet::new();
    for world in workspace.worlds() {
        let wait = schedule::wait(config, world.site.release);
        // The job that a merge starts waits too.
        let is_reached = |time: Time| {
            time <= *now + TimeDelta::minutes(wait)
                || (0..wait).any(|lead| timetable.runs_at(time - TimeDelta::minutes(lead)) > 0)
        };
        missed.extend(moments(&world).into_iter().filter(|moment| !is_reached(moment.time)));
    }
    let others = missed.len().saturating_sub(SHOWN);
    let others = (others > 0)
        .then(|| Problem::new(format!("no scheduled job waits for {}", count(others, "later time"))));
    missed
        .iter()
        .take(SHOWN)
        .map(|moment| moment.warning(&timetable, config.timezone))
        .chain(others)
        .collect()
}

impl Moment<'_> {
    fn warning(&self, timetable: &Timetable, zone: Tz) -> Problem {
        let mut later = (1..=WEEK).map(|delay| self.time + TimeDelta::minutes(delay));
        let next = later.find(|&time| timetable.runs_at(time) > 0);
        let next =
            next.map_or("over a week later".into(), |next| format!("at about {}", local_time(next, zone)));
        let (what, does) =
            if self.slot_line.is_some() { ("slot", "go live") } else { ("expiry", "come down") };
        let time = local_time(self.time, zone);
        let cause =
            format!("no scheduled job waits for the {what} at {time}, so the post would {does} {next}");
        Problem { line: self.slot_line, ..Problem::new(cause).in_file(self.path).hint(self.hint) }
    }
}

/// The times that the site does not keep by itself.
fn moments<'a>(world: &World<'a>) -> Vec<Moment<'a>> {
    let hands_over = world.site.release == Release::Wordpress;
    if hands_over && has_plugin(world) {
        return Vec::new();
    }
    let hint = if hands_over { GET_THE_PLUGIN } else { JOIN_THE_GRID };
    let of_post = |post: &'a Post| {
        let moment = |time, slot_line| Moment { time, path: &post.path, slot_line, hint };
        // WordPress's own schedule cannot make a post private.
        let slot = post.timing.instant().filter(|_| !hands_over || post.status != FiledStatus::Publish);
        [slot.map(|slot| moment(slot, Some(post.timing_line))), post.expires.map(|time| moment(time, None))]
    };
    world.posts().filter(|post| post.goes_live()).flat_map(of_post).flatten().collect()
}

/// Whether the last write on record went to a plugin that keeps the time.
fn has_plugin(world: &World) -> bool {
    let operations = world.ledger.histories().flat_map(|(_, history)| history.operations());
    let last =
        operations.max_by_key(|it| (it.attempts.last().map(|attempt| attempt.at), it.plugin_keeps_time));
    last.is_some_and(|operation| operation.plugin_keeps_time)
}
