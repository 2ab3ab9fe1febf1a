//! Files in Git LFS. A pointer has its file's hash, so a file is downloaded only when its bytes are needed.

use std::time::Duration;

use super::Repository;
use crate::support::files::{self, Pointer};
use crate::support::hash::sha256;
use crate::support::problem::{Problem, Result};

/// The limit in the specification of Git LFS.
pub const MAX_POINTER_BYTES: u64 = 1024;
const TIME_LIMIT: Duration = Duration::from_secs(900);
/// Lifts the settings by which a clone leaves files as pointers.
const WHOLE_FILES: [&str; 3] = ["lfs.fetchinclude=", "lfs.fetchexclude=", "lfs.skipdownloaderrors=false"];

pub fn parse(bytes: &[u8]) -> Option<Pointer> {
    let rest = bytes.strip_prefix(b"version https://git-lfs.github.com/spec/v1")?;
    let text = str::from_utf8(rest).ok().filter(|_| bytes.len() as u64 <= MAX_POINTER_BYTES)?;
    // With any other key, an extension has changed the bytes, and the hash is not the file's.
    let ["oid", oid, "size", size] = Vec::from_iter(text.split_whitespace().take(5))[..] else { return None };
    let is_hash =
        |hash: &&str| hash.len() == 64 && hash.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
    Some(Pointer {
        sha256: oid.strip_prefix("sha256:").filter(is_hash)?.to_owned(),
        size: size.parse().ok()?,
    })
}

/// The bytes of the file at `path`, given what git has there.
pub fn resolve(repository: &Repository, path: &str, stored: Vec<u8>, limit: u64) -> Result<Vec<u8>> {
    let Some(Pointer { sha256: hash, size }) = parse(&stored) else { return Ok(stored) };
    if size > limit {
        return Err(files::too_large(path, limit));
    }
    let objects = repository.with_handle(|handle| handle.common_dir().join("lfs/objects"));
    let at_hand = std::fs::read(objects.join(&hash[..2]).join(&hash[2..4]).join(&hash));
    if let Some(bytes) = at_hand.ok().filter(|bytes| sha256(bytes) == hash) {
        return Ok(bytes);
    }
    let smudge = repository.git().settings(&WHOLE_FILES).networked(TIME_LIMIT).without("GIT_LFS_SKIP_SMUDGE");
    let output = smudge.args(["lfs", "smudge", "--", path]).input(stored).binary_output()?;
    if sha256(&output.stdout) == hash {
        return Ok(output.stdout);
    }
    let hint = match output.stderr.contains("not a git command") {
        true => "install git-lfs",
        false => "run `git lfs push --all origin` in a clone that has the file",
    };
    let why = output.stderr.lines().take(2).map(str::trim).collect::<Vec<_>>().join(" ");
    Err(Problem::of_one_post(format!("cannot get the file from Git LFS: {why}")).in_file(path).hint(hint))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_pointer_with_a_whole_hash_is_one() {
        let hash = "ab".repeat(32);
        let read =
            |keys: &str| parse(format!("version https://git-lfs.github.com/spec/v1\n{keys}").as_bytes());
        let pointer = Some(Pointer { sha256: hash.clone(), size: 7 });
        assert_eq!(read(&format!("oid sha256:{hash}\nsize 7\n")), pointer);
        assert_eq!(read(&format!("oid sha256:{hash}\r\nsize 7\r\n")), pointer);
        assert_eq!(read(&format!("ext-0-x sha256:{hash}\noid sha256:{hash}\nsize 7\n")), None);
        assert_eq!(read(&format!("oid sha256:../{}\nsize 7\n", &hash[3..])), None);
    }
}
