//! A ledger branch's records, laid over other files.

use std::sync::Arc;

use super::Change;
use crate::model::ledger::file::Name;
use crate::model::ledger::restore::keeps_facts;
use crate::support::files::{FileEntry, FileKind, Files, MemoryFiles, Pointer};
use crate::support::problem::Result;

pub const LEDGER: &str = "ledger";

/// Shows `base` and the ledger of `records` as one tree.
pub struct Overlay {
    base: Arc<dyn Files>,
    /// Only `ledger/` is used of these.
    records: Arc<dyn Files>,
    source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// Nobody reviews a ledger branch, so its decisions do not show.
    LedgerBranch,
    PublishingBranch,
    /// Files that are being put back, which replace whatever `base` has.
    Marker,
}

/// Whether `one` is a later version of the record `other`: records only grow. Carriage returns do not count,
/// since a checkout may add them.
fn is_later(one: &[u8], other: &[u8]) -> bool {
    let length = |record: &[u8]| record.iter().filter(|&&byte| byte != b'\r').count();
    length(one) > length(other)
        && keeps_facts(&String::from_utf8_lossy(other), &String::from_utf8_lossy(one)) != Some(false)
}

pub fn in_ledger(path: &str) -> bool {
    path.split('/').next() == Some(LEDGER)
}

pub fn is_decision(path: &str) -> bool {
    Name::of(path).is_some_and(|name| name.is_decision())
}

impl Overlay {
    /// With a ledger branch's records. Where both have a record, the later version wins.
    pub fn of_records(base: Arc<dyn Files>, records: Arc<dyn Files>) -> Self {
        Self { base, records, source: Source::LedgerBranch }
    }

    /// The same for a publishing branch, whose decisions count too.
    pub fn of_ledger(base: Arc<dyn Files>, records: Arc<dyn Files>) -> Self {
        Self { base, records, source: Source::PublishingBranch }
    }

    /// `base` as it will be once `lost` is restored.
    pub fn restoring(base: Arc<dyn Files>, lost: &[Change]) -> Arc<dyn Files> {
        if lost.is_empty() {
            return base;
        }
        let records =
            MemoryFiles::from_iter(lost.iter().map(|file| (file.path.as_str(), file.text.as_str())));
        Arc::new(Self { base, records: Arc::new(records), source: Source::Marker })
    }

    fn shows(&self, path: &str) -> bool {
        in_ledger(path) && !(self.source == Source::LedgerBranch && is_decision(path))
    }

    fn record_kind(&self, path: &str) -> Option<FileKind> {
        self.shows(path).then(|| self.records.kind(path)).flatten()
    }
}

impl Files for Overlay {
    fn list(&self, folder: &str) -> Result<Vec<FileEntry>> {
        let mut entries = match folder {
            "" => self.records.list(LEDGER)?,
            _ if in_ledger(folder) => self.records.list(folder)?,
            _ => Vec::new(),
        };
        entries.retain(|entry| self.shows(&entry.path));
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
        if self.source == Source::Marker || self.base.kind(path) != Some(FileKind::File) {
            return Ok(record);
        }
        Ok(self.base.read(path, limit).ok().filter(|own| is_later(own, &record)).unwrap_or(record))
    }

    fn pointer(&self, path: &str) -> Option<Pointer> {
        self.base.pointer(path)
    }

    fn object_id(&self, path: &str) -> Option<Vec<u8>> {
        if self.record_kind(path).is_none() {
            return self.base.object_id(path);
        }
        let id = self.records.object_id(path)?;
        (self.base.kind(path).is_none() || self.base.object_id(path)? == id).then_some(id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longer_record_wins_and_only_the_ledger_shows() {
        let base = [("a.md", "base"), ("ledger/crlf", "1\r\n2\r\n3\r\n"), ("ledger/long", "1\n2\n")];
        let records =
            [("a.md", "longer"), ("b.md", ""), ("ledger/crlf", "1\n2\n3\n4\n"), ("ledger/long", "1\n")];
        let files = Overlay::of_records(
            Arc::new(MemoryFiles::from_iter(base)),
            Arc::new(MemoryFiles::from_iter(records)),
        );
        let read = |entry: FileEntry| String::from_utf8(files.read(&entry.path, 99).unwrap()).unwrap();
        let texts: Vec<_> = files.list("").unwrap().into_iter().map(read).collect();
        assert_eq!(texts, ["base", "1\n2\n3\n4\n", "1\n2\n"]);
        assert_eq!(files.kind("b.md"), None);
    }
}
