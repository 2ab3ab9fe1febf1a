//! A read-only view of a repository's files: a commit's tree, the work tree, or memory.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use crate::support::problem::{Problem, Result};

/// Left to itself, rayon makes tasks so large that one thread is still reading when the others are done.
pub const FILES_PER_TASK: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Symlink,
    /// A submodule.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEntry {
    pub path: String,
    pub kind: FileKind,
}

/// What git holds in place of a file that is in Git LFS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// Of the file's bytes, in hex.
    pub sha256: String,
    pub size: u64,
}

/// Paths start at the config's folder and use `/`. No method follows a symlink, at any level.
pub trait Files: Send + Sync {
    /// Everything but folders below `folder` (`""` is the top), sorted by path. Empty if it is missing.
    fn list(&self, folder: &str) -> Result<Vec<FileEntry>>;

    /// What is at `path`; `None` for a folder or nothing. A path through a symlink is a `Symlink`.
    fn kind(&self, path: &str) -> Option<FileKind>;

    /// Refuses a file of more than `limit` bytes without reading it whole.
    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>>;

    /// `Some` if the file is in Git LFS, so that reading it may take a download.
    fn pointer(&self, _path: &str) -> Option<Pointer> {
        None
    }

    /// Git's id of the file, if it is known without reading. Files with the same id have the same bytes.
    fn object_id(&self, _path: &str) -> Option<Vec<u8>> {
        None
    }
}

/// Text from a file as editors save it: UTF-8, or UTF-16 with a BOM, with any line ending.
pub fn read_text(files: &dyn Files, path: &str, limit: u64) -> Result<String> {
    decode_text(&files.read(path, limit)?).map_err(|problem| problem.in_file(path))
}

pub fn decode_text(bytes: &[u8]) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let has = |byte| memchr::memchr(byte, text.as_bytes()).is_some();
    if malformed || has(0) {
        return Err(Problem::new("the file is not UTF-8 text").hint("save it as UTF-8"));
    }
    Ok(if has(b'\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

/// Text in Unicode's composed form, which macOS does not keep in file names.
pub fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

/// Whether Windows reserves this lower-case name for a device, and so cannot check out a file with that name.
pub fn is_device(stem: &str) -> bool {
    const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];
    stem.len() <= 4 && DEVICES.contains(&stem.trim_end_matches(char::is_numeric))
}

pub fn too_large(path: &str, limit: u64) -> Problem {
    Problem::new(format!("the file is larger than the limit of {} MiB", limit >> 20)).in_file(path)
}

pub fn missing(path: &str) -> Problem {
    Problem::new("no such file").in_file(path)
}

/// Files that exist only in memory, by path: for tests, and for checking a file before it is written.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(pub BTreeMap<String, Vec<u8>>);

impl<P: Into<String>, B: Into<Vec<u8>>> FromIterator<(P, B)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        Self(files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect())
    }
}

impl Files for MemoryFiles {
    fn list(&self, folder: &str) -> Result<Vec<FileEntry>> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let below = self.0.keys().filter(|path| path.starts_with(&prefix));
        Ok(below.map(|path| FileEntry { path: path.clone(), kind: FileKind::File }).collect())
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.0.contains_key(path).then_some(FileKind::File)
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        match self.0.get(path) {
            Some(bytes) if bytes.len() as u64 > limit => Err(too_large(path, limit)),
            Some(bytes) => Ok(bytes.clone()),
            None => Err(missing(path)),
        }
    }
}
