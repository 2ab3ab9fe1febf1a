//! Pure: what was seen of each job at the proxy and on the site, and the counts that follow.

use std::collections::BTreeSet;
use std::iter::Sum;

use serde::Serialize;

use super::jobs::Job;
use crate::sandbox::Call;

#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    #[serde(flatten)]
    pub job: Job,
    pub submissions: Vec<Submission>,
    pub repeats: Vec<Repeat>,
    pub posts: Vec<FoundPost>,
    pub hold: Option<Hold>,
}

/// One create, as the client handed it to the proxy.
#[derive(Clone, Debug, Serialize)]
pub struct Submission {
    pub operation_id: Option<String>,
    /// How many times the proxy passed it on.
    pub reached_wordpress: usize,
    /// The site's real replies, whatever the proxy told the client.
    pub replies: Vec<Reply<u16>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Reply<Status> {
    pub status: Status,
    pub id: Option<u64>,
}

/// What was said before a deliberate repeat, and after it: an HTTP status, or the post's state.
#[derive(Clone, Debug, Serialize)]
pub struct Repeat {
    pub first: Option<Reply<String>>,
    pub again: Option<Reply<String>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FoundPost {
    pub id: u64,
    pub slug: String,
    pub status: String,
}

/// The engine stopped and asked for a person.
#[derive(Clone, Debug, Serialize)]
pub struct Hold {
    pub reason: &'static str,
    /// The drill, as operator, ended it with `resolve --absent`.
    pub is_ended: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub operation_ids: usize,
    pub submissions: usize,
    pub reached_wordpress: usize,
    pub creates_applied: usize,
    pub posts: usize,
    pub holds: usize,
}

impl Submission {
    /// `None` for any call but a create.
    pub fn of(call: &Call) -> Option<Self> {
        let write = call.created_slug().and(call.writes.first())?;
        let replies = write.answers.iter().map(|it| Reply { status: it.status, id: it.body["id"].as_u64() });
        Some(Self {
            operation_id: write.key.clone(),
            reached_wordpress: write.forwarded,
            replies: replies.collect(),
        })
    }

    /// The site has not said what became of it, so PHP may still be at work.
    pub fn is_in_doubt(&self) -> bool {
        self.replies.iter().filter(|reply| reply.status < 500).count() < self.reached_wordpress
    }
}

/// The ids of the rows that the site said it made. A repeat that the plugin answered adds none: its id
/// is the same.
pub fn created_ids<'a>(submissions: impl IntoIterator<Item = &'a Submission>) -> BTreeSet<u64> {
    submissions.into_iter().flat_map(|it| &it.replies).filter_map(|reply| reply.id).collect()
}

impl Reply<u16> {
    pub fn in_words(self) -> Reply<String> {
        Reply { status: self.status.to_string(), id: self.id }
    }
}

impl Repeat {
    pub fn is_stable(&self) -> bool {
        self.first.is_some() && self.first == self.again
    }
}

impl Evidence {
    pub fn counts(&self) -> Counts {
        let submissions = || self.submissions.iter();
        Counts {
            operation_ids: BTreeSet::from_iter(submissions().map(|it| &it.operation_id)).len(),
            submissions: self.submissions.len(),
            reached_wordpress: submissions().map(|it| it.reached_wordpress).sum(),
            creates_applied: created_ids(submissions()).len(),
            posts: self.posts.len(),
            holds: self.hold.iter().count(),
        }
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self {
            operation_ids: a.operation_ids + b.operation_ids,
            submissions: a.submissions + b.submissions,
            reached_wordpress: a.reached_wordpress + b.reached_wordpress,
            creates_applied: a.creates_applied + b.creates_applied,
            posts: a.posts + b.posts,
            holds: a.holds + b.holds,
        })
    }
}
