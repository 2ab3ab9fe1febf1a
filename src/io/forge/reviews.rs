//! The merged pull request of a commit, and the approvals that stand on it.

use std::collections::BTreeMap;

use chrono::SubsecRound;
use serde::Deserialize;

use super::{Account, Forge, ForgeKind};
use crate::support::clock::Time;
use crate::support::problem::Result;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MergedPull {
    pub number: u64,
    pub author: Account,
    /// The ref that keeps its commits.
    pub head_ref: String,
    /// Where it parted from its target. Only Gitea says.
    pub merge_base: Option<String>,
}

/// A person's latest verdict, which is to approve.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Approval {
    pub by: Account,
    pub at: Time,
    /// The pull request's head as they saw it.
    pub commit: String,
}

#[derive(Deserialize)]
struct Pull {
    #[serde(alias = "iid")]
    number: u64,
    #[serde(default, alias = "author")]
    user: Account,
    state: String,
    merged_at: Option<Time>,
    merge_base: Option<String>,
}

/// As GitHub and Gitea write one.
#[derive(Deserialize)]
struct Review {
    #[serde(default)]
    user: Account,
    state: String,
    commit_id: Option<String>,
    submitted_at: Option<Time>,
    #[serde(default)]
    dismissed: bool,
}

#[derive(Deserialize)]
struct GitLabApprovals {
    #[serde(default)]
    approved_by: Vec<GitLabApproval>,
}

#[derive(Deserialize)]
struct GitLabApproval {
    user: Account,
    /// Older versions of GitLab have the time only in a note.
    approved_at: Option<Time>,
}

#[derive(Deserialize)]
struct Note {
    #[serde(default)]
    author: Account,
    system: bool,
    body: String,
    created_at: Time,
}

/// One push to a merge request.
#[derive(Deserialize)]
struct Version {
    head_commit_sha: Option<String>,
    created_at: Time,
}

impl Forge {
    /// Gitea knows a pull request only by the last commit that its merge made.
    pub async fn merged_pulls_of(&self, commit: &str) -> Result<Vec<MergedPull>> {
        let (pulls, refs): (Vec<Pull>, _) = match self.kind() {
            ForgeKind::GitHub => (self.list(&format!("commits/{commit}/pulls")).await?, "pull"),
            ForgeKind::GitLab => {
                (self.list(&format!("repository/commits/{commit}/merge_requests")).await?, "merge-requests")
            }
            ForgeKind::Gitea => {
                (Vec::from_iter(self.get_if_found(&format!("commits/{commit}/pull")).await?), "pull")
            }
        };
        let merged = pulls.into_iter().filter(|pull| pull.merged_at.is_some() || pull.state == "merged");
        let read = |Pull { number, user, merge_base, .. }| MergedPull {
            number,
            author: user,
            head_ref: format!("refs/{refs}/{number}/head"),
            merge_base,
        };
        Ok(merged.map(read).collect())
    }

    /// Whoever gave them: the caller must ask who may write.
    pub async fn approvals_of(&self, number: u64) -> Result<Vec<Approval>> {
        match self.kind() {
            ForgeKind::GitLab => self.gitlab_approvals(&format!("merge_requests/{number}")).await,
            ForgeKind::GitHub | ForgeKind::Gitea => {
                Ok(standing(self.list(&format!("pulls/{number}/reviews")).await?))
            }
        }
    }

    /// An approval on GitLab names no commit, so it is taken to be of the last push before it.
    async fn gitlab_approvals(&self, route: &str) -> Result<Vec<Approval>> {
        let GitLabApprovals { approved_by } = self.get(&format!("{route}/approvals")).await?;
        if approved_by.is_empty() {
            return Ok(Vec::new());
        }
        let versions: Vec<Version> = self.list(&format!("{route}/versions")).await?;
        let notes: Vec<Note> = match approved_by.iter().all(|it| it.approved_at.is_some()) {
            true => Vec::new(),
            false => self.list(&format!("{route}/notes")).await?,
        };
        let read = |GitLabApproval { user, approved_at }| {
            let is_theirs =
                |it: &&Note| it.system && it.body == "approved this merge request" && it.author.is(&user);
            let at = approved_at.or_else(|| notes.iter().filter(is_theirs).map(|it| it.created_at).max())?;
            let seen = versions.iter().filter(|it| it.created_at < at).max_by_key(|it| it.created_at)?;
            Some(Approval { by: user, at: at.trunc_subsecs(0), commit: seen.head_commit_sha.clone()? })
        };
        Ok(approved_by.into_iter().filter_map(read).collect())
    }
}

/// A comment, a draft or a request for a review is no verdict, and undoes none.
fn standing(mut reviews: Vec<Review>) -> Vec<Approval> {
    const VERDICTS: [&str; 4] = ["APPROVED", "CHANGES_REQUESTED", "REQUEST_CHANGES", "DISMISSED"];
    reviews.retain(|review| VERDICTS.contains(&review.state.as_str()));
    reviews.sort_by_key(|review| review.submitted_at);
    let mut latest = BTreeMap::new();
    latest.extend(reviews.into_iter().map(|review| (review.user.login.to_lowercase(), review)));
    let approving = latest.into_values().filter(|review| review.state == "APPROVED" && !review.dismissed);
    let read = |it: Review| {
        Some(Approval { by: it.user, at: it.submitted_at?.trunc_subsecs(0), commit: it.commit_id? })
    };
    approving.filter_map(read).collect()
}
