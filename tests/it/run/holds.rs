//! Holds, and the decisions that end them.

use serde_json::json;
use slotpress::sandbox::{Fault, User, WriteKind};

use super::HELD;
use crate::support::{Scenario, on_both_sites, on_real_site};

on_both_sites!(
    absent_allows_one_more_create_and_the_straggler_is_a_stray,
    a_lost_ledger_is_held_and_adopted,
    a_trashed_post_is_not_brought_back_by_a_lost_ledger,
    a_slug_that_an_author_cannot_see_is_still_taken,
    a_live_post_is_never_given_a_taken_slug,
    what_the_site_strips_is_held_until_accepted,
);
on_real_site!(a_field_that_the_site_drops_is_reported);

fn absent_allows_one_more_create_and_the_straggler_is_a_stray(s: Scenario) {
    s.merge_tea();
    s.proxy.once(WriteKind::Create, Fault::Park);
    s.publish().exits(HELD);
    s.resolve(&["tea", "--absent"]);
    s.settle();
    s.publish().exits(0);
    s.proxy.deliver();
    s.ci(&["reconcile"]).exits(HELD).says(&format!("post.php?post={}", s.site.post("tea-2").id));
    s.assert_at_rest(0);
    s.resolve(&["tea", "--accept"]);
    s.ci(&["reconcile"]).exits(0);
    assert_eq!(s.site.states(), ["tea publish", "tea-2 draft"]);
}

fn lose_ledger(s: &Scenario) {
    s.pull();
    s.git(&s.writer, &["rm", "-r", "ledger"]);
    s.forget_markers();
    s.merge();
}

fn a_lost_ledger_is_held_and_adopted(s: Scenario) {
    let id = s.publish_tea().to_string();
    lose_ledger(&s);
    s.publish().exits(HELD).says(&format!("slotpress resolve tea --adopt {id}"));
    s.assert_at_rest(HELD);
    s.resolve(&["tea", "--adopt", &id]);
    s.publish().exits(0).says("1 published");
    assert_eq!(s.proxy.writes().len(), 2);
    s.edit("tea", "All on", "More on");
    s.merge_and_publish().exits(0);
    s.assert_tea_published_once();
}

fn a_trashed_post_is_not_brought_back_by_a_lost_ledger(s: Scenario) {
    s.site.editor().delete(&format!("/wp/v2/posts/{}", s.publish_tea())).is(200);
    lose_ledger(&s);
    s.publish().exits(HELD).says("tea__trashed");
    s.resolve(&["tea", "--accept"]);
    s.publish().exits(0);
    assert_eq!(s.site.states(), ["tea publish", "tea__trashed trash"]);
}

fn a_slug_that_an_author_cannot_see_is_still_taken(mut s: Scenario) {
    s.user = User::Author;
    let theirs =
        s.site.editor().create("posts", json!({"slug": "tea", "title": "Ours", "status": "draft"})).id();
    ["rice", "tea", "milk"].iter().for_each(|name| s.post(name, ""));
    s.merge_and_publish().exits(HELD).says("may not edit");
    assert_eq!(s.site.states(), ["milk publish", "rice publish", "tea draft"]);
    s.site.editor().update("posts", theirs, json!({"slug": "other"}));
    s.publish().exits(0).says("3 published");
}

fn a_live_post_is_never_given_a_taken_slug(s: Scenario) {
    s.publish_tea();
    s.site.editor().create("posts", json!({"slug": "chai", "title": "Chai", "status": "publish"}));
    s.edit("tea", "title:", "slug: chai\ntitle:");
    s.merge_and_publish().exits(HELD).says("`chai` is taken");
    s.edit("tea", "chai", "cha");
    s.merge_and_publish().exits(0);
    assert_eq!(s.site.states(), ["cha publish", "chai publish"]);
}

fn what_the_site_strips_is_held_until_accepted(mut s: Scenario) {
    s.user = User::Author;
    s.post_with("map", "", "<iframe src=\"https://example.com/map\"></iframe>\n\n```\n<main>\n```");
    s.merge_and_publish().exits(HELD).says("<iframe");
    assert_eq!(s.site.states(), ["map draft"]);
    s.assert_at_rest(HELD);
    s.resolve(&["map", "--accept"]);
    s.publish().exits(0);
    assert!(s.site.post("map").content.contains("&lt;main&gt;"));
    s.assert_at_rest(0);
    s.ci(&["reconcile"]).exits(0);
}

fn a_field_that_the_site_drops_is_reported(s: Scenario) {
    s.post("tea", "meta:\n  seo_title: Tea");
    s.merge_and_publish().exits(HELD).says("meta.seo_title: the site dropped it");
    let php = "<?php add_action('init', fn() => register_post_meta('', 'seo_title', ['show_in_rest' => true, 'single' => true]));";
    s.site.wordpress().install_plugin("seo", php);
    s.resolve(&["tea", "--retry"]);
    s.publish().exits(0);
    assert_eq!(s.stored("tea")["meta"]["seo_title"], "Tea");
}

#[test]
fn absent_does_nothing_before_settle() {
    let s = Scenario::new();
    s.configure("", "settle = \"10m\"");
    s.merge_tea();
    s.proxy.once(WriteKind::Create, Fault::Swallow);
    s.publish().exits(HELD);
    s.resolve(&["tea", "--absent"]);
    s.assert_at_rest(HELD);
}

#[test]
fn absent_answers_one_attempt_and_no_later_one() {
    let s = Scenario::new();
    s.merge_tea();
    s.proxy.set_rule(|call| call.has(WriteKind::Create).then_some(Fault::Swallow));
    s.publish().exits(HELD);
    s.resolve(&["tea", "--absent"]);
    for _ in 0..2 {
        s.settle();
        s.publish().exits(HELD);
        assert_eq!(s.count(WriteKind::Create), 2);
    }
}

#[test]
fn adopting_binds_the_id_only() {
    let s = Scenario::new();
    s.merge_tea();
    s.proxy.once(WriteKind::Create, Fault::Swallow);
    s.publish().exits(HELD);
    let theirs = json!({"slug": "tea", "title": "About tea", "content": "Mine.", "status": "draft"});
    let id = s.site.editor().create("posts", theirs).id().to_string();
    s.publish().exits(HELD).says("differs in content");
    s.resolve(&["tea", "--adopt", &id]);
    s.publish().exits(HELD).says("+ Mine.");
    assert_eq!(s.site.post("tea").content, "Mine.");
    s.resolve(&["tea", "--keep-git"]);
    s.publish().exits(0);
    s.assert_tea_published_once();
}

#[test]
fn an_id_to_adopt_must_exist_with_the_right_type_and_no_owner() {
    let s = Scenario::new();
    let owned = s.publish_tea().to_string();
    s.site.editor().create("posts", json!({"slug": "rice", "title": "Rice", "status": "draft"}));
    let page = s.site.editor().create("pages", json!({"title": "A page"})).id().to_string();
    s.post("rice", "");
    s.merge_and_publish().exits(HELD);
    s.pull();
    s.run(&["resolve", "rice", "--adopt", &owned, "--reason", "a slip"]).exits(1).says("belongs to `tea`");
    for id in [page.as_str(), "9999"] {
        s.resolve(&["rice", "--adopt", id]);
        s.publish().exits(HELD).says(&format!("post {id} was not adopted"));
        s.assert_at_rest(HELD);
    }
}

#[test]
fn a_persons_hold_is_not_an_alarm_and_only_release_ends_it() {
    let s = Scenario::new();
    s.merge_tea();
    s.write("notes.txt", "not for this commit");
    s.git(&s.writer, &["add", "notes.txt"]);
    s.run(&["hold", "content/tea.md", "--reason", "legal check"]).exits(0);
    assert_eq!(s.git(&s.writer, &["status", "--short"]), "A  notes.txt");
    s.merge_and_publish().exits(0).says("legal check");
    assert!(s.proxy.calls().is_empty());
    s.run(&["resolve", "tea", "--retry", "--reason", "impatient"]).exits(1).says("slotpress release tea");
    s.decide(&["release", "tea"]);
    s.run(&["release", "tea"]).exits(1).says("no person has placed a hold");
    s.publish().exits(0);
    s.assert_tea_published_once();
}

#[test]
fn adopting_takes_no_slot_from_its_owner() {
    let s = Scenario::new();
    s.post("tea", "slot: 2024-03-05 07:30");
    s.merge_and_publish().exits(0);
    let id = s.site.editor().create("posts", json!({"slug": "rice", "title": "Rice"})).id().to_string();
    s.post("rice", "slot: 2024-03-05 07:30");
    s.merge();
    s.resolve(&["rice", "--adopt", &id]);
    s.publish().exits(1).says("belongs to `tea`");
    assert_eq!(s.status_of("rice")["remote_id"], json!(null));
}
