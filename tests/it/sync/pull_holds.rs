//! The holds that `pull` ends, and the states that it brings back.

use serde_json::json;
use slotpress::sandbox::{Fault, User, WriteKind};

use super::{assert_at_rest, editor_sets, existing, publish, token};
use crate::support::{Scenario, in_seconds, on_both_sites};

on_both_sites!(
    what_was_taken_down_stays_down,
    a_status_that_an_editor_gave_comes_back,
    an_altered_write_is_taken_as_stored
);

fn what_was_taken_down_stays_down(s: Scenario) {
    s.post("down", "slot: now");
    s.post("binned", "");
    publish(&s);
    editor_sets(&s, "down", json!({"status": "draft"}));
    s.site.editor().delete(&format!("/wp/v2/posts/{}", s.site.post("binned").id)).is(200);
    let before = s.read("content/binned.md");
    s.ci(&["reconcile"]).exits(3);
    s.decide(&["pull", "--all"]);
    assert_eq!(s.read("content/binned.md"), before.replace("\n---", "\ndraft: true\n---"));
    assert_at_rest(&s);

    ["down", "binned"].iter().for_each(|name| s.edit(name, "All", "More"));
    publish(&s);
    assert_eq!(s.site.states(), ["binned__trashed trash", "down draft"]);
    ["down", "binned"].iter().for_each(|name| s.edit(name, "draft: true\n", ""));
    publish(&s);
    assert_eq!(s.site.states(), ["binned publish", "down publish"]);
}

fn a_status_that_an_editor_gave_comes_back(s: Scenario) {
    s.post("hidden", "");
    s.post("early", &format!("slot: {}", in_seconds(86_400)));
    s.post("scheduled", "draft: true");
    publish(&s);
    editor_sets(&s, "hidden", json!({"status": "private"}));
    editor_sets(&s, "early", json!({"status": "publish", "date_gmt": "2024-05-01T00:00:00"}));
    editor_sets(&s, "scheduled", json!({"status": "future", "date_gmt": in_seconds(9000)}));
    s.decide(&["pull", "hidden", "early", "scheduled"]);
    assert!(s.read("content/hidden.md").contains("status: private\n"));
    assert!(s.read("content/early.md").contains("slot: 2024-05-01 08:00\n"));
    assert!(!s.read("content/scheduled.md").contains("draft"));
    assert_at_rest(&s);
}

fn an_altered_write_is_taken_as_stored(mut s: Scenario) {
    s.user = User::Author;
    s.post_with("tea", "", "One.\n\n<iframe src=\"https://example.com/\"></iframe>\n\nTwo.");
    s.merge();
    s.ci(&["publish"]).exits(3);
    s.decide(&["pull", "tea"]);
    assert!(!s.read("content/tea.md").contains("iframe"));
    publish(&s);
    assert_eq!(s.site.states(), ["tea publish"]);
    assert_at_rest(&s);
}

#[test]
fn a_write_that_may_have_been_undone_stays_in_the_file() {
    let s = Scenario::new();
    s.post("tea", "");
    publish(&s);
    s.edit("tea", "All", "More");
    let merged = s.read("content/tea.md");
    s.merge();
    s.proxy.once(WriteKind::Update, Fault::Swallow);
    s.ci(&["publish"]).exits(3);
    s.pull();
    s.run(&["pull", "tea"]).exits(1).says("outcome is not known");
    s.settle();
    editor_sets(&s, "tea", json!({}));
    s.ci(&["reconcile"]).exits(3).says("undone");
    s.decide(&["pull", "tea"]);
    assert_eq!(s.read("content/tea.md"), merged);
    publish(&s);
    assert!(s.site.post("tea").content.contains("More"));
    assert_at_rest(&s);
}

#[test]
fn a_date_that_is_another_posts_slot_is_not_claimed() {
    let s = Scenario::new();
    s.post("tea", "slot: 2024-01-01 08:00");
    s.post("milk", "slot: 2024-01-02 08:00");
    publish(&s);
    editor_sets(&s, "tea", json!({"date_gmt": "2024-01-02T00:00:00"}));
    let refusal = s.run(&["pull", "tea"]);
    refusal.exits(1).says("belongs to `milk`");
    s.edit("tea", "slot: 2024-01-01", "date: 2024-01-02");
    s.run(&["pull", "tea", "--resolved", token(&refusal)]).exits(0);
    s.merge();
    assert_at_rest(&s);
}

#[test]
fn what_a_file_cannot_say_is_nothing_to_pull() {
    let s = Scenario::new();
    let parent = existing(&s, "pages", "hidden", json!({"status": "private"}));
    existing(&s, "pages", "child", json!({"parent": parent}));
    s.decide(&["import"]);
    s.run(&["pull", "child"]).exits(0).says("Nothing to pull");
}

#[test]
fn a_take_down_in_git_outlasts_a_pull() {
    let s = Scenario::new();
    s.post("tea", "");
    publish(&s);
    editor_sets(&s, "tea", json!({"status": "private"}));
    s.edit("tea", "title:", "draft: true\ntitle:");
    s.merge();
    s.decide(&["pull", "tea"]);
    publish(&s);
    assert_eq!(s.site.states(), ["tea draft"]);
}

#[test]
fn a_deleted_post_has_a_way_out() {
    let s = Scenario::new();
    s.post("tea", "");
    publish(&s);
    s.site.editor().delete(&format!("/wp/v2/posts/{}?force=true", s.site.post("tea").id)).is(200);
    s.ci(&["reconcile"]).exits(3);
    s.pull();
    s.run(&["pull", "tea"]).exits(1).says("slotpress resolve tea --forget");
    s.git(&s.writer, &["rm", "content/tea.md"]);
    s.merge();
    s.decide(&["resolve", "tea", "--forget", "--reason", "it is gone"]);
    assert_at_rest(&s);
}
