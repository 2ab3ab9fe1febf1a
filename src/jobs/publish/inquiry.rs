//! Finds which reviews count for a post, from git's history and the forge alone. It reads no record.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use crate::io::forge::{Approval, Forge, ForgeKind, MergedPull};
use crate::io::git::Mainline;
use crate::model::config::{self, Config};
use crate::model::content::{Content, Post};
use crate::model::ids::PostId;
use crate::model::ledger::ReviewProof;
use crate::support::clock::Time;
use crate::support::problem::{Problem, Result};

/// How many of the last changes to a post's files are looked at, and as many of the config's since.
const MAX_CHANGES: usize = 5;
/// The most commits that a rebase on Gitea may have put after the one that changed a post.
const MAX_REBASED: usize = 20;

/// Keeps every answer, since one pull request may bring hundreds of posts.
pub struct Inquiry {
    forge: Forge,
    mainline: Mainline,
    /// By commit.
    pulls: HashMap<String, Vec<MergedPull>>,
    /// By pull request.
    approvals: HashMap<u64, Vec<Approval>>,
    /// By login.
    writers: HashMap<String, bool>,
    /// By reviewed commit and base.
    shown: HashMap<(String, String), Result<Rc<Shown>>>,
}

/// The content hash and expiry of each post that a reviewer had before them as a change.
type Shown = BTreeMap<PostId, (String, Option<Time>)>;

#[derive(Default)]
pub struct Answer {
    pub proofs: Vec<ReviewProof>,
    /// Why each other approval does not count.
    pub refusals: BTreeSet<String>,
    /// Why a reviewed commit could not be read, so that the answer is not the whole truth.
    pub gap: Option<Problem>,
}

impl Answer {
    /// How many people approved the post as it is.
    pub fn tally(&self, post: &Post) -> usize {
        let proofs = self.proofs.iter().filter(|proof| proof.content_hash == post.content_hash);
        BTreeSet::from_iter(proofs.map(|proof| proof.by.to_lowercase())).len()
    }
}

impl Inquiry {
    pub fn new(forge: Forge, mainline: Mainline) -> Self {
        let (pulls, approvals, writers, shown) = Default::default();
        Self { forge, mainline, pulls, approvals, writers, shown }
    }

    /// Goes back through the post's changes until `needed` people have approved it.
    pub async fn about(&mut self, post: &Post, needed: usize) -> Result<Answer> {
        let (files, mut answer) = (Vec::from_iter(post.own_files()), Answer::default());
        let mut later: Option<String> = None;
        for _ in 0..MAX_CHANGES {
            let Some(change) = self.mainline.last_change(&files, later.as_deref())? else { break };
            // A new time zone, for one, changes a post and none of its files.
            let settings =
                if later.is_none() { self.mainline.after(&change, &[config::FILE])? } else { Vec::new() };
            for commit in [&change].into_iter().chain(settings.iter().rev().take(MAX_CHANGES)) {
                for pull in self.pulls_that_brought(commit).await? {
                    self.weigh(post, &pull, commit, &mut answer).await?;
                }
                if answer.tally(post) >= needed {
                    return Ok(answer);
                }
            }
            later = Some(change);
        }
        Ok(answer)
    }

    async fn pulls_that_brought(&mut self, commit: &str) -> Result<Vec<MergedPull>> {
        let mut pulls = self.pulls_of(commit).await?;
        if pulls.is_empty() && self.forge.kind() == ForgeKind::Gitea {
            for later in self.mainline.after(commit, &[])?.iter().take(MAX_REBASED) {
                // Its own merge base shows whether it brought the change, or only came after it.
                pulls.extend(self.pulls_of(later).await?.into_iter().filter(|it| it.merge_base.is_some()));
                if !pulls.is_empty() {
                    break;
                }
            }
        }
        Ok(pulls)
    }

    async fn pulls_of(&mut self, commit: &str) -> Result<Vec<MergedPull>> {
        if !self.pulls.contains_key(commit) {
            self.pulls.insert(commit.to_owned(), self.forge.merged_pulls_of(commit).await?);
        }
        Ok(self.pulls[commit].clone())
    }

    /// Adds each approval of the pull request that brought `change` to the answer, as a proof or a refusal.
    async fn weigh(
        &mut self,
        post: &Post,
        pull: &MergedPull,
        change: &str,
        answer: &mut Answer,
    ) -> Result<()> {
        let number = pull.number;
        if !self.approvals.contains_key(&number) {
            let approvals = self.forge.approvals_of(number).await?;
            self.approvals.insert(number, approvals);
        }
        for Approval { by, at, commit } in self.approvals[&number].clone() {
            let refusal =
                |why| format!("the review by {} in pull request {number} does not count: {why}", by.login);
            if by.is(&pull.author) {
                answer.refusals.insert(refusal("they opened it"));
                continue;
            }
            if !self.writers.contains_key(&by.login) {
                self.writers.insert(by.login.clone(), self.forge.may_write(&by).await?);
            }
            if !self.writers[&by.login] {
                answer.refusals.insert(refusal("they may not write to the repository"));
                continue;
            }
            let base = pull.merge_base.clone().unwrap_or_else(|| format!("{change}^"));
            let shown = self.shown.entry((commit.clone(), base.clone()));
            let shown = shown.or_insert_with(|| shown_in(&self.mainline, &commit, pull, &base).map(Rc::new));
            let seen = shown.as_ref().inspect_err(|&problem| answer.gap = Some(problem.clone()));
            let Ok(seen) = seen.map(|shown| shown.get(&post.id).cloned()) else { continue };
            let proof = seen.map(|(content_hash, expires)| ReviewProof {
                by: by.login.clone(),
                at,
                pull_request: number,
                commit,
                content_hash,
                expires,
            });
            match proof.filter(|proof| proof.bears_on(&post.content_hash, post.expires)) {
                Some(proof) => answer.proofs.push(proof),
                None => _ = answer.refusals.insert(refusal("it did not see the post as it is now")),
            }
        }
        Ok(())
    }
}

/// A post that merely lies in the reviewed commit was not reviewed: the pull request had to change it by then.
fn shown_in(mainline: &Mainline, commit: &str, pull: &MergedPull, base: &str) -> Result<Shown> {
    let (repository, fork) = (mainline.repository(), mainline.fetch_proposal(commit, &pull.head_ref, base)?);
    let changes = repository.changes(&fork, commit, "")?;
    let changed = BTreeSet::from_iter(changes.added.iter().chain(&changes.changed).map(String::as_str));
    let posts_at = |rev: &str| {
        let files = repository.tree(rev)?;
        let Ok(config) = Config::load(&*files) else { return Ok(BTreeMap::new()) };
        Content::load(&*files, &config).map(|content| content.posts)
    };
    let before = changed.contains(config::FILE).then(|| posts_at(&fork)).transpose()?.unwrap_or_default();
    let is_shown = |post: &Post| {
        post.own_files().any(|file| changed.contains(file))
            || before.get(&post.id).is_some_and(|old| old.content_hash != post.content_hash)
    };
    let shown = posts_at(commit)?.into_values().filter(is_shown);
    Ok(shown.map(|post| (post.id, (post.content_hash, post.expires))).collect())
}
