//! A ledger branch's records, laid over other files.

use std::sync::Arc;

use crate::support::files::{FileEntry, FileKind, Files};
use crate::support::problem::Result;

pub const LEDGER: &str = "ledger";

/// Shows `base` and the ledger of `records` as one tree. Where both have a record, the longer one wins.
pub struct Overlay {
    pub base: Arc<dyn Files>,
    /// The ledger branch's files, of which only `ledger/` is used.
    pub records: Arc<dyn Files>,
}

/// A record's length, for telling which of two versions is newer: records only grow. Carriage returns do not
/// count, since a checkout may add them.
pub fn length(record: &[u8]) -> usize {
    record.iter().filter(|&&byte| byte != b'\r').count()
}

fn in_ledger(path: &str) -> bool {
    path.split('/').next() == Some(LEDGER)
}

impl Overlay {
    fn record_kind(&self, path: &str) -> Option<FileKind> {
        in_ledger(path).then(|| self.records.kind(path)).flatten()
    }
}

impl Files for Overlay {
    fn list(&self, folder: &str) -> Result<Vec<FileEntry>> {
        let mut entries = match folder {
            "" => self.records.list(LEDGER)?,
            _ if in_ledger(folder) => self.records.list(folder)?,
            _ => Vec::new(),
        };
        entries.extend(self.base.list(folder)?);
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        entries.dedup_by(|one, other| one.path == other.path);
        Ok(entries)
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.record_kind(path).or_else(|| self.base.kind(path))
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        if self.record_kind(path).is_none() {
            return self.base.read(path, limit);
        }
        let record = self.records.read(path, limit)?;
        if self.base.kind(path) != Some(FileKind::File) {
            return Ok(record);
        }
        Ok(std::cmp::max_by_key(self.base.read(path, limit)?, record, |bytes| length(bytes)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::files::MemoryFiles;

    #[test]
    fn the_longer_record_wins_and_only_the_ledger_shows() {
        let base = [("a.md", "base"), ("ledger/crlf", "1\r\n2\r\n3\r\n"), ("ledger/long", "1\n2\n")];
        let records =
            [("a.md", "longer"), ("b.md", ""), ("ledger/crlf", "1\n2\n3\n4\n"), ("ledger/long", "1\n")];
        let files = Overlay {
            base: Arc::new(MemoryFiles::from_iter(base)),
            records: Arc::new(MemoryFiles::from_iter(records)),
        };
        let read = |entry: FileEntry| String::from_utf8(files.read(&entry.path, 99).unwrap()).unwrap();
        let texts: Vec<_> = files.list("").unwrap().into_iter().map(read).collect();
        assert_eq!(texts, ["base", "1\n2\n3\n4\n", "1\n2\n"]);
        assert_eq!(files.kind("b.md"), None);
    }
}
