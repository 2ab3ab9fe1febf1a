//! Each post's state, for `status` and for the end of a run.

use std::fmt::Write;

use chrono_tz::Tz;
use rayon::prelude::*;
use serde::Serialize;

use super::explain::{Explainer, Explanation, plain};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::Kind;
use crate::model::plan::{self, Conflicts, Hold, State, Stop, World, wanted};
use crate::support::clock::Time;
use crate::support::problem::Problem;
use crate::support::text::{self, BAD, FAINT, GOOD, NOTICE, STRONG, local_time, pad, paint};

#[derive(Clone, Debug, Serialize)]
pub struct PostStatus {
    pub id: PostId,
    pub site: String,
    pub state: State,
    pub slot: Option<Time>,
    /// The id of its row on the site.
    pub remote_id: Option<RowId>,
    pub title: Option<String>,
    /// `None` if the file is gone or cannot be read.
    pub file: Option<String>,
    pub link: Option<String>,
    /// The write that the next run will make.
    pub next: Option<Kind>,
    /// Why the post goes no further.
    pub stop: Option<Explanation>,
    /// A second row on the site that looks like a copy of this post.
    pub stray: Option<Explanation>,
    pub problems: Vec<Problem>,
    pub concern: Concern,
}

/// How much a post needs a person, least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Concern {
    #[default]
    None,
    Attention,
    Error,
}

/// One site's posts, earliest slot first.
#[derive(Clone, Debug)]
pub struct SiteStatus {
    pub site: String,
    pub zone: Tz,
    pub posts: Vec<PostStatus>,
    /// Unreadable records that belong to no known post.
    pub problems: Vec<Problem>,
}

impl PostStatus {
    pub fn of(world: &World, id: &PostId, conflicts: &Conflicts) -> Self {
        let (post, history, verdict) =
            (world.post(id), world.ledger.history(id), world.verdict(id, conflicts));
        let (binding, about) = (history.binding(), history.about());
        let explainer = Explainer { world, post: id };
        let removed = || plain("removed", "its file is gone, so slotpress leaves it alone".to_owned());
        let is_known = binding.is_some() || history.holds().next().is_some();
        let stop = verdict.stop.as_ref().and_then(|stop| explainer.stop(stop));
        Self {
            id: id.to_owned(),
            site: world.site.name.clone(),
            state: world.state(id, verdict.stop.as_ref()),
            slot: post.map_or_else(|| about?.slot, |post| wanted::instant(post, history, world.now)),
            remote_id: binding.map(|binding| binding.remote_id),
            title: post.map(|post| &post.title).or(about.map(|about| &about.title)).cloned(),
            file: post.map(|post| post.path.clone()),
            link: binding.and_then(|binding| binding.link.clone()),
            next: verdict.step.map(|step| if step.uploads.is_empty() { step.kind } else { Kind::Upload }),
            stop: stop.or_else(|| (is_known && world.is_removed(id)).then(removed)),
            stray: explainer.stray(),
            concern: verdict.stop.as_ref().map_or(Concern::None, concern),
            problems: if let Some(Stop::Broken(problems)) = verdict.stop { problems } else { Vec::new() },
        }
    }

    /// Everything about the post that is out of the ordinary; empty if nothing is.
    pub fn details(&self) -> String {
        let mut lines: String = self.problems.iter().map(text::error).collect();
        let stop = self.stop.iter().map(|stop| (self.state.name(), stop));
        for (label, explanation) in stop.chain(self.stray.iter().map(|stray| ("stray", stray))) {
            let style = if self.concern == Concern::Error { BAD } else { NOTICE };
            let _ = writeln!(
                lines,
                "{} {}: {}",
                paint(style.bold(), label),
                paint(STRONG, &self.id),
                explanation.summary
            );
            lines.extend(explanation.evidence.iter().map(|line| format!("  {}\n", text::evidence(line))));
            for command in &explanation.commands {
                let _ = writeln!(
                    lines,
                    "  {}  {}",
                    paint(STRONG, &command.run),
                    paint(FAINT, format!("# {}", command.when))
                );
            }
        }
        lines
    }
}

fn concern(stop: &Stop) -> Concern {
    match stop {
        Stop::Broken(_) | Stop::Failed(..) => Concern::Error,
        Stop::Held(Hold::Person(_)) => Concern::None,
        Stop::Pending(..) => Concern::Attention,
        Stop::Held(
            Hold::Unproved(..)
            | Hold::Found(..)
            | Hold::Altered(_)
            | Hold::Budget(..)
            | Hold::Late(_)
            | Hold::Approvals { .. },
        ) => Concern::Attention,
        Stop::Waiting(_) => Concern::None,
    }
}

impl SiteStatus {
    pub fn of(world: &World) -> Self {
        let (conflicts, ids) = (plan::conflicts(world), Vec::from_iter(world.ids()));
        let mut posts: Vec<_> = ids.par_iter().map(|id| PostStatus::of(world, id, &conflicts)).collect();
        posts.sort_by_key(|post| (post.slot.is_none(), post.slot));
        Self {
            site: world.site.name.clone(),
            zone: world.config.timezone,
            posts,
            problems: world.unowned_damage(),
        }
    }

    pub fn concern(&self) -> Concern {
        let own = (!self.problems.is_empty()).then_some(Concern::Error);
        self.posts.iter().map(|post| post.concern).chain(own).max().unwrap_or_default()
    }

    pub fn table(&self) -> String {
        const WIDEST_ID: usize = 48;
        let id_width = self.posts.iter().map(|post| text::width(&post.id)).max().unwrap_or(0).min(WIDEST_ID);
        let slot = |post: &PostStatus| post.slot.map_or("no slot".to_owned(), |at| local_time(at, self.zone));
        let slots = Vec::from_iter(self.posts.iter().map(slot));
        let slot_width = slots.iter().map(|slot| text::width(slot)).max().unwrap_or(0);
        let row = |(post, slot): (&PostStatus, &String)| {
            let style = match (post.concern, post.state) {
                (Concern::Error, _) => BAD,
                (_, State::Pending | State::Held) => NOTICE,
                (_, State::Published) => GOOD,
                _ => FAINT,
            };
            let state = paint(style, pad(post.state.name(), 9));
            let row_id = post.remote_id.map(|id| format!("#{id}")).unwrap_or_default();
            let next = post.next.map(|kind| format!("next: {}", kind.name())).unwrap_or_default();
            let cells = [state, pad(&post.id, id_width), pad(slot, slot_width), pad(&row_id, 7), next];
            format!("{}\n", cells.join("  ").trim_end())
        };
        self.posts.iter().zip(&slots).map(row).collect()
    }

    /// What is out of the ordinary, each post set off by a blank line.
    pub fn details(&self) -> String {
        let posts = self.posts.iter().map(PostStatus::details).filter(|details| !details.is_empty());
        self.problems.iter().map(text::error).chain(posts).map(|details| format!("\n{details}")).collect()
    }

    pub fn totals(&self) -> String {
        let mut counts = std::collections::BTreeMap::new();
        self.posts.iter().for_each(|post| *counts.entry(post.state).or_insert(0) += 1);
        let mut parts: Vec<_> =
            counts.iter().map(|(state, count)| format!("{count} {}", state.name())).collect();
        let invalid = self.posts.iter().filter(|post| !post.problems.is_empty()).count();
        parts.extend((invalid > 0).then(|| format!("{invalid} with errors")));
        if parts.is_empty() { "no posts".to_owned() } else { parts.join(", ") }
    }
}
