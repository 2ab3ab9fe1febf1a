//! What `audit` must let pass.

use slotpress::sandbox::{Fault, WriteKind};

use super::{CREATE, assert_sound, git, leaving_the_ledger_branch, publish, published, with_staging};
use crate::support::{Scenario, Site};

#[test]
fn lost_replies_and_decisions() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    s.proxy.once(WriteKind::Create, Fault::Swallow);
    s.ci(&["publish"]).exits(3);
    s.decide(&["resolve", "tea", "--absent", "--reason", "not in the log"]);
    s.settle();
    s.proxy.once(WriteKind::Create, Fault::LoseReply);
    publish(&s);
    assert_sound(&s);
}

#[test]
fn a_forgotten_post_gets_a_new_id_and_its_row_a_new_post() {
    let s = published();
    let row = s.site.post("tea").id.to_string();
    s.decide(&["resolve", "tea", "--forget", "--reason", "start again"]);
    s.post("tea", "slug: green-tea");
    s.post_with("old", "slug: tea\ntitle: About tea\ndate: 2024-02-01 07:30", "All on tea.");
    s.merge();
    s.ci(&["publish"]).exits(3);
    s.decide(&["resolve", "old", "--adopt", &row, "--reason", "the same post"]);
    publish(&s);
    s.run(&["log", "old"]).exits(0).says("verified");
    assert_sound(&s);
}

#[test]
fn a_slot_that_its_owners_file_gave_up() {
    let s = published();
    git(&s, "rm content/tea.md");
    s.post("rice", "slot: 2024-02-01 07:30");
    publish(&s);
    assert_eq!(s.site.states(), ["rice publish", "tea publish"]);
    assert_sound(&s);
}

#[test]
fn a_pull_that_merges_and_a_checkout_with_other_line_ends() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.commit();
    git(&s, "pull --no-rebase --no-edit && push");
    s.write(CREATE, s.read(CREATE).replace('\n', "\r\n"));
    s.commit();
    assert_sound(&s);
}

#[test]
fn what_a_pull_request_took_back_before_its_merge() {
    let s = published();
    git(&s, "switch -c topic");
    s.run(&["hold", "tea", "--reason", "the wrong post"]).exits(0);
    git(
        &s,
        &format!("revert --no-edit HEAD && rm {CREATE} && commit --message Oops && revert --no-edit HEAD"),
    );
    git(&s, "switch main && merge --no-ff --no-edit topic");
    assert_sound(&s);
}

#[test]
fn staging_merged_or_squashed_into_main() {
    let stage = Site::stand_in();
    let s = with_staging(&stage);
    git(&s, "switch -c merged main && merge --no-ff --no-edit staging");
    assert_sound(&s);
    git(&s, "switch main && branch -D merged && merge --squash staging && commit --message Squash");
    assert_eq!(s.run(&["audit"]).exits(0).stdout, "1 ledger commit checked, no faults\n");
    git(&s, "branch -D staging && push --force origin main main:staging");
    s.run(&["audit"]).exits(0).says("cannot tell whether intents came first in 2 records");
}

#[test]
fn a_ledger_branch_switched_off_deleted_and_started_again() {
    let s = leaving_the_ledger_branch();
    s.merge();
    git(&s, "push origin :ledger");
    assert_sound(&s);
    s.configure("ledger_branch = \"records\"", "");
    s.edit("tea", "All on", "More on");
    s.merge();
    s.run(&["publish"]).exits(0);
    assert_sound(&s);
}

#[test]
fn a_row_changes_hands_on_a_ledger_branch() {
    let s = Scenario::new();
    s.configure("ledger_branch = \"ledger\"", "");
    s.post("tea", "date: 2024-02-01");
    s.merge();
    s.run(&["publish"]).exits(0);
    git(&s, "branch stale");
    let row = s.site.post("tea").id.to_string();
    s.decide(&["resolve", "tea", "--forget", "--reason", "start again"]);
    s.post("tea", "slug: green-tea");
    s.post_with("old", "slug: tea\ntitle: About tea\ndate: 2024-02-01", "All on tea.");
    s.merge();
    s.decide(&["resolve", "old", "--adopt", &row, "--reason", "the same post"]);
    s.run(&["publish"]).exits(0);

    git(&s, "switch stale");
    assert_sound(&s);
    git(&s, "switch main && checkout origin/ledger -- ledger");
    s.configure("", "");
    s.commit();
    assert_sound(&s);
}
