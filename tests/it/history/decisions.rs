//! Which decisions count, and which come back.

use super::*;
use crate::support::on_both_sites;

on_both_sites!(an_approval_on_the_ledger_branch_never_counts, a_hold_outlives_a_force_push);

fn an_approval_on_the_ledger_branch_never_counts(s: Scenario) {
    s.configure(&format!("{LEDGER_BRANCH}\napprovals = 1"), "");
    s.post("tea", "");
    s.merge();
    let _ = s.ci(&["publish"]);
    git(&s, "pull --rebase && config user.email reviewer@example.com");
    s.run(&["approve", "tea"]).exits(0);
    git(&s, "switch records && cherry-pick main && push && switch main && reset --hard origin/main");
    let _ = s.ci(&["publish"]);
    s.run(&["status"]).says("approval");
    s.configure("approvals = 1", "");
    s.merge();
    s.ci(&["publish"]).says("restored 1 ledger file");
    assert_eq!((s.site.states(), ledger_on(&s, "main")), (vec!["tea draft".to_owned()], CREATE.to_owned()));
}

/// `tea` is a draft whose hold a run has seen. Then a force-push drops the hold and makes the post due.
fn lose_a_hold(s: &Scenario) {
    s.post("tea", "slot: 2041-03-05 07:30");
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.decide(&["hold", "tea", "--reason", "legal check"]);
    let _ = s.ci(&["publish"]);
    git(s, "reset --hard HEAD~");
    s.edit("tea", "2041", "2021");
    force_push(s);
}

fn assert_held_until_released(s: &Scenario) {
    s.ci(&["publish"]).says("legal check");
    assert_eq!(s.site.states(), ["tea draft"]);
    s.decide(&["release", "tea"]);
    s.ci(&["publish"]).exits(0);
    assert_eq!(s.site.states(), ["tea publish"]);
}

fn a_hold_outlives_a_force_push(s: Scenario) {
    lose_a_hold(&s);
    s.ci(&["publish"]).says("restored 1 ledger file");
    assert_held_until_released(&s);
}

#[test]
fn with_a_ledger_branch_the_marker_carries_a_lost_hold() {
    let s = Scenario::new();
    s.configure(LEDGER_BRANCH, "");
    lose_a_hold(&s);
    s.run(&["publish"]).says("it still counts");
    assert_eq!(ledger_on(&s, "main"), "");
    assert_held_until_released(&s);
}

#[test]
fn a_reverted_approval_stays_reverted() {
    let s = Scenario::new();
    s.configure("approvals = 1", "");
    s.post("tea", "slot: 2041-03-05 07:30");
    s.merge();
    git(&s, "config user.email reviewer@example.com");
    s.decide(&["approve", "tea"]);
    let approval = s.tip();
    s.ci(&["publish"]).exits(0);
    git(&s, &format!("pull --rebase && revert --no-edit {approval} && push"));
    let _ = s.ci(&["publish"]);
    assert_eq!(ledger_on(&s, "main"), CREATE);
}

#[test]
fn a_decision_comes_back_with_the_records_that_rest_on_it() {
    let s = Scenario::new();
    publish_tea(&s);
    let before = s.tip();
    s.decide(&["resolve", "tea", "--forget", "--reason", "start again"]);
    s.post("tea", "slug: chai");
    s.merge();
    s.ci(&["publish"]).exits(0);
    git(&s, &format!("reset {before} && clean --force -d ledger"));
    force_push(&s);
    s.ci(&["publish"]).exits(0).says("restored 3 ledger files").says("1 published");
    assert_eq!(s.site.states(), ["chai publish", "tea publish"]);
}

#[test]
fn an_imported_post_keeps_its_binding_for_as_long_as_its_file() {
    for (removed, comes_back) in [("ledger", true), ("ledger content", false)] {
        let s = Scenario::new();
        publish_tea(&s);
        git(&s, "pull --rebase && rm -r ledger");
        s.forget_markers();
        s.merge();
        s.decide(&["import", "--bind"]);
        s.ci(&["publish"]).exits(0);
        git(&s, &format!("pull --rebase && rm -r {removed}"));
        s.merge();
        s.ci(&["publish"]).exits(0);
        assert_eq!(ledger_on(&s, "main").contains("bind"), comes_back);
    }
}
