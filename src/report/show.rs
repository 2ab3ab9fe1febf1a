//! A post as it was live at one time.

use chrono_tz::Tz;
use serde::Serialize;

use super::edits::{LiveEdit, Signature};
use crate::jobs::show::OldFile;
use crate::model::config::ApprovalSource;
use crate::model::fields::{self, Field, Fields, Status};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::{Past, Presence, Version};
use crate::model::plan::World;
use crate::support::clock::Time;
use crate::support::problem::{Problem, Result};
use crate::support::text::{self, NOTICE, STRONG, both_zones, local_time, paint, visible};

#[derive(Default, Serialize)]
pub struct Shown {
    pub id: PostId,
    pub site: String,
    pub at: Time,
    /// Null if the records cannot tell.
    pub live: Option<bool>,
    pub status: Option<Status>,
    pub summary: String,
    pub title: Option<String>,
    pub remote_id: Option<RowId>,
    pub link: Option<String>,
    /// When this version was sent, or was taken into git from the site.
    pub since: Option<Time>,
    /// It came from the site, as by `import` or `sync`.
    pub from_site: bool,
    pub commit: Option<String>,
    pub file: Option<String>,
    pub last_change: Option<Change>,
    pub approvals: Vec<Signature>,
    pub unsent: Fields,
    pub edits: Vec<LiveEdit>,
    /// The whole file.
    pub text: Option<String>,
    /// Why there is no text, although the post was live.
    pub problem: Option<Problem>,
}

#[derive(Serialize)]
pub struct Change {
    pub commit: String,
    pub author: String,
}

impl Shown {
    pub fn of(world: &World, post: &PostId, at: Time, read: impl Fn(&Version) -> Result<OldFile>) -> Self {
        let (history, zone) = (world.ledger.history(post), world.config.timezone);
        let past = Past::of(history);
        let presence = past.at(at);
        let is_live = matches!(presence, Presence::Live(..));
        // Someone may have published a draft before any run saw that.
        let may_be_live = past.edits.iter().any(|it| {
            it.field == Field::Status && it.may_be_there_at(at) && Status::named(it.mark.text()).is_live()
        });
        let edits = past.edits.iter().filter(|edit| (is_live || may_be_live) && edit.may_be_there_at(at));
        let edits = LiveEdit::all(edits, &past, at, world.now);
        let (live, status, summary) = match presence {
            Presence::Live(_, Status::Private) => {
                (Some(true), Some(Status::Private), "was private".to_owned())
            }
            Presence::Live(_, status) => (Some(true), Some(status), "was live".to_owned()),
            Presence::Hidden(_) if may_be_live => {
                (None, None, "may have been live: someone published it in wp-admin".to_owned())
            }
            Presence::Hidden(status) => {
                (Some(false), Some(status), format!("was not live: its status was `{}`", status.name()))
            }
            Presence::Absent if history.is_empty() => {
                (Some(false), None, "was not live: this clone has no record of it".to_owned())
            }
            Presence::Absent => (Some(false), None, "was not live: the site did not have it".to_owned()),
            Presence::BeforeRecords(first) => {
                let first = local_time(first, zone);
                (
                    None,
                    None,
                    format!("is not on record: it came into git at {first}, so see WordPress's revisions"),
                )
            }
            Presence::Forgotten(since) => {
                (None, None, format!("is not on record: it was forgotten at {}", local_time(since, zone)))
            }
        };
        let (id, site) = (post.clone(), world.site.name.clone());
        let mut shown = Self { id, site, at, live, status, summary, edits, ..Self::default() };
        if let Presence::Live(version, _) = presence {
            let file = read(version);
            let about = file.as_ref().map_or(&version.binding.about, |file| &file.about);
            shown.approvals = match file.as_ref().map_or(world.config.approvals_from, |it| it.approvals_from)
            {
                ApprovalSource::Commits => {
                    history.approvals(about, at).into_iter().map(Signature::of).collect()
                }
                ApprovalSource::Reviews => {
                    history.reviews_of(about, at).into_iter().map(Signature::of_review).collect()
                }
            };
            shown.title = Some(about.title.clone());
            shown.add(version, file);
        }
        shown
    }

    fn add(&mut self, version: &Version, file: Result<OldFile>) {
        (self.remote_id, self.link) = (Some(version.binding.remote_id), version.binding.link.clone());
        (self.since, self.from_site) = (Some(version.at), version.write().is_none());
        match file {
            Ok(OldFile { commit, path, text, change, unsent, .. }) => {
                (self.commit, self.file, self.text, self.unsent) = (commit, Some(path), Some(text), unsent);
                self.last_change =
                    change.map(|it| Change { commit: it.commit, author: it.author.to_string() });
            }
            Err(problem) => {
                (self.commit, self.problem) = (version.write().map(|it| it.source.clone()), Some(problem));
            }
        }
    }

    pub fn text(&self, zone: Tz) -> String {
        let (id, at) = (paint(STRONG, visible(&self.id)), both_zones(self.at, zone));
        let mut lines = vec![format!("At {at}, {id} on {} {}", self.site, self.summary)];
        let row = |(name, value): (_, Option<String>)| {
            Some(format!("  {}{}", text::pad(name, 10), visible(&value?)))
        };
        lines.extend(self.facts(zone).into_iter().filter_map(row));
        for edit in &self.edits {
            let mut told = edit.lines(zone);
            told[0] = format!("\n{} {}", paint(NOTICE.bold(), "note:"), told[0]);
            lines.extend(told);
        }
        let mut differences = Vec::from_iter(
            self.edits.iter().filter_map(|it| Some((it.facts.found, it.facts.difference.as_ref()?))),
        );
        differences.dedup();
        for (found, difference) in differences {
            lines.push(format!(
                "\nThe difference, as found at {} (- git, + WordPress):",
                local_time(found, zone)
            ));
            lines.extend(difference.lines().map(|line| format!("  {}", text::evidence(&visible(line)))));
        }
        if let Some(text) = &self.text {
            let heading =
                if self.edits.is_empty() { "" } else { "Git's text, which lacks what was edited:\n\n" };
            lines.push(format!(
                "\n{heading}{}",
                text::without_controls(&text.trim_end().replace("\r\n", "\n"))
            ));
        }
        lines.join("\n") + "\n"
    }

    fn facts(&self, zone: Tz) -> Vec<(&'static str, Option<String>)> {
        let Some(since) = self.since.map(|since| local_time(since, zone)) else { return Vec::new() };
        let approvals = match self.approvals.as_slice() {
            [] => "by nobody on record".to_owned(),
            all => format!("by {}", Vec::from_iter(all.iter().map(|it| it.text(zone))).join(", ")),
        };
        let unsent = format!("the site did not have this file's {}", fields::listed(&self.unsent));
        vec![
            ("address", self.link.clone()),
            ("file", self.file.clone()),
            ("commit", self.commit.clone()),
            ("changed", self.last_change.as_ref().map(|it| format!("in {} by {}", it.commit, it.author))),
            ("approved", Some(approvals)),
            ("sent", (!self.from_site).then(|| since.clone())),
            ("taken in", self.from_site.then(|| format!("from the site at {since}"))),
            ("unsent", (!self.unsent.is_empty()).then_some(unsent)),
        ]
    }
}
