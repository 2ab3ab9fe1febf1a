//! A write whose outcome is unknown is settled by reading, and never sent again on a guess.

use serde_json::json;
use slotpress::sandbox::{Canned, Fault, WriteKind};

use super::HELD;
use crate::support::{Scenario, on_both_sites, on_real_site, png};

on_both_sites!(
    a_lost_reply_to_any_kind_of_write_is_recovered_in_the_same_run,
    identical_posts_are_told_apart,
    a_late_create_heals_its_hold,
    a_publish_that_never_arrived_waits_for_settle,
);
on_real_site!(an_error_raised_after_the_insert_makes_no_second_draft);

fn a_lost_reply_to_any_kind_of_write_is_recovered_in_the_same_run(s: Scenario) {
    s.write("content/cup.png", png(1));
    s.post_with("tea", "tags: [Salt & Oil]", "![A cup](cup.png)");
    s.proxy.set_rule(|call| {
        call.writes.iter().any(|it| it.kind != WriteKind::Other).then_some(Fault::DropReply)
    });
    s.merge_and_publish().exits(0);
    s.assert_tea_published_once();
    assert_eq!([WriteKind::Upload, WriteKind::Term, WriteKind::Update].map(|kind| s.count(kind)), [1, 1, 2]);
    s.ci(&["reconcile"]).exits(0);
}

fn identical_posts_are_told_apart(s: Scenario) {
    for name in ["tea", "tea-2"] {
        s.post_with(name, "title: Same\ndate: 2024-01-01", "The same words.");
    }
    s.proxy.once(WriteKind::Create, Fault::LoseReply);
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["tea publish", "tea-2 publish"]);
}

fn a_late_create_heals_its_hold(s: Scenario) {
    s.merge_tea();
    s.proxy.once(WriteKind::Create, Fault::Park);
    s.publish().exits(HELD);
    s.settle();
    s.post("rice", "");
    s.merge_and_publish().exits(HELD).says("slotpress resolve tea --absent");
    let tea = s.status_of("tea");
    assert_eq!((&tea["state"], &tea["remote_id"]), (&json!("held"), &json!(null)));
    assert_eq!(s.site.states(), ["rice publish"]);
    s.assert_at_rest(HELD);
    s.proxy.deliver();
    s.publish().exits(0);
    assert_eq!(
        (s.site.states().join(", "), s.count(WriteKind::Create)),
        ("rice publish, tea publish".into(), 2)
    );
}

fn a_publish_that_never_arrived_waits_for_settle(s: Scenario) {
    s.merge_tea();
    s.proxy.once(WriteKind::Update, Fault::Swallow);
    s.publish().exits(HELD);
    assert_eq!(s.count(WriteKind::Update), 1);
    s.settle();
    s.publish().exits(0);
    s.assert_tea_published_once();
    let publishes = s.proxy.writes_of(WriteKind::Update);
    assert_eq!(publishes[0].key, publishes[1].key);
}

fn an_error_raised_after_the_insert_makes_no_second_draft(s: Scenario) {
    let php = "<?php add_action('save_post_post', fn($id, $post, $update) => $update || wp_die('No.', '', 403), 10, 3);";
    s.site.wordpress().install_plugin("dies", php);
    s.merge_tea();
    s.publish().exits(0);
    s.assert_tea_published_once();
}

#[test]
fn a_look_up_that_fails_or_is_anonymous_proves_nothing() {
    for blindness in [Fault::Reply(Canned::html(500)), Fault::StripAuthorization] {
        let s = Scenario::new();
        s.merge_tea();
        let has_written = std::sync::atomic::AtomicBool::new(false);
        s.proxy.set_rule(move |call| {
            let is_blind =
                has_written.fetch_or(call.has(WriteKind::Create), std::sync::atomic::Ordering::SeqCst);
            if call.has(WriteKind::Create) {
                Some(Fault::LoseReply)
            } else {
                is_blind.then(|| blindness.clone())
            }
        });
        s.publish().exits(HELD);
        s.publish().exits(1);
        s.proxy.heal();
        s.publish().exits(0);
        s.assert_tea_published_once();
    }
}

#[test]
fn a_post_taken_down_after_an_unanswered_publish_stays_down() {
    let s = Scenario::new();
    s.merge_tea();
    let sent = s.catch(WriteKind::Update, Fault::DelayReply(std::time::Duration::from_secs(3)));
    let runner = s.start(&mut s.command(&s.checkout(), &["publish"]));
    sent();
    runner.signal("KILL");
    s.proxy.heal();
    s.settle();
    s.site.editor().update("posts", s.site.post("tea").id, json!({"status": "draft"}));
    s.publish().exits(HELD).says("someone may have undone");
    assert_eq!(s.site.states(), ["tea draft"]);
    s.resolve(&["tea", "--keep-git"]);
    s.publish().exits(0);
    s.assert_tea_published_once();
}

#[test]
fn a_changed_file_supersedes_a_lapsed_update() {
    let s = Scenario::new();
    s.publish_tea();
    s.edit("tea", "All on", "Second on");
    s.proxy.once(WriteKind::Update, Fault::Swallow);
    s.merge_and_publish().exits(HELD);
    s.edit("tea", "Second on", "Third on");
    s.merge();
    s.settle();
    s.publish().exits(0);
    assert!(s.site.post("tea").content.contains("Third on"));
    let updates = s.proxy.writes_of(WriteKind::Update);
    assert_ne!(updates[1].key, updates[2].key);
}

#[test]
fn a_take_down_is_not_forgotten_because_the_lost_publishs_tags_stayed() {
    let s = Scenario::new();
    s.post("tea", "tags: [green]");
    s.proxy.once(WriteKind::Update, Fault::Park);
    s.merge_and_publish().exits(HELD);
    s.proxy.deliver();
    s.site.editor().update("posts", s.site.post("tea").id, json!({"status": "draft"}));
    s.settle();
    for _ in 0..2 {
        s.publish().exits(HELD);
    }
    assert_eq!(s.site.states(), ["tea draft"]);
}
