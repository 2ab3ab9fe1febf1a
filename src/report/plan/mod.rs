//! What a merge would do, for `plan`.

mod alerts;
mod body;
pub mod changes;
mod copies;
mod entry;
mod listing;
pub mod markdown;
pub mod terminal;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeSet;

use chrono_tz::Tz;
use rayon::prelude::*;
use serde::Serialize;

use self::alerts::Alert;
use self::body::Version;
use self::changes::Change;
use self::entry::{Effect, Entry, outlook};
use self::listing::Listed;
use crate::jobs::plan::{Base, SentVersions};
use crate::model::content::Post;
use crate::model::fields;
use crate::model::ids::PostId;
use crate::model::ledger::{Action, Decision};
use crate::model::plan::{self, Conflicts, World};
use crate::support::clock::Time;
use crate::support::files::Files;
use crate::support::problem::Problem;
use crate::support::text::{count, local_time, one_line};

#[derive(Serialize)]
pub struct Plan<'a> {
    /// The commit id of the merge base; `None` without `--base`.
    pub base: Option<&'a str>,
    pub at: Time,
    pub alerts: Vec<Alert>,
    /// The changes to the config that are not among the alerts.
    pub config: Vec<Change>,
    pub posts: Vec<Entry<'a>>,
    /// Errors that belong to no post.
    pub errors: Vec<Problem>,
    #[serde(skip)]
    zone: Tz,
    #[serde(skip)]
    has_several_sites: bool,
}

impl<'a> Plan<'a> {
    /// The plan for the posts that the work tree has changed since the merge base.
    pub fn since(base: &'a Base, worlds: &[World<'a>], files: &'a dyn Files) -> Self {
        let posts = worlds.iter().flat_map(|world| changed_entries(base, world, files)).collect();
        let mut plan = Self::of(Some(base), posts, worlds);
        let (mut alerts, others) = alerts::of_config(&base.config, worlds[0].config);
        if let [first, rest @ ..] = base.touched_records.as_slice() {
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            let what = "The ledger is changed other than by new decisions";
            alerts.push(Alert::new(what, format!("{first}{more}")));
        }
        plan.alerts.splice(..0, alerts);
        Self { config: others, ..plan }
    }

    /// The plan for every post that a run still has something to do for, or that is stopped.
    pub fn outstanding(sent: &'a SentVersions, worlds: &[World<'a>], files: &'a dyn Files) -> Self {
        let of_site = |world: &World<'a>| -> Vec<_> {
            let conflicts = plan::conflicts(world);
            let entry = |id: &'a PostId| {
                let mut entry = Entry::of(world, id, &conflicts);
                let is_idle = entry.steps.is_empty() && !entry.expires_later();
                if is_idle && matches!(entry.effect, Effect::Nothing | Effect::Removed) {
                    return None;
                }
                let old = sent.get(&(world.site.name.clone(), id.to_owned()));
                let old = old.map(|(post, files)| Version { post, files });
                let unedited = || as_recorded(world, id).map(|post| Version { post, files });
                entry.compare(old.or_else(unedited), world, files);
                Some(entry)
            };
            Vec::from_iter(world.ids()).into_par_iter().filter_map(entry).collect()
        };
        Self::of(None, worlds.iter().flat_map(of_site).collect(), worlds)
    }

    /// `worlds` is not empty.
    fn of(base: Option<&'a Base>, mut posts: Vec<Entry<'a>>, worlds: &[World<'a>]) -> Self {
        posts.sort_by_key(|post| (post.effect, post.slot.is_none(), post.slot));
        let World { config, now, .. } = worlds[0];
        let errors = worlds.iter().flat_map(World::unowned_damage).collect();
        let has_several_sites = config.sites.len() > 1;
        let (alerts, others) = Default::default();
        let mut plan = Self {
            base: base.map(|base| base.commit.as_str()),
            at: now,
            alerts,
            config: others,
            posts,
            errors,
            zone: config.timezone,
            has_several_sites,
        };
        let of_copies = worlds.iter().flat_map(|world| plan.alerts_for_copies(world, base));
        plan.alerts = of_copies.chain(plan.posts.iter().flat_map(|post| plan.alerts_for(post))).collect();
        if config.sites.is_empty() {
            plan.alerts.push(Alert::new(
                "No site is configured, so nothing is sent yet",
                crate::model::config::FILE,
            ));
        }
        plan
    }

    fn alerts_for_copies(&self, world: &World<'a>, base: Option<&'a Base>) -> Vec<Alert> {
        const WHAT: &str =
            "A new id has the body of a removed post, but not its place on the site or its holds";
        let copies = copies::of_removed_posts(world, base);
        let alert = |post: &Entry| {
            Some(Alert::new(WHAT, format!("{}, as {} had", self.name(post), copies.get(post.id)?)))
        };
        self.posts.iter().filter(|post| post.site == world.site.name).filter_map(alert).collect()
    }

    fn alerts_for(&self, post: &Entry) -> Vec<Alert> {
        let decided = post.decisions.iter().filter_map(|decision| alerts::of_decision(decision));
        let taken_down = (post.effect == Effect::TakeDown).then_some("A live post is taken down");
        let has_new_slug = post.compared && post.fields.iter().any(|change| change.name == "slug");
        let moved = (post.effect == Effect::Update && has_new_slug)
            .then_some("A live post's address changes, and so will the links to it");
        let unheld = (post.effect == Effect::Removed && post.is_held_by_person && self.base.is_some())
            .then_some("A held post's file is removed; under another id, its text would not be held");
        taken_down
            .into_iter()
            .chain(moved)
            .chain(unheld)
            .chain((post.has_body_from_site && post.body.outgrows_classic()).then_some(alerts::ENDS_CLASSIC))
            .chain(decided)
            .map(|what| Alert::new(what, self.name(post)))
            .collect()
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty() || self.posts.iter().any(|post| post.effect == Effect::Error)
    }

    fn name(&self, post: &Entry) -> String {
        self.name_on(post.id, &[post.site])
    }

    fn name_on(&self, id: &PostId, sites: &[&str]) -> String {
        if self.has_several_sites { format!("{id} on {}", sites.join(", ")) } else { id.to_string() }
    }

    fn totals(&self, listed: &[Listed]) -> String {
        let mut groups: Vec<(&str, usize)> = Vec::new();
        for what in listed.iter().map(|it| it.post.counted(self.at)) {
            match groups.iter_mut().find(|(known, _)| *known == what) {
                Some((_, number)) => *number += 1,
                None => groups.push((what, 1)),
            }
        }
        let parts = Vec::from_iter(groups.iter().map(|(what, number)| format!("{number} {what}")));
        match BTreeSet::from_iter(listed.iter().map(|it| it.post.id)).len() {
            0 if self.base.is_some() => "No post changes.".to_owned(),
            0 => "Nothing to do.".to_owned(),
            posts => format!("{}: {}.", count(posts, "post"), parts.join(", ")),
        }
    }
}

fn changed_entries<'a>(base: &'a Base, world: &World<'a>, files: &'a dyn Files) -> Vec<Entry<'a>> {
    let (conflicts, old_world) = (plan::conflicts(world), base.world(world));
    // A new setting can change what happens to a post whose file is the same.
    let old_conflicts = old_world.filter(|old| old.config != world.config).map(|it| plan::conflicts(&it));
    let before = |id: &PostId| if base.untouched.contains(id) { Some(*world) } else { old_world };
    let is_changed = |id: &PostId| {
        let Some(before) = before(id) else { return true };
        let version = |world: &World<'a>| world.post(id).map(|post| (&post.content_hash, &post.path));
        version(&before) != version(world)
            || before.is_removed(id) != world.is_removed(id)
            || world.content.broken.contains_key(id)
            || conflicts.contains_key(id)
            || world.ledger.damage(id).is_some()
            || !base.decisions(world, id).is_empty()
            || old_conflicts
                .as_ref()
                .is_some_and(|old| forecast_key(&before, id, old) != forecast_key(world, id, &conflicts))
    };
    let entry = |id: &'a PostId| {
        let mut entry = Entry::of(world, id, &conflicts);
        entry.decisions = base.decisions(world, id).iter().collect();
        let old = before(id).and_then(|before| before.post(id));
        entry.compare(old.map(|post| Version { post, files: &*base.files }), world, files);
        entry
    };
    let ids = world.ids().into_iter().chain(old_world.iter().flat_map(World::ids));
    let ids = Vec::from_iter(BTreeSet::from_iter(ids));
    ids.into_par_iter().filter(|id| is_changed(id)).map(entry).collect()
}

/// A post's coming writes and the reason it stops, to tell whether a new config changes what happens to it.
fn forecast_key(world: &World, id: &PostId, conflicts: &Conflicts) -> impl PartialEq + use<> {
    let forecast = outlook(world, id, conflicts);
    (forecast.writes, forecast.stop.map(|stop| stop.map(|explanation| explanation.reason)))
}

/// The post's file, if that is the very version that the site has.
fn as_recorded<'a>(world: &World<'a>, id: &PostId) -> Option<&'a Post> {
    let recorded = &world.ledger.binding(id)?.about.content_hash;
    world.post(id).filter(|post| post.content_hash == *recorded)
}

/// A decision on one line. It quotes what people typed, so escape all of it.
fn describe(decision: &Decision) -> String {
    let row = decision.remote_id.filter(|_| decision.action == Action::Adopt).map(|id| format!(" post {id}"));
    let unsent = fields::listed(decision.overrides());
    let row = row.or((!unsent.is_empty()).then(|| format!(", with git's {unsent} still to send,")));
    let why = decision.reason.as_ref().map(|reason| format!(": {reason}"));
    let (action, at) = (decision.action.name(), local_time(decision.at, Tz::UTC));
    format!("{action}{} by {}, {at}{}", row.unwrap_or_default(), decision.by, why.unwrap_or_default())
}

/// A labelled line about a post. Its two parts are apart because only the users' text needs escaping.
#[derive(PartialEq)]
struct Fact {
    label: &'static str,
    /// slotpress's own words, safe to print as they are.
    ours: String,
    /// Text from a post, the config or a person.
    theirs: Option<String>,
}

/// The lines of a post's section, between its heading and the diff of its body.
fn facts(plan: &Plan, post: &Entry) -> Vec<Fact> {
    let theirs = |label, text: String| Fact { label, ours: String::new(), theirs: Some(text) };
    let ours = |label, ours: String| Fact { label, ours, theirs: None };
    let mut facts = Vec::from_iter(post.errors.iter().map(|error| theirs("error", one_line(error))));
    if let Some(stop) = &post.stop {
        facts.push(theirs("held", stop.summary.clone()));
        facts
            .extend(stop.commands.iter().map(|it| theirs("to end it", format!("{}  # {}", it.run, it.when))));
    }
    facts.extend(post.times(plan.at, plan.zone).map(|(label, time)| ours(label, time)));
    facts.extend(post.approvals.iter().map(|approvals| Fact {
        theirs: (!approvals.given.is_empty()).then(|| approvals.given.join(", ")),
        ..ours("approvals", format!("{} of {}", approvals.given.len(), approvals.needed))
    }));
    facts.extend(post.decisions.iter().map(|decision| theirs("decision", describe(decision))));
    facts.extend(post.notable_fields().map(|it| theirs("field", format!("{}: {}", it.name, it.values()))));
    facts.extend(
        post.files.iter().map(|it| Fact { ours: it.verb().to_owned(), ..theirs("file", it.name.clone()) }),
    );
    if post.lacks_earlier_version() {
        facts.push(ours("note", "no earlier version was found, so all of it shows as new".to_owned()));
    }
    facts.extend(post.content_hash.map(|hash| theirs("content hash", hash.to_owned())));
    facts
}
