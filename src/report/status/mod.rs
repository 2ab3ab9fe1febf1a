//! Each post's state, for `status` and for the end of a run.

mod coming;
mod crowds;
mod filter;
mod terminal;

use std::collections::BTreeMap;
use std::fmt::Write;

use chrono_tz::Tz;
use rayon::prelude::*;
use serde::Serialize;

pub use self::crowds::Crowd;
pub use self::filter::{Filter, Standing};
use super::explain::{Explainer, Explanation, plain};
use super::label::Label;
use crate::model::content::Post;
use crate::model::fields::{Fields, Status};
use crate::model::ids::{PostId, RowId};
use crate::model::ledger::Kind;
use crate::model::plan::{self, Conflicts, Hold, State, Stop, World, wanted};
use crate::support::clock::Time;
use crate::support::problem::Problem;
use crate::support::text::{self, BAD, FAINT, NOTICE, STRONG, paint};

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
    pub site_changes: Option<SiteChanges>,
    #[serde(flatten)]
    pub editorial: Editorial,
}

/// What someone changed in WordPress, where that holds nothing.
#[derive(Clone, Debug, Serialize)]
pub struct SiteChanges {
    pub fields: Fields,
    /// The command that brings them into git.
    pub remedy: String,
}

/// What an editor asks about a post, beyond its state.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Editorial {
    pub author: Option<String>,
    /// It is private on the site or, if it is not live there, its file asks for that.
    pub private: bool,
    /// When a post that is not live yet is to go live, if nothing stops it.
    pub goes_live: Option<Time>,
    /// When it comes down, or came down. `None` if its file keeps it a draft anyway.
    pub expires: Option<Time>,
    #[serde(skip)]
    pub has_expired: bool,
    #[serde(skip)]
    pub lacks_approvals: bool,
    #[serde(skip)]
    pub is_live: bool,
    /// Its slot or its expiry was left to the site, and has passed with no record of what happened.
    #[serde(skip)]
    pub is_unconfirmed: bool,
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
            site_changes: SiteChanges::of(world, id),
            editorial: Editorial::of(world, id),
        }
    }

    pub fn label(&self) -> Label {
        match self.state {
            State::Published if self.editorial.private => Label::Private,
            State::Draft if self.editorial.goes_live.is_some() => Label::Timed,
            State::Draft if self.editorial.has_expired => Label::Expired,
            state => state.into(),
        }
    }

    /// As [`PostStatus::label`], for a list that has no other place for errors.
    pub fn label_or_error(&self) -> Label {
        if self.problems.is_empty() { self.label() } else { Label::Error }
    }

    /// A pending post needs nobody yet: a later run settles its write, or holds it.
    pub fn needs_person(&self) -> bool {
        self.stray.is_some() || self.concern > Concern::None && self.state != State::Pending
    }

    /// Everything about the post that is out of the ordinary; empty if nothing is.
    pub fn details(&self) -> String {
        let mut lines: String = self.problems.iter().map(text::error).collect();
        let stop = self.stop.iter().map(|stop| (self.label().name(), stop));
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

impl SiteChanges {
    fn of(world: &World, id: &PostId) -> Option<Self> {
        let fields = Some(world.site_changes(id)).filter(|fields| !fields.is_empty())?;
        let site = (world.config.sites.len() > 1).then(|| format!(" --site {}", world.site.name));
        Some(Self { fields, remedy: format!("slotpress sync{}", site.unwrap_or_default()) })
    }
}

impl Editorial {
    pub fn of(world: &World, id: &PostId) -> Self {
        let (post, history) = (world.post(id), world.ledger.history(id));
        let live = history.status_on_site().filter(|status| status.is_live());
        // What an editor took down stays down.
        let has_been_live = live.is_some() || history.binding().is_some_and(|binding| binding.is_live());
        let awaited = post.filter(|post| !has_been_live && post.goes_live_at(world.now));
        let has_expired = post.is_some_and(|post| post.has_expired(world.now));
        let is_left_to_site =
            history.relies_on_plugin() || history.binding().is_some_and(|it| it.is_scheduled());
        Self {
            author: post.and_then(|post| post.author.clone()),
            private: live.or(post.map(Post::named_status)) == Some(Status::Private),
            goes_live: awaited.and_then(|post| wanted::instant(post, history, world.now)),
            lacks_approvals: awaited.is_some_and(|post| world.lacks_approvals(post)),
            expires: post.filter(|post| post.goes_live()).and_then(|post| post.expires),
            has_expired,
            is_live: live.is_some(),
            is_unconfirmed: is_left_to_site
                && (awaited.is_some() || has_expired)
                && world.may_have_been_switched(id),
        }
    }

    /// The expiry of a post that is live, or will be by then.
    pub fn coming_expiry(&self) -> Option<Time> {
        self.expires.filter(|_| !self.has_expired && (self.is_live || self.goes_live.is_some()))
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

    /// Adds what could be read of the files with errors.
    pub fn with_broken(mut self, broken: &[Post]) -> Self {
        let broken = BTreeMap::from_iter(broken.iter().map(|file| (&file.id, file)));
        for post in &mut self.posts {
            if let Some(file) = broken.get(&post.id) {
                post.title = Some(file.title.clone());
                post.slot = file.timing.instant().or(post.slot);
                post.editorial.author = file.author.clone();
            }
        }
        self.posts.sort_by_key(|post| (post.slot.is_none(), post.slot));
        self
    }

    pub fn concern(&self) -> Concern {
        let own = (!self.problems.is_empty()).then_some(Concern::Error);
        self.posts.iter().map(|post| post.concern).chain(own).max().unwrap_or_default()
    }

    /// What is out of the ordinary, each post set off by a blank line.
    pub fn details(&self) -> String {
        details(&self.problems, &self.posts)
    }

    /// At the end of a run, where it is enough that a post is a draft.
    pub fn totals(&self) -> String {
        self.totals_by(|post| match post.label() {
            Label::Timed | Label::Expired => Label::Draft,
            label => label,
        })
    }

    fn totals_by(&self, label: impl Fn(&PostStatus) -> Label) -> String {
        let mut counts = BTreeMap::new();
        self.posts.iter().for_each(|post| *counts.entry(label(post)).or_insert(0) += 1);
        let mut parts: Vec<_> =
            counts.iter().map(|(label, count)| format!("{count} {}", label.name())).collect();
        let invalid = self.posts.iter().filter(|post| !post.problems.is_empty()).count();
        parts.extend((invalid > 0).then(|| format!("{invalid} with errors")));
        if parts.is_empty() { "no posts".to_owned() } else { parts.join(", ") }
    }
}

fn details<'a>(problems: &[Problem], posts: impl IntoIterator<Item = &'a PostStatus>) -> String {
    let posts = posts.into_iter().map(PostStatus::details).filter(|details| !details.is_empty());
    problems.iter().map(text::error).chain(posts).map(|details| format!("\n{details}")).collect()
}
