use serde_json::json;

use super::{assert_at_rest, editor_replaces, editor_sets, existing, head, publish};
use crate::support::{Scenario, in_seconds, on_both_sites, on_real_site, png};

on_both_sites!(a_lost_ledger_comes_back_with_no_difference, what_differs_is_drift_until_someone_settles_it);
on_both_sites!(adopting_and_binding_agree_on_what_is_the_same);
on_real_site!(what_an_editor_did_while_the_ledger_was_lost_stands);

const DATE: &str = "date: 2020-06-01 12:00";

fn lose_ledger(s: &Scenario) {
    s.git(&s.writer, &["rm", "-r", "--quiet", "ledger"]);
    s.forget_markers();
    s.merge();
}

fn a_lost_ledger_comes_back_with_no_difference(s: Scenario) {
    s.write("content/dot.png", png(1));
    s.post_with("tea", "image: dot.png\ntags: [green]\nslot: now", "![dot](dot.png)\n\nSee [milk](milk.md).");
    s.post_with("milk", "", "Back to [tea](tea.md).");
    s.post_with("next", &format!("slot: {}\ntags: [unheard-of]", in_seconds(86_400)), "After [tea](tea.md).");
    for parent in ["north", "south"] {
        s.post(parent, "type: page");
        s.post(&format!("{parent}-team"), &format!("type: page\nslug: team\nparent: {parent}"));
    }
    publish(&s);
    lose_ledger(&s);
    s.ci(&["publish"]).exits(3);
    s.pull();
    s.run(&["import", "--bind"]).exits(0).says("7 files bound: 7 the same");
    s.merge();
    assert_at_rest(&s);

    s.edit("tea", "See", "Try");
    publish(&s);
    assert!(s.site.post("tea").content.contains("Try"));
    assert_eq!((s.site.posts().len(), s.site.media().len()), (7, 1));
}

fn what_differs_is_drift_until_someone_settles_it(s: Scenario) {
    existing(&s, "posts", "same", json!({"content": "<h2>Part</h2>\n<p>Some <i>tea</i>.</p>\n"}));
    s.post_with("same", DATE, "## Part\n\nSome _tea_.");
    for slug in ["ours", "theirs"] {
        existing(&s, "posts", slug, json!({"title": "Edited", "content": "<p>Other words.</p>"}));
        s.post(slug, DATE);
    }
    existing(&s, "posts", "unfiled", json!({}));
    s.merge();
    let bind = s.run(&["import", "--bind"]);
    bind.exits(0).says("1 the same as on the site, 2 different").says("ours: content, title");
    bind.says("1 post on the site without a file");
    s.merge();
    s.ci(&["publish"]).exits(3).says("its file and the post in WordPress differ in content, title");
    assert!(s.proxy.writes().is_empty());

    s.decide(&["resolve", "ours", "--keep-git", "--reason", "git is right"]);
    s.decide(&["pull", "--all"]);
    publish(&s);
    assert_eq!(s.site.post("ours").title, "About ours");
    assert_eq!(s.read("content/theirs.md"), format!("---\ntitle: Edited\n{DATE}\n---\n\nOther words.\n"));
    assert_eq!(s.proxy.writes().len(), 1);
    assert_at_rest(&s);
}

fn what_an_editor_did_while_the_ledger_was_lost_stands(s: Scenario) {
    ["down", "binned", "edited"].iter().for_each(|name| s.post(name, ""));
    s.post("untagged", "tags: [green]");
    publish(&s);
    lose_ledger(&s);
    editor_sets(&s, "down", json!({"status": "draft"}));
    editor_replaces(&s, "edited", "All", "Little");
    let editor = s.site.editor();
    editor.delete(&format!("/wp/v2/posts/{}", s.site.post("binned").id)).is(200);
    editor.delete(&format!("/wp/v2/tags/{}?force=true", editor.get("/wp/v2/tags").each("id")[0])).is(200);
    let writes = s.proxy.writes().len();
    s.run(&["import", "--bind"]).exits(0).says("binned: status").says("down: status").says("untagged: tags");
    s.run(&["pull", "--all"]).exits(0);
    s.merge();
    assert_at_rest(&s);
    assert!(
        s.read("content/down.md").contains("draft: true") && !s.read("content/untagged.md").contains("green")
    );
    assert_eq!(s.proxy.writes().len(), writes);
}

#[test]
fn a_binding_takes_no_other_posts_slot() {
    let s = Scenario::new();
    s.post("milk", "slot: 2020-06-01 12:00");
    publish(&s);
    existing(&s, "posts", "tea", json!({}));
    s.post("tea", "slot: 2020-06-01 12:00");
    s.commit();
    s.run(&["import", "--bind"]).exits(1).says("belongs to `milk`").says("0 files bound");
}

#[test]
fn an_uncommitted_file_is_not_bound() {
    let s = Scenario::new();
    existing(&s, "posts", "tea", json!({}));
    s.post_with("tea", DATE, "Stale words.");
    s.merge();
    s.post("tea", DATE);
    let before = head(&s);
    s.run(&["import", "--bind"]).exits(1).says("uncommitted");
    assert_eq!(head(&s), before);
}

fn adopting_and_binding_agree_on_what_is_the_same(s: Scenario) {
    let fields =
        json!({"title": "About <em>tea</em>", "content": "<h2>Part</h2>\n<p>Some <i>tea</i>.</p>\n"});
    let [_, adopted] = ["bound", "adopted"].map(|slug| existing(&s, "posts", slug, fields.clone()));
    s.post_with("bound", &format!("title: About tea\n{DATE}"), "## Part\n\nSome _tea_.");
    s.merge();
    s.run(&["import", "--bind"]).exits(0).says("1 file bound: 1 the same");
    s.post_with("adopted", &format!("title: About tea\n{DATE}"), "## Part\n\nSome _tea_.");
    s.merge();
    s.decide(&["resolve", "adopted", "--adopt", &adopted.to_string(), "--reason", "the same text"]);
    publish(&s);
    assert!(s.proxy.writes().is_empty());
    assert_at_rest(&s);
}
