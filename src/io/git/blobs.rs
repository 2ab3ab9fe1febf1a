//! Reads files' bytes from git without leaving its packs in memory.
//!
//! gix maps a pack for as long as its store lives, and every page that was read counts as resident. So each
//! reader has a store of its own, which is dropped after a few megabytes.

use std::sync::{Arc, Mutex, PoisonError};

use gix::ObjectId;
use gix::objs::{Find, FindHeader};
use gix::odb::pack::cache::lru::MemoryCappedHashmap;
use gix::odb::{HandleArc, Store};

use crate::support::problem::{Context, Problem, Result};

const BYTES_PER_READER: usize = 4 << 20;
const FAILED: &str = "cannot read the file from git";

/// A pool of readers, so that threads can read files side by side.
pub struct Blobs {
    store: Arc<Store>,
    idle: Mutex<Vec<BlobReader>>,
}

struct BlobReader {
    objects: HandleArc,
    bytes_read: usize,
}

impl Blobs {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, idle: Mutex::default() }
    }

    /// The bytes of a blob; `None` if it is longer than `limit`.
    pub fn read(&self, id: ObjectId, limit: u64) -> Result<Option<Vec<u8>>> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().pop();
        let mut reader = kept.map_or_else(|| BlobReader::new(&self.store), Ok)?;
        let bytes = reader.read(id, limit);
        if reader.bytes_read < BYTES_PER_READER {
            idle().push(reader);
        }
        bytes
    }
}

impl BlobReader {
    fn new(like: &Store) -> Result<Self> {
        let objects = Arc::new(Store::try_from(like).context(FAILED)?).to_cache_arc();
        // Records are much alike, so a packed ledger is long chains of deltas.
        let objects = objects.with_pack_cache(|| Box::new(MemoryCappedHashmap::new(BYTES_PER_READER)));
        Ok(Self { objects, bytes_read: 0 })
    }

    fn read(&mut self, id: ObjectId, limit: u64) -> Result<Option<Vec<u8>>> {
        let missing = || Problem::new(format!("{FAILED}: object {id} is missing"));
        if self.objects.try_header(&id).context(FAILED)?.ok_or_else(missing)?.size > limit {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        let length = self.objects.try_find(&id, &mut bytes).context(FAILED)?.ok_or_else(missing)?.data.len();
        bytes.truncate(length);
        self.bytes_read += length;
        Ok(Some(bytes))
    }
}
