//! The limit on the text that one post's tags may make, with every step on the way counted.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::problem::{Problem, Result};

const MAX_BYTES: usize = 16 << 20;

/// Clones share one count.
#[derive(Clone, Default)]
pub struct Budget(Arc<AtomicUsize>);

impl Budget {
    pub fn spend(&self, bytes: usize) -> Result<()> {
        self.0.fetch_add(bytes.min(MAX_BYTES + 1), Ordering::Relaxed);
        if !self.is_spent() {
            return Ok(());
        }
        Err(Problem::new(format!("this post's tags make more than {} MiB of text", MAX_BYTES >> 20))
            .hint("split the post, or make its templates shorter"))
    }

    pub fn is_spent(&self) -> bool {
        self.0.load(Ordering::Relaxed) > MAX_BYTES
    }

    pub fn paid(&self, text: String) -> Result<String> {
        self.spend(text.len()).map(|()| text)
    }
}
