//! What `check --base` lets a pull request do to the ledger.

use super::{CREATE, PUBLISH, git, leaving_the_ledger_branch, published, rewrite, with_staging};
use crate::support::{Scenario, Site};

const CHECK: &[&str] = &["check", "--base", "origin/main"];

#[test]
fn removing_editing_and_forging_are_refused_committed_or_not() {
    let s = published();
    git(&s, "switch -c topic");
    s.write("ledger/blog/0001/rice.1.create.toml", s.read(CREATE).replace("tea", "rice"));
    git(&s, &format!("rm {PUBLISH}"));
    rewrite(&s, CREATE, "About tea", "About coffee");
    for _ in ["uncommitted", "committed"] {
        let check = s.run(CHECK);
        check.exits(1).says("the create record of `rice` was not written by a run");
        check.says("the publish record of `tea` was removed").says("`about.title` is not as it was");
        s.commit();
    }
}

#[test]
fn a_record_may_neither_gain_facts_by_hand_nor_go_back_to_its_intent() {
    let s = published();
    s.write(CREATE, format!("difference = \"none\"\n{}", s.read(CREATE)));
    s.run(CHECK).exits(1).says("has gained facts that no run recorded");
    git(&s, &format!("checkout HEAD~2 -- {CREATE}"));
    s.run(CHECK).exits(1).says("was rewritten");
}

#[test]
fn a_decision_may_be_added_but_not_changed_or_removed() {
    let s = published();
    s.run(&["hold", "tea", "--reason", "legal check"]).exits(0);
    s.write(CREATE, s.read(CREATE).replace('\n', "\r\n"));
    s.run(CHECK).exits(0);
    git(&s, "push");
    let hold = git(&s, "ls-files ledger/blog/decisions");
    rewrite(&s, &hold, "legal check", "typo");
    s.run(CHECK).exits(1).says("the hold decision on `tea` was rewritten");
    git(&s, &format!("rm --force {hold}"));
    s.run(CHECK).exits(1).says("slotpress release");
}

#[test]
fn runs_since_the_branch_began_are_not_its_doing() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    s.ci(&["publish"]).exits(0);
    git(&s, "switch -c topic && fetch");
    s.run(CHECK).exits(0);
    git(&s, "checkout origin/main -- ledger");
    s.run(CHECK).exits(0);
}

#[test]
fn damage_may_be_undone_but_not_done_again() {
    let s = published();
    git(&s, &format!("rm {PUBLISH}"));
    rewrite(&s, CREATE, "About tea", "About coffee");
    s.merge();
    git(&s, "revert --no-edit HEAD");
    s.run(CHECK).exits(0);
    git(&s, &format!("push && checkout HEAD^ -- {CREATE}"));
    s.run(CHECK).exits(1).says("was rewritten");
}

#[test]
fn a_staging_branch_vouches_for_its_own_sites_records_only() {
    let stage = Site::stand_in();
    let s = with_staging(&stage);
    s.run(CHECK).exits(0);
    s.write(CREATE, s.read(&CREATE.replace("blog", "stage")));
    s.configure("branch = \"staging\"", "");
    s.merge();
    s.run(CHECK).exits(1).says(CREATE).says("1 error");
}

#[test]
fn records_may_come_over_from_a_ledger_branch() {
    let s = leaving_the_ledger_branch();
    s.run(CHECK).exits(0);
    // The same, once the setting and the branch are gone and only the marker is left.
    git(&s, "commit --message Switch slotpress.toml && push && push origin :ledger");
    s.run(CHECK).exits(0);
}
