//! Content hashes, short enough to read in a diff.

use sha2::{Digest, Sha256};

/// The first 128 bits of SHA-256, in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(bytes)[..16])
}
