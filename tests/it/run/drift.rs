//! A person's work in WordPress is not overwritten, and what they took down stays down.

use serde_json::json;

use super::HELD;
use crate::support::{Scenario, in_seconds, on_both_sites};

on_both_sites!(
    every_managed_field_is_watched_and_its_drift_ends_with_the_cause,
    keep_git_covers_only_the_drift_that_was_recorded,
    a_trashed_post_stays_so_until_git_is_chosen,
    a_deleted_post_comes_back_only_when_forgotten,
    a_draft_changed_after_review_is_not_published,
    an_accepted_change_that_is_undone_does_not_hide_gits,
    keep_git_does_not_take_down_a_status_that_was_chosen_later,
    drift_in_the_date_of_a_post_without_one_is_recorded_once,
);

fn every_managed_field_is_watched_and_its_drift_ends_with_the_cause(s: Scenario) {
    s.post("tea", "slot: 2024-03-05T07:30:00Z\ntags: [green]");
    s.merge_and_publish().exits(0);
    let (editor, ours) = (s.site.editor(), s.stored("tea"));
    let (id, black) = (s.site.post("tea").id, editor.create("tags", json!({"name": "black"})).id());
    for (field, theirs, shown) in [
        ("title", json!("Theirs"), "+ Theirs"),
        ("content", json!("<p>Their words.</p>"), "Their words."),
        ("slug", json!("chai"), "+ chai"),
        ("date_gmt", json!("2020-01-01T00:00:00"), "+ 2020-01-01"),
        ("status", json!("draft"), "+ draft"),
        ("tags", json!([black]), "+ black"),
    ] {
        editor.update("posts", id, json!({field: theirs}));
        s.ci(&["reconcile"]).exits(HELD).says(shown);
        s.assert_at_rest(0);
        editor.update("posts", id, json!({field: ours[field].get("raw").unwrap_or(&ours[field])}));
        s.ci(&["reconcile"]).exits(0);
    }
    editor.update("posts", id, json!({"comment_status": "closed"}));
    s.ci(&["reconcile"]).exits(0);
}

fn keep_git_covers_only_the_drift_that_was_recorded(s: Scenario) {
    let id = s.publish_tea();
    s.site.editor().update("posts", id, json!({"content": "A first fix."}));
    s.edit("tea", "All on", "More on");
    s.merge_and_publish().exits(HELD).says("slotpress resolve tea --keep-git");
    s.resolve(&["tea", "--keep-git"]);
    s.site.editor().update("posts", id, json!({"content": "A second fix."}));
    s.publish().exits(HELD).says("A second fix.");
    assert_eq!(s.site.post("tea").content, "A second fix.");
    s.resolve(&["tea", "--keep-git"]);
    s.publish().exits(0);
    assert!(s.site.post("tea").content.contains("More on"));
}

fn a_trashed_post_stays_so_until_git_is_chosen(s: Scenario) {
    s.site.editor().delete(&format!("/wp/v2/posts/{}", s.publish_tea())).is(200);
    s.edit("tea", "All on", "More on");
    s.merge_and_publish().exits(HELD).says("+ trash");
    assert_eq!(s.site.states(), ["tea__trashed trash"]);
    s.resolve(&["tea", "--keep-git"]);
    s.publish().exits(0);
    s.assert_tea_published_once();
}

fn a_deleted_post_comes_back_only_when_forgotten(s: Scenario) {
    s.site.editor().delete(&format!("/wp/v2/posts/{}?force=true", s.publish_tea())).is(200);
    s.ci(&["reconcile"]).exits(HELD).says("slotpress resolve tea --forget");
    s.assert_at_rest(HELD);
    s.resolve(&["tea", "--forget"]);
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["tea publish"]);
}

fn a_draft_changed_after_review_is_not_published(s: Scenario) {
    let slot = in_seconds(86_400);
    s.post("tea", &format!("slot: {slot}"));
    s.merge_and_publish().exits(0);
    s.site.editor().update("posts", s.site.post("tea").id, json!({"content": "Nobody reviewed this."}));
    s.edit("tea", &slot, "2024-01-01 07:30");
    s.merge_and_publish().exits(HELD);
    assert_eq!(s.site.states(), ["tea draft"]);
}

#[test]
fn copying_the_editors_change_into_the_file_ends_the_hold_without_a_write() {
    let s = Scenario::new();
    s.site.editor().update("posts", s.publish_tea(), json!({"title": "On tea"}));
    s.ci(&["reconcile"]).exits(HELD);
    s.edit("tea", "About tea", "On tea");
    s.merge_and_publish().exits(0);
    assert_eq!(s.proxy.writes().len(), 2);
}

#[test]
fn an_accepted_change_outlives_other_edits_and_holds_when_its_field_changes() {
    let s = Scenario::new();
    s.site.editor().update("posts", s.publish_tea(), json!({"title": "Theirs"}));
    s.ci(&["reconcile"]).exits(HELD);
    s.resolve(&["tea", "--accept"]);
    s.edit("tea", "All on", "More on");
    s.merge_and_publish().exits(0);
    s.ci(&["reconcile"]).exits(0);
    s.edit("tea", "About tea", "Ours");
    s.merge_and_publish().exits(HELD);
    assert_eq!(s.site.post("tea").title, "Theirs");
}

#[test]
fn an_editors_excerpt_is_not_lost_when_the_file_gains_one() {
    let s = Scenario::new();
    s.site.editor().update("posts", s.publish_tea(), json!({"excerpt": "Theirs."}));
    s.edit("tea", "title:", "excerpt: Ours.\ntitle:");
    s.merge_and_publish().exits(HELD).says("+ Theirs.");
}

#[test]
fn the_words_of_a_post_made_private_stay_out_of_git() {
    let s = Scenario::new();
    s.site.editor().update("posts", s.publish_tea(), json!({"password": "sesame", "content": "Top secret."}));
    s.ci(&["reconcile"]).exits(HELD).says("not shown");
    let history = s.git(&s.remote, &["log", "--patch"]);
    assert!(!history.contains("Top secret") && !history.contains("sesame"));
}

fn keep_git_does_not_take_down_a_status_that_was_chosen_later(s: Scenario) {
    s.post("tea", "slot: 2041-03-05 07:30\nexpires: 2042-03-05 07:30");
    s.merge_and_publish().exits(0);
    s.by_hand("tea", json!({"status": "publish", "date_gmt": "2021-01-01T00:00:00"}));
    s.ci(&["reconcile"]).exits(HELD);
    s.resolve(&["tea", "--keep-git"]);
    s.by_hand("tea", json!({"status": "private"}));
    s.publish().exits(HELD);
    assert_eq!(s.site.states(), ["tea private"]);
}

fn drift_in_the_date_of_a_post_without_one_is_recorded_once(s: Scenario) {
    s.post("tea", "slot: 2041-03-05 07:30");
    s.merge_and_publish().exits(0);
    s.by_hand("tea", json!({"date_gmt": "2040-01-01T00:00:00"}));
    s.ci(&["reconcile"]).exits(HELD);
    s.edit("tea", "2041-03-05 07:30", "now");
    s.merge_and_publish().exits(HELD);
    std::thread::sleep(std::time::Duration::from_secs(1));
    s.assert_at_rest(HELD);
}

fn an_accepted_change_that_is_undone_does_not_hide_gits(s: Scenario) {
    s.publish_tea();
    s.by_hand("tea", json!({"title": "Theirs"}));
    s.edit("tea", "About tea", "Ours");
    s.merge_and_publish().exits(HELD);
    s.resolve(&["tea", "--accept"]);
    s.ci(&["reconcile"]).exits(0);
    s.by_hand("tea", json!({"title": "About tea"}));
    s.ci(&["reconcile"]).exits(HELD).says("title");
    s.resolve(&["tea", "--keep-git"]);
    s.publish().exits(0);
    assert_eq!(s.site.post("tea").title, "Ours");
}
