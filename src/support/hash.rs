//! Content hashes, short enough to read in a diff.

use sha2::{Digest, Sha256};

/// The first 128 bits of SHA-256, in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    let hash = Sha256::digest(bytes);
    format!("{:032x}", u128::from_be_bytes(std::array::from_fn(|index| hash[index])))
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The [`digest`] of the bytes that have this [`sha256`].
pub fn shortened(sha256: &str) -> String {
    sha256.chars().take(32).collect()
}
