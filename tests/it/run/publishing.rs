//! The ordinary day: what is merged goes live once, at its slot.

use std::collections::BTreeSet;

use slotpress::sandbox::WriteKind;

use crate::support::{Scenario, in_seconds, on_both_sites};

on_both_sites!(
    only_due_posts_go_live_dated_at_their_slots,
    an_edit_and_its_revert_are_separate_intents,
    a_take_down_is_explicit,
    a_wave_takes_few_requests_and_commits,
);

fn only_due_posts_go_live_dated_at_their_slots(s: Scenario) {
    s.post("morning", "slot: 2024-03-05 07:30");
    s.post("summer", "date: 2019-07-01 09:00 Europe/Berlin");
    // In UTC, digits that the site's own clocks skip that night.
    s.post("skipped", "date: 2015-03-08T02:30:00Z");
    s.post("later", &format!("slot: {}", in_seconds(86_400)));
    s.post("unfinished", "draft: true");
    s.write("content/undated.md", "---\ntitle: Undated\n---\nSome day.\n");
    s.merge();
    s.start(s.command(&s.checkout(), &["publish"]).env("TZ", "Asia/Tokyo")).finish().exits(0);
    let states = [
        "later draft",
        "morning publish",
        "skipped publish",
        "summer publish",
        "undated draft",
        "unfinished draft",
    ];
    assert_eq!(s.site.states(), states);
    assert_eq!(s.site.post("morning").date_gmt, "2024-03-04 23:30:00");
    assert_eq!(s.site.post("summer").date_gmt, "2019-07-01 07:00:00");
    assert_eq!(s.site.post("skipped").date_gmt, "2015-03-08 02:30:00");
    let morning = s.status_of("morning");
    assert_eq!(
        (&morning["state"], &morning["remote_id"]),
        (&"published".into(), &s.site.post("morning").id.into())
    );
    s.ci(&["reconcile"]).exits(0);
}

fn an_edit_and_its_revert_are_separate_intents(s: Scenario) {
    s.publish_tea();
    for (old, new) in [("All on", "Less on"), ("Less on", "All on"), ("All on", "Less on")] {
        s.edit("tea", old, new);
        s.merge_and_publish().exits(0).says("updated");
        assert!(s.site.post("tea").content.contains(new));
    }
    s.assert_tea_published_once();
    assert_eq!(BTreeSet::from_iter(s.proxy.writes().into_iter().map(|write| write.key)).len(), 5);
}

fn a_take_down_is_explicit(s: Scenario) {
    s.post("tea", "slot: 2024-03-05 07:30");
    s.merge_and_publish().exits(0);
    s.edit("tea", "2024-03-05", "2099-03-05");
    s.merge_and_publish().exits(0).says("it is live and stays so");
    s.edit("tea", "slot: 2099-03-05 07:30", "");
    s.merge_and_publish().exits(0);
    s.decide(&["hold", "tea", "--reason", "a doubt"]);
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["tea publish"]);
    s.decide(&["release", "tea"]);
    s.edit("tea", "title:", "draft: true\ntitle:");
    s.merge_and_publish().exits(0).says("taken down");
    assert_eq!(s.site.states(), ["tea draft"]);
    s.assert_at_rest(0);
}

fn a_wave_takes_few_requests_and_commits(s: Scenario) {
    s.configure("", "settle = \"10m\"");
    (0..60).for_each(|number| s.post(&format!("p{number}"), ""));
    s.merge();
    let merged = s.tip();
    s.publish().exits(0).says("60 published");
    assert_eq!(s.git(&s.remote, &["rev-list", "--count", &format!("{merged}..main")]), "3");
    assert!(s.proxy.calls().len() <= 15, "{} requests", s.proxy.calls().len());
}

#[test]
fn with_nothing_to_do_there_is_no_request_and_no_commit() {
    let s = Scenario::new();
    s.publish_tea();
    s.edit("tea", "title:", "layout: wide\ntitle:");
    s.merge();
    let calls = s.proxy.calls().len();
    s.assert_at_rest(0);
    assert_eq!(s.proxy.calls().len(), calls);
}

#[test]
fn a_new_post_leaves_the_old_ones_unwritten() {
    let s = Scenario::new();
    s.publish_tea();
    s.post("rice", "");
    s.merge_and_publish().exits(0);
    assert_eq!((s.count(WriteKind::Create), s.count(WriteKind::Update)), (2, 2));
}

#[test]
fn a_slot_of_now_is_fixed_by_the_first_record() {
    let s = Scenario::new();
    s.post("tea", "slot: now");
    s.merge_and_publish().exits(0);
    let date = s.site.post("tea").date_gmt;
    std::thread::sleep(std::time::Duration::from_millis(1100));
    s.edit("tea", "All on", "More on");
    s.merge_and_publish().exits(0);
    assert_eq!((s.site.states(), s.site.post("tea").date_gmt), (vec!["tea publish".to_owned()], date));
}

#[test]
fn content_comes_from_the_remote_tip_and_local_work_is_left_alone() {
    let s = Scenario::new();
    s.merge_tea();
    let old_job = s.checkout();
    s.edit("tea", "All on", "Newer on");
    s.merge();
    s.post("unreviewed", "");
    s.commit();
    s.edit("tea", "Newer on", "Unsaved on");
    s.run(&["publish"]).exits(0);
    s.run_in(&old_job, &["publish"]).exits(0);
    s.assert_tea_published_once();
    assert!(
        s.site.post("tea").content.contains("Newer on") && s.read("content/tea.md").contains("Unsaved on")
    );
    assert!(!s.git(&s.remote, &["ls-tree", "-r", "main"]).contains("unreviewed"));
    assert_eq!(s.git(&old_job, &["rev-parse", "HEAD"]), s.tip());
}

#[test]
fn a_slot_has_one_owner_until_its_file_gives_it_up() {
    let s = Scenario::new();
    s.post("first", "slot: 2024-03-05 07:30");
    s.merge_and_publish().exits(0);
    s.post("second", "slot: 2024-03-04T23:30:00Z");
    s.post("one", "slot: 2024-04-01 07:30");
    s.post("other", "slot: 2024-04-01 07:30");
    s.merge_and_publish().exits(1).says("belongs to `first`").says("so both wait");
    assert_eq!(s.site.states(), ["first publish"]);
    s.edit("first", "07:30", "14:30");
    s.edit("other", "slot:", "date:");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["first publish", "one publish", "other publish", "second publish"]);
}

#[test]
fn an_idle_tip_is_believed_only_while_its_files_and_its_time_stand() {
    for ledger_branch in ["", "ledger_branch = \"records\""] {
        let s = Scenario::new();
        s.configure(ledger_branch, "");
        s.publish_tea();
        assert_eq!(s.publish().exits(0).stdout, "blog: nothing to do\n");
        s.pull();
        s.edit("tea", "All on", "Amended on");
        s.git(&s.writer, &["commit", "--all", "--amend", "--no-edit"]);
        s.git(&s.writer, &["push", "--force"]);
        s.publish().exits(0).says("updated");
        s.post("rice", &format!("slot: {}", in_seconds(4)));
        s.merge_and_publish().exits(0);
        s.settle();
        s.publish().exits(0);
        assert_eq!(s.site.states(), ["rice publish", "tea publish"]);
    }
}
