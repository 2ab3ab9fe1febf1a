//! A cache of the marks of recent bodies. A first publish marks each body four times: as sent, in two
//! replies and in the re-read. Looking one up by its hash is fifty times as quick as making its canonical form.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::support::hash::digest;

/// Several waves' worth.
const CAPACITY: usize = 2048;

/// By the digest of the HTML as it is spelled.
static RECENT: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// The remembered mark of this HTML, else what `mark` gives. `mark` must depend on nothing but `html`.
pub fn recall(html: &str, mark: impl FnOnce() -> String) -> String {
    let (key, recent) = (digest(html), || RECENT.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some(known) = recent().get(&key) {
        return known.clone();
    }
    let (mark, mut recent) = (mark(), recent());
    if recent.len() >= CAPACITY {
        recent.clear();
    }
    recent.insert(key, mark.clone());
    mark
}
