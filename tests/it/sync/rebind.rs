//! `rebind`, after a restored backup or a refreshed staging site.

use serde_json::json;
use slotpress::sandbox::Taxonomy;

use super::{assert_at_rest, editor_sets, existing, files, head, publish};
use crate::support::{Scenario, on_real_site, png};

on_real_site!(
    a_restore_is_undone_with_its_images_terms_and_links,
    an_editors_work_survives_a_rebind,
    what_was_taken_down_stays_down,
    a_revert_and_a_deletion_are_not_taken_for_a_restore,
    a_restore_that_left_no_sign_takes_a_persons_word,
    a_restore_does_not_excuse_what_editors_did_before_it,
    a_refreshed_clone_is_bound_under_its_own_ids,
);

const TABLES: [&str; 5] = ["posts", "postmeta", "terms", "term_taxonomy", "term_relationships"];

fn on_each_table(s: &Scenario, sql: &str) {
    let statements = TABLES.map(|table| sql.replace('@', table)).concat();
    s.site.wordpress().sql(&format!("SET sql_mode = ''; {statements}"));
}

fn back_up(s: &Scenario) {
    on_each_table(s, "DROP TABLE IF EXISTS old_@; CREATE TABLE old_@ AS SELECT * FROM wp_@;");
    next_second();
}

/// WordPress dates a save to the second.
fn next_second() {
    std::thread::sleep(std::time::Duration::from_millis(1100));
}

fn restore(s: &Scenario) {
    on_each_table(s, "TRUNCATE wp_@; INSERT INTO wp_@ SELECT * FROM old_@; DROP TABLE old_@;");
}

/// Rebinds in one commit, publishes, and finds nothing left to rebind.
#[track_caller]
fn recover(s: &Scenario, says: &str) {
    s.pull();
    let start = head(s);
    s.run(&["rebind"]).exits(0).says(says);
    assert_eq!(s.git(&s.writer, &["rev-parse", "HEAD~"]), start);
    s.git(&s.writer, &["push"]);
    let run = s.ci(&["publish"]);
    assert!(!run.text().contains("error"), "{run}");
    s.pull();
    s.run(&["rebind"]).exits(0).says("Nothing to rebind");
    s.run(&["audit"]).exits(0);
}

fn a_restore_is_undone_with_its_images_terms_and_links(s: Scenario) {
    s.post("kept", "");
    s.post("older", "tags: [green]");
    s.post("early", "draft: true");
    publish(&s);
    back_up(&s);
    s.write("content/a.png", png(1));
    s.post_with("lost", "tags: [new]\nimage: a.png", "![A](a.png)");
    s.edit("older", "All on older.", "See [lost](lost.md).\n\n![A](a.png)");
    s.edit("older", "[green]", "[green, new]");
    s.edit("early", "draft: true\n", "");
    publish(&s);
    restore(&s);
    let memo = existing(&s, "posts", "memo", json!({"status": "draft"}));
    s.site.editor().create("tags", json!({"name": "theirs"}));
    s.run(&["sync"]).exits(3).says("slotpress rebind").says("Nothing to commit");
    s.ci(&["reconcile"]).exits(3);
    let before = s.site.post("memo");
    recover(&s, "older (content, tags)");
    assert_eq!(
        s.site.states(),
        ["early publish", "kept publish", "lost publish", "memo draft", "older publish"]
    );
    let (older, media) = (s.site.post("older"), s.site.media());
    assert!(older.content.contains("lost") && older.content.contains(&format!("wp-image-{}", media[0].id)));
    assert_eq!((media.len(), s.site.post("memo"), before.id), (1, before, memo));
    assert_eq!(s.site.terms(older.id, Taxonomy::Tag), ["green", "new"]);
    assert_at_rest(&s);
}

fn an_editors_work_survives_a_rebind(s: Scenario) {
    s.post("tea", "");
    publish(&s);
    back_up(&s);
    s.edit("tea", "All on", "More on");
    s.post("soup", "");
    s.post("rice", "");
    publish(&s);
    s.configure("max_late = '1h'", "");
    s.merge();
    restore(&s);
    existing(&s, "posts", "memo", json!({}));
    editor_sets(&s, "tea", json!({"title": "Theirs"}));
    existing(&s, "pages", "about", json!({}));
    existing(&s, "posts", "soup", json!({"title": "Their soup", "content": "Thin."}));
    let theirs = s.site.post("soup");
    let start = head(&s);
    s.run(&["pull", "--all"]).says("slotpress rebind");
    assert_eq!(head(&s), start);
    recover(&s, "tea (title)");
    assert_eq!((s.site.post("tea").title.as_str(), s.site.post("soup")), ("Theirs", theirs));
    assert_eq!(s.site.post("rice").status, "publish");
    assert!(s.site.post("tea").content.contains("More on"));
    s.decide(&["sync"]);
    s.ci(&["publish"]).exits(3).says("soup");
    let tea = s.site.post("tea");
    assert!(tea.title == "Theirs" && tea.content.contains("More on"), "{tea:?}");
}

fn what_was_taken_down_stays_down(s: Scenario) {
    ["deleted", "hidden", "retracted"].iter().for_each(|name| s.post(name, ""));
    publish(&s);
    s.site.wordpress().sql("DELETE FROM wp_posts WHERE post_name = 'deleted'");
    back_up(&s);
    s.post("trashed", "");
    s.edit("retracted", "title:", "draft: true\ntitle:");
    publish(&s);
    s.site.editor().delete(&format!("/wp/v2/posts/{}", s.site.post("trashed").id)).is(200);
    s.ci(&["reconcile"]).exits(3);
    restore(&s);
    editor_sets(&s, "hidden", json!({"status": "draft"}));
    recover(&s, "2 posts gone, and held");
    assert_eq!(s.site.states(), ["hidden draft", "retracted draft"]);
    s.decide(&["release", "deleted"]);
    s.ci(&["publish"]).says("deleted");
    assert_eq!(s.site.post("deleted").status, "publish");
}

fn delete_for_good(s: &Scenario, slug: &str) {
    s.site.editor().delete(&format!("/wp/v2/posts/{}?force=true", s.site.post(slug).id)).is(200);
}

fn a_revert_and_a_deletion_are_not_taken_for_a_restore(s: Scenario) {
    s.post("tea", "");
    s.post("back", "");
    publish(&s);
    let first = s.site.post("tea").content;
    s.edit("tea", "All on", "More on");
    s.edit("back", "title:", "draft: true\ntitle:");
    s.post("newest", "");
    publish(&s);
    next_second();
    editor_sets(&s, "tea", json!({"content": first}));
    editor_sets(&s, "back", json!({"status": "publish"}));
    delete_for_good(&s, "newest");
    s.pull();
    let start = head(&s);
    s.run(&["rebind"]).exits(3).says("may have chosen").says("tea (content)").says("rebind --restored");
    assert_eq!(head(&s), start);
}

fn a_restore_that_left_no_sign_takes_a_persons_word(s: Scenario) {
    s.post("kept", "");
    publish(&s);
    back_up(&s);
    s.post("lost", "");
    publish(&s);
    restore(&s);
    s.pull();
    s.run(&["rebind"]).exits(3).says("no sign of a restore");
    s.decide(&["rebind", "--restored"]);
    s.ci(&["publish"]).exits(0);
    assert_eq!(s.site.states(), ["kept publish", "lost publish"]);
}

fn a_restore_does_not_excuse_what_editors_did_before_it(s: Scenario) {
    ["milk", "soup", "tea"].iter().for_each(|name| s.post(name, ""));
    publish(&s);
    let first = s.site.post("tea").content;
    s.edit("tea", "All on", "More on");
    s.post("newest", "");
    publish(&s);
    next_second();
    editor_sets(&s, "tea", json!({"content": first}));
    delete_for_good(&s, "newest");
    s.edit("milk", "All on", "More on");
    publish(&s);
    back_up(&s);
    s.edit("soup", "All on", "More on");
    s.post("lost", "");
    publish(&s);
    restore(&s);
    recover(&s, "1 post gone, and held");
    assert_eq!(s.site.states(), ["lost publish", "milk publish", "soup publish", "tea publish"]);
    assert!(s.site.post("soup").content.contains("More on") && s.site.post("tea").content == first);
}

fn a_refreshed_clone_is_bound_under_its_own_ids(s: Scenario) {
    s.write("content/a.png", png(1));
    s.post("about", "type: page");
    s.post("team", "type: page\nparent: about");
    s.post_with("tea", "tags: [green]\nimage: a.png", "![A](a.png)\n\nBy the [team](team.md).");
    ["milk", "rice", "soup"].iter().for_each(|name| s.post(name, ""));
    publish(&s);
    s.site.wordpress().sql(
        "SET sql_mode = '';
         UPDATE wp_posts SET ID = ID + 1000, post_parent = IF(post_parent, post_parent + 1000, 0);
         UPDATE wp_postmeta SET post_id = post_id + 1000,
             meta_value = IF(meta_key = '_thumbnail_id', meta_value + 1000, meta_value);
         UPDATE wp_term_relationships SET object_id = object_id + 1000;
         UPDATE wp_terms SET term_id = term_id + 1000 WHERE slug = 'green';
         UPDATE wp_term_taxonomy SET term_id = term_id + 1000 WHERE taxonomy = 'post_tag'",
    );
    let held = s.ci(&["reconcile"]);
    held.exits(3).says("6 posts no longer on the site").says("slotpress rebind");
    assert!(held.stdout.lines().count() < 10, "{held}");
    s.pull();
    s.run(&["sync"]).exits(3).says("slotpress rebind");
    assert_eq!(files(&s).len(), 7);
    recover(&s, "6 posts found in another row");
    s.edit("tea", "By the", "From the");
    publish(&s);
    s.ci(&["reconcile"]).exits(0);
    assert!(s.site.post("tea").content.contains("From the"));
    assert_eq!((s.site.posts().len(), s.site.media().len()), (6, 1));
}

#[test]
fn the_first_run_against_a_clone_says_to_bind() {
    let s = Scenario::new();
    for number in 0..12 {
        s.post(&format!("tea-no-{number}"), "");
        existing(&s, "posts", &format!("tea-no-{number}"), json!({}));
    }
    s.merge();
    let run = s.ci(&["publish"]);
    run.exits(3).says("12 posts with a slug").says("slotpress import --bind");
    assert!(run.text().lines().count() < 12, "{run}");
    s.pull();
    for format in ["text", "markdown"] {
        let status = s.run(&["status", "--format", format]);
        status.exits(3).says("12 posts with a slug").says("slotpress import --bind");
        assert!(status.text().lines().count() < 15, "{status}");
    }
    s.run(&["status", "--attention"]).says("tea-no-9").says("slotpress import --bind");
}

#[test]
fn reconcile_says_once_that_many_edits_are_to_be_synced() {
    let s = Scenario::new();
    let names = ["ale", "gin", "milk", "rum", "soup", "tea"];
    names.iter().for_each(|name| s.post(name, ""));
    publish(&s);
    names.iter().for_each(|name| editor_sets(&s, name, json!({"title": "Theirs"})));
    let run = s.ci(&["reconcile"]);
    run.exits(3).says("6 posts changed in WordPress").says("slotpress sync");
    assert!(run.stdout.lines().count() < 8, "{run}");
}
