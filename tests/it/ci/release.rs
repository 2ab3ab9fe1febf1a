//! A place to download slotpress from.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use sha2::{Digest, Sha256};
use slotpress::sandbox::Loopback;

/// Stands for a release binary, and is quicker to hash.
const BINARY: &str = concat!("#!/bin/sh\nexec '", env!("CARGO_BIN_EXE_slotpress"), "' \"$@\"\n");

pub struct Release {
    server: Loopback,
    downloads: Arc<AtomicUsize>,
}

impl Release {
    pub fn start() -> Self {
        let downloads = Arc::<AtomicUsize>::default();
        let counter = downloads.clone();
        let server = Loopback::start(move |_| {
            counter.fetch_add(1, Ordering::Relaxed);
            Some(http::Response::new(BINARY.as_bytes().to_vec().into()))
        });
        Self { server: server.unwrap(), downloads }
    }

    pub fn url(&self) -> String {
        format!("{}/slotpress", self.server.url())
    }

    pub fn source(&self) -> String {
        format!("{}#sha256={}", self.url(), hex::encode(Sha256::digest(BINARY)))
    }

    pub fn downloads(&self) -> usize {
        self.downloads.load(Ordering::Relaxed)
    }
}
