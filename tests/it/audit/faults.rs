//! What `audit` must find.

use super::{CREATE, PUBLISH, assert_sound, faults, git, publish, published, rewrite};
use crate::support::Scenario;

/// Commits a create in two steps, as a runner does.
fn forge(s: &Scenario, path: &str, text: &str) {
    s.write(path, text.split("[[attempt.outcome]]").next().unwrap());
    s.commit();
    s.write(path, text);
    s.commit();
}

/// The create record of `tea`, with each `(old, new)` replaced.
fn altered_create(s: &Scenario, changes: &[(&str, &str)]) -> String {
    let text = s.read(CREATE).replace("operation = \"", "operation = \"0");
    changes.iter().fold(text, |text, (old, new)| text.replace(old, new))
}

#[test]
fn a_removed_record_names_its_commit_and_the_way_back() {
    let s = published();
    git(&s, &format!("rm {PUBLISH}"));
    s.commit();
    let commit = git(&s, "rev-parse --short=8 HEAD");
    let audit = s.run(&["audit"]);
    audit.exits(1).says(&format!("commit {commit} by Writer <writer@example.com>")).says(PUBLISH);
    audit.says("the publish record of `tea` was removed");
    audit.says(&format!("git checkout '{commit}^' -- {PUBLISH}"));

    git(&s, &format!("checkout {commit}^ -- {PUBLISH}"));
    s.commit();
    assert_eq!(faults(&s), ["removed tea restored"]);
    s.run(&["audit", "--since", &commit]).exits(0);
}

#[test]
fn a_rewrite_is_one_fault_though_merged_and_reverted() {
    let s = published();
    git(&s, "switch -c topic");
    rewrite(&s, CREATE, "About tea", "About rice");
    s.commit();
    let commit = git(&s, "rev-parse --short=8 HEAD");
    git(&s, "switch main && merge --no-ff --no-edit topic");
    s.run(&["audit"]).exits(1).says(&commit).says("`about.title` is not as it was");
    git(&s, "revert --no-edit topic");
    assert_eq!(faults(&s), ["rewritten tea restored"]);
}

#[test]
fn a_removed_decision_is_a_fault() {
    let s = published();
    s.decide(&["hold", "tea", "--reason", "legal check"]);
    git(&s, "revert --no-edit HEAD");
    assert_eq!(faults(&s), ["removed tea"]);
}

#[test]
fn a_merge_that_drops_the_other_sides_records_is_a_fault() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.commit();
    git(&s, "pull --no-rebase --no-edit --strategy=ours");
    assert_eq!(faults(&s), ["removed tea"; 2]);
    s.run(&["audit"]).exits(1).says("^2' -- ledger/");
}

#[test]
fn squashed_history_has_outcomes_without_intents() {
    let s = published();
    git(&s, "reset --soft HEAD~3 && commit --message Squash && push --force");
    assert_eq!(faults(&s), ["no-intent tea"; 2]);
}

#[test]
fn a_second_id_is_a_fault() {
    let s = published();
    let create = altered_create(&s, &[("remote_id = ", "remote_id = 9")]);
    forge(&s, "ledger/blog/0001/tea.3.create.toml", &create);
    assert_eq!(faults(&s), ["two-ids tea"]);
    s.run(&["resolve", "tea", "--forget", "--reason", "neither is right"]).exits(0);
    assert_eq!(faults(&s), ["two-ids tea restored"]);
}

#[test]
fn a_shared_row_is_a_fault() {
    let s = published();
    let create = altered_create(&s, &[("tea", "rice"), ("2024-01-31", "2023-01-31")]);
    forge(&s, "ledger/blog/0001/rice.1.create.toml", &create);
    assert_eq!(faults(&s), ["shared-row rice"]);
}

#[test]
fn a_slot_taken_from_its_owner_is_a_fault() {
    let s = published();
    let create = altered_create(&s, &[("tea", "rice"), ("remote_id = ", "remote_id = 9")]);
    forge(&s, "ledger/blog/0001/rice.1.create.toml", &create);
    assert_eq!(faults(&s), ["shared-slot rice"]);
}

#[test]
fn the_ledger_branch_is_walked_too() {
    let s = Scenario::new();
    s.configure("ledger_branch = \"ledger\"", "");
    s.post("tea", "");
    s.merge();
    s.run(&["publish"]).exits(0);
    assert_sound(&s);
    git(&s, &format!("switch ledger && rm {PUBLISH} && commit --message Tidy && push && switch main"));
    assert_eq!(faults(&s), ["removed tea"]);
}

#[test]
fn a_shallow_clone_cannot_tell() {
    let s = Scenario::new();
    publish(&s);
    s.ci(&["audit"]).exits(1).says("cannot tell").says("git fetch --unshallow");
}
