//! `sync`, and `pull --all`.

use serde_json::json;
use slotpress::sandbox::{Canned, Fault};

use super::{assert_at_rest, editor_replaces, editor_sets, existing, files, head, publish};
use crate::support::{Scenario, on_both_sites, png};

on_both_sites!(
    edits_and_new_posts_make_one_commit,
    a_large_site_is_read_once_unless_a_firewall_refuses_the_short_cut,
    a_conflict_leaves_out_only_its_post,
    drafts_and_private_text_stay_out_unless_asked,
    a_scheduled_post_is_mentioned_and_then_takes_its_slot,
);

fn edits_and_new_posts_make_one_commit(s: Scenario) {
    s.write("content/a.png", png(1));
    s.post("soup", "");
    s.post_with("tea", "", "![A](a.png)\n\nA wrod on [soup](soup.md).");
    publish(&s);
    let (before, start) = (s.read("content/tea.md"), head(&s));
    editor_replaces(&s, "tea", "wrod", "word");
    editor_sets(&s, "soup", json!({"slug": "broth"}));
    let soup = existing(&s, "posts", "soup", json!({"title": "Another", "content": "Thin."}));
    existing(&s, "pages", "about", json!({}));
    s.run(&["sync"]).exits(0).says("2 posts changed in WordPress, 2 new");
    assert_eq!(s.git(&s.writer, &["rev-parse", "HEAD~"]), start);
    assert_eq!(s.read("content/tea.md"), before.replace("wrod", "word"));
    assert!(s.read(&format!("content/2020/soup-{soup}.md")).contains("slug: soup\n"));
    publish(&s);
    assert_at_rest(&s);
    let synced = head(&s);
    s.run(&["sync"]).exits(0).says("Nothing to commit");
    assert_eq!((head(&s), s.site.posts().len()), (synced, 4));
}

fn a_large_site_is_read_once_unless_a_firewall_refuses_the_short_cut(s: Scenario) {
    s.configure("", "settle = '10m'");
    let old = existing(&s, "posts", "old", json!({"status": "draft"}));
    (0..101).for_each(|number| s.post(&format!("p{number}"), ""));
    publish(&s);
    let second_pages = || s.proxy.calls().iter().filter(|call| call.target.contains("&page=2")).count();
    s.site.editor().update("posts", old, json!({"status": "publish"}));
    s.ci(&["reconcile"]).says("slotpress sync");
    s.decide(&["sync"]);
    assert_eq!((files(&s).len(), second_pages()), (102, 0));

    existing(&s, "posts", "new", json!({}));
    s.proxy.set_rule(|call| (call.body.len() > 100).then(|| Fault::Reply(Canned::html(403))));
    s.decide(&["sync"]);
    assert_eq!((files(&s).len(), second_pages()), (103, 1));
}

fn a_conflict_leaves_out_only_its_post(s: Scenario) {
    ["tea", "soup", "rice"].iter().for_each(|name| s.post(name, ""));
    publish(&s);
    s.edit("tea", "About tea", "Ours");
    s.commit();
    s.edit("rice", "All on", "Uncommitted, on");
    let before = s.read("content/tea.md");
    ["tea", "soup"].iter().for_each(|name| editor_sets(&s, name, json!({"title": "Theirs"})));
    s.run(&["sync"]).exits(3).says("both git and WordPress changed its title").says("slotpress pull tea");
    assert_eq!(s.read("content/tea.md"), before);
    assert!(s.read("content/soup.md").contains("title: Theirs"));
    assert_eq!(s.git(&s.writer, &["status", "--porcelain"]), " M content/rice.md");
}

fn drafts_and_private_text_stay_out_unless_asked(s: Scenario) {
    s.post("tea", "");
    publish(&s);
    editor_sets(&s, "tea", json!({"status": "private", "content": "Secret."}));
    for status in ["draft", "pending", "private"] {
        existing(&s, "posts", status, json!({"status": status}));
    }
    existing(&s, "posts", "locked", json!({"password": "sesame"}));
    let start = head(&s);
    s.run(&["sync"]).exits(0).says("--include-drafts").says("--include-private");
    assert_eq!(head(&s), start);
    s.run(&["sync", "--include-drafts"]).exits(0);
    assert_eq!(files(&s), ["2020/draft.md", "2020/pending.md", "tea.md"]);
    s.run(&["sync", "--include-private"]).exits(0);
    assert!(files(&s).len() == 5 && s.read("content/tea.md").contains("Secret."));
}

fn a_scheduled_post_is_mentioned_and_then_takes_its_slot(s: Scenario) {
    s.configure("slots = ['08:00']", "");
    s.merge();
    existing(&s, "posts", "theirs", json!({"status": "future", "date_gmt": "2041-03-05T00:00:00"}));
    existing(&s, "posts", "unfinished", json!({"status": "draft"}));
    s.ci(&["reconcile"]).exits(0).says("1 post only on the site").says("theirs");
    assert_eq!(s.ci(&["reconcile", "--format", "json"]).json()["only_on_site"][0]["slug"], "theirs");
    s.decide(&["sync"]);
    assert!(!s.ci(&["reconcile"]).exits(0).stdout.contains("only on the site"));
    s.run(&["new", "Ours", "--slot", "2041-03-05 08:00"]).exits(1).says("is taken");
    let calendar = s.run(&["calendar", "--month", "2041-03", "--format", "json"]).json();
    let slots = calendar["slots"].as_array().unwrap();
    assert_eq!((slots.len(), slots.iter().filter(|slot| slot["state"] == "free").count()), (31, 30));
}

#[test]
fn pulling_all_needs_no_run_first() {
    let s = Scenario::new();
    s.post("tea", "");
    publish(&s);
    editor_replaces(&s, "tea", "All on", "More on");
    s.decide(&["pull", "--all"]);
    assert!(s.read("content/tea.md").contains("More on"));
    assert_at_rest(&s);
}

#[test]
fn a_change_that_later_writes_left_standing_is_an_editors() {
    let s = Scenario::new();
    s.post("tea", "tags: [green]");
    publish(&s);
    s.edit("tea", "About tea", "On tea");
    publish(&s);
    editor_sets(&s, "tea", json!({"title": "Theirs", "tags": []}));
    s.edit("tea", "All on", "More on");
    publish(&s);
    s.run(&["rebind"]).exits(0).says("Nothing to rebind");
    s.decide(&["sync"]);
    let text = s.read("content/tea.md");
    assert!(text.contains("title: Theirs") && text.contains("More on") && !text.contains("green"), "{text}");
    assert_at_rest(&s);
}

#[test]
fn our_own_rows_are_never_taken_for_new_posts() {
    let s = Scenario::new();
    s.post("tea", "draft: true");
    publish(&s);
    s.post("soup", "");
    s.merge();
    ["tea", "soup"].iter().for_each(|slug| _ = existing(&s, "posts", slug, json!({"status": "draft"})));
    s.run(&["sync", "--include-drafts"]).exits(0).says("stray").says("import --bind");
    assert_eq!(files(&s), ["soup.md", "tea.md"]);
}

#[test]
fn a_clone_that_lacks_records_is_refused() {
    let s = Scenario::new();
    s.post("tea", "");
    s.merge();
    s.ci(&["publish"]).exits(0);
    s.git(&s.writer, &["reset", "--hard", "HEAD~"]);
    s.run(&["sync"]).exits(1).says("`git pull` first");
    assert!(files(&s).is_empty());
}

#[test]
fn an_accepted_difference_stays_out() {
    let s = Scenario::new();
    s.post("tea", "");
    publish(&s);
    editor_sets(&s, "tea", json!({"title": "Theirs"}));
    s.ci(&["reconcile"]).exits(3);
    s.decide(&["resolve", "tea", "--accept", "--reason", "fine"]);
    s.run(&["sync"]).exits(0).says("Nothing to commit");
}
