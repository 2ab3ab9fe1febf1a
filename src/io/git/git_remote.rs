//! [`Remote`] on real git.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use gix::ObjectId;

use super::lock_repository::{LockRepository, PushMode, RefUpdate, fast_forward};
use super::marker::Markers;
use super::overlay::LEDGER;
use super::remote_state::{Branches, RemoteState};
use super::replies::{PushReply, asks_for_signature, branch_ref};
use super::watched::Watched;
use super::{Change, Pushed, Remote, Repository, Snapshot};
use crate::model::config::Config;
use crate::model::tags;
use crate::support::problem::{Context, Problem, Result};
use crate::support::text::count;

/// The most pushes of one commit, when they are rejected although nothing that the run has read has changed.
const OFFERS: u32 = 5;
const BUSY_PAUSE: Duration = Duration::from_millis(100);
/// In a commit's message, this saves each idle run a push that is bound to be refused.
const NO_MARKER: &str = "The remote takes no marker.";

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
    /// What the last fetch read of the publishing branch.
    watched: Option<Arc<Watched>>,
    /// As in the last [`Snapshot`]. No marker moves without them.
    lost: Vec<Change>,
    carried: Vec<Change>,
    /// How many files this run has put back.
    restored: usize,
    /// Unrelated pushes keep moving a branch that the run reads. So it is checked after each push, which
    /// proves as much as a lease and cannot starve.
    checks_afterwards: bool,
    /// What the remote said, if it takes records but not their markers.
    marker_refusal: Option<String>,
}

impl GitRemote {
    /// The remote for one site. It is not contacted until the first fetch.
    pub fn open(repository: &Repository, site: &str) -> Result<Self> {
        let lock_repository = configured_lock_repository(repository)?;
        Ok(Self {
            lock_repository,
            site: site.to_owned(),
            prefetched: None,
            base: None,
            unanswered: None,
            watched: None,
            lost: Vec::new(),
            carried: Vec::new(),
            restored: 0,
            checks_afterwards: false,
            marker_refusal: None,
        })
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

    pub fn repository(&self) -> &Repository {
        &self.lock_repository.repository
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
        let is_read = |path: &String| {
            [&*base.config.content, tags::FOLDER, LEDGER].iter().any(|it| Path::new(path).starts_with(it))
        };
        changed.iter().any(is_read).then_some(branch)
    }

    /// The config, and the message of the newest commit of records if its seal is intact. From these, a
    /// scheduled `publish` can tell that nothing is due without reading a post. The next fetch reuses what
    /// this one read.
    pub fn peek(&mut self) -> Result<(Config, Option<String>)> {
        let Snapshot { config, lost, carried, .. } = self.fetch_now()?;
        let base = self.base()?.clone();
        let branches = base.branches(&self.site)?;
        // A branch that was rewound to an idle commit has that commit's seal intact.
        let tip = base.listing.tip(branches.for_records()).filter(|_| lost.is_empty() && carried.is_empty());
        let message = tip.and_then(|tip| {
            self.lock_repository.repository.sealed_message(tip, base.separate_publishing_tip(&branches))
        });
        self.prefetched = Some(base);
        Ok((config, message))
    }

    /// Moves the markers alone if they lag, as when a decision has been merged and the run had nothing to
    /// record. A failure is left for the next run.
    pub fn catch_up_markers(&mut self) {
        let is_due = self.lost.is_empty() && self.marker_refusal.is_none();
        let Some(base) = self.base.as_ref().filter(|_| is_due) else { return };
        let Ok(branches) = base.branches(&self.site) else { return };
        let tip = base.listing.tip(branches.for_records());
        let publishing_tip = base.separate_publishing_tip(&branches);
        let message = tip.and_then(|tip| self.lock_repository.repository.sealed_message(tip, publishing_tip));
        if message.is_some_and(|message| message.contains(NO_MARKER)) {
            return;
        }
        let mut updates = self.marker_updates(base, &branches, tip).unwrap_or_default();
        updates.retain(|update| update.from != Some(update.to));
        if let [first, others @ ..] = updates.as_slice()
            && self.lock_repository.push(first, others, PushMode::Real) == Ok(PushReply::Accepted)
        {
            updates.iter().for_each(|it| self.lock_repository.note_marker(&it.name, Some(it.to)));
        }
    }

    /// What a person should hear of the run's dealings with the markers.
    pub fn warnings(&self) -> Vec<Problem> {
        let restored = (self.restored > 0).then(|| {
            Problem::new(format!("restored {} that the branch had lost", count(self.restored, "ledger file")))
                .hint("to drop records on purpose, see \"Starting afresh\" in docs/ledger.md")
        });
        let carried = self.carried.iter().map(|file| {
            Problem::new("the publishing branch has lost this decision, and it still counts")
                .in_file(&file.path)
                .hint(format!(
                    "commit it again, after `git fetch {} {} && git checkout FETCH_HEAD -- {}`",
                    self.lock_repository.name(),
                    super::marker::of_site(&self.lock_repository.repository, &self.site),
                    file.path
                ))
        });
        let refused = self.marker_refusal.iter().map(|words| {
            Problem::new(format!("the git remote took the records, but not their marker: {words}"))
                .hint("let the job push to refs/slotpress/*, or block force pushes: lost records cannot be restored")
        });
        restored.into_iter().chain(carried).chain(refused).collect()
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
        match self.offer(base, &branches, commit, &[], PushMode::DryRun)? {
            // A dry run is rejected only because a branch has moved, and git gets that far only with access.
            PushReply::Accepted | PushReply::AcceptedAlone(_) | PushReply::Rejected(_) => Ok(()),
            PushReply::Denied(words) | PushReply::Silence(words) => Err(self.refusal(&branches, &words)),
        }
    }

    fn fetch_now(&mut self) -> Result<Snapshot> {
        let state = self.prefetched.take().map_or_else(|| self.lock_repository.read_state(), Ok)?;
        let branches = state.branches(&self.site)?;
        let Branches { publishing, ledger } = &branches;
        let mut config = self.lock_repository.config_on(&state.listing, publishing)?;
        config.select(Some(&self.site))?;
        state.impose_branches(&mut config);
        let tip = self.lock_repository.tip(&state.listing, publishing)?;
        let ledger_tip = ledger.as_ref().and_then(|branch| state.listing.tip(branch));
        if let Some((branch, tip)) = ledger.as_ref().zip(ledger_tip) {
            self.lock_repository.fetch_branch(branch, tip)?;
        }
        let repository = &self.lock_repository.repository;
        let watched = Arc::new(Watched::new(repository.files_of(tip)?, config.clone()));
        let files = repository.with_records(watched.clone(), ledger_tip)?;
        let mut snapshot = Snapshot::new(tip.to_string(), config, files);
        if let Some(marked) =
            markers(repository, &state, &self.site, &branches).recall(&mut self.lock_repository)?
        {
            snapshot = snapshot.with_marker(&*marked.files, &marked.folder, ledger.is_some())?;
        }
        (self.lost, self.carried) = (snapshot.lost.clone(), snapshot.carried.clone());
        (self.base, self.watched) = (Some(state), Some(watched));
        Ok(snapshot)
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

    /// Builds one commit and pushes it. After a rejection it reads the refs again, to tell a lost race from an
    /// unrelated push or a busy remote, which are tried again, and from a refusal, which is an error.
    fn commit_and_push(
        &mut self,
        mut base: RemoteState,
        changes: &[Change],
        message: &str,
    ) -> Result<Pushed> {
        let branches = base.branches(&self.site)?;
        let repository = self.lock_repository.repository.clone();
        let changes = if self.lost.is_empty() { changes } else { &[&self.lost, changes].concat() };
        let parent = |state: &RemoteState| state.listing.tip(branches.for_records());
        let build = |state: &RemoteState, refusal: &Option<String>| {
            let note = if refusal.is_some() { format!("\n\n{NO_MARKER}\n\n") } else { "\n\n".to_owned() };
            let message = &message.replacen("\n\n", &note, 1);
            repository.build_commit(parent(state), changes, message, state.separate_publishing_tip(&branches))
        };
        let (mut commit, mut refusal) = (build(&base, &self.marker_refusal)?, self.marker_refusal.clone());
        for offers in 1.. {
            let markers = match refusal {
                Some(_) => Vec::new(),
                None => self.marker_updates(&base, &branches, Some(commit))?,
            };
            let words = match self.offer(&base, &branches, commit, &markers, PushMode::Real)? {
                PushReply::Accepted => {
                    self.marker_refusal = refusal;
                    return Ok(self.landed(base, &branches, commit, markers));
                }
                PushReply::AcceptedAlone(words) => {
                    self.marker_refusal = Some(words);
                    return Ok(self.landed(base, &branches, commit, Vec::new()));
                }
                PushReply::Denied(words) => return Err(self.refusal(&branches, &words)),
                PushReply::Silence(_) if self.checks_afterwards => return Ok(Pushed::Outdated),
                PushReply::Silence(words) => return Ok(Pushed::Unknown(words)),
                PushReply::Rejected(words) => words,
            };
            let now = self.lock_repository.read_state().map_err(|_| self.refusal(&branches, &words))?;
            let has_moved = |branch: &str| now.listing.tip(branch) != base.listing.tip(branch);
            if parent(&now) == Some(commit) {
                return Ok(self.landed(base, &branches, commit, markers));
            } else if !self.plan_stands(&base, &now, &branches) {
                return Ok(Pushed::Lost);
            } else if has_moved(&branches.publishing) || has_moved(&base.default_branch) {
                if offers >= OFFERS {
                    return Ok(Pushed::Lost);
                }
                self.checks_afterwards |= offers > 1 && watched_branches(&base, &branches).any(has_moved);
                commit = build(&now, &refusal)?;
            } else if is_busy(&words) && offers < OFFERS {
                std::thread::sleep(BUSY_PAUSE * offers);
            } else if markers.is_empty() {
                return Err(self.refusal(&branches, &words));
            } else {
                // Some hosts take no ref outside refs/heads.
                refusal = Some(words);
                commit = build(&now, &refusal)?;
            }
            base = now;
        }
        Ok(Pushed::Lost)
    }

    /// Whether all that has been pushed between the two states leaves the site's plan as it was.
    fn plan_stands(&mut self, base: &RemoteState, now: &RemoteState, branches: &Branches) -> bool {
        let records = |state: &RemoteState| {
            let ledger_tip = branches.ledger.as_ref().map(|branch| state.listing.tip(branch));
            let markers = markers(&self.lock_repository.repository, state, &self.site, branches);
            (state.branches(&self.site).ok(), ledger_tip, markers.positions())
        };
        let tips = base.listing.tip(&branches.publishing).zip(now.listing.tip(&branches.publishing));
        let Some(((from, to), watched)) = tips.zip(self.watched.as_ref()) else { return false };
        if records(base) != records(now) {
            return false;
        }
        let mut changed = || {
            self.lock_repository.fetch_branch(&branches.publishing, to)?;
            self.lock_repository.repository.changes(&from.to_string(), &to.to_string(), "")
        };
        from == to
            || changed().is_ok_and(|paths| {
                let mut paths = paths.added.iter().chain(&paths.changed).chain(&paths.removed);
                !paths.any(|path| watched.bears_on(&self.site, path))
            })
    }

    fn marker_updates(
        &self,
        base: &RemoteState,
        branches: &Branches,
        commit: Option<ObjectId>,
    ) -> Result<Vec<RefUpdate>> {
        markers(&self.lock_repository.repository, base, &self.site, branches).updates(commit, &self.carried)
    }

    /// Pushes `commit` with its markers, on condition that the branches which the run read are still where `base`
    /// has them.
    fn offer(
        &self,
        base: &RemoteState,
        branches: &Branches,
        commit: ObjectId,
        markers: &[RefUpdate],
        mode: PushMode,
    ) -> Result<PushReply> {
        let update = |name: String, to| RefUpdate { from: base.listing.refs.get(&name).copied(), name, to };
        let watched = watched_branches(base, branches).filter(|_| !self.checks_afterwards);
        let conditions =
            watched.filter_map(|branch| Some(update(branch_ref(branch), base.listing.tip(branch)?)));
        let others: Vec<_> = conditions.chain(markers.iter().cloned()).collect();
        self.lock_repository.push(&update(branch_ref(branches.for_records()), commit), &others, mode)
    }

    /// Notes that `commit` is now the tip, so that the next push builds on it without a fetch.
    fn landed(
        &mut self,
        mut base: RemoteState,
        branches: &Branches,
        commit: ObjectId,
        markers: Vec<RefUpdate>,
    ) -> Pushed {
        base.listing.refs.insert(branch_ref(branches.for_records()), commit);
        self.lock_repository.note_tip(branches.for_records(), commit);
        for RefUpdate { name, to, .. } in markers {
            self.lock_repository.note_marker(&name, Some(to));
            base.listing.refs.insert(name, to);
        }
        self.restored += std::mem::take(&mut self.lost).len();
        let is_current = !self.checks_afterwards || self.check_afterwards(&mut base, branches);
        self.base = Some(base);
        if is_current { Pushed::Landed } else { Pushed::Outdated }
    }

    /// Whether the branches that the push had no lease on still give the same plan. If so, `base` follows them.
    fn check_afterwards(&mut self, base: &mut RemoteState, branches: &Branches) -> bool {
        let Ok(now) = self.lock_repository.read_state() else { return false };
        // Whatever else has moved since the push is for the next one to find.
        let mut later = RemoteState { listing: base.listing.clone(), ..now.clone() };
        for name in watched_branches(base, branches).map(branch_ref) {
            let Some(&tip) = now.listing.refs.get(&name) else { return false };
            later.listing.refs.insert(name, tip);
        }
        let stands = self.plan_stands(base, &later, branches);
        if stands {
            *base = later;
        }
        stands
    }

    /// The error for a push that the remote does not allow. `words` is what git said.
    fn refusal(&self, branches: &Branches, words: &str) -> Problem {
        let branch = branches.for_records();
        let Some(remote) = &self.lock_repository.remote else {
            return Problem::new(format!("cannot commit the records on `{branch}`: {words}"))
                .hint("finish, commit or stash what git names, then run again");
        };
        let problem =
            Problem::new(format!("the git remote `{remote}` refused the push to `{branch}`: {words}"));
        if asks_for_signature(words) {
            return problem.hint(format!(
                "a rule wants signed commits on `{branch}`: let the job bypass it, give the job a signing key \
                 and set `commit.gpgSign`, or keep records on a `ledger_branch` without that rule"
            ));
        }
        let other_way = match branches.ledger {
            Some(_) => "or choose another `ledger_branch`",
            None => "past its branch protection, or set `ledger_branch` to keep records on another branch",
        };
        problem.hint(format!("let the job's git credentials write to `{branch}` {other_way}"))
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

fn markers<'a>(
    repository: &Repository,
    state: &'a RemoteState,
    site: &'a str,
    branches: &'a Branches,
) -> Markers<'a> {
    Markers { repository: repository.clone(), listing: &state.listing, site, branches }
}

/// The branches that a run reads and does not push to.
fn watched_branches<'a>(state: &'a RemoteState, branches: &'a Branches) -> impl Iterator<Item = &'a str> {
    let default = Some(&state.default_branch).filter(|default| **default != branches.publishing);
    let read = [&branches.publishing].into_iter().chain(default).map(String::as_str);
    read.filter(|branch| *branch != branches.for_records())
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
