//! The work tree as [`Files`].

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::overlay::in_ledger;
use super::tree::{not_a_file, prefix};
use super::{Repository, lfs};
use crate::model::config;
use crate::model::content::is_markdown;
use crate::support::files::{self, FileEntry, FileKind, Files, Pointer};
use crate::support::problem::{Context, Problem, Result};

/// Tracked and untracked files, without ignored ones: those never reach the remote.
pub struct WorkTree {
    repository: Repository,
    /// The listing of each top-level folder that was asked for, so that the rest of a large repository is
    /// never walked.
    listings: Mutex<HashMap<String, Arc<Scanned>>>,
}

type KindsByPath = BTreeMap<String, FileKind>;
/// A listing that is made on first use, outside the lock, so that posts and records are listed side by side.
type Scanned = OnceLock<Result<Arc<KindsByPath>>>;

impl WorkTree {
    pub fn new(repository: &Repository) -> Self {
        Self { repository: repository.clone(), listings: Mutex::default() }
    }

    fn listing_for(&self, path: &str) -> Result<Arc<KindsByPath>> {
        let top = path.split_once('/').map_or(path, |(top, _)| top);
        let scanned = Arc::clone(
            self.listings.lock().unwrap_or_else(PoisonError::into_inner).entry(top.to_owned()).or_default(),
        );
        scanned
            .get_or_init(|| if top == ".." { Ok(Arc::default()) } else { self.scan(top).map(Arc::new) })
            .clone()
    }

    /// Lists one top-level folder. Git says which paths count, and the disk says what is at each now.
    fn scan(&self, top: &str) -> Result<KindsByPath> {
        let known = self
            .repository
            .git()
            .args(["ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard", "--"])
            .args([self.repository.pathspec(top)])
            .run("cannot list the work tree")?;
        let mut linked = HashMap::new();
        let mut entries = Vec::new();
        for line in known.split_terminator('\0') {
            let untracked = line.strip_prefix("? ").map(|path| ("?", path));
            let Some((facts, path)) = untracked.or_else(|| line.split_once('\t')) else { continue };
            let is_repository = facts.contains(" 160000 ") || path.ends_with('/');
            let path = path.trim_end_matches('/');
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
            if *linked.entry(folder).or_insert_with(|| crosses_link(self.repository.root(), folder)) {
                continue;
            }
            let kind = match fs::symlink_metadata(self.repository.root().join(path)) {
                Ok(found) if found.is_symlink() => FileKind::Symlink,
                Ok(found) if found.is_file() => FileKind::File,
                _ if is_repository => FileKind::Other,
                Err(_) if facts.starts_with('S') => return Err(left_out(path)),
                // Reading it will fail and say so, which is better than taking it for deleted.
                Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => FileKind::File,
                Err(_) if path.contains(char::REPLACEMENT_CHARACTER) => FileKind::File,
                _ => continue,
            };
            entries.push((path.to_owned(), kind));
        }
        Ok(entries.into_iter().collect())
    }

    /// Takes out the carriage returns that git would, so that a file hashes as it does in a commit. Posts, the
    /// config and records are read as text, whatever their line ends.
    fn with_gits_line_ends(&self, path: &str, bytes: Vec<u8>) -> Vec<u8> {
        let is_read_as_text = is_markdown(path) || in_ledger(path) || path == config::FILE;
        if is_read_as_text || bytes.contains(&0) || memchr::memmem::find(&bytes, b"\r\n").is_none() {
            return bytes;
        }
        let ask =
            |args: &[&str]| self.repository.git().args(args).output().map(|it| it.stdout).unwrap_or_default();
        let kind = self.repository.with_handle(gix::Repository::object_hash);
        let is_id_of = |id: &str, bytes: &[u8]| {
            gix::objs::compute_hash(kind, gix::objs::Kind::Blob, bytes)
                .is_ok_and(|it| gix::ObjectId::from_hex(id.trim().as_bytes()).is_ok_and(|id| id == it))
        };
        let plain = gix::bstr::ByteSlice::replace(bytes.as_slice(), "\r\n", "\n");
        // Git leaves them in a file that was committed with them.
        let is_converted = is_id_of(&ask(&["hash-object", "--", path]), &plain)
            && !is_id_of(&ask(&["rev-parse", "--verify", "--quiet", &format!(":./{path}")]), &bytes);
        if is_converted { plain } else { bytes }
    }

    fn find(&self, path: &str) -> Result<Option<FileKind>> {
        let listing = self.listing_for(path)?;
        let mut folders = path.match_indices('/').filter_map(|(end, _)| listing.get(&path[..end]));
        Ok(listing.get(path).or_else(|| folders.find(|kind| **kind == FileKind::Symlink)).copied())
    }
}

fn left_out(path: &str) -> Problem {
    Problem::new("a sparse checkout leaves this file out")
        .in_file(path)
        .hint("run `git sparse-checkout disable`")
}

/// Whether `path`, or a folder on the way to it from `root`, is a symlink.
pub fn crosses_link(root: &Path, path: &str) -> bool {
    Path::new(path).ancestors().any(|part| !part.as_os_str().is_empty() && root.join(part).is_symlink())
}

impl Files for WorkTree {
    fn list(&self, folder: &str) -> Result<Vec<FileEntry>> {
        let (listing, prefix) = (self.listing_for(folder)?, prefix(folder));
        let below = listing.range(prefix.clone()..).take_while(|(path, _)| path.starts_with(&prefix));
        Ok(below.map(|(path, &kind)| FileEntry { path: path.clone(), kind }).collect())
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.find(path).ok()?
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        match self.find(path)? {
            Some(FileKind::File) => {}
            None if !path.contains("..") && self.repository.root().join(path).is_file() => {
                return Err(
                    files::missing(path).hint("git ignores this file, or spells its name another way")
                );
            }
            kind => return Err(not_a_file(path, kind)),
        }
        let bytes = read_up_to(&self.repository.root().join(path), limit).context("cannot read the file");
        let bytes =
            bytes.map_err(|problem| problem.in_file(path))?.ok_or_else(|| files::too_large(path, limit))?;
        lfs::resolve(&self.repository, path, self.with_gits_line_ends(path, bytes), limit)
    }

    fn pointer(&self, path: &str) -> Option<Pointer> {
        self.kind(path).filter(|kind| *kind == FileKind::File)?;
        lfs::parse(&read_up_to(&self.repository.root().join(path), lfs::MAX_POINTER_BYTES).ok()??)
    }
}

/// `None` if the file is longer than `limit`.
fn read_up_to(path: &Path, limit: u64) -> std::io::Result<Option<Vec<u8>>> {
    let file = fs::File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}
