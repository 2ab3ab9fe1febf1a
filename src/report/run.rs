//! What a run did, and what it leaves for a person.

use std::collections::BTreeMap;

use serde::Serialize;

use super::explain::{Explainer, plain};
use super::status::{Concern, PostStatus, SiteStatus};
use super::sync::listed;
use crate::jobs::publish::{Job, Summary, Unfiled};
use crate::model::ids::PostId;
use crate::model::ledger::Kind;
use crate::model::plan::{State, World};
use crate::model::site::slug;
use crate::support::problem::Problem;
use crate::support::text::{self, GOOD, NOTICE, count, paint};

pub struct RunReport {
    pub status: SiteStatus,
    job: Job,
    done: Vec<(PostId, Kind)>,
    unfiled: Vec<Unfiled>,
    halted: Option<String>,
    error: Option<Problem>,
}

/// The JSON form, over all sites.
#[derive(Default, Serialize)]
pub struct RunJson<'a> {
    done: Vec<Done<'a>>,
    posts: Vec<&'a PostStatus>,
    errors: Vec<&'a Problem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    only_on_site: Vec<&'a Unfiled>,
}

#[derive(Serialize)]
struct Done<'a> {
    id: &'a str,
    site: &'a str,
    kind: Kind,
}

impl RunReport {
    pub fn of(world: &World, summary: Summary, job: Job) -> Self {
        let Summary { done, mut problems, mut left, mut to_mend, unfiled, halted, error, .. } = summary;
        let mut status = SiteStatus::of(world);
        for post in &mut status.posts {
            if let Some(problem) = problems.remove(&post.id) {
                post.problems.push(problem);
                post.concern = Concern::Error;
            } else if let Some(why) = left.remove(&post.id).filter(|_| post.stop.is_none()) {
                post.stop = Some(plain("left", format!("left for the next run: {why}")));
                post.concern = Concern::Attention;
            } else if let Some(why) =
                to_mend.remove(&post.id).filter(|_| post.stop.is_none() && post.next.is_some())
            {
                post.stop = Some(plain("left", format!("left for the next `publish`: {why}")));
                post.concern = Concern::Attention;
            } else if job == Job::Reconcile
                && let Some(change) = (Explainer { world, post: &post.id }).site_change()
            {
                post.stop.get_or_insert(change);
                post.concern = post.concern.max(Concern::Attention);
            } else if job == Job::Reconcile && post.stray.is_some() {
                post.concern = post.concern.max(Concern::Attention);
            }
        }
        Self { status, job, done, unfiled, halted, error }
    }

    pub fn concern(&self) -> Concern {
        let own =
            self.error.as_ref().map(|_| Concern::Error).or(self.halted.as_ref().map(|_| Concern::Attention));
        self.status.concern().max(own.unwrap_or_default())
    }

    pub fn error(&self) -> Option<&Problem> {
        self.error.as_ref()
    }

    pub fn text(&self) -> String {
        let mut kinds: BTreeMap<&str, Vec<Kind>> = BTreeMap::new();
        self.done.iter().for_each(|(post, kind)| kinds.entry(post).or_default().push(*kind));
        let line = |post: &PostStatus| Some(change(post, kinds.get(post.id.as_str())?, self.status.zone));
        let mut lines: String = self.status.posts.iter().filter_map(line).collect();
        lines += &self.status.brief_details();
        if !self.unfiled.is_empty() {
            let slugs = Vec::from_iter(self.unfiled.iter().rev().map(|post| slug::readable(&post.slug)));
            lines += &format!(
                "\n{}",
                listed(&slugs, "post", "only on the site; `slotpress sync` brings new posts into git")
            );
        }
        if let Some(why) = &self.halted {
            lines +=
                &format!("\n{} {why}; the next run carries on\n", paint(NOTICE.bold(), "stopped early:"));
        }
        let did = match (self.job, kinds.len()) {
            (Job::Reconcile, _) if self.error.is_none() => "reconciled".to_owned(),
            (_, 0) if self.concern() == Concern::None => "nothing to do".to_owned(),
            (_, changed) => format!("{} changed", count(changed, "post")),
        };
        let gap = if lines.is_empty() { "" } else { "\n" };
        format!(
            "{}{gap}{}: {did} (in all: {})\n",
            lines.trim_start_matches('\n'),
            self.status.site,
            self.status.totals()
        )
    }
}

impl<'a> RunJson<'a> {
    /// `failures` are those of the runs that could not start.
    pub fn of(reports: &'a [RunReport], failures: &'a [Problem]) -> Self {
        let mut json = Self { errors: failures.iter().collect(), ..Self::default() };
        for RunReport { status, done, unfiled, error, .. } in reports {
            json.done.extend(done.iter().map(|(id, kind)| Done { id, site: &status.site, kind: *kind }));
            json.posts.extend(&status.posts);
            json.only_on_site.extend(unfiled);
            json.errors.extend(status.problems.iter().chain(error));
        }
        json
    }
}

/// One line for all that a run did to a post.
fn change(post: &PostStatus, kinds: &[Kind], zone: chrono_tz::Tz) -> String {
    let verb = match kinds.iter().rfind(|kind| kind.writes_post() && **kind != Kind::Update) {
        Some(Kind::Publish) if post.editorial.private => "private",
        Some(Kind::Publish) => "published",
        Some(Kind::Schedule) => "scheduled",
        Some(Kind::Unschedule) => "unscheduled",
        Some(Kind::Unpublish) => "taken down",
        Some(_) => "drafted",
        None if kinds.contains(&Kind::Update) => "updated",
        None => "prepared",
    };
    let is_waiting =
        matches!(post.state, State::Draft | State::Scheduled) && !kinds.contains(&Kind::Unpublish);
    let upcoming = post.slot.filter(|_| is_waiting);
    let note = post.link.clone().or(upcoming.map(|slot| text::local_time(slot, zone))).unwrap_or_default();
    format!("{}\n", format!("{} {}  {note}", paint(GOOD, text::pad(verb, 9)), post.id).trim_end())
}
