//! The one pull request that brings a site's edits into git.

use super::Tip;
use crate::io::forge::{Entry, Forge, Marker, NewPullRequest, Thread};
use crate::io::git::Proposals;
use crate::jobs::draft::Draft;
use crate::model::content::MAX_POST_BYTES;
use crate::model::ledger::{Decision, file};
use crate::support::clock::Time;
use crate::support::hash::digest;
use crate::support::problem::{Problem, Result};

pub struct EditsProposal<'a> {
    forge: &'a Forge,
    tip: &'a Tip,
    proposals: Proposals,
    marker: Marker,
    open: Option<Entry>,
    branch: String,
    state: Branch,
}

enum Branch {
    /// Absent, or with nothing but a commit of slotpress's. That has this fingerprint, if it still rests on the
    /// publishing branch and is proposed.
    Replaceable(Option<String>),
    /// A person has added to it. This is its merge with the publishing branch.
    Shared(Box<Tip>),
}

/// What became of the pull request. Each text is its address.
pub enum Proposed {
    Opened(String),
    Updated(String),
    Unchanged(String),
    Closed(String),
    Nothing,
}

impl<'a> EditsProposal<'a> {
    /// The inner error says that only a person can bring the pull request up to date.
    pub async fn find(forge: &'a Forge, tip: &'a Tip) -> Result<Result<Self>> {
        let site = tip.world().site;
        let marker = Marker::new(&format!("sync {}", site.name));
        let open = forge.own_open_pull_requests(&marker).await?.into_iter().next();
        let mut proposals = Proposals::open(&tip.workspace.repository, &tip.workspace.config)?;
        let branch = match open.as_ref().and_then(|open| open.branch.clone()) {
            Some(branch) if proposals.tip(&branch).is_some() => branch,
            _ => free_branch(&mut proposals, &site.name)?,
        };
        let open = open.filter(|open| open.branch.as_ref() == Some(&branch));
        let state = match (proposals.untouched(&branch)?, proposals.tip(&branch).zip(open.as_ref())) {
            (_, None) => Branch::Replaceable(None),
            (Some(own), Some(_)) => Branch::Replaceable(
                proposals.is_ancestor(&own.parent, &tip.commit)?.then_some(own.fingerprint),
            ),
            (None, Some((head, open))) => {
                let message = format!("Merge {} into {branch}", site.branch);
                let Some(merged) = proposals.merge(&head, &tip.commit, &message)? else {
                    let cause = format!("{} has a person's commit, and conflicts with its base", open.url);
                    return Ok(Err(Problem::new(cause).hint("mend the conflict, or close the pull request")));
                };
                let files = proposals.files(&merged, tip.workspace.files.clone())?;
                Branch::Shared(Box::new(tip.at(merged, files)?))
            }
        };
        Ok(Ok(Self { forge, tip, proposals, marker, open, branch, state }))
    }

    /// What the site is to be compared with.
    pub fn base(&self) -> &Tip {
        match &self.state {
            Branch::Replaceable(_) => self.tip,
            Branch::Shared(merged) => merged,
        }
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.state, Branch::Shared(_))
    }

    /// Proposes `draft`, which was made from [`EditsProposal::base`], with this `text`. Unless the draft
    /// `is_complete`, its being empty does not prove that nothing is left.
    pub async fn keep(&self, draft: &Draft, is_complete: bool, text: &str) -> Result<Proposed> {
        let Self { forge, proposals, marker, branch, .. } = self;
        if draft.decisions.is_empty() {
            let Some(open) = &self.open else { return Ok(Proposed::Nothing) };
            if self.is_shared() || !is_complete {
                return Ok(Proposed::Unchanged(open.url.clone()));
            }
            forge.close(Thread::PullRequest(open.number)).await?;
            proposals.delete(branch);
            return Ok(Proposed::Closed(open.url.clone()));
        }
        let (base, site) = (self.base(), self.tip.world().site);
        let fingerprint = fingerprint(base, draft);
        let is_same = matches!(&self.state, Branch::Replaceable(Some(proposed)) if *proposed == fingerprint);
        if !is_same {
            let mark = (!self.is_shared()).then_some(fingerprint.as_str());
            proposals
                .push(branch, &proposals.commit(&base.commit, &draft.changes(), &draft.message, mark)?)?;
        }
        let Some(open) = &self.open else {
            let title = &format!("Take editors' changes from {}", site.name);
            let new = NewPullRequest { branch, into: &site.branch, title, text };
            return Ok(Proposed::Opened(forge.open_pull_request(marker, &new).await?.url));
        };
        forge.rewrite(Thread::PullRequest(open.number), open, marker, text).await?;
        Ok(if is_same { Proposed::Unchanged(open.url.clone()) } else { Proposed::Updated(open.url.clone()) })
    }
}

/// A closed pull request may have left a person's commit on the usual branch.
fn free_branch(proposals: &mut Proposals, site: &str) -> Result<String> {
    // A site's name may have `..` or end in `.lock`, which git forbids.
    let usual = format!("slotpress/sync-{}", site.replace('.', "_"));
    let (mut branch, mut number) = (usual.clone(), 1);
    while proposals.tip(&branch).is_some() && proposals.untouched(&branch)?.is_none() {
        number += 1;
        branch = format!("{usual}+{number}");
    }
    Ok(branch)
}

/// The same for two drafts that make the same changes to the same files. Pushing the second would only cost
/// the pull request its approvals.
fn fingerprint(base: &Tip, draft: &Draft) -> String {
    let before = |path: &str| digest(base.workspace.files.read(path, MAX_POST_BYTES).unwrap_or_default());
    let texts = draft.texts.iter().map(|(path, text)| format!("{path}\0{}{}", before(path), digest(text)));
    let decisions = draft.decisions.iter().map(|(_, decision)| {
        file::text(&Decision { id: Default::default(), at: Time::default(), ..decision.clone() })
    });
    digest(Vec::from_iter(texts.chain(decisions)).join("\0"))
}
