//! A command that is killed while it commits, and then run again.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{assert_at_rest, editor_replaces, existing, files, head, publish};
use crate::support::{Scenario, on_both_sites};

on_both_sites!(a_killed_import_is_finished_by_the_next, a_killed_pull_is_finished_and_a_later_edit_is_kept);

/// Runs a command in the writer's clone, and has this hook of git kill it.
fn kill_in(s: &Scenario, hook: &str, args: &[&str]) {
    let (hook, id) = (s.writer.join(".git/hooks").join(hook), s.writer.join(".git/victim"));
    let script =
        "#!/bin/sh\nuntil [ -s .git/victim ]; do sleep 0.05; done\nkill -9 $(cat .git/victim)\nexit 1\n";
    fs::create_dir_all(hook.parent().unwrap()).unwrap();
    fs::write(&hook, script).unwrap();
    fs::set_permissions(&hook, fs::Permissions::from_mode(0o755)).unwrap();
    let running = s.start(&mut s.command(&s.writer, args));
    fs::write(&id, running.id().to_string()).unwrap();
    assert_eq!(running.finish().code, None);
    [hook, id].iter().for_each(|file| fs::remove_file(file).unwrap());
}

fn changes(s: &Scenario) -> String {
    s.git(&s.writer, &["status", "--porcelain"]).trim().to_owned()
}

fn a_killed_import_is_finished_by_the_next(s: Scenario) {
    s.merge();
    ["milk", "soup", "tea"].iter().for_each(|slug| _ = existing(&s, "posts", slug, json!({})));
    kill_in(&s, "pre-commit", &["import"]);
    // As an earlier kill would have left them.
    fs::remove_file(s.writer.join("content/2020/tea.md")).unwrap();
    s.write("content/2020/soup.md", "");
    s.run(&["import"]).exits(0).says("Import 3 posts");
    assert_eq!(changes(&s), "");
    assert_eq!(files(&s), ["2020/milk.md", "2020/soup.md", "2020/tea.md"]);
    s.git(&s.writer, &["push"]);
    assert_at_rest(&s);
}

fn a_killed_pull_is_finished_and_a_later_edit_is_kept(s: Scenario) {
    s.post("tea", "");
    publish(&s);
    editor_replaces(&s, "tea", "All", "More");
    kill_in(&s, "pre-commit", &["pull", "tea"]);
    s.edit("tea", "on tea", "on my tea");
    s.run(&["hold", "tea", "--reason", "later"]).exits(0).says("Pull tea").says("Hold tea");
    assert_eq!(changes(&s), "M content/tea.md");
    assert!(s.git(&s.writer, &["show", "HEAD:content/tea.md"]).contains("More on tea"));
    assert!(s.read("content/tea.md").contains("More on my tea"));
}

#[test]
fn a_killed_decision_is_made_once() {
    for hook in ["pre-commit", "post-commit"] {
        let s = Scenario::new();
        s.post("tea", "");
        s.merge();
        let before = head(&s);
        for args in [&["hold", "tea", "--reason", "legal"][..], &["release", "tea"]] {
            kill_in(&s, hook, args);
            s.run(args).exits(0).says("Committed");
            assert_eq!(changes(&s), "");
        }
        assert_eq!(s.git(&s.writer, &["rev-parse", "HEAD~2"]), before);
    }
}

#[test]
fn what_a_person_cleared_away_is_not_committed() {
    let s = Scenario::new();
    s.post("milk", "");
    s.merge();
    existing(&s, "posts", "tea", json!({}));
    kill_in(&s, "pre-commit", &["import"]);
    s.git(&s.writer, &["clean", "-fd"]);
    s.run(&["hold", "milk", "--reason", "legal"]).exits(0);
    assert_eq!(files(&s), ["milk.md"]);
}

#[test]
fn bindings_that_are_in_no_commit_are_committed() {
    let s = Scenario::new();
    s.merge();
    existing(&s, "posts", "tea", json!({}));
    s.run(&["import"]).exits(0);
    s.git(&s.writer, &["reset", "HEAD~"]);
    s.edit("2020/tea", "All", "More");
    s.run(&["import"]).exits(1).says("this binding is not committed");
    s.edit("2020/tea", "More", "All");
    s.run(&["import"]).exits(0).says("Committed");
    assert_eq!(changes(&s), "");
}
