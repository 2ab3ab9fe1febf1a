//! The work tree as it would be with some files added or replaced.

use std::collections::BTreeMap;

use crate::support::files::{FileEntry, FileKind, Files, too_large};
use crate::support::problem::Result;

pub struct Proposal<'a> {
    pub base: &'a dyn Files,
    /// By path.
    pub texts: BTreeMap<&'a str, &'a str>,
}

impl Files for Proposal<'_> {
    fn list(&self, folder: &str) -> Result<Vec<FileEntry>> {
        let is_below = |path: &&&str| std::path::Path::new(path).starts_with(folder);
        let added = self.texts.keys().filter(is_below).filter(|path| self.base.kind(path).is_none());
        let mut entries = self.base.list(folder)?;
        entries.extend(added.map(|path| FileEntry { path: path.to_string(), kind: FileKind::File }));
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(entries)
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.base.kind(path).or(self.texts.contains_key(path).then_some(FileKind::File))
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        match self.texts.get(path) {
            Some(text) if text.len() as u64 > limit => Err(too_large(path, limit)),
            Some(text) => Ok(text.as_bytes().to_vec()),
            None => self.base.read(path, limit),
        }
    }
}
