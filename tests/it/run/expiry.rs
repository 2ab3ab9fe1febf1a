//! `expires`: a take-down at a time.

use serde_json::json;
use slotpress::sandbox::WriteKind;

use super::HELD;
use crate::support::{Scenario, in_seconds, on_both_sites};

const PAST: &str = "expires: 2025-01-01";

on_both_sites!(a_post_comes_down_when_it_expires_and_keeps_its_date);

fn a_post_comes_down_when_it_expires_and_keeps_its_date(s: Scenario) {
    s.post("offer", "# end");
    s.post_with("news", "", "See [the offer](offer.md).");
    s.merge_and_publish().exits(0);
    s.by_hand("offer", json!({"content": "Theirs."}));
    let (date, end) = (s.stored("offer")["date_gmt"].clone(), in_seconds(6));
    s.edit("offer", "# end", &format!("expires: {end}"));
    s.merge();
    s.ci(&["publish", "--wait", "1m"]).exits(0).says("taken down");
    assert!(in_seconds(0) >= end);
    assert_eq!(s.site.states(), ["news publish", "offer draft"]);
    let offer = s.stored("offer");
    assert_eq!((&offer["date_gmt"], &offer["content"]["raw"]), (&date, &json!("Theirs.")));
    assert!(!s.stored("news")["content"]["raw"].as_str().unwrap().contains("href"));
    s.assert_at_rest(0);
}

#[test]
fn a_post_that_has_expired_is_never_published_until_that_is_put_off() {
    let s = Scenario::new();
    s.post("offer", "expiryDate: 2025-01-01\ntags: [sale]");
    s.merge_and_publish().exits(0);
    assert_eq!((s.site.states(), s.visible("tags")), (vec!["offer draft".to_owned()], json!([])));
    s.edit("offer", "2025", "2090");
    s.merge_and_publish().exits(0).says("1 published");
}

#[test]
fn an_expiry_needs_approval_and_a_later_edit_does_not_call_it_off() {
    let s = Scenario::new();
    s.post("offer", "# end");
    s.merge_and_publish().exits(0);
    s.configure("approvals = 1", "");
    s.edit("offer", "# end", PAST);
    s.merge_and_publish().exits(HELD).says("0 of 1 approval");
    s.git(&s.writer, &["config", "user.email", "reviewer@example.com"]);
    s.decide(&["approve", "offer"]);
    s.edit("offer", "All on", "More on");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["offer draft"]);
}

#[test]
fn an_expiry_that_cannot_be_meant_is_an_error() {
    for (key, cause) in [
        ("expires: 2001-01-01", "would never be live"),
        ("expires: soon", "soon"),
        ("expiry: 2090-01-01", "did you mean `expires`"),
    ] {
        let s = Scenario::new();
        s.post("offer", key);
        s.run(&["check"]).exits(1).says(cause);
    }
}

#[test]
fn a_post_that_expires_while_its_record_is_pushed_never_goes_live() {
    let s = Scenario::new();
    s.configure("", "settle = '10m'");
    let end = in_seconds(20);
    s.post("offer", &format!("expires: {end}"));
    s.merge();
    let waits = format!("until expr $(date -u +%FT%TZ) '>' {end} >/dev/null; do sleep 0.2; done");
    let is_publish = "git log -1 --format=%s $new | grep -q 'publish intended'";
    s.hook("pre-receive", &format!("read old new ref; if {is_publish}; then {waits}; fi"));
    s.publish().exits(0);
    assert!(s.git(&s.remote, &["log", "--format=%s", "main"]).contains("publish intended"));
    assert_eq!((s.count(WriteKind::Update), s.site.states()), (0, vec!["offer draft".to_owned()]));
}
