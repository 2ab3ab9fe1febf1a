//! Writes that the site did not accept: the budget, back-off, splitting and outages.

use http::header::RETRY_AFTER;
use slotpress::sandbox::{Canned, Fault, User, WriteKind};

use super::HELD;
use crate::support::{Scenario, on_both_sites};

on_both_sites!(a_rejected_write_fails_its_post_until_it_is_retried);

fn a_rejected_write_fails_its_post_until_it_is_retried(mut s: Scenario) {
    s.user = User::Author;
    s.post("tea", "categories: [Drinks]");
    s.post("milk", "categories: [Drinks]");
    s.post("rice", "");
    s.merge_and_publish().exits(1).says("rest_cannot_create").says("slotpress resolve tea --retry");
    assert_eq!(s.site.states(), ["rice publish"]);
    assert_eq!(s.status_of("tea")["state"], "failed");
    s.assert_at_rest(1);
    s.site.editor().create("categories", serde_json::json!({"name": "Drinks"}));
    s.resolve(&["tea", "--retry"]);
    s.publish().exits(0).says("3 published");
}

#[test]
fn the_budget_is_attempts_per_run_and_three_times_that_in_all() {
    let s = Scenario::new();
    s.configure("", "attempts = 2");
    s.merge_tea();
    s.proxy.set_rule(|call| call.has(WriteKind::Create).then(|| Fault::Reply(Canned::html(429))));
    for sent in [2, 4, 6, 6] {
        s.publish().exits(HELD);
        assert_eq!(s.count(WriteKind::Create), sent);
    }
    assert_eq!(s.status_of("tea")["stop"]["reason"], "budget");
    s.proxy.heal();
    s.resolve(&["tea", "--retry"]);
    s.publish().exits(0);
    let creates = s.proxy.writes_of(WriteKind::Create);
    assert!(creates.iter().all(|create| create.key == creates[0].key));
}

#[test]
fn a_long_retry_after_binds_later_runs_too() {
    let s = Scenario::new();
    s.merge_tea();
    s.proxy.once(WriteKind::Create, Fault::Reply(Canned::html(429).header(RETRY_AFTER, 900.into())));
    s.publish().exits(HELD).says("asked for no writes before");
    s.assert_at_rest(HELD);
}

#[test]
fn a_post_that_breaks_its_batch_is_not_batched_again() {
    let s = Scenario::new();
    ["milk", "rice", "tea"].iter().for_each(|name| s.post(name, ""));
    let is_blocked =
        |call: &slotpress::sandbox::Call| call.writes.iter().any(|write| write.body["slug"] == "rice");
    s.proxy.set_rule(move |call| is_blocked(call).then(|| Fault::Reply(Canned::html(403))));
    s.merge_and_publish().exits(HELD);
    s.resolve(&["milk", "rice", "tea", "--absent"]);
    s.settle();
    s.publish().exits(HELD);
    assert_eq!(s.site.states(), ["milk publish", "tea publish"]);
}

#[test]
fn a_batch_that_is_too_large_is_split() {
    let s = Scenario::new();
    (0..25).for_each(|number| s.post(&format!("p{number}"), ""));
    s.proxy.set_rule(|call| (call.writes.len() > 2).then(|| Fault::Reply(Canned::html(413))));
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.posts().len(), 25);
}

#[test]
fn an_outage_leaves_few_posts_in_doubt_and_one_command_ends_them_all() {
    let s = Scenario::new();
    (0..20).for_each(|number| s.post(&format!("p{number}"), ""));
    s.merge();
    let is_blocked = |route: &str| route.starts_with("/batch").then(|| Fault::Reply(Canned::html(403)));
    s.proxy.set_rule(move |call| {
        is_blocked(&call.route).or(call.has(WriteKind::Create).then_some(Fault::Swallow))
    });
    s.ci(&["publish", "--agent", "night shift"]).exits(HELD).says("16 new");
    assert_eq!(s.count(WriteKind::Create), 4);
    s.proxy.heal();
    s.resolve(&["--run", "night shift", "--absent"]);
    s.settle();
    s.publish().exits(0).says("20 published");
    assert_eq!(s.site.posts().len(), 20);
}

#[test]
fn a_rejected_upload_is_not_sent_again_until_a_person_says_so() {
    let s = Scenario::new();
    (1..=2).for_each(|number| s.write(&format!("content/{number}.png"), crate::support::png(number)));
    s.post_with("tea", "", "![One](1.png) ![Two](2.png)");
    s.proxy.once(WriteKind::Upload, Fault::Reply(Canned::error(500, "rest_upload_sideload_error")));
    s.merge_and_publish().exits(1).says("rest_upload_sideload_error");
    assert_eq!((s.site.media().len(), s.count(WriteKind::Upload)), (1, 2));
    s.decide(&["resolve", "tea", "--retry", "--reason", "mended"]);
    s.publish().exits(0);
    assert_eq!((s.site.media().len(), s.count(WriteKind::Upload)), (2, 3));
}
