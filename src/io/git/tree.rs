//! A commit's tree as [`Files`].

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use gix::ObjectId;
use gix::objs::tree::EntryKind;

use super::{Repository, lfs};
use crate::support::files::{self, FileEntry, FileKind, Files, Pointer};
use crate::support::problem::{Context, Problem, Result};

pub struct TreeFiles {
    repository: Repository,
    root: ObjectId,
    /// Each folder is decoded once, when first used.
    folders: RwLock<HashMap<ObjectId, Arc<Folder>>>,
}

type Folder = HashMap<Box<str>, TreeNode>;

#[derive(Clone, Copy)]
enum TreeNode {
    Folder(ObjectId),
    Leaf(FileKind, ObjectId),
}

impl TreeNode {
    fn new(kind: EntryKind, id: ObjectId) -> Self {
        match kind {
            EntryKind::Tree => Self::Folder(id),
            EntryKind::Blob | EntryKind::BlobExecutable => Self::Leaf(FileKind::File, id),
            EntryKind::Link => Self::Leaf(FileKind::Symlink, id),
            EntryKind::Commit => Self::Leaf(FileKind::Other, id),
        }
    }
}

impl TreeFiles {
    pub fn of_commit(repository: &Repository, commit: ObjectId) -> Result<Self> {
        let root = repository
            .with_handle(|handle| subtree(handle, Some(commit), repository.folder()).map(|it| it.id));
        let root = root.context(format_args!("cannot read commit {commit}"))?;
        Ok(Self { repository: repository.clone(), root, folders: RwLock::default() })
    }

    fn folder(&self, id: ObjectId) -> Result<Arc<Folder>> {
        if let Some(folder) = self.folders.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
            return Ok(folder.clone());
        }
        let folder = self.repository.with_handle(|handle| decode(handle, id));
        let folder = Arc::new(folder.context(format_args!("cannot read git tree {id}"))?);
        self.folders.write().unwrap_or_else(PoisonError::into_inner).insert(id, folder.clone());
        Ok(folder)
    }

    /// What is at `path`, or the symlink that the path runs through.
    fn find(&self, path: &str) -> Result<Option<TreeNode>> {
        let mut node = TreeNode::Folder(self.root);
        for name in path.split_terminator('/') {
            node = match node {
                TreeNode::Folder(id) => match self.folder(id)?.get(name) {
                    Some(child) => *child,
                    None => return Ok(None),
                },
                TreeNode::Leaf(FileKind::Symlink, _) => break,
                TreeNode::Leaf(..) => return Ok(None),
            };
        }
        Ok(Some(node))
    }
}

fn decode(handle: &gix::Repository, id: ObjectId) -> gix::Result<Folder> {
    let tree = handle.find_tree(id)?;
    let entries = tree.decode()?.entries.into_iter();
    Ok(entries
        .map(|entry| {
            (
                String::from_utf8_lossy(entry.filename).into(),
                TreeNode::new(entry.mode.kind(), entry.oid.into()),
            )
        })
        .collect())
}

impl Files for TreeFiles {
    fn list(&self, folder: &str) -> Result<Vec<FileEntry>> {
        let Some(TreeNode::Folder(top)) = self.find(folder)? else { return Ok(Vec::new()) };
        let mut entries = Vec::new();
        let mut unvisited = vec![(prefix(folder), top)];
        while let Some((prefix, id)) = unvisited.pop() {
            for (name, node) in self.folder(id)?.iter() {
                match *node {
                    TreeNode::Folder(id) => unvisited.push((format!("{prefix}{name}/"), id)),
                    TreeNode::Leaf(kind, _) => {
                        entries.push(FileEntry { path: [&prefix, &**name].concat(), kind })
                    }
                }
            }
        }
        entries.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(entries)
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        match self.find(path).ok()?? {
            TreeNode::Leaf(kind, _) => Some(kind),
            TreeNode::Folder(_) => None,
        }
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        let id = match self.find(path)? {
            Some(TreeNode::Leaf(FileKind::File, id)) => id,
            Some(TreeNode::Leaf(kind, _)) => return Err(not_a_file(path, Some(kind))),
            _ => return Err(not_a_file(path, None)),
        };
        let bytes = self.repository.blobs().read(id, limit).map_err(|problem| problem.in_file(path))?;
        lfs::resolve(&self.repository, path, bytes.ok_or_else(|| files::too_large(path, limit))?, limit)
    }

    fn pointer(&self, path: &str) -> Option<Pointer> {
        let TreeNode::Leaf(FileKind::File, id) = self.find(path).ok()?? else { return None };
        lfs::parse(&self.repository.blobs().read(id, lfs::MAX_POINTER_BYTES).ok()??)
    }

    fn object_id(&self, path: &str) -> Option<Vec<u8>> {
        match self.find(path).ok()?? {
            TreeNode::Leaf(FileKind::File, id) => Some(id.as_bytes().to_vec()),
            _ => None,
        }
    }
}

/// The tree of `folder` in a commit: empty if either is missing.
pub fn subtree<'a>(
    handle: &'a gix::Repository,
    commit: Option<ObjectId>,
    folder: &str,
) -> gix::Result<gix::Tree<'a>> {
    let Some(commit) = commit else { return Ok(handle.empty_tree()) };
    let root = handle.find_commit(commit)?.tree()?;
    if folder.is_empty() {
        return Ok(root);
    }
    match root.lookup_entry(folder.split('/'))? {
        Some(entry) if entry.mode().is_tree() => handle.find_tree(entry.object_id()),
        _ => Ok(handle.empty_tree()),
    }
}

/// What the paths below `folder` start with.
pub fn prefix(folder: &str) -> String {
    if folder.is_empty() { String::new() } else { format!("{folder}/") }
}

/// Why `path`, which holds something of this `kind`, cannot be read.
pub fn not_a_file(path: &str, kind: Option<FileKind>) -> Problem {
    match kind {
        Some(FileKind::Symlink) => {
            Problem::new("the path is or runs through a symbolic link, which is never followed")
                .in_file(path)
                .hint("put the real file or folder in the link's place")
        }
        Some(FileKind::Other) => Problem::new("this is a submodule, not a file").in_file(path),
        _ => files::missing(path),
    }
}
