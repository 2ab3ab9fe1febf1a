//! Being on time: `--wait`, `max_late`, and WordPress's own scheduler.

use std::sync::{Arc, Mutex};

use chrono::{DateTime, Utc};
use serde_json::json;
use slotpress::sandbox::{Canned, Fault, WriteKind};

use super::HELD;
use crate::support::{Scenario, in_seconds, on_both_sites, on_real_site};

const BY_WORDPRESS: &str = "release = \"wordpress\"";

on_both_sites!(
    a_scheduled_post_follows_its_slot_its_holds_and_its_file,
    a_post_that_is_near_is_not_handed_over
);
on_real_site!(a_missed_schedule_is_repaired_and_a_kept_one_confirmed);

#[test]
fn wait_never_publishes_before_the_slot() {
    let s = Scenario::new();
    s.configure("", "settle = \"10m\"");
    let slot = in_seconds(6);
    s.post("tea", &format!("slot: {slot}\ntags: [green]"));
    s.post("later", &format!("slot: {}", in_seconds(3600)));
    s.merge();
    let public_writes = Arc::new(Mutex::new(Vec::new()));
    let times = public_writes.clone();
    s.proxy.set_rule(move |call| {
        if call.has(WriteKind::Term) || call.writes.iter().any(|write| write.body["status"] == "publish") {
            times.lock().unwrap().push(Utc::now());
        }
        None
    });
    s.ci(&["publish", "--wait", "10m"]).exits(0);
    assert_eq!(s.site.states(), ["later draft", "tea publish"]);
    let (times, slot) = (public_writes.lock().unwrap(), slot.parse::<DateTime<Utc>>().unwrap());
    assert!(times.len() == 2 && times.iter().all(|&time| time >= slot), "{times:?} against {slot}");
}

#[test]
fn a_hold_merged_during_the_wait_counts() {
    let s = Scenario::new();
    s.post("tea", &format!("slot: {}", in_seconds(15)));
    s.merge_and_publish().exits(0);
    let runner = s.start(&mut s.command(&s.checkout(), &["publish", "--wait", "10m"]));
    s.decide(&["hold", "tea", "--reason", "wrong figure"]);
    runner.finish().exits(0).says("wrong figure");
    assert_eq!(s.site.states(), ["tea draft"]);
}

#[test]
fn a_slot_missed_by_more_than_max_late_is_held() {
    let s = Scenario::new();
    s.configure("max_late = \"1h\"", "");
    s.post("recent", &format!("slot: {}", in_seconds(-600)));
    s.post("archive", "date: 2019-04-02");
    s.merge_tea();
    s.publish().exits(HELD).says("max_late");
    assert_eq!(s.site.states(), ["archive publish", "recent publish", "tea draft"]);
    s.resolve(&["tea", "--retry"]);
    s.publish().exits(0).says("3 published");
}

fn a_scheduled_post_follows_its_slot_its_holds_and_its_file(s: Scenario) {
    s.configure("", BY_WORDPRESS);
    s.post("tea", "slot: 2090-03-05T07:30:00Z");
    s.merge_and_publish().exits(0).says("scheduled");
    s.edit("tea", "03-05", "03-06");
    s.merge_and_publish().exits(0);
    let tea = s.site.post("tea");
    assert_eq!((tea.status.as_str(), tea.date_gmt.as_str()), ("future", "2090-03-06 07:30:00"));
    s.decide(&["hold", "tea", "--reason", "a doubt"]);
    s.publish().exits(0).says("unscheduled");
    s.assert_at_rest(0);
    s.decide(&["release", "tea"]);
    s.publish().exits(0).says("1 scheduled");
    s.site.editor().update("posts", tea.id, json!({"title": "Unreviewed"}));
    s.ci(&["reconcile"]).exits(HELD);
    s.publish().exits(HELD);
    assert_eq!(
        (s.site.states(), s.site.post("tea").title),
        (vec!["tea draft".to_owned()], "Unreviewed".to_owned())
    );
    s.resolve(&["tea", "--keep-git"]);
    s.publish().exits(0).says("1 scheduled");
    s.git(&s.writer, &["rm", "content/tea.md"]);
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["tea draft"]);
}

fn a_post_that_is_near_is_not_handed_over(s: Scenario) {
    s.configure("", BY_WORDPRESS);
    s.post("near", &format!("slot: {}", in_seconds(110)));
    s.post("moved", "slot: 2090-03-05T07:30:00Z");
    s.merge_and_publish().exits(0);
    s.edit("moved", "2090-03-05T07:30:00Z", &in_seconds(55));
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["moved draft", "near draft"]);
}

fn a_missed_schedule_is_repaired_and_a_kept_one_confirmed(s: Scenario) {
    s.configure("", BY_WORDPRESS);
    s.post("kept", "slot: 2090-03-05T07:30:00Z");
    s.post("missed", "slot: 2090-03-05T14:30:00Z");
    s.merge_and_publish().exits(0).says("2 scheduled");
    // The years pass, for the site, the files and the records alike.
    s.site.wordpress().sql(
        "UPDATE wp_posts SET post_date = post_date - INTERVAL 70 YEAR, post_date_gmt = post_date_gmt - INTERVAL 70 YEAR,
         post_status = IF(post_name = 'kept', 'publish', post_status)",
    );
    s.pull();
    for path in s.git(&s.writer, &["ls-files", "content", "ledger"]).lines() {
        s.write(path, s.read(path).replace("2090-", "2020-"));
    }
    s.forget_markers();
    let writes = s.proxy.writes().len();
    s.merge_and_publish().exits(0).says("2 published");
    assert_eq!(s.site.states(), ["kept publish", "missed publish"]);
    assert_eq!(s.proxy.writes().len(), writes + 1);
}

#[test]
fn an_outage_that_ends_before_the_slot_does_not_end_the_wait() {
    let s = Scenario::new();
    s.post("tea", &format!("slot: {}", in_seconds(12)));
    s.merge();
    let began = std::sync::OnceLock::new();
    s.proxy.set_rule(move |_| {
        let is_down = began.get_or_init(std::time::Instant::now).elapsed().as_secs() < 2;
        is_down.then(|| Fault::Reply(Canned::html(500)))
    });
    s.ci(&["publish", "--wait", "10m"]).exits(0).says("will try again");
    s.assert_tea_published_once();
}

#[test]
fn a_removed_post_that_cannot_be_unscheduled_is_an_error() {
    let s = Scenario::new();
    s.configure("", BY_WORDPRESS);
    s.post("tea", "slot: 2090-03-05T07:30:00Z");
    s.merge_and_publish().exits(0);
    s.git(&s.writer, &["rm", "content/tea.md"]);
    s.proxy.once(WriteKind::Update, Fault::Reply(Canned::error(403, "rest_cannot_edit")));
    s.merge_and_publish().exits(1).says("rejected its unschedule");
    s.resolve(&["tea", "--retry"]);
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["tea draft"]);
}

#[test]
fn a_hold_unschedules_a_post_whose_new_term_is_unproved() {
    let s = Scenario::new();
    s.configure("", BY_WORDPRESS);
    s.post("tea", "slot: 2090-03-05T07:30:00Z\n# terms");
    s.merge_and_publish().exits(0);
    s.edit("tea", "# terms", "tags: [green]");
    s.proxy.once(WriteKind::Term, Fault::Swallow);
    let _ = s.merge_and_publish();
    s.decide(&["hold", "tea", "--reason", "a doubt"]);
    let _ = s.publish();
    assert_eq!((s.count(WriteKind::Term), s.site.states()), (1, vec!["tea draft".to_owned()]));
}
