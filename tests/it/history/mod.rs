//! Runs on branches that are force-pushed, reverted, deleted and busy.

mod busy;
mod decisions;
mod restoring;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::Scenario;

const LEDGER_BRANCH: &str = "ledger_branch = \"records\"";
const CREATE: &str = "ledger/blog/0001/tea.1.create.toml";

/// Runs git commands, parted by `&&`, in the writer's clone.
#[track_caller]
fn git(s: &Scenario, commands: &str) -> String {
    let run = |command: &str| s.git(&s.writer, &Vec::from_iter(command.split_whitespace()));
    commands.split("&&").map(run).collect()
}

/// `tea` goes live. The writer's clone does not hear of its records.
fn publish_tea(s: &Scenario) {
    s.post("tea", "");
    s.merge();
    s.ci(&["publish"]).exits(0);
}

fn force_push(s: &Scenario) {
    s.commit();
    git(s, "push --force");
}

fn ledger_on(s: &Scenario, branch: &str) -> String {
    s.git(&s.remote, &["ls-tree", "-r", "--name-only", branch, "ledger"])
}

fn script(path: &std::path::Path, text: &str) {
    fs::write(path, format!("#!/bin/sh\n{text}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}
