//! [`Remote`] on real git.

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use gix::ObjectId;

use super::ledger_branch::{check_markers, marker};
use super::lock_repository::{LockRepository, PushMode, RefUpdate, fast_forward};
use super::overlay::LEDGER;
use super::remote_state::{Branches, RemoteState};
use super::replies::{PushReply, branch_ref};
use super::{Change, Pushed, Remote, Repository, Snapshot};
use crate::model::config::Config;
use crate::support::problem::{Context, Problem, Result};

/// The most pushes of one commit, when they are rejected although the site's branches have not moved.
const OFFERS: u32 = 5;
const BUSY_PAUSE: Duration = Duration::from_millis(100);

/// One site's view of the remote.
#[derive(Clone)]
pub struct GitRemote {
    lock_repository: LockRepository,
    site: String,
    /// A state that `open_all` or `peek` has just read. The next fetch uses it, and saves a round trip.
    prefetched: Option<RemoteState>,
    /// The remote as of the last fetch or landed push. The next commit builds on it.
    base: Option<RemoteState>,
    /// The changes of the last push, if it got no answer, and the state that it built on.
    unanswered: Option<(Vec<Change>, RemoteState)>,
}

impl GitRemote {
    /// The remote for one site. It is not contacted until the first fetch.
    pub fn open(repository: &Repository, site: &str) -> Result<Self> {
        let lock_repository = configured_lock_repository(repository)?;
        Ok(Self { lock_repository, site: site.to_owned(), prefetched: None, base: None, unanswered: None })
    }

    /// One remote for the site of that name, or for every site in the default branch's config.
    pub fn open_all(repository: &Repository, site: Option<&str>) -> Result<Vec<Self>> {
        let mut unnamed = Self::open(repository, "")?;
        let state = unnamed.lock_repository.read_state()?;
        let sites = state.config.select(site)?.into_iter();
        let mut remotes: Vec<_> =
            sites.map(|site| Self { site: site.name.clone(), ..unnamed.clone() }).collect();
        // Only the first site gets the state: by a later site's turn, it would be stale.
        if let Some(first) = remotes.first_mut() {
            first.prefetched = Some(state);
        }
        Ok(remotes)
    }

    pub fn site(&self) -> &str {
        &self.site
    }

    /// Ends a call of `git` that waits for the remote after `limit`, not five minutes.
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.lock_repository.time_limit = limit;
        self
    }

    /// Brings the checked-out branch up to date, if it is the publishing branch and nothing would be lost.
    pub fn fast_forward(&self) {
        let repository = &self.lock_repository.repository;
        if let Some(base) = &self.base
            && let Ok(Branches { publishing, .. }) = base.branches(&self.site)
            && let Some(tip) = base.listing.tip(&publishing)
            && repository.current_branch() == Some(publishing)
            && repository.target("HEAD") != Some(tip)
        {
            fast_forward(repository.root(), tip).ok();
        }
    }

    /// The name of the publishing branch, if its content or ledger differs from the work tree's. A run uses
    /// the branch, so a person should hear of the difference.
    pub fn branch_unlike_work_tree(&self) -> Option<String> {
        let base = self.base.as_ref()?;
        let branch = base.branches(&self.site).ok()?.publishing;
        let tip = base.listing.tip(&branch)?.to_string();
        let changed = self.lock_repository.repository.changed_since(&tip, "").ok()?;
        let is_read =
            |path: &String| [&*base.config.content, LEDGER].iter().any(|it| Path::new(path).starts_with(it));
        changed.iter().any(is_read).then_some(branch)
    }

    /// The config, and the message of the newest commit of records if its seal is intact. From these, a
    /// scheduled `publish` can tell that nothing is due without reading a post. The next fetch reuses what
    /// this one read.
    pub fn peek(&mut self) -> Result<(Config, Option<String>)> {
        let config = self.fetch_now()?.config;
        let base = self.base()?.clone();
        let branches = base.branches(&self.site)?;
        let tip = base.listing.tip(branches.for_records());
        let message = tip.and_then(|tip| {
            self.lock_repository.repository.sealed_message(tip, base.separate_publishing_tip(&branches))
        });
        self.prefetched = Some(base);
        Ok((config, message))
    }

    /// Tries a push without making it. This proves write access, but runs no hook or branch rule.
    pub fn check_push(&mut self) -> Result<()> {
        self.fetch_now()?;
        let base = self.base()?;
        let branches = base.branches(&self.site)?;
        let commit = self.lock_repository.repository.build_commit(
            base.listing.tip(branches.for_records()),
            &[],
            "Dry run",
            None,
        )?;
        match self.offer(base, &branches, commit, PushMode::DryRun)? {
            // A dry run is rejected only because a branch has moved, and git gets that far only with access.
            PushReply::Accepted | PushReply::Rejected(_) => Ok(()),
            PushReply::Denied(words) | PushReply::Silence(words) => Err(self.refusal(&branches, &words)),
        }
    }

    fn fetch_now(&mut self) -> Result<Snapshot> {
        let state = self.prefetched.take().map_or_else(|| self.lock_repository.read_state(), Ok)?;
        let Branches { publishing, ledger } = state.branches(&self.site)?;
        let mut config = self.lock_repository.config_on(&state.listing, &publishing)?;
        config.select(Some(&self.site))?;
        state.impose_branches(&mut config);
        let tip = self.lock_repository.tip(&state.listing, &publishing)?;
        let ledger_tip = ledger.as_ref().and_then(|branch| state.listing.tip(branch));
        if let Some((branch, tip)) = ledger.as_ref().zip(ledger_tip) {
            self.lock_repository.fetch_branch(branch, tip)?;
        }
        let repository = &self.lock_repository.repository;
        let files = repository.with_records(repository.files_of(tip)?, ledger_tip)?;
        let folder = format!("{LEDGER}/{}", self.site);
        check_markers(&mut self.lock_repository, &state.listing, ledger.as_deref(), &*files, &folder)?;
        self.base = Some(state);
        Ok(Snapshot { commit: tip.to_string(), config, files })
    }

    fn base(&self) -> Result<&RemoteState> {
        self.base.as_ref().ok_or_else(|| Problem::new("cannot push before fetching"))
    }

    fn push_now(&mut self, changes: &[Change], message: &str) -> Result<Pushed> {
        let base = self.base()?.clone();
        let first_try = self.unanswered.take().filter(|(sent, _)| sent == changes).map(|(_, base)| base);
        // The caller cannot see that a ledger branch has moved, so a repeated push may rest on a stale plan.
        if first_try.as_ref().is_some_and(|earlier| !base.is_same_for(earlier, &self.site)) {
            return Ok(Pushed::Lost);
        }
        match self.commit_and_push(base.clone(), changes, message)? {
            Pushed::Unknown(words) => {
                self.unanswered = Some((changes.to_vec(), base));
                Ok(Pushed::Unknown(words))
            }
            // What moved the branch may have been the first try, landing late.
            Pushed::Lost if first_try.is_some() => {
                Ok(Pushed::Unknown("the branch has moved since".to_owned()))
            }
            pushed => Ok(pushed),
        }
    }

    /// Builds one commit and pushes it. After a rejection it reads the refs again, to tell a lost race from a
    /// busy remote, which is tried again, and from a refusal, which is an error.
    fn commit_and_push(
        &mut self,
        mut base: RemoteState,
        changes: &[Change],
        message: &str,
    ) -> Result<Pushed> {
        let branches = base.branches(&self.site)?;
        let (parent, publishing_tip) =
            (base.listing.tip(branches.for_records()), base.separate_publishing_tip(&branches));
        let commit =
            self.lock_repository.repository.build_commit(parent, changes, message, publishing_tip)?;
        let mut offers = 0;
        loop {
            offers += 1;
            let words = match self.offer(&base, &branches, commit, PushMode::Real)? {
                PushReply::Accepted => return Ok(self.landed(base, &branches, commit)),
                PushReply::Denied(words) => return Err(self.refusal(&branches, &words)),
                PushReply::Silence(words) => return Ok(Pushed::Unknown(words)),
                PushReply::Rejected(words) => words,
            };
            let now = self.lock_repository.read_state().map_err(|_| self.refusal(&branches, &words))?;
            let default_moved = now.default_tip() != base.default_tip();
            if now.listing.tip(branches.for_records()) == Some(commit) {
                return Ok(self.landed(base, &branches, commit));
            } else if !now.is_same_for(&base, &self.site) || (default_moved && offers == OFFERS) {
                return Ok(Pushed::Lost);
            } else if offers == OFFERS || !(default_moved || is_busy(&words)) {
                return Err(self.refusal(&branches, &words));
            }
            std::thread::sleep(BUSY_PAUSE * offers);
            base = now;
        }
    }

    /// Pushes `commit`, on condition that the branches which the run read are still where `base` has them.
    fn offer(
        &self,
        base: &RemoteState,
        branches: &Branches,
        commit: ObjectId,
        mode: PushMode,
    ) -> Result<PushReply> {
        let update = |name: String, to| RefUpdate { from: base.listing.refs.get(&name).copied(), name, to };
        let mut watched = vec![&branches.publishing, &base.default_branch];
        watched.dedup();
        watched.retain(|branch| *branch != branches.for_records());
        let conditions =
            watched.iter().filter_map(|branch| Some(update(branch_ref(branch), base.listing.tip(branch)?)));
        let marker = branches.ledger.as_deref().map(|branch| update(marker(branch), commit));
        let others: Vec<_> = conditions.chain(marker).collect();
        self.lock_repository.push(&update(branch_ref(branches.for_records()), commit), &others, mode)
    }

    /// Notes that `commit` is now the tip, so that the next push builds on it without a fetch.
    fn landed(&mut self, mut base: RemoteState, branches: &Branches, commit: ObjectId) -> Pushed {
        base.listing.refs.insert(branch_ref(branches.for_records()), commit);
        base.listing.refs.extend(branches.ledger.as_deref().map(|branch| (marker(branch), commit)));
        self.lock_repository.note_tip(branches.for_records(), commit);
        self.base = Some(base);
        Pushed::Landed
    }

    /// The error for a push that the remote does not allow. `words` is what git said.
    fn refusal(&self, branches: &Branches, words: &str) -> Problem {
        let branch = branches.for_records();
        let Some(remote) = &self.lock_repository.remote else {
            return Problem::new(format!("cannot commit the records on `{branch}`: {words}"))
                .hint("finish, commit or stash what git names, then run again");
        };
        let other_way = match branches.ledger {
            Some(_) => format!("and to {}, or choose another `ledger_branch`", marker(branch)),
            None => "past its branch protection, or set `ledger_branch` to keep records on another branch"
                .to_owned(),
        };
        Problem::new(format!("the git remote `{remote}` refused the push to `{branch}`: {words}"))
            .hint(format!("let the job's git credentials write to `{branch}` {other_way}"))
    }

    /// Waits for git on another thread, so that signals and requests in flight are still served.
    async fn in_background<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut copy = self.clone();
        let task = tokio::task::spawn_blocking(move || (work(&mut copy), copy));
        let (result, copy) = task.await.context("git work was cut short")?;
        *self = copy;
        result
    }
}

#[async_trait(?Send)]
impl Remote for GitRemote {
    async fn fetch(&mut self) -> Result<Snapshot> {
        self.in_background(Self::fetch_now).await
    }

    async fn push(&mut self, changes: &[Change], message: &str) -> Result<Pushed> {
        let (changes, message) = (changes.to_vec(), message.to_owned());
        self.in_background(move |remote| remote.push_now(&changes, &message)).await
    }
}

/// Whether git's message says that another push had locked the ref. That push may not have moved it yet.
fn is_busy(words: &str) -> bool {
    words.contains("cannot lock ref") || words.contains(".lock'")
}

/// The repository that `remote` names. That is the one setting which is read from the work tree, since it
/// says where to find the rest.
fn configured_lock_repository(repository: &Repository) -> Result<LockRepository> {
    let config = Config::load(&*repository.work_tree());
    let lock_repository = LockRepository::new(
        repository,
        config.as_ref().map_or(Some("origin"), |config| config.remote.as_deref()),
    );
    // Without a readable config, `origin` was a guess. If it is missing too, report the config's error.
    lock_repository.check_exists().map_err(|missing| config.err().unwrap_or(missing))?;
    Ok(lock_repository)
}
