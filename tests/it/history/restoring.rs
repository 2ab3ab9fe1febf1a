//! Records that the branch loses come back.

use serde_json::json;

use super::*;
use crate::support::{Site, on_both_sites};

on_both_sites!(a_force_push_makes_no_second_copy, a_revert_brings_back_no_post_that_was_taken_down);

fn by_hand(s: &Scenario, fields: serde_json::Value) {
    s.site.editor().post(&format!("/wp/v2/posts/{}", s.site.post("tea").id), fields);
}

fn a_force_push_makes_no_second_copy(s: Scenario) {
    publish_tea(&s);
    by_hand(&s, json!({ "slug": "green-tea" }));
    force_push(&s);
    s.run(&["audit"]).exits(1).says("lost from the remote's branch").says(CREATE);
    s.run(&["status"]).exits(0).says("has lost 2 ledger files").says("1 published");

    s.ci(&["publish"]).exits(0).says("restored 2 ledger files");
    assert_eq!((s.site.states(), s.proxy.writes().len()), (vec!["green-tea publish".to_owned()], 2));
    s.pull();
    s.run(&["audit"]).exits(0).says("restored 2 ledger files").says("no faults");
    assert!(!s.run(&["status"]).text().contains("lost"));
}

fn a_revert_brings_back_no_post_that_was_taken_down(s: Scenario) {
    s.post("tea", "slot: 2041-03-05 07:30");
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.edit("tea", "2041", "2021");
    s.merge();
    let merged = s.tip();
    s.ci(&["publish"]).exits(0);
    by_hand(&s, json!({ "status": "draft" }));
    git(&s, &format!("pull --rebase && revert --no-edit {merged}..HEAD && push"));
    s.run(&["audit"]).exits(1);

    s.ci(&["publish"]).says("restored 1 ledger file");
    assert_eq!(s.site.states(), ["tea draft"]);
    s.pull();
    s.run(&["audit"]).exits(0);
}

#[test]
fn a_branch_rewound_to_an_idle_commit_is_not_believed() {
    let s = Scenario::new();
    publish_tea(&s);
    let idle = s.tip();
    s.post("rice", "");
    s.merge();
    s.ci(&["publish"]).exits(0);
    git(&s, &format!("push --force origin {idle}:main"));
    s.ci(&["publish"]).says("restored 2 ledger files");
    assert!(ledger_on(&s, "main").contains("rice.2.publish"));
}

#[test]
fn a_rewritten_record_is_put_right() {
    for setting in ["", LEDGER_BRANCH] {
        let s = Scenario::new();
        s.configure(setting, "");
        publish_tea(&s);
        let branch = if setting.is_empty() { "main" } else { "records" };
        git(&s, &format!("pull --rebase && switch {branch}"));
        let sound = s.read(CREATE);
        s.write(CREATE, sound.replace("remote_id = ", "remote_id = 999"));
        s.merge();
        s.ci(&["publish"]).exits(0).says("restored 1 ledger file");
        s.pull();
        assert_eq!(s.read(CREATE), sound);
    }
}

#[test]
fn records_follow_a_ledger_branch_that_is_deleted_renamed_or_given_up() {
    let s = Scenario::new();
    s.configure(LEDGER_BRANCH, "");
    publish_tea(&s);
    git(&s, "push origin :records");
    s.ci(&["status"]).exits(0).says("has lost").says("1 published");
    for (setting, branch) in [(LEDGER_BRANCH, "records"), ("ledger_branch = \"bot\"", "bot"), ("", "main")] {
        s.configure(setting, "");
        s.merge();
        s.ci(&["publish"]).exits(0).says("restored 2 ledger files");
        assert!(ledger_on(&s, branch).contains(CREATE));
        assert!(!s.ci(&["publish"]).exits(0).text().contains("restored"));
    }
    assert_eq!(s.proxy.writes().len(), 2);
}

#[test]
fn a_rewound_ledger_branch_gets_every_sites_records_back_from_one_run() {
    let (s, stage) = (Scenario::new(), Site::stand_in());
    s.configure(LEDGER_BRANCH, &format!("[sites.stage]\nurl = \"{}\"", stage.url()));
    publish_tea(&s);
    let whole = s.git(&s.remote, &["rev-parse", "records^{tree}"]);
    s.git(&s.remote, &["branch", "--force", "records", "records~4"]);
    s.ci(&["publish", "--site", "blog"]).exits(0).says("restored 3 ledger files");
    assert_eq!(s.git(&s.remote, &["rev-parse", "records^{tree}"]), whole);
}

#[test]
fn each_site_gets_its_own_records_back_on_its_own_branch() {
    let (s, stage) = (Scenario::new(), Site::stand_in());
    s.configure("", &format!("[sites.stage]\nurl = \"{}\"\nbranch = \"staging\"", stage.url()));
    s.post("tea", "");
    s.merge();
    git(&s, "push origin main:staging");
    s.ci(&["publish"]).exits(0);
    git(&s, "push --force origin main main:staging");
    s.ci(&["publish"]).exits(0);
    assert_eq!(ledger_on(&s, "main").replace("/blog/", "/stage/"), ledger_on(&s, "staging"));
    assert_eq!(ledger_on(&s, "main").lines().count(), 2);
}

#[test]
fn runners_that_restore_at_once_write_nothing_twice() {
    let s = Scenario::new();
    publish_tea(&s);
    force_push(&s);
    let folders = [s.checkout(), s.checkout(), s.checkout()];
    for runner in folders.map(|folder| s.start(&mut s.command(&folder, &["publish"]))) {
        runner.finish().exits(0);
    }
    assert_eq!(s.git(&s.remote, &["log", "--oneline", "--grep=restore", "main"]).lines().count(), 1);
    assert_eq!(s.proxy.writes().len(), 2);
}

#[test]
fn a_ledger_without_a_marker_gets_one_from_a_run_with_nothing_to_write() {
    let s = Scenario::new();
    publish_tea(&s);
    s.forget_markers();
    let tip = s.tip();
    s.ci(&["publish"]).exits(0);
    assert_eq!(s.tip(), tip);
    git(&s, "pull --rebase && rm -r ledger");
    s.merge();
    s.ci(&["publish"]).exits(0).says("restored 2 ledger files");
}

#[test]
fn starting_afresh_takes_the_marker_too() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    s.run(&["publish"]).exits(0);
    git(
        &s,
        "rm -r ledger && commit --message Afresh && push --atomic origin HEAD :refs/slotpress/sites/blog",
    );
    assert!(!s.run(&["status"]).text().contains("lost"));
    s.ci(&["publish"]).exits(3).says("--adopt");
}

#[test]
fn a_clone_without_a_remote_keeps_its_own_marker() {
    let s = Scenario::new();
    s.configure("remote = \"none\"", "");
    s.post("tea", "");
    s.merge();
    // The rig looks for each write's record in its remote, so that becomes this clone.
    fs::remove_dir_all(&s.remote).unwrap();
    std::os::unix::fs::symlink(s.writer.join(".git"), &s.remote).unwrap();
    s.run(&["publish"]).exits(0);
    git(&s, "reset --hard origin/main");
    s.run(&["status"]).exits(0).says("has lost");
    s.run(&["publish"]).exits(0).says("restored 2 ledger files");
    assert!(s.read(CREATE).contains("confirmed"));
}

#[test]
fn a_host_that_takes_no_marker_still_takes_records() {
    for (key, value) in [("receive.hideRefs", "refs/slotpress"), ("receive.advertiseAtomic", "false")] {
        let s = Scenario::new();
        s.git(&s.remote, &["config", key, value]);
        s.post("tea", "");
        s.merge();
        s.ci(&["publish"]).exits(0).says("not their marker");
        assert_eq!(s.site.states(), ["tea publish"]);
        let (job, log) = (s.checkout(), s.remote.join("pushed"));
        s.git(&job, &["config", "remote.origin.receivepack", &format!("touch {}; :", log.display())]);
        s.run_in(&job, &["publish"]).exits(0).says("nothing to do");
        assert!(!log.exists(), "an idle run tried to push");
    }
}

#[test]
fn markers_cost_a_shallow_clone_no_round_trip() {
    let s = Scenario::new();
    publish_tea(&s);
    s.edit("tea", "All on", "More on");
    s.merge();
    let (job, log) = (s.checkout(), s.remote.join("calls"));
    for service in ["upload", "receive"] {
        let logged = format!("echo {service} >> {}; git {service}-pack", log.display());
        s.git(&job, &["config", &format!("remote.origin.{service}pack"), &logged]);
    }
    s.run_in(&job, &["publish"]).exits(0).says("updated");
    s.run_in(&job, &["publish"]).exits(0).says("nothing to do");
    assert_eq!(fs::read_to_string(log).unwrap(), "upload\nreceive\nreceive\nupload\n");
}
