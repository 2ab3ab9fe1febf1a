//! Pure: reads a job's counts, and names the layer at fault.

use serde::Serialize;

use super::evidence::{Evidence, Submission, created_ids};
use crate::model::fields::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Client,
    Proxy,
    /// WordPress, with its plugins and database.
    Store,
}

/// How a job went wrong. A sound job has one operation id, one create applied and one draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signature {
    NewId,
    Resent,
    NeverSent,
    Restless,
    NeedlessHold,
    Repeated,
    KeyRanTwice,
    Unanswered,
    ExtraPost,
    LostPost,
    Refused,
    NotADraft,
    UnstableReply,
}

impl Signature {
    /// `None` for a sound job. Only the fault nearest the client is named, since it skews every later count.
    pub fn of(evidence: &Evidence, has_plugin: bool) -> Option<Self> {
        let (counts, submissions) = (evidence.counts(), || evidence.submissions.iter());
        let (applied, is_stable) = (counts.creates_applied, evidence.repeats.iter().all(|it| it.is_stable()));
        let is_doubled = |submission| created_ids([submission]).len() > 1;
        Some(match () {
            () if counts.operation_ids > 1 => Self::NewId,
            () if applied > 1 && has_plugin => Self::KeyRanTwice,
            () if applied > 1 && submissions().any(is_doubled) => Self::Repeated,
            () if applied > 1 => Self::Resent,
            () if applied != 1 && submissions().any(Submission::is_in_doubt) => Self::Unanswered,
            () if counts.posts > applied => Self::ExtraPost,
            () if counts.posts < applied => Self::LostPost,
            () if applied == 0 && counts.reached_wordpress > 0 => Self::Refused,
            () if applied == 0 => Self::NeverSent,
            () if evidence.posts.iter().any(|post| post.status != Status::Draft.name()) => Self::NotADraft,
            () if !is_stable && has_plugin => Self::UnstableReply,
            () if !is_stable => Self::Restless,
            () if has_plugin && evidence.hold.as_ref().is_some_and(|hold| hold.is_ended) => {
                Self::NeedlessHold
            }
            () => return None,
        })
    }

    pub fn layer(self) -> Layer {
        match self {
            Self::NewId | Self::Resent | Self::NeverSent | Self::Restless | Self::NeedlessHold => {
                Layer::Client
            }
            Self::Repeated => Layer::Proxy,
            Self::KeyRanTwice
            | Self::Unanswered
            | Self::ExtraPost
            | Self::LostPost
            | Self::Refused
            | Self::NotADraft
            | Self::UnstableReply => Layer::Store,
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::NewId => {
                "the client's retries: more operation ids than jobs, so a retry was sent as a new create"
            }
            Self::Resent => "the client's retries: a create that had been applied was submitted again",
            Self::NeverSent => "the client: it stopped before any create reached WordPress",
            Self::Restless => "the client: another run changed a finished job",
            Self::NeedlessHold => "the client: it needed an operator, though the plugin could have answered",
            Self::Repeated => {
                "a proxy that repeats requests: one submission reached WordPress twice, and both were applied"
            }
            Self::KeyRanTwice => "the store: the plugin let one operation id make two posts",
            Self::Unanswered => {
                "the store: the site failed on its own, so the counts prove nothing; run the drill again"
            }
            Self::ExtraPost => {
                "the store, or a proxy of the site's own that repeats requests: more posts than creates applied"
            }
            Self::LostPost => "the store: a create that it confirmed left no post of its own",
            Self::Refused => {
                "the store: the site refused the create; `slotpress doctor` checks this user's rights"
            }
            Self::NotADraft => "the store: the site did not keep the post as a draft",
            Self::UnstableReply => "the store: a repeat got another status or id than the first request",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::evidence::{FoundPost, Hold, Repeat, Reply};
    use super::super::jobs::Job;
    use super::Signature::{self, *};
    use super::*;

    /// Each submission is its operation id, and the id in each of the site's replies: 0 is a 403.
    fn evidence(submissions: &[(&str, &[u64])], posts: u64) -> Evidence {
        let reply = |&id: &u64| Reply { status: if id == 0 { 403 } else { 201 }, id: (id > 0).then_some(id) };
        let submission = |(key, ids): &(&str, &[u64])| Submission {
            operation_id: Some(key.to_string()),
            reached_wordpress: ids.len(),
            replies: ids.iter().map(reply).collect(),
        };
        let post = |id| FoundPost { id, slug: "job".to_owned(), status: Status::Draft.name().to_owned() };
        Evidence {
            job: Job::all("job-", 1).remove(0),
            submissions: submissions.iter().map(submission).collect(),
            repeats: Vec::new(),
            posts: (1..=posts).map(post).collect(),
            hold: None,
        }
    }

    /// Without the plugin, and with it.
    fn read(evidence: &Evidence) -> [Option<Signature>; 2] {
        [false, true].map(|has_plugin| Signature::of(evidence, has_plugin))
    }

    #[test]
    fn repeats_that_make_no_second_post_are_sound() {
        assert_eq!(read(&evidence(&[("a", &[]), ("a", &[1, 1]), ("a", &[1])], 1)), [None; 2]);
    }

    #[test]
    fn a_duplicate_is_laid_at_the_layer_where_the_counts_part() {
        assert_eq!(read(&evidence(&[("a", &[1]), ("b", &[2])], 2)), [Some(NewId); 2]);
        assert_eq!(read(&evidence(&[("a", &[1]), ("a", &[2])], 2)), [Some(Resent), Some(KeyRanTwice)]);
        assert_eq!(read(&evidence(&[("a", &[1, 2])], 2)), [Some(Repeated), Some(KeyRanTwice)]);
        assert_eq!(read(&evidence(&[("a", &[1])], 2)), [Some(ExtraPost); 2]);
    }

    #[test]
    fn so_is_a_missing_post() {
        assert_eq!(read(&evidence(&[("a", &[])], 0)), [Some(NeverSent); 2]);
        assert_eq!(read(&evidence(&[("a", &[0])], 0)), [Some(Refused); 2]);
        assert_eq!(read(&evidence(&[("a", &[1])], 0)), [Some(LostPost); 2]);
        let mut unanswered = evidence(&[("a", &[])], 1);
        unanswered.submissions[0].reached_wordpress = 1;
        assert_eq!(read(&unanswered), [Some(Unanswered); 2]);
    }

    #[test]
    fn right_counts_are_not_enough() {
        let sound = || evidence(&[("a", &[1])], 1);
        let said = |status| Some(Reply { status, id: Some(1) }.in_words());
        let repeats = vec![Repeat { first: said(201), again: said(409) }];
        assert_eq!(read(&Evidence { repeats, ..sound() }), [Some(Restless), Some(UnstableReply)]);
        let hold = Some(Hold { reason: "unproved", is_ended: true });
        assert_eq!(read(&Evidence { hold, ..sound() }), [None, Some(NeedlessHold)]);
        let mut live = sound();
        live.posts[0].status = "publish".to_owned();
        assert_eq!(read(&live), [Some(NotADraft); 2]);
    }
}
