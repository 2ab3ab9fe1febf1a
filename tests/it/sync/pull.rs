//! What `pull` does to a file.

use serde_json::json;
use slotpress::sandbox::Taxonomy;

use super::{assert_at_rest, editor_replaces, editor_sets, head, last_sent, publish, token};
use crate::support::{Scenario, on_both_sites, png};

on_both_sites!(only_what_the_editor_changed_changes, unsent_changes_survive_and_are_sent);

const THREE: &str = "One.\n\nTwo.\n\nThree.";

fn published(front_matter: &str, body: &str) -> Scenario {
    let s = Scenario::new();
    s.post_with("tea", front_matter, body);
    publish(&s);
    s
}

fn tag(s: &Scenario, name: &str) -> u64 {
    let reply = s.site.editor().post("/wp/v2/tags", json!({"name": name}));
    reply.body["id"].as_u64().or(reply.body["data"]["term_id"].as_u64()).unwrap()
}

fn only_what_the_editor_changed_changes(s: Scenario) {
    let text = "\u{feff}---\n# A comment\nTitle: \"Tea\"  # short\ndescription: Old\ntags:\n  - zest\n  - green\n  - mild\n\
                meta:\n  # stars\n  rating: 3\n  subtitle: 'Kept'\npubDate: 2024-01-01 08:00\nlayout: post\n---\n\n\
                First,\nwrapped __by hand__.\n\n![dot](dot.png)\n\nA wrod on [milk](milk.md).\n"
        .replace('\n', "\r\n");
    s.write("content/tea.md", &text);
    s.write("content/dot.png", png(1));
    s.post("milk", "");
    publish(&s);
    editor_replaces(&s, "tea", "wrod", "word");
    // A row whose slug, title and body all change between two reads would be foreign.
    s.ci(&["reconcile"]).exits(3);
    let tags = ["zest", "green", "black"].map(|name| tag(&s, name));
    let fields = json!({
        "title": "Teas", "excerpt": "New", "tags": tags, "meta": {"rating": 4}, "sticky": true,
        "date_gmt": "2024-01-02T00:00:00", "slug": "teas",
    });
    editor_sets(&s, "tea", fields);
    s.ci(&["reconcile"]).exits(3);
    let writes = s.proxy.writes().len();
    s.decide(&["pull", "content/tea.md"]);
    let changes = [
        ("wrod", "word"),
        ("Tea", "Teas"),
        ("Old", "New"),
        ("mild", "black"),
        ("rating: 3", "rating: 4"),
        ("01-01", "01-02"),
        ("layout: post", "layout: post\r\nslug: teas\r\nsticky: true"),
    ];
    assert_eq!(
        s.read("content/tea.md"),
        changes.iter().fold(text, |text, (old, new)| text.replace(old, new))
    );
    assert_eq!(s.proxy.writes().len(), writes);
    assert_at_rest(&s);
}

fn unsent_changes_survive_and_are_sent(s: Scenario) {
    s.post_with("tea", "tags: [green, mild]\nexcerpt: Old", THREE);
    publish(&s);
    editor_replaces(&s, "tea", "One.", "First.");
    editor_sets(
        &s,
        "tea",
        json!({"title": "Theirs", "tags": [tag(&s, "green"), tag(&s, "mild"), tag(&s, "hot")]}),
    );
    s.edit("tea", "Three.", "Third.");
    s.edit("tea", "green, mild]\nexcerpt: Old", "green, new]\nexcerpt: Ours");
    s.merge();
    s.ci(&["publish"]).exits(3);
    s.run_in(&s.checkout_as_writer(), &["pull", "tea"]).exits(1).says("shallow clone").says("--unshallow");
    s.pull();
    s.run(&["pull", "tea"]).exits(0).says("the next run sends the file's content, excerpt, tags");
    publish(&s);
    assert_eq!(last_sent(&s), ["content", "excerpt", "tags"]);
    let tea = s.site.post("tea");
    assert!(tea.title == "Theirs" && tea.content.contains("First.") && tea.content.contains("Third."));
    assert_eq!(s.site.terms(tea.id, Taxonomy::Tag), ["green", "hot", "new"]);
    assert_at_rest(&s);
}

#[test]
fn a_conflict_gets_markers_and_no_commit() {
    let s = published("", THREE);
    editor_replaces(&s, "tea", "Two.", "Theirs.");
    editor_sets(&s, "tea", json!({"title": "Their title"}));
    s.edit("tea", "Two.", "Ours.");
    s.edit("tea", "About tea", "Our title");
    s.merge();
    let before = head(&s);
    let conflict = s.run(&["pull", "tea"]);
    conflict.exits(1).says("both git and WordPress changed its content, title");
    let text = s.read("content/tea.md");
    assert!(
        text.contains("<<<<<<< git\ntitle: Our title\n=======\ntitle: Their title\n>>>>>>> WordPress\n"),
        "{text}"
    );
    assert!(text.contains("Ours.") && text.contains("Theirs."), "{text}");
    let finish = ["pull", "tea", "--resolved", token(&conflict)];
    s.run(&finish).exits(1);
    assert_eq!(head(&s), before);

    s.post_with("tea", "title: Their title\nslot: 2024-01-01 01:00", "One.\n\nBoth.\n\nThree.");
    s.run(&finish).exits(0).says("took WordPress's title; both sides changed its content");
    let plan = s.run(&["plan", "--base", "origin/main"]);
    plan.says("An edit made in WordPress will be replaced").says("with git's content still to send");
    publish(&s);
    assert_eq!(last_sent(&s), ["content"]);
    assert!(s.site.post("tea").content.contains("Both."));
    assert_at_rest(&s);
}

#[test]
fn a_merge_by_hand_never_passes_over_a_later_edit() {
    let s = published("", THREE);
    editor_replaces(&s, "tea", "Two.", "Theirs.");
    s.edit("tea", "Two.", "Ours.");
    s.merge();
    let conflict = s.run(&["pull", "tea"]);
    s.git(&s.writer, &["restore", "."]);
    s.run(&["pull", "tea", "--resolved", "0"]).exits(1);
    editor_replaces(&s, "tea", "One.", "Later.");
    s.run(&["pull", "tea", "--resolved", token(conflict.exits(1))]).exits(1).says("since that conflict");
}

#[test]
fn an_edit_after_a_merge_that_is_still_unsent_is_not_lost() {
    let s = published("", THREE);
    editor_replaces(&s, "tea", "One.", "First.");
    s.edit("tea", "Three.", "Third.");
    s.merge();
    s.decide(&["pull", "tea"]);
    editor_replaces(&s, "tea", "First.", "One.");
    s.run(&["pull", "tea"]).exits(1);
    assert!(s.read("content/tea.md").contains("<<<<<<< git\nFirst.\n=======\nOne.\n"));
}

#[test]
fn the_base_is_found_after_an_earlier_pull_and_a_move() {
    let s = published("", THREE);
    editor_replaces(&s, "tea", "Two.", "Second.");
    s.decide(&["pull", "tea"]);
    editor_replaces(&s, "tea", "One.", "First.");
    s.edit("tea", "Three.", "Third.");
    s.merge();
    s.decide(&["pull", "tea"]);
    publish(&s);
    editor_replaces(&s, "tea", "First.", "1.0");
    s.edit("tea", "Third.", "3.0");
    s.write("content/moved/tea.md", s.read("content/tea.md"));
    std::fs::remove_file(s.writer.join("content/tea.md")).unwrap();
    s.merge();
    s.decide(&["pull", "tea"]);
    assert!(s.read("content/moved/tea.md").ends_with("1.0\n\nSecond.\n\n3.0\n"));
}

#[test]
fn toml_and_files_without_front_matter_take_keys_too() {
    let s = Scenario::new();
    let toml =
        "+++\ntitle = \"Tea\" # short\ndate = 2024-01-01\n\n[taxonomies]\ntags = [\"green\"]\n+++\nWords.\n";
    s.write("content/tea.md", toml);
    s.write("content/2024-01-02-milk.md", "Milk.\n");
    publish(&s);
    editor_sets(&s, "tea", json!({"title": "Teas", "tags": [tag(&s, "hot")]}));
    editor_sets(&s, "milk", json!({"title": "Oat milk"}));
    s.decide(&["pull", "tea", "2024-01-02-milk"]);
    assert_eq!(s.read("content/tea.md"), toml.replace("Tea", "Teas").replace("green", "hot"));
    assert_eq!(s.read("content/2024-01-02-milk.md"), "---\ntitle: Oat milk\n---\nMilk.\n");
    assert_at_rest(&s);
}

#[test]
fn uncommitted_work_and_private_text_are_refused() {
    let s = published("", THREE);
    let before = head(&s);
    s.run(&["pull", "tea"]).exits(0).says("Nothing to pull");
    editor_replaces(&s, "tea", "One.", "Secret.");
    editor_sets(&s, "tea", json!({"password": "open-sesame"}));
    s.edit("tea", "Two.", "Unsaved.");
    s.run(&["pull", "tea"]).exits(1).says("uncommitted");
    s.git(&s.writer, &["restore", "."]);
    s.run(&["pull", "tea"]).exits(1).says("--include-private");
    assert!(head(&s) == before && !s.read("content/tea.md").contains("Secret."));
    s.decide(&["pull", "tea", "--include-private"]);
    assert!(["Secret.", "protected: true\n"].iter().all(|text| s.read("content/tea.md").contains(text)));
    assert!(!s.git(&s.remote, &["log", "--patch"]).contains("open-sesame"));
}

impl Scenario {
    /// A shallow clone in which a person can commit.
    fn checkout_as_writer(&self) -> std::path::PathBuf {
        let clone = self.checkout();
        self.git(&clone, &["config", "user.name", "Writer"]);
        self.git(&clone, &["config", "user.email", "writer@example.com"]);
        clone
    }
}
