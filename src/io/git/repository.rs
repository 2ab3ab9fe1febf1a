//! Finds a repository and answers simple questions about it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use gix::ObjectId;

use super::blobs::Blobs;
use super::process::Git;
use super::tree::{TreeFiles, prefix};
use super::work_tree::WorkTree;
use crate::model::config;
use crate::support::files::Files;
use crate::support::problem::{Context, Problem, Result};

/// The size of each gix handle's cache. Records are much alike, so a packed ledger is long chains of deltas.
const DELTA_CACHE: &str = "core.deltaBaseCacheLimit=8m";

/// The hint for an error that comes from a clone without its full history.
pub const UNSHALLOW: &str =
    "run `git fetch --unshallow`; in CI, set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)";

/// A clone with a work tree, as seen from the blog's folder: every path starts there. Copies are cheap.
#[derive(Clone)]
pub struct Repository(Arc<RepositoryInner>);

struct RepositoryInner {
    top: PathBuf,
    /// From `top` to `root`, with `/`; empty if they are the same.
    folder: String,
    root: PathBuf,
    store: gix::ThreadSafeRepository,
    /// A gix handle serves one thread at a time. Idle ones are kept for their caches.
    idle: Mutex<Vec<gix::Repository>>,
    blobs: Blobs,
    settings: Settings,
}

/// Whose git settings, hooks and identity apply in a repository.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Settings {
    User,
    /// Nobody's: see [`Git::isolated`].
    Isolated,
}

/// A person, as git names an author.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    pub name: String,
    pub email: String,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} <{}>", self.name, self.email)
    }
}

impl Repository {
    /// The repository that holds `folder`. The blog is in the nearest folder with a config, or else at the top.
    pub fn discover(folder: &Path) -> Result<Self> {
        let Location { top, git_folder, below } = locate(folder)?;
        if git_folder.join("reftable").is_dir() {
            return Err(Problem::new(
                "the repository keeps its refs in reftable, which slotpress cannot read",
            )
            .hint("run `git refs migrate --ref-format=files`, or clone with `--ref-format=files`"));
        }
        let mut folders = std::iter::successors(Some(&*below), |it| Some(it.rsplit_once('/')?.0));
        let blog = folders.find(|it| top.join(it).join(config::FILE).exists()).unwrap_or_default();
        Self::open(top.clone(), blog, Settings::User)
    }

    /// Opens the repository at `top` as trusted: git has just made it, or applied its `safe.directory` rule.
    pub(super) fn open(top: PathBuf, folder: &str, settings: Settings) -> Result<Self> {
        let options = match settings {
            Settings::User => gix::open::Options::default(),
            Settings::Isolated => gix::open::Options::isolated(),
        };
        let opened = options.with_trust(gix::sec::Trust::Full).config_overrides([DELTA_CACHE]).open(&top);
        let handle = opened.context("cannot open the git repository")?;
        refuse_partial_clone(&handle)?;
        let store = handle.into_sync();
        let blobs = Blobs::new(Arc::clone(&store.objects));
        let root = if folder.is_empty() { top.clone() } else { top.join(folder) };
        let (folder, idle) = (folder.to_owned(), Mutex::default());
        Ok(Self(Arc::new(RepositoryInner { top, folder, root, store, idle, blobs, settings })))
    }

    /// The same repository, with every path starting at its top.
    pub fn at_top(&self) -> Result<Self> {
        if self.folder().is_empty() {
            Ok(self.clone())
        } else {
            Self::open(self.0.top.clone(), "", self.0.settings)
        }
    }

    /// A handle with a store of its own, so that the packs that it maps leave memory with it.
    pub(super) fn detached_handle(&self) -> Result<gix::Repository> {
        Ok(Self::open(self.0.top.clone(), "", self.0.settings)?.new_handle())
    }

    /// The top of the work tree.
    pub fn top(&self) -> &Path {
        &self.0.top
    }

    /// The blog's folder, from the top of the repository; empty if the blog is at the top.
    pub fn folder(&self) -> &str {
        &self.0.folder
    }

    /// A path of the blog's, as it is written from the top of the repository.
    pub fn full_path(&self, path: &str) -> String {
        if path.is_empty() { self.folder().to_owned() } else { prefix(self.folder()) + path }
    }

    /// Names `path`, and all below it, to a git command.
    pub(super) fn pathspec(&self, path: &str) -> String {
        format!(":(top,literal){}", self.full_path(path))
    }

    /// The blog's folder in the work tree.
    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// `.git`, or what takes its place for a linked work tree.
    pub fn git_folder(&self) -> &Path {
        self.0.store.git_dir()
    }

    /// The files that `git add --all` would keep. The result caches its listings, so call this again after
    /// writing a file.
    pub fn work_tree(&self) -> Arc<dyn Files> {
        Arc::new(WorkTree::new(self))
    }

    /// The id of the commit that `rev` names.
    pub fn resolve(&self, rev: &str) -> Result<String> {
        Ok(self.commit_id(rev)?.to_string())
    }

    /// The files of the commit that `rev` names.
    pub fn tree(&self, rev: &str) -> Result<Arc<dyn Files>> {
        self.files_of(self.commit_id(rev)?)
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<String> {
        let commits = [self.resolve(one)?, self.resolve(other)?];
        let output = self.git().args(["merge-base"]).args(commits).output()?;
        let unrelated = format!("`{one}` and `{other}` have no commit in common");
        match output.code {
            Some(0) => Ok(output.stdout.trim().to_owned()),
            Some(1) if self.is_shallow() => {
                Err(Problem::new(format!("{unrelated} in this shallow clone")).hint(UNSHALLOW))
            }
            Some(1) => Err(Problem::new(unrelated)),
            _ => Err(output.problem("cannot find the merge base")),
        }
    }

    pub fn is_shallow(&self) -> bool {
        self.with_handle(|handle| handle.is_shallow().unwrap_or(true))
    }

    /// `None` when HEAD is detached.
    pub fn current_branch(&self) -> Option<String> {
        let head = self.with_handle(|handle| handle.head_name().ok().flatten())?;
        head.to_string().strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// The default branch of `origin`, if this clone knows it.
    pub fn origin_head(&self) -> Option<String> {
        let target = self.git().args(["symbolic-ref", "refs/remotes/origin/HEAD"]).output().ok()?.stdout;
        target.trim_end().strip_prefix("refs/remotes/origin/").map(str::to_owned)
    }

    /// Whether this clone has seen that branch on `origin`.
    pub fn origin_has(&self, branch: &str) -> bool {
        self.target(&format!("refs/remotes/origin/{branch}")).is_some()
    }

    pub fn origin_url(&self) -> Option<String> {
        self.remote_url("origin")
    }

    pub fn remote_url(&self, remote: &str) -> Option<String> {
        let key = format!("remote.{remote}.url");
        self.with_handle(|handle| Some(handle.config_snapshot().string(key.as_str())?.to_string()))
    }

    /// Who git would name as the author of a commit made now.
    pub fn identity(&self) -> Result<Identity> {
        let author = self.git().args(["var", "GIT_AUTHOR_IDENT"]).output()?.stdout;
        let parts = author.rsplit_once('>').and_then(|(person, _time)| person.split_once(" <"));
        let (name, email) = parts.ok_or_else(|| {
            Problem::new("git does not know who you are")
                .hint("run `git config user.name \"Your Name\"` and `git config user.email you@example.com`")
        })?;
        Ok(Identity { name: name.to_owned(), email: email.to_owned() })
    }

    pub(super) fn git(&self) -> Git {
        let git = Git::at(self.root());
        if self.0.settings == Settings::Isolated { git.isolated() } else { git }
    }

    pub(super) fn blobs(&self) -> &Blobs {
        &self.0.blobs
    }

    pub(super) fn new_handle(&self) -> gix::Repository {
        self.0.store.to_thread_local()
    }

    /// Lends `work` a gix handle from the pool.
    pub(super) fn with_handle<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let idle = || self.0.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().pop();
        let handle = kept.unwrap_or_else(|| self.new_handle());
        let result = work(&handle);
        idle().push(handle);
        result
    }

    pub(super) fn commit_id(&self, rev: &str) -> Result<ObjectId> {
        let found = self.with_handle(|handle| {
            Some(handle.rev_parse_single(rev).ok()?.object().ok()?.peel_to_commit().ok()?.id)
        });
        found.ok_or_else(|| {
            if rev == "HEAD" {
                return Problem::new("this branch has no commit yet").hint("commit your files first");
            }
            let hint = if self.is_shallow() { UNSHALLOW } else { "check the spelling, or run `git fetch`" };
            Problem::new(format!("`{rev}` names no commit in this clone")).hint(hint)
        })
    }

    pub(super) fn files_of(&self, commit: ObjectId) -> Result<Arc<dyn Files>> {
        Ok(Arc::new(TreeFiles::of_commit(self, commit)?))
    }

    /// Where a local ref points, given its full name.
    pub(super) fn target(&self, name: &str) -> Option<ObjectId> {
        self.with_handle(|handle| Some(handle.find_reference(name).ok()?.peel_to_id().ok()?.detach()))
    }
}

/// Where a folder is in its repository.
struct Location {
    top: PathBuf,
    /// The one that all linked work trees share.
    git_folder: PathBuf,
    /// The way from `top` to the folder.
    below: String,
}

fn locate(folder: &Path) -> Result<Location> {
    if !folder.is_dir() {
        return Err(Problem::new(format!("{} is not a folder", folder.display())));
    }
    let query = ["rev-parse", "--show-toplevel", "--git-common-dir", "--show-prefix"];
    let output = Git::at(folder).args(query).output()?;
    match Vec::from_iter(output.stdout.lines())[..] {
        [top, git_folder, below] if output.succeeded() => Ok(Location {
            top: top.into(),
            git_folder: folder.join(git_folder),
            below: below.trim_end_matches('/').to_owned(),
        }),
        _ if output.stderr.contains("not a git repository") => {
            Err(Problem::new(format!("{} is not inside a git repository", folder.display()))
                .hint("change to your blog's folder, or start one with `git init` and `slotpress init`"))
        }
        _ => Err(output.problem("cannot open the git repository")),
    }
}

fn refuse_partial_clone(handle: &gix::Repository) -> Result<()> {
    let config = handle.config_snapshot();
    let promises = |name: &String| config.boolean(format!("remote.{name}.promisor").as_str()) == Some(true);
    let Some(remote) = handle.remote_names().iter().map(ToString::to_string).find(promises) else {
        return Ok(());
    };
    Err(Problem::new("this is a partial clone, and slotpress needs every file of a commit").hint(format!(
        "clone without `--filter` (in GitHub Actions, without `filter` and `sparse-checkout`), or run \
         `git config --unset remote.{remote}.partialCloneFilter && git fetch --refetch {remote} && \
         git config --unset remote.{remote}.promisor`"
    )))
}
