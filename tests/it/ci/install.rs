//! `install.sh`, with both kinds of source.

use std::process::Command;

use super::release::Release;
use crate::support::{Finished, Scenario};

fn install(s: &Scenario, source: &str) -> Finished {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/.github/slotpress/install.sh");
    let mut bash = Command::new("bash");
    bash.args([script, "into"]).arg(s.writer.with_file_name("cache")).env("SLOTPRESS_SOURCE", source);
    s.start(bash.env_remove("CARGO_TARGET_DIR")).finish()
}

#[test]
fn a_binary_is_downloaded_once_and_only_with_its_checksum() {
    let s = Scenario::new();
    let (release, binary) = (Release::start(), s.writer.with_file_name("cache/bin/slotpress"));
    install(&s, &format!("{}#sha256={}", release.url(), "0".repeat(64))).exits(1).says("SHA-256 is");
    assert!(!binary.exists());
    install(&s, &release.source()).exits(0).says(env!("CARGO_PKG_VERSION"));
    install(&s, &format!("{}\r\n", release.source())).exits(0);
    assert_eq!(release.downloads(), 2);

    std::fs::write(&binary, "#!/bin/sh\necho something else\n").unwrap();
    install(&s, &release.source()).exits(0).says(env!("CARGO_PKG_VERSION"));
    assert_eq!(release.downloads(), 3);
}

#[test]
fn a_repository_is_built_once_for_each_commit() {
    let s = Scenario::new();
    let package = "name = \"slotpress\"\nversion = \"0.0.0\"\n";
    s.write("Cargo.toml", format!("[package]\n{package}edition = \"2024\"\n"));
    s.write("Cargo.lock", format!("version = 4\n\n[[package]]\n{package}"));
    let release = |name: &str| {
        s.write("src/main.rs", format!("fn main() {{ println!(\"built from {name}\"); }}"));
        s.merge();
        s.git(&s.remote, &["-c", "user.name=W", "-c", "user.email=w@example.com", "tag", "-m", name, name]);
    };
    let url = format!("file://{}", s.remote.display());
    release("v1");
    release("v2");
    install(&s, &format!("{url}#v1")).exits(0).says("built from v1");
    assert_eq!(install(&s, &format!("{url}#v1")).exits(0).text(), "");
    install(&s, &url).exits(0).says("built from v2");
    assert_eq!(install(&s, &format!("{url}#{}", s.tip())).exits(0).text(), "");
    install(&s, &format!("{url}#v3")).exits(1).says("with that tag or branch");
}
