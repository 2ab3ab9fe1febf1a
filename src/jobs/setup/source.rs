//! Where CI jobs get slotpress: `GIT_URL#REF` or `URL#sha256=HEX`, as `install.sh` reads them.

use std::sync::LazyLock;

use regex::Regex;

use crate::support::problem::{Problem, Result};

const FORMS: &str = "write GIT_URL#TAG to build it, or URL#sha256=HEX to download a binary";

/// Validates a source, and gives it as it is to be committed. An error never quotes it, since it may hold a
/// secret.
pub fn source(text: &str) -> Result<String> {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        let address = r"(?:https://|ssh://|file://|http://(?:127\.0\.0\.1|localhost)[:/]|git@)[!-~&&[^#]]+";
        Regex::new(&format!(r"^{address}(?:#(?:sha256=[0-9a-f]{{64}}|\w[\w./+-]*))?$"))
            .expect("a valid pattern")
    });
    let text = text.trim();
    let text = match text.split_once("#sha256=") {
        Some((address, checksum)) => format!("{address}#sha256={}", checksum.to_ascii_lowercase()),
        None => text.to_owned(),
    };
    if !SHAPE.is_match(&text) {
        return Err(
            Problem::new("the source is not an address that a job can get slotpress from").hint(FORMS)
        );
    }
    let has_login =
        |url: url::Url| url.password().is_some() || url.scheme() != "ssh" && !url.username().is_empty();
    if text.parse().is_ok_and(has_login) {
        return Err(
            Problem::new("the source would put a login in git").hint("use an address that needs none")
        );
    }
    if text.contains("/releases/") && !text.contains("#sha256=") {
        return Err(Problem::new("a binary needs its checksum")
            .hint("add `#sha256=HEX`, from the release's SHA256SUMS"));
    }
    Ok(text)
}
